use parentage_check::report;

use super::mirror;

/// The answer of [`Program::which`](crate::Program::which).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lookup {
    /// Whether the loader gets what was asked for.
    pub found: bool,
    /// The loaders whose own paths are searched, in order, up to the one that answers.
    pub searched: Vec<String>,
    /// Every copy in the program. If one is loaded, it is the first.
    pub copies: Vec<ClassCopy>,
}

/// One copy of a class or a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassCopy {
    /// What becomes of it.
    pub status: CopyStatus,
    /// The loader on whose path it is.
    pub loader: String,
    /// The path of its jar or folder, or the name of its module or its [`Classes`](crate::Classes).
    pub source: String,
    /// Whether it has the member in question, if there is one.
    pub has_member: Option<bool>,
}

mirror! {
    /// What a loader makes of a [`ClassCopy`].
    CopyStatus {
        /// It gets this copy.
        Loaded,
        /// It would get this copy, but for another.
        Hidden,
        /// It never looks there.
        Unseen,
    }
}

impl Lookup {
    pub(super) fn of(report::Which { found, steps, copies, .. }: report::Which) -> Self {
        Self {
            found,
            searched: steps.into_iter().map(|it| it.loader).collect(),
            copies: copies.into_iter().map(|it| ClassCopy::of(it.copy)).collect(),
        }
    }
}

impl ClassCopy {
    pub(super) fn of(copy: report::ClassCopy) -> Self {
        let report::ClassCopy { status, loader, source, has_member, .. } = copy;
        Self { status: CopyStatus::of(status), loader, source, has_member }
    }
}
