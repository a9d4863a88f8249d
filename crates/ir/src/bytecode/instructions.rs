//! What each instruction of JVMS 6.5 lowers to.

use parentage_base::descriptor::{FieldType, MethodDescriptor};
use parentage_classfile::{Constant, Instruction as Bytecode, Opcode};

use super::stack::Operand;
use super::{Lowered, Lowering};
use crate::Kind::{Byte, Char, Double, Float, Int, Long, Reference, Short, Void};
use crate::{Instruction, Kind, Op, Register, Switch};

/// The order of the types in each family of loads, stores and array accesses.
const FAMILY: [Kind; 8] = [Int, Long, Float, Double, Reference, Byte, Char, Short];

fn of(op: Op, kind: Kind) -> Instruction {
    Instruction::of(op, kind)
}

impl Lowering<'_> {
    /// Returns whether the next instruction follows this one.
    pub(super) fn instruction(&mut self, bytecode: &Bytecode<'_>) -> Lowered<bool> {
        use Opcode::*;
        let opcode = bytecode.opcode;
        let after = |first: Opcode| opcode as usize - first as usize;
        let within = |first, last| (first..=last).contains(&opcode);
        let variable = bytecode.local().unwrap_or_default();
        if bytecode.local().is_some_and(|it| it >= self.code.max_locals) {
            return Err(self.malformed());
        }
        match opcode {
            Nop => Ok(()),
            _ if within(AconstNull, Sipush) => self.push_literal(bytecode),
            _ if within(Iload, Aload) => self.push(FAMILY[after(Iload)], Operand::In(variable)),
            _ if within(Iload0, Aload3) => {
                self.push(FAMILY[after(Iload0) / 4], Operand::In(variable))
            }
            _ if within(Istore, Astore) => self.store(FAMILY[after(Istore)], variable),
            _ if within(Istore0, Astore3) => self.store(FAMILY[after(Istore0) / 4], variable),
            _ if within(Iaload, Saload) => self.load_element(FAMILY[after(Iaload)]),
            _ if within(Iastore, Sastore) => self.store_element(FAMILY[after(Iastore)]),
            Pop => self.pop_operand(Int).map(drop),
            Pop2 => self.pop_operand(Long).map(drop),
            _ if within(Dup, Dup2X2) => self.duplicate(1 + after(Dup) / 3, after(Dup) % 3),
            Swap => self.swap(),
            Iinc => {
                self.release(variable);
                let x = match *bytecode.bytes() {
                    [_, _, _, _, high, low] => i16::from_be_bytes([high, low]).into(),
                    [.., step] => (step as i8).into(),
                    [] => 0,
                };
                self.out.emit(Instruction {
                    a: variable,
                    b: variable,
                    x,
                    ..of(Op::IAddConst, Int)
                });
                Ok(())
            }
            _ if within(Iadd, Dcmpg) => self.arithmetic(opcode),
            _ if within(Ireturn, Return) => self.leave(),
            Newarray => {
                let element = Kind::of_array_code(bytecode.bytes()[1]).ok_or(self.malformed())?;
                let array = of(Op::NewPrimitiveArray, Reference);
                self.unary(Int, Instruction { index: element as u32, ..array })
            }
            Arraylength => self.unary(Reference, of(Op::ArrayLength, Int)),
            Athrow => self.consume(of(Op::Throw, Reference)),
            Monitorenter => self.consume(of(Op::MonitorEnter, Reference)),
            Monitorexit => self.consume(of(Op::MonitorExit, Reference)),
            _ => match bytecode.pool_index() {
                Some(index) => self.symbolic(bytecode, index),
                None => self.jump(bytecode),
            },
        }?;
        Ok(bytecode.falls_through() && !matches!(opcode, Jsr | JsrW))
    }

    fn push_literal(&mut self, bytecode: &Bytecode<'_>) -> Lowered {
        use Opcode::*;
        let after = |first: Opcode| bytecode.opcode as i8 - first as i8;
        let (kind, value) = match (bytecode.opcode, bytecode.bytes()) {
            (AconstNull, _) => (Reference, 0),
            (Lconst0 | Lconst1, _) => (Long, after(Lconst0).into()),
            (Fconst0 | Fconst1 | Fconst2, _) => (Float, f32::from(after(Fconst0)).to_bits().into()),
            (Dconst0 | Dconst1, _) => (Double, f64::from(after(Dconst0)).to_bits() as i64),
            (Bipush, &[_, byte]) => (Int, (byte as i8).into()),
            (Sipush, &[_, high, low]) => (Int, i16::from_be_bytes([high, low]).into()),
            _ => (Int, after(Iconst0).into()),
        };
        self.push(kind, Operand::Constant(value))
    }

    fn load_element(&mut self, kind: Kind) -> Lowered {
        let op = Op::load_element(kind);
        self.binary([Reference, Int], of(op, kind))
    }

    fn store_element(&mut self, kind: Kind) -> Lowered {
        let op = Op::store_element(kind);
        let (a, c, b) = (self.pop(kind)?, self.pop(Int)?, self.pop(Reference)?);
        self.out.emit(Instruction { a, b, c, ..of(op, kind) });
        Ok(())
    }

    fn arithmetic(&mut self, opcode: Opcode) -> Lowered {
        use Op::*;
        const BY_TYPE: [Op; 24] = [
            IAdd, LAdd, FAdd, DAdd, ISub, LSub, FSub, DSub, IMul, LMul, FMul, DMul, IDiv, LDiv,
            FDiv, DDiv, IRem, LRem, FRem, DRem, INeg, LNeg, FNeg, DNeg,
        ];
        const BITWISE: [Op; 12] =
            [IShl, LShl, IShr, LShr, IUshr, LUshr, And, And, Or, Or, Xor, Xor];
        let place = opcode as usize - Opcode::Iadd as usize;
        let compare = |op, x| Instruction { x, ..of(op, Int) };
        match opcode {
            _ if opcode < Opcode::Ineg => self.combine(BY_TYPE[place], [FAMILY[place % 4]; 2]),
            _ if opcode < Opcode::Ishl => {
                self.unary(FAMILY[place % 4], of(BY_TYPE[place], FAMILY[place % 4]))
            }
            _ if opcode < Opcode::Iand => {
                self.combine(BITWISE[place - 24], [FAMILY[place % 2], Int])
            }
            _ if opcode < Opcode::Iinc => self.combine(BITWISE[place - 24], [FAMILY[place % 2]; 2]),
            Opcode::I2l => self.pop_operand(Int).and_then(|value| self.push(Long, value)),
            Opcode::I2f => self.unary(Int, of(LToF, Float)),
            Opcode::I2d => self.unary(Int, of(LToD, Double)),
            Opcode::L2i => self.unary(Long, of(LToI, Int)),
            Opcode::L2f => self.unary(Long, of(LToF, Float)),
            Opcode::L2d => self.unary(Long, of(LToD, Double)),
            Opcode::F2i => self.unary(Float, of(FToI, Int)),
            Opcode::F2l => self.unary(Float, of(FToL, Long)),
            Opcode::F2d => self.unary(Float, of(FToD, Double)),
            Opcode::D2i => self.unary(Double, of(DToI, Int)),
            Opcode::D2l => self.unary(Double, of(DToL, Long)),
            Opcode::D2f => self.unary(Double, of(DToF, Float)),
            Opcode::I2b => self.unary(Int, of(IToB, Int)),
            Opcode::I2c => self.unary(Int, of(IToC, Int)),
            Opcode::I2s => self.unary(Int, of(IToS, Int)),
            Opcode::Lcmp => self.binary([Long; 2], of(LCmp, Int)),
            Opcode::Fcmpl => self.binary([Float; 2], compare(FCmp, -1)),
            Opcode::Fcmpg => self.binary([Float; 2], compare(FCmp, 1)),
            Opcode::Dcmpl => self.binary([Double; 2], compare(DCmp, -1)),
            _ => self.binary([Double; 2], compare(DCmp, 1)),
        }
    }

    /// A binary operation, in its form with a constant if it has one.
    fn combine(&mut self, op: Op, [left, right]: [Kind; 2]) -> Lowered {
        if let Some(with_constant) = if op == Op::ISub { Op::IAdd } else { op }.with_constant()
            && let Some(x) = self.pop_constant(right)?
        {
            let x = if op == Op::ISub { -x } else { x };
            return self.unary(left, Instruction { x, ..of(with_constant, left) });
        }
        self.binary([left, right], of(op, left))
    }

    fn unary(&mut self, operand: Kind, instruction: Instruction) -> Lowered {
        let b = self.pop(operand)?;
        self.produce(Instruction { b, ..instruction })
    }

    fn binary(&mut self, [left, right]: [Kind; 2], instruction: Instruction) -> Lowered {
        let c = self.pop(right)?;
        self.unary(left, Instruction { c, ..instruction })
    }

    fn consume(&mut self, instruction: Instruction) -> Lowered {
        let a = self.pop(instruction.kind)?;
        self.out.emit(Instruction { a, ..instruction });
        Ok(())
    }

    fn leave(&mut self) -> Lowered {
        let (op, a) = match self.result {
            Void => (Op::ReturnVoid, 0),
            Kind::Boolean | Byte | Char | Short => (Op::ReturnNarrow, self.pop(Int)?),
            kind => (Op::Return, self.pop(kind)?),
        };
        if let Some(a) = self.lock {
            self.out.emit(Instruction { a, ..of(Op::MonitorExit, Reference) });
        }
        self.out.emit(Instruction { a, ..of(op, self.result) });
        Ok(())
    }

    fn symbolic(&mut self, bytecode: &Bytecode<'_>, index: u16) -> Lowered {
        use Opcode::*;
        let of = |op, kind| Instruction { index: index.into(), ..of(op, kind) };
        let constant = self.pool.get(index).ok_or(self.malformed())?;
        let descriptor = match constant {
            Constant::Member(member) => member.descriptor,
            Constant::Dynamic(dynamic) | Constant::InvokeDynamic(dynamic) => dynamic.descriptor,
            _ => b"L",
        };
        let kind = Kind::of(FieldType(descriptor));
        let method = MethodDescriptor(descriptor);
        match bytecode.opcode {
            Ldc | LdcW | Ldc2W => match constant {
                Constant::Integer(value) => self.push(Int, Operand::Constant(value.into())),
                Constant::Float(it) => self.push(Float, Operand::Constant(it.to_bits().into())),
                Constant::Long(value) => self.push(Long, Operand::Constant(value)),
                Constant::Double(it) => self.push(Double, Operand::Constant(it.to_bits() as i64)),
                _ => self.produce(of(Op::LoadConstant, kind)),
            },
            Getstatic => self.produce(of(Op::GetStatic, kind)),
            Putstatic => self.consume(of(Op::PutStatic, kind)),
            Getfield => self.unary(Reference, of(Op::GetField, kind)),
            Putfield => {
                let (a, b) = (self.pop(kind)?, self.pop(Reference)?);
                self.out.emit(Instruction { a, b, ..of(Op::PutField, kind) });
                Ok(())
            }
            Invokevirtual => self.invoke(of(Op::InvokeVirtual, Void), method, 1),
            Invokespecial => self.invoke(of(Op::InvokeSpecial, Void), method, 1),
            Invokeinterface => self.invoke(of(Op::InvokeInterface, Void), method, 1),
            Invokestatic => self.invoke(of(Op::InvokeStatic, Void), method, 0),
            Invokedynamic => self.invoke(of(Op::InvokeDynamic, Void), method, 0),
            New => self.produce(of(Op::New, Reference)),
            Anewarray => self.unary(Int, of(Op::NewArray, Reference)),
            Instanceof => self.unary(Reference, of(Op::InstanceOf, Int)),
            Checkcast => {
                let a = self.pop(Reference)?;
                self.out.emit(Instruction { a, ..of(Op::CheckCast, Reference) });
                self.push(Reference, Operand::In(a))
            }
            _ => {
                let c = Register::from(bytecode.bytes()[3]);
                let depth = self.below(c.into())?;
                self.settle(depth);
                self.stack.truncate(depth);
                self.produce(Instruction { b: self.top(), c, ..of(Op::NewMultiArray, Reference) })
            }
        }
    }

    fn invoke(&mut self, call: Instruction, of: MethodDescriptor<'_>, receivers: usize) -> Lowered {
        let depth = self.below(receivers + of.parameter_slots())?;
        // The call itself copies the first argument, which saves most calls a move.
        let first = match self.stack.get(depth) {
            Some(&Operand::In(register)) => Some(register),
            _ => None,
        };
        self.settle(depth + usize::from(first.is_some()));
        self.stack.truncate(depth);
        let b = self.top();
        self.produce(Instruction { kind: Kind::of(of.result()), b, c: first.unwrap_or(b), ..call })
    }

    fn jump(&mut self, bytecode: &Bytecode<'_>) -> Lowered {
        use Opcode::*;
        let opcode = bytecode.opcode;
        let mut target = bytecode.branch_target().unwrap_or_default() as u32;
        let branch = match opcode {
            Tableswitch | Lookupswitch => return self.switch(bytecode),
            Goto | GotoW => of(Op::Goto, Void),
            Jsr | JsrW => {
                // The address is never read, but the register must not keep an old reference.
                self.produce(of(Op::Const, Int))?;
                self.subroutines.enter(target, bytecode.next_pc(), self.top() - 1);
                of(Op::Goto, Void)
            }
            Ret => {
                self.settle(0);
                let holder = bytecode.local().unwrap_or_default();
                target = self.subroutines.leave(holder).ok_or(self.malformed())?;
                of(Op::Goto, Void)
            }
            Ifnull => self.test(0, Some(0))?,
            Ifnonnull => self.test(1, Some(0))?,
            _ if opcode < IfIcmpeq => self.test(opcode as usize - Ifeq as usize, Some(0))?,
            _ => {
                let constant = self.pop_constant(Int)?;
                self.test((opcode as usize - IfIcmpeq as usize) % 6, constant)?
            }
        };
        self.settle(0);
        let index = self.block_at(target).1.0;
        self.out.emit(Instruction { index, ..branch });
        Ok(())
    }

    /// Pops the operands of a comparison.
    fn test(&mut self, relation: usize, constant: Option<i64>) -> Lowered<Instruction> {
        let last = self.pop(Int)?;
        let is_temporary = last == self.top();
        let [left, right] = match (constant, self.out.last().copied()) {
            (None, _) => [self.pop(Int)?, last],
            (Some(0), Some(Instruction { op: Op::LCmp, a, b, c, .. }))
                if a == last && is_temporary =>
            {
                self.out.function.instructions.pop();
                [b, c]
            }
            (Some(x), _) => return Ok(Instruction::comparing_with_constant(relation, last, x)),
        };
        Ok(Instruction::comparing(relation, left, right))
    }

    fn switch(&mut self, bytecode: &Bytecode<'_>) -> Lowered {
        let (table, a) = (bytecode.switch().ok_or(self.malformed())?, self.pop(Int)?);
        self.spend(table.cases().len())?;
        self.settle(0);
        let mut label = |target: i64| self.block_at(target as u32).1.0 as i32;
        let cases = table.cases().map(|(key, target)| (key, label(target))).collect();
        let switch = Switch { cases, default: label(table.default_target()) };
        let index = self.out.function.switches.len() as u32;
        self.out.function.switches.push(switch);
        self.out.emit(Instruction { a, index, ..of(Op::Switch, Void) });
        Ok(())
    }
}
