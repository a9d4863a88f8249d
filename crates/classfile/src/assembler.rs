//! Writes class files, for tests and for reflection on dex. It checks nothing, so that it can write bad ones too.
//!
//! ```
//! use parentage_base::{AccessFlags, JdkRelease};
//! use parentage_classfile::assembler::{Body, ClassWriter};
//! use parentage_classfile::{ClassFile, Opcode, ParseOptions};
//!
//! let mut class = ClassWriter::new("p/A");
//! let body = Body::new(1, 1)
//!     .op(Opcode::Aload0)
//!     .op_u16(Opcode::Invokespecial, class.method_ref("java/lang/Object", "<init>", "()V"))
//!     .op(Opcode::Return);
//! class.method(AccessFlags::PUBLIC, "<init>", "()V").code(body);
//!
//! let bytes = class.finish();
//! let parsed = ClassFile::parse(&bytes, ParseOptions::new(JdkRelease(17))).unwrap();
//! assert_eq!(parsed.methods()[0].code.unwrap().instructions().count(), 3);
//! ```

use std::cell::RefCell;

use hashbrown::HashMap;
use parentage_base::AccessFlags;

use crate::{Opcode, ReferenceKind, Tag};

/// Big-endian 16-bit items.
pub fn words(items: &[u16]) -> Vec<u8> {
    items.iter().flat_map(|item| item.to_be_bytes()).collect()
}

/// A count, and then the rows.
pub fn table<Row: AsRef<[u8]>>(rows: impl IntoIterator<Item = Row>) -> Vec<u8> {
    let rows: Vec<_> = rows.into_iter().collect();
    let count = u16::try_from(rows.len()).expect("a table has at most 65535 rows");
    count.to_be_bytes().iter().chain(rows.iter().flat_map(AsRef::as_ref)).copied().collect()
}

/// Names and descriptors are written as given, so `&str` will do for ASCII and bytes for the rest.
/// Equal constants share one index.
#[derive(Clone, Debug)]
pub struct ClassWriter {
    pool: RefCell<Pool>,
    version: (u16, u16),
    flags: AccessFlags,
    this_class: u16,
    superclass: u16,
    interfaces: Vec<u16>,
    fields: Vec<MemberWriter>,
    methods: Vec<MemberWriter>,
    attributes: Vec<(Vec<u8>, Vec<u8>)>,
    bootstrap_methods: RefCell<Vec<Vec<u8>>>,
}

#[derive(Clone, Debug, Default)]
struct Pool {
    bytes: Vec<u8>,
    slots: u16,
    indices: HashMap<Vec<u8>, u16>,
}

impl ClassWriter {
    /// A public class of version 52 that extends `Object`.
    pub fn new(name: impl AsRef<[u8]>) -> Self {
        let mut class = Self {
            pool: RefCell::default(),
            version: (52, 0),
            flags: AccessFlags::PUBLIC | AccessFlags::SUPER,
            this_class: 0,
            superclass: 0,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: Vec::new(),
            bootstrap_methods: RefCell::default(),
        };
        class.this_class = class.class(name);
        class.superclass("java/lang/Object");
        class
    }

    /// A public interface of version 52.
    pub fn new_interface(name: impl AsRef<[u8]>) -> Self {
        let mut class = Self::new(name);
        class.flags(AccessFlags::PUBLIC | AccessFlags::INTERFACE | AccessFlags::ABSTRACT);
        class
    }

    pub fn version(&mut self, major: u16) -> &mut Self {
        self.version.0 = major;
        self
    }

    pub fn minor_version(&mut self, minor: u16) -> &mut Self {
        self.version.1 = minor;
        self
    }

    pub fn flags(&mut self, flags: AccessFlags) -> &mut Self {
        self.flags = flags;
        self
    }

    pub fn superclass(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.superclass = self.class(name);
        self
    }

    pub fn no_superclass(&mut self) -> &mut Self {
        self.superclass = 0;
        self
    }

    pub fn interface(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.interfaces.push(self.class(name));
        self
    }

