//! What an upgrade breaks and mends.

use parentage_check::report::{Finding, Platform, Report, SCHEMA, Severity, Unchecked};
use serde::Serialize;

use crate::identity;
use crate::identity::worst_severities;

/// The answer of `diff`. Serialized, it is the JSON report.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    pub schema: u32,
    pub old: Platform,
    pub new: Platform,
    /// Findings of the new program that the old lacks, or has in a milder form.
    pub broken: Vec<Finding>,
    /// The reverse.
    pub mended: Vec<Finding>,
    /// How many errors and warnings of the new program the old has too.
    pub unchanged: usize,
    /// What the check of the new program does not cover.
    pub unchecked: Vec<Unchecked>,
    pub notices: Vec<String>,
}

pub fn diff(old: &Report, new: &Report) -> Diff {
    let (broken, mended) = (worse(new, old), worse(old, new));
    let serious = broken.iter().filter(|it| it.severity != Severity::Note).count();
    let unchanged = new.summary.errors + new.summary.warnings - serious;
    let only_in = |side: &str, one: &Report, other: &Report| -> Vec<String> {
        let own = one.notices.iter().filter(|it| !other.notices.contains(it));
        own.map(|notice| format!("{side}: {notice}")).collect()
    };
    let shared = new.notices.iter().filter(|it| old.notices.contains(it)).cloned().collect();
    let notices = [shared, only_in("before", old, new), only_in("after", new, old)].concat();
    let unchecked = new.unchecked.clone();
    let (old, new) = (old.target.clone(), new.target.clone());
    Diff { schema: SCHEMA, old, new, broken, mended, unchanged, unchecked, notices }
}

fn worse(report: &Report, other: &Report) -> Vec<Finding> {
    let known = worst_severities(&other.findings);
    let is_worse = |it: &&Finding| known.get(&identity(it)).is_none_or(|&was| it.severity < was);
    report.findings.iter().filter(is_worse).cloned().collect()
}
