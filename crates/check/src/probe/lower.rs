//! From bytecode to [`Code`]. The operand stack becomes the registers after the local variables.

use parentage_base::{Signature, Throwable};
use parentage_classfile::{ClassFile, Constant, ConstantPool, Instruction, MemberKind, Opcode};
use parentage_link::resolve::{
    Invoke, MethodReference, ResolvedClass, resolve_class, resolve_field, resolve_method,
};

use super::code::{Code, Handler, Op, Register, Relation, Step, Texts, Value};
use super::stack::stack_effect;
use crate::linkage::Linkage;
use crate::summary::{field_access, invoke_kind};
use crate::world::{Class, LinkError, Linker, Method};

/// `None` for a method without code, and for one whose stack does not add up.
pub(super) fn lower<'w>(
    linkage: &Linkage<'w>,
    linker: &mut Linker<'w>,
    texts: &mut Texts,
    method: Method<'w>,
    file: &ClassFile<'_>,
) -> Option<Code<'w>> {
    let (code, pool) = (file.methods().get(method.index as usize)?.code?, file.pool());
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
    let mut lowering = Lowering { linkage, linker, texts, class: method.class, pool };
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
        match lowering.op(instruction, bottom..top, pushes) {
            Ok(op) => step.op = op,
            Err(error) => step.fails = Some(error),
        }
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

/// Whether a method writes the field of that signature in its own class.
pub(super) fn writes(file: &ClassFile<'_>, method: u32, field: Signature<'_>) -> bool {
    let code = file.methods().get(method as usize).and_then(|method| method.code);
    let instructions = code.into_iter().flat_map(|code| code.instructions().map_while(Result::ok));
    let writes =
        instructions.filter(|it| matches!(it.opcode, Opcode::Putstatic | Opcode::Putfield));
    writes
        .filter_map(|it| file.pool().member_ref(it.pool_index()?))
        .any(|it| (it.name, it.descriptor, it.class) == (field.name, field.descriptor, file.name()))
}

fn unreached<'w>(pc: u32) -> Step<'w> {
    Step { pc, op: Op::Other, next: None, jumps: Default::default(), clobbers: 0..0, fails: None }
}

struct Lowering<'a, 'f, 'w> {
    linkage: &'a Linkage<'w>,
    linker: &'a mut Linker<'w>,
    texts: &'a mut Texts,
    class: Class<'w>,
    pool: &'a ConstantPool<'f>,
}

impl<'w> Lowering<'_, '_, 'w> {
    fn op(
        &mut self,
        instruction: &Instruction<'_>,
        operands: std::ops::Range<Register>,
        pushes: usize,
    ) -> Result<Op<'w>, Throwable> {
        use Opcode::*;
        let (opcode, first, pops) = (instruction.opcode, operands.start, operands.len());
        let relation = |base: Opcode| Relation::ALL[opcode as usize - base as usize];
        let test =
            |relation| Op::Test { relation, left: first, right: (pops == 2).then_some(first + 1) };
        let within = |low: Opcode, high: Opcode| (low..=high).contains(&opcode);
        Ok(match (opcode, instruction.local(), instruction.bytes()) {
            (AconstNull, ..) => Op::Set(first, Value::Null),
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
            _ => {
                let op = self.reference(instruction, operands, pushes);
                self.linker.constraints.clear();
                op.map_err(|error| self.linker.world.link_error_throws(&error))??
            }
        })
    }

    /// The inner error is that of a class that resolves, but cannot be linked.
    fn reference(
        &mut self,
        instruction: &Instruction<'_>,
        operands: std::ops::Range<Register>,
        pushes: usize,
    ) -> Result<Result<Op<'w>, Throwable>, LinkError<'w>> {
        let (opcode, first) = (instruction.opcode, operands.start);
        let (op, initialized) =
            match instruction.pool_index().and_then(|index| self.pool.get(index)) {
                Some(Constant::Integer(number)) => (Op::Set(first, Value::Int(number)), None),
                Some(Constant::String(text)) => (Op::Set(first, self.texts.add(text)), None),
                Some(Constant::Class(name)) => {
                    match (opcode, resolve_class(self.linker, self.class, name)?) {
                        (Opcode::Ldc | Opcode::LdcW, ResolvedClass::Class(class)) => {
                            (Op::Set(first, Value::Class(class)), None)
                        }
                        (Opcode::New, class) => (Op::Set(first, Value::Object), class.element()),
                        (Opcode::Checkcast, _) => (Op::Copy { to: first, from: first }, None),
                        _ => (Op::Other, None),
                    }
                }
                Some(Constant::Member(member)) => {
                    let owner = resolve_class(self.linker, self.class, member.class)?;
                    let signature = Signature::new(member.name, member.descriptor);
                    if let Some(access) = field_access(opcode) {
                        let field =
                            resolve_field(self.linker, self.class, access, owner, signature)?;
                        let op = match access.is_write() {
                            true => Op::Write { field, from: operands.end - 1 },
                            false => Op::Read { field, to: first },
                        };
                        (op, access.is_static().then_some(field.class))
                    } else if let Some(invoke) = invoke_kind(opcode) {
                        let names_interface = member.kind == MemberKind::InterfaceMethod;
                        let reference = MethodReference { owner, signature, names_interface };
                        let method = resolve_method(self.linker, self.class, invoke, reference)?;
                        let op = Op::Call {
                            method,
                            arguments: operands.collect(),
                            result: (pushes == 1).then_some(first),
                        };
                        (op, (invoke == Invoke::Static).then_some(method.class))
                    } else {
                        (Op::Other, None)
                    }
                }
                _ => (Op::Other, None),
            };
        let culprit = initialized.and_then(|class| self.linkage.culprit(class.id()));
        Ok(culprit.map_or(Ok(op), |culprit| Err(self.linkage.throws(culprit))))
    }
}
