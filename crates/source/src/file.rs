//! Positioned reads from any number of archives, within a small number of open files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rawzip::{FileReader, ReaderAt};

/// How many archives stay open. The default limit on open files may be as low as 256, and Linux
/// stalls a threaded process for milliseconds when its table of them first grows past 64.
const KEPT_OPEN: usize = 32;

static OPEN: AtomicUsize = AtomicUsize::new(0);
static NEXT_ID: AtomicUsize = AtomicUsize::new(0);

/// The bytes that hold an archive's entries.
pub(crate) enum ArchiveFile {
    Disk(DiskFile),
    /// A jar that is an entry of another.
    Nested(Vec<u8>),
}

impl ArchiveFile {
    pub(crate) fn new(path: &Path, file: FileReader, len: u64) -> Self {
        Self::Disk(DiskFile::new(path, file, len))
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Disk(file) => file.len,
            Self::Nested(bytes) => bytes.len() as u64,
        }
    }

    pub(crate) fn read(&self, into: &mut [u8], at: u64, last: &mut Reopened) -> io::Result<()> {
        if at.saturating_add(into.len() as u64) > self.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        match self {
            Self::Disk(file) => file.read(into, at, last),
            Self::Nested(bytes) => bytes.read_exact_at(into, at),
        }
    }
}

/// It stays open if there is room, and is otherwise opened on demand.
pub(crate) struct DiskFile {
    id: usize,
    path: PathBuf,
    len: u64,
    kept: Option<FileReader>,
}

/// The archive that a thread last had to open. Reads come in runs, so one is enough.
#[derive(Default)]
pub(crate) struct Reopened(Option<(usize, FileReader)>);

impl DiskFile {
    fn new(path: &Path, file: FileReader, len: u64) -> Self {
        let room = OPEN.fetch_update(Relaxed, Relaxed, |n| (n < KEPT_OPEN).then_some(n + 1));
        let id = NEXT_ID.fetch_add(1, Relaxed);
        Self { id, path: path.to_owned(), len, kept: room.is_ok().then_some(file) }
    }

    fn read(&self, into: &mut [u8], at: u64, last: &mut Reopened) -> io::Result<()> {
        let file = match (&self.kept, &mut last.0) {
            (Some(file), _) => file,
            (None, Some((id, file))) if *id == self.id => file,
            (None, slot) => &slot.insert((self.id, File::open(&self.path)?.into())).1,
        };
        file.read_exact_at(into, at)
    }
}

impl Drop for DiskFile {
    fn drop(&mut self) {
        if self.kept.is_some() {
            OPEN.fetch_sub(1, Relaxed);
        }
    }
}
