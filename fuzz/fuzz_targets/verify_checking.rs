#![no_main]

use parentage_fuzz::{pick, seeds, verify_as};

libfuzzer_sys::fuzz_target!(init: seeds::plant("verify_checking", seeds::class_files()), |input: &[u8]| {
    verify_as(pick([51, 52, 55, 61], input), input);
});
