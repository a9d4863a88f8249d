//! A parsed class (JVMS 4.1), and its fields (4.5) and methods (4.6).

use parentage_base::AccessFlags;

use crate::reader::Table;
use crate::set::Set;
use crate::{Attributes, Code, ConstantPool, Tag};

#[derive(Clone, Debug, Default)]
pub struct ClassFile<'a> {
    pub(crate) minor_version: u16,
    pub(crate) major_version: u16,
    pub(crate) pool: ConstantPool<'a>,
    pub(crate) flags: AccessFlags,
    pub(crate) this_class: u16,
    pub(crate) name: &'a [u8],
    pub(crate) superclass: Option<&'a [u8]>,
    pub(crate) interfaces: Table<'a, 1>,
    pub(crate) fields: Vec<FieldInfo<'a>>,
    pub(crate) methods: Vec<MethodInfo<'a>>,
    pub(crate) attributes: Attributes<'a>,
    pub(crate) source_file: Option<&'a [u8]>,
    pub(crate) bootstrap_methods: Vec<BootstrapMethod<'a>>,
    pub(crate) nest_host: Option<&'a [u8]>,
    pub(crate) nest_members: Table<'a, 1>,
    pub(crate) permitted_subclasses: Option<Table<'a, 1>>,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldInfo<'a> {
    pub flags: AccessFlags,
    pub name_index: u16,
    pub name: &'a [u8],
    pub descriptor_index: u16,
    pub descriptor: &'a [u8],
    /// The pool index of a static field's initial value.
    pub constant_value: Option<u16>,
    pub attributes: Attributes<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct MethodInfo<'a> {
    /// As the VM keeps them: `<clinit>` is static whatever the file says.
    pub flags: AccessFlags,
    pub name_index: u16,
    pub name: &'a [u8],
    pub descriptor_index: u16,
    pub descriptor: &'a [u8],
    pub code: Option<Code<'a>>,
    pub attributes: Attributes<'a>,
}

/// An entry of the `BootstrapMethods` attribute (JVMS 4.7.23).
#[derive(Clone, Copy, Debug)]
pub struct BootstrapMethod<'a> {
    /// The pool index of a `MethodHandle`.
    pub handle: u16,
    pub(crate) arguments: Table<'a, 1>,
}

impl<'a> BootstrapMethod<'a> {
    /// The pool indices of the static arguments.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = u16> + Clone + use<'a> {
        self.arguments.values()
    }
}

impl<'a> ClassFile<'a> {
    #[inline]
    pub fn major_version(&self) -> u16 {
        self.major_version
    }

    pub fn minor_version(&self) -> u16 {
        self.minor_version
    }

    /// As the VM keeps them: without unassigned bits, and abstract for every interface.
    #[inline]
    pub fn flags(&self) -> AccessFlags {
        self.flags
    }

    /// The pool index of this class.
    pub fn this_class(&self) -> u16 {
        self.this_class
    }

    #[inline]
    pub fn name(&self) -> &'a [u8] {
        self.name
    }

    #[inline]
    pub fn superclass(&self) -> Option<&'a [u8]> {
        self.superclass
    }

    pub fn interfaces(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone {
        self.interfaces.values().map(|index| self.pool.class_name(index).unwrap_or_default())
    }

    #[inline]
    pub fn pool(&self) -> &ConstantPool<'a> {
        &self.pool
    }

    #[inline]
    pub fn fields(&self) -> &[FieldInfo<'a>] {
        &self.fields
    }

    #[inline]
    pub fn methods(&self) -> &[MethodInfo<'a>] {
        &self.methods
    }

    pub fn attributes(&self) -> Attributes<'a> {
        self.attributes
    }

    pub fn bootstrap_method(&self, index: u16) -> Option<BootstrapMethod<'a>> {
        self.bootstrap_methods.get(usize::from(index)).copied()
    }

    pub fn source_file(&self) -> Option<&'a [u8]> {
        self.source_file
    }

    /// The names in a table of classes, once for each text in the pool. A small file can repeat
    /// one long name so often that the copies would fill the memory.
    pub(crate) fn distinct_class_names(
        &self,
        table: Table<'a, 1>,
    ) -> impl Iterator<Item = &'a [u8]> {
        let mut seen = Set::with_capacity(table.len());
        (table.values().filter_map(|index| self.pool.entry(index, Tag::Class)))
            .filter(move |class| seen.insert(class.first))
            .filter_map(|class| self.pool.utf8(class.first))
    }
}
