#![no_main]

#[path = "../../crates/source/tests/source/image_builder.rs"]
mod image_builder;
#[path = "../../crates/source/tests/source/visit.rs"]
mod visit;

use parentage_fuzz::{seeds, with_file};
use parentage_source::Image;

libfuzzer_sys::fuzz_target!(init: seeds::plant("jimage", [image_builder::sample()]), |input: &[u8]| {
    with_file(input, |path| match Image::open(path) {
        Ok(image) => image.into_modules().iter().for_each(visit::use_all_of),
        Err(error) => assert!(error.to_string().contains(path.to_str().unwrap())),
    });
});
