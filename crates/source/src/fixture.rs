//! Writes jars, for tests.

use std::io::Write;
use std::path::{Path, PathBuf};

use libdeflater::Compressor;
use rawzip::path::EntryPath;
use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchiveWriter};

/// A jar being built. Names are written as they are given, however odd.
#[derive(Clone, Default)]
pub struct JarBuilder {
    files: Vec<(Vec<u8>, Vec<u8>)>,
    stored: bool,
    comment: Vec<u8>,
}

impl JarBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn file(mut self, name: impl AsRef<[u8]>, bytes: impl AsRef<[u8]>) -> Self {
        self.files.push((name.as_ref().to_vec(), bytes.as_ref().to_vec()));
        self
    }

    pub fn manifest(self, text: impl AsRef<[u8]>) -> Self {
        self.file("META-INF/MANIFEST.MF", text)
    }

    /// Turns compression off.
    pub fn stored(self) -> Self {
        Self { stored: true, ..self }
    }

    pub fn comment(self, comment: impl AsRef<[u8]>) -> Self {
        Self { comment: comment.as_ref().to_vec(), ..self }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let method =
            if self.stored { CompressionMethod::STORE } else { CompressionMethod::DEFLATE };
        let mut compressor = Compressor::default();
        let mut zip = ZipArchiveWriter::new(Vec::new());
        for (name, bytes) in &self.files {
            let mut stored = bytes.clone();
            if !self.stored {
                stored.resize(compressor.deflate_compress_bound(bytes.len()), 0);
                let len = compressor.deflate_compress(bytes, &mut stored).unwrap();
                stored.truncate(len);
            }
            let file = zip.new_file(EntryPath::verbatim(name)).compression_method(method);
            let (mut entry, _) = file.start().unwrap();
            entry.write_all(&stored).unwrap();
            let crc = libdeflater::crc32(bytes);
            entry.finish(DataDescriptorOutput::new(crc, bytes.len() as u64)).unwrap();
        }
        zip.set_comment(&self.comment[..]);
        zip.finish().unwrap()
    }

    pub fn write(&self, path: impl AsRef<Path>) -> PathBuf {
        write_file(path, self.to_bytes())
    }
}

/// Writes a file, and the folders above it.
pub fn write_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = path.as_ref();
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
    path.to_owned()
}
