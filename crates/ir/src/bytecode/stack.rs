//! The operand stack. Each word has a register of its own, but a load or a constant is not copied
//! there until it has to be, so most instructions name their variables directly.

use smallvec::SmallVec;

use super::{Lowered, Lowering};
use crate::{Instruction, Kind, LowerError, Op, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    /// In its own register, in a variable, or in the register of a word further down.
    In(Register),
    Constant(i64),
}

impl Lowering<'_> {
    fn register_of(&self, depth: usize) -> Register {
        self.stack_base.wrapping_add(depth as Register)
    }

    /// The register of the next word to be pushed.
    pub(super) fn top(&self) -> Register {
        self.register_of(self.stack.len())
    }

    pub(super) fn reset_stack(&mut self, depth: usize) {
        self.stack.clear();
        (0..depth).for_each(|_| self.stack.push(Operand::In(self.top())));
    }

    pub(super) fn push(&mut self, kind: Kind, value: Operand) -> Lowered {
        if self.stack.len() + kind.registers() > self.code.max_stack.into() {
            return Err(self.malformed());
        }
        self.stack.extend((kind != Kind::Void).then_some(value));
        self.stack.extend((kind.registers() == 2).then_some(Operand::In(self.top())));
        Ok(())
    }

    /// The depth of the stack without its last `words`.
    pub(super) fn below(&self, words: usize) -> Lowered<usize> {
        self.stack.len().checked_sub(words).ok_or(self.malformed())
    }

    pub(super) fn pop_operand(&mut self, kind: Kind) -> Lowered<Operand> {
        let depth = self.below(kind.registers())?;
        self.stack.drain(depth..).next().ok_or(LowerError::Malformed(self.out.pc))
    }

    pub(super) fn pop(&mut self, kind: Kind) -> Lowered<Register> {
        match self.pop_operand(kind)? {
            Operand::In(register) => Ok(register),
            constant => {
                self.copy(self.top(), constant);
                Ok(self.top())
            }
        }
    }

    /// Pops the last value if it is a constant of 32 bits.
    pub(super) fn pop_constant(&mut self, kind: Kind) -> Lowered<Option<i64>> {
        let depth = self.below(kind.registers())?;
        Ok(match self.stack[depth] {
            Operand::Constant(value) if i32::try_from(value).is_ok() => {
                self.stack.truncate(depth);
                Some(value)
            }
            _ => None,
        })
    }

    /// Emits an instruction, and pushes its result.
    pub(super) fn produce(&mut self, instruction: Instruction) -> Lowered {
        let a = self.top();
        self.subroutines.write(a, None);
        self.out.emit(Instruction { a, ..instruction });
        self.push(instruction.kind, Operand::In(a))
    }

    pub(super) fn store(&mut self, kind: Kind, variable: Register) -> Lowered {
        let value = self.pop_operand(kind)?;
        let (own, is_read) = (self.top(), self.stack.contains(&Operand::In(variable)));
        match self.out.last() {
            // What computed the value can as well put it in the variable.
            Some(last)
                if value == Operand::In(own)
                    && !is_read
                    && last.op > Op::Move2
                    && last.op.has_result()
                    && last.a == own
                    && last.kind != Kind::Void =>
            {
                last.a = variable;
                self.subroutines.write(variable, None);
            }
            _ => {
                self.release(variable);
                self.copy(variable, value);
            }
        }
        Ok(())
    }

    /// Makes it safe to overwrite a variable.
    pub(super) fn release(&mut self, variable: Register) {
        if let Some(reader) = self.stack.iter().position(|&it| it == Operand::In(variable)) {
            self.settle(reader);
        }
    }

    /// Puts each word from `depth` on into its own register.
    pub(super) fn settle(&mut self, depth: usize) {
        let mut moves = SmallVec::<[_; 8]>::new();
        for depth in depth..self.stack.len() {
            let own = self.register_of(depth);
            match std::mem::replace(&mut self.stack[depth], Operand::In(own)) {
                Operand::In(register) if register == own => {}
                Operand::In(source) => {
                    self.subroutines.write(own, Some(source));
                    moves.push((own, source));
                }
                constant => self.copy(own, constant),
            }
        }
        self.out.emit_moves(&moves);
    }

    pub(super) fn copy(&mut self, a: Register, value: Operand) {
        let (op, source, x) = match value {
            Operand::In(source) if source == a => return,
            Operand::In(source) => (Op::Move, Some(source), 0),
            Operand::Constant(x) => (Op::Const, None, x),
        };
        self.subroutines.write(a, source);
        self.out.emit(Instruction { op, a, b: source.unwrap_or(0), x, ..Instruction::default() });
    }

    /// Copies the last `words` to below the `under` words that precede them: the `dup` family.
    pub(super) fn duplicate(&mut self, words: usize, under: usize) -> Lowered {
        let (copied, bottom) = (self.below(words)?, self.below(words + under)?);
        if under == 0 {
            let copies = SmallVec::<[_; 2]>::from_slice(&self.stack[copied..]);
            return copies.into_iter().try_for_each(|copy| self.push(Kind::Int, copy));
        }
        self.settle(bottom);
        let (bottom, top, words) = (self.register_of(bottom), self.top(), words as Register);
        (bottom..top).rev().for_each(|from| self.copy(from + words, Operand::In(from)));
        (0..words).for_each(|word| self.copy(bottom + word, Operand::In(top + word)));
        (0..words).try_for_each(|_| self.push(Kind::Int, Operand::In(self.top())))
    }

    pub(super) fn swap(&mut self) -> Lowered {
        self.settle(self.below(2)?);
        let scratch = self.top();
        for (to, from) in [(0, 1), (1, 2), (2, 0)] {
            self.copy(scratch - to, Operand::In(scratch - from));
        }
        Ok(())
    }
}
