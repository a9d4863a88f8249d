//! A table is selection worked out ahead, so each of its entries must be what `select` gives.

use std::collections::HashMap;

use parentage_base::{AccessFlags, JdkRelease, Signature};
use parentage_link::lookup::{lookup_in_superclasses, lookup_maximally_specific};
use parentage_link::prepare::MethodTables;
use parentage_link::select::{select_interface, select_virtual};
use parentage_link::{Class, Method, Profile};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::types::{CLASS, INTERFACE, Type, Types};

const METHODS: [&str; 2] = ["m", "n"];
const INTERFACES: [&str; 4] = ["I", "J", "K", "L"];
const CLASSES: usize = 5;

const ABSTRACT: AccessFlags = AccessFlags::PUBLIC.union(AccessFlags::ABSTRACT);
const PACKAGE_PRIVATE: AccessFlags = AccessFlags::empty();
/// Those that an interface's method can have come first.
const FLAGS: [AccessFlags; 6] = [
    AccessFlags::PUBLIC,
    ABSTRACT,
    AccessFlags::PRIVATE,
    AccessFlags::PUBLIC.union(AccessFlags::STATIC),
    AccessFlags::PROTECTED,
    PACKAGE_PRIVATE,
];

type Tables<'a> = HashMap<Type<'a>, MethodTables<Type<'a>>>;

fn tables(profile: Profile, types: &Types) -> Tables<'_> {
    let mut tables = Tables::new();
    for class in types.all().filter(|it| !it.is_interface()) {
        let own = MethodTables::new(profile, class, class.superclass().map(|it| &tables[&it]));
        tables.insert(class, own);
    }
    tables
}

/// What a `Methodref` that names `owner` resolves to, if a receiver then selects the method.
fn resolve<'a>(owner: Type<'a>, name: &str) -> Option<Method<Type<'a>>> {
    let signature = Signature::new(name.as_bytes(), b"()V");
    let inherited = || Some(lookup_maximally_specific(owner, signature)?.method());
    lookup_in_superclasses(owner, signature).or_else(inherited).filter(|it| it.is_virtual())
}

#[test]
fn a_package_private_method_is_overridden_only_from_its_package() {
    let mut types = Types::new();
    types.declare("p/A", CLASS, &[], &[("m", PACKAGE_PRIVATE)]);
    types.declare("q/B", CLASS, &["p/A"], &[("m", AccessFlags::PUBLIC)]);
    types.declare("p/C", CLASS, &["q/B"], &[("m", AccessFlags::PUBLIC)]);
    let tables = tables(Profile::hotspot(JdkRelease(17)), &types);
    let runs = |owner: &str, receiver: &str| {
        let owner = types.get(owner);
        let slot = tables[&owner].slot_of(resolve(owner, "m").unwrap()).unwrap();
        tables[&types.get(receiver)].select_virtual(slot).unwrap().class
    };
    assert_eq!(runs("p/A", "q/B"), types.get("p/A"));
    assert_eq!(runs("p/A", "p/C"), types.get("p/C"));
    assert_eq!(runs("q/B", "p/C"), types.get("p/C"));
}

#[derive(Clone, Debug)]
struct Shape {
    package: &'static str,
    interfaces: Vec<&'static str>,
    methods: [Option<AccessFlags>; METHODS.len()],
}

fn shape(flags: &'static [AccessFlags]) -> impl Strategy<Value = Shape> {
    let methods = prop::array::uniform(prop::option::of(select(flags)));
    (select(&["p", "q"][..]), subsequence(&INTERFACES, 0..=2), methods)
        .prop_map(|(package, interfaces, methods)| Shape { package, interfaces, methods })
}

/// Interfaces that extend earlier ones, and one chain of classes that implement them.
fn declare(interfaces: &[Shape], classes: &[Shape]) -> Types {
    let methods = |shape: &Shape| -> Vec<_> {
        METHODS.into_iter().zip(shape.methods).filter_map(|(name, it)| Some((name, it?))).collect()
    };
    let mut types = Types::new();
    for (name, shape) in INTERFACES.into_iter().zip(interfaces) {
        let earlier: Vec<_> = shape.interfaces.iter().copied().filter(|&it| it < name).collect();
        types.declare(name, INTERFACE, &earlier, &methods(shape));
    }
    let mut superclass = "java/lang/Object".to_owned();
    for (depth, shape) in classes.iter().enumerate() {
        let name = format!("{}/C{depth}", shape.package);
        let supertypes = [&[superclass.as_str()], &shape.interfaces[..]].concat();
        types.declare(&name, CLASS, &supertypes, &methods(shape));
        superclass = name;
    }
    types
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5_000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_entry_is_what_selection_gives(
        interfaces in prop::collection::vec(shape(&FLAGS[..4]), INTERFACES.len()),
        classes in prop::collection::vec(shape(&FLAGS), 1..=CLASSES),
        profile in select(vec![
            Profile::hotspot(JdkRelease(8)),
            Profile::hotspot(JdkRelease(17)),
            Profile::art(30, 30),
        ]),
    ) {
        let types = declare(&interfaces, &classes);
        let tables = tables(profile, &types);
        for receiver in types.all().filter(|it| !it.is_interface()) {
            for (owner, name) in receiver.ancestry().flat_map(|it| METHODS.map(|name| (it, name))) {
                let Some(resolved) = resolve(owner, name) else { continue };
                let holder = if resolved.class.is_interface() { owner } else { resolved.class };
                let slot = tables[&holder].slot_of(resolved);
                prop_assert_eq!(
                    slot.map(|slot| tables[&receiver].select_virtual(slot)),
                    Some(select_virtual(profile, receiver, resolved)),
                    "{:?}.{} on a {:?}", owner, name, receiver
                );
            }
            for resolved in types.all().filter(|it| it.is_interface()).flat_map(Class::methods) {
                let is_selected = resolved.is_virtual() && receiver.is_subtype_of(resolved.class);
                prop_assert_eq!(
                    tables[&receiver].select_interface(resolved),
                    is_selected.then(|| select_interface(profile, receiver, resolved))
                );
            }
        }
    }
}
