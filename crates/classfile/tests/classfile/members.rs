use parentage_classfile::assembler::{table, words};

use crate::*;

const CLASS: u16 = 0x0421;
const INTERFACE: u16 = 0x0601;

#[test]
fn field_flags() {
    for (version, holder, bits, refusers) in [
        (52, CLASS, 0x0003, ALL),
        (52, CLASS, 0x0050, ALL),
        (52, CLASS, 0x0F20, NONE),
        (52, INTERFACE, 0x0019, NONE),
        (52, INTERFACE, 0x0009, ALL),
        (49, INTERFACE, 0x4019, ALL),
        (48, INTERFACE, 0x4019, NONE),
    ] {
        check(version, refusers, "Illegal field modifiers", |class| {
            class.flags(flags(holder)).field(flags(bits), "f", "I");
        });
    }
}

#[test]
fn method_flags() {
    for (version, holder, name, bits, refusers, wording) in [
        (52, CLASS, "m", 0x0005, ALL, "illegal modifiers"),
        (52, CLASS, "m", 0x0408, ALL, "illegal modifiers"),
        (49, CLASS, "m", 0x0420, ALL, "illegal modifiers"),
        (48, CLASS, "m", 0x0420, NONE, ""),
        (60, CLASS, "m", 0x0C00, ALL, "illegal modifiers"),
        (61, CLASS, "m", 0x0C00, NONE, ""),
        (52, CLASS, "<init>", 0x0008, ALL, "illegal modifiers"),
        (52, CLASS, "<init>", 0x0003, 11..=25, "illegal modifiers"),
        (50, CLASS, "<clinit>", 0x0007, NONE, ""),
        (51, CLASS, "<clinit>", 0x0000, 11..=25, "is not static"),
        (52, INTERFACE, "m", 0x000A, NONE, ""),
        (52, INTERFACE, "m", 0x0000, ALL, "illegal modifiers"),
        (51, INTERFACE, "m", 0x0001, ALL, "illegal modifiers"),
        (51, INTERFACE, "m", 0x0403, 11..=25, "illegal modifiers"),
        (52, INTERFACE, "<init>", 0x0001, 11..=25, "cannot have a method named <init>"),
    ] {
        check(version, refusers, wording, |class| {
            let method = class.flags(flags(holder)).method(flags(bits), name, "()V");
            if !flags(bits).is_abstract() {
                method.code(body());
            }
        });
    }
}

#[test]
fn parameters() {
    let longs = |count, more: &str| format!("({}{more})V", "J".repeat(count));
    for (bits, name, descriptor, refusers, wording) in [
        (0x108, "m", longs(127, "I"), NONE, ""),
        (0x100, "m", longs(127, "I"), ALL, "Too many arguments"),
        (0x008, "m", longs(1, ""), NONE, ""),
        (0x000, "m", longs(1, ""), ALL, "can't fit into locals"),
        (0x008, "<clinit>", longs(1, ""), 11..=25, "illegal signature"),
    ] {
        check(52, refusers, wording, |class| {
            let method = class.method(flags(bits), name, descriptor);
            if !flags(bits).is_native() {
                method.code(body());
            }
        });
    }
}

#[test]
fn duplicates_among_few_and_many() {
    for count in [1, 100] {
        for (descriptor, refusers) in [("I", ALL), ("J", NONE)] {
            check(52, refusers, "Duplicate field name \"f0\"", |class| {
                (0..count).for_each(|number| _ = class.field(flags(0), format!("f{number}"), "I"));
                class.field(flags(0), "f0", descriptor);
            });
        }
    }
    check(52, ALL, "Duplicate method name", |class| {
        (0..2).for_each(|_| _ = class.method(AccessFlags::NATIVE, "m", "()V"));
    });
}

