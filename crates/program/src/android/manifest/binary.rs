//! XML as aapt compiles it for an APK: a run of chunks, laid out in AOSP's `ResourceTypes.h`.
//!
//! Only what is asked for is decoded, so neither deep nesting nor a long string that is used
//! often can cost more than the file's size warrants.

use parentage_base::limits::MAX_MANIFEST_NAME_BYTES;

use super::element::{Attribute, DEPTH, Element};

const STRING_POOL: u16 = 0x0001;
const START_ELEMENT: u16 = 0x0102;
const END_ELEMENT: u16 = 0x0103;
const RESOURCE_MAP: u16 = 0x0180;

const CHUNK_HEADER_BYTES: usize = 8;
const ATTRIBUTE_BYTES: usize = 20;
const NO_STRING: u32 = u32::MAX;
const UTF8_FLAG: u32 = 1 << 8;

const TYPE_STRING: u8 = 0x03;
const TYPE_DECIMAL: u8 = 0x10;
const TYPE_HEXADECIMAL: u8 = 0x11;

/// The root element; `None` if the document is damaged.
pub(super) fn parse(mut bytes: &[u8]) -> Option<Element> {
    let mut rest = Chunk::take(&mut bytes)?.body();
    let mut document = Document::default();
    let mut open: Vec<Element> = Vec::new();
    let mut depth = 0;
    loop {
        let chunk = Chunk::take(&mut rest)?;
        match chunk.kind {
            STRING_POOL if depth == 0 => document.strings = StringPool::new(&chunk)?,
            RESOURCE_MAP if depth == 0 => document.resource_ids = chunk.body(),
            START_ELEMENT => {
                depth += 1;
                if depth <= DEPTH {
                    open.push(document.element(chunk.body())?);
                }
            }
            END_ELEMENT if depth > DEPTH => depth -= 1,
            END_ELEMENT => {
                let closed = open.pop()?;
                depth -= 1;
                match open.last_mut() {
                    Some(parent) => parent.children.push(closed),
                    None => return Some(closed),
                }
            }
            _ => {}
        }
    }
}

struct Chunk<'a> {
    kind: u16,
    header_len: usize,
    /// With the header.
    bytes: &'a [u8],
}

impl<'a> Chunk<'a> {
    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let (kind, header_len) = (u16_at(rest, 0)?, usize::from(u16_at(rest, 2)?));
        let bytes = rest.split_off(..u32_at(rest, 4)? as usize)?;
        let is_sound = (CHUNK_HEADER_BYTES..=bytes.len()).contains(&header_len);
        is_sound.then_some(Self { kind, header_len, bytes })
    }

    fn body(&self) -> &'a [u8] {
        &self.bytes[self.header_len..]
    }
}

#[derive(Default)]
struct Document<'a> {
    strings: StringPool<'a>,
    /// For each of the first strings, the attribute that it is the name of.
    resource_ids: &'a [u8],
}

impl Document<'_> {
    fn element(&self, node: &[u8]) -> Option<Element> {
        let tag = self.strings.get(u32_at(node, 4)?).unwrap_or_default();
        let [start, size, count] = [8, 10, 12].map(|at| u16_at(node, at).map(usize::from));
        let (size, count) = (size?.max(ATTRIBUTE_BYTES), count?);
        let records = node.get(start?..)?.get(..size * count)?.chunks(size);
        let attributes = records.filter_map(|record| self.attribute(record)).collect();
        Some(Element { tag, attributes, children: Vec::new() })
    }

    /// `None` for one that does not matter, or whose value is a reference to a resource.
    fn attribute(&self, record: &[u8]) -> Option<(Attribute, String)> {
        let (namespace, name, raw) = (u32_at(record, 0)?, u32_at(record, 4)?, u32_at(record, 8)?);
        let (ty, data) = (*record.get(15)?, u32_at(record, 16)?);
        if let Some(attribute) = nth(self.resource_ids, name).and_then(Attribute::of_resource) {
            match ty {
                TYPE_STRING => Some((attribute, self.strings.get(data)?)),
                TYPE_DECIMAL | TYPE_HEXADECIMAL => Some((attribute, data.to_string())),
                _ => None,
            }
        } else if namespace == NO_STRING {
            let attribute = Attribute::plain(&self.strings.get(name)?)?;
            Some((attribute, self.strings.get(if raw == NO_STRING { data } else { raw })?))
        } else {
            None
        }
    }
}

#[derive(Default)]
struct StringPool<'a> {
    offsets: &'a [u8],
    data: &'a [u8],
    is_utf8: bool,
}

impl<'a> StringPool<'a> {
    fn new(chunk: &Chunk<'a>) -> Option<Self> {
        Some(Self {
            offsets: chunk.body(),
            data: chunk.bytes.get(u32_at(chunk.bytes, 20)? as usize..)?,
            is_utf8: u32_at(chunk.bytes, 16)? & UTF8_FLAG != 0,
        })
    }

    fn get(&self, index: u32) -> Option<String> {
        let mut rest = self.data.get(nth(self.offsets, index)? as usize..)?;
        let short = |len: usize| Some(len).filter(|&len| len <= MAX_MANIFEST_NAME_BYTES);
        if self.is_utf8 {
            let (_in_utf16, len) = (take_length(&mut rest)?, take_length(&mut rest)?);
            Some(String::from_utf8_lossy(rest.get(..short(len)?)?).into_owned())
        } else {
            // A length that needs a second unit has its top bit set, and so is past the limit.
            let len = short(2 * usize::from(u16_at(rest, 0)?))?;
            let (units, _) = rest.get(2..2 + len)?.as_chunks();
            let units: Vec<_> = units.iter().copied().map(u16::from_le_bytes).collect();
            Some(String::from_utf16_lossy(&units))
        }
    }
}

/// A length in a UTF-8 pool: one byte, or two if the first has its top bit set.
fn take_length(rest: &mut &[u8]) -> Option<usize> {
    match usize::from(*rest.split_off_first()?) {
        short @ ..0x80 => Some(short),
        high => Some((high & 0x7F) << 8 | usize::from(*rest.split_off_first()?)),
    }
}

fn nth(table: &[u8], index: u32) -> Option<u32> {
    table.as_chunks().0.get(index as usize).copied().map(u32::from_le_bytes)
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().copied().map(u16::from_le_bytes)
}

fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}
