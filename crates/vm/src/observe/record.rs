//! The loaders of a run as a `loaders.toml`.

use std::fmt::Write;

use super::journal::Journal;
use super::output::WholeFile;
use super::portrait::{Likes, Portrait, portraits};
use super::printable;
use crate::machine::print_error;
use crate::prelude::*;

pub(super) fn write(thread: &Thread, journal: &Journal, file: &WholeFile) {
    journal.live_loaders(thread).into_iter().for_each(|loader| journal.refresh(thread, loader));
    let system = Loader::of(jdk::class_loader::SYSTEM_LOADER.get_static().object());
    let loaders = journal.read(|pages| portraits(pages, system.serial, Likes::Merged));
    let tables: String = loaders.into_iter().map(table).collect();
    let heading = "# The loaders of one run. Check them with: parentage check --loaders FILE";
    file.write(format_args!("{heading}\n{tables}"));
    file.close();
}

/// What could not be captured is said here and on standard error.
fn table(loader: Portrait) -> String {
    let Portrait { name, class, parent, is_child_first, path, count, mut notes, .. } = loader;
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let mut entries = String::new();
    for file in path {
        // The format takes a backslash for a slash.
        match file.to_str().filter(|it| !it.contains(|it: char| it == '\\' || it.is_control())) {
            _ if !file.exists() => notes.push(format!("{} is not there", file.display())),
            Some(file) => _ = write!(entries, "\n  {},", quoted(file)),
            None => notes.push(format!("the format cannot name {}", file.display())),
        }
    }
    let count = if count > 1 { format!(", {count} times") } else { String::new() };
    let mut text = format!("\n# {}{count}\n", printable(&class));
    for note in notes.iter().map(|note| printable(note)) {
        let name = printable(&name);
        print_error(format_args!("notice: not captured for the loader {name}: {note}"));
        let _ = writeln!(text, "# Not captured: {note}");
    }
    let _ = writeln!(text, "[[loader]]\nname = {}\nparent = {}", quoted(&name), quoted(&parent));
    if is_child_first {
        text += "delegation = \"child-first\"\n";
    }
    let _ = writeln!(text, "path = [{entries}{}]", if entries.is_empty() { "" } else { "\n" });
    text
}
