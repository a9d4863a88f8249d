//! Objects that pass as interfaces unchecked.

use parentage_classfile::Opcode::*;

use crate::subject::*;

#[test]
fn each_use_as_an_interface_is_noted_once_a_method() {
    for version in BOTH {
        let subject = method(version, "(Llib/Gone;Llib/Cat;Llib/Dog;)Llib/Api;", |class, code| {
            let call = class.interface_method_ref("lib/Api", "m", "(Llib/SubApi;)V");
            let field = class.field_ref("lib/Cat", "f", "Llib/Api;");
            let code = code.ops(&[Aload1, AconstNull]).op_u16(Invokeinterface, call).bytes([2, 0]);
            let code = code.ops(&[Aload1, Aload2]).op_u16(Invokeinterface, call).bytes([2, 0]);
            code.op(Aload2).op_u16(Putstatic, field).ops(&[Aload3, Areturn])
        });
        let subject =
            subject.with("again", "(Llib/Dog;)Llib/Api;", |_, code| code.ops(&[Aload1, Areturn]));
        let verdict = subject.verify().is("ok");
        let expected = [
            "0@2: lib/Gone as lib/Api",
            "0@9: lib/Cat as lib/SubApi",
            "0@15: lib/Cat as lib/Api",
            "0@19: lib/Dog as lib/Api",
            "1@1: lib/Dog as lib/Api",
        ];
        assert_eq!(verdict.assumptions, expected);
        verdict.loads(&["lib/Api", "lib/SubApi"]);
    }
}

#[test]
fn nothing_is_assumed_of_object_arrays_classes_or_frames() {
    for descriptor in
        ["(Ljava/lang/Object;)Llib/Api;", "([Llib/Cat;)[Llib/Api;", "(Llib/Cat;)Llib/Animal;"]
    {
        let subject = method(NEW, descriptor, |_, code| code.ops(&[Aload1, Areturn]));
        assert_eq!(subject.verify().is("ok").assumptions, [""; 0]);
    }
    let subject = method(NEW, "(Llib/Cat;)V", |class, code| {
        code.ops(&[Nop, Return]).frames(&[&full_frame(1, &[TOP, &object(class, "lib/Api")], &[])])
    });
    assert_eq!(subject.verify().is("ok").assumptions, [""; 0]);
}
