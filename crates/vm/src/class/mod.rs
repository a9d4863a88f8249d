//! A class at run time, and the stages of its life after loading.

mod create;
mod initialize;
mod link;
mod member;
mod select;

use std::fmt;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;

use parentage_base::Declaration;
use parentage_classfile::{ClassFile, FormatError, ParseOptions};
use parentage_heap::SizeClass;

pub(crate) use create::{Origin, Traits};
pub(crate) use member::{Field, Marks, Method};

use crate::prelude::*;
use crate::resolve::Resolutions;
use initialize::Lifecycle;
use member::{FieldData, MethodData};

/// Declares a copyable pointer to metadata, which is valid until its class or loader is unloaded.
macro_rules! handle {
    ($(#[$doc:meta])* $handle:ident => $data:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub(crate) struct $handle(NonNull<$data>);

        // SAFETY: the data is shared, and changes only through atomics and locks.
        unsafe impl Send for $handle {}
        // SAFETY: as above.
        unsafe impl Sync for $handle {}

        impl $handle {
            #[inline]
            pub(crate) fn data(self) -> &'static $data {
                // SAFETY: the crate's rule on roots keeps it alive while a handle is in use.
                unsafe { self.0.as_ref() }
            }

            /// As a number, for a hidden word, an instruction or native code to hold.
            #[inline]
            pub(crate) fn to_word(self) -> Value {
                self.0.as_ptr().into()
            }

            #[inline]
            pub(crate) fn from_word(word: Value) -> Option<Self> {
                NonNull::new(word.pointer()).map(Self)
            }
        }

        impl Deref for $handle {
            type Target = $data;

            #[inline]
            fn deref(&self) -> &$data {
                self.data()
            }
        }
    };
}
pub(crate) use handle;

handle!(
    /// A class, an interface, an array class or a primitive type.
    Class => ClassData
);

pub(crate) struct ClassData {
    pub declaration: Declaration,
    /// A class has one of these two. An array or a primitive has neither.
    pub file: Option<OwnedFile>,
    pub dex: Option<Box<crate::dex::DexClass>>,
    pub loader: Loader,
    /// Its `java.lang.Class`, whose static fields follow those of the instance.
    pub mirror: Object,
    pub traits: Traits,
    pub role: Role,
    pub superclass: Option<Class>,
    pub interfaces: Box<[Class]>,
    /// `Object` first, and this class last.
    superclasses: Box<[Class]>,
    /// Each with the place of its methods in `selected`.
    all_interfaces: Box<[(Class, u32)]>,
    /// What an instance runs for each method of each supertype, once a call has asked.
    selected: Box<[AtomicPtr<MethodData>]>,
    /// How many methods this class and its superclasses declare.
    method_count: u32,
    methods: Box<[MethodData]>,
    fields: Box<[FieldData]>,
    pub instance_bytes: u32,
    pub size_class: Option<SizeClass>,
    /// The offsets of an instance's references, but for a `Reference`'s referent.
    pub references: Box<[u32]>,
    pub static_references: std::ops::Range<u32>,
    pub has_finalizer: bool,
    /// `Reference`, unless this is a primitive type.
    pub kind: Kind,
    pub component: Option<Class>,
    pub element_kind: Kind,
    pub array_class: OnceLock<Class>,
    pub nest_host: OnceLock<Class>,
    pub signers: parking_lot::Mutex<Option<Array>>,
    pub lifecycle: Lifecycle,
    pub resolutions: Resolutions,
}

/// What an instance is to the collector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    ObjectArray,
    Mirror,
    Loader,
    Reference(Strength),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Soft,
    Weak,
    Final,
    Phantom,
}

impl Role {
    /// Whether the collector keeps state about each instance, so that a copy would be unsound.
    pub(crate) fn is_traced(self) -> bool {
        !matches!(self, Self::Plain | Self::ObjectArray)
    }
}

/// A class file with the bytes that it borrows.
pub(crate) struct OwnedFile {
    file: ClassFile<'static>,
    _bytes: Vec<u8>,
}

impl OwnedFile {
    pub(crate) fn parse(
        bytes: Vec<u8>,
        options: ParseOptions<'_>,
    ) -> Result<Self, Box<FormatError>> {
        // SAFETY: the buffer is neither changed nor freed until `file`, its first field, is gone.
        let borrowed = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        Ok(Self { file: ClassFile::parse(borrowed, options)?, _bytes: bytes })
    }

    pub(crate) fn get(&self) -> &ClassFile<'_> {
        &self.file
    }
}

impl Class {
    #[inline]
    pub(crate) fn of_mirror(mirror: Object) -> Self {
        Self::from_word(mirror.hidden_word()).expect("a mirror has its class before Java sees it")
    }

