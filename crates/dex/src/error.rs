//! Why a dex file is refused.

use std::fmt;

use parentage_base::Name;
use parentage_base::limits::{
    MAX_CONTAINER_MEMBERS, MAX_DESCRIPTOR_BYTES, MAX_DEX_NAME_BYTES, MAX_VALUE_DEPTH,
};

use crate::Section;

/// A refused dex file. Displays as the cause, without the name of the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DexError {
    pub fault: Fault,
    /// The kind of item that holds the fault, and its offset.
    pub item: Option<(Section, u32)>,
}

impl fmt::Display for DexError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.item {
            Some((section, offset)) => write!(f, "{} ({section} at {offset:#x})", self.fault),
            None => self.fault.fmt(f),
        }
    }
}

impl std::error::Error for DexError {}

impl From<Fault> for Box<DexError> {
    #[cold]
    fn from(fault: Fault) -> Self {
        Box::new(DexError { fault, item: None })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("not a dex file: it does not start with the dex magic number")]
    Magic,
    #[error("compact dex is private to the device that made it; use the original dex file")]
    CompactDex,
    #[error("unknown dex version 036: it was skipped, and ART refuses it")]
    Version036,
    #[error("unknown dex version {}: the known ones are 035 and 037 to 041", digits(.0))]
    UnknownVersion([u8; 4]),
    #[error("truncated dex file: it has {actual} bytes, and needs {expected}")]
    Truncated { expected: u64, actual: u64 },
    #[error("the dex file has {actual} bytes, but its header says {stated}")]
    FileSize { stated: u32, actual: u64 },
    #[error("wrong checksum: the header says {stated:08x}, but the contents give {actual:08x}")]
    Checksum { stated: u32, actual: u32 },
    #[error("the header's {field} cannot be {value:#x}")]
    HeaderField { field: &'static str, value: u32 },

    #[error("the map lists the unknown section {0:#06x}")]
    UnknownSection(u16),
    #[error("the map lists {0} twice")]
    RepeatedSection(Section),
    #[error("the map does not list {0}")]
    MissingSection(Section),
    #[error("the map lists {0} with no items")]
    EmptySection(Section),
    #[error("the map and the header disagree about {0}")]
    MapDisagrees(Section),
    #[error("the {0} section overlaps the one before it in the map")]
    Overlap(Section),
    #[error("the {0} section does not fit in the data section")]
    OutsideData(Section),
    #[error("the {0} section runs past the end of the file")]
    PastEnd(Section),
    #[error("padding is not zero")]
    Padding,

    #[error("an item runs past the end of the file")]
    ItemPastEnd,
    #[error("index {index} is out of range: the {table} section has {count} items")]
    BadIndex { table: Section, index: u32, count: u32 },
    #[error("no {expected} starts at offset {offset:#x}")]
    BadOffset { expected: Section, offset: u32 },
    #[error("the {0} cannot be {1}")]
    BadNumber(Quantity, i64),
    #[error("entries are repeated or out of order")]
    OutOfOrder,
    #[error("a string is not modified UTF-8 of the stated length")]
    BadString,

    #[error("invalid type descriptor {0:?}")]
    BadDescriptor(Name),
    #[error("invalid member name {0:?}")]
    BadMemberName(Name),
    #[error("the type {descriptor} cannot be {role}")]
    MisusedType { descriptor: Name, role: TypeRole },
    #[error("the shorty {0:?} does not match its prototype")]
    BadShorty(Name),
    #[error("a call site does not start with a method handle, a name and a method type")]
    BadCallSite,

    #[error("class {0} is defined twice")]
    DefinedTwice(Name),
    #[error("class {class} is not defined after its supertype {supertype}")]
    BeforeSupertype { class: Name, supertype: Name },
    #[error("class {class} lists the interface {interface} twice")]
    RepeatedInterface { class: Name, interface: Name },
    #[error("members are given for class {0}, which the file does not define")]
    UndefinedClass(Name),
    #[error("a member of another class is listed among those of {0}")]
    ForeignMember(Name),
    #[error("the initial values in class {0} do not match its static fields")]
    StaticValues(Name),
    #[error("{class}.{name} {problem} (access flags {flags:#x})")]
    BadMember { class: Name, name: Name, flags: u32, problem: MemberProblem },
    #[error("the hidden-API flags do not match the classes")]
    HiddenApi,

    #[error("the method descriptors pass the limit of {} MiB", MAX_DESCRIPTOR_BYTES >> 20)]
    DescriptorsTooLong,
    #[error("its names and constants pass the limit of {} MiB", MAX_DEX_NAME_BYTES >> 20)]
    NamesTooLong,
    #[error("a value nests deeper than the limit of {MAX_VALUE_DEPTH}")]
    ValueTooDeep,
    #[error("the container passes the limit of {MAX_CONTAINER_MEMBERS} dex files")]
    TooManyMembers,
}

fn digits(version: &[u8]) -> impl fmt::Display {
    version.strip_suffix(b"\0").unwrap_or(version).escape_ascii()
}

/// A number that an item holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Quantity {
    #[error("class's access flags")]
    ClassFlags,
    #[error("kind of a method handle")]
    HandleKind,
    #[error("number of argument registers")]
    Ins,
    #[error("number of outgoing registers")]
    Outs,
    #[error("number of handler lists")]
    HandlerLists,
    #[error("number of handlers in a list")]
    Handlers,
    #[error("address of a handler")]
    HandlerAddress,
    #[error("offset of a try's handlers")]
    HandlersOffset,
    #[error("start of a try")]
    TryStart,
    #[error("end of a try")]
    TryEnd,
    #[error("number of parameter names")]
    ParameterNames,
    #[error("register of a local variable")]
    LocalRegister,
    #[error("visibility of an annotation")]
    Visibility,
    #[error("first byte of an encoded value")]
    ValueTag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeRole {
    #[error("defined as a class")]
    Class,
    #[error("a supertype")]
    Supertype,
    #[error("the class of a member")]
    Owner,
    #[error("the type of a field or parameter")]
    Variable,
}

/// What is wrong with a field or method that a class defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemberProblem {
    #[error("has unknown flags")]
    UnknownFlags,
    #[error("has more than one of public, protected and private")]
    Visibility,
    #[error("is in the wrong list of its class's members")]
    WrongList,
    #[error("is both volatile and final")]
    VolatileAndFinal,
    #[error("has flags that a member of an interface cannot have")]
    InterfaceFlags,
    #[error("has a name that is reserved")]
    ReservedName,
    #[error("has the constructor flag, but is no constructor")]
    NotConstructor,
    #[error("has flags that a constructor cannot have")]
    ConstructorFlags,
    #[error("has a descriptor that a constructor cannot have")]
    ConstructorDescriptor,
    #[error("has flags that an abstract method cannot have")]
    AbstractFlags,
    #[error("has no code, but is neither abstract nor native")]
    MissingCode,
    #[error("has code, but is abstract or native")]
    UnexpectedCode,
}
