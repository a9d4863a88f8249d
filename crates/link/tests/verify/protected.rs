//! Protected members of a superclass in another package (JVMS 4.10.1.8).

use parentage_classfile::Opcode::*;

use crate::subject::*;

#[test]
fn a_protected_member_needs_a_receiver_of_this_class() {
    for version in BOTH {
        for (receiver, expected) in
            [(Aload0, "ok"), (AconstNull, "ok"), (Aload1, "VerifyError: Bad access to protected")]
        {
            let get = method(version, "(Lq/Base;)I", |class, code| {
                code.op(receiver)
                    .op_u16(Getfield, class.field_ref("q/Base", "guarded", "I"))
                    .op(Ireturn)
            });
            get.verify().is(expected).loads(&[]);
            let call = method(version, "(Lq/Base;)V", |class, code| {
                let callee = class.method_ref("q/Base", "guarded", "()V");
                code.op(receiver).op_u16(Invokevirtual, callee).op(Return)
            });
            call.verify().is(expected);
        }
    }
}

#[test]
fn only_an_array_has_a_public_clone() {
    for version in BOTH {
        let cloning = |receiver| {
            method(version, &format!("({receiver})V"), |class, code| {
                let clone = class.method_ref("java/lang/Object", "clone", "()Ljava/lang/Object;");
                code.op(Aload1).op_u16(Invokevirtual, clone).op(Return)
            })
        };
        cloning("[Llib/Gone;").verify().is("ok").loads(&[]);
        cloning("Llib/Cat;").verify().is("VerifyError: Bad access").loads(&["lib/Cat"]);
        cloning("Llib/Gone;").verify().is("absent lib/Gone");
    }
}

#[test]
fn a_protected_constructor_is_only_for_super() {
    let making = |version| {
        method(version, "()V", |class, code| {
            let constructor = class.method_ref("q/Base", "<init>", "()V");
            code.op_u16(New, class.class("q/Base")).op_u16(Invokespecial, constructor).op(Return)
        })
    };
    let rejected = "VerifyError: Bad access to protected <init>";
    making(NEW).verify_on(8).is(rejected);
    making(50).verify_on(8).is(rejected);
    making(OLD).verify_on(8).is("ok");
    making(OLD).verify_on(11).is(rejected);
}
