//! A file that is whole, or else is not touched.

use std::fmt::Arguments;
use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::printable;
use crate::machine::print_error;

/// Until it is closed its content has no name, so a process that is killed leaves nothing behind.
pub(super) struct WholeFile {
    /// As the user typed it.
    path: PathBuf,
    /// `None` for a pipe or a device, which cannot be replaced and is written as it goes.
    target: Option<PathBuf>,
    state: Mutex<State>,
}

enum State {
    Open(BufWriter<File>),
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
                return Ok((None, File::options().append(true).open(path)?));
            }
            // A link stays, and what it points to is replaced.
            let target = absolute.canonicalize().unwrap_or(absolute);
            let spool = tempfile::tempfile_in(folder_of(&target))?;
            Ok((Some(target), spool))
        };
        let (target, file) = open().map_err(|error| (path.to_owned(), error))?;
        Ok(Self { path: path.into(), target, state: State::Open(BufWriter::new(file)).into() })
    }

    /// The first failure is reported, and the program goes on.
    pub(super) fn write(&self, text: Arguments<'_>) {
        let state = &mut *self.state.lock();
        if let State::Open(file) = state
            && let Err(error) = file.write_fmt(text)
        {
            *state = self.fail(error);
        }
    }

    pub(super) fn close(&self) {
        let state = &mut *self.state.lock();
        if let State::Open(file) = state {
            let closed = file.flush().and_then(|()| self.publish(file.get_mut()));
            *state = closed.map_or_else(|error| self.fail(error), |()| State::Kept);
        }
    }

    pub(super) fn is_kept(&self) -> bool {
        matches!(*self.state.lock(), State::Kept)
    }

    fn publish(&self, spool: &mut File) -> io::Result<()> {
        let Some(target) = &self.target else { return Ok(()) };
        let as_any_file = Permissions::from_mode(0o666);
        let mut named =
            tempfile::Builder::new().permissions(as_any_file).tempfile_in(folder_of(target))?;
        spool.rewind()?;
        io::copy(spool, named.as_file_mut())?;
        // Some file systems only now say that they are full.
        named.as_file().sync_data()?;
        named.persist(target).map(drop).map_err(io::Error::from)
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

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
