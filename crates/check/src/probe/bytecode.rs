//! From bytecode to [`Code`]. The operand stack becomes the registers after the local variables.

use std::ops::Range;

use parentage_classfile::{ClassFile, Constant, ConstantPool, Instruction, Opcode};

use super::code::{Code, Handler, Op, Register, Relation, Step, Value};
use super::lowering::{Lowering, Operands};
use super::stack::stack_effect;
use crate::summary::{class_use, member_ref};

/// `None` for a method without code, and for one whose stack does not add up.
pub(super) fn lower<'w>(
    lowering: &mut Lowering<'_, 'w>,
    method: u32,
    file: &ClassFile<'_>,
) -> Option<Code<'w>> {
    let (code, pool) = (file.methods().get(method as usize)?.code?, file.pool());
    let instructions: Vec<_> = code.instructions().collect::<Result<_, _>>().ok()?;
    let step_at = |pc: i64| instructions.binary_search_by_key(&pc, |it| it.pc.into()).ok();
    let stack = usize::from(code.max_locals);
    let registers = stack + usize::from(code.max_stack);
    let handlers = code.handlers().map(|handler| {
        Some(Handler {
            pcs: handler.start.into()..handler.end.into(),
            step: step_at(handler.target.into())?,
            catches: pool.class_name(handler.catch_type).map(Into::into),
            exception: Some(stack).filter(|&it| it < registers),
        })
    });
    let handlers: Vec<_> = handlers.collect::<Option<_>>()?;
    let mut steps: Vec<_> = instructions.iter().map(|it| unreached(it.pc)).collect();
    let mut is_lowered = vec![false; steps.len()];
    let mut pending: Vec<_> =
        handlers.iter().map(|it| (it.step, stack + 1)).chain([(0, stack)]).collect();
    while let Some((index, top)) = pending.pop() {
        if std::mem::replace(is_lowered.get_mut(index)?, true) {
            continue;
        }
        let instruction = &instructions[index];
        let (pops, pushes) = stack_effect(instruction, pool)?;
        let bottom =
            top.checked_sub(pops).filter(|&it| it >= stack && top.max(it + pushes) <= registers)?;
        let step = &mut steps[index];
        step.clobbers = match instruction.local().map(usize::from) {
            Some(local) if local + pops.max(1) > stack => return None,
            Some(local) if pushes == 0 => local..local + pops.max(1),
            _ if instruction.opcode == Opcode::Dup => top..top,
            _ => bottom..bottom + pushes,
        };
        step.op = op(lowering, pool, instruction, bottom..top, pushes);
        let is_subroutine_call = matches!(instruction.opcode, Opcode::Jsr | Opcode::JsrW);
        step.next = (instruction.falls_through() || is_subroutine_call).then_some(index + 1);
        step.jumps = instruction.targets().map(step_at).collect::<Option<_>>()?;
        pending.extend(
            step.next.map(|next| (next, if is_subroutine_call { top } else { bottom + pushes })),
        );
        pending.extend(step.jumps.iter().map(|&target| (target, bottom + pushes)));
    }
    Some(Code { registers, first_parameter: 0, steps, handlers })
}

fn unreached<'w>(pc: u32) -> Step<'w> {
    Step { pc, op: Op::Other, next: None, jumps: Default::default(), clobbers: 0..0 }
}

fn op<'w>(
    lowering: &mut Lowering<'_, 'w>,
    pool: &ConstantPool<'_>,
    instruction: &Instruction<'_>,
    operands: Range<Register>,
    pushes: usize,
) -> Op<'w> {
    use Opcode::*;
    let (opcode, first, pops) = (instruction.opcode, operands.start, operands.len());
    let relation = |base: Opcode| Relation::ALL[opcode as usize - base as usize];
    let test =
        |relation| Op::Test { relation, left: first, right: (pops == 2).then_some(first + 1) };
    let within = |low: Opcode, high: Opcode| (low..=high).contains(&opcode);
    match (opcode, instruction.local(), instruction.bytes()) {
        (AconstNull, ..) => Op::Set(first, Value::Int(0)),
        _ if within(IconstM1, Iconst5) => {
            Op::Set(first, Value::Int(opcode as i32 - Iconst0 as i32))
        }
        (Bipush, _, &[_, byte]) => Op::Set(first, Value::Int((byte as i8).into())),
        (Sipush, _, &[_, high, low]) => {
            Op::Set(first, Value::Int(i16::from_be_bytes([high, low]).into()))
        }
        (Iinc | Ret, ..) => Op::Other,
        (_, Some(local), _) if pushes == 1 => Op::Copy { to: first, from: local.into() },
        (_, Some(local), _) if pops == 1 => Op::Copy { to: local.into(), from: first },
        (Dup, ..) => Op::Copy { to: first + 1, from: first },
        _ if within(Ifeq, Ifle) => test(relation(Ifeq)),
        _ if within(IfIcmpeq, IfIcmple) => test(relation(IfIcmpeq)),
        (Ifnull, ..) => test(Relation::Equal),
        (Ifnonnull, ..) => test(Relation::NotEqual),
        _ if within(Ireturn, Return) => Op::Return((pops == 1).then_some(first)),
        (Athrow, ..) => Op::Throw,
        _ => match instruction.pool_index().and_then(|index| pool.get(index)) {
            Some(Constant::Integer(number)) => Op::Set(first, Value::Int(number)),
            Some(Constant::String(text)) => {
                Op::Set(first, lowering.texts.add(lowering.class, text))
            }
            Some(Constant::Class(name)) => {
                match lowering.class_op(name, class_use(opcode), Some(first)) {
                    Op::Other if opcode == Checkcast => Op::Copy { to: first, from: first },
                    op => op,
                }
            }
            Some(Constant::Member(member)) => {
                let operands =
                    Operands { inputs: operands.collect(), output: (pushes == 1).then_some(first) };
                member_ref(opcode, member)
                    .map_or(Op::Other, |member| lowering.member_op(member, operands))
            }
            _ => Op::Other,
        },
    }
}
