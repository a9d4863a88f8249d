//! Collects instructions, and turns labels into places.

use crate::{Function, Instruction, Op, Register};

/// Stands in for a place until [`Builder::finish`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label(pub u32);

#[derive(Default)]
pub(crate) struct Builder {
    pub function: Function,
    /// The origin of what is emitted next.
    pub pc: u32,
    places: Vec<Option<u32>>,
    block_start: u32,
}

impl Builder {
    pub(crate) fn here(&self) -> u32 {
        self.function.instructions.len() as u32
    }

    pub(crate) fn label(&mut self) -> Label {
        self.places.push(None);
        Label(self.places.len() as u32 - 1)
    }

    pub(crate) fn bind(&mut self, label: Label) {
        self.block_start = self.here();
        self.places[label.0 as usize] = Some(self.block_start);
    }

    pub(crate) fn is_bound(&self, label: Label) -> bool {
        self.places[label.0 as usize].is_some()
    }

    pub(crate) fn emit(&mut self, instruction: Instruction) {
        self.function.instructions.push(Instruction { pc: self.pc, ..instruction });
    }

    /// Copies registers, each pair being a target and its source, two to an instruction.
    pub(crate) fn emit_moves(&mut self, moves: &[(Register, Register)]) {
        for pair in moves.chunks(2) {
            let (a, b) = pair[0];
            self.emit(match pair.get(1) {
                Some(&(c, x)) => {
                    Instruction { op: Op::Move2, a, b, c, x: x.into(), ..Instruction::default() }
                }
                None => Instruction { op: Op::Move, a, b, ..Instruction::default() },
            });
        }
    }

    /// The last instruction, if every path to here has just run it.
    pub(crate) fn last(&mut self) -> Option<&mut Instruction> {
        self.function.instructions[self.block_start as usize..].last_mut()
    }

    pub(crate) fn finish(mut self) -> Function {
        let place = |label: u32| self.places[label as usize].unwrap_or_default();
        for (here, instruction) in (0..).zip(&mut self.function.instructions) {
            if instruction.op.is_branch() {
                instruction.index = place(instruction.index);
            } else if instruction.op == Op::Switch {
                let switch = &mut self.function.switches[instruction.index as usize];
                let cases = switch.cases.iter_mut().map(|(_, target)| target);
                for target in cases.chain([&mut switch.default]) {
                    *target = place(*target as u32) as i32 - here;
                }
            }
        }
        for handler in &mut self.function.handlers {
            handler.target = place(handler.target);
        }
        self.function
    }
}
