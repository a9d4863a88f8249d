use parentage_classfile::ReferenceKind;
use parentage_classfile::assembler::{table, words};

use crate::*;

/// In every class that `ClassWriter` starts.
const A_UTF8: u16 = 1;
const A_CLASS: u16 = 2;

#[test]
fn contents() {
    for (version, name, content, refusers, wording) in [
        (52, "SourceFile", &[A_CLASS][..], ALL, "Invalid SourceFile attribute"),
        (52, "SourceFile", &[A_UTF8, 0], ALL, "Wrong SourceFile attribute length"),
        (52, "Deprecated", &[0], ALL, "Invalid Deprecated classfile attribute length 2"),
        (49, "Signature", &[0], ALL, "in Signature attribute"),
        (48, "Signature", &[0], NONE, ""),
        (52, "RuntimeVisibleAnnotations", &[9], NONE, ""),
        (52, "Code", &[], NONE, ""),
        (52, "EnclosingMethod", &[A_CLASS, 0], NONE, ""),
        (52, "EnclosingMethod", &[0, 0], ALL, "Invalid class index"),
        (52, "EnclosingMethod", &[A_CLASS, A_UTF8], ALL, "method index"),
        (49, "InnerClasses", &[0, 0], ALL, "Wrong InnerClasses attribute length"),
        (48, "InnerClasses", &[0, 0], NONE, ""),
        (55, "NestHost", &[A_UTF8], ALL, "Nest-host"),
        (54, "NestHost", &[A_UTF8], NONE, ""),
        (55, "NestMembers", &[1, A_UTF8], ALL, "Nest member"),
        (61, "PermittedSubclasses", &[1, A_UTF8], ALL, "Permitted subclass"),
        (60, "PermittedSubclasses", &[1, A_UTF8], NONE, ""),
        (60, "Record", &[1, A_UTF8, A_UTF8, 0], ALL, "Illegal field name"),
        (60, "Record", &[0, 0], ALL, "Record attribute has wrong length"),
        (59, "Record", &[0, 0], NONE, ""),
        (52, "BootstrapMethods", &[1, A_UTF8, 0], ALL, "bootstrap_method_index 1"),
        (52, "BootstrapMethods", &[0, 0], ALL, "Bad length on BootstrapMethods"),
    ] {
        check(version, refusers, wording, |class| _ = class.attribute(name, words(content)));
    }
}

#[test]
fn repeats() {
    for (name, content, refusers) in [
        ("SourceFile", &[A_UTF8][..], ALL),
        ("InnerClasses", &[0], ALL),
        ("RuntimeVisibleTypeAnnotations", &[0], ALL),
        ("RuntimeVisibleAnnotations", &[0], 11..=25),
        ("Signature", &[A_UTF8], 11..=25),
        ("Synthetic", &[], NONE),
        ("Unknown", &[], NONE),
    ] {
        check(52, refusers, &format!("Multiple {name} attributes"), |class| {
            class.attribute(name, words(content)).attribute(name, words(content));
        });
    }
}

#[test]
fn method_attributes() {
    for (name, content, refusers, wording) in [
        ("Exceptions", &[0, 1, 0, 1][..], ALL, "Exception name has bad type"),
        ("Exceptions", &[0, 0, 0], ALL, "Exceptions attribute has wrong length"),
        ("MethodParameters", &[1, 9, 9, 9, 9], NONE, ""),
        ("MethodParameters", &[1], ALL, "Invalid MethodParameters method attribute length 1"),
    ] {
        check(52, refusers, wording, |class| {
            class.method(AccessFlags::NATIVE, "m", "()V").attribute(name, content);
        });
    }
}

#[test]
fn conflicts() {
    check(55, ALL, "Conflicting NestHost and", |class| _ = class.nest_host("B").nest_members(&[]));
    check(61, ALL, "in final class", |class| {
        class.flags(flags(0x10)).permitted_subclasses(&["B"]);
    });
}

#[test]
fn bootstrap_methods() {
    let bootstrap = |class: &ClassWriter, argument| {
        let method = class.method_ref("B", "m", "()V");
        class
            .bootstrap_method(class.method_handle(ReferenceKind::InvokeStatic, method), &[argument])
    };
    check(52, ALL, "Missing BootstrapMethods", |class| class.invoke_dynamic(0, "m", "()V"));
    check(52, NONE, "", |class| class.invoke_dynamic(bootstrap(class, A_CLASS), "m", "()V"));
    check(52, ALL, "Short length", |class| {
        class.invoke_dynamic(bootstrap(class, A_CLASS) + 1, "m", "()V")
    });
    check(52, ALL, "argument_index 1", |class| bootstrap(class, A_UTF8));
}

#[test]
fn inner_classes() {
    let (b_in_c, c_in_b, d_in_e) = (("B", "C", 0), ("C", "B", 0), ("D", "E", 0));
    for (version, rows, refusers, wording) in [
        (52, &[("B", "B", 0)][..], ALL, "both outer and inner"),
        (52, &[("B", "[I", 0)], ALL, "Outer class is an array"),
        (52, &[("B", "C", 0x410)], ALL, "Illegal class modifiers"),
        (53, &[("B", "C", 0x8000)], ALL, "ACC_MODULE"),
        (52, &[b_in_c, c_in_b], NONE, ""),
        (49, &[b_in_c, d_in_e, d_in_e], ALL, "Duplicate entry"),
        (48, &[d_in_e, d_in_e], NONE, ""),
        (52, &[b_in_c, c_in_b, d_in_e, d_in_e], NONE, ""),
        (52, &[d_in_e, ("D", "E", 1), d_in_e], NONE, ""),
    ] {
        check(version, refusers, wording, |class| {
            let row = |&(inner, outer, flags): &(&str, &str, u16)| {
                words(&[class.class(inner), class.class(outer), 0, flags])
            };
            class.attribute("InnerClasses", table(rows.iter().map(row)));
        });
    }
}
