//! Rules that no compiler's output exercises. HotSpot runs each program too, and must agree.

use parentage_classfile::ReferenceKind;

use super::*;
use crate::support::{JDKS, call};

/// Asserts what the program throws on `JDK`, and that `check` says what each JDK really does.
#[track_caller]
fn assert_throws(expected: Option<&str>, since: u16, classes: &[(&str, &ClassWriter)]) {
    let folder = Folder::new();
    folder.jar("app.jar", classes.iter().copied());
    for (index, jdk) in JDKS.iter().enumerate().filter(|(_, jdk)| jdk.release.at_least(since)) {
        let report =
            parentage("check --format json --main Main app.jar", folder.0.path(), jdk).json();
        let errors =
            report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        let predicted: Vec<_> = errors.map(|it| it["throws"].as_str().unwrap()).collect();
        let real = call(
            jdk.home.join("bin/java"),
            &["-Xshare:auto", "-cp", "app.jar", "Main"],
            folder.0.path(),
            jdk,
        );
        let thrown = real
            .stderr
            .split_once("\"main\" ")
            .and_then(|(_, rest)| rest.split([':', '\n']).next());
        assert_eq!(predicted, Vec::from_iter(thrown), "JDK {}: {}", jdk.release, real.stderr);
        if index == 0 {
            assert_eq!(thrown.and_then(|it| it.strip_prefix("java.lang.")), expected);
        }
    }
}

fn interface(name: &str, flags: AccessFlags) -> ClassWriter {
    let mut interface = ClassWriter::new_interface(name);
    add_m(&mut interface, flags);
    interface
}

fn class(
    name: &str,
    superclass: &str,
    interfaces: &[&str],
    flags: Option<AccessFlags>,
) -> ClassWriter {
    let mut class = ClassWriter::new(name);
    let body = Body::new(1, 1)
        .op(Opcode::Aload0)
        .op_u16(Opcode::Invokespecial, class.method_ref(superclass, "<init>", "()V"));
    class
        .superclass(superclass)
        .method(AccessFlags::PUBLIC, "<init>", "()V")
        .code(body.op(Opcode::Return));
    for interface in interfaces {
        class.interface(interface);
    }
    flags.into_iter().for_each(|flags| add_m(&mut class, flags));
    class
}

fn add_m(class: &mut ClassWriter, flags: AccessFlags) {
    let method = class.method(flags, "m", "()V");
    if !flags.is_abstract() {
        method.code(Body::new(0, 1).op(Opcode::Return));
    }
}

/// Calls `owner.m()` on a new `receiver`.
fn calls(opcode: Opcode, owner: &str, receiver: &str) -> ClassWriter {
    main_class("Main", |pool, body| {
        let body = body.op_u16(Opcode::New, pool.class(receiver)).op(Opcode::Dup);
        let body = body.op_u16(Opcode::Invokespecial, pool.method_ref(receiver, "<init>", "()V"));
        match opcode {
            Opcode::Invokeinterface => {
                body.op_u16(opcode, pool.interface_method_ref(owner, "m", "()V")).bytes([1, 0])
            }
            _ => body.op_u16(opcode, pool.method_ref(owner, "m", "()V")),
        }
    })
}

const OBJECT: &str = "java/lang/Object";
const PUBLIC: AccessFlags = AccessFlags::PUBLIC;

#[test]
fn what_conflicting_defaults_throw_depends_on_the_instruction() {
    let (i, j, c) =
        (interface("I", PUBLIC), interface("J", PUBLIC), class("C", OBJECT, &["I", "J"], None));
    let through = |main: &ClassWriter, error| {
        assert_throws(Some(error), 8, &[("Main", main), ("I", &i), ("J", &j), ("C", &c)])
    };
    through(&calls(Opcode::Invokevirtual, "C", "C"), "IncompatibleClassChangeError");
    let is_mended = JDK.release.at_least(25);
    let error = if is_mended { "IncompatibleClassChangeError" } else { "AbstractMethodError" };
    through(&calls(Opcode::Invokeinterface, "I", "C"), error);
}

