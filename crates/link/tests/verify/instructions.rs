//! The operand stack, the local variables, and the operands in the code.

use parentage_classfile::Opcode::{self, *};
use parentage_classfile::ReferenceKind;
use parentage_classfile::assembler::Body;

use crate::subject::*;

/// Asserts that both verifiers come to one verdict on some code that then returns.
#[track_caller]
fn both(opcodes: &[Opcode], expected: &str) {
    for version in BOTH {
        let subject = method(version, "([Z[[J)V", |_, code| code.ops(opcodes).op(Return));
        subject.verify().is(expected).loads(&[]);
    }
}

#[test]
fn operands_must_be_there_fit_and_have_the_right_type() {
    both(&[Lconst0, Iconst1, Lshl, L2d, Dconst0, Dcmpg, I2f], "ok");
    both(&[Iconst0, Iadd], "VerifyError");
    both(&[Iconst0, Fconst0, Iadd], "VerifyError: Bad type on operand stack: float is not");
    both(&[Lconst0, Lconst0, Iconst0], "VerifyError");
    both(&[Iconst0, Ireturn], "VerifyError");
}

#[test]
fn shuffles_keep_wide_values_whole() {
    both(&[Lconst0, Iconst0, DupX2, Istore3, Lstore3, Istore3], "ok");
    both(&[Fconst0, Iconst0, Swap, DupX1, Fstore3, Istore3, Fstore3], "ok");
    both(&[Iconst0, Fconst0, Dup2, Fstore3, Istore3, Pop2], "ok");
    for cut in [
        &[Lconst0, Pop][..],
        &[Lconst0, Dup],
        &[Lconst0, Swap],
        &[Lconst0, Iconst0, Pop2],
        &[Lconst0, Iconst0, DupX1],
    ] {
        both(cut, "VerifyError");
    }
}

#[test]
fn a_store_into_half_of_a_wide_value_destroys_it() {
    both(&[Lconst0, Lstore1, Iconst0, Istore3, Lload1], "ok");
    both(&[Lconst0, Lstore1, Iconst0, Istore2, Lload1], "VerifyError");
    both(&[Lconst0, Lstore1, Lconst0, Lstore2, Lload1], "VerifyError");
    both(&[Lconst0, Lstore2, Lconst0, Lstore1, Lload2], "VerifyError");
    both(&[Iload3], "VerifyError");
}

#[test]
fn array_instructions_need_their_own_kind_of_array() {
    both(&[Aload1, Iconst0, Baload, Aload2, Iconst0, Aaload, Iconst0, Laload], "ok");
    both(&[AconstNull, Iconst0, Aaload, Arraylength], "ok");
    both(&[Aload2, Iconst0, Aload0, Aastore], "ok");
    both(&[Aload1, Iconst0, Iaload], "VerifyError");
    both(&[Aload1, Iconst0, Aaload], "VerifyError");
    both(&[Aload0, Arraylength], "VerifyError");
}

#[test]
fn code_must_be_whole_instructions_and_not_run_out() {
    for version in BOTH {
        let verify = |bytes: &[u8]| method(version, "()V", |_, code| code.bytes(bytes)).verify();
        verify(&[Nop as u8]).is("VerifyError");
        verify(&[Return as u8, 0xff]).is("VerifyError: Bad instruction");
        verify(&[Return as u8, Sipush as u8, 0]).is("VerifyError: Bad instruction");
        verify(&[Goto as u8, 0, 1]).is("VerifyError: Illegal target of jump or branch");
        verify(&[Iconst0 as u8, Newarray as u8, 3, Return as u8])
            .is("VerifyError: Illegal newarray");
    }
}

#[test]
fn constants_must_suit_the_instruction_and_the_version() {
    let load = |version, opcode| {
        method(version, "()V", |class, code| {
            code.op_u16(opcode, class.class("lib/Gone")).op(Return)
        })
    };
    load(OLD, LdcW).verify().is("ok").loads(&[]);
    load(48, LdcW).verify().is("VerifyError: Illegal type at constant pool entry");
    load(NEW, Ldc2W).verify().is("VerifyError: Illegal type at constant pool entry");

    let call = |version| {
        method(version, "()V", |class, code| {
            code.op_u16(Invokestatic, class.interface_method_ref("lib/Api", "m", "()V")).op(Return)
        })
    };
    call(52).verify().is("ok");
    call(51).verify().is("VerifyError: Illegal type at constant pool entry");
}

