//! The three outcomes of a condition.

use super::Choice;

/// In this order, "and" is the least of two and "or" the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Fails,
    Undecided,
    Holds,
}

impl Outcome {
    pub(super) fn all(outcomes: impl IntoIterator<Item = Self>) -> Self {
        outcomes.into_iter().min().unwrap_or(Self::Holds)
    }

    pub(super) fn any(outcomes: impl IntoIterator<Item = Self>) -> Self {
        outcomes.into_iter().max().unwrap_or(Self::Fails)
    }

    pub(super) fn and(self, other: Self) -> Self {
        self.min(other)
    }

    pub(super) fn or(self, other: Self) -> Self {
        self.max(other)
    }
}

impl std::ops::Not for Outcome {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Fails => Self::Holds,
            Self::Undecided => Self::Undecided,
            Self::Holds => Self::Fails,
        }
    }
}

impl From<bool> for Outcome {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

/// Whether Spring takes a class or a method, with the reason if that is not known.
#[derive(Clone)]
pub(super) enum Verdict {
    Skipped,
    Taken { undecided: Option<Choice> },
}

/// The choice to name for something that hangs on both: the earlier one.
pub(super) fn first_choice(earlier: &Option<Choice>, later: &Option<Choice>) -> Option<Choice> {
    earlier.as_ref().or(later.as_ref()).cloned()
}
