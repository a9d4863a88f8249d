//! Writes dex files, for tests. It writes what it is told, so it can write invalid ones too.
//!
//! ```
//! use parentage_base::AccessFlags;
//! use parentage_dex::assembler::{Class, Code, DexWriter, Ref, Value};
//! use parentage_dex::{Checks, DexFile, Opcode::*};
//!
//! let code = Code::new(1)
//!     .refer(ConstString, 0, Ref::string("hello"))
//!     .invoke(InvokeStatic, &[0], Ref::method("p/Log", "say", "(Ljava/lang/String;)V"))
//!     .op(ReturnVoid, 0);
//! let class = Class::new("p/A")
//!     .constant(AccessFlags::FINAL, "SIZE", "I", Value::Int(3))
//!     .method(AccessFlags::STATIC, "greet", "()V", code);
//! let files = DexFile::parse(DexWriter::new(35).class(class).finish(), Checks::All).unwrap();
//! assert_eq!(files[0].classes().next().unwrap().name(), b"p/A");
//! ```

mod pool;
mod write;

use std::ops::Range;

use parentage_base::AccessFlags;

use crate::reader::u32_in;
use crate::{Format, HandleKind, Opcode, header};

#[derive(Clone, Debug)]
pub struct DexWriter {
    version: u16,
    classes: Vec<Class>,
}

impl DexWriter {
    pub fn new(version: u16) -> Self {
        Self { version, classes: Vec::new() }
    }

    /// From version 037, a class must come after its supertypes.
    pub fn class(mut self, class: Class) -> Self {
        self.classes.push(class);
        self
    }

    pub fn finish(self) -> Vec<u8> {
        Self::container(&[self])
    }

    /// Several dex files, of version 041, in one container.
    pub fn container(members: &[Self]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut starts = Vec::new();
        for member in members {
            starts.push(bytes.len());
            bytes.extend(write::file(member, bytes.len() as u32));
        }
        for (member, start) in members.iter().zip(starts) {
            if member.version >= header::CONTAINER_VERSION {
                let size = bytes.len() as u32;
                bytes[start + 0x70..][..4].copy_from_slice(&size.to_le_bytes());
            }
            mend_checksum(&mut bytes[start..]);
        }
        bytes
    }
}

/// Gives the dex file at the start of `bytes` the right checksum, after a test has changed it.
pub fn mend_checksum(bytes: &mut [u8]) {
    let Some(start) = bytes.first_chunk::<36>() else { return };
    let file = bytes.get(..u32_in(start, 32) as usize).unwrap_or(bytes);
    let checksum = header::checksum_of(file);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
}

/// Classes go by their internal names, such as `p/A`.
#[derive(Clone, Debug)]
pub struct Class {
    name: String,
    flags: AccessFlags,
    superclass: Option<String>,
    interfaces: Vec<String>,
    source_file: Option<String>,
    annotations: Vec<Value>,
    members: Vec<Member>,
}

#[derive(Clone, Debug)]
struct Member {
    id: Ref,
    flags: u32,
    /// A static field or a direct method.
    is_in_first_list: bool,
    value: Option<Value>,
    code: Option<Code>,
    annotations: Vec<Value>,
}

