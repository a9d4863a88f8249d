//! The JDK's `lib/modules` (jimage): a header, a hash table, each resource's location, a table
//! of strings, and then the resources. Numbers have the byte order of the machine it is for.

mod compression;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use rawzip::{FileReader, ReaderAt};

use crate::file::ArchiveFile;
use crate::index::{Extent, Index};
use crate::reader::{sized, within_limit};
use crate::{Cause, Reader, Source, SourceError};

const MAGIC: u32 = 0xCAFE_DADA;
const HEADER_BYTES: usize = 28;

/// An opened `lib/modules`.
pub struct Image {
    path: PathBuf,
    file: Arc<ImageFile>,
    modules: Vec<(String, Index)>,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        Self::parse(path).map_err(|cause| SourceError::new(path, cause))
    }

    /// One source for each module, sorted by name.
    pub fn into_modules(self) -> Vec<Source> {
        let source = |(name, index)| Source::module(&self.path, name, self.file.clone(), index);
        self.modules.into_iter().map(source).collect()
    }

    fn parse(path: &Path) -> Result<Self, Cause> {
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        let file = FileReader::from(file);
        let header = Header::read(&file)?;

        // The table's first half serves a perfect hash, which listing has no use for.
        let mut at = HEADER_BYTES as u64 + header.table_bytes;
        let mut next_part = |size: u64| {
            let mut part = vec![0; within_limit(size).map_err(|_| Cause::DamagedImage)?];
            file.read_exact_at(&mut part, at)?;
            at += size;
            Ok::<_, Cause>(part)
        };
        let offsets = next_part(header.table_bytes)?;
        let locations = next_part(header.locations_bytes)?;
        let strings = Strings(next_part(header.strings_bytes)?);

        let mut by_module = HashMap::<u64, Option<(String, Index)>>::new();
        for &offset in offsets.as_chunks().0 {
            let location = locations.get(header.order.u32(offset) as usize..);
            let location = location.and_then(Location::parse).ok_or(Cause::DamagedImage)?;
            let module = by_module.entry(location.module).or_insert_with(|| {
                let name = str::from_utf8(strings.get(location.module)?).ok()?;
                // These hold the folders of the jrt: file system.
                let is_module = !matches!(name, "" | "modules" | "packages");
                is_module.then(|| (name.to_owned(), Index::default()))
            });
            if let Some((_, index)) = module {
                let name = location.name(&strings).ok_or(Cause::DamagedImage)?;
                index.push(&name, location.extent(at))?;
            }
        }
        let mut modules: Vec<_> =
            by_module.into_values().flatten().map(|(name, index)| (name, index.finish())).collect();
        modules.sort_by(|a, b| a.0.cmp(&b.0));

        let file =
            ImageFile { file: ArchiveFile::new(path, file, len), order: header.order, strings };
        Ok(Self { path: path.to_owned(), file: Arc::new(file), modules })
    }
}

/// What an image's modules share.
pub(crate) struct ImageFile {
    file: ArchiveFile,
    order: ByteOrder,
    strings: Strings,
}

impl ImageFile {
    pub(crate) fn read(
        &self,
        extent: Extent,
        reader: &mut Reader,
        into: &mut Vec<u8>,
    ) -> Result<(), Cause> {
        let stored_size = within_limit(extent.compressed_size.unwrap_or(extent.size))?;
        self.file.read(sized(into, stored_size), extent.offset, &mut reader.reopened)?;
        if extent.compressed_size.is_some() {
            compression::expand(into, self.order, &self.strings, &mut reader.inflater)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    fn u32(self, bytes: [u8; 4]) -> u32 {
        match self {
            Self::Little => u32::from_le_bytes(bytes),
            Self::Big => u32::from_be_bytes(bytes),
        }
    }

    fn u64(self, bytes: [u8; 8]) -> u64 {
        match self {
            Self::Little => u64::from_le_bytes(bytes),
            Self::Big => u64::from_be_bytes(bytes),
        }
    }
}

struct Header {
    order: ByteOrder,
    table_bytes: u64,
    locations_bytes: u64,
    strings_bytes: u64,
}

impl Header {
    fn read(file: &FileReader) -> Result<Self, Cause> {
        let mut words = [[0; 4]; HEADER_BYTES / 4];
        file.read_exact_at(words.as_flattened_mut(), 0)?;
        let order = [ByteOrder::Little, ByteOrder::Big]
            .into_iter()
            .find(|order| order.u32(words[0]) == MAGIC)
            .ok_or(Cause::NotImage)?;
        let [_magic, version, _flags, _resources, slots, locations, strings] =
            words.map(|word| order.u32(word));
        match (version >> 16, version & 0xFFFF) {
            (1, 0) => Ok(Self {
                order,
                table_bytes: u64::from(slots) * 4,
                locations_bytes: locations.into(),
                strings_bytes: strings.into(),
            }),
            (major, minor) => Err(Cause::ImageVersion { major, minor }),
        }
    }
}

/// Strings in modified UTF-8, each ended by a zero and known by its offset.
struct Strings(Vec<u8>);

impl Strings {
    fn get(&self, offset: u64) -> Option<&[u8]> {
        let rest = self.0.get(usize::try_from(offset).ok()?..)?;
        let longest = &rest[..rest.len().min(1 << 16)];
        Some(&rest[..memchr::memchr(0, longest)?])
    }
}

/// A resource, `/module/parent/base.extension`. The parts of the name are offsets of strings.
struct Location {
    module: u64,
    parent: u64,
    base: u64,
    extension: u64,
    offset: u64,
    compressed_size: u64,
    size: u64,
}

impl Location {
    /// Each attribute is a byte of kind and length, then a big-endian value. Kind 0 ends them.
    fn parse(mut bytes: &[u8]) -> Option<Self> {
        let mut values = [0; 7];
        for _ in 0..=values.len() {
            let (&head, rest) = bytes.split_first()?;
            let Some(kind) = usize::from(head >> 3).checked_sub(1) else {
                let [module, parent, base, extension, offset, compressed_size, size] = values;
                return Some(Self {
                    module,
                    parent,
                    base,
                    extension,
                    offset,
                    compressed_size,
                    size,
                });
            };
            let (value, rest) = rest.split_at_checked(usize::from(head & 7) + 1)?;
            *values.get_mut(kind)? = big_endian(0, value);
            bytes = rest;
        }
        None
    }

    fn name<'a>(&self, strings: &'a Strings) -> Option<[&'a [u8]; 5]> {
        let (parent, extension) = (strings.get(self.parent)?, strings.get(self.extension)?);
        let slash: &[u8] = if parent.is_empty() { b"" } else { b"/" };
        let dot: &[u8] = if extension.is_empty() { b"" } else { b"." };
        Some([parent, slash, strings.get(self.base)?, dot, extension])
    }

    fn extent(&self, first_resource: u64) -> Extent {
        Extent {
            offset: first_resource.saturating_add(self.offset),
            size: self.size,
            compressed_size: (self.compressed_size != 0).then_some(self.compressed_size),
        }
    }
}

fn big_endian(high: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(high, |value, &byte| value << 8 | u64::from(byte))
}
