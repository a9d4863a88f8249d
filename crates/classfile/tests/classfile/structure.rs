use parentage_base::{Name, Throwable};
use parentage_classfile::Tag;

use crate::*;

#[test]
fn versions() {
    for (major, minor, accepters) in [
        (44, 0, &[][..]),
        (45, 65535, &RELEASES),
        (50, 1, &[8, 17, 21, 25]),
        (52, 0, &RELEASES),
        (52, 1, &[17, 21, 25]),
        (55, 65535, &[17, 21, 25]),
        (56, 1, &[]),
        (61, 0, &[17, 21, 25]),
        (61, 65535, &[]),
        (69, 0, &[25]),
        (70, 0, &[]),
    ] {
        let bytes = class(major, |class| _ = class.minor_version(minor));
        for release in RELEASES {
            let thrown = parse(&bytes, release).err().map(|error| error.throws());
            let expected =
                (!accepters.contains(&release)).then_some(Throwable::UnsupportedClassVersion);
            assert_eq!(thrown, expected, "{major}.{minor} on JDK {release}");
        }
    }
}

#[test]
fn preview_classes_need_their_own_release() {
    let bytes = class(61, |class| _ = class.minor_version(65535));
    let accepts = |release| {
        let options = ParseOptions::new(JdkRelease(release));
        ClassFile::parse(&bytes, ParseOptions { enable_preview: true, ..options }).is_ok()
    };
    assert!(accepts(17) && !accepts(21));
}

#[test]
fn framing() {
    let bytes = class(52, |_| ());
    assert_verdicts(&[&bytes[..], &[0]].concat(), ALL, "Extra bytes at the end of class file p/A");
    assert_verdicts(&[&[0, 0, 0, 7], &bytes[4..]].concat(), ALL, "Incompatible magic value 7");
    for length in 8..bytes.len() {
        assert_verdicts(&bytes[..length], ALL, "Truncated class file");
    }
}

#[test]
fn class_flags() {
    for (version, bits, refusers) in [
        (52, 0x0410, ALL),
        (50, 0x0200, ALL),
        (49, 0x0200, NONE),
        (49, 0x0620, ALL),
        (48, 0x0620, NONE),
        (49, 0x2000, ALL),
        (48, 0x2000, NONE),
        (52, 0x810E, NONE),
    ] {
        check(version, refusers, "Illegal class modifiers", |class| _ = class.flags(flags(bits)));
    }
}

#[test]
fn a_module_or_another_class_is_not_found() {
    let module = class(53, |class| _ = class.flags(AccessFlags::MODULE).named(Tag::Module, "m"));
    let other = ClassWriter::new("p/B").finish();
    for bytes in [&module, &other] {
        assert_eq!(parse(bytes, 17).unwrap_err().throws(), Throwable::NoClassDefFound);
    }
    assert_eq!(parse(&other, 17).unwrap_err().message(b"p/A"), "p/A (wrong name: p/B)");
    assert_eq!(parse(&other, 11).unwrap_err().message(b"p/A"), "p/B (wrong name: p/A)");
}

#[test]
fn supertypes() {
    check(52, ALL, "Invalid superclass index 0", |class| _ = class.no_superclass());
    check(52, ALL, "Bad superclass name", |class| _ = class.superclass("[I"));
    check(52, ALL, "Bad interface name", |class| _ = class.interface("[I"));
    check(52, ALL, "Duplicate interface name", |class| _ = class.interface("I").interface("I"));
    check(52, ALL, "Interfaces must have", |class| _ = class.flags(flags(0x600)).superclass("S"));
}

#[test]
fn a_fault_lists_the_interfaces_loaded_before_it() {
    let loaded = |build: fn(&mut ClassWriter)| {
        let bytes = class(52, |class| build(class.interface("I")));
        parse(&bytes, 17)
            .unwrap_err()
            .loaded_interfaces
            .iter()
            .map(Name::to_string)
            .collect::<Vec<_>>()
    };
    assert_eq!(loaded(|class| _ = class.class("a.b")), [""; 0]);
    assert_eq!(loaded(|class| _ = class.interface("[I").interface("J")), ["I"]);
    assert_eq!(loaded(|class| _ = class.interface("J").field(flags(3), "f", "I")), ["I", "J"]);
}

#[test]
fn trusted_classes_are_spared_the_checks_of_names_and_flags() {
    let bytes = class(52, |class| _ = class.field(flags(3), "a.b", "?"));
    let options = ParseOptions::new(JdkRelease(17));
    assert!(ClassFile::parse(&bytes, options).is_err());
    assert!(ClassFile::parse(&bytes, ParseOptions { trusted: true, ..options }).is_ok());
}
