//! Why a class file is refused, and how HotSpot words it.

use std::fmt;

use parentage_base::{JdkRelease, Name, Throwable, name};

use crate::reader::Truncated;
use crate::{AttributeKind, MemberKind, Place};

/// A refused class file. HotSpot finds every fault before it loads the superclass.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct FormatError {
    pub fault: Fault,
    /// The superinterfaces that HotSpot loads, in this order, before it meets the fault. If one
    /// fails to load or is no interface, that error is thrown instead.
    pub loaded_interfaces: Vec<Name>,
    pub(crate) release: JdkRelease,
}

/// Displays as HotSpot's message without the name of the class.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("Truncated class file")]
    Truncated,
    #[error("Extra bytes at the end of class file")]
    ExtraBytes,
    #[error("Incompatible magic value {0}")]
    Magic(u32),
    #[error("Unsupported class file version {major}.{minor}: {problem}")]
    UnsupportedVersion { major: u16, minor: u16, problem: VersionProblem },

    #[error("Illegal constant pool size 0")]
    EmptyPool,
    #[error("Unknown constant tag {0}")]
    UnknownTag(u8),
    #[error("Class file version does not support constant tag {0}")]
    TagTooNew(u8),
    /// A `Long` or `Double` in the last slot.
    #[error("Invalid constant pool entry {0}")]
    HalfConstant(u16),
    #[error("Illegal UTF8 string in constant pool")]
    IllegalUtf8,
    /// An index that is out of range, or holds the wrong kind of constant.
    #[error("{}", role.describe(*index))]
    BadIndex { index: u16, role: IndexRole },
    #[error("Bad method handle kind at constant pool index {0}")]
    BadHandleKind(u16),
    #[error("Illegal zero length constant pool entry at {0}")]
    EmptyText(u16),
    #[error("Bad method name at constant pool index {0}")]
    BadMethodName(u16),
    #[error("Bad constructor name at constant pool index {0}")]
    BadConstructorName(u16),

    #[error("Illegal class name \"{0}\"")]
    IllegalClassName(Name),
    #[error("Illegal field name \"{0}\"")]
    IllegalFieldName(Name),
    #[error("Illegal method name \"{0}\"")]
    IllegalMethodName(Name),
    #[error("{of} \"{name}\" has illegal signature \"{descriptor}\"")]
    IllegalDescriptor { of: Described, name: Name, descriptor: Name },
    #[error("Class name is empty or contains illegal character in descriptor")]
    IllegalClassInDescriptor,
    #[error("Array type descriptor has more than 255 dimensions")]
    TooManyDimensions,

    #[error("Not a class because access_flag ACC_MODULE is set")]
    IsModule,
    #[error("Illegal class modifiers: 0x{0:X}")]
    ClassFlags(u16),
    #[error("Bad class name")]
    ClassIsArray,
    #[error("wrong name: {found}")]
    WrongName { found: Name },
    #[error("Bad superclass name")]
    SuperclassIsArray,
    #[error("Bad interface name")]
    InterfaceIsArray,
    #[error("Duplicate interface name \"{0}\"")]
    DuplicateInterface(Name),
    #[error("java.lang.Object cannot implement an interface")]
    ObjectHasInterface,
    #[error("Interfaces must have java.lang.Object as superclass")]
    InterfaceHasSuperclass,

    #[error("Illegal field modifiers: 0x{0:X}")]
    FieldFlags(u16),
    #[error("Duplicate field name \"{name}\" with signature \"{}\"", name::dotted(descriptor))]
    DuplicateField { name: Name, descriptor: Name },
    #[error("Inconsistent constant value type")]
    ConstantValueType,
    #[error("Bad string initial value")]
    ConstantValueNotString,
    #[error("Unable to set initial value {0}")]
    ConstantValueOfArray(u16),

    #[error("Method {name} has illegal modifiers: 0x{flags:X}")]
    MethodFlags { name: Name, flags: u16 },
    #[error("Duplicate method name \"{name}\" with signature \"{}\"", name::dotted(descriptor))]
    DuplicateMethod { name: Name, descriptor: Name },
    #[error("Method <clinit> is not static")]
    InitializerNotStatic,
    #[error("Interface cannot have a method named <init>")]
    InterfaceHasConstructor,
    #[error("Too many arguments in method signature")]
    TooManyParameters,

    #[error("Code attribute in native or abstract methods")]
    UnexpectedCode,
    #[error("Absent Code attribute in method that is not native or abstract")]
    AbsentCode,
    #[error("Arguments can't fit into locals")]
    TooFewLocals,
    #[error("Invalid method Code length {0}")]
    CodeLength(u32),
    #[error("Illegal exception table range")]
    HandlerRange,
    #[error("Illegal exception table handler")]
    HandlerTarget,
    #[error("Invalid pc in LineNumberTable")]
    LineNumberStart,
    #[error("Invalid start_pc {start} in {table}")]
    VariableStart { table: AttributeKind, start: u16 },
    #[error("Invalid length {length} in {table}")]
    VariableLength { table: AttributeKind, length: u16 },
    #[error("Invalid index {slot} in {table}")]
    VariableSlot { table: AttributeKind, slot: u16 },
    #[error("Duplicated {table} attribute entry for '{name}'")]
    DuplicateVariable { table: AttributeKind, name: Name },
    #[error("LVTT entry for '{0}' does not match any LVT entry")]
    UnmatchedVariableType(Name),

    #[error("{}", repeated(*kind, *place))]
    RepeatedAttribute { kind: AttributeKind, place: Place },
    #[error("{}", wrong_length(*kind, *place, *length))]
    AttributeLength { kind: AttributeKind, place: Place, length: u32 },
    #[error("Outer class is an array class")]
    OuterClassIsArray,
    #[error("Class is both outer and inner class")]
    OwnOuterClass,
    #[error("Duplicate entry in InnerClasses attribute")]
    DuplicateInnerClass,
    #[error("Conflicting {first} and {second} attributes")]
    ConflictingAttributes { first: AttributeKind, second: AttributeKind },
    #[error("PermittedSubclasses attribute in final class")]
    SealedAndFinal,
    #[error("Missing BootstrapMethods attribute")]
    AbsentBootstrapMethods,
    #[error("Short length on BootstrapMethods")]
    TooFewBootstrapMethods,
    #[error("Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value")]
    BootstrapMethodOverruns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VersionProblem {
    #[error("older than any Java")]
    TooOld,
    #[error("newer than this Java")]
    TooNew,
    #[error("invalid minor version")]
    Minor,
    #[error("preview features of another Java")]
    ForeignPreview,
    #[error("preview features are not enabled")]
    PreviewDisabled,
}

