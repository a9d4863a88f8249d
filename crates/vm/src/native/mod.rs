//! The border with C, both ways: calling native methods, and being called by them.

mod call;
mod convert;
mod entry;
mod library;
mod variadic;

pub(crate) use call::call;
pub(crate) use convert::{As, Ignored, Outcome, Parameter, Raw, Utf, passed};
pub(crate) use entry::{Builtin, BuiltinFunction, Entry, entry, export, refuse};
pub(crate) use library::{Library, bind};
pub(crate) use variadic::{VaList, forward_as_list};
