use std::hint::black_box;

use parentage_classfile::ModuleDescriptor;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::views::{module_sample, sample};
use crate::visit::visit;
use crate::*;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 30_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_never_panics_and_trust_only_lets_more_through(
        mut bytes in select(vec![sample(45), sample(52), sample(61), module_sample()]),
        changes in prop::collection::vec((any::<Index>(), prop_oneof![0..32u8, any::<u8>()]), 1..4),
        release in select(&RELEASES[..]),
    ) {
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        let options = ParseOptions::new(JdkRelease(release));
        let checked = ClassFile::parse(&bytes, options);
        let trusted = ClassFile::parse(&bytes, ParseOptions { trusted: true, ..options });
        prop_assert!(checked.is_err() || trusted.is_ok());
        for parsed in [checked, trusted] {
            match parsed {
                Ok(class) => visit(&class),
                Err(error) => prop_assert!(!error.message(b"p/A").is_empty()),
            }
        }
        _ = black_box(ModuleDescriptor::parse(&bytes));
    }
}
