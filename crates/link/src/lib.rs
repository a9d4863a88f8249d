//! The rules of loading and linking, each written once.
//!
//! The rules own no lock, heap or I/O: they see classes through [`Class`] and load them through
//! [`Hierarchy`]. A function named `lookup_*` never loads; `find_*` and `resolve_*` may.
//!
//! Internal to `parentage`: nothing here is a stable interface.

pub mod lookup;
pub mod verify;

mod hierarchy;
mod profile;

pub use hierarchy::{Class, Field, Hierarchy, Loader, Method, ModuleDenial};
pub use profile::Profile;
