//! The height of the operand stack, which is all that lowering needs of most instructions.

use parentage_base::descriptor::{FieldType, MethodDescriptor};
use parentage_classfile::{Constant, ConstantPool, Instruction, Opcode};

/// How many words an instruction pops and pushes.
pub(super) fn stack_effect(
    instruction: &Instruction<'_>,
    pool: &ConstantPool<'_>,
) -> Option<(usize, usize)> {
    use Opcode::*;
    let descriptor = || match pool.get(instruction.pool_index()?)? {
        Constant::Member(member) => Some(member.descriptor),
        Constant::InvokeDynamic(site) => Some(site.descriptor),
        _ => None,
    };
    let field = || descriptor().map(|it| FieldType(it).slots());
    let call = |receiver| {
        descriptor()
            .map(MethodDescriptor)
            .map(|it| (receiver + it.parameter_slots(), it.result().slots()))
    };
    match instruction.opcode {
        Getstatic => Some((0, field()?)),
        Putstatic => Some((field()?, 0)),
        Getfield => Some((1, field()?)),
        Putfield => Some((1 + field()?, 0)),
        Invokestatic | Invokedynamic => call(0),
        Invokevirtual | Invokespecial | Invokeinterface => call(1),
        Multianewarray => Some((usize::from(*instruction.bytes().get(3)?), 1)),
        opcode => Some(fixed_stack_effect(opcode)),
    }
}

/// Most opcodes come in runs of int, long, float, double and perhaps reference.
fn fixed_stack_effect(opcode: Opcode) -> (usize, usize) {
    use Opcode::*;
    let place = |first: Opcode| opcode as usize - first as usize;
    let words = |place: usize| if matches!(place, 1 | 3) { 2 } else { 1 };
    let within = |first: Opcode, last: Opcode| (first..=last).contains(&opcode);
    match opcode {
        Lconst0 | Lconst1 | Dconst0 | Dconst1 | Ldc2W => (0, 2),
        New | Jsr | JsrW => (0, 1),
        _ if within(AconstNull, LdcW) => (0, 1),
        _ if within(Iload, Aload) => (0, words(place(Iload))),
        _ if within(Iload0, Aload3) => (0, words(place(Iload0) / 4)),
        _ if within(Iaload, Saload) => (2, words(place(Iaload))),
        _ if within(Istore, Astore) => (words(place(Istore)), 0),
        _ if within(Istore0, Astore3) => (words(place(Istore0) / 4), 0),
        _ if within(Iastore, Sastore) => (2 + words(place(Iastore)), 0),
        _ if within(Dup, DupX2) => (1 + place(Dup), 2 + place(Dup)),
        _ if within(Dup2, Dup2X2) => (2 + place(Dup2), 4 + place(Dup2)),
        _ if within(Iadd, Drem) => (2 * words(place(Iadd) % 4), words(place(Iadd) % 4)),
        _ if within(Ineg, Dneg) => (words(place(Ineg)), words(place(Ineg))),
        _ if within(Ishl, Lushr) => (1 + words(place(Ishl) % 2), words(place(Ishl) % 2)),
        _ if within(Iand, Lxor) => (2 * words(place(Iand) % 2), words(place(Iand) % 2)),
        I2f | F2i | I2b | I2c | I2s | Newarray | Anewarray | Arraylength | Checkcast
        | Instanceof => (1, 1),
        I2l | I2d | F2l | F2d => (1, 2),
        L2i | L2f | D2i | D2f | Fcmpl | Fcmpg => (2, 1),
        L2d | D2l | Swap => (2, 2),
        Lcmp | Dcmpl | Dcmpg => (4, 1),
        _ if within(Ifeq, Ifle) => (1, 0),
        _ if within(IfIcmpeq, IfAcmpne) => (2, 0),
        _ if within(Ireturn, Areturn) => (words(place(Ireturn)), 0),
        Pop | Ifnull | Ifnonnull | Tableswitch | Lookupswitch | Athrow | Monitorenter
        | Monitorexit => (1, 0),
        Pop2 => (2, 0),
        _ => (0, 0),
    }
}

#[cfg(test)]
mod tests {
    use super::{Opcode::*, fixed_stack_effect};

    #[test]
    fn runs_of_opcodes_follow_their_types() {
        let effects = [
            (Dload, (0, 2)),
            (Fload3, (0, 1)),
            (Daload, (2, 2)),
            (Lstore2, (2, 0)),
            (Lastore, (4, 0)),
            (Sastore, (3, 0)),
            (DupX2, (3, 4)),
            (Dup2X1, (3, 5)),
            (Ddiv, (4, 2)),
            (Frem, (2, 1)),
            (Lshr, (3, 2)),
            (Lor, (4, 2)),
            (Dreturn, (2, 0)),
            (Return, (0, 0)),
            (Sipush, (0, 1)),
        ];
        for (opcode, effect) in effects {
            assert_eq!(fixed_stack_effect(opcode), effect, "{opcode}");
        }
    }
}
