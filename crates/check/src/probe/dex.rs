//! From dex code to [`Code`]. One more register holds the result of the last call.

use parentage_dex::{ClassDef, DexFile, Instruction, Opcode};

use super::code::{Code, Handler, Op, Register, Relation, Step, Value};
use super::lowering::{Lowering, Operands};
use crate::summary::{Reference, caught_class};

/// `None` for a method without code, and for one that names registers or places it does not have.
pub(super) fn lower<'w>(
    lowering: &mut Lowering<'_, 'w>,
    method: u32,
    definition: ClassDef<'_>,
) -> Option<Code<'w>> {
    let (code, dex) = (definition.methods().nth(method as usize)?.code?, definition.dex());
    let instructions: Vec<_> = code.instructions().collect::<Result<_, _>>().ok()?;
    let step_at = |pc: u32| instructions.binary_search_by_key(&pc, |it| it.pc).ok();
    let result = usize::from(code.registers);
    let handlers =
        code.tries().flat_map(|block| block.handlers().map(move |handler| (block, handler)));
    let handlers = handlers.map(|(block, handler)| {
        let catches = Some(caught_class(dex, handler)?.into());
        Some(Handler {
            pcs: block.start..block.end,
            step: step_at(handler.target)?,
            catches,
            exception: None,
        })
    });
    let steps = instructions.iter().enumerate().map(|(index, &instruction)| {
        let register = |number: u32| Some(number as usize).filter(|&it| it < result);
        let written = if instruction.opcode.is_invoke() {
            Some(result)
        } else {
            register(instruction.a()).filter(|_| writes_first_register(instruction.opcode))
        };
        Some(Step {
            pc: instruction.pc,
            op: op(lowering, dex, instruction, register, result)?,
            next: Some(index + 1)
                .filter(|&next| instruction.falls_through() && next < instructions.len()),
            jumps: instruction.targets().map(step_at).collect::<Option<_>>()?,
            clobbers: written.map_or(0..0, |it| it..it + 1),
        })
    });
    Some(Code {
        registers: result + 1,
        first_parameter: result.checked_sub(code.ins.into())?,
        steps: steps.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?,
        handlers: handlers.collect::<Option<_>>()?,
    })
}

/// The upper half of a wide value is left as it was: verified code never tests it.
fn writes_first_register(opcode: Opcode) -> bool {
    use Opcode::*;
    let within = |first: Opcode, last: Opcode| (first as u8..=last as u8).contains(&(opcode as u8));
    let only_reads = matches!(
        opcode,
        MonitorEnter
            | MonitorExit
            | CheckCast
            | FilledNewArray
            | FilledNewArrayRange
            | FillArrayData
            | Throw
            | Nop
    ) || within(Aput, AputShort)
        || within(Iput, IputShort)
        || within(Sput, SputShort);
    !(only_reads || opcode.is_return() || opcode.can_branch() || opcode.can_switch())
}

fn op<'w>(
    lowering: &mut Lowering<'_, 'w>,
    dex: &DexFile,
    instruction: Instruction<'_>,
    register: impl Fn(u32) -> Option<Register>,
    result: Register,
) -> Option<Op<'w>> {
    use Opcode::*;
    let opcode = instruction.opcode;
    let (a, b) = (|| register(instruction.a()), || register(instruction.b()));
    let relation =
        |first: Opcode| Relation::ALL.get((opcode as usize).wrapping_sub(first as usize)).copied();
    Some(match (opcode, Reference::of(instruction)) {
        (Move | MoveFrom16 | Move16 | MoveObject | MoveObjectFrom16 | MoveObject16, _) => {
            Op::Copy { to: a()?, from: b()? }
        }
        (MoveResult | MoveResultObject, _) => Op::Copy { to: a()?, from: result },
        (FilledNewArray | FilledNewArrayRange, _) => Op::Set(result, Value::Object),
        (Const4 | Const16 | Const | ConstHigh16, _) => {
            Op::Set(a()?, Value::Int(instruction.literal() as i32))
        }
        (Return | ReturnObject, _) => Op::Return(Some(a()?)),
        _ if opcode.is_return() => Op::Return(None),
        (Throw, _) => Op::Throw,
        (PackedSwitch | SparseSwitch, _) => {
            Op::Switch { on: a()?, keys: instruction.switch_payload()?.keys().collect() }
        }
        (_, Some(Reference::String(index))) => {
            Op::Set(a()?, lowering.texts.add(lowering.class, dex.string(index)?))
        }
        (_, Some(Reference::Class(usage, index))) => {
            lowering.class_op(dex.class_name(index)?, usage, a())
        }
        (_, Some(reference @ Reference::Field(access, _))) => {
            let operands =
                Operands { inputs: vec![a()?], output: a().filter(|_| !access.is_write()) };
            lowering.member_op(reference.member(dex)?, operands)
        }
        (_, Some(reference @ Reference::Method(..))) => {
            let inputs = instruction.arguments().map(&register).collect::<Option<_>>()?;
            lowering.member_op(reference.member(dex)?, Operands { inputs, output: Some(result) })
        }
        _ => match (relation(IfEq), relation(IfEqz)) {
            (Some(relation), _) => Op::Test { relation, left: a()?, right: Some(b()?) },
            (_, Some(relation)) => Op::Test { relation, left: a()?, right: None },
            _ => Op::Other,
        },
    })
}
