//! `jsr` and `ret`.

use parentage_classfile::Opcode::{self, *};

use crate::subject::*;

/// Calls one subroutine with an `int` in local 1 and again with a `float`, and reads each back.
fn calling_twice(version: u16, body: &[Opcode]) -> Subject {
    method(version, "()V", |_, code| {
        let code = code.ops(&[Iconst0, Istore1]).branch(Jsr, 13).op(Iload1);
        let code = code.ops(&[I2f, Fstore1]).branch(Jsr, 13).ops(&[Fload1, Return]);
        code.op(Astore2).ops(body).op_u8(Ret, 2)
    })
}

#[test]
fn each_caller_keeps_the_locals_that_a_subroutine_leaves_alone() {
    calling_twice(OLD, &[Iconst0, Istore3]).verify().is("ok");
    calling_twice(OLD, &[Iconst0, Istore1]).verify().is("VerifyError: Register 1 contains wrong");
    calling_twice(OLD, &[Iload1, Pop]).verify().is("VerifyError: Register 1 contains wrong");
}

#[test]
fn subroutines_end_with_version_50() {
    calling_twice(50, &[]).verify().is("ok");
    calling_twice(51, &[]).verify().is("VerifyError: Bad instruction: jsr");
}

#[test]
fn a_return_address_is_only_for_ret() {
    calling_twice(OLD, &[Aload2, Pop]).verify().is("VerifyError: Register 2 contains wrong");
    calling_twice(OLD, &[Aload0, Astore2]).verify().is("VerifyError: Register 2 contains wrong");
}

#[test]
fn a_subroutine_does_not_recur_and_returns_once_from_one_place() {
    let recursive = method(OLD, "()V", |_, code| {
        code.branch(Jsr, 4).ops(&[Return, Astore1]).branch(Jsr, 4).op(Return)
    });
    recursive.verify().is("VerifyError: Recursive call to jsr entry");

    let two_rets = method(OLD, "()V", |_, code| {
        code.branch(Jsr, 4)
            .ops(&[Return, Astore1, Iconst0])
            .branch(Ifeq, 11)
            .op_u8(Ret, 1)
            .op_u8(Ret, 1)
    });
    two_rets.verify().is("VerifyError: Multiple returns to single jsr");

    let twice =
        method(OLD, "()V", |_, code| code.branch(Jsr, 6).branch(Goto, 7).op(Astore1).op_u8(Ret, 1));
    twice.verify().is("VerifyError: Illegal return from subroutine");
}

#[test]
fn an_uninitialized_object_on_the_stack_does_not_survive_a_subroutine() {
    let subject = method(OLD, "()V", |class, code| {
        let code = code.op_u16(New, class.class("lib/Cat")).branch(Jsr, 10);
        let code = code.op_u16(Invokespecial, class.method_ref("lib/Cat", "<init>", "()V"));
        code.ops(&[Return, Astore1]).op_u8(Ret, 1)
    });
    subject.verify().is("VerifyError: Bad type on operand stack");
}

#[test]
fn two_subroutines_cannot_share_a_callee() {
    let subject = method(OLD, "()V", |_, code| {
        let code = code.branch(Jsr, 7).branch(Jsr, 14).op(Return);
        let code = code.op_u8(Astore, 1).branch(Jsr, 21).op_u8(Ret, 1);
        let code = code.op_u8(Astore, 1).branch(Jsr, 21).op_u8(Ret, 1);
        code.op(Astore3).op_u8(Ret, 3)
    });
    subject.verify().is("VerifyError: Illegal return from subroutine");
}

#[test]
fn rewriting_runs_into_code_that_the_verifier_never_reached() {
    let subject = |unverified| {
        method(OLD, "()V", |_, code| {
            // The subroutine at 14 never returns, so the second call of that at 11 is dead.
            let code =
                code.branch(Jsr, 11).branch(Jsr, 14).branch(Jsr, 11).ops(&[unverified, Return]);
            code.op(Astore1).op_u8(Ret, 1).op(Return)
        })
    };
    subject(Fload3).verify().is("ok");
    subject(Pop).verify().is("LinkageError: Illegal class file encountered");
}

#[test]
fn older_releases_cannot_rewrite_a_method_that_ends_in_a_branch() {
    let ending =
        |last| method(OLD, "()V", |_, code| code.branch(Jsr, 3).op(Return).branch(last, 3));
    ending(Jsr).verify_on(17).is("LinkageError");
    ending(Jsr).verify_on(21).is("ok");
    ending(Ifeq).verify_on(8).is("LinkageError");
    ending(Ifeq).verify_on(11).is("ok");
}
