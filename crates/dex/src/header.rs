//! The `header_item` and the `map_list`: where everything else is.

use std::fmt;

use crate::Fault;
use crate::reader::{Reader, u16_in, u32_in};

/// The first version in which several dex files may share one container.
pub(crate) const CONTAINER_VERSION: u16 = 41;

pub(crate) const LITTLE_ENDIAN: u32 = 0x1234_5678;

/// Covers all of the file but the magic number and the checksum itself.
pub(crate) fn checksum_of(file: &[u8]) -> u32 {
    libdeflater::adler32(file.get(12..).unwrap_or_default())
}

/// Whether the bytes start as a dex file of any version does, or a compact one.
pub fn is_dex(bytes: &[u8]) -> bool {
    bytes.starts_with(b"dex\n") || bytes.starts_with(b"cdex")
}

/// A number of items, or of bytes, and where they start in the container.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) size: u32,
    pub(crate) offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    /// Where the header is in its container.
    pub(crate) start: u32,
    pub(crate) version: u16,
    pub(crate) checksum: u32,
    pub(crate) file_size: u32,
    pub(crate) header_size: u32,
    pub(crate) endian_tag: u32,
    pub(crate) link: Span,
    pub(crate) map_offset: u32,
    pub(crate) strings: Span,
    pub(crate) types: Span,
    pub(crate) protos: Span,
    pub(crate) fields: Span,
    pub(crate) methods: Span,
    pub(crate) classes: Span,
    pub(crate) data: Span,
    /// Before version 041, the file's size.
    pub(crate) container_size: u32,
    pub(crate) stated_start: u32,
}

impl Header {
    pub(crate) fn size_in(version: u16) -> u32 {
        if version >= CONTAINER_VERSION { 0x78 } else { 0x70 }
    }

    pub(crate) fn is_in_container(&self) -> bool {
        self.version >= CONTAINER_VERSION
    }

    /// Reads the header at `start`, and makes sure that the file it describes is all there.
    pub(crate) fn read(container: &[u8], start: u32) -> Result<Self, Fault> {
        let bytes = Reader::at(container, start).0;
        let truncated = |size: u32| Fault::Truncated {
            expected: u64::from(start) + u64::from(size),
            actual: container.len() as u64,
        };
        let version = match bytes.first_chunk::<8>() {
            Some([b'd', b'e', b'x', b'\n', version @ ..]) => version_of(*version)?,
            Some([b'c', b'd', b'e', b'x', ..]) => return Err(Fault::CompactDex),
            None if bytes.iter().zip(b"dex\n").all(|(a, b)| a == b) => return Err(truncated(0x70)),
            _ => return Err(Fault::Magic),
        };
        let size = Self::size_in(version);
        let row = bytes.get(..size as usize).and_then(<[u8]>::first_chunk::<0x70>);
        let row = row.ok_or_else(|| truncated(size))?;
        let span = |at| Span { size: u32_in(row, at), offset: u32_in(row, at + 4) };
        let mut header = Self {
            start,
            version,
            checksum: u32_in(row, 8),
            file_size: u32_in(row, 32),
            header_size: u32_in(row, 36),
            endian_tag: u32_in(row, 40),
            link: span(44),
            map_offset: u32_in(row, 52),
            strings: span(56),
            types: span(64),
            protos: span(72),
            fields: span(80),
            methods: span(88),
            classes: span(96),
            data: span(104),
            container_size: u32_in(row, 32),
            stated_start: 0,
        };
        if header.is_in_container()
            && let Some(row) = bytes.first_chunk::<0x78>()
        {
            header.container_size = u32_in(row, 0x70);
            header.stated_start = u32_in(row, 0x74);
        }
        if header.file_size as usize > bytes.len() {
            return Err(truncated(header.file_size));
        }
        if header.container_size as usize > container.len() {
            let (expected, actual) = (header.container_size.into(), container.len() as u64);
            return Err(Fault::Truncated { expected, actual });
        }
        Ok(header)
    }

    /// The map's entries, each with its type code. `None` if they are not all within the bytes.
    pub(crate) fn map<'a>(
        &self,
        container: &'a [u8],
    ) -> Option<impl ExactSizeIterator<Item = (u16, Span)> + Clone + use<'a>> {
        let entry = |row| (u16_in(row, 0), Span { size: u32_in(row, 4), offset: u32_in(row, 8) });
        Some(Reader::at(container, self.map_offset).list::<12>()?.iter().map(entry))
    }
}

fn version_of(digits: [u8; 4]) -> Result<u16, Fault> {
    match &digits {
        b"035\0" => Ok(35),
        b"036\0" => Err(Fault::Version036),
        b"037\0" => Ok(37),
        b"038\0" => Ok(38),
        b"039\0" => Ok(39),
        b"040\0" => Ok(40),
        b"041\0" => Ok(41),
        _ => Err(Fault::UnknownVersion(digits)),
    }
}

macro_rules! sections {
    ($($code:literal $variant:ident $name:literal,)*) => {
        /// The kinds of item that a map lists, in the order of their codes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Section {
            $($variant,)*
        }

        impl Section {
            pub(crate) const COUNT: usize = [$($code,)*].len();

            pub fn from_code(code: u16) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn code(self) -> u16 {
                match self {
                    $(Self::$variant => $code,)*
                }
            }
        }

        impl fmt::Display for Section {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }
    };
}

impl Section {
    /// The sections that indices point into, with the bytes in a row of each.
    pub const TABLES: [(Self, u32); 8] = [
        (Self::StringId, 4),
        (Self::TypeId, 4),
        (Self::ProtoId, 12),
        (Self::FieldId, 8),
        (Self::MethodId, 8),
        (Self::ClassDef, 32),
        (Self::CallSiteId, 4),
        (Self::MethodHandle, 8),
    ];

    pub(crate) fn alignment(self) -> u32 {
        use Section::*;
        match self {
            ClassData | StringData | DebugInfo | Annotation | EncodedArray => 1,
            _ => 4,
        }
    }
}

sections! {
    0x0000 Header "header_item",
    0x0001 StringId "string_id_item",
    0x0002 TypeId "type_id_item",
    0x0003 ProtoId "proto_id_item",
    0x0004 FieldId "field_id_item",
    0x0005 MethodId "method_id_item",
    0x0006 ClassDef "class_def_item",
    0x0007 CallSiteId "call_site_id_item",
    0x0008 MethodHandle "method_handle_item",
    0x1000 MapList "map_list",
    0x1001 TypeList "type_list",
    0x1002 AnnotationSetRefList "annotation_set_ref_list",
    0x1003 AnnotationSet "annotation_set_item",
    0x2000 ClassData "class_data_item",
    0x2001 Code "code_item",
    0x2002 StringData "string_data_item",
    0x2003 DebugInfo "debug_info_item",
    0x2004 Annotation "annotation_item",
    0x2005 EncodedArray "encoded_array_item",
    0x2006 AnnotationsDirectory "annotations_directory_item",
    0xf000 HiddenApi "hiddenapi_class_data_item",
}
