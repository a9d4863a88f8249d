//! Lowering as a whole: real code in bulk, and the shape and root maps of small methods.

use parentage_base::{AccessFlags, JdkRelease};
use parentage_classfile::assembler::{Body, ClassWriter};
use parentage_classfile::{ClassFile, Opcode::*, ParseOptions};
use parentage_ir::{Function, LowerError, Op, Trust, lower, lower_dex};
use parentage_program::{Description, Program, read_dex_files};
use parentage_source::Reader;

/// Also that the root map of its last instruction can be made, which follows every path.
fn assert_is_sound(function: &Function, what: impl Fn() -> String) {
    let count = function.instructions.len() as u32;
    let branches = function.instructions.iter().filter(|it| it.op.is_branch());
    let mut targets =
        branches.map(|it| it.index).chain(function.handlers.iter().map(|it| it.target));
    assert!(targets.all(|target| target < count), "{}", what());
    let references = function.references_at(count - 1);
    assert!(references.iter().all(|&it| usize::from(it) < function.registers), "{}", what());
}

#[test]
fn every_method_of_the_jdk_lowers() {
    let (jdk, mut reader, mut methods) =
        (Program::open(&Description::default()).unwrap(), Reader::default(), 0);
    for (source, (entry, name)) in
        jdk.sources.iter().flat_map(|it| it.classes().map(move |class| (it, class)))
    {
        let bytes = source.read(entry, &mut reader).unwrap();
        let file = ClassFile::parse(
            &bytes,
            ParseOptions { trusted: true, ..ParseOptions::new(JdkRelease::NEWEST) },
        )
        .unwrap();
        for method in file.methods().iter().filter(|it| it.code.is_some()) {
            let what = || format!("{}.{}", name.escape_ascii(), method.name.escape_ascii());
            assert_is_sound(
                &lower(&file, method).unwrap_or_else(|why| panic!("{}: {why}", what())),
                what,
            );
            methods += 1;
        }
    }
    assert!(methods > 100_000, "{methods}");
}

/// `PARENTAGE_TEST_APKS` may list real apps, beside the examples.
#[test]
fn every_method_of_an_app_lowers() {
    let listed = std::env::var_os("PARENTAGE_TEST_APKS");
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plugins/host.dex");
    for path in listed.iter().flat_map(std::env::split_paths).chain([example.into()]) {
        let (files, mut methods) = (read_dex_files(&path).unwrap(), 0);
        for class in files.iter().flat_map(|file| file.dex.classes()) {
            for method in class.methods().filter(|it| it.code.is_some()) {
                let what = || format!("{class:?} {:?}", method.index);
                for trust in [Trust::Proven, Trust::Guarded] {
                    assert_is_sound(
                        &lower_dex(class, method, trust)
                            .unwrap_or_else(|why| panic!("{}: {why}", what())),
                        what,
                    );
                }
                methods += 1;
            }
        }
        println!("{}: {methods} methods", path.display());
        assert!(methods > 0);
    }
}

fn lowered(
    descriptor: &str,
    body: impl FnOnce(&ClassWriter) -> Body,
) -> Result<Function, LowerError> {
    let mut class = ClassWriter::new("A");
    let body = body(&class);
    class.version(49).method(AccessFlags::STATIC, "m", descriptor).code(body);
    let bytes = class.finish();
    let file = ClassFile::parse(&bytes, ParseOptions::new(JdkRelease(17))).unwrap();
    lower(&file, &file.methods()[0])
}

#[test]
fn loads_constants_and_stores_cost_no_instruction() {
    let code = [Iload0, Iload1, Iadd, Iconst3, Isub, Istore0, Iload0, Ireturn];
    let function = lowered("(II)I", |_| Body::new(2, 2).ops(&code)).unwrap();
    let shape: Vec<_> = function.instructions.iter().map(|it| (it.op, it.a, it.b, it.x)).collect();
    assert_eq!(shape, [(Op::IAdd, 2, 0, 0), (Op::IAddConst, 0, 2, -3), (Op::Return, 0, 0, 0)]);
}

#[test]
fn a_variable_is_a_root_only_if_it_is_one_on_every_path() {
    // Variable 1 is null or the parameter, and 2 is an `int` or the parameter.
    let body = Body::new(1, 3)
        .ops(&[AconstNull, Astore1, Iconst5, Istore2, Aload0])
        .branch(Ifnull, 12)
        .ops(&[Aload0, Astore1, Aload0, Astore2, Return]);
    let function = lowered("(Ljava/lang/Object;)V", |_| body).unwrap();
    assert_eq!(function.references_at(function.instructions.len() as u32 - 1), [0, 1]);
}

#[test]
fn subroutines_that_double_at_each_level_are_refused() {
    let level = |body: Body, depth: u8| {
        let next = body.pc() + 10;
        body.op_u8(Astore, depth).branch(Jsr, next).branch(Jsr, next).op_u8(Ret, depth)
    };
    let body = (0..40)
        .fold(Body::new(1, 41).branch(Jsr, 4).op(Return), level)
        .op_u8(Astore, 40)
        .op_u8(Ret, 40);
    assert_eq!(lowered("()V", |_| body).err(), Some(LowerError::TooLarge));
}
