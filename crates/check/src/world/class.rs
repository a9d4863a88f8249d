use std::fmt;
use std::hash::{Hash, Hasher};

use parentage_base::{AccessFlags, Declaration, Member, Signature};
use parentage_link::load::Supertypes;
use parentage_program::{LoaderId, SourceId};

use super::{Account, ClassId, Unloadable};
use crate::names::Names;

pub(crate) type Method<'w> = parentage_link::Method<Class<'w>>;
pub(crate) type Field<'w> = parentage_link::Field<Class<'w>>;
pub(crate) type LinkError<'w> = parentage_link::LinkError<Class<'w>, Unloadable>;

/// What it costs to pass a supertype in a search, and to look at a method.
const SUPERTYPE_STEPS: usize = 2;
const METHOD_STEPS: usize = 4;

pub(crate) struct Loaded<'w> {
    pub id: ClassId,
    pub loader: LoaderId,
    pub account: Account<'w>,
    pub flags: AccessFlags,
    /// Whether it ships with the JDK.
    pub is_platform: bool,
    /// Whether its module hides it from the class path.
    pub is_concealed: bool,
    pub depth: u16,
    pub names: Names<'w>,
    pub declaration: &'w Declaration,
    pub supertypes: Supertypes<Class<'w>>,
}

/// A class that has loaded.
#[derive(Clone, Copy)]
pub(crate) struct Class<'w>(pub(super) &'w Loaded<'w>);

impl<'w> Class<'w> {
    pub(crate) fn id(self) -> ClassId {
        self.0.id
    }

    pub(crate) fn source(self) -> SourceId {
        self.0.account.source
    }

    #[inline]
    pub(crate) fn account(self) -> &'w Account<'w> {
        &self.0.account
    }

    pub(crate) fn is_platform(self) -> bool {
        self.0.is_platform
    }

    /// The declaration, for as long as the world lives.
    pub(crate) fn declared(self) -> &'w Declaration {
        self.0.declaration
    }

    pub(crate) fn method(self, index: u32) -> Member<'w> {
        self.0.declaration.method(index)
    }

    /// `lib.Money.of(long)`.
    pub(crate) fn qualify(self, member: Signature<'_>) -> String {
        self.0.names.qualified(self.0.declaration.name(), member)
    }

    pub(crate) fn is_concrete(self) -> bool {
        !self.0.flags.is_interface() && !self.0.flags.is_abstract()
    }
}

impl<'w> parentage_link::Class for Class<'w> {
    type Loader = LoaderId;

    #[inline]
    fn declaration(&self) -> &Declaration {
        self.0.declaration
    }

    fn loader(self) -> LoaderId {
        self.0.loader
    }

    #[inline]
    fn superclass(self) -> Option<Self> {
        self.account().spend(SUPERTYPE_STEPS);
        self.0.supertypes.superclass
    }

    fn interfaces(self) -> impl Iterator<Item = Self> {
        self.account().spend(SUPERTYPE_STEPS * self.0.supertypes.interfaces.len());
        self.0.supertypes.interfaces.iter().copied()
    }

    fn all_interfaces(self) -> impl Iterator<Item = Self> {
        self.account().spend(SUPERTYPE_STEPS * self.0.supertypes.all_interfaces.len());
        self.0.supertypes.all_interfaces.iter().copied()
    }

    fn methods(self) -> impl Iterator<Item = Method<'w>> {
        let count = self.0.declaration.methods().len();
        self.account().spend(METHOD_STEPS * count);
        (0..count as u32).map(move |index| Method { class: self, index })
    }

    fn flags(self) -> AccessFlags {
        self.0.flags
    }
}

impl PartialEq for Class<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Class<'_> {}

impl Hash for Class<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.id.hash(state);
    }
}

/// The name as users write it.
impl fmt::Display for Class<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.names.class(self.0.declaration.name()).fmt(f)
    }
}

/// A method or a field, in half the space of its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MemberId {
    pub class: ClassId,
    pub index: u32,
}

impl From<Method<'_>> for MemberId {
    fn from(method: Method<'_>) -> Self {
        Self { class: method.class.id(), index: method.index }
    }
}

impl From<Field<'_>> for MemberId {
    fn from(field: Field<'_>) -> Self {
        Self { class: field.class.id(), index: field.index }
    }
}
