//! Small files that would take much time or memory to verify.

use parentage_classfile::Opcode::*;
use parentage_classfile::assembler::Body;
use parentage_link::verify::VerifyCause;

use crate::subject::*;

#[track_caller]
fn assert_limit(subject: &Subject, words: &str) {
    let VerifyCause::Rejected(rejection) = subject.verify().failure.unwrap().cause else {
        panic!("not rejected");
    };
    assert!(rejection.is_limit() && rejection.to_string().contains(words), "{rejection}");
}

fn store_last_local(code: Body) -> Body {
    code.ops(&[Iconst0, Wide]).op_u16(Istore, u16::MAX - 1)
}

#[test]
fn many_large_frames_are_too_many_slots() {
    let subject = method(OLD, "()V", |_, _| {
        let code = store_last_local(Body::new(1, u16::MAX));
        code.ops(&[Iconst0, Istore1, Fconst0, Fstore1].repeat(1_000)).op(Return)
    });
    assert_limit(&subject, "slots");
}

#[test]
fn regrowing_a_large_frame_is_too_many_steps_and_no_reason_to_fall_back() {
    let subject = method(50, "()V", |_, _| {
        let code = (0..10_000).fold(Body::new(1, u16::MAX), |code, _| store_last_local(code));
        // A frame before each store forgets the last one.
        let mut frames = vec![&[4][..]; 10_000];
        frames[0] = &[0];
        code.op(Return).frames(&frames)
    });
    assert_limit(&subject, "steps");
}

#[test]
fn a_long_method_with_a_deep_stack_is_within_the_limits() {
    for version in BOTH {
        let code = Body::new(u16::MAX, u16::MAX).ops(&[Iconst0; 10_000]).op(Return);
        method(version, "()V", |_, _| code).verify().is("ok");
    }
}
