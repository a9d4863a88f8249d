//! The class-file format (JVMS 4), with the format checks that HotSpot makes.
//!
//! [`ClassFile::parse`] gives the verdict of `ClassLoader.defineClass` as far as it depends on the
//! one file. What it returns borrows the bytes, and decodes attributes and instructions on demand.
//! No accessor panics, whatever the bytes were.
//!
//! Internal to `parentage`: nothing here is a stable interface.

#[cfg(feature = "assembler")]
pub mod assembler;

mod annotation;
mod attribute;
mod class;
mod code;
mod declaration;
mod error;
mod instruction;
mod module;
mod opcode;
mod parse;
mod pool;
mod reader;
mod reflection;
mod rename;
mod set;

pub use annotation::{Annotation, ElementValue, TypedAnnotation};
pub use attribute::{Attribute, AttributeKind, Attributes, Place};
pub use class::{BootstrapMethod, ClassFile, FieldInfo, MethodInfo};
pub use code::{Code, Handler, LocalVariable};
pub use error::{Described, Fault, FormatError, IndexRole, VersionProblem};
pub use instruction::{
    BadInstruction, BadInstructionCause, ConstantUsers, Instruction, Instructions, Switch,
};
pub use module::{ModuleDescriptor, ModuleError, PackageGrant, Provides, Requires};
pub use opcode::Opcode;
pub use parse::ParseOptions;
pub use pool::{Constant, ConstantPool, DynamicRef, MemberKind, MemberRef, ReferenceKind, Tag};
pub use reflection::{InnerClass, RecordComponent};
