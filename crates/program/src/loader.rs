use serde::Deserialize;

/// An index into `Program::sources`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u32);

/// An index into `Program::loaders`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoaderId(pub u32);

/// A class loader: whom it asks, and where it looks.
#[derive(Clone, Debug)]
pub struct LoaderSpec {
    pub name: String,
    pub kind: LoaderKind,
    pub parent: Option<LoaderId>,
    pub delegation: Delegation,
    pub path: Vec<PathEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoaderKind {
    Bootstrap,
    /// JDK 8's, which the platform loader replaced.
    Extension,
    Platform,
    Application,
    Custom,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delegation {
    #[default]
    ParentFirst,
    ChildFirst,
}

impl Delegation {
    /// Its name in `loaders.toml` and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::ParentFirst => "parent-first",
            Self::ChildFirst => "child-first",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathEntry {
    pub source: SourceId,
    pub origin: EntryOrigin,
}

/// How a source came to be on a loader's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryOrigin {
    /// It ships with the platform.
    Platform,
    Named,
    /// A folder was listed. We sort a group by name; the real order is the file system's.
    Wildcard {
        group: u32,
    },
    /// A jar's `Class-Path` or index names it.
    Manifest {
        of: SourceId,
    },
}
