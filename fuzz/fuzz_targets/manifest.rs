//! A jar's manifest, and the other small texts beside it.

#![no_main]

use std::hint::black_box;

use parentage_fuzz::{release_for, seeds};
use parentage_source::{Manifest, properties, service_providers};

const SEEDS: [&str; 3] = [
    "Manifest-Version: 1.0\r\nMain-Class: p.M\r\nClass-Path: a.jar\r\n  b%20.jar\r\nMulti-Release: true\r\n\r\nName: p/\r\nSealed: true\r\n",
    "# providers\np.One\n p.Two # second\n",
    "version = 1\\u0041\\\n  0\n! remark\ngroup:g\n",
];

libfuzzer_sys::fuzz_target!(init: seeds::plant("manifest", SEEDS), |input: &[u8]| {
    match Manifest::parse(input.to_vec(), release_for(input)) {
        Ok(manifest) => {
            assert!(!manifest.main_attribute("Class-Path").unwrap_or("").contains(['\r', '\n']));
            black_box((manifest.is_multi_release(), manifest.attribute("p/", "Sealed")));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
    for provider in service_providers(input).unwrap_or_default() {
        assert!(!provider.contains([' ', '#', '\r', '\n']));
    }
    black_box(properties(&String::from_utf8_lossy(input)));
});
