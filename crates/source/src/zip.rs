//! The zip format, as far as `java.util.zip` accepts it.

use std::fs::File;
use std::path::Path;

use parentage_base::name;
use rawzip::{CompressionMethod, FileReader, ReaderAt, ZipArchive, ZipLocator};

use crate::file::ArchiveFile;
use crate::index::Extent;
use crate::reader::within_limit;
use crate::{Cause, Reader};

const LOCAL_SIGNATURE: &[u8; 4] = b"PK\x03\x04";
const LOCAL_HEADER_BYTES: usize = 30;
/// The end record and the longest comment.
const MAX_END_BYTES: u64 = 22 + 0xFFFF;
/// Room for a local header's extra field, whose length the directory does not give.
const USUAL_EXTRA_BYTES: usize = 64;

/// Opens an archive and visits its files in directory order, by name in modified UTF-8.
pub(crate) fn open(
    path: &Path,
    mut visit: impl FnMut(&[u8], Extent) -> Result<(), Cause>,
) -> Result<ArchiveFile, Cause> {
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    let file = FileReader::from(file);
    let archive = locate(&file, len)?;
    let directory_bytes = len.saturating_sub(archive.directory_offset());
    let longest_record = rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE as u64;
    let mut buffer = vec![0; directory_bytes.clamp(64, longest_record) as usize];
    let mut records = archive.entries(&mut buffer);
    while let Some(record) = records.next_entry().map_err(Cause::DamagedDirectory)? {
        let stored = record.file_path().as_bytes();
        if record.flags().is_encrypted() {
            return Err(Cause::Encrypted(stored.into()));
        }
        let compressed_size = match record.compression_method() {
            CompressionMethod::STORE => None,
            CompressionMethod::DEFLATE => Some(record.compressed_size_hint()),
            method => return Err(Cause::UnsupportedCompression { entry: stored.into(), method }),
        };
        let text = str::from_utf8(stored).map_err(|_| Cause::NameNotUtf8(stored.into()))?;
        if !text.ends_with('/') {
            let (offset, size) = (record.local_header_offset(), record.uncompressed_size_hint());
            visit(&name::encode(text), Extent { offset, size, compressed_size })?;
        }
    }
    Ok(ArchiveFile::new(path, file, len))
}

fn locate(file: &FileReader, len: u64) -> Result<ZipArchive<&FileReader>, Cause> {
    if len == 0 {
        return Err(Cause::Empty);
    }
    let locator = ZipLocator::new().max_search_space(MAX_END_BYTES);
    locator.locate_in_reader(file, &mut [0; 1024], len).map_err(|(_, error)| {
        let mut start = [0; 4];
        match error.kind() {
            rawzip::ErrorKind::MissingEndOfCentralDirectory => {
                match file.read_exact_at(&mut start, 0) {
                    Ok(()) if &start == LOCAL_SIGNATURE => Cause::Truncated,
                    _ => Cause::NotZip,
                }
            }
            _ => Cause::DamagedDirectory(error),
        }
    })
}

/// Reads an entry, nearly always with one system call. Like the JDK, it checks no checksum.
pub(crate) fn read(
    file: &ArchiveFile,
    stored_name: &[u8],
    extent: Extent,
    reader: &mut Reader,
    into: &mut Vec<u8>,
) -> Result<(), Cause> {
    let size = within_limit(extent.size)?;
    let stored_size = within_limit(extent.compressed_size.unwrap_or(extent.size))?;
    let likely = LOCAL_HEADER_BYTES + stored_name.len() + USUAL_EXTRA_BYTES + stored_size;
    let available = file.len().saturating_sub(extent.offset).min(likely as u64) as usize;
    let mut record = reader.scratch.first(available);
    file.read(record, extent.offset, &mut reader.reopened)?;

    let start = header_len(record).ok_or(Cause::DamagedHeader)?;
    let end = start + stored_size;
    if end > available {
        record = reader.scratch.first(end);
        file.read(record, extent.offset, &mut reader.reopened)?;
    }
    let data = &record[start..end];
    into.reserve_exact(size);
    if extent.compressed_size.is_none() {
        into.extend_from_slice(data);
        return Ok(());
    }
    into.resize(size, 0);
    match reader.inflater.deflate_decompress(data, into) {
        Ok(inflated) if inflated == size => Ok(()),
        _ => Err(Cause::DamagedData),
    }
}

/// The length of a local header, with its name and extra field (APPNOTE 4.3.7).
fn header_len(record: &[u8]) -> Option<usize> {
    let header = record.first_chunk::<LOCAL_HEADER_BYTES>()?;
    let field = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    header.starts_with(LOCAL_SIGNATURE).then(|| LOCAL_HEADER_BYTES + field(26) + field(28))
}