/// What a descriptor belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Described {
    Field,
    Method,
    DynamicConstant,
}

impl fmt::Display for Described {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Field => "Field",
            Self::Method => "Method",
            Self::DynamicConstant => "CONSTANT_Dynamic",
        })
    }
}

/// What an index into the constant pool is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexRole {
    Operand,
    HandleTarget(MemberKind),
    ThisClass,
    Superclass,
    Interface,
    Name(Place),
    Descriptor(Place),
    AttributeName(Place),
    Signature(Place),
    ConstantValue,
    Exception,
    CatchType,
    VariableName(AttributeKind),
    VariableType(AttributeKind),
    SourceFile,
    InnerClass,
    OuterClass,
    InnerName,
    EnclosingClass,
    EnclosingMethod,
    NestHost,
    NestMember,
    PermittedSubclass,
    BootstrapMethod,
    BootstrapArgument,
}

impl IndexRole {
    fn describe(self, index: u16) -> String {
        use Place::{Class, Code, Field, Method, RecordComponent};
        let invalid = |what: &str| format!("Invalid constant pool index {index}{what}");
        let mistyped = |item: &str| format!("{item} {index} has bad constant type");
        let enclosing = |what: &str| format!("Invalid {what} index in EnclosingMethod attribute");
        let at = |what: &str| format!("Invalid {what} attribute at constant pool index {index}");
        match self {
            Self::Operand => invalid(""),
            Self::HandleTarget(kind) => format!("{} {}", invalid(""), not_a(kind)),
            Self::ThisClass => format!("Invalid this class index {index} in constant pool"),
            Self::Superclass => format!("Invalid superclass index {index}"),
            Self::Interface => format!("Interface name has bad constant pool index {index}"),
            Self::Name(Method) => format!("Illegal constant pool index {index} for method name"),
            Self::Name(RecordComponent) => invalid(" for name in Record attribute"),
            Self::Name(_) => invalid(" for field name"),
            Self::Descriptor(Method) => {
                format!("Illegal constant pool index {index} for method signature")
            }
            Self::Descriptor(RecordComponent) => invalid(" for descriptor in Record attribute"),
            Self::Descriptor(_) => invalid(" for field signature"),
            Self::AttributeName(place) => match place {
                Class => format!("Attribute name has bad constant pool index {index}"),
                Field => format!("Invalid field attribute index {index}"),
                Method => format!("Invalid method attribute name index {index}"),
                Code => format!("Invalid code attribute name index {index}"),
                RecordComponent => format!("Invalid Record attribute name index {index}"),
            },
            Self::Signature(Class) => invalid(" in Signature attribute"),
            Self::Signature(_) => at("Signature"),
            Self::ConstantValue => {
                format!("Bad initial value index {index} in ConstantValue attribute")
            }
            Self::Exception => format!("Exception name has bad type at constant pool {index}"),
            Self::CatchType => "Catch type in exception table has bad constant type".into(),
            Self::VariableName(table) => {
                format!("Name index {index} in {table} has bad constant type")
            }
            Self::VariableType(table) => {
                format!("Signature index {index} in {table} has bad constant type")
            }
            Self::SourceFile => at("SourceFile"),
            Self::InnerClass => mistyped("inner_class_info_index"),
            Self::OuterClass => mistyped("outer_class_info_index"),
            Self::InnerName => mistyped("inner_name_index"),
            Self::EnclosingClass if index == 0 => enclosing("class"),
            Self::EnclosingClass => enclosing("or out-of-bounds class"),
            Self::EnclosingMethod => enclosing("or out-of-bounds method"),
            Self::NestHost => mistyped("Nest-host class_info_index"),
            Self::NestMember => mistyped("Nest member class_info_index"),
            Self::PermittedSubclass => mistyped("Permitted subclass class_info_index"),
            Self::BootstrapMethod => mistyped("bootstrap_method_index"),
            Self::BootstrapArgument => mistyped("argument_index"),
        }
    }
}

