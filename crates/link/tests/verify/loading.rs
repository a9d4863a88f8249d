//! Assignability and merging, and the classes that they load.

use parentage_classfile::Opcode::*;
use parentage_classfile::assembler::ClassWriter;
use parentage_link::verify::VerifyCause;

use crate::subject::*;

/// Returns its parameter, of the type `from`, as a `to`.
fn returning(version: u16, from: &str, to: &str) -> Subject {
    method(version, &format!("({from}){to}"), |_, code| code.ops(&[Aload1, Areturn]))
}

/// Returns one parameter or the other as a `result`, from one `areturn`.
fn merging(first: &str, second: &str, result: &str) -> Subject {
    method(OLD, &format!("({first}{second}){result}"), |_, code| {
        code.ops(&[Aload1, Iconst0]).branch(Ifeq, 7).ops(&[Pop, Aload2, Areturn])
    })
}

#[test]
fn the_target_is_loaded_and_then_the_source() {
    for version in BOTH {
        let verify = |from, to| returning(version, from, to).verify();
        verify("Llib/Cat;", "Llib/Animal;").is("ok").loads(&["lib/Animal", "lib/Cat"]);
        verify("[Llib/Cat;", "[Llib/Animal;").is("ok").loads(&["lib/Animal", "lib/Cat"]);
        verify("Llib/Cat;", "Llib/Dog;").is("VerifyError").loads(&["lib/Dog", "lib/Cat"]);
        verify("Llib/Gone;", "Llib/Animal;")
            .is("absent lib/Gone")
            .loads(&["lib/Animal", "lib/Gone"]);
        verify("Llib/Cat;", "Llib/Gone;").is("absent lib/Gone").loads(&["lib/Gone"]);
    }
}

#[test]
fn an_absent_class_passes_as_itself_as_object_and_as_an_interface() {
    for version in BOTH {
        let verify = |from, to| returning(version, from, to).verify();
        verify("Llib/Gone;", "Llib/Gone;").is("ok").loads(&[]);
        verify("Llib/Gone;", "Ljava/lang/Object;").is("ok").loads(&[]);
        verify("[[Llib/Gone;", "[Ljava/lang/Object;").is("ok").loads(&[]);
        verify("Llib/Gone;", "Llib/Api;").is("ok").loads(&["lib/Api"]);
        let null = method(version, "()Llib/Gone;", |_, code| code.ops(&[AconstNull, Areturn]));
        null.verify().is("ok").loads(&[]);
    }
}

#[test]
fn a_mismatch_names_both_types() {
    let verdict = returning(NEW, "[Llib/Cat;", "[Llib/Dog;").verify();
    let failure = verdict
        .is("VerifyError: Bad return type: lib.Cat[] is not assignable to lib.Dog[]")
        .failure
        .unwrap();
    let VerifyCause::Rejected(rejection) = failure.cause else { panic!("not rejected") };
    assert_eq!(rejection.types(), Some((b"lib/Cat"[..].into(), b"lib/Dog"[..].into())));
    assert_eq!((failure.method, failure.pc, rejection.is_limit()), (0, Some(1), false));
}

#[test]
fn arrays_pass_as_few_interfaces() {
    let (ints, cats, api) = ("[I", "[Llib/Cat;", "Llib/Api;");
    returning(NEW, ints, "Ljava/lang/Cloneable;").verify().is("ok").loads(&["java/lang/Cloneable"]);
    returning(OLD, cats, "Ljava/lang/Cloneable;").verify().is("ok").loads(&[]);
    returning(NEW, cats, api).verify_on(11).is("VerifyError").loads(&["lib/Api"]);
    returning(NEW, cats, api).verify_on(8).is("ok");
    returning(OLD, cats, api).verify().is("VerifyError").loads(&[]);
    returning(OLD, ints, api).verify().is("ok").loads(&["lib/Api"]);
}

