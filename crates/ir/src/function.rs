use parentage_base::descriptor::MethodDescriptor;

use crate::{Kind, Op};

pub type Register = u16;

/// One method's code.
#[derive(Debug, Default)]
pub struct Function {
    pub registers: usize,
    pub instructions: Vec<Instruction>,
    /// The first that covers an instruction and matches the exception catches it.
    pub handlers: Vec<Handler>,
    /// Where a handler finds its exception.
    pub exception: Register,
    pub switches: Vec<Switch>,
    pub(crate) reference_parameters: Vec<Register>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// Of the result, or of the value that is stored or returned.
    pub kind: Kind,
    pub a: Register,
    pub b: Register,
    pub c: Register,
    pub x: i64,
    /// A symbolic reference, a branch's target or a switch's table.
    pub index: u32,
    /// Where it came from in the original code.
    pub pc: u32,
}

impl Instruction {
    pub(crate) fn of(op: Op, kind: Kind) -> Self {
        Self { op, kind, ..Self::default() }
    }

    /// A branch. In both bytecodes, `relation` counts in the order =, ≠, <, ≥, >, ≤.
    pub(crate) fn comparing(relation: usize, left: Register, right: Register) -> Self {
        let op = [Op::IfEq, Op::IfNe, Op::IfLt, Op::IfGe, Op::IfLt, Op::IfGe][relation];
        let (a, b) = if relation < 4 { (left, right) } else { (right, left) };
        Self { op, a, b, ..Self::default() }
    }

    pub(crate) fn comparing_with_constant(relation: usize, a: Register, x: i64) -> Self {
        use Op::*;
        let op = [IfEqConst, IfNeConst, IfLtConst, IfGeConst, IfGtConst, IfLeConst][relation];
        Self { op, a, x, ..Self::default() }
    }
}

pub(crate) fn reference_parameters(
    descriptor: MethodDescriptor<'_>,
    is_static: bool,
) -> Vec<Register> {
    let mut references = if is_static { Vec::new() } else { vec![0] };
    let mut next = references.len();
    for parameter in descriptor.parameters() {
        references.extend(parameter.is_reference().then_some(next as Register));
        next += parameter.slots();
    }
    references
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u32,
    /// Exclusive.
    pub end: u32,
    pub target: u32,
    /// A symbolic reference to a class, unless it catches everything.
    pub catches: Option<u32>,
}

/// Its targets count from the switch itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    /// Sorted by key.
    pub(crate) cases: Box<[(i32, i32)]>,
    pub(crate) default: i32,
}

impl Switch {
    #[inline]
    pub fn distance(&self, key: i32) -> i32 {
        // Where the keys are consecutive, the first guess is right.
        let guess = self.cases.first().map_or(0, |&(low, _)| key.wrapping_sub(low) as u32);
        match self.cases.get(guess as usize) {
            Some(&(found, distance)) if found == key => distance,
            _ => (self.cases.binary_search_by_key(&key, |&(key, _)| key))
                .map_or(self.default, |case| self.cases[case].1),
        }
    }

    pub(crate) fn distances(&self) -> impl Iterator<Item = i32> {
        self.cases.iter().map(|&(_, distance)| distance).chain([self.default])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LowerError {
    #[error("it needs more than 65,535 local variables and stack words together")]
    TooManyRegisters,
    #[error("it grows too large once its subroutines and handlers are laid out")]
    TooLarge,
    /// Only code that was not verified can be.
    #[error("its code is malformed at offset {0}")]
    Malformed(u32),
}
