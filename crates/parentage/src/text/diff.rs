use parentage_check::report::Severity;
use parentage_triage::Diff;

use super::overview::tally;
use super::{BAD, FAINT, GOOD, Page, count, group_by_cause};

/// How many mended causes with no error are shown without `--all`.
const OTHERS_SHOWN: usize = 12;

pub(crate) fn diff(diff: &Diff, lists_all: bool) -> Page {
    let mut page = Page::default();
    page.notices(&diff.notices);
    page.entries(&diff.broken, lists_all);
    let mended = group_by_cause(&diff.mended);
    let errors = mended.iter().filter(|it| it[0].severity == Severity::Error).count();
    let shown = if lists_all { mended.len() } else { mended.len().min(errors + OTHERS_SHOWN) };
    for group in &mended[..shown] {
        page.put(GOOD, "mended").plain(format_args!(" {}: {}", group[0].severity, group[0].cause));
        page.put(FAINT, format_args!(" ({})", count(group.len(), "finding"))).end_line();
    }
    if shown < mended.len() {
        page.more_causes("", &mended[shown..]);
    }
    if !mended.is_empty() {
        page.end_line();
    }
    let style =
        if diff.broken.iter().any(|it| it.severity == Severity::Error) { BAD } else { GOOD.bold() };
    page.put(style, format_args!("The upgrade brings {}", tally(&diff.broken)));
    // "Mends no errors, 9 warnings" would read as if the warnings were brought.
    let mends = tally(&diff.mended);
    let mends = mends.trim_start_matches("no errors, ");
    page.plain(format_args!(", and mends {mends}. {}", diff.old.title));
    if diff.old.title != diff.new.title {
        page.plain(format_args!(" to {}", diff.new.title));
    }
    page.plain(".").end_line();
    page.unchecked(&diff.unchecked);
    if diff.unchanged > 0 {
        let unchanged = count(diff.unchanged, "finding");
        page.put(FAINT, format_args!("It leaves {unchanged} as before.")).end_line();
    }
    page.blind_spot(&diff.old);
    if diff.new.blind_spot != diff.old.blind_spot {
        page.blind_spot(&diff.new);
    }
    page
}
