//! The public interface. All of it is a promise, so no type of an internal crate shows in it.

pub(crate) mod error;
pub(crate) mod finding;
pub(crate) mod loader;
pub(crate) mod lookup;
pub(crate) mod program;

/// Declares an enum with the variants of one in the internal report, and `of` to convert that.
macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            fn of(internal: parentage_check::report::$name) -> Self {
                match internal {
                    $(parentage_check::report::$name::$variant => Self::$variant,)*
                }
            }
        }

        /// Its name in the JSON report.
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let internal = match self {
                    $(Self::$variant => parentage_check::report::$name::$variant,)*
                };
                serde::Serialize::serialize(&internal, f)
            }
        }
    };
}
use mirror;
