use std::fs::File;
use std::io::Read;
use std::path::Path;

use parentage_base::limits::MAX_DESCRIPTION_BYTES;

use crate::ProgramError;

/// Reads a file that describes the program. It may be a pipe.
pub(crate) fn read(path: &Path) -> Result<String, ProgramError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_DESCRIPTION_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| ProgramError::io(path, error))?;
    if bytes.len() as u64 > MAX_DESCRIPTION_BYTES {
        return Err(ProgramError::TooLarge { path: path.to_owned() });
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| ProgramError::NotText { path: path.to_owned() })
}
