use parentage_classfile::ReferenceKind::*;
use parentage_classfile::Tag;

use crate::*;

#[test]
fn tags() {
    check(52, ALL, "Unknown constant tag 2", |class| class.raw_constant(2, &[0, 0]));
    check(50, ALL, "does not support constant tag 16", |class| class.method_type("()V"));
    check(51, NONE, "", |class| class.method_type("()V"));
    check(52, ALL, "constant tag 17", |class| class.dynamic(0, "a", "I"));
    check(53, ALL, "Unknown constant tag 20", |class| class.named(Tag::Package, "p"));
}

#[test]
fn indices() {
    check(52, ALL, "Invalid constant pool index 0", |class| class.constant(Tag::Class, &[0, 0]));
    check(52, ALL, "Invalid constant pool index 99", |class| class.constant(Tag::String, &[0, 99]));
    check(52, ALL, "Invalid constant pool index 6", |class| {
        class.constant(Tag::String, &(class.long(1) + 1).to_be_bytes())
    });
}

#[test]
fn the_first_fault_in_the_file_wins() {
    check(52, ALL, "\"Q\"", |class| (class.name_and_type("a", "Q"), class.class("a.b")));
    check(52, ALL, "\"a.b\"", |class| (class.class("a.b"), class.class("c.d")));
}

#[test]
fn modified_utf8() {
    for (version, text, refusers) in [
        (52, &b"\xC0\x80 \xC3\xA9 \xED\xA0\xBD\xED\xB8\x80"[..], NONE),
        (52, b"\xED\xA0\xBD", NONE),
        (52, b"\0", ALL),
        (52, b"\xC3", ALL),
        (52, b"\x80", ALL),
        (52, b"\xF0\x9F\x98\x80", ALL),
        (48, b"\xC1\xA1", ALL),
        (47, b"\xC1\xA1", NONE),
        (48, b"\xE0\x83\xA9", ALL),
    ] {
        for padding in [0, 31, 70] {
            let text = [&b"a".repeat(padding), text].concat();
            check(version, refusers.clone(), "Illegal UTF8", |class| class.utf8(text));
        }
    }
}

#[test]
fn class_names() {
    for (version, name, refusers) in [
        (49, "a-b/<1>", NONE),
        (49, "", ALL),
        (49, "a.b", ALL),
        (49, "a;", ALL),
        (49, "/a", 11..=25),
        (49, "a/", 11..=25),
        (49, "a//b", 11..=25),
        (49, "thirty-one-bytes-before-a-slash//b", 11..=25),
        (49, "[[La/B;", NONE),
        (49, "[V", ALL),
        (48, "/a/1$é", NONE),
        (48, "a-b", ALL),
        (48, "1a", ALL),
        (48, "a×", ALL),
        (48, "a//b", ALL),
        (48, "a/", 21..=25),
    ] {
        check(version, refusers, "Illegal class name", |class| class.class(name));
    }
    check(52, NONE, "", |class| class.class("[".repeat(255) + "I"));
    check(52, ALL, "more than 255 dimensions", |class| class.class("[".repeat(256) + "I"));
}

#[test]
fn descriptors() {
    for (descriptor, refusers, wording) in [
        ("(J[[La;Lb/c);)[I", NONE, ""),
        ("(V)V", ALL, "illegal signature"),
        ("()[V", ALL, "illegal signature"),
        ("()VV", ALL, "illegal signature"),
        ("()La", ALL, "illegal signature"),
        ("(I", ALL, "illegal signature"),
        ("(La.b;)V", ALL, "illegal character"),
        ("(L;)V", 11..=25, "illegal character"),
        ("(La/;)V", 11..=25, "illegal character"),
        ("(La[;)V", 11..=25, "illegal character"),
    ] {
        check(52, refusers, wording, |class| class.method_type(descriptor));
    }
}

#[test]
fn member_references() {
    check(52, ALL, "illegal signature", |class| class.field_ref("B", "f", "()V"));
    check(52, ALL, "illegal signature", |class| class.method_ref("B", "m", "I"));
    check(52, NONE, "", |class| class.field_ref("B", "<f>", "I"));
    check(52, ALL, "Illegal method name", |class| class.method_ref("B", "<m>", "()V"));
    check(52, ALL, "Bad method name", |class| class.method_ref("B", "<clinit>", "()V"));
    check(52, ALL, "illegal signature", |class| class.method_ref("B", "<init>", "()I"));
    check(52, 8..=17, "illegal signature", |class| {
        class.interface_method_ref("B", "<init>", "()I")
    });
    check(52, 11..=25, "Illegal field name", |class| class.name_and_type("a.b", "I"));
    check(50, 11..=25, "illegal signature", |class| class.name_and_type("a", "Q"));
}

#[test]
fn method_handles() {
    for (version, kind, in_interface, name, refusers, wording) in [
        (52, GetField, false, "m", ALL, "(not a field)"),
        (52, InvokeVirtual, true, "m", ALL, "(not a method)"),
        (52, InvokeInterface, false, "m", ALL, "(not an interface method)"),
        (51, InvokeStatic, true, "m", ALL, "(not a method)"),
        (52, InvokeStatic, true, "m", NONE, ""),
        (52, InvokeSpecial, false, "<init>", ALL, "Bad method name"),
        (52, NewInvokeSpecial, false, "m", ALL, "Bad constructor name"),
    ] {
        let reference =
            if in_interface { ClassWriter::interface_method_ref } else { ClassWriter::method_ref };
        check(version, refusers, wording, |class| {
            class.method_handle(kind, reference(class, "B", name, "()V"))
        });
    }
    check(52, ALL, "Bad method handle kind", |class| {
        class.constant(Tag::MethodHandle, &[10, 0, 1])
    });
}
