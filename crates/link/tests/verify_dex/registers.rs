//! Primitive values: constants, pairs, moves, arithmetic, results, and their merges.

use crate::subject::*;

#[test]
fn a_constant_serves_as_every_type_whose_range_has_it() {
    let serves = |value: i32, result: &str| {
        let code = code().op(Const, 0).units(&[value as u16, (value >> 16) as u16]);
        let exit = if result.starts_with('L') { ReturnObject } else { Return };
        method(&format!("(){result}"), code.op(exit, 0)).failure.is_none()
    };
    let types = ["Z", "B", "S", "C", "I", "F", "Lp/T;"];
    for (value, expected) in [
        (0, "ZBSCIFLp/T;"),
        (1, "ZBSCIF"),
        (127, "BSCIF"),
        (128, "SCIF"),
        (32_768, "CIF"),
        (65_536, "IF"),
        (-128, "BSIF"),
        (-129, "SIF"),
        (-32_769, "IF"),
    ] {
        let served: String = types.into_iter().filter(|it| serves(value, it)).collect();
        assert_eq!(served, expected, "{value}");
    }
}

#[test]
fn variables_merge_to_the_smallest_type_that_has_both() {
    let merged = |pair: &str| {
        let code = code().op2(Move, 0, 6).with(IfEqz, 5, 3).op2(Move, 0, 7).op(Throw, 0);
        method(&format!("(I{pair})V"), code)
    };
    for (pair, name) in
        [("ZB", "Byte"), ("ZC", "Char"), ("BS", "Short"), ("BC", "Integer"), ("IF", "Conflict")]
    {
        merged(pair).fails(&format!("thrown value of non-reference type {name}"));
    }
    let code = code().op2(Const4, 0, 2).with(IfEqz, 7, 3).op2(Move, 0, 7).op(Throw, 0);
    method("(Z)V", code).fails("non-reference type Byte");
}

#[test]
fn a_conflict_may_be_copied_and_an_undefined_register_may_not() {
    let conflict = || code().op2(Move, 0, 6).with(IfEqz, 6, 3).op2(Move, 0, 7);
    procedure("IF", conflict().op2(MoveObject, 1, 0)).passes();
    procedure("IF", conflict().op2(NegInt, 1, 0)).fails("has type Conflict but expected Integer");
    procedure("I", code().with(IfEqz, 7, 3).op(Const4, 0).op2(Move, 1, 0))
        .fails("copy1 v1<-v0 type=Undefined cat=1");
}

#[test]
fn a_loop_is_followed_until_its_types_settle() {
    let body = code().op(Const4, 0).op2(NegInt, 1, 0).op2(IntToFloat, 0, 1).op(Goto, -2_i8 as u8);
    method("()V", body).fails("register v0 has type Float but expected Integer");
}

#[test]
fn each_move_is_for_one_category() {
    procedure("I", code().op2(MoveObject, 0, 7)).fails("copy1 v0<-v7 type=Integer cat=3");
    procedure("Lp/T;", code().op2(Move, 0, 7)).fails("type=Reference: p.T cat=1");
    procedure("J", code().op2(Move, 0, 6)).fails("category1 register type not 'Long (Low Half)'");
    procedure("II", code().op2(MoveWide, 0, 6)).fails("copy2 v0<-v6 type=Integer/Integer");
    procedure("D", code().op2(MoveWide, 5, 6).op2(NegDouble, 0, 5)).passes();
}

#[test]
fn a_pair_is_broken_by_a_write_to_either_half() {
    procedure("J", code().op(Const4, 7).op2(NegLong, 0, 6)).fails("wide register v6 has type");
    procedure("J", code().op(Const4, 6).op2(NegLong, 0, 6)).fails("but expected Long (Low Half)");
    procedure("J", code().op2(NegDouble, 0, 6)).fails("but expected Double (Low Half)");
    procedure("", code().with(ConstWide16, 0, 1).op2(NegLong, 2, 0).op2(NegDouble, 2, 0)).passes();
}

#[test]
fn arithmetic_checks_both_operands() {
    procedure("IF", code().op3(AddInt, 0, 6, 7)).fails("v7 has type Float but expected Integer");
    procedure("IF", code().op2(AddFloat2Addr, 6, 7)).fails("v6 has type Integer");
    procedure("JI", code().op3(ShlLong, 0, 5, 7).op3(CmpLong, 2, 0, 5).op2(NegInt, 2, 2)).passes();
    procedure("F", code().op3(AddIntLit8, 0, 7, 1)).fails("v7 has type Float");
}

#[test]
fn bitwise_operations_keep_booleans() {
    let result = |code: Code| method("(ZZ)V", code.op(Throw, 0));
    result(code().op3(AndInt, 0, 6, 7)).fails("type Boolean");
    result(code().op3(XorIntLit8, 0, 7, 1)).fails("type Boolean");
    result(code().op3(XorIntLit8, 0, 7, 2)).fails("type Integer");
    result(code().op3(AddInt, 0, 6, 7)).fails("type Integer");
}

#[test]
fn comparisons_take_integers_or_references() {
    procedure("ILp/T;", code().with(IfEq, 0x76, 2)).fails("must both be references or integral");
    procedure("Lp/T;", code().op(Const4, 6).with(IfEq, 0x76, 2)).passes();
    procedure("Lp/T;Lp/T;", code().with(IfLt, 0x76, 2)).fails("must be integral");
    procedure("F", code().with(IfEqz, 7, 2)).fails("type Float unexpected as arg to if-eqz");
    procedure("Lp/T;", code().with(IfLtz, 7, 2)).fails("unexpected as arg to if-ltz");
}

#[test]
fn a_return_must_suit_the_method() {
    method("()I", code().op(ReturnVoid, 0)).fails("return-void not expected");
    method("(I)V", code().op(Return, 7)).fails("unexpected non-category 1 return type");
    method("(J)I", code().op(ReturnWide, 6)).fails("return-wide not expected");
    method("(J)D", code().op(ReturnWide, 6)).fails("return-wide on invalid register v6");
    method("(Lp/T;)I", code().op(ReturnObject, 7)).fails("return-object not expected");
    method("(I)Lp/T;", code().op(ReturnObject, 7)).fails("returns a non-reference type Integer");
    method("()Lp/T;", code().op(ReturnObject, 7)).fails("returning undefined register");
    method("(I)Z", code().op(Return, 7)).passes();
    method("(B)Z", code().op(Return, 7)).passes();
    method("(S)Z", code().op(Return, 7)).fails("return-1nr on invalid register v7");
}

#[test]
fn a_handler_sees_the_registers_from_before_the_instruction() {
    let body = |opcode| {
        let code = code().op3(opcode, 7, 6, 6).op(ReturnVoid, 0).op2(NegFloat, 0, 6);
        code.op(ReturnVoid, 0).catch(0..2, &[(None, 3)])
    };
    method("(IF)V", body(AddInt)).passes();
    method("(IF)V", body(DivInt)).fails("v6 has type Integer but expected Float");
    let code = code().op3(DivInt, 7, 6, 6).op(ReturnVoid, 0).op2(NegFloat, 0, 7);
    method("(IF)V", code.op(ReturnVoid, 0).catch(0..2, &[(None, 3)])).passes();
}
