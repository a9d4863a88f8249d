//! The zip format, as far as `java.util.zip` or Android accepts it.

mod directory;

use std::fs::File;
use std::path::Path;

use rawzip::FileReader;

use self::directory::Directory;
use crate::file::ArchiveFile;
use crate::index::Extent;
use crate::reader::{sized, within_limit};
use crate::{Cause, JarSettings, Reader};

const LOCAL_SIGNATURE: &[u8; 4] = b"PK\x03\x04";
const LOCAL_HEADER_BYTES: usize = 30;
/// Deflate cannot shrink anything further than this.
const MAX_RATIO: usize = 1032;
/// Room for a local header's extra field, whose length the directory does not give.
const USUAL_EXTRA_BYTES: usize = 64;

/// Whose reader decides which records condemn an archive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Java(JarSettings),
    /// It ignores the flag for encryption, and takes whatever is not stored to be deflated.
    Android,
}

/// Opens an archive and visits its files in directory order, by name in modified UTF-8.
pub(crate) fn open(
    path: &Path,
    dialect: Dialect,
    visit: impl FnMut(&[u8], Extent) -> Result<(), Cause>,
) -> Result<ArchiveFile, Cause> {
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    let file = FileReader::from(file);
    Directory::read(&file, len)?.for_each_file(dialect, visit)?;
    Ok(ArchiveFile::new(path, file, len))
}

/// The same for an archive that was read out of another.
pub(crate) fn open_nested(
    bytes: Vec<u8>,
    dialect: Dialect,
    visit: impl FnMut(&[u8], Extent) -> Result<(), Cause>,
) -> Result<ArchiveFile, Cause> {
    Directory::read(&bytes, bytes.len() as u64)?.for_each_file(dialect, visit)?;
    Ok(ArchiveFile::Nested(bytes))
}

/// Reads an entry, nearly always with one system call. Like the JDK, it checks no checksum.
pub(crate) fn read(
    file: &ArchiveFile,
    stored_name: &[u8],
    extent: Extent,
    reader: &mut Reader,
    into: &mut Vec<u8>,
) -> Result<(), Cause> {
    within_limit(extent.size.max(extent.compressed_size.unwrap_or(0)))?;
    read_unlimited(file, stored_name, extent, reader, into)
}

/// For a caller that has limited the entry's size.
pub(crate) fn read_unlimited(
    file: &ArchiveFile,
    stored_name: &[u8],
    extent: Extent,
    reader: &mut Reader,
    into: &mut Vec<u8>,
) -> Result<(), Cause> {
    let size = extent.size as usize;
    let stored_size = extent.compressed_size.unwrap_or(extent.size).min(file.len()) as usize;
    let likely = LOCAL_HEADER_BYTES + stored_name.len() + USUAL_EXTRA_BYTES + stored_size;
    let in_file =
        |wanted: usize| file.len().saturating_sub(extent.offset).min(wanted as u64) as usize;
    let mut record = reader.scratch.first(in_file(likely));
    file.read(record, extent.offset, &mut reader.reopened)?;

    let start = header_len(record).ok_or(Cause::DamagedHeader)?;
    // Deflated data marks its own end, so a size that overshoots the file does no harm.
    let end = in_file(start + stored_size);
    if end > record.len() {
        record = reader.scratch.first(end);
        file.read(record, extent.offset, &mut reader.reopened)?;
    }
    let data = record.get(start..end).ok_or(Cause::Truncated)?;
    match extent.compressed_size {
        None if data.len() < size => Err(Cause::Truncated),
        None => {
            into.reserve_exact(size);
            into.extend_from_slice(data);
            Ok(())
        }
        Some(_) if size / MAX_RATIO > data.len() => Err(Cause::DamagedData),
        Some(_) => match reader.inflater.deflate_decompress(data, sized(into, size)) {
            Ok(inflated) if inflated == size => Ok(()),
            _ => Err(Cause::DamagedData),
        },
    }
}

/// The length of a local header, with its name and extra field (APPNOTE 4.3.7).
fn header_len(record: &[u8]) -> Option<usize> {
    let header = record.first_chunk::<LOCAL_HEADER_BYTES>()?;
    let variable = number(&header[26..28]) + number(&header[28..30]);
    header.starts_with(LOCAL_SIGNATURE).then_some(LOCAL_HEADER_BYTES + variable as usize)
}

/// A little-endian field of up to eight bytes.
fn number(field: &[u8]) -> u64 {
    field.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
