use parentage_base::AccessFlags;
use parentage_link::initialize::{lookup_initializer, prerequisites};

use crate::types::{CLASS, INTERFACE, Types};

const DEFAULT: (&str, AccessFlags) = ("m", AccessFlags::PUBLIC);

fn before(types: &Types, class: &str) -> String {
    format!("{:?}", prerequisites(types.get(class)))
}

#[test]
fn only_interfaces_with_a_concrete_instance_method_are_initialized() {
    let mut types = Types::new();
    types.declare("Abstract", INTERFACE, &[], &[("m", AccessFlags::ABSTRACT)]);
    types.declare("Static", INTERFACE, &[], &[("m", AccessFlags::STATIC)]);
    types.declare("Private", INTERFACE, &[], &[("m", AccessFlags::PRIVATE)]);
    types.declare("Default", INTERFACE, &[], &[DEFAULT]);
    types.declare("C", CLASS, &["Abstract", "Static", "Private", "Default"], &[]);
    assert_eq!(before(&types, "C"), "[java/lang/Object, Private, Default]");
}

#[test]
fn the_superclass_comes_first_and_each_interface_once_after_its_own() {
    let mut types = Types::new();
    types.declare("Top", INTERFACE, &[], &[DEFAULT]);
    types.declare("Empty", INTERFACE, &["Top"], &[]);
    types.declare("Left", INTERFACE, &["Empty"], &[DEFAULT]);
    types.declare("Right", INTERFACE, &["Top"], &[DEFAULT]);
    types.declare("OfBase", INTERFACE, &[], &[DEFAULT]);
    types.declare("Base", CLASS, &["OfBase"], &[]);
    types.declare("C", CLASS, &["Base", "Left", "Right"], &[]);
    assert_eq!(before(&types, "C"), "[Base, Top, Left, Right]");
    assert_eq!(before(&types, "Left"), "[]");
    assert_eq!(before(&types, "java/lang/Object"), "[]");
}

#[test]
fn an_initializer_is_not_inherited() {
    let mut types = Types::new();
    types.declare("Base", CLASS, &[], &[DEFAULT, ("<clinit>", AccessFlags::STATIC)]);
    types.declare("C", CLASS, &["Base"], &[]);
    assert_eq!(lookup_initializer(types.get("Base")).map(|it| it.index), Some(1));
    assert_eq!(lookup_initializer(types.get("C")), None);
}
