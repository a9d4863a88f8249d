//! Dex's operations on numbers.

use parentage_dex::{Instruction as Dex, Opcode};

use super::Lowering;
use crate::Op::{self, *};
use crate::{Instruction, Kind, Register};

/// From `neg-int` on. The two `not`s are an `Xor` with -1.
const UNARY: [Op; 21] = [
    INeg, Xor, LNeg, Xor, FNeg, DNeg, Move, LToF, LToD, LToI, LToF, LToD, FToI, FToL, FToD, DToI,
    DToL, DToF, IToB, IToC, IToS,
];

/// From `add-int` on, and again from `add-int/2addr`. The forms with a literal have the first.
const BINARY: [Op; 32] = [
    IAdd, ISub, IMul, IDiv, IRem, And, Or, Xor, IShl, IShr, IUshr, LAdd, LSub, LMul, LDiv, LRem,
    And, Or, Xor, LShl, LShr, LUshr, FAdd, FSub, FMul, FDiv, FRem, DAdd, DSub, DMul, DDiv, DRem,
];

impl Lowering<'_> {
    /// An instruction from `neg-int` to `ushr-int/lit8`.
    pub(super) fn arithmetic(&mut self, instruction: Dex<'_>) {
        let opcode = instruction.opcode;
        let after = |first: Opcode| opcode as usize - first as usize;
        let (a, b) = (self.register(instruction.a()), self.register(instruction.b()));
        match opcode {
            Opcode::NotInt | Opcode::NotLong => self.with_literal(Xor, a, b, -1),
            _ if opcode < Opcode::AddInt => self.compute(UNARY[after(Opcode::NegInt)], a, b, 0),
            _ if opcode < Opcode::AddInt2Addr => {
                self.compute(BINARY[after(Opcode::AddInt)], a, b, self.register(instruction.c()));
            }
            _ if opcode < Opcode::AddIntLit16 => {
                self.compute(BINARY[after(Opcode::AddInt2Addr)], a, a, b)
            }
            _ if opcode < Opcode::AddIntLit8 => {
                self.with_literal(BINARY[after(Opcode::AddIntLit16)], a, b, instruction.literal());
            }
            _ => self.with_literal(BINARY[after(Opcode::AddIntLit8)], a, b, instruction.literal()),
        }
    }

    fn compute(&mut self, op: Op, a: Register, b: Register, c: Register) {
        self.emit(Instruction { a, b, c, ..Instruction::of(op, Kind::Int) });
    }

    /// In these forms, subtraction is from the literal.
    fn with_literal(&mut self, op: Op, a: Register, b: Register, x: i64) {
        if let Some(op) = op.with_constant() {
            return self.emit(Instruction { a, b, x, ..Instruction::of(op, Kind::Int) });
        }
        let literal = self.scratch();
        self.emit(Instruction { a: literal, x, ..Instruction::of(Const, Kind::Int) });
        if op == ISub { self.compute(op, a, literal, b) } else { self.compute(op, a, b, literal) }
    }
}
