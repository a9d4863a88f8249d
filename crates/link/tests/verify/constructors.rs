//! Objects that are not initialized yet.

use parentage_classfile::Opcode::*;
use parentage_classfile::assembler::{Body, ClassWriter};

use crate::subject::*;

fn construct(class: &ClassWriter, code: Body, owner: &str) -> Body {
    code.op_u16(Invokespecial, class.method_ref(owner, "<init>", "()V"))
}

#[test]
fn a_constructor_calls_one_of_its_own_class_or_its_superclass() {
    for version in BOTH {
        let calling = |owner| {
            constructor(version, |class, code| construct(class, code.op(Aload0), owner).op(Return))
        };
        calling("q/Base").verify().is("ok").loads(&[]);
        calling("p/T").verify().is("ok");
        calling("java/lang/Object").verify().is("VerifyError");
        constructor(version, |_, code| code.op(Return))
            .verify()
            .is("VerifyError: Constructor must");
        constructor(version, |_, code| code.ops(&[AconstNull, Athrow])).verify().is("ok");
    }
}

#[test]
fn every_copy_of_an_object_is_initialized_at_once() {
    for version in BOTH {
        let making = |owner| {
            method(version, "()Llib/Gone;", |class, code| {
                let code = code.op_u16(New, class.class("lib/Gone")).ops(&[Dup, Astore1]);
                construct(class, code, owner).ops(&[Aload1, Areturn])
            })
        };
        making("lib/Gone").verify().is("ok").loads(&[]);
        making("lib/Cat").verify().is("VerifyError: Call to wrong");
    }
}

#[test]
fn only_type_checking_lets_an_uninitialized_object_be_locked() {
    let using = |version, opcode| {
        method(version, "()V", |class, code| {
            code.op_u16(New, class.class("lib/Cat")).ops(&[opcode, Return])
        })
    };
    using(NEW, Monitorenter).verify().is("ok");
    using(OLD, Monitorenter).verify().is("VerifyError");
    using(NEW, Athrow).verify().is("VerifyError").loads(&[]);
}

#[test]
fn own_fields_may_be_set_before_super() {
    let setting = |version, field, value| {
        constructor(version, |class, code| {
            let field = class.field_ref("p/T", field, "Ljava/lang/Object;");
            let code = code.ops(&[Aload0, value]).op_u16(Putfield, field).op(Aload0);
            construct(class, code, "q/Base").op(Return)
        })
    };
    for version in BOTH {
        setting(version, "own", AconstNull).verify().is("ok");
        setting(version, "inherited", AconstNull).verify().is("VerifyError");
    }
    setting(OLD, "own", Aload0).verify().is("ok");
    setting(NEW, "own", Aload0).verify().is("VerifyError");
}

#[test]
fn a_constructor_cannot_recover_from_its_super() {
    let catching = |version, last| {
        constructor(version, |class, code| {
            let frame =
                full_frame(5, &[UNINITIALIZED_THIS], &[&object(class, "java/lang/Throwable")]);
            let code = construct(class, code.op(Aload0), "q/Base").ops(&[Return, last]);
            code.handler(0, 4, 5, 0).frames(&[&frame])
        })
    };
    catching(OLD, Athrow).verify().is("ok");
    catching(OLD, Return).verify().is("VerifyError");
    catching(NEW, Athrow).verify().is("VerifyError: Stack map does not match the one at exception");
}