    pub fn field(
        &mut self,
        flags: AccessFlags,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> &mut MemberWriter {
        self.fields.push_mut(MemberWriter::new(flags, self.utf8(name), self.utf8(descriptor)))
    }

    /// A method without code, until [`MemberWriter::code`] gives it some.
    pub fn method(
        &mut self,
        flags: AccessFlags,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> &mut MemberWriter {
        self.methods.push_mut(MemberWriter::new(flags, self.utf8(name), self.utf8(descriptor)))
    }

    pub fn attribute(&mut self, name: &str, content: impl AsRef<[u8]>) -> &mut Self {
        self.attributes.push((name.into(), content.as_ref().into()));
        self
    }

    pub fn nest_host(&mut self, host: &str) -> &mut Self {
        self.attribute("NestHost", self.class(host).to_be_bytes())
    }

    pub fn nest_members(&mut self, members: &[&str]) -> &mut Self {
        self.attribute("NestMembers", self.class_table(members))
    }

    pub fn permitted_subclasses(&mut self, subclasses: &[&str]) -> &mut Self {
        self.attribute("PermittedSubclasses", self.class_table(subclasses))
    }

    /// Adds an entry to the `BootstrapMethods` attribute and returns its index there.
    pub fn bootstrap_method(&self, handle: u16, arguments: &[u16]) -> u16 {
        let mut methods = self.bootstrap_methods.borrow_mut();
        methods.push([words(&[handle, arguments.len() as u16]), words(arguments)].concat());
        methods.len() as u16 - 1
    }

    pub fn finish(&self) -> Vec<u8> {
        let mut attributes = self.attributes.clone();
        if let methods @ [_, ..] = &self.bootstrap_methods.borrow()[..] {
            attributes.push(("BootstrapMethods".into(), table(methods)));
        }
        // This comes first because it adds the attributes' names to the pool.
        let after_pool = [
            words(&[self.flags.bits(), self.this_class, self.superclass]),
            table(self.interfaces.iter().map(|index| index.to_be_bytes())),
            table(self.fields.iter().map(|field| self.write_member(field))),
            table(self.methods.iter().map(|method| self.write_member(method))),
            table(self.write_attributes(&attributes)),
        ];
        let pool = self.pool.borrow();
        let header = words(&[0xCAFE, 0xBABE, self.version.1, self.version.0, pool.slots + 1]);
        [header, pool.bytes.clone(), after_pool.concat()].concat()
    }

    fn class_table(&self, names: &[&str]) -> Vec<u8> {
        table(names.iter().map(|name| self.class(name).to_be_bytes()))
    }

    fn write_member(&self, member: &MemberWriter) -> Vec<u8> {
        let code = member.bodies.iter().map(|body| ("Code".into(), self.write_body(body)));
        let attributes: Vec<_> = code.chain(member.attributes.iter().cloned()).collect();
        [words(&member.header), table(self.write_attributes(&attributes))].concat()
    }

    fn write_body(&self, body: &Body) -> Vec<u8> {
        [
            words(&[body.max_stack, body.max_locals]),
            with_length(&body.code),
            table(body.handlers.iter().map(|handler| words(handler))),
            table(self.write_attributes(&body.attributes)),
        ]
        .concat()
    }

    fn write_attributes(&self, attributes: &[(Vec<u8>, Vec<u8>)]) -> impl Iterator<Item = Vec<u8>> {
        attributes.iter().map(|(name, it)| [words(&[self.utf8(name)]), with_length(it)].concat())
    }
}

fn with_length(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// The constant pool. Each of these returns an index.
impl ClassWriter {
    /// Appends a constant even if the pool has an equal one.
    pub fn raw_constant(&self, tag: u8, operands: &[u8]) -> u16 {
        let mut pool = self.pool.borrow_mut();
        let index = pool.slots + 1;
        pool.slots += if tag == Tag::Long as u8 || tag == Tag::Double as u8 { 2 } else { 1 };
        pool.bytes.push(tag);
        pool.bytes.extend(operands);
        index
    }

    pub fn constant(&self, tag: Tag, operands: &[u8]) -> u16 {
        let key = [&[tag as u8], operands].concat();
        let known = self.pool.borrow().indices.get(&key).copied();
        let index = known.unwrap_or_else(|| self.raw_constant(tag as u8, operands));
        self.pool.borrow_mut().indices.insert(key, index);
        index
    }

    pub fn utf8(&self, text: impl AsRef<[u8]>) -> u16 {
        self.constant(Tag::Utf8, &table(text.as_ref().chunks(1)))
    }

    pub fn integer(&self, value: i32) -> u16 {
        self.constant(Tag::Integer, &value.to_be_bytes())
    }

    pub fn float(&self, value: f32) -> u16 {
        self.constant(Tag::Float, &value.to_be_bytes())
    }

    pub fn long(&self, value: i64) -> u16 {
        self.constant(Tag::Long, &value.to_be_bytes())
    }

    pub fn double(&self, value: f64) -> u16 {
        self.constant(Tag::Double, &value.to_be_bytes())
    }

    pub fn class(&self, name: impl AsRef<[u8]>) -> u16 {
        self.named(Tag::Class, name)
    }

    pub fn string(&self, text: impl AsRef<[u8]>) -> u16 {
        self.named(Tag::String, text)
    }

    pub fn method_type(&self, descriptor: impl AsRef<[u8]>) -> u16 {
        self.named(Tag::MethodType, descriptor)
    }

    /// A constant that only points to a `Utf8`, such as a `Module` or a `Package`.
    pub fn named(&self, tag: Tag, text: impl AsRef<[u8]>) -> u16 {
        self.constant(tag, &self.utf8(text).to_be_bytes())
    }

    pub fn name_and_type(&self, name: &str, descriptor: &str) -> u16 {
        self.constant(Tag::NameAndType, &words(&[self.utf8(name), self.utf8(descriptor)]))
    }

    pub fn field_ref(&self, class: &str, name: &str, descriptor: &str) -> u16 {
        self.typed(Tag::Fieldref, self.class(class), name, descriptor)
    }

    pub fn method_ref(&self, class: &str, name: &str, descriptor: &str) -> u16 {
        self.typed(Tag::Methodref, self.class(class), name, descriptor)
    }

    pub fn interface_method_ref(&self, class: &str, name: &str, descriptor: &str) -> u16 {
        self.typed(Tag::InterfaceMethodref, self.class(class), name, descriptor)
    }

    pub fn method_handle(&self, kind: ReferenceKind, reference: u16) -> u16 {
        let [high, low] = reference.to_be_bytes();
        self.constant(Tag::MethodHandle, &[kind as u8, high, low])
    }

    pub fn dynamic(&self, bootstrap: u16, name: &str, descriptor: &str) -> u16 {
        self.typed(Tag::Dynamic, bootstrap, name, descriptor)
    }

    pub fn invoke_dynamic(&self, bootstrap: u16, name: &str, descriptor: &str) -> u16 {
        self.typed(Tag::InvokeDynamic, bootstrap, name, descriptor)
    }

    fn typed(&self, tag: Tag, first: u16, name: &str, descriptor: &str) -> u16 {
        self.constant(tag, &words(&[first, self.name_and_type(name, descriptor)]))
    }
}

/// A field or a method.
#[derive(Clone, Debug)]
pub struct MemberWriter {
    header: [u16; 3],
    bodies: Vec<Body>,
    attributes: Vec<(Vec<u8>, Vec<u8>)>,
}

impl MemberWriter {
    fn new(flags: AccessFlags, name: u16, descriptor: u16) -> Self {
        let header = [flags.bits(), name, descriptor];
        Self { header, bodies: Vec::new(), attributes: Vec::new() }
    }

    pub fn code(&mut self, body: Body) -> &mut Self {
        self.bodies.push(body);
        self
    }

    pub fn attribute(&mut self, name: &str, content: impl AsRef<[u8]>) -> &mut Self {
        self.attributes.push((name.into(), content.as_ref().into()));
        self
    }
}

/// A `Code` attribute.
#[derive(Clone, Debug, Default)]
pub struct Body {
    max_stack: u16,
    max_locals: u16,
    code: Vec<u8>,
    handlers: Vec<[u16; 4]>,
    attributes: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Body {
    pub fn new(max_stack: u16, max_locals: u16) -> Self {
        Self { max_stack, max_locals, ..Self::default() }
    }

    /// Where the next instruction goes.
    pub fn pc(&self) -> u16 {
        self.code.len() as u16
    }

    pub fn bytes(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.code.extend(bytes.as_ref());
        self
    }

    pub fn op(self, opcode: Opcode) -> Self {
        self.bytes([opcode as u8])
    }

    pub fn ops(self, opcodes: &[Opcode]) -> Self {
        opcodes.iter().copied().fold(self, Self::op)
    }

    pub fn op_u8(self, opcode: Opcode, operand: u8) -> Self {
        self.op(opcode).bytes([operand])
    }

    pub fn op_u16(self, opcode: Opcode, operand: u16) -> Self {
        self.op(opcode).bytes(operand.to_be_bytes())
    }

    /// A branch with a 16-bit offset, to the absolute `target`.
    pub fn branch(self, opcode: Opcode, target: u16) -> Self {
        let offset = target.wrapping_sub(self.pc());
        self.op_u16(opcode, offset)
    }

    pub fn handler(mut self, start: u16, end: u16, target: u16, catch_type: u16) -> Self {
        self.handlers.push([start, end, target, catch_type]);
        self
    }

    pub fn attribute(mut self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.attributes.push((name.into(), content.as_ref().into()));
        self
    }
}
