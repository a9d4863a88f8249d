//! The `annotations_directory_item`, and the annotations that it leads to.

use hashbrown::HashSet;

use crate::reader::{Reader, u32_in};
use crate::{ClassDef, DexFile, Section, TypeIndex};

pub(crate) const VISIBLE_AT_RUN_TIME: u8 = 1;
pub(crate) const VISIBLE_TO_SYSTEM: u8 = 2;

/// Each row is a member's index and the offset of its annotations.
#[derive(Clone, Copy, Default)]
pub(crate) struct Directory<'a> {
    pub(crate) class_set: u32,
    fields: &'a [[u8; 8]],
    methods: &'a [[u8; 8]],
    parameters: &'a [[u8; 8]],
}

impl<'a> Directory<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let row = reader.array::<16>()?;
        Some(Self {
            class_set: u32_in(row, 0),
            fields: reader.rows(u32_in(row, 4))?,
            methods: reader.rows(u32_in(row, 8))?,
            parameters: reader.rows(u32_in(row, 12))?,
        })
    }

    /// Each list, between the table that its indices are into and the section that its offsets are.
    pub(crate) fn lists(self) -> [(Section, &'a [[u8; 8]], Section); 3] {
        [
            (Section::FieldId, self.fields, Section::AnnotationSet),
            (Section::MethodId, self.methods, Section::AnnotationSet),
            (Section::MethodId, self.parameters, Section::AnnotationSetRefList),
        ]
    }
}

impl DexFile {
    /// The offsets in an `annotation_set_item` or an `annotation_set_ref_list`.
    pub(crate) fn offset_list(&self, offset: u32) -> impl Iterator<Item = u32> {
        self.item(offset).list().unwrap_or_default().iter().copied().map(u32::from_le_bytes)
    }

    /// The visibility and type of an `annotation_item`.
    fn annotation(&self, offset: u32) -> Option<(u8, TypeIndex)> {
        let mut item = self.item(offset);
        Some((item.u8()?, TypeIndex(item.unsigned()?)))
    }
}

impl<'a> ClassDef<'a> {
    /// The classes of the annotations that reflection sees on this class, its members and their
    /// parameters, each once. Those that stand for a class file's attributes are left out.
    pub fn annotation_types(self) -> impl Iterator<Item = &'a [u8]> {
        let dex = self.dex();
        let directory = Directory::read(&mut dex.item(self.annotations_offset()));
        let directory = directory.unwrap_or_default();
        let offsets = |rows: &'a [[u8; 8]]| rows.iter().map(|row| u32_in(row, 4));
        let parameter_sets =
            offsets(directory.parameters).filter(is_new()).flat_map(|list| dex.offset_list(list));
        let mut is_new_type = is_new();
        std::iter::once(directory.class_set)
            .chain(offsets(directory.fields))
            .chain(offsets(directory.methods))
            .chain(parameter_sets)
            .filter(|&set| set != 0)
            .filter(is_new())
            .flat_map(|set| dex.offset_list(set))
            .filter_map(|annotation| dex.annotation(annotation))
            .filter(move |(visibility, it)| {
                *visibility == VISIBLE_AT_RUN_TIME && is_new_type(&it.0)
            })
            .filter_map(|(_, annotation_type)| dex.class_name(annotation_type))
            .filter(|name| !name.starts_with(b"dalvik/annotation/"))
    }
}

fn is_new() -> impl FnMut(&u32) -> bool {
    let mut seen = HashSet::new();
    move |&value| seen.insert(value)
}