#[test]
fn a_private_method_obscures_a_default_only_for_subclasses() {
    let (i, base) =
        (interface("I", PUBLIC), class("Base", OBJECT, &["I"], Some(AccessFlags::PRIVATE)));
    let leaf = class("Leaf", "Base", &[], None);
    for (receiver, error) in [("Base", None), ("Leaf", Some("AbstractMethodError"))] {
        let main = calls(Opcode::Invokeinterface, "I", receiver);
        assert_throws(error, 8, &[("Main", &main), ("I", &i), ("Base", &base), ("Leaf", &leaf)]);
    }
}

#[test]
fn a_package_private_method_is_not_overridden_from_another_package() {
    let mut base = class("Base", OBJECT, &[], Some(AccessFlags::ABSTRACT));
    base.flags(PUBLIC | AccessFlags::ABSTRACT);
    let (outside, middle) =
        (class("p/Leaf", "Base", &[], Some(PUBLIC)), class("Middle", "Base", &[], Some(PUBLIC)));
    let main = calls(Opcode::Invokevirtual, "Base", "p/Leaf");
    assert_throws(
        Some("AbstractMethodError"),
        8,
        &[("Main", &main), ("Base", &base), ("p/Leaf", &outside)],
    );

    // Through a public override in the package it is, and so can be made abstract again.
    let again = class("p/Leaf", "Middle", &[], Some(PUBLIC | AccessFlags::ABSTRACT));
    assert_throws(
        Some("AbstractMethodError"),
        8,
        &[("Main", &main), ("Base", &base), ("Middle", &middle), ("p/Leaf", &again)],
    );
}

#[test]
fn method_types_and_handles_resolve_what_they_name() {
    let loads = |constant: fn(&ClassWriter) -> u16| {
        main_class("Main", |pool, body| body.op_u16(Opcode::LdcW, constant(pool)))
    };
    assert_throws(
        Some("NoClassDefFoundError"),
        8,
        &[("Main", &loads(|pool| pool.method_type("([LGone;)V")))],
    );
    let field = loads(|pool| {
        pool.method_handle(ReferenceKind::GetStatic, pool.field_ref("Main", "gone", "I"))
    });
    assert_throws(Some("NoSuchFieldError"), 11, &[("Main", &field)]);
}

#[test]
fn a_dynamic_constant_resolves_its_arguments_and_may_not_be_its_own() {
    const BOOTSTRAP: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;";
    let loads = |argument: fn(&ClassWriter, u16) -> u16| {
        let mut main = main_class("Main", |pool, body| {
            let constant = pool.dynamic(0, "value", "Ljava/lang/Object;");
            let invoke =
                pool.method_ref("java/lang/invoke/ConstantBootstraps", "invoke", BOOTSTRAP);
            pool.bootstrap_method(
                pool.method_handle(ReferenceKind::InvokeStatic, invoke),
                &[argument(pool, constant)],
            );
            body.op_u16(Opcode::LdcW, constant)
        });
        main.version(55);
        main
    };
    let gone = loads(|pool, _| {
        pool.method_handle(ReferenceKind::InvokeStatic, pool.method_ref("Main", "gone", "()I"))
    });
    assert_throws(Some("NoSuchMethodError"), 11, &[("Main", &gone)]);
    assert_throws(Some("StackOverflowError"), 11, &[("Main", &loads(|_, itself| itself))]);
}

#[test]
fn since_java_9_only_an_initializer_writes_a_final_field() {
    for (version, error) in [(52, None), (53, Some("IllegalAccessError"))] {
        let mut main = main_class("Main", |pool, body| {
            body.op(Opcode::Iconst1).op_u16(Opcode::Putstatic, pool.field_ref("Main", "f", "I"))
        });
        main.version(version).field(PUBLIC_STATIC | AccessFlags::FINAL, "f", "I");
        assert_throws(error, 11, &[("Main", &main)]);
    }
}
