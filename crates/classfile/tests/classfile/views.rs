use parentage_base::Signature;
use parentage_classfile::assembler::{ClassWriter, table, words};
use parentage_classfile::*;

use crate::{body, class, flags, parse};

/// A class with most of what the format offers.
pub(crate) fn sample(version: u16) -> Vec<u8> {
    class(version, |class| {
        class.minor_version(if version == 45 { 3 } else { 0 }).superclass("p/S").interface("p/I");
        class.nest_members(&["p/A$B"]).permitted_subclasses(&["p/C"]);
        class.attribute("SourceFile", words(&[class.utf8("A.java")]));
        class
            .attribute("InnerClasses", words(&[1, class.class("p/A$B"), class.class("p/A"), 0, 8]));
        class.attribute("Record", words(&[1, class.utf8("f"), class.utf8("J"), 0]));

        // @Outer(f = {@Inner, "text"}) @Second
        let [outer, inner, second, f] =
            ["LOuter;", "LInner;", "LSecond;", "f"].map(|it| class.utf8(it));
        let values = [&b"[\0\x02@"[..], &words(&[inner, 0]), b"s", &words(&[f])].concat();
        let annotations = [words(&[2, outer, 1, f]), values, words(&[second, 0])].concat();
        let value = words(&[class.long(-7)]);
        (class.field(flags(0x19), "f", "J"))
            .attribute("ConstantValue", value)
            .attribute("RuntimeVisibleAnnotations", annotations);

        let method = class.method_ref("p/B", "m", "([Lp/A;)V");
        if version >= 51 {
            let handle = class.method_handle(ReferenceKind::InvokeStatic, method);
            class.invoke_dynamic(
                class.bootstrap_method(handle, &[class.string("é")]),
                "run",
                "()V",
            );
        }
        let code = body()
            .op_u16(Opcode::Invokestatic, method)
            .bytes([0xab, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
            .handler(0, 1, 2, class.class("p/E"))
            .attribute("LineNumberTable", words(&[1, 2, 20]))
            .attribute("LocalVariableTable", words(&[1, 0, 2, f, class.utf8("I"), 1]))
            .attribute("LineNumberTable", words(&[1, 1, 10]))
            .attribute("StackMapTable", [0, 0]);
        class.method(flags(0x0009), "<clinit>", "()V").code(code);
    })
}

#[test]
fn members_and_code() {
    let bytes = sample(61);
    let class = parse(&bytes, 17).unwrap();
    assert_eq!(class.source_file(), Some(&b"A.java"[..]));
    assert_eq!(
        class.pool().get(class.fields()[0].constant_value.unwrap()),
        Some(Constant::Long(-7))
    );
    assert!(class.annotation_types().eq([&b"Outer"[..], b"Second"]));
    let argument = class.bootstrap_method(0).unwrap().arguments().next().unwrap();
    assert_eq!(class.pool().string(argument), Some("é".as_bytes()));

    let code = class.methods()[0].code.unwrap();
    assert_eq!([0, 1, 2, 9].map(|pc| code.line_of(pc)), [None, Some(10), Some(20), Some(20)]);
    assert!(code.local_variables().map(|it| (it.length, it.slot)).eq([(2, 1)]));
    assert!(code.handlers().map(|it| (it.end, it.target)).eq([(1, 2)]));
    assert_eq!(code.stack_map_table(), Some(&[0, 0][..]));
    let call = code.instruction_at(2).unwrap().pool_index().unwrap();
    let call = class.pool().member_ref(call).unwrap();
    assert_eq!((call.kind, call.class, call.name), (MemberKind::Method, &b"p/B"[..], &b"m"[..]));
}

#[test]
fn a_declaration_has_what_its_version_honours() {
    for (version, nest_members, is_sealed) in [(54, 0, false), (60, 1, false), (61, 1, true)] {
        let declaration = parse(&sample(version), 17).unwrap().declaration();
        assert_eq!(declaration.superclass(), Some(&b"p/S"[..]));
        assert!(declaration.interfaces().eq([b"p/I"]));
        assert_eq!(declaration.lookup_field(Signature::new(b"f", b"J")), Some(0));
        assert_eq!(declaration.method(0).flags, flags(0x0008));
        assert_eq!(declaration.nest_members().count(), nest_members);
        assert_eq!(declaration.permitted_subclasses().is_some(), is_sealed);
    }
}

pub(crate) fn module_sample() -> Vec<u8> {
    let mut class = ClassWriter::new("module-info");
    let [module, base] = ["m", "java.base"].map(|name| class.named(Tag::Module, name));
    let (package, service, main) =
        (class.named(Tag::Package, "p/q"), class.class("S"), class.class("p/q/M"));
    let directives = [
        words(&[module, 0x20, class.utf8("1.0")]),
        table([words(&[base, 0x40, 0])]),
        table([words(&[package, 0, 1, base])]),
        words(&[0]),
        words(&[1, service]),
        table([words(&[service, 1, main])]),
    ];
    (class.version(53).flags(flags(0x8000)).no_superclass())
        .attribute("Module", directives.concat())
        .attribute("ModulePackages", words(&[1, package]))
        .attribute("ModuleMainClass", words(&[main]))
        .attribute("ModuleResolution", words(&[1]))
        .finish()
}

#[test]
fn module_descriptors() {
    let expected = ModuleDescriptor {
        name: "m".into(),
        version: Some("1.0".into()),
        is_open: true,
        requires: vec![Requires {
            name: "java.base".into(),
            is_transitive: false,
            is_static: true,
        }],
        exports: vec![PackageGrant { package: "p/q".into(), to: vec!["java.base".into()] }],
        opens: vec![],
        uses: vec!["S".into()],
        provides: vec![Provides { service: "S".into(), providers: vec!["p/q/M".into()] }],
        packages: vec!["p/q".into()],
        main_class: Some("p/q/M".into()),
        resolved_by_default: false,
    };
    assert_eq!(ModuleDescriptor::parse(&module_sample()), Ok(expected));
    assert_eq!(ModuleDescriptor::parse(&sample(61)), Err(ModuleError::NotAModule));
}

#[test]
fn a_long_name_repeated_is_not_copied_each_time() {
    let name = "a".repeat(65535);
    let repeated = |index: u16| table(vec![index.to_be_bytes(); 65535]);
    let nest = class(55, |class| _ = class.attribute("NestMembers", repeated(class.class(&name))));
    assert_eq!(parse(&nest, 17).unwrap().declaration().nest_members().count(), 1);

    let twice = class(52, |class| _ = class.interface(&name).interface(&name));
    assert_eq!(parse(&twice, 17).unwrap_err().loaded_interfaces.len(), 1);

    let module = class(53, |class| {
        let start = words(&[class.named(Tag::Module, "m"), 0, 0, 0, 0, 0]);
        let uses = repeated(class.class(&name));
        class.flags(flags(0x8000)).attribute("Module", [start, uses, words(&[0])].concat());
    });
    assert_eq!(ModuleDescriptor::parse(&module), Err(ModuleError::TooLarge));
}