#[test]
fn constant_values() {
    for (bits, descriptor, refusers, wording) in [
        (8, "Z", NONE, ""),
        (8, "J", ALL, "Inconsistent constant value type"),
        (8, "Ljava/lang/String;", ALL, "Bad string initial value"),
        (8, "[I", ALL, "Unable to set initial value"),
        (0, "J", NONE, ""),
    ] {
        check(52, refusers, wording, |class| {
            let value = words(&[class.integer(1)]);
            class.field(flags(bits), "f", descriptor).attribute("ConstantValue", value);
        });
    }
}

#[track_caller]
fn check_code(
    version: u16,
    refusers: Refusers,
    wording: &str,
    code: impl FnOnce(&ClassWriter) -> Body,
) {
    check(version, refusers, wording, |class| {
        let code = code(class);
        class.method(AccessFlags::STATIC, "m", "()V").code(code);
    });
}

#[test]
fn code() {
    check(52, ALL, "Absent Code", |class| _ = class.method(flags(0), "m", "()V"));
    check(52, ALL, "in native or abstract", |class| {
        class.method(flags(0x100), "m", "()V").code(body());
    });
    check(52, ALL, "Multiple Code", |class| {
        class.method(flags(0), "m", "()V").code(body()).code(body());
    });
    check_code(52, ALL, "Code length 0", |_| Body::new(0, 0));
    check_code(52, ALL, "Code length 65536", |_| Body::new(0, 0).bytes([0; 65536]));
    check_code(45, 8..=11, "Code length 0", |_| Body::new(0, 0).op(Opcode::Return));
    check_code(52, NONE, "", |_| body().handler(0, 2, 1, 0));
    check_code(52, ALL, "exception table range", |_| body().handler(1, 1, 1, 0));
    check_code(52, ALL, "exception table range", |_| body().handler(0, 3, 1, 0));
    check_code(52, ALL, "exception table handler", |_| body().handler(0, 1, 2, 0));
    check_code(52, ALL, "Catch type", |class| body().handler(0, 1, 1, class.utf8("E")));
    check_code(52, ALL, "Invalid pc", |_| body().attribute("LineNumberTable", words(&[1, 2, 7])));
    check_code(52, ALL, "wrong length", |_| body().attribute("LineNumberTable", words(&[0, 0])));
    let two_maps = |_: &_| body().attribute("StackMapTable", []).attribute("StackMapTable", []);
    check_code(50, ALL, "Multiple StackMapTable", two_maps);
    check_code(49, NONE, "", two_maps);
}

#[test]
fn local_variables() {
    let a = (0, 2, "a", "I", 0);
    for (version, variables, types, refusers, wording) in [
        (52, &[a][..], &[(0, 2, "a", "anything", 0)][..], NONE, ""),
        (52, &[(2, 0, "a", "I", 0)], &[], ALL, "Invalid start_pc 2"),
        (52, &[(1, 2, "a", "I", 0)], &[], ALL, "Invalid length 2"),
        (52, &[(0, 2, "a", "J", 1)], &[], ALL, "Invalid index 1"),
        (52, &[(0, 2, "a.b", "I", 0)], &[], ALL, "Illegal field name"),
        (52, &[(0, 2, "a", "V", 0)], &[], ALL, "illegal signature"),
        (49, &[a, (0, 2, "a", "F", 0)], &[], ALL, "Duplicated LocalVariableTable"),
        (48, &[a, a], &[], NONE, ""),
        (52, &[a], &[a, a], ALL, "Duplicated LocalVariableTypeTable"),
        (52, &[a], &[(0, 2, "b", "I", 0)], ALL, "does not match"),
        (52, &[], &[a], NONE, ""),
    ] {
        check_code(version, refusers, wording, |class| {
            let row = |&(start, length, name, descriptor, slot): &(_, _, &str, &str, _)| {
                words(&[start, length, class.utf8(name), class.utf8(descriptor), slot])
            };
            body()
                .attribute("LocalVariableTypeTable", table(types.iter().map(row)))
                .attribute("LocalVariableTable", table(variables.iter().map(row)))
        });
    }
}
