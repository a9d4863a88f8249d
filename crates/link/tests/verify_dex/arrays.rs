//! Making, filling, reading and writing arrays.

use crate::subject::*;

#[test]
fn an_element_is_read_by_the_instruction_for_its_type() {
    let get = |opcode, array| procedure(&format!("{array}I"), code().op3(opcode, 0, 6, 7));
    get(Aget, "[F").passes();
    get(AgetWide, "[D").passes();
    get(AgetObject, "[[I").passes();
    get(Aget, "[B").fails("array type Precise Reference: byte[] incompatible with aget");
    get(AgetObject, "[I").fails("source for aget-object");
    get(Aget, "[Lp/T;").fails("source for category 1 aget");
    get(Aget, "Lp/T;").fails("not array type Reference: p.T with aget");
    procedure("[IF", code().op3(Aget, 0, 6, 7)).fails("Invalid reg type for array index (Float)");
    procedure("[FI", code().op3(Aget, 0, 6, 7).op2(NegInt, 0, 0)).fails("v0 has type Float");
}

#[test]
fn an_element_is_written_with_a_value_of_its_category() {
    let put = |opcode, types| procedure(&format!("{types}I"), code().op3(opcode, 5, 6, 7));
    put(AputByte, "I[B").passes();
    put(AputObject, "Lp/T;[Llib/Cat;").passes();
    put(Aput, "I[F").fails("unexpected value in v5 of type Integer but expected Float for put");
    put(Aput, "I[B").fails("put insn has type 'Integer' but expected type 'Byte'");
    put(AputObject, "Lp/T;[I").fails("source for aput-object");
    put(AputObject, "I[Lp/T;").fails("v5 has type Integer");
}

#[test]
fn a_null_array_has_elements_of_any_type() {
    let null = || code().op(Const4, 0);
    procedure("", null().op3(Aget, 1, 0, 0).op2(NegFloat, 2, 1).op2(NegInt, 2, 1)).passes();
    procedure("", null().op3(AgetObject, 1, 0, 0).call(InvokeStatic, &[1], FEED)).passes();
    procedure("", null().op3(AgetObject, 1, 0, 0).op2(NegInt, 2, 1)).fails("v1 has type null");
    procedure("F", null().op3(Aput, 7, 0, 0).op2(ArrayLength, 1, 0)).passes();
    procedure("I", null().op3(AputByte, 7, 0, 0)).fails("but expected Byte");
}

#[test]
fn a_new_array_takes_a_length_or_its_elements() {
    procedure("F", code().typed(NewArray, 0, 7, "[I")).fails("v7 has type Float");
    procedure("Lp/T;", code().op2(ArrayLength, 0, 7)).fails("array-length on non-array");
    let filled = |class| {
        let code = code().invoke(FilledNewArray, &[6, 7], Ref::class(class));
        procedure("Llib/Cat;Llib/Dog;", code.op(MoveResultObject, 0).op2(ArrayLength, 0, 0))
    };
    filled("[Llib/Animal;").passes();
    filled("[Llib/Cat;").fails("v7 has type Reference: lib.Dog but expected Reference: lib.Cat");
    filled("lib/Cat").fails("new-array on non-array class");
}

#[test]
fn data_must_suit_the_array_that_it_fills() {
    let fill = |array, offset, data: &[u16]| {
        let code = code().op(FillArrayData, 7).units(&[offset, 0]).op(ReturnVoid, 0).units(data);
        method(&format!("({array})V"), code)
    };
    let shorts = [0x0300, 2, 1, 0, 7];
    fill("[C", 4, &shorts).passes();
    fill("[I", 4, &shorts).fails("array-data size mismatch (2 vs 4)");
    fill("[Lp/T;", 4, &shorts).fails("with component type Reference: p.T");
    fill("[Llib/Gone;", 4, &shorts).fails("for array of type Unresolved Reference: lib.Gone[]");
    fill("I", 4, &shorts).fails("with array type Integer");
    fill("[C", 4, &[0; 4]).fails("invalid magic for array-data");
    fill("[C", 3, &shorts).fails("unaligned array data table");
    fill("[C", 8, &shorts).fails("invalid array data start");
}
