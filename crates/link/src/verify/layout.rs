//! Where a method's instructions start, and the static constraints that follow from it (JVMS 4.9.1).

use parentage_classfile::{BadInstruction, BadInstructionCause, Code, Handler, Opcode, Switch};

use super::Strategy;
use super::context::{Context, Outcome};
use super::rejection::{Fault, Flaw};
use super::types::Type;
use crate::Hierarchy;

/// The class-file version from which a switch's padding may hold anything.
const FREE_PADDING_VERSION: u16 = 51;

/// By first byte; zero where that alone does not tell.
static FIXED_LENGTHS: [u8; 256] = {
    let (mut lengths, mut byte) = ([0; 256], 0);
    while let Some(opcode) = Opcode::from_byte(byte) {
        if let Some(length) = opcode.length() {
            lengths[byte as usize] = length as u8;
        }
        byte += 1;
    }
    lengths
};

#[derive(Debug, Default)]
pub(super) struct Layout {
    /// For each byte of code, whether an instruction starts there.
    starts: Vec<bool>,
}

impl Layout {
    pub(super) fn scan(
        &mut self,
        code: &Code<'_>,
        strategy: Strategy,
    ) -> Result<(), BadInstruction> {
        self.starts.clear();
        self.starts.resize(code.bytes.len(), false);
        let mut pc = 0;
        while let Some(&byte) = code.bytes.get(pc) {
            self.starts[pc] = true;
            pc = match usize::from(FIXED_LENGTHS[usize::from(byte)]) {
                length @ 1.. if pc + length <= code.bytes.len() => pc + length,
                _ => measure(code, pc as u32, strategy)?,
            };
        }
        Ok(())
    }

    #[inline]
    pub(super) fn is_instruction(&self, pc: u32) -> bool {
        self.starts.get(pc as usize) == Some(&true)
    }

    /// Whether `start..end` begins with an instruction, and ends with one.
    #[inline]
    pub(super) fn is_range(&self, start: u32, end: u32) -> bool {
        self.is_instruction(start)
            && (end as usize == self.starts.len() || self.is_instruction(end))
    }

    #[inline]
    pub(super) fn check_target(&self, target: i64) -> Result<u32, Flaw> {
        let target = u32::try_from(target).ok().filter(|&pc| self.is_instruction(pc));
        target.ok_or_else(|| Fault::JumpTarget.into())
    }
}

/// Where the instruction at `pc` ends.
#[cold]
fn measure(code: &Code<'_>, pc: u32, strategy: Strategy) -> Result<usize, BadInstruction> {
    let instruction = code.instruction_at(pc)?;
    let end = instruction.next_pc() as usize;
    // Type checking wants a byte after a `lookupswitch`'s count, even when that is zero.
    let is_empty_switch = instruction.switch().is_some_and(|switch| switch.cases().len() == 0);
    if strategy == Strategy::Checking && is_empty_switch && end == code.bytes.len() {
        return Err(BadInstruction { pc, cause: BadInstructionCause::Truncated });
    }
    Ok(end)
}

/// A row of the exception table that has been checked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Catch {
    pub(super) start: u32,
    end: u32,
    pub(super) target: u32,
    pub(super) caught: Type,
}

impl Catch {
    #[inline]
    pub(super) fn covers(self, pc: u32) -> bool {
        (self.start..self.end).contains(&pc)
    }
}

impl<H: Hierarchy> Context<'_, H> {
    /// The JVMS's `handlerIsLegal`, which loads the class that is caught.
    pub(super) fn check_handler(
        &mut self,
        handler: Handler,
        is_assignable: impl Fn(&mut Self, Type, Type) -> Outcome<bool, H>,
    ) -> Outcome<Catch, H> {
        let [start, end, target] = [handler.start, handler.end, handler.target].map(u32::from);
        if !self.layout.is_range(start, end) {
            return Err(Fault::HandlerRange.into());
        }
        if !self.layout.is_instruction(target)
            || target == 0 && self.strategy == Strategy::Inference
        {
            return Err(Fault::HandlerTarget.into());
        }
        self.pc = Some(target);
        let caught = self.class_at(handler.catch_type)?.unwrap_or(Type::THROWABLE);
        if !is_assignable(self, caught, Type::THROWABLE)? {
            return Err(Fault::CatchType.mismatch(caught, Type::THROWABLE).into());
        }
        self.pc = None;
        Ok(Catch { start, end, target, caught })
    }
}

pub(super) fn check_switch(switch: &Switch<'_>, major_version: u16) -> Result<(), Flaw> {
    if major_version < FREE_PADDING_VERSION && switch.padding().iter().any(|&byte| byte != 0) {
        Err(Fault::SwitchPadding.into())
    } else if !switch.keys().is_sorted_by(|earlier, later| earlier < later) {
        Err(Fault::SwitchOrder.into())
    } else {
        Ok(())
    }
}
