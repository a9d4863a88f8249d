//! A class path in a file: what Maven's `dependency:build-classpath` writes, Gradle's `asPath`, or
//! one entry to a line.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use crate::class_path::{Expander, Request};
use crate::{ProgramError, text_file};

pub(crate) fn read(file: &Path, expander: &mut Expander) -> Result<Vec<Request>, ProgramError> {
    let text = text_file::read(file)?.replace("\r\n", "\n");
    let mut requests = Vec::new();
    for (line, content) in (1..).zip(text.trim_start_matches('\u{FEFF}').split(['\n', '\r'])) {
        let content = content.trim();
        if content.starts_with('#') {
            continue;
        }
        for entry in entries(content.strip_prefix("classpath=").unwrap_or(content)) {
            let at_line = |error| ProgramError::InFile {
                path: file.to_owned(),
                line,
                error: Box::new(error),
            };
            let found = expander.entry(local(entry)).map_err(at_line)?;
            requests.extend(found.into_iter().map(Request::unless_of_other_type));
        }
    }
    Ok(requests)
}

/// A colon separates, unless it follows the letter of a drive.
fn entries(line: &str) -> impl Iterator<Item = &str> {
    let has_drive = |it: &str| matches!(it.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let parts = line.split(';').map(|part| part.trim().trim_matches('"'));
    parts
        .flat_map(move |part| part.splitn(if has_drive(part) { 1 } else { usize::MAX }, ':'))
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
}

fn local(entry: &str) -> PathBuf {
    let is_as_written = Path::new(entry).exists();
    if is_as_written { entry.into() } else { entry.replace('\\', MAIN_SEPARATOR_STR).into() }
}
