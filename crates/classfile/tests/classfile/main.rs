//! Every expected verdict here is the one that `ClassLoader.defineClass` gives on these releases.

mod attributes;
mod constants;
mod damage;
mod instructions;
mod members;
mod structure;
mod views;
mod visit;

use std::ops::RangeInclusive;

use parentage_base::{AccessFlags, JdkRelease};
use parentage_classfile::assembler::{Body, ClassWriter};
use parentage_classfile::{ClassFile, FormatError, Opcode, ParseOptions};

const RELEASES: [u16; 5] = [8, 11, 17, 21, 25];

/// The releases that refuse a class.
type Refusers = RangeInclusive<u16>;
const ALL: Refusers = 8..=25;
const NONE: Refusers = 0..=0;

fn parse(bytes: &[u8], release: u16) -> Result<ClassFile<'_>, Box<FormatError>> {
    let options = ParseOptions::new(JdkRelease(release));
    ClassFile::parse(bytes, ParseOptions { expected_name: Some(b"p/A"), ..options })
}

fn class(version: u16, build: impl FnOnce(&mut ClassWriter)) -> Vec<u8> {
    let mut class = ClassWriter::new("p/A");
    class.version(version);
    build(&mut class);
    class.finish()
}

/// On each release that knows the version, the class is refused with this wording or accepted.
#[track_caller]
fn assert_verdicts(bytes: &[u8], refusers: Refusers, wording: &str) {
    let version = u16::from_be_bytes([bytes[6], bytes[7]]);
    for release in RELEASES.into_iter().filter(|release| version <= release + 44) {
        let message = parse(bytes, release).err().map(|error| error.message(b"p/A"));
        let is_expected = match &message {
            Some(message) => refusers.contains(&release) && message.contains(wording),
            None => !refusers.contains(&release),
        };
        assert!(is_expected, "JDK {release}: {message:?} for {}", bytes.escape_ascii());
    }
}

#[track_caller]
fn check<T>(
    version: u16,
    refusers: Refusers,
    wording: &str,
    build: impl FnOnce(&mut ClassWriter) -> T,
) {
    assert_verdicts(&class(version, |class| drop(build(class))), refusers, wording);
}

fn flags(bits: u16) -> AccessFlags {
    AccessFlags::from_bits_retain(bits)
}

/// Two bytes of code and two local variables.
fn body() -> Body {
    Body::new(0, 2).ops(&[Opcode::Nop, Opcode::Return])
}
