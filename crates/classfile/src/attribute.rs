//! Attribute tables (JVMS 4.7), walked on demand.

use std::fmt;

use crate::ConstantPool;
use crate::reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'a> {
    pub name_index: u16,
    pub bytes: &'a [u8],
}

/// The attributes of a class, field, method or `Code` attribute, in file order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a>(pub(crate) &'a [u8]);

impl<'a> Attributes<'a> {
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Attribute<'a>> + Clone + use<'a> {
        let mut reader = Reader(self.0);
        std::iter::from_fn(move || {
            let (name_index, length) = (reader.u16().ok()?, reader.u32().ok()?);
            Some(Attribute { name_index, bytes: reader.bytes(length as usize).ok()? })
        })
    }

    /// The content of the first attribute of this name.
    pub fn find(self, pool: &ConstantPool<'_>, name: &str) -> Option<&'a [u8]> {
        let is_named = |each: &Attribute| pool.utf8(each.name_index) == Some(name.as_bytes());
        self.iter().find(is_named).map(|each| each.bytes)
    }
}

/// What an attribute is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Class,
    Field,
    Method,
    Code,
    RecordComponent,
}

macro_rules! attribute_kinds {
    ($($kind:ident since $version:literal on $($place:ident)|+,)*) => {
        /// The attributes that HotSpot looks at. It skips all others, and these too where they
        /// are out of place or the class file is too old for them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum AttributeKind {
            $($kind,)*
        }

        impl AttributeKind {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($kind),)*
                }
            }

            pub(crate) fn named(name: &[u8], major_version: u16) -> Option<Self> {
                $(if name == stringify!($kind).as_bytes() {
                    return (major_version >= $version).then_some(Self::$kind);
                })*
                None
            }

            #[inline]
            pub(crate) fn belongs_on(self, place: Place) -> bool {
                match self {
                    $(Self::$kind => matches!(place, $(Place::$place)|+),)*
                }
            }
        }
    };
}

attribute_kinds! {
    Code since 45 on Method,
    LineNumberTable since 45 on Code,
    LocalVariableTable since 45 on Code,
    LocalVariableTypeTable since 49 on Code,
    StackMapTable since 50 on Code,
    ConstantValue since 45 on Field,
    Exceptions since 45 on Method,
    MethodParameters since 45 on Method,
    AnnotationDefault since 49 on Method,
    SourceFile since 45 on Class,
    SourceDebugExtension since 45 on Class,
    InnerClasses since 45 on Class,
    EnclosingMethod since 49 on Class,
    BootstrapMethods since 51 on Class,
    NestHost since 55 on Class,
    NestMembers since 55 on Class,
    Record since 60 on Class,
    PermittedSubclasses since 61 on Class,
    Synthetic since 45 on Class | Field | Method,
    Deprecated since 45 on Class | Field | Method,
    Signature since 49 on Class | Field | Method | RecordComponent,
    RuntimeVisibleAnnotations since 49 on Class | Field | Method | RecordComponent,
    RuntimeInvisibleAnnotations since 49 on Class | Field | Method | RecordComponent,
    RuntimeVisibleTypeAnnotations since 49 on Class | Field | Method | RecordComponent,
    RuntimeInvisibleTypeAnnotations since 49 on Class | Field | Method | RecordComponent,
    RuntimeVisibleParameterAnnotations since 49 on Method,
    RuntimeInvisibleParameterAnnotations since 49 on Method,
}

impl fmt::Display for AttributeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}
