//! The classes that verification loads, and what it takes on trust.

use parentage_link::Class as _;
use parentage_link::verify::prerequisites;

use crate::subject::*;
use crate::world::{World, throwing};

#[test]
fn the_types_of_a_method_are_loaded_each_once_and_its_result_only_at_a_return() {
    let descriptor = "(Llib/Cat;[[Llib/Dog;Llib/Cat;)Llib/Animal;";
    assert_eq!(method(descriptor, code().op(Const4, 0).op(Throw, 0)).loads, ["lib/Cat", "lib/Dog"]);
    let returning = method(descriptor, code().op(ReturnObject, 7));
    assert_eq!(returning.loads, ["lib/Cat", "lib/Dog", "lib/Animal"]);
    assert!(verify(class().method(NATIVE, "m", descriptor, None)).loads.is_empty());
}

#[test]
fn a_member_loads_its_class_and_the_types_in_its_descriptor() {
    let swap = ["lib/Animal", "swap", "(Llib/Gone;)Llib/Lost;"];
    let call = procedure("", code().op(Const4, 0).call(InvokeStatic, &[0], swap));
    assert_eq!(call.loads, ["lib/Animal", "lib/Gone", "lib/Lost"]);
    let field = procedure("", code().field(SgetObject, 0, 0, ["lib/Cat", "first", "Llib/Animal;"]));
    assert_eq!(field.loads, ["lib/Cat", "lib/Animal"]);
}

#[test]
fn the_app_is_not_asked_for_literals_or_for_what_a_boot_method_returns() {
    let get_message = ["java/lang/Throwable", "getMessage", "()Ljava/lang/String;"];
    let code = code().refer(ConstString, 1, Ref::string("text")).op(Const4, 0);
    let verdict = procedure("", code.call(InvokeVirtual, &[0], get_message));
    assert_eq!(verdict.loads, ["java/lang/Throwable"]);
}

#[test]
fn code_that_is_not_reached_loads_only_what_it_catches() {
    let body = code().typed(ConstClass, 0, 0, "lib/Gone").typed(ConstClass, 0, 0, "lib/Cat");
    let body = body.op(ReturnVoid, 0).catch(2..4, &[(Some("lib/Lost"), 4)]);
    assert_eq!(method("()V", body.clone()).loads, ["lib/Lost", "lib/Gone"]);
    let newer = method_on(Profile::art(34, 34), "()V", body);
    assert_eq!(newer.loads, ["lib/Lost", "lib/Gone", "lib/Cat"]);
}

#[test]
fn an_object_that_passes_as_a_foreign_interface_is_noted_once() {
    let hire = || code().call(InvokeStatic, &[7], HIRE).call(InvokeInterface, &[7], RUN);
    assert_eq!(procedure("Lp/T;", hire()).assumptions, ["0: p/T as lib/Api"]);
    let run = code().op(Nop, 0).call(InvokeInterface, &[7], RUN);
    assert_eq!(procedure("Lp/T;", run).assumptions, ["1: p/T as lib/Api"]);
    let returned = method("(Lp/T;)Llib/Api;", code().op(ReturnObject, 7));
    assert_eq!(returned.assumptions, ["0: p/T as lib/Api"]);
    for known in ["Llib/Cat;", "Llib/SubApi;", "Ljava/lang/Object;", "Llib/Gone;"] {
        assert!(procedure(known, hire()).assumptions.is_empty(), "{known}");
    }
}

#[test]
fn nothing_is_noted_where_a_merge_or_a_cast_has_lost_the_interface() {
    let merged = procedure("ILlib/Cat;Llib/Dog;", either().call(InvokeStatic, &[0], HIRE));
    let cast = code().typed(CheckCast, 7, 0, "lib/Animal").call(InvokeStatic, &[7], HIRE);
    for verdict in [merged, procedure("Llib/Api;", cast)] {
        verdict.passes();
        assert!(verdict.assumptions.is_empty());
    }
}

#[test]
fn only_interfaces_with_defaults_are_verified_before_a_class_and_none_before_an_interface() {
    let dex = parse(assemble([
        Class::interface("p/Default").method(PUBLIC, "m", "()V", throwing()),
        Class::interface("p/Plain").implements("p/Default"),
        class().implements("p/Plain"),
    ]));
    let mut world = World::new(android_11(), &dex);
    let mut before = |name| -> Vec<_> {
        let classes = prerequisites(android_11(), world.load(name));
        classes.map(|it| String::from_utf8_lossy(it.name()).into_owned()).collect()
    };
    assert_eq!(before("p/T"), ["q/Base", "java/lang/Object", "p/Default"]);
    assert_eq!(before("p/Plain"), ["java/lang/Object"]);
}
