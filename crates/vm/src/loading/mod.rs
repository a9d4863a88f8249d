//! Loading (JVMS 5.3): loaders, the classes that they define and find, and their modules.

mod arrange;
mod boot;
mod constraints;
mod define;
mod linker;
mod loader;
mod modules;
mod registry;

pub(crate) use arrange::install;
pub(crate) use boot::BootPath;
pub(crate) use constraints::Constraints;
pub(crate) use define::Definition;
pub(crate) use linker::Linker;
pub(crate) use loader::Loader;
pub(crate) use modules::{Audience, Module, Named};
pub(crate) use registry::Registry;
