#![no_main]

#[path = "../../crates/classfile/tests/classfile/visit.rs"]
mod visit;

use parentage_classfile::{ClassFile, ModuleDescriptor, ParseOptions};
use parentage_fuzz::{release_for, seeds};

libfuzzer_sys::fuzz_target!(init: seeds::plant("class", seeds::class_files()), |input: &[u8]| {
    let options = ParseOptions::new(release_for(input));
    let checked = ClassFile::parse(input, options);
    let trusted = ClassFile::parse(input, ParseOptions { trusted: true, ..options });
    assert!(checked.is_err() || trusted.is_ok());
    if let Err(error) = &checked {
        assert!(!error.message(b"p/A").is_empty());
    }
    checked.or(trusted).iter().for_each(visit::visit);
    std::hint::black_box(ModuleDescriptor::parse(input).is_ok());
});
