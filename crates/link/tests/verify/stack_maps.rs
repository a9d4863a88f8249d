//! Frames, and the fall-back to inference for version 50.

use parentage_classfile::Opcode::*;
use parentage_classfile::assembler::{table, words};

use crate::subject::*;

/// Jumps from offset 0 to a `return` at 3, with a `long` parameter.
fn jumping(version: u16, stack_map: &[u8]) -> Subject {
    method(version, "(J)V", |_, code| {
        code.branch(Goto, 3).op(Return).attribute("StackMapTable", stack_map)
    })
}

#[test]
fn every_kind_of_frame_is_read() {
    let subject = method(NEW, "(J)V", |_, code| {
        code.ops(&[Nop, Iconst0, Nop, Istore3, Iconst0, Istore1, Nop, Iload1, Return]).frames(&[
            &[0],            // same
            &[251, 0, 0],    // same, extended
            &[64, 1],        // an int on the stack
            &[247, 0, 0, 1], // the same, extended
            &[250, 0, 0],    // chop the long
            &[252, 0, 1, 1], // append an int
            &full_frame(1, &[TOP], &[INT]),
        ])
    });
    subject.verify().is("ok");
}

#[test]
fn a_frame_must_accept_what_flows_into_it() {
    let verify = |locals, stack| jumping(NEW, &table([full_frame(3, locals, stack)])).verify();
    let inconsistent = "VerifyError: Inconsistent stackmap frames at branch target 3";
    verify(&[TOP, LONG], &[]).is("ok");
    verify(&[TOP, INT], &[]).is(inconsistent);
    verify(&[], &[INT]).is(inconsistent);
}

#[test]
fn matching_a_frame_loads_classes() {
    let subject = method(NEW, "(Llib/Gone;)V", |class, code| {
        code.ops(&[Nop, Return]).frames(&[&full_frame(
            1,
            &[TOP, &object(class, "lib/Animal")],
            &[],
        )])
    });
    subject.verify().is("absent lib/Gone").loads(&["lib/Animal", "lib/Gone"]);
}

#[test]
fn a_handler_sees_each_store_but_the_last() {
    let covering = |end| {
        method(NEW, "(I)V", |class, code| {
            let frame = full_frame(3, &[TOP, INT], &[&object(class, "java/lang/Throwable")]);
            code.ops(&[Fconst0, Fstore1, Return, Athrow]).handler(0, end, 3, 0).frames(&[&frame])
        })
    };
    covering(2).verify().is("ok");
    covering(3).verify().is("VerifyError: Stack map does not match the one at exception handler 3");
}

#[test]
fn a_handler_that_starts_later_is_matched_too() {
    let subject = method(NEW, "(I)V", |class, code| {
        let thrown = object(class, "java/lang/Throwable");
        let frames = [full_frame(3, &[], &[&thrown]), full_frame(0, &[TOP, LONG], &[&thrown])];
        let code = code.ops(&[Nop, Nop, Return, Athrow, Athrow]).frames(&[&frames[0], &frames[1]]);
        code.handler(0, 3, 3, 0).handler(2, 3, 4, 0)
    });
    assert_eq!(subject.verify().is("VerifyError: Stack map does not").failure.unwrap().pc, Some(2));
}

#[test]
fn version_50_falls_back_from_a_stale_stack_map() {
    for (stack_map, rejected) in [
        (&[0, 0][..], "VerifyError: Expecting a stackmap frame at branch target 3"),
        (&[0, 1, 2], "VerifyError: StackMapTable error: bad offset"),
        (&[0, 1, 248, 0, 3], "ClassFormatError: StackMapTable format error: bad type array size"),
        (&[0, 1, 67, 8, 0, 0], "ClassFormatError: StackMapTable format error: bad offset for"),
    ] {
        jumping(51, stack_map).verify().is(rejected);
        jumping(50, stack_map).verify().is("ok");
    }
}

#[test]
fn version_50_does_not_fall_back_from_an_unreadable_stack_map() {
    for stack_map in [
        &[0][..],
        &[0, 2, 3],
        &[0, 1, 3, 0],
        &[0, 1, 128, 0, 3],
        &[0, 1, 67, 9],
        &[0, 1, 67, 7, 0, 0],
        &[0, 1, 253, 0, 3, 8, 0, 0, 9],
    ] {
        jumping(50, stack_map).verify().is("ClassFormatError: StackMapTable format error");
        jumping(OLD, stack_map).verify().is("ok");
    }
}

#[test]
fn version_50_does_not_fall_back_from_an_absent_class() {
    let subject = |version| {
        method(version, "(Llib/Cat;)V", |class, code| {
            code.ops(&[Nop, Return]).frames(&[&full_frame(
                1,
                &[TOP, &object(class, "lib/Gone")],
                &[],
            )])
        })
    };
    subject(50).verify().is("absent lib/Gone");
    subject(OLD).verify().is("ok");
}

#[test]
fn jdk_25_stops_reading_at_a_count_of_zero() {
    let subject =
        method(NEW, "()V", |_, code| code.op(Return).attribute("StackMapTable", [0, 0, 0]));
    subject.verify_on(21).is("ClassFormatError: StackMapTable format error: wrong attribute size");
    subject.verify_on(25).is("ok");
}

#[test]
fn tables_must_point_at_instructions() {
    for version in BOTH {
        let subject =
            method(version, "()V", |_, code| code.op_u8(Bipush, 0).op(Return).handler(1, 2, 2, 0));
        subject.verify().is("ClassFormatError: Illegal exception table range");
    }
    let with_variable = |version| {
        method(version, "()V", |class, code| {
            let variable = words(&[1, 1, class.utf8("x"), class.utf8("I"), 1]);
            code.op_u8(Bipush, 0).op(Return).attribute("LocalVariableTable", table([variable]))
        })
    };
    with_variable(NEW).verify().is("ClassFormatError: Illegal local variable table");
    with_variable(50).verify().is("ok");
}
