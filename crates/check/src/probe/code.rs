//! A method reduced to what matters to a probe: constants, tests, calls and fields, on registers.

use std::ops::Range;

use parentage_base::{Name, Throwable};
use smallvec::SmallVec;

use crate::world::{Class, Field, Method};

pub(super) type Register = usize;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value<'w> {
    /// Nothing has been stored yet.
    Unset,
    /// Zero is also null, as in dex.
    Int(i32),
    /// What `SDK_INT` holds.
    ApiLevel(i32),
    /// A string constant, by its place in [`Texts`].
    Text(u32),
    Class(Class<'w>),
    /// Some other object.
    Object,
    /// A `kotlin.Result` that failed, or that holds a value of which nothing is known.
    Result {
        is_failure: bool,
    },
    Unknown,
}

impl Value<'_> {
    /// What is known of a value that is one of two.
    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, known) | (known, Self::Unset) => known,
            _ if self == other => self,
            _ if self.is_object() && other.is_object() => Self::Object,
            _ => Self::Unknown,
        }
    }

    /// The value as a test against zero or null sees it.
    pub(super) fn number(self) -> Option<i32> {
        match self {
            Self::Int(number) | Self::ApiLevel(number) => Some(number),
            _ => self.is_object().then_some(1),
        }
    }

    /// The numbers that a comparison sees. A level that `SDK_INT` is tested against, and that is
    /// not known, is taken to be above it: the test is there to guard what the device lacks.
    pub(super) fn compared_with(self, other: Self) -> Option<(i32, i32)> {
        match (self, other) {
            (Self::ApiLevel(level), Self::Unknown) => Some((level, i32::MAX)),
            (Self::Unknown, Self::ApiLevel(level)) => Some((i32::MAX, level)),
            _ if self.is_object() || other.is_object() => None,
            _ => self.number().zip(other.number()),
        }
    }

    fn is_object(self) -> bool {
        matches!(self, Self::Text(_) | Self::Class(_) | Self::Object)
    }
}

#[derive(Default)]
pub(super) struct Texts(Vec<Name>);

impl Texts {
    pub(super) fn add<'w>(&mut self, user: Class<'w>, text: &[u8]) -> Value<'w> {
        user.account().keep(text.len());
        self.0.push(text.into());
        Value::Text(self.0.len() as u32 - 1)
    }

    pub(super) fn get(&self, value: Value<'_>) -> Option<&Name> {
        if let Value::Text(index) = value { self.0.get(index as usize) } else { None }
    }
}

pub(super) struct Code<'w> {
    pub registers: usize,
    /// Where the arguments arrive, a slot each, the receiver first.
    pub first_parameter: Register,
    /// In the order of their offsets.
    pub steps: Vec<Step<'w>>,
    pub handlers: Vec<Handler>,
}

pub(super) struct Step<'w> {
    pub pc: u32,
    pub op: Op<'w>,
    /// The step that follows, unless this one always jumps or leaves.
    pub next: Option<usize>,
    pub jumps: SmallVec<[usize; 1]>,
    /// Registers that the step leaves with values of no interest, but for the one that `op` sets.
    pub clobbers: Range<Register>,
}

pub(super) enum Op<'w> {
    Other,
    /// Throws, as its reference does not link.
    Fail(Throwable),
    /// Reads `SDK_INT`.
    ApiLevel(Register),
    Set(Register, Value<'w>),
    Copy {
        to: Register,
        from: Register,
    },
    /// Jumps if `left` stands in the relation to `right`, or else to zero.
    Test {
        relation: Relation,
        left: Register,
        right: Option<Register>,
    },
    /// Takes the jump whose key the register holds, or else goes on.
    Switch {
        on: Register,
        keys: Vec<i32>,
    },
    Call {
        method: Method<'w>,
        arguments: Vec<Register>,
        result: Option<Register>,
    },
    Read {
        field: Field<'w>,
        to: Register,
    },
    Write {
        field: Field<'w>,
        from: Register,
    },
    Return(Option<Register>),
    Throw,
}

#[derive(Clone, Copy)]
pub(super) enum Relation {
    Equal,
    NotEqual,
    Less,
    NotLess,
    Greater,
    NotGreater,
}

impl Relation {
    /// In the order of the `if` instructions.
    pub(super) const ALL: [Self; 6] =
        [Self::Equal, Self::NotEqual, Self::Less, Self::NotLess, Self::Greater, Self::NotGreater];

    pub(super) fn holds(self, left: i32, right: i32) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::NotLess => left >= right,
            Self::Greater => left > right,
            Self::NotGreater => left <= right,
        }
    }
}

pub(super) struct Handler {
    pub pcs: Range<u32>,
    pub step: usize,
    /// `None` catches everything.
    pub catches: Option<Name>,
    /// The register that receives the exception, where the format has one.
    pub exception: Option<Register>,
}