impl Class {
    /// A public class that extends `Object`.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            flags: AccessFlags::PUBLIC,
            superclass: (name != "java/lang/Object").then(|| "java/lang/Object".into()),
            interfaces: Vec::new(),
            source_file: None,
            annotations: Vec::new(),
            members: Vec::new(),
        }
    }

    /// A public interface.
    pub fn interface(name: &str) -> Self {
        Self::new(name).flags(AccessFlags::PUBLIC | AccessFlags::INTERFACE | AccessFlags::ABSTRACT)
    }

    pub fn flags(self, flags: AccessFlags) -> Self {
        Self { flags, ..self }
    }

    pub fn extends(self, superclass: &str) -> Self {
        Self { superclass: Some(superclass.into()), ..self }
    }

    pub fn implements(mut self, interface: &str) -> Self {
        self.interfaces.push(interface.into());
        self
    }

    pub fn source_file(self, name: &str) -> Self {
        Self { source_file: Some(name.into()), ..self }
    }

    pub fn field(self, flags: AccessFlags, name: &str, descriptor: &str) -> Self {
        let field = Member::new(Ref::field(&self.name, name, descriptor), flags);
        self.member(field)
    }

    /// A field that is static, besides `flags`, and has an initial value.
    pub fn constant(self, flags: AccessFlags, name: &str, descriptor: &str, value: Value) -> Self {
        let id = Ref::field(&self.name, name, descriptor);
        self.member(Member { value: Some(value), ..Member::new(id, flags | AccessFlags::STATIC) })
    }

    /// `code` is `None` for an abstract or native method.
    pub fn method(
        self,
        flags: AccessFlags,
        name: &str,
        descriptor: &str,
        code: impl Into<Option<Code>>,
    ) -> Self {
        let mut method = Member::new(Ref::method(&self.name, name, descriptor), flags);
        let is_constructor = matches!(name, "<init>" | "<clinit>");
        method.flags |= if is_constructor { crate::class::CONSTRUCTOR } else { 0 };
        method.is_in_first_list |= is_constructor || flags.is_private();
        method.code = code.into().map(|mut code| {
            let parameters = parentage_base::descriptor::MethodDescriptor(descriptor.as_bytes());
            let ins = parameters.parameter_slots() + usize::from(!flags.is_static());
            code.ins.get_or_insert(ins as u16);
            code
        });
        self.member(method)
    }

    /// Puts an annotation that is visible at run time on the last member, or else on the class.
    pub fn annotate(mut self, class: &str, elements: &[(&str, Value)]) -> Self {
        let last = self.members.last_mut().map(|member| &mut member.annotations);
        let elements = elements.iter().map(|(name, value)| (name.to_string(), value.clone()));
        let annotation = Value::Annotation(class.into(), elements.collect());
        last.unwrap_or(&mut self.annotations).push(annotation);
        self
    }

    fn member(mut self, member: Member) -> Self {
        self.members.push(member);
        self
    }
}

impl Member {
    fn new(id: Ref, flags: AccessFlags) -> Self {
        let (flags, is_in_first_list) = (flags.bits().into(), flags.is_static());
        Self { id, flags, is_in_first_list, value: None, code: None, annotations: Vec::new() }
    }
}

/// What an index will stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Ref {
    String(String),
    /// A descriptor.
    Type(String),
    Proto(String),
    /// The class's descriptor, the name, and the member's descriptor.
    Field(String, String, String),
    Method(String, String, String),
    MethodHandle(HandleKind, Box<Ref>),
    CallSite(Vec<Value>),
}

impl Ref {
    pub fn string(text: &str) -> Self {
        Self::String(text.into())
    }

    /// `p/A`, or an array's descriptor.
    pub fn class(name: &str) -> Self {
        Self::Type(descriptor_of(name))
    }

    pub fn proto(descriptor: &str) -> Self {
        Self::Proto(descriptor.into())
    }

    pub fn field(class: &str, name: &str, descriptor: &str) -> Self {
        Self::Field(descriptor_of(class), name.into(), descriptor.into())
    }

    pub fn method(class: &str, name: &str, descriptor: &str) -> Self {
        Self::Method(descriptor_of(class), name.into(), descriptor.into())
    }

    pub fn handle(kind: HandleKind, member: Self) -> Self {
        Self::MethodHandle(kind, Box::new(member))
    }

    /// `bootstrap` is a static method.
    pub fn call_site(bootstrap: Self, name: &str, descriptor: &str, arguments: &[Value]) -> Self {
        let bootstrap = Self::handle(HandleKind::InvokeStatic, bootstrap);
        let fixed = [bootstrap, Self::string(name), Self::proto(descriptor)].map(Value::Ref);
        Self::CallSite([&fixed, arguments].concat())
    }
}

