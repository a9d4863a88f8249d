//! Objects: assignability, joins, casts, construction, fields, exceptions and monitors.

use crate::subject::*;

const SUPER: [&str; 3] = ["q/Base", "<init>", "()V"];
const NEW_CAT: [&str; 3] = ["lib/Cat", "<init>", "()V"];

fn returns(found: &str, declared: &str) -> Verdict {
    method(&format!("({found}){declared}"), code().op(ReturnObject, 7))
}

fn constructor(code: Code) -> Verdict {
    verify(class().method(PUBLIC, "<init>", "(I)V", code.op(ReturnVoid, 0)))
}

#[test]
fn an_object_passes_as_its_superclasses_and_as_any_interface() {
    returns("Llib/Cat;", "Llib/Animal;").passes();
    returns("Lp/T;", "Llib/Api;").passes();
    returns("[I", "Llib/Api;").passes();
    returns("Llib/Api;", "Llib/Cat;").fails("returning 'Reference: lib.Api'");
    let fault = returns("Llib/Cat;", "Llib/Dog;").failure.unwrap().fault;
    assert_eq!(
        fault.to_string(),
        "returning 'Reference: lib.Cat', but expected from declaration 'Reference: lib.Dog'"
    );
    assert_eq!(fault.types(), Some((b"lib/Cat"[..].into(), b"lib/Dog"[..].into())));
}

#[test]
fn arrays_are_covariant_and_strict_about_interfaces() {
    returns("[Llib/Cat;", "[Llib/Api;").passes();
    returns("[[I", "[Ljava/lang/Object;").passes();
    returns("[[I", "[Ljava/lang/Cloneable;").passes();
    returns("[Lp/T;", "[Llib/Api;").fails("returning");
    returns("[I", "[Ljava/lang/Object;").fails("returning 'Precise Reference: int[]'");
    returns("[B", "[I").fails("returning");
}

#[test]
fn paths_join_at_a_common_supertype() {
    for (pair, join) in [
        ("Llib/Cat;Llib/Dog;", "Reference: lib.Animal"),
        ("Llib/Cat;Llib/Api;", "Reference: lib.Api"),
        ("Llib/Cat;Llib/SubApi;", "Reference: lib.Api"),
        ("Lp/T;Llib/Api;", "Reference: java.lang.Object"),
        ("[Llib/Cat;[Llib/Dog;", "Reference: lib.Animal[]"),
        ("[I[J", "Reference: java.lang.Object"),
        ("[[I[[J", "Reference: java.lang.Object[]"),
        ("[Llib/Gone;[Llib/Lost;", "Reference: java.lang.Object"),
        (
            "Llib/Gone;Llib/Cat;",
            "UnresolvedMergedReferences(Reference: lib.Cat | Unresolved Reference: lib.Gone)",
        ),
    ] {
        let verdict = procedure(&format!("I{pair}"), either().op2(NegInt, 0, 0));
        verdict.fails(&format!("has type {join} but"));
    }
}

#[test]
fn a_cast_changes_the_type_of_its_register() {
    let cast = |class| code().typed(CheckCast, 7, 0, class).call(InvokeStatic, &[7], FEED);
    procedure("Ljava/lang/Object;", cast("lib/Cat")).passes();
    procedure("Llib/Cat;", cast("lib/Api")).fails("has type Reference: lib.Api");
    procedure("I", cast("lib/Cat")).fails("check-cast on non-reference in v7");
    procedure("Lp/T;", code().refer(CheckCast, 7, Ref::Type("I".into())))
        .fails("check-cast on unexpected class Integer");
    procedure("", code().refer(ConstClass, 7, Ref::Type("V".into())))
        .fails("broken descriptor 'V'");
}

#[test]
fn instance_of_narrows_the_object_and_its_source_where_it_holds() {
    let test = |opcode, register| {
        let code = code().op2(MoveObject, 1, 7).typed(InstanceOf, 0, 1, "lib/Cat");
        code.with(opcode, 0, 5).call(InvokeStatic, &[register], FEED)
    };
    procedure("Ljava/lang/Object;", test(IfEqz, 1)).passes();
    procedure("Ljava/lang/Object;", test(IfEqz, 7)).passes();
    procedure("Ljava/lang/Object;", test(IfNez, 1)).fails("has type Reference: java.lang.Object");
    procedure("Lp/T;", test(IfEqz, 1)).fails("has type Reference: p.T");
    let taken = code().typed(InstanceOf, 0, 7, "lib/Cat").with(IfNez, 0, 3).op(ReturnVoid, 0);
    procedure("Llib/Api;", taken.call(InvokeStatic, &[7], FEED)).passes();
}

