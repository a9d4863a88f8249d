#![no_main]

use parentage_fuzz::{pick, seeds, verify_as};

libfuzzer_sys::fuzz_target!(init: seeds::plant("verify_inference", seeds::class_files()), |input: &[u8]| {
    verify_as(pick([45, 49, 49, 50], input), input);
});