    /// In internal form: `java/lang/Object`, `[I` or `int`.
    #[inline]
    pub(crate) fn name(self) -> &'static [u8] {
        self.data().declaration.name()
    }

    pub(crate) fn file(self) -> Option<&'static ClassFile<'static>> {
        self.data().file.as_ref().map(OwnedFile::get)
    }

    /// The file whose attributes reflection reads.
    pub(crate) fn attributes_file(self) -> Option<&'static ClassFile<'static>> {
        self.file().or_else(|| self.dex()?.view().map(OwnedFile::get))
    }

    /// Whether it is a class or an interface, and so was defined from some bytes.
    pub(crate) fn is_defined(self) -> bool {
        self.file.is_some() || self.dex.is_some()
    }

    pub(crate) fn source_file(self) -> Option<&'static [u8]> {
        self.dex().map_or_else(|| self.file()?.source_file(), |dex| dex.definition().source_file())
    }

    /// Visits what the machine holds for this class, which is all but its static fields.
    pub(crate) fn trace(self, visit: &mut impl FnMut(Object)) {
        let related = [
            self.superclass,
            self.component,
            self.array_class.get().copied(),
            self.nest_host.get().copied(),
        ];
        related.into_iter().flatten().chain(self.interfaces()).for_each(|it| visit(it.mirror));
        let failure = self.lifecycle.failure.get().and_then(|cause| cause.map(|it| it.0));
        let signers = self.signers.lock().map(|signers| *signers);
        [self.loader.object, self.traits.protection_domain, signers, failure]
            .into_iter()
            .flatten()
            .for_each(&mut *visit);
        self.resolutions.trace(visit);
    }

    pub(crate) fn is_primitive(self) -> bool {
        self.kind != Kind::Reference
    }

    /// Whether it is an array that can be used as one of that kind, or as any for `Void`.
    #[inline]
    pub(crate) fn has_elements_like(self, kind: Kind) -> bool {
        let shape = |kind: Kind| (kind.bytes(), kind == Kind::Reference);
        self.component.is_some() && (kind == Kind::Void || shape(kind) == shape(self.element_kind))
    }

    /// An array's innermost component, or else this class.
    pub(crate) fn element(self) -> Self {
        self.component.map_or(self, Self::element)
    }

    pub(crate) fn descriptor(self) -> Vec<u8> {
        match self.component {
            Some(_) => self.name().to_vec(),
            None if self.is_primitive() => vec![self.kind.tag()],
            None => [b"L", self.name(), b";"].concat(),
        }
    }

    /// What `Class.getName` gives, in modified UTF-8.
    pub(crate) fn binary_name(self) -> Vec<u8> {
        let dotted = self.name().iter().map(|&byte| if byte == b'/' { b'.' } else { byte });
        let mut name: Vec<_> = dotted.collect();
        if self.element().traits.is_hidden
            && let Some(suffix) = name.iter().rposition(|&byte| byte == b'+')
        {
            name[suffix] = b'/';
        }
        name
    }

    /// Whether `checkcast` to `other` lets an instance pass (JVMS 6.5).
    #[inline]
    pub(crate) fn is_assignable_to(self, other: Self) -> bool {
        self == other
            || self.superclasses.get(other.superclasses.len() - 1) == Some(&other)
            || self.is_assignable_sideways(other)
    }

    fn is_assignable_sideways(self, other: Self) -> bool {
        match (self.component, other.component) {
            (Some(from), Some(to)) => from.is_assignable_to(to),
            _ => other.is_interface() && self.all_interfaces.iter().any(|it| it.0 == other),
        }
    }

    pub(crate) fn method(self, index: u32) -> Option<Method> {
        self.data().methods.get(index as usize).map(Method::of)
    }

    pub(crate) fn field(self, index: u32) -> Option<Field> {
        self.data().fields.get(index as usize).map(Field::of)
    }

    pub(crate) fn declared_methods(self) -> impl Iterator<Item = Method> {
        self.data().methods.iter().map(Method::of)
    }

    pub(crate) fn declared_fields(self) -> impl Iterator<Item = Field> {
        self.data().fields.iter().map(Field::of)
    }

    pub(crate) fn declared_method(self, signature: Signature<'_>) -> Option<Method> {
        self.method(self.declaration.lookup_method(signature)?)
    }

    pub(crate) fn field_named(self, name: &[u8]) -> Option<Field> {
        self.declared_fields().find(|field| field.name() == name)
    }

    pub(crate) fn required_method(
        self,
        thread: &Thread,
        name: &str,
        descriptor: &str,
    ) -> Result<Method> {
        let signature = Signature::new(name.as_bytes(), descriptor.as_bytes());
        match self.declared_method(signature) {
            Some(method) => Ok(method),
            None => {
                throw!(thread, NoSuchMethodError, "'{}'", crate::wording::method(self, signature))
            }
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        name::text(&self.binary_name()).fmt(f)
    }
}

impl parentage_link::Class for Class {
    type Loader = Loader;

    #[inline]
    fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    #[inline]
    fn loader(self) -> Loader {
        self.loader
    }

    #[inline]
    fn superclass(self) -> Option<Self> {
        self.superclass
    }

    fn interfaces(self) -> impl Iterator<Item = Self> {
        self.data().interfaces.iter().copied()
    }

    fn all_interfaces(self) -> impl Iterator<Item = Self> {
        self.data().all_interfaces.iter().map(|&(interface, _)| interface)
    }

    fn known_nest_host(self) -> Option<Self> {
        self.nest_host.get().copied()
    }
}
