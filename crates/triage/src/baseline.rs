//! The findings that a team has accepted for now, one to a line.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use parentage_check::report::{Report, Severity};

use crate::identity::worst_severities;
use crate::{Error, Fault, accept, file, findings, identity};

const MAGIC: &str = "parentage-baseline";
const VERSION: u32 = 1;

pub struct Baseline {
    path: PathBuf,
    /// The worst that each identity may be.
    entries: BTreeMap<String, Severity>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = file::read(path).map_err(|fault| fault.of(path))?;
        let mut lines = lines(&text);
        match lines.next().and_then(|(_, words)| version(&words)) {
            Some(VERSION) => {}
            Some(later) => return Err(Fault::LaterVersion(later).of(path)),
            None => return Err(Fault::NotBaseline.of(path)),
        }
        let mut entries = BTreeMap::new();
        for (number, words) in lines {
            let severity = match (words[0], words.len()) {
                ("error", 3 | 4) => Severity::Error,
                ("warning", 3 | 4) => Severity::Warning,
                ("<<<<<<<", _) => return Err(Fault::MergeConflict.at(path, number)),
                _ => return Err(Fault::BadEntry.at(path, number)),
            };
            let known = entries.entry(words[1..].join(" ")).or_insert(severity);
            *known = severity.min(*known);
        }
        Ok(Self { path: path.to_owned(), entries })
    }

    /// The errors and warnings of a report, to be kept at `path`.
    pub fn of(report: &Report, path: &Path) -> Self {
        let mut entries = worst_severities(&report.findings);
        entries.retain(|_, severity| *severity != Severity::Note);
        Self { path: path.to_owned(), entries }
    }

    /// Fails if the file is there and is no baseline: `--write-baseline app.jar lib.jar` is an easy slip.
    pub fn ensure_replaceable(path: &Path) -> Result<(), Error> {
        let is_special = path.metadata().is_ok_and(|it| !it.is_file());
        let is_replaceable = !is_special
            && match file::read(path) {
                Ok(text) => {
                    text.trim().is_empty() || lines(&text).any(|(_, it)| version(&it).is_some())
                }
                Err(Fault::Io(error)) if error.kind() == ErrorKind::NotFound => true,
                Err(fault @ Fault::Io(_)) => return Err(fault.of(path)),
                Err(_) => false,
            };
        if is_replaceable { Ok(()) } else { Err(Fault::WouldOverwrite.of(path)) }
    }

    pub fn write(&self) -> Result<(), Error> {
        let lines = self.entries.iter().map(|(it, severity)| format!("{severity} {it}\n"));
        let lines: String = BTreeSet::from_iter(lines).into_iter().collect();
        let text = format!(
            "{MAGIC} {VERSION}\n# Accepted findings: severity, kind, class, target. \
             `parentage check --write-baseline` remakes this.\n{lines}"
        );
        file::replace(&self.path, &text).map_err(|error| Fault::Io(error).of(&self.path))
    }

    /// Takes out the findings that it holds, unless they have grown worse, and says so in notices.
    pub fn apply(&self, report: &mut Report) {
        let mut unused: BTreeSet<_> = self.entries.keys().collect();
        // A finding that has become a note needs no cover, but it is not gone either.
        for note in report.findings.iter().filter(|it| it.severity == Severity::Note) {
            unused.remove(&identity(note));
        }
        let lists_every_note = report.summary.notes
            == report.findings.iter().filter(|it| it.severity == Severity::Note).count();
        let accepted = accept(report, |finding| {
            let identity = identity(finding);
            unused.remove(&identity);
            self.entries.get(&identity).is_some_and(|&worst| worst <= finding.severity)
        });
        let path = self.path.display();
        if accepted > 0 {
            report.notices.push(format!("{path} accepts {}", findings(accepted)));
        }
        if let Some(first) = unused.first() {
            let stale = findings(unused.len());
            let or_milder = if lists_every_note { "" } else { ", or has only as a note" };
            report.notices.push(format!(
                "{path} has {stale} that the program no longer has{or_milder}, such as `{first}`; \
                 --write-baseline drops them"
            ));
        }
    }
}

/// The number and the words of each line that is neither blank nor a comment.
fn lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = (1..).zip(text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()));
    lines.filter(|(_, words)| words.first().is_some_and(|first| !first.starts_with('#')))
}

fn version(words: &[&str]) -> Option<u32> {
    let [MAGIC, version] = words else { return None };
    version.parse().ok().filter(|&it| it > 0)
}
