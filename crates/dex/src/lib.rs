//! The dex format, with the format checks that ART makes.
//!
//! [`DexFile::parse`] gives the verdict of ART opening the file. What it returns owns the bytes,
//! and decodes classes, values and instructions on demand. What the instructions say is not checked
//! here: that is the verifier's work. No accessor panics, whatever the bytes were.
//!
//! Names are in modified UTF-8. Items go by their names in "Dalvik executable format".
//!
//! Internal to `parentage`: nothing here is a stable interface.

mod annotation;
mod check;
mod class;
mod code;
mod compare;
mod debug;
mod error;
mod file;
mod header;
mod index;
mod instruction;
mod opcode;
mod reader;
mod reference;
mod value;

pub use annotation::{Annotation, Annotations};
pub use class::{ClassDef, EncodedField, EncodedMethod};
pub use code::{CodeItem, Handler, Handlers, Try};
pub use error::{DexError, Fault, MemberProblem, Quantity, TypeRole};
pub use file::{Checks, DexFile};
pub use header::{Section, is_dex};
pub use index::{
    CallSiteIndex, ClassIndex, FieldIndex, MethodHandleIndex, MethodIndex, ProtoIndex, StringIndex,
    TypeIndex,
};
pub use instruction::{
    Arguments, ArrayPayload, BadInstruction, Instruction, Instructions, Payload, SwitchPayload,
};
pub use opcode::{Format, IndexKind, Opcode};
pub use reference::{
    CallSite, FieldRef, HandleKind, HandleMember, MethodHandle, MethodRef, Proto, TypeList,
};
pub use value::{EncodedAnnotation, EncodedArray, EncodedValue, tag};
