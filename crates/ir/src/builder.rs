//! Collects instructions, and turns labels into places.

use crate::{Argument, Arguments, Function, Instruction, Op, Place};

/// Stands in for a place until [`Builder::finish`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label(pub u32);

#[derive(Default)]
pub(crate) struct Builder {
    pub function: Function,
    /// The origin of what is emitted next.
    pub pc: u32,
    places: Vec<Option<Place>>,
    block_start: Place,
}

impl Builder {
    pub(crate) fn here(&self) -> Place {
        self.function.instructions.len() as Place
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

    pub(crate) fn emit(&mut self, op: Op) {
        self.function.instructions.push(Instruction { op, pc: self.pc });
    }

    pub(crate) fn keep_arguments(&mut self, arguments: &[Argument]) -> Arguments {
        let start = self.function.arguments.len() as u32;
        self.function.arguments.extend_from_slice(arguments);
        Arguments { start, count: arguments.len() as u16 }
    }

    /// The last instruction, if every path to here has just run it.
    pub(crate) fn last(&mut self) -> Option<&mut Op> {
        let block = &mut self.function.instructions[self.block_start as usize..];
        block.last_mut().map(|instruction| &mut instruction.op)
    }

    pub(crate) fn finish(mut self) -> Function {
        let resolve = |label: &mut u32| *label = self.places[*label as usize].unwrap_or_default();
        for instruction in &mut self.function.instructions {
            if let Op::If { target, .. } | Op::Goto { target } = &mut instruction.op {
                resolve(target);
            }
        }
        for switch in &mut self.function.switches {
            resolve(&mut switch.default);
            for (_, target) in &mut switch.cases {
                resolve(target);
            }
        }
        for handler in &mut self.function.handlers {
            resolve(&mut handler.target);
        }
        self.function
    }
}
