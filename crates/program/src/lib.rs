//! From what the user typed to opened loaders: `java`'s options, the JDK, class paths and
//! `loaders.toml`. This crate decides where each loader looks, and loads no class.
//!
//! Internal to `parentage`: nothing here is a stable interface.

mod argfile;
mod class_path;
mod error;
mod jdk;
mod links;
mod loader;
mod loaders_file;
mod module_loaders;
mod opener;
mod options;
mod platform;
mod program;
mod text_file;
mod unsupported;

pub use error::{LoadersFault, ProgramError};
pub use jdk::{Jdk, JdkOrigin};
pub use loader::{Delegation, EntryOrigin, LoaderId, LoaderKind, LoaderSpec, PathEntry, SourceId};
pub use options::{ALL_UNNAMED, JavaOptions, PackageGrant, ReadGrant};
pub use platform::Platform;
pub use program::{Description, Program};
pub use unsupported::Unsupported;