#[test]
fn a_new_object_is_of_no_use_until_it_is_constructed() {
    let new = || code().typed(NewInstance, 0, 0, "lib/Cat").op2(MoveObject, 1, 0);
    let made = || new().call(InvokeDirect, &[0], NEW_CAT);
    procedure("", made().call(InvokeStatic, &[1], FEED)).passes();
    procedure("", new().call(InvokeStatic, &[1], FEED)).fails("Uninitialized Reference: lib.Cat");
    procedure("", new().call(InvokeVirtual, &[1], SPEAK)).fails("'this' arg must be initialized");
    procedure("", new().field(Iget, 2, 0, LEGS)).fails("not fully initialized object");
    procedure("", new().typed(CheckCast, 0, 0, "lib/Cat")).fails("on uninitialized reference");
    procedure("", new().op(Throw, 0)).fails("thrown exception not initialized");
    method("()Llib/Cat;", new().op(ReturnObject, 0)).fails("returning uninitialized object");
    procedure("", made().call(InvokeDirect, &[1], NEW_CAT)).fails("Expected initialization");
    procedure("", new().call(InvokeDirect, &[0], SUPER))
        .fails("not instance of 'Reference: q.Base'");
    procedure("", code().op(Const4, 0).call(InvokeDirect, &[0], SUPER))
        .fails("initialize null ref");
}

#[test]
fn an_object_from_an_earlier_pass_is_not_constructed_with_the_next() {
    let code = code().op(Const4, 1).typed(NewInstance, 0, 0, "lib/Cat").with(IfEqz, 7, 4);
    let code = code.op2(MoveObject, 1, 0).op(Goto, -5_i8 as u8).call(InvokeDirect, &[0], NEW_CAT);
    procedure("I", code.call(InvokeStatic, &[1], FEED)).fails("v1 has type Conflict");
}

#[test]
fn a_constructor_must_call_another_on_every_path() {
    constructor(code().call(InvokeDirect, &[6], SUPER)).passes();
    constructor(code()).fails("Constructor returning without calling superclass constructor");
    constructor(code().with(IfEqz, 7, 5).call(InvokeDirect, &[6], SUPER)).fails("without calling");
}

#[test]
fn before_that_it_may_use_only_its_own_fields() {
    let early = |opcode, name| {
        constructor(code().field(opcode, 7, 6, ["p/T", name, "I"]).call(InvokeDirect, &[6], SUPER))
    };
    early(Iput, "own").passes();
    early(Iget, "own").passes();
    early(Iput, "inherited").fails("cannot access superclass instance field int q.Base.inherited");
    early(Iget, "inherited").fails("cannot access instance field int q.Base.inherited");
    early(Iput, "absent").fails("Might be accessing a superclass instance field");
}

#[test]
fn a_field_needs_its_own_kind_of_holder_instruction_and_value() {
    let (count, first) = (["lib/Animal", "count", "J"], ["lib/Animal", "first", "Llib/Animal;"]);
    procedure("Llib/Cat;", code().field(Iget, 0, 7, LEGS).field(Iput, 0, 7, LEGS)).passes();
    procedure("Lp/T;", code().field(Iget, 0, 7, LEGS)).fails(
        "cannot access instance field int lib.Animal.legs from object of type Reference: p.T",
    );
    procedure("I", code().field(Iget, 0, 7, LEGS)).fails("non-reference type Integer");
    procedure("Llib/Cat;", code().field(IgetByte, 0, 7, LEGS)).fails("to be of type 'Byte'");
    procedure("Llib/Cat;", code().field(IgetObject, 0, 7, LEGS)).fails("'Integer' in get-object");
    procedure("FLlib/Cat;", code().field(Iput, 6, 7, LEGS)).fails("unexpected value in v6");
    procedure("", code().field(SgetWide, 0, 0, count).field(SputWide, 0, 0, count)).passes();
    procedure("I", code().field(Sput, 7, 0, count)).fails("put insn has type 'Integer'");
    procedure("Lp/T;", code().field(SputObject, 7, 0, first))
        .fails("expected Reference: lib.Animal");
}

#[test]
fn an_exception_has_the_join_of_the_classes_caught() {
    let caught = |classes: &[Option<&str>]| {
        let handlers: Vec<_> = classes.iter().map(|&it| (it, 2)).collect();
        let code = code().op(Const4, 0).op(Throw, 0).op(MoveException, 0).op2(NegInt, 0, 0);
        procedure("", code.catch(1..2, &handlers))
    };
    let (exception, error) = (Some("java/lang/Exception"), Some("java/lang/Error"));
    caught(&[exception]).fails("has type Reference: java.lang.Exception");
    caught(&[exception, error]).fails("has type Reference: java.lang.Throwable");
    caught(&[None]).fails("has type Reference: java.lang.Throwable");
    caught(&[Some("lib/Cat")]).fails("unexpected non-exception class Reference: lib.Cat");
    caught(&[Some("lib/Gone"), error]).fails("UnresolvedMergedReferences");
    caught(&[Some("lib/Gone")]).passes();
    procedure("Lp/T;", code().op(Throw, 7)).fails("thrown class Reference: p.T not instanceof");
}

#[test]
fn a_try_under_a_monitor_must_catch_everything() {
    let locked = |caught| {
        let code = code().op(MonitorEnter, 7).call(InvokeVirtual, &[7], SPEAK).op(MonitorExit, 7);
        procedure("Llib/Cat;", code.catch(0..4, &[(caught, 4)]))
    };
    locked(None).passes();
    locked(Some("java/lang/Throwable")).passes();
    locked(Some("java/lang/Exception")).fails("expected to be within a catch-all");
    procedure("I", code().op(MonitorEnter, 7)).fails("monitor-enter on non-object (Integer)");
}
