//! A list of classes, each once. Nearly all are short, and need no table.

use hashbrown::HashSet;

use crate::Class;

/// Up to this many, a scan beats a set.
const SCANNED: usize = 64;

pub(crate) struct Distinct<C> {
    list: Vec<C>,
    /// The start of the list, once that is long.
    indexed: Option<HashSet<C>>,
}

impl<C> Default for Distinct<C> {
    fn default() -> Self {
        Self { list: Vec::new(), indexed: None }
    }
}

impl<C: Class> Distinct<C> {
    pub(crate) fn contains(&mut self, class: C) -> bool {
        if self.list.len() < SCANNED {
            return self.list.contains(&class);
        }
        let indexed = self.indexed.get_or_insert_default();
        indexed.extend(self.list[indexed.len()..].iter().copied());
        indexed.contains(&class)
    }

    /// The class must be new.
    pub(crate) fn push(&mut self, class: C) {
        self.list.push(class);
    }

    pub(crate) fn into_vec(self) -> Vec<C> {
        self.list
    }
}

/// The classes must all differ.
impl<C> FromIterator<C> for Distinct<C> {
    fn from_iter<I: IntoIterator<Item = C>>(classes: I) -> Self {
        Self { list: classes.into_iter().collect(), indexed: None }
    }
}