#[test]
fn jdk_8_confuses_arrays_of_primitives() {
    for (version, from, to) in [(NEW, "[I", "[B"), (OLD, "[Z", "[B")] {
        returning(version, from, to).verify_on(8).is("ok");
        returning(version, from, to).verify_on(11).is("VerifyError");
    }
    returning(NEW, "[B", "[I").verify_on(8).is("VerifyError");
    returning(NEW, "[I", "[Ljava/lang/Object;").verify_on(8).is("VerifyError");
}

#[test]
fn checking_takes_arguments_from_the_right_and_inference_from_the_left() {
    let call = |version| {
        method(version, "(Llib/Cat;)V", |class, code| {
            let callee = class.method_ref("lib/Gone", "take", "(Llib/Animal;Llib/Api;)V");
            code.ops(&[Aload1, Aload1]).op_u16(Invokestatic, callee).op(Return)
        })
    };
    call(NEW).verify().is("ok").loads(&["lib/Api", "lib/Animal", "lib/Cat"]);
    call(OLD).verify().is("ok").loads(&["lib/Animal", "lib/Cat", "lib/Api"]);
}

#[test]
fn a_caught_class_is_loaded() {
    for version in BOTH {
        let catching = |caught| {
            method(version, "()V", |class, code| {
                let frame = full_frame(1, &[], &[&object(class, caught)]);
                code.ops(&[Return, Return]).handler(0, 1, 1, class.class(caught)).frames(&[&frame])
            })
        };
        let exception = "java/lang/Exception";
        catching(exception).verify().is("ok").loads(&["java/lang/Throwable", exception]);
        catching("lib/Gone").verify().is("absent lib/Gone");
        catching("lib/Cat").verify().is("VerifyError");
    }
}

#[test]
fn merging_finds_the_nearest_common_superclass() {
    let (cat, dog, animal) = ("Llib/Cat;", "Llib/Dog;", "Llib/Animal;");
    merging(cat, dog, animal).verify().is("ok").loads(&["lib/Cat", "lib/Dog", "lib/Animal"]);
    merging(cat, dog, cat).verify().is("VerifyError: Wrong return type in function: lib.Animal is");
    merging("[Llib/Cat;", "[Llib/Dog;", "[Llib/Animal;").verify().is("ok");
    merging("[[I", "[[Llib/Gone;", "[Ljava/lang/Object;").verify().is("ok").loads(&[]);
}

#[test]
fn merging_loads_classes_that_nothing_else_needs() {
    let object = "Ljava/lang/Object;";
    merging("Llib/Cat;", "Llib/Gone;", object).verify().is("absent lib/Gone");
    merging("Llib/Api;", "Llib/Gone;", object).verify().is("ok").loads(&["lib/Api"]);
    merging("Llib/Gone;", "Llib/Api;", object).verify().is("absent lib/Gone");
}

#[test]
fn a_common_superclass_is_not_its_namesake_in_another_loader() {
    let mut subject = merging("Llib/Cat;", "Llib/Dog;", "Llib/Animal;");
    subject.neighbours.push(ClassWriter::new("lib/Animal"));
    subject.verify().is("VerifyError: Wrong return type in function: lib.Animal is not assignable");
}

#[test]
fn inference_does_not_follow_dead_code_but_checks_its_operands() {
    let descriptor = "(Llib/Gone;)Llib/Animal;";
    let dead = method(OLD, descriptor, |_, code| code.ops(&[AconstNull, Areturn, Aload1, Areturn]));
    dead.verify().is("ok").loads(&[]);
    let dead = method(OLD, "()V", |_, code| code.op(Return).op_u8(Iload, 6));
    dead.verify().is("VerifyError: Illegal local variable number 6");
}

#[test]
fn the_first_method_that_fails_is_reported() {
    let bad = |_: &_, code: parentage_classfile::assembler::Body| code.op(Pop);
    let subject =
        method(NEW, "()V", |_, code| code.op(Return)).with("z", "()V", bad).with("a", "()V", bad);
    assert_eq!(subject.verify().failure.unwrap().method, 1);
}
