//! Small files that would take much time or memory to verify.

use crate::subject::*;

#[track_caller]
fn assert_limit(verdict: Verdict, words: &str) {
    verdict.fails(words);
    assert!(verdict.failure.unwrap().fault.is_limit());
}

#[test]
fn many_large_lines_are_too_many_slots() {
    let code = (0..1_000).fold(Code::new(u16::MAX), |code, _| code.op(Goto, 1));
    assert_limit(procedure("", code), "slots");
}

#[test]
fn merging_a_large_line_for_every_case_is_too_many_steps() {
    const CASES: u16 = 10_000;
    let code = Code::new(u16::MAX).op(Const4, 0).op(PackedSwitch, 0).units(&[5, 0]);
    let code = code.op(ReturnVoid, 0).op(Nop, 0).units(&[0x0100, CASES, 0, 0]);
    assert_limit(method("()V", code.units(&[3, 0].repeat(CASES.into()))), "steps");
}

#[test]
fn switches_that_share_a_large_table_are_too_many_steps_even_in_dead_code() {
    const SWITCHES: u16 = 4_000;
    let switch = |code: Code, left: u16| code.op(PackedSwitch, 0).units(&[3 * left, 0]);
    let code = (1..=SWITCHES).rev().fold(code().op(ReturnVoid, 0).op(Nop, 0), switch);
    let table = code.units(&[0x0100, u16::MAX, 0, 0]).units(&[0, 0].repeat(u16::MAX.into()));
    assert_limit(method("()V", table), "steps");
}

#[test]
fn endless_allocations_are_too_many_types() {
    let code = (0..140_000).fold(code(), |code, _| code.typed(NewInstance, 0, 0, "lib/Cat"));
    assert_limit(procedure("", code), "types and allocations");
}

#[test]
fn a_long_method_with_many_registers_is_within_the_limits() {
    let block = |code: Code, _| code.op(Const4, 0).with(IfEqz, 0, 3).op2(NegInt, 1, 0);
    procedure("", (0..20_000).fold(Code::new(1_000), block)).passes();
}
