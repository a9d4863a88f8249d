//! The static constraints (JVMS 4.9.1), which hold for code that cannot be reached as well.

use parentage_classfile::{Instruction, Opcode};
use smallvec::SmallVec;

use super::{Inferrer, lattice};
use crate::Hierarchy;
use crate::verify::context::Outcome;
use crate::verify::layout::check_switch;
use crate::verify::rejection::Fault;

impl<H: Hierarchy> Inferrer<'_, '_, H> {
    pub(super) fn check_instructions(&mut self) -> Outcome<(), H> {
        for instruction in self.code.instructions() {
            let Ok(instruction) = instruction else { break };
            self.context.pc = Some(instruction.pc);
            self.check_operands(&instruction)?;
        }
        self.context.pc = None;
        Ok(())
    }

    fn check_operands(&mut self, instruction: &Instruction<'_>) -> Outcome<(), H> {
        use Opcode::*;
        let context = &mut *self.context;
        match instruction.opcode {
            Ldc | LdcW | Ldc2W => {
                context.constant_operand(instruction)?;
            }
            Checkcast | Instanceof => {
                context.class_operand(instruction)?;
            }
            New | Newarray | Anewarray | Multianewarray => {
                context.created_type(instruction)?;
            }
            Getstatic | Putstatic => {
                context.field_descriptor_operand(instruction)?;
            }
            Getfield | Putfield => {
                context.field_operand(instruction)?;
            }
            Invokevirtual | Invokestatic | Invokeinterface => {
                context.method_operand(instruction)?;
            }
            Invokespecial => {
                let method = context.method_operand(instruction)?;
                let is_related =
                    method.owner == context.this || context.as_ancestor(method.owner).is_some();
                if !is_related && !method.is_constructor {
                    let fault = Fault::SpecialOfUnrelatedClass;
                    return Err(fault.mismatch(context.this, method.owner).into());
                }
            }
            Invokedynamic => return Err(Fault::Forbidden(Invokedynamic).into()),
            Lload | Lload0 | Lload1 | Lload2 | Lload3 | Dload | Dload0 | Dload1 | Dload2
            | Dload3 | Lstore | Lstore0 | Lstore1 | Lstore2 | Lstore3 | Dstore | Dstore0
            | Dstore1 | Dstore2 | Dstore3 => self.check_local(instruction, 2)?,
            Tableswitch | Lookupswitch => {
                if let Some(switch) = instruction.switch() {
                    check_switch(&switch, context.file.major_version())?;
                }
                for target in instruction.targets() {
                    context.layout.check_target(target)?;
                }
            }
            opcode => {
                if let Some(target) = instruction.branch_target() {
                    let target = context.layout.check_target(target)?;
                    if matches!(opcode, Jsr | JsrW) {
                        self.subroutines.add_call(instruction, target);
                    }
                }
                self.check_local(instruction, 1)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_local(&self, instruction: &Instruction<'_>, width: u32) -> Outcome<(), H> {
        match instruction.local() {
            Some(local) if u32::from(local) + width > self.code.max_locals.into() => {
                Err(Fault::LocalIndex(local).into())
            }
            _ => Ok(()),
        }
    }

    /// HotSpot works through the table from its end.
    pub(super) fn read_handlers(&mut self) -> Outcome<(), H> {
        let handlers: SmallVec<[_; 32]> = self.code.handlers().collect();
        if self.code.max_stack == 0 && !handlers.is_empty() {
            return Err(Fault::StackOverflow.into());
        }
        for &handler in handlers.iter().rev() {
            let handler = self.context.check_handler(handler, lattice::is_assignable)?;
            self.handlers.push((handler, self.slots.store(&[handler.caught])?));
        }
        Ok(())
    }
}
