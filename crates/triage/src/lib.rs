//! Decides which findings of a report are news: those that no [`Ignores`] excuse, that no
//! [`Baseline`] holds, or that an older report lacks ([`diff()`]).
//!
//! Internal to `parentage`: nothing here is a stable interface, but the files that it reads are.

mod baseline;
mod diff;
mod error;
mod file;
mod identity;
mod ignores;

use parentage_check::report::{Finding, Report, Severity};

pub use baseline::Baseline;
pub use diff::{Diff, diff};
pub use error::{Error, Fault};
pub use identity::identity;
pub use ignores::Ignores;

/// Takes out the errors and warnings that are accepted, and returns how many there were.
fn accept(report: &mut Report, mut is_accepted: impl FnMut(&Finding) -> bool) -> usize {
    let Report { findings, summary, .. } = report;
    let before = findings.len();
    findings.retain(|finding| {
        let count = match finding.severity {
            Severity::Error => &mut summary.errors,
            Severity::Warning => &mut summary.warnings,
            Severity::Note => return true,
        };
        let is_accepted = is_accepted(finding);
        *count -= usize::from(is_accepted);
        !is_accepted
    });
    before - findings.len()
}

fn findings(number: usize) -> String {
    format!("{number} finding{}", if number == 1 { "" } else { "s" })
}
