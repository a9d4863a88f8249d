//! Attribute tables (JVMS 4.7), walked on demand.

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
