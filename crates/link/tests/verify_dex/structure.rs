//! Faults in the form of code, which are found even where it cannot be reached.

use parentage_link::verify_dex::HardFailure;

use crate::subject::*;

/// Code that starts at the `pc` 2, after a return.
fn dead() -> Code {
    code().op(ReturnVoid, 0).op(Nop, 0)
}

#[test]
fn a_class_may_not_be_abstract_and_final() {
    let verdict = verify(class().flags(ABSTRACT | FINAL));
    verdict.fails("class is abstract and final.");
    assert_eq!(verdict.failure.unwrap().method, HardFailure::WHOLE_CLASS);
}

#[test]
fn the_first_method_that_fails_is_reported_with_its_instruction() {
    let bad = || code().op(Nop, 0).op(Return, 0);
    let class = class().method(STATIC, "a", "()V", dead()).method(STATIC, "b", "()I", bad());
    let failure = verify(class.method(STATIC, "c", "()I", bad())).failure.unwrap();
    assert_eq!((failure.method, failure.pc, failure.fault.is_limit()), (1, Some(1), false));
}

#[test]
fn the_parameters_must_fill_the_incoming_registers() {
    procedure("I", code().ins(2)).fails("expected 2 arguments, found 1");
    procedure("J", code().ins(1)).fails("expected 1 args, found more (J)");
    verify(class().method(PUBLIC, "m", "()V", dead().ins(0))).fails("method is not static");
}

#[test]
fn instructions_must_be_whole_and_known() {
    method("()V", dead().op(Const16, 0)).fails("code did not end where expected (2 vs. 3)");
    method("()V", dead().op(Unused3e, 0)).fails("unexpected opcode unused-3e");
    method("()V", code().op(Nop, 0)).fails("Execution can walk off end of code area");
    procedure("", code().units(&[0x0100, 0, 0, 0])).fails("data table in instruction stream");
}

#[test]
fn quickened_opcodes_pass_only_in_dead_code_and_on_old_devices() {
    let quick = || dead().with(IgetQuick, 0, 8);
    method("()V", quick()).passes();
    method_on(Profile::art(34, 34), "()V", quick()).fails("unexpected opcode");
    procedure("", code().with(IgetQuick, 0, 8)).fails("opcode only expected at runtime");
}

#[test]
fn registers_must_be_in_the_frame() {
    method("()V", dead().op2(Move, 0, 8)).fails("register index out of range (8 >= 8)");
    method("()V", dead().op3(AddLong, 0, 0, 7))
        .fails("wide register index out of range (7+1 >= 8)");
    method("()V", dead().op3(ShlLong, 0, 0, 7).op2(ShlLong2Addr, 0, 7)).passes();
    method("()V", dead().call(InvokeStatic, &[8], FEED)).fails("invalid reg index (8)");
    method("()V", dead().call(InvokeStaticRange, &[7, 8], FEED)).fails("invalid reg index 2+7");
    method("()V", dead().call(InvokeVirtual, &[], SPEAK)).fails("invalid arg count (0)");
}

#[test]
fn indices_must_be_in_their_tables_but_for_those_that_art_overlooks() {
    for (opcode, table) in [(ConstString, "string"), (ConstClass, "type"), (Sget, "field")] {
        method("()V", dead().with(opcode, 0, 999)).fails(&format!("bad {table} index 999"));
    }
    method("()V", dead().with(InvokeStatic, 0, 999).units(&[0])).fails("bad method index 999");
    method("()V", dead().with(ConstMethodHandle, 0, 999).with(ConstMethodType, 0, 999)).passes();
    method("()V", dead().with(InvokeCustom, 0, 9).units(&[0])).passes();
    procedure("", code().with(InvokeCustom, 0, 9).units(&[0])).fails("Bad call site id #9 >= 0");
}

#[test]
fn new_needs_the_right_kind_of_type() {
    method("()V", dead().typed(NewInstance, 0, 0, "[I")).fails("new-instance on type '[I'");
    method("()V", dead().typed(NewArray, 0, 0, "p/T")).fails("'Lp/T;' (not an array)");
}

#[test]
fn a_branch_must_go_to_another_instruction() {
    method("()V", dead().op(Goto, 0)).fails("branch offset of zero");
    method("()V", code().op(Goto32, 0).units(&[0, 0])).passes();
    method("()V", dead().with(IfEqz, 0, 1)).fails("invalid branch target 1 (-> 0x3) at 0x2");
    method("()V", dead().with(Goto16, 0, -3)).fails("branch target overflow");
}

#[test]
fn a_switch_must_have_a_sound_table() {
    let switch = |opcode, offset, table: &[u16]| {
        method("(I)V", code().op(opcode, 7).units(&[offset, 0]).op(ReturnVoid, 0).units(table))
    };
    let packed = [0x0100, 2, 0, 0, 3, 0, 3, 0];
    switch(PackedSwitch, 4, &packed).passes();
    switch(PackedSwitch, 40, &packed).fails("invalid switch start");
    switch(PackedSwitch, 3, &packed).fails("unaligned switch table");
    switch(PackedSwitch, 6, &packed).fails("not correctly visited");
    switch(SparseSwitch, 4, &packed).fails("wrong signature for switch table (100, wanted 200)");
    switch(PackedSwitch, 4, &[0x0100, 1, 0, 0, 2, 0]).fails("invalid switch target 2");
    switch(PackedSwitch, 4, &[0x0100, 2, 0xffff, 0x7fff, 3, 0, 3, 0])
        .fails("invalid packed switch");
    switch(SparseSwitch, 4, &[0x0200, 2, 5, 0, 5, 0, 3, 0, 3, 0]).fails("last key=5, this=5");
}

#[test]
fn tries_and_handlers_must_start_at_instructions() {
    let body = || code().with(Const16, 0, 0).op(ReturnVoid, 0).op(MoveResult, 0);
    method("()V", body().catch(0..2, &[(None, 2)])).passes();
    method("()V", body().catch(1..2, &[(None, 2)])).fails("'try' block starts inside");
    method("()V", body().catch(0..2, &[(None, 1)])).fails("handler starts at bad address (1)");
    method("()V", body().catch(0..2, &[(None, 3)])).fails("handler begins with move-result*");
}

#[test]
fn only_their_own_source_leads_to_results_and_exceptions() {
    procedure("", code().op(MoveException, 0)).fails("move-exception at pc 0x0");
    procedure("", code().op(Nop, 0).op(MoveException, 0)).fails("invalid use of move-exception");
    procedure("", code().op(Goto, 1).op(MoveException, 0)).fails("invalid use of move-exception");
    procedure("", code().op(Goto, 1).op(MoveResult, 0)).fails("invalid use of move-result*");
    procedure("", code().op(MoveResult, 0)).fails("copyRes1 v0<- result0 type=Undefined");
}