#[test]
fn dynamic_constants_and_call_sites_have_their_descriptors_types() {
    let subject = |load, trailer: [u8; 2]| {
        method(55, "()J", |class, code| {
            let factory = class.method_ref("lib/Gone", "make", "()V");
            let bootstrap = class
                .bootstrap_method(class.method_handle(ReferenceKind::InvokeStatic, factory), &[]);
            code.op_u16(load, class.dynamic(bootstrap, "value", "D"))
                .op_u16(Invokedynamic, class.invoke_dynamic(bootstrap, "site", "(D)J"))
                .bytes(trailer)
                .op(Lreturn)
        })
    };
    subject(Ldc2W, [0, 0]).verify().is("ok").loads(&[]);
    subject(LdcW, [0, 0]).verify().is("VerifyError: Illegal type at constant pool entry");
    subject(Ldc2W, [0, 1]).verify().is("VerifyError: Illegal invokedynamic");
}

#[test]
fn invokeinterface_counts_its_slots() {
    for version in BOTH {
        for (trailer, expected) in
            [([3, 0], "ok"), ([2, 0], "VerifyError"), ([3, 1], "VerifyError")]
        {
            let subject = method(version, "()V", |class, code| {
                let callee = class.interface_method_ref("lib/Api", "m", "(J)V");
                code.ops(&[AconstNull, Lconst0])
                    .op_u16(Invokeinterface, callee)
                    .bytes(trailer)
                    .op(Return)
            });
            subject.verify().is(expected);
        }
    }
}

#[test]
fn invokespecial_stays_among_near_supertypes() {
    let call = |version, owner, is_interface| {
        method(version, "()V", |class, code| {
            let callee = if is_interface {
                class.interface_method_ref(owner, "m", "()V")
            } else {
                class.method_ref(owner, "m", "()V")
            };
            code.op(Aload0).op_u16(Invokespecial, callee).op(Return)
        })
    };
    for version in BOTH {
        call(version, "java/lang/Object", false).verify().is("ok").loads(&[]);
        call(version, "lib/Cat", false).verify().is("VerifyError");
    }
    call(NEW, "lib/SubApi", true).verify().is("ok").loads(&[]);
    call(NEW, "lib/Api", true).verify().is("VerifyError: Bad invokespecial").loads(&["lib/Api"]);
    call(NEW, "lib/Api", false).verify_on(21).is("ok");
    call(NEW, "lib/Api", false).verify_on(25).is("VerifyError: Bad invokespecial");
}

/// A `lookupswitch` at offset 1, all of whose ways lead to offset 0.
fn lookup_switch(code: Body, padding: u8, keys: &[i32]) -> Body {
    let words = [-1, keys.len() as i32].into_iter().chain(keys.iter().flat_map(|&key| [key, -1]));
    let code = code.ops(&[Iconst0, Lookupswitch]).bytes([padding; 2]);
    words.fold(code, |code, word| code.bytes(word.to_be_bytes())).frames(&[&[0]])
}

#[test]
fn switches_are_sorted_and_padded() {
    let verify = |version, padding, keys| {
        method(version, "()V", |_, code| lookup_switch(code, padding, keys)).verify()
    };
    for version in BOTH {
        verify(version, 0, &[-1, 2]).is("ok");
        verify(version, 0, &[2, 2]).is("VerifyError");
    }
    verify(51, 7, &[1]).is("ok");
    verify(50, 7, &[1]).is("VerifyError: Nonzero padding");
    verify(OLD, 0, &[]).is("ok");
    verify(NEW, 0, &[]).is("VerifyError: Bad instruction");
}

#[test]
fn later_releases_changed_three_rules_about_arrays_and_names() {
    let deepest = "[".repeat(255) + "I";
    let deeper = method(NEW, "()V", |class, code| {
        code.op(Iconst0).op_u16(Anewarray, class.class(&deepest)).op(Return)
    });
    deeper.verify_on(8).is("ok");
    deeper.verify_on(11).is("VerifyError: Array with too many dimensions");

    let get = |owner, descriptor| {
        method(NEW, "()V", |class, code| {
            code.op_u16(Getstatic, class.field_ref(owner, "f", descriptor)).op(Return)
        })
    };
    get("[I", "I").verify_on(8).is("VerifyError");
    get("[I", "I").verify_on(11).is("ok");
    get("lib/Cat", "La[b;").verify_on(8).is("ClassFormatError: Invalid signature");
}