fn descriptor_of(class: &str) -> String {
    if class.starts_with('[') { class.into() } else { format!("L{class};") }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Boolean(bool),
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Null,
    Ref(Ref),
    Array(Vec<Value>),
    /// The class, and the elements.
    Annotation(String, Vec<(String, Value)>),
    /// These very bytes.
    Raw(Vec<u8>),
}

impl Value {
    pub fn string(text: &str) -> Self {
        Self::Ref(Ref::string(text))
    }
}

/// A method's code. `ins` follows from the method's descriptor, and `outs` from the calls.
#[derive(Clone, Debug, Default)]
pub struct Code {
    registers: u16,
    ins: Option<u16>,
    outs: u16,
    units: Vec<u16>,
    /// The units that hold an index.
    references: Vec<(usize, Ref)>,
    tries: Vec<(Range<u32>, Vec<Catch>)>,
    /// Each `pc` at which a line starts, and the line.
    lines: Vec<(u32, u32)>,
}

/// The class caught, if not all, and the handler's `pc`.
type Catch = (Option<Ref>, u32);

impl Code {
    pub fn new(registers: u16) -> Self {
        Self { registers, ..Self::default() }
    }

    pub fn ins(self, ins: u16) -> Self {
        Self { ins: Some(ins), ..self }
    }

    pub fn outs(self, outs: u16) -> Self {
        Self { outs, ..self }
    }

    /// Where the next instruction goes.
    pub fn pc(&self) -> u32 {
        self.units.len() as u32
    }

    pub fn units(mut self, units: &[u16]) -> Self {
        self.units.extend(units);
        self
    }

    /// An instruction's first unit. `operands` is its high byte: `0xAA`, or `0xBA` for two.
    pub fn op(self, opcode: Opcode, operands: u8) -> Self {
        self.units(&[u16::from_le_bytes([opcode as u8, operands])])
    }

    /// One unit that holds an index.
    pub fn index(mut self, target: Ref) -> Self {
        self.references.push((self.units.len(), target));
        self.units(&[0])
    }

    /// A whole instruction with an index, such as `const-string`, `iget` or `new-instance`.
    pub fn refer(self, opcode: Opcode, operands: u8, target: Ref) -> Self {
        let high_half: &[u16] = if opcode.format() == Format::F31c { &[0] } else { &[] };
        self.op(opcode, operands).index(target).units(high_half)
    }

    /// Any `invoke` or `filled-new-array`. After `invoke-polymorphic`, add the prototype's
    /// [`Self::index`].
    pub fn invoke(mut self, opcode: Opcode, registers: &[u16], target: Ref) -> Self {
        let count = registers.len() as u8;
        if opcode.is_invoke() {
            self.outs = self.outs.max(count.into());
        }
        let (operands, last_unit) = if matches!(opcode.format(), Format::F3rc | Format::F4rcc) {
            (count, registers.first().copied().unwrap_or(0))
        } else {
            let list = registers.iter().rev().fold(0, |list, &it| list << 4 | u32::from(it));
            (count << 4 | (list >> 16) as u8, list as u16)
        };
        self.op(opcode, operands).index(target).units(&[last_unit])
    }

    /// Each handler is the class that it catches, or `None` for all, and its `pc`.
    pub fn catch(mut self, covered: Range<u32>, handlers: &[(Option<&str>, u32)]) -> Self {
        let handlers = handlers.iter().map(|&(class, pc)| (class.map(Ref::class), pc));
        self.tries.push((covered, handlers.collect()));
        self
    }

    /// Says that the next instruction starts this line of source.
    pub fn line(mut self, line: u32) -> Self {
        self.lines.push((self.pc(), line));
        self
    }
}
