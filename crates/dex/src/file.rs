//! A dex file, its strings and its types.

use std::fmt;
use std::sync::Arc;

use parentage_base::limits::{MAX_CONTAINER_MEMBERS, MAX_DESCRIPTOR_BYTES};

use crate::check::check;
use crate::header::{Header, Span};
use crate::reader::Reader;
use crate::reference::Descriptors;
use crate::{ClassDef, ClassIndex, DexError, Fault, Section, StringIndex, TypeIndex};

/// How much [`DexFile::parse`] checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    /// All that ART checks when it opens an app's file.
    All,
    /// Only that the tables are within the file. For a device's boot jars.
    Trusted,
}

pub struct DexFile {
    /// The whole container, from whose start every offset counts.
    bytes: Arc<Vec<u8>>,
    pub(crate) header: Header,
    pub(crate) call_sites: Span,
    pub(crate) method_handles: Span,
    pub(crate) descriptors: Descriptors,
}

impl DexFile {
    /// The dex files in `bytes`, in order: exactly one before version 041, and never none.
    pub fn parse(bytes: Vec<u8>, checks: Checks) -> Result<Vec<Self>, Box<DexError>> {
        if u32::try_from(bytes.len()).is_err() {
            let stated = Header::read(&bytes, 0)?.file_size;
            return Err(Fault::FileSize { stated, actual: bytes.len() as u64 }.into());
        }
        let bytes = Arc::new(bytes);
        let mut files = Vec::with_capacity(1);
        let mut descriptor_budget = MAX_DESCRIPTOR_BYTES;
        let mut start = 0;
        while files.len() < MAX_CONTAINER_MEMBERS {
            let mut file = Self::locate(&bytes, start)?;
            match checks {
                Checks::All => check(&file)?,
                Checks::Trusted => file.ensure_tables_fit()?,
            }
            file.descriptors = Descriptors::spell(&file, &mut descriptor_budget)?;
            let header = file.header;
            files.push(file);
            start += header.file_size.max(Header::size_in(header.version));
            if !header.is_in_container() || start >= header.container_size {
                return Ok(files);
            }
        }
        Err(Fault::TooManyMembers.into())
    }

    fn locate(bytes: &Arc<Vec<u8>>, start: u32) -> Result<Self, Fault> {
        let header = Header::read(bytes, start)?;
        let mapped = |section: Section| {
            let entry = header.map(bytes).and_then(|mut map| map.find(|it| it.0 == section.code()));
            entry.unwrap_or_default().1
        };
        Ok(Self {
            bytes: Arc::clone(bytes),
            header,
            call_sites: mapped(Section::CallSiteId),
            method_handles: mapped(Section::MethodHandle),
            descriptors: Descriptors::default(),
        })
    }

    /// Callers size their caches by the counts, so even a trusted file's must be possible.
    fn ensure_tables_fit(&self) -> Result<(), Fault> {
        for (section, row_bytes) in Section::TABLES {
            let span = self.span_of(section);
            if u64::from(span.size) * u64::from(row_bytes) > self.at(span.offset).0.len() as u64 {
                return Err(Fault::PastEnd(section));
            }
        }
        Ok(())
    }

    /// 35, or 37 to 41.
    pub fn version(&self) -> u16 {
        self.header.version
    }

    /// The lowest API level that opens a file of this version.
    pub fn min_api(&self) -> u16 {
        match self.version() {
            ..=35 => 1,
            36..=37 => 24,
            38 => 26,
            39 => 28,
            40 => 30,
            41.. => 35,
        }
    }

    /// The Adler-32 checksum that the header states.
    pub fn checksum(&self) -> u32 {
        self.header.checksum
    }

    /// The size in bytes that the header states.
    pub fn size(&self) -> u32 {
        self.header.file_size
    }

    #[inline]
    pub fn string_count(&self) -> u32 {
        self.header.strings.size
    }

    #[inline]
    pub fn type_count(&self) -> u32 {
        self.header.types.size
    }

    #[inline]
    pub fn proto_count(&self) -> u32 {
        self.header.protos.size
    }

    #[inline]
    pub fn field_count(&self) -> u32 {
        self.header.fields.size
    }

    #[inline]
    pub fn method_count(&self) -> u32 {
        self.header.methods.size
    }

    pub fn call_site_count(&self) -> u32 {
        self.call_sites.size
    }

    pub fn method_handle_count(&self) -> u32 {
        self.method_handles.size
    }

    #[inline]
    pub fn string(&self, index: StringIndex) -> Option<&[u8]> {
        let mut data = self.at(u32::from_le_bytes(*self.row(self.header.strings, index.0)?));
        // The length is in UTF-16 units. It counts bytes too if the string is ASCII, as most are.
        let units = data.unsigned()? as usize;
        match data.0.split_at_checked(units)? {
            (string, [0, ..]) => Some(string),
            (_, rest) => Some(&data.0[..units + memchr::memchr(0, rest)?]),
        }
    }

    /// `La/B;`, `[I` or `V`.
    #[inline]
    pub fn type_descriptor(&self, index: TypeIndex) -> Option<&[u8]> {
        self.string(StringIndex(u32::from_le_bytes(*self.row(self.header.types, index.0)?)))
    }

    /// The name as a class file has it: `a/B`, or an array's descriptor. `None` for a primitive.
    #[inline]
    pub fn class_name(&self, index: TypeIndex) -> Option<&[u8]> {
        match self.type_descriptor(index)? {
            [b'L', name @ .., b';'] => Some(name),
            array @ [b'[', ..] => Some(array),
            _ => None,
        }
    }

    /// The classes that the file defines, in its order.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = ClassDef<'_>> + Clone {
        let rows = self.table(self.header.classes).iter().enumerate();
        rows.map(|(index, row)| ClassDef::new(self, ClassIndex(index as u32), row))
    }

    #[inline]
    pub fn class(&self, index: ClassIndex) -> Option<ClassDef<'_>> {
        Some(ClassDef::new(self, index, self.row(self.header.classes, index.0)?))
    }

    /// Where the header, the map or a table is. Empty for the other sections.
    #[inline]
    pub(crate) fn span_of(&self, section: Section) -> Span {
        match section {
            Section::Header => Span { size: 1, offset: self.header.start },
            Section::MapList => Span { size: 1, offset: self.header.map_offset },
            Section::StringId => self.header.strings,
            Section::TypeId => self.header.types,
            Section::ProtoId => self.header.protos,
            Section::FieldId => self.header.fields,
            Section::MethodId => self.header.methods,
            Section::ClassDef => self.header.classes,
            Section::CallSiteId => self.call_sites,
            Section::MethodHandle => self.method_handles,
            _ => Span::default(),
        }
    }

    #[inline]
    pub(crate) fn container(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub(crate) fn at(&self, offset: u32) -> Reader<'_> {
        Reader::at(&self.bytes, offset)
    }

    /// Like [`Self::at`], but empty for the offset 0, which means that there is no item.
    #[inline]
    pub(crate) fn item(&self, offset: u32) -> Reader<'_> {
        if offset == 0 { Reader::default() } else { self.at(offset) }
    }

    #[inline]
    pub(crate) fn table<const N: usize>(&self, span: Span) -> &[[u8; N]] {
        self.at(span.offset).rows(span.size).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn row<const N: usize>(&self, span: Span, index: u32) -> Option<&[u8; N]> {
        if index >= span.size {
            return None;
        }
        self.bytes.get(span.offset as usize + index as usize * N..)?.first_chunk()
    }
}

impl fmt::Debug for DexFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DexFile({:03}, {:#010x})", self.version(), self.checksum())
    }
}
