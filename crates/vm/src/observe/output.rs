//! A file that is whole, or else is not touched.

use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use parking_lot::Mutex;

use super::printable;
use crate::machine::print_error;

/// Until it is closed its content has no name, so a process that is killed leaves nothing behind.
pub(super) struct WholeFile {
    /// As the user typed it.
    path: PathBuf,
    state: Mutex<State>,
}

enum State {
    /// A pipe or a device cannot be replaced, and has no replacement: it is written as it goes.
    Open {
        writer: BufWriter<File>,
        replacement: Option<AtomicWriteFile>,
    },
    Kept,
    Failed,
}

impl WholeFile {
    pub(super) fn create(path: &Path) -> Result<Self, (PathBuf, io::Error)> {
        let open = || {
            let absolute = std::path::absolute(path)?;
            let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
                .iter()
                .any(|it| absolute.starts_with(it));
            if is_stream || path.metadata().is_ok_and(|it| !it.is_file()) {
                return Ok((File::options().append(true).open(path)?, None));
            }
            // A link stays, and what it points to is replaced.
            let replacement = AtomicWriteFile::open(absolute.canonicalize().unwrap_or(absolute))?;
            Ok((replacement.try_clone()?, Some(replacement)))
        };
        let (file, replacement) = open().map_err(|error| (path.to_owned(), error))?;
        let state = State::Open { writer: BufWriter::new(file), replacement };
        Ok(Self { path: path.into(), state: state.into() })
    }

    /// The first failure is reported, and the program goes on.
    pub(super) fn write(&self, text: Arguments<'_>) {
        let state = &mut *self.state.lock();
        if let State::Open { writer, .. } = state
            && let Err(error) = writer.write_fmt(text)
        {
            *state = self.fail(error);
        }
    }

    pub(super) fn close(&self) {
        let state = &mut *self.state.lock();
        if let State::Open { writer, replacement } = state {
            let commit = |()| replacement.take().map_or(Ok(()), AtomicWriteFile::commit);
            let closed = writer.flush().and_then(commit);
            *state = closed.map_or_else(|error| self.fail(error), |()| State::Kept);
        }
    }

    pub(super) fn is_kept(&self) -> bool {
        matches!(*self.state.lock(), State::Kept)
    }

    fn fail(&self, error: io::Error) -> State {
        // A reader that has had enough is no fault.
        if error.kind() == io::ErrorKind::BrokenPipe {
            return State::Kept;
        }
        let message = format!("cannot write {}: {error}", self.path.display());
        print_error(format_args!("error: {}", printable(&message)));
        State::Failed
    }
}
