//! Which method a receiver runs.

use parentage_base::{AccessFlags, JdkRelease, Signature};
use parentage_link::select::{SelectError, select_interface, select_virtual};
use parentage_link::{Method, Profile};

use crate::types::{CLASS, INTERFACE, Types};

#[test]
fn a_package_private_method_is_overridden_only_from_its_package() {
    let mut types = Types::new();
    types.declare("p/A", CLASS, &[], &[("m", AccessFlags::empty())]);
    types.declare("q/B", CLASS, &["p/A"], &[("m", AccessFlags::PUBLIC)]);
    types.declare("p/C", CLASS, &["q/B"], &[("m", AccessFlags::PUBLIC)]);
    let runs = |owner: &str, receiver: &str| {
        let resolved = Method::declared_in(types.get(owner), Signature::new(b"m", b"()V")).unwrap();
        select_virtual(Profile::hotspot(JdkRelease(17)), types.get(receiver), resolved)
            .unwrap()
            .class
    };
    assert_eq!(runs("p/A", "q/B"), types.get("p/A"));
    assert_eq!(runs("p/A", "p/C"), types.get("p/C"));
    assert_eq!(runs("q/B", "p/C"), types.get("p/C"));
}

#[test]
fn a_default_made_abstract_again_fails_before_a_private_method_is_found() {
    let mut types = Types::new();
    types.declare("Default", INTERFACE, &[], &[("m", AccessFlags::PUBLIC)]);
    let abstract_again = [("m", AccessFlags::PUBLIC | AccessFlags::ABSTRACT)];
    types.declare("Abstract", INTERFACE, &["Default"], &abstract_again);
    types.declare("Fails", CLASS, &["Abstract"], &[("m", AccessFlags::PRIVATE)]);
    types.declare("Hides", CLASS, &["Default"], &[("m", AccessFlags::PRIVATE)]);
    let resolved = Method::declared_in(types.get("Default"), Signature::new(b"m", b"()V")).unwrap();
    let select = |it| select_interface(Profile::hotspot(JdkRelease(8)), types.get(it), resolved);
    assert!(matches!(select("Fails"), Err(SelectError::Unimplemented)));
    assert!(matches!(select("Hides"), Err(SelectError::NotPublic(_))));
}
