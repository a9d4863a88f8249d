//! Links a Java or Android program without running it, and says what will fail and why. This is
//! `parentage check` and `parentage which` as a library.
//!
//! Describe the program's [`Loader`]s, open them as a [`Program`], and ask. A loader's classes may
//! come from files, or from anywhere else as [`Classes`].
//!
//! ```
//! use parentage::{Kind, Loader, Program, Severity};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plugins"))?;
//! let host = Loader::new("host").path("host.dex").path("prices-2.dex");
//! let plugin = Loader::new("shop").parent("host").path("shop.dex");
//! let report = Program::builder(host).loader(plugin).open()?.check()?;
//!
//! let error = &report.findings[0];
//! assert_eq!((error.severity, error.kind), (Severity::Error, Kind::MissingMethod));
//! assert_eq!(error.cause, "shop.dex was not built for prices-2.dex");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature, `cli`, is the command. Depend on this crate with
//! `default-features = false` to build the library alone.

#![warn(missing_docs)]

mod library;

pub use library::error::Error;
pub use library::finding::{Finding, Kind, Location, Phase, Report, Severity, Target};
pub use library::loader::{Classes, Delegation, Loader};
pub use library::lookup::{ClassCopy, CopyStatus, Lookup};
pub use library::program::{Builder, Program};
