//! Hard failures. Only ART judges dex code, so each is worded where it is found.

use std::fmt;

use parentage_base::Name;

pub(super) type Verdict<T = ()> = Result<T, HardFault>;

/// What is wrong with a method. It displays as ART's message does after the method and the `pc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HardFault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    types: Option<(Name, Name)>,
    is_limit: bool,
}

impl HardFault {
    /// The class that was found and the one that was expected, if the fault is that they differ.
    pub fn types(&self) -> Option<(Name, Name)> {
        self.0.types.clone()
    }

    /// Whether the verifier gave up at one of its own limits. ART may accept such a class.
    pub fn is_limit(&self) -> bool {
        self.0.is_limit
    }

    #[cold]
    pub(super) fn new(message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details { message: message.to_string(), types: None, is_limit: false }))
    }

    #[cold]
    pub(super) fn past_limit(limit: u64, of: &str) -> Self {
        let mut fault = fault!("Past the limit of {limit} {of}");
        fault.0.is_limit = true;
        fault
    }

    pub(super) fn with_types(mut self, types: Option<(Name, Name)>) -> Self {
        self.0.types = types;
        self
    }

    pub(super) fn followed_by(mut self, more: fmt::Arguments<'_>) -> Self {
        self.0.message += &more.to_string();
        self
    }
}

impl fmt::Display for HardFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

macro_rules! fault {
    ($($message:tt)+) => {
        $crate::verify_dex::HardFault::new(format_args!($($message)+))
    };
}

/// Rejects the class, with this message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify_dex::fault::fault!($($message)+));
        }
    };
}

pub(super) use {fault, require};
