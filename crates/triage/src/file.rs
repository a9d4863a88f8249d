use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use parentage_base::limits::MAX_BASELINE_BYTES;

use crate::Fault;

/// Reads UTF-8, or what a byte-order mark says. Every line then ends in a line feed.
pub(crate) fn read(path: &Path) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BASELINE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BASELINE_BYTES {
        return Err(Fault::TooLarge);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => {
            Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
        }
        _ => Err(Fault::NotText),
    }
}

/// Readers see the old file or the new one, never a part. A link is followed, and stays a link.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Said of the folder, the error does not name a temporary file that the user never chose.
    folder.metadata()?;
    let mut file = tempfile::Builder::new().make_in(folder, |it| File::create_new(it))?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
