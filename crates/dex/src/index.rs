//! Indices into a dex file's tables. Any value may occur in code, so every getter checks.

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
    )*};
}

indices! {
    StringIndex,
    TypeIndex,
    ProtoIndex,
    FieldIndex,
    MethodIndex,
    CallSiteIndex,
    MethodHandleIndex,
    /// The place of a class among those that the file defines.
    ClassIndex,
}

/// Stands for a missing superclass or source file.
pub(crate) const NO_INDEX: u32 = u32::MAX;