fn not_a(kind: MemberKind) -> &'static str {
    match kind {
        MemberKind::Field => "(not a field)",
        MemberKind::Method => "(not a method)",
        MemberKind::InterfaceMethod => "(not an interface method)",
    }
}

fn repeated(kind: AttributeKind, place: Place) -> String {
    use AttributeKind::*;
    match (kind, place) {
        (ConstantValue, _) => "Duplicate ConstantValue attribute".into(),
        (Code | Exceptions | MethodParameters, _) | (_, Place::Class | Place::Code) => {
            format!("Multiple {kind} attributes")
        }
        (_, Place::Field) => format!("Multiple {kind} attributes for field"),
        (_, Place::Method) => format!("Multiple {kind} attributes for method"),
        (_, Place::RecordComponent) => format!("Multiple {kind} attributes for Record component"),
    }
}

fn wrong_length(kind: AttributeKind, place: Place, length: u32) -> String {
    use AttributeKind::*;
    match (kind, place) {
        (Code, _) => "Code segment has wrong length".into(),
        (LocalVariableTable | LocalVariableTypeTable, _) => format!("{kind} has wrong length"),
        (LineNumberTable | Exceptions | Record, _) => format!("{kind} attribute has wrong length"),
        (BootstrapMethods, _) if length >= 2 => "Bad length on BootstrapMethods".into(),
        (BootstrapMethods, _) | (Signature, Place::Method) => {
            format!("Invalid {kind} attribute length {length}")
        }
        (Signature, Place::Field) => format!("Wrong size {length} for field's Signature attribute"),
        (Signature | EnclosingMethod, Place::Class) => {
            format!("Wrong {kind} attribute length {length}")
        }
        (Synthetic | Deprecated, Place::Class) => {
            format!("Invalid {kind} classfile attribute length {length}")
        }
        (_, Place::Field) => format!("Invalid {kind} field attribute length {length}"),
        (_, Place::Method) => format!("Invalid {kind} method attribute length {length}"),
        (_, Place::RecordComponent) => {
            format!("Invalid {kind} attribute length {length} in Record component")
        }
        (_, Place::Class | Place::Code) => format!("Wrong {kind} attribute length"),
    }
}

