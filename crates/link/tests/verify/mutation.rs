//! Damaged code gets a verdict, and leaves nothing behind in the scratch space.

use std::cell::RefCell;

use parentage_classfile::Opcode::*;
use parentage_link::verify::Verifier;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::subject::*;

/// A class with frames, a handler, a constructor call and, while versions allow it, a subroutine.
fn specimen(version: u16) -> Vec<u8> {
    let subject = method(version, "(J[Llib/Cat;)Llib/Animal;", |class, code| {
        let (animal, thrown) = (object(class, "lib/Animal"), object(class, "java/lang/Throwable"));
        let code = code.ops(&[Lload1, Dup2, Lcmp]).branch(Ifeq, 12).ops(&[Aload3, Iconst0, Aaload]);
        let code = code.branch(Goto, 19).op_u16(New, class.class("lib/Dog")).op(Dup);
        let code = code.op_u16(Invokespecial, class.method_ref("lib/Dog", "<init>", "()V"));
        let code =
            code.ops(&[Areturn, Athrow]).handler(0, 19, 20, class.class("java/lang/Exception"));
        code.frames(&[
            &[12],
            &full_frame(6, &[TOP, LONG], &[&animal]),
            &full_frame(0, &[], &[&thrown]),
        ])
    });
    let subject = subject.with("tidy", "(I)V", |_, code| {
        if version > 50 {
            return code.ops(&[Iload1, I2l, Lstore2, Return]);
        }
        let code = code.branch(Jsr, 9).ops(&[Fconst0, Fstore1]).branch(Jsr, 9).op(Return);
        let code = code.op(Astore2).branch(Jsr, 15).op_u8(Ret, 2).op(Astore3).op_u8(Ret, 3);
        code.op(Athrow).handler(0, 18, 18, 0)
    });
    subject.verify().is("ok");
    subject.class.finish()
}

#[test]
fn mutated_code_never_panics_and_gets_the_same_verdict_from_a_used_verifier() {
    // The methods are at the end of the file.
    const DAMAGED_BYTES: usize = 160;
    let byte = prop_oneof![0..=24_u8, any::<u8>()];
    let damage = prop::collection::vec((any::<Index>(), byte), 1..4);
    let inputs = (select([OLD, 50, NEW].map(specimen).to_vec()), select(&[8, 17, 25][..]), damage);
    let config = Config {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let used = RefCell::new(Verifier::default());
    let result = TestRunner::new(config).run(&inputs, |(mut bytes, release, damage)| {
        for (index, byte) in damage {
            let at = bytes.len() - 1 - index.index(DAMAGED_BYTES);
            bytes[at] = byte;
        }
        let files = [bytes];
        let fresh = verify(&mut Verifier::default(), &files, release);
        prop_assert!(fresh.as_ref().is_none_or(|verdict| !verdict.summary().contains('\n')));
        prop_assert_eq!(verify(&mut used.borrow_mut(), &files, release), fresh);
        Ok(())
    });
    result.unwrap();
}
