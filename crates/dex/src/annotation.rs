//! The `annotations_directory_item`, and the annotations that it leads to.

use hashbrown::HashSet;

use crate::reader::{Reader, u32_in};
use crate::{ClassDef, DexFile, EncodedAnnotation, FieldIndex, MethodIndex, Section, TypeIndex};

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

pub struct Annotation<'a> {
    /// Whether reflection shows it as an annotation.
    pub is_visible: bool,
    pub content: EncodedAnnotation<'a>,
}

/// The annotations of one class and its members.
#[derive(Clone, Copy)]
pub struct Annotations<'a> {
    dex: &'a DexFile,
    directory: Directory<'a>,
}

impl<'a> Annotations<'a> {
    pub fn of_class(self) -> impl Iterator<Item = Annotation<'a>> {
        self.set(self.directory.class_set)
    }

    pub fn of_field(self, field: FieldIndex) -> impl Iterator<Item = Annotation<'a>> {
        self.set(offset_in(self.directory.fields, field.0))
    }

    pub fn of_method(self, method: MethodIndex) -> impl Iterator<Item = Annotation<'a>> {
        self.set(offset_in(self.directory.methods, method.0))
    }

    /// A set for each parameter, or none at all.
    pub fn of_parameters(
        self,
        method: MethodIndex,
    ) -> impl Iterator<Item = impl Iterator<Item = Annotation<'a>>> {
        self.dex
            .offset_list(offset_in(self.directory.parameters, method.0))
            .map(move |set| self.set(set))
    }

    fn set(self, offset: u32) -> impl Iterator<Item = Annotation<'a>> {
        self.dex.offset_list(offset).filter_map(move |offset| {
            let mut item = self.dex.item(offset);
            let is_visible = item.u8()? == VISIBLE_AT_RUN_TIME;
            Some(Annotation { is_visible, content: EncodedAnnotation::read(self.dex, item)? })
        })
    }
}

/// The rows are sorted by member. 0 is the offset of nothing.
fn offset_in(rows: &[[u8; 8]], member: u32) -> u32 {
    rows.binary_search_by_key(&member, |row| u32_in(row, 0)).map_or(0, |at| u32_in(&rows[at], 4))
}

impl<'a> ClassDef<'a> {
    pub fn annotations(self) -> Annotations<'a> {
        let directory = Directory::read(&mut self.dex().item(self.annotations_offset()));
        Annotations { dex: self.dex(), directory: directory.unwrap_or_default() }
    }

    /// The classes of the annotations that reflection sees on this class, its members and their
    /// parameters, each once. Those that stand for a class file's attributes are left out.
    pub fn annotation_types(self) -> impl Iterator<Item = &'a [u8]> {
        let Annotations { dex, directory } = self.annotations();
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
