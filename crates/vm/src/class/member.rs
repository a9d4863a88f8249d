//! Fields and methods at run time.

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, fence};

use once_cell::race::OnceBox;
use parentage_base::Member;
use parentage_classfile::{FieldInfo, MethodInfo};

use super::handle;
use crate::interpreter::{Code, Instruction};
use crate::prelude::*;

handle!(Field => FieldData);
handle!(Method => MethodData);

pub(crate) struct FieldData {
    pub class: Class,
    pub index: u32,
    /// In an instance or, for a static field, in the mirror.
    pub offset: u32,
    pub kind: Kind,
    pub flags: AccessFlags,
    /// The mirror of its class, which spares a static access a load.
    pub statics: Object,
}

impl Field {
    pub(super) fn of(data: &FieldData) -> Self {
        Self(data.into())
    }

    pub(crate) fn signature(self) -> Signature<'static> {
        self.class.data().declaration.field(self.index).signature
    }

    pub(crate) fn name(self) -> &'static [u8] {
        self.signature().name
    }

    pub(crate) fn info(self) -> Option<&'static FieldInfo<'static>> {
        self.class.attributes_file()?.fields().get(self.index as usize)
    }

    #[inline]
    pub(crate) fn is_volatile(self) -> bool {
        self.flags.contains(AccessFlags::VOLATILE)
    }

    /// Whether not even reflection may write it.
    pub(crate) fn is_trusted_final(self) -> bool {
        let class = self.class;
        self.flags.is_final()
            && (self.flags.is_static() || class.traits.is_hidden || class.is_record())
    }

    #[inline]
    pub(crate) fn get(self, holder: Object) -> Value {
        holder.load(self.kind, self.offset as usize)
    }

    #[inline]
    pub(crate) fn set(self, holder: Object, value: Value) {
        holder.store(self.kind, self.offset as usize, value);
        if self.is_volatile() {
            fence(SeqCst);
        }
    }
}

impl From<parentage_link::Field<Class>> for Field {
    fn from(field: parentage_link::Field<Class>) -> Self {
        Self::of(&field.class.fields[field.index as usize])
    }
}

pub(crate) struct MethodData {
    /// Where a call starts: in its code, or at a stub.
    pub entry: AtomicPtr<Instruction>,
    pub class: Class,
    pub index: u32,
    /// Its place among the methods of its class and that class's superclasses.
    pub slot: u32,
    pub flags: AccessFlags,
    pub code: OnceBox<Code>,
    /// The C function or the builtin that implements it, once it is bound.
    pub function: AtomicPtr<()>,
    marks: OnceLock<Marks>,
}

bitflags::bitflags! {
    /// What the JDK's own annotations tell the machine about a method.
    #[derive(Clone, Copy)]
    pub(crate) struct Marks: u8 {
        const CALLER_SENSITIVE = 1;
        /// Left out of stack traces.
        const HIDDEN = 2;
        const LAMBDA_FORM = 4;
    }
}

impl MethodData {
    pub(super) fn new(class: Class, index: u32, slot: u32, member: Member<'_>) -> Self {
        let entry = AtomicPtr::new(Instruction::ENTER.as_ptr());
        let (code, function, marks) = Default::default();
        Self { entry, class, index, slot, flags: member.flags, code, function, marks }
    }
}

impl Method {
    #[inline]
    pub(super) fn of(data: &MethodData) -> Self {
        Self(data.into())
    }

    pub(crate) fn to_link(self) -> parentage_link::Method<Class> {
        parentage_link::Method { class: self.class, index: self.index }
    }

    #[inline]
    pub(crate) fn signature(self) -> Signature<'static> {
        self.class.data().declaration.method(self.index).signature
    }

    pub(crate) fn name(self) -> &'static [u8] {
        self.signature().name
    }

    pub(crate) fn is_constructor(self) -> bool {
        self.name() == name::INIT
    }

    pub(crate) fn descriptor(self) -> MethodDescriptor<'static> {
        MethodDescriptor(self.signature().descriptor)
    }

    pub(crate) fn info(self) -> Option<&'static MethodInfo<'static>> {
        self.class.attributes_file()?.methods().get(self.index as usize)
    }

    pub(crate) fn line_of(self, pc: u32) -> Option<u32> {
        match self.class.dex() {
            Some(dex) => dex.method(self.index).code?.line_of(pc),
            None => self.info()?.code?.line_of(pc).map(u32::from),
        }
    }

    /// The kinds of its arguments, with the receiver if it has one.
    #[inline]
    pub(crate) fn arguments(self) -> impl Iterator<Item = Kind> {
        let receiver = (!self.flags.is_static()).then_some(Kind::Reference);
        receiver.into_iter().chain(self.descriptor().parameters().map(Kind::of))
    }

    pub(crate) fn result(self) -> Kind {
        Kind::of(self.descriptor().result())
    }

    /// Whether a virtual call can only ever select this method.
    pub(crate) fn is_final(self) -> bool {
        self.flags.is_final() || self.class.flags().is_final() || !self.to_link().is_virtual()
    }

    pub(crate) fn marks(self) -> Marks {
        *self.marks.get_or_init(|| {
            let privileged = self.class.file().filter(|_| self.class.loader.is_privileged());
            let annotations = privileged.and_then(|file| Some((file, self.info()?))).into_iter();
            let marks = annotations.flat_map(|(file, it)| file.annotation_types_in(it.attributes));
            let marks = marks.map(|annotation| match annotation {
                it if it == jdk::caller_sensitive::CLASS.name() => Marks::CALLER_SENSITIVE,
                it if it == jdk::hidden::CLASS.name() => Marks::HIDDEN,
                it if it == jdk::compiled_lambda_form::CLASS.name() => Marks::LAMBDA_FORM,
                _ => Marks::empty(),
            });
            marks.chain(self.class.traits.is_hidden.then_some(Marks::HIDDEN)).collect()
        })
    }
}

impl From<parentage_link::Method<Class>> for Method {
    fn from(method: parentage_link::Method<Class>) -> Self {
        Self::of(&method.class.methods[method.index as usize])
    }
}
