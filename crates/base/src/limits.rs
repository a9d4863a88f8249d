//! Every limit on input. Each is far above anything real; docs/limits.md lists them for users.

/// The most bytes that one class file, manifest or other entry may inflate to.
pub const MAX_ENTRY_BYTES: u64 = 64 << 20;

/// The most entries in one jar or folder.
pub const MAX_ENTRIES: usize = 4_000_000;

/// How deep folders may nest below a class-path entry.
pub const MAX_FOLDER_DEPTH: usize = 128;

/// The most jars and folders on one loader's path, with those that manifests add.
pub const MAX_PATH_ENTRIES: usize = 50_000;

/// The most bytes in an argument file or a `loaders.toml`.
pub const MAX_DESCRIPTION_BYTES: u64 = 16 << 20;

/// The most loaders in a `loaders.toml`.
pub const MAX_LOADERS: usize = 1_000;

/// The longest chain of supertypes above one class.
pub const MAX_HIERARCHY_DEPTH: usize = 1_000;

/// The most type slots that a verifier may copy, compare or merge for one class.
pub const MAX_VERIFIER_STEPS: u64 = 500_000_000;

/// The most type slots that a verifier may hold for the frames of one method.
pub const MAX_VERIFIER_SLOTS: usize = 32_000_000;

/// The stack of a thread that links classes: enough for `MAX_HIERARCHY_DEPTH` nested loads.
pub const LINKER_STACK_BYTES: usize = 32 << 20;
