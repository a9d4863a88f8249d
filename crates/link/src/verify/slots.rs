//! Storage for a method's frames. A row is never changed once stored, so frames share rows freely.

use std::ops::Range;

use parentage_base::limits::MAX_VERIFIER_SLOTS;

use super::rejection::{Fault, Flaw};

/// A row in [`Slots`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Row {
    start: u32,
    len: u32,
}

impl Row {
    pub(super) const EMPTY: Self = Self { start: 0, len: 0 };

    #[inline]
    pub(super) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(super) fn truncated(self, len: usize) -> Self {
        Self { len: self.len.min(len as u32), ..self }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

#[derive(Debug, Default)]
pub(super) struct Slots<T>(Vec<T>);

impl<T: Copy + Eq> Slots<T> {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn store(&mut self, values: &[T]) -> Result<Row, Flaw> {
        if self.0.len() + values.len() > MAX_VERIFIER_SLOTS {
            return Err(Fault::TooManySlots.into());
        }
        let row = Row { start: self.0.len() as u32, len: values.len() as u32 };
        self.0.extend_from_slice(values);
        Ok(row)
    }

    /// Stores `values`, sharing what it can with `like`.
    #[inline]
    pub(super) fn store_like(&mut self, values: &[T], like: Row) -> Result<Row, Flaw> {
        let agree = values.iter().zip(&self[like]).all(|(new, old)| new == old);
        if agree && values.len() <= like.len() {
            Ok(like.truncated(values.len()))
        } else if agree && like.range().end == self.0.len() {
            let added = self.store(&values[like.len()..])?;
            Ok(Row { start: like.start, len: like.len + added.len })
        } else {
            self.store(values)
        }
    }
}

impl<T> std::ops::Index<Row> for Slots<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: Row) -> &[T] {
        &self.0[row.range()]
    }
}
