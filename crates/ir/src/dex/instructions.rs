//! What each instruction of the Dalvik bytecode lowers to.

use parentage_base::descriptor::{FieldType, MethodDescriptor};
use parentage_dex::{
    CallSiteIndex, FieldIndex, Instruction as Dex, MethodIndex, Opcode, Proto, TypeIndex,
};
use smallvec::SmallVec;

use super::{Lowered, Lowering, Trust};
use crate::Kind::{Boolean, Byte, Char, Int, Long, Reference, Short, Void};
use crate::{Instruction, Kind, Op, Register, Switch};

/// The order of the types in each family of gets and of puts.
const FAMILY: [Kind; 7] = [Int, Long, Reference, Boolean, Byte, Char, Short];

impl Lowering<'_> {
    pub(super) fn instruction(&mut self, dex: Dex<'_>) -> Lowered {
        use Opcode::*;
        let opcode = dex.opcode;
        let after = |first: Opcode| opcode as usize - first as usize;
        let within = |first, last| (first..=last).contains(&opcode);
        if opcode.is_invoke() {
            return self.invoke(dex);
        }
        if within(FilledNewArray, FilledNewArrayRange) {
            return self.filled_new_array(dex);
        }
        let [a, b, c] = [dex.a(), dex.b(), dex.c()].map(|number| self.register(number));
        let index = dex.index().unwrap_or_default();
        let of = |op, kind| Instruction { a, b, c, index, ..Instruction::of(op, kind) };
        let instruction = match opcode {
            // What comes before a `move-result` has already put its result in place.
            Nop | MoveResult | MoveResultWide | MoveResultObject => return Ok(()),
            _ if within(Move, MoveObject16) => of(Op::Move, Void),
            MoveException => Instruction { b: self.out.function.exception, ..of(Op::Move, Void) },
            ReturnVoid | ReturnVoidNoBarrier => of(Op::ReturnVoid, Void),
            Return | ReturnWide | ReturnObject => {
                let result = self.dex.proto(self.own.proto).ok_or(self.malformed())?.result();
                self.guard(a, result);
                let kind = Kind::of(MethodDescriptor(self.own.descriptor).result());
                of(if kind.bytes() < 4 { Op::ReturnNarrow } else { Op::Return }, kind)
            }
            _ if within(Const4, ConstWideHigh16) => {
                Instruction { x: dex.literal(), ..of(Op::Const, Int) }
            }
            ConstString | ConstStringJumbo => of(Op::LoadString, Reference),
            ConstClass => of(Op::LoadClass, Reference),
            ConstMethodHandle => of(Op::LoadMethodHandle, Reference),
            ConstMethodType => of(Op::LoadMethodType, Reference),
            MonitorEnter => of(Op::MonitorEnter, Reference),
            MonitorExit => of(Op::MonitorExit, Reference),
            CheckCast => of(Op::CheckCast, Reference),
            InstanceOf => of(Op::InstanceOf, Int),
            NewInstance => of(Op::New, Reference),
            NewArray => of(Op::NewNamedArray, Reference),
            FillArrayData => of(Op::FillArray, Void),
            ArrayLength => {
                self.guard_array(b, Void);
                of(Op::ArrayLength, Int)
            }
            Throw => {
                if self.trust == Trust::Guarded {
                    self.emit(of(Op::GuardThrowable, Reference));
                }
                of(Op::Throw, Reference)
            }
            _ if within(Goto, Goto32) || within(IfEq, IfLez) => self.branch(dex, a, b)?,
            PackedSwitch | SparseSwitch => {
                Instruction { index: self.switch(dex)?, ..of(Op::Switch, Void) }
            }
            _ if within(CmplFloat, CmpLong) => {
                let op = [Op::FCmp, Op::DCmp, Op::LCmp][after(CmplFloat) / 2];
                Instruction { x: [-1, 1][after(CmplFloat) % 2], ..of(op, Int) }
            }
            _ if within(Aget, AputShort) => {
                let kind = FAMILY[after(Aget) % FAMILY.len()];
                self.guard_array(b, kind);
                of(
                    if opcode < Aput { Op::load_element(kind) } else { Op::store_element(kind) },
                    kind,
                )
            }
            _ if within(Iget, SputShort) => {
                let op = [Op::GetField, Op::PutField, Op::GetStatic, Op::PutStatic]
                    [after(Iget) / FAMILY.len()];
                let field = self.dex.field(FieldIndex(index)).ok_or(self.malformed())?;
                if opcode < Sget {
                    self.guard(b, field.class);
                }
                if matches!(op, Op::PutField | Op::PutStatic) {
                    self.guard(a, field.field_type);
                }
                of(op, Kind::of(FieldType(field.descriptor)))
            }
            _ if within(NegInt, UshrIntLit8) => {
                self.arithmetic(dex);
                return Ok(());
            }
            _ => return Err(self.malformed()),
        };
        self.emit(instruction);
        Ok(())
    }

    fn guard(&mut self, a: Register, class: TypeIndex) {
        if self.trust == Trust::Guarded {
            self.require(a, class);
        }
    }

    fn require(&mut self, a: Register, class: TypeIndex) {
        if self.dex.class_name(class).is_some() {
            self.emit(Instruction { a, index: class.0, ..Instruction::of(Op::Guard, Reference) });
        }
    }

    fn guard_array(&mut self, a: Register, element: Kind) {
        if self.trust == Trust::Guarded {
            self.emit(Instruction { a, ..Instruction::of(Op::GuardArray, element) });
        }
    }

    fn branch(&self, dex: Dex<'_>, a: Register, b: Register) -> Lowered<Instruction> {
        let index = self.labels[&dex.targets().next().ok_or(self.malformed())?].0;
        let relation = |first: Opcode| dex.opcode as usize - first as usize;
        let branch = match dex.opcode {
            opcode if opcode < Opcode::IfEq => Instruction::of(Op::Goto, Void),
            opcode if opcode < Opcode::IfEqz => {
                Instruction::comparing(relation(Opcode::IfEq), a, b)
            }
            _ => Instruction::comparing_with_constant(relation(Opcode::IfEqz), a, 0),
        };
        Ok(Instruction { index, ..branch })
    }

    /// Returns the index of the table. With no case, control falls to the next instruction.
    fn switch(&mut self, dex: Dex<'_>) -> Lowered<u32> {
        let payload = dex.switch_payload().ok_or(self.malformed())?;
        let mut cases: Box<[_]> =
            payload.keys().zip(dex.targets().map(|it| self.labels[&it].0 as i32)).collect();
        cases.sort_by_key(|&(key, _)| key);
        let default = self.labels.entry(dex.next_pc()).or_insert_with(|| self.out.label()).0 as i32;
        self.out.function.switches.push(Switch { cases, default });
        Ok(self.out.function.switches.len() as u32 - 1)
    }

    /// The register of the `move-result` that follows, if one does.
    fn destination(&self, dex: Dex<'_>) -> Option<Register> {
        let next = self.code.instruction_at(dex.next_pc()).ok()?;
        (Opcode::MoveResult..=Opcode::MoveResultObject)
            .contains(&next.opcode)
            .then(|| self.register(next.a()))
    }

    fn filled_new_array(&mut self, dex: Dex<'_>) -> Lowered {
        let (index, array, number) =
            (dex.index().unwrap_or_default(), self.scratch(), self.scratch() + 1);
        let descriptor = self.dex.type_descriptor(TypeIndex(index)).and_then(|it| it.get(1..));
        let kind = Kind::of(FieldType(descriptor.ok_or(self.malformed())?));
        let count =
            |x: usize| Instruction { a: number, x: x as i64, ..Instruction::of(Op::Const, Int) };
        self.emit(count(dex.arguments().len()));
        self.emit(Instruction {
            a: array,
            b: number,
            index,
            ..Instruction::of(Op::NewNamedArray, Reference)
        });
        for (place, element) in dex.arguments().enumerate() {
            let a = self.register(element);
            self.emit(count(place));
            self.emit(Instruction {
                a,
                b: array,
                c: number,
                ..Instruction::of(Op::store_element(kind), kind)
            });
        }
        if let Some(a) = self.destination(dex) {
            self.emit(Instruction { a, b: array, ..Instruction::of(Op::Move, Void) });
        }
        Ok(())
    }

    fn invoke(&mut self, dex: Dex<'_>) -> Lowered {
        use Opcode::*;
        let mut index = dex.index().unwrap_or_default();
        let op = match dex.opcode {
            InvokeVirtual | InvokeVirtualRange => Op::InvokeVirtual,
            InvokeSuper | InvokeSuperRange => Op::InvokeSuper,
            InvokeDirect | InvokeDirectRange => Op::InvokeDirect,
            InvokeStatic | InvokeStaticRange => Op::InvokeStatic,
            InvokeInterface | InvokeInterfaceRange => Op::InvokeInterface,
            InvokePolymorphic | InvokePolymorphicRange => Op::InvokePolymorphic,
            InvokeCustom | InvokeCustomRange => Op::InvokeDynamic,
            _ => return Err(self.malformed()),
        };
        let (receiver, proto) = if op == Op::InvokeDynamic {
            (None, self.dex.call_site(CallSiteIndex(index)).ok_or(self.malformed())?.proto)
        } else {
            let method = self.dex.method(MethodIndex(index)).ok_or(self.malformed())?;
            index |= dex.proto_index().map_or(0, |proto| proto.0 << 16);
            (
                (op != Op::InvokeStatic).then_some(method.class),
                dex.proto_index().unwrap_or(method.proto),
            )
        };
        let proto = self.dex.proto(proto).ok_or(self.malformed())?;
        let b = self.first_argument();
        let first = self.pass_arguments(dex, op, receiver, proto)?;
        let kind = Kind::of(MethodDescriptor(proto.descriptor()).result());
        let a = self.destination(dex).unwrap_or(b);
        self.emit(Instruction { a, b, c: first.unwrap_or(b), index, ..Instruction::of(op, kind) });
        Ok(())
    }

    /// Copies all the arguments but the first, whose register it returns.
    fn pass_arguments(
        &mut self,
        dex: Dex<'_>,
        op: Op,
        receiver: Option<TypeIndex>,
        proto: Proto<'_>,
    ) -> Lowered<Option<Register>> {
        let registers: SmallVec<[_; 8]> = dex.arguments().map(|it| self.register(it)).collect();
        let (base, mut offset) = (self.first_argument(), 0);
        let mut moves = SmallVec::<[_; 8]>::new();
        for class in receiver.into_iter().chain(proto.parameters()) {
            let source = *registers.get(offset).ok_or(self.malformed())?;
            match op {
                // The verifier leaves this receiver unchecked if the call seems bound to fail.
                Op::InvokeSuper if offset == 0 => self.require(source, self.class),
                _ => self.guard(source, class),
            }
            moves.extend((offset > 0).then_some((base + offset as Register, source)));
            offset += FieldType(self.dex.type_descriptor(class).unwrap_or_default()).slots();
        }
        let needed = &mut self.out.function.registers;
        *needed = (*needed).max(usize::from(base) + offset + 1);
        self.out.emit_moves(&moves);
        Ok(registers.first().copied())
    }
}
