//! The `Code` attribute (JVMS 4.7.3).

use crate::reader::{Reader, Table};
use crate::{Attributes, BadInstruction, Instruction, Instructions};

#[derive(Clone, Copy, Debug, Default)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: &'a [u8],
    pub attributes: Attributes<'a>,
    pub(crate) handlers: Table<'a, 4>,
    pub(crate) stack_map_table: Option<&'a [u8]>,
    pub(crate) line_numbers: Repeated,
    pub(crate) local_variables: Repeated,
}

/// Picks out, without the pool, the attributes of a kind that may repeat.
///
/// Their name's index would do, except that a pool may hold the same name twice.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Repeated {
    name_index: u16,
    /// One bit for each of the first attributes.
    positions: u16,
}

impl Repeated {
    #[inline]
    pub(crate) fn insert(&mut self, position: u16, name_index: u16) {
        self.name_index = name_index;
        self.positions |= 1u16.unbounded_shl(position.into());
    }

    #[inline]
    fn contains(self, position: u32, name_index: u16) -> bool {
        name_index == self.name_index || self.positions.unbounded_shr(position) & 1 == 1
    }
}

/// A row of the exception table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u16,
    /// Exclusive.
    pub end: u16,
    pub target: u16,
    /// The pool index of a class, or 0 to catch everything.
    pub catch_type: u16,
}

/// A row of a `LocalVariableTable` (JVMS 4.7.13).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    pub start: u16,
    pub length: u16,
    pub name_index: u16,
    pub descriptor_index: u16,
    pub slot: u16,
}

impl<'a> Code<'a> {
    #[inline]
    pub fn handlers(&self) -> impl ExactSizeIterator<Item = Handler> + Clone + use<'a> {
        let handler =
            |[start, end, target, catch_type]: [u16; 4]| Handler { start, end, target, catch_type };
        self.handlers.rows().map(handler)
    }

    /// The content of the `StackMapTable`, unchecked. The VM ignores it before version 50.
    #[inline]
    pub fn stack_map_table(&self) -> Option<&'a [u8]> {
        self.stack_map_table
    }

    pub fn local_variables(&self) -> impl Iterator<Item = LocalVariable> + use<'a> {
        self.rows(self.local_variables).map(
            |[start, length, name_index, descriptor_index, slot]| LocalVariable {
                start,
                length,
                name_index,
                descriptor_index,
                slot,
            },
        )
    }

    /// The source line, as a stack trace gives it: that of the first row that starts at `pc`, or
    /// else of the last among the nearest rows before it.
    pub fn line_of(&self, pc: u32) -> Option<u16> {
        let rows = || self.rows(self.line_numbers).map(|[start, line]| (u32::from(start), line));
        let nearest = || rows().filter(|&(start, _)| start < pc).max_by_key(|&(start, _)| start);
        rows().find(|&(start, _)| start == pc).or_else(nearest).map(|(_, line)| line)
    }

    #[inline]
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions::new(self.bytes)
    }

    /// Decodes at `pc`, whether or not an instruction starts there.
    #[inline]
    pub fn instruction_at(&self, pc: u32) -> Result<Instruction<'a>, BadInstruction> {
        Instruction::decode(self.bytes.get(pc as usize..).unwrap_or_default(), pc)
    }

    fn rows<const N: usize>(&self, kind: Repeated) -> impl Iterator<Item = [u16; N]> + use<'a, N> {
        (self.attributes.iter().zip(0..))
            .filter(move |(each, position)| kind.contains(*position, each.name_index))
            .flat_map(|(each, _)| Reader(each.bytes).table().unwrap_or_default().rows())
    }
}
