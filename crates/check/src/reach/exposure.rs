use parentage_base::{Throwable, Throwables};

/// How the entry points reach a piece of code, over all paths to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Exposure {
    is_reached: bool,
    /// Some path passes no probe that fails.
    is_possible: bool,
    /// The errors that some such path has no handler for.
    uncaught: Throwables,
}

impl Exposure {
    pub(crate) const UNREACHED: Self =
        Self { is_reached: false, is_possible: false, uncaught: Throwables::NONE };
    pub(crate) const FULL: Self =
        Self { is_reached: true, is_possible: true, uncaught: Throwables::ALL };

    pub(crate) fn is_reached(self) -> bool {
        self.is_reached
    }

    pub(crate) fn is_possible(self) -> bool {
        self.is_possible
    }

    /// Whether it is reached, but every path passes a probe that fails.
    pub(crate) fn is_skipped(self) -> bool {
        self.is_reached && !self.is_possible
    }

    pub(crate) fn lets_through(self, error: Throwable) -> bool {
        self.uncaught.contains(error)
    }

    pub(crate) fn under_handlers(self, caught: Throwables) -> Self {
        Self { uncaught: self.uncaught - caught, ..self }
    }

    pub(crate) fn behind_failed_probe(self) -> Self {
        Self { is_reached: self.is_reached, ..Self::UNREACHED }
    }

    /// What is left once the handlers on the way no longer stand.
    pub(crate) fn without_handlers(self) -> Self {
        if self.is_possible { Self::FULL } else { self }
    }

    /// The exposure of code that runs only if both do.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            is_reached: self.is_reached && other.is_reached,
            is_possible: self.is_possible && other.is_possible,
            uncaught: self.uncaught & other.uncaught,
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            is_reached: self.is_reached || other.is_reached,
            is_possible: self.is_possible || other.is_possible,
            uncaught: self.uncaught | other.uncaught,
        }
    }

    /// Adds a path, and says whether it tells anything new.
    pub(crate) fn widen(&mut self, other: Self) -> bool {
        let before = std::mem::replace(self, self.or(other));
        before != *self
    }
}