impl FormatError {
    pub fn throws(&self) -> Throwable {
        match self.fault {
            Fault::UnsupportedVersion { .. } => Throwable::UnsupportedClassVersion,
            Fault::WrongName { .. } | Fault::IsModule => Throwable::NoClassDefFound,
            _ => Throwable::ClassFormat,
        }
    }

    /// The message of the error that HotSpot throws when asked for `class_name` (`p/A`).
    pub fn message(&self, class_name: &[u8]) -> String {
        use Fault::*;
        let (fault, class) = (&self.fault, name::text(class_name));
        match fault {
            Truncated => fault.to_string(),
            &UnsupportedVersion { major, minor, problem } => {
                self.version_message(&class, major, minor, problem)
            }
            WrongName { found } if (9..17).contains(&self.release.0) => {
                format!("{found} (wrong name: {class})")
            }
            WrongName { found } => format!("{class} (wrong name: {found})"),
            IsModule => format!("{class} is not a class because access_flag ACC_MODULE is set"),
            UnmatchedVariableType(name) => {
                format!(
                    "LVTT entry for '{name}' in class file {class} does not match any LVT entry"
                )
            }
            BadIndex { index, role: IndexRole::HandleTarget(kind) } => {
                format!(
                    "Invalid constant pool index {index} in class file {class} {}",
                    not_a(*kind)
                )
            }
            ExtraBytes => format!("{fault} {class}"),
            SealedAndFinal => format!("{fault} file {class}"),
            InterfaceHasConstructor => format!("{fault}, class file {class}"),
            EmptyText(_) | IllegalFieldName(_) | IllegalMethodName(_) => {
                format!("{fault} in class {class}")
            }
            AttributeLength { kind: AttributeKind::MethodParameters, .. } => {
                format!("{fault} in class file")
            }
            IllegalClassInDescriptor if !self.release.at_least(9) => format!(
                "Class name contains illegal character '.' in descriptor in class file {class}"
            ),
            IllegalDescriptor { of, name, descriptor } => {
                format!("{of} \"{name}\" in class {class} has illegal signature \"{descriptor}\"")
            }
            ClassFlags(flags) => format!("Illegal class modifiers in class {class}: 0x{flags:X}"),
            FieldFlags(flags) => format!("Illegal field modifiers in class {class}: 0x{flags:X}"),
            MethodFlags { name, flags } => {
                format!("Method {name} in class {class} has illegal modifiers: 0x{flags:X}")
            }
            _ => format!("{fault} in class file {class}"),
        }
    }

    fn version_message(&self, class: &str, major: u16, minor: u16, why: VersionProblem) -> String {
        let version = format!("(class file version {major}.{minor})");
        let newest = self.release.class_version();
        match if self.release.at_least(11) { why } else { VersionProblem::TooNew } {
            VersionProblem::TooNew => format!(
                "{class} has been compiled by a more recent version of the Java Runtime {version}, \
                 this version of the Java Runtime only recognizes class file versions up to \
                 {newest}.0"
            ),
            VersionProblem::TooOld => {
                format!("{class} {version} was compiled with an invalid major version")
            }
            VersionProblem::Minor => {
                format!("{class} {version} was compiled with an invalid non-zero minor version")
            }
            VersionProblem::ForeignPreview => format!(
                "{class} {version} was compiled with preview features that are unsupported. This \
                 version of the Java Runtime only recognizes preview features for class file \
                 version {newest}.65535"
            ),
            VersionProblem::PreviewDisabled => format!(
                "Preview features are not enabled for {class} {version}. Try running with \
                 '--enable-preview'"
            ),
        }
    }
}

impl From<Truncated> for Box<Fault> {
    #[cold]
    fn from(_: Truncated) -> Self {
        Box::new(Fault::Truncated)
    }
}
