use parentage_check::report::{Finding, Severity};
use parentage_triage::Diff;

use super::{BAD, FAINT, GOOD, Page, count, group_by_cause};

/// How many causes with no error are shown on each side without `--all`.
const OTHERS_SHOWN: usize = 12;

pub(crate) fn diff(diff: &Diff, lists_all: bool) -> Page {
    let mut page = Page::default();
    page.notices(&diff.notices);
    let (broken, mended) = (group_by_cause(&diff.broken), group_by_cause(&diff.mended));
    page.causes(&broken, lists_all, |page, group| {
        page.group(group, lists_all);
        page.end_line();
    });
    page.causes(&mended, lists_all, |page, group| {
        page.put(GOOD, "mended").plain(format_args!(" {}: {}", group[0].severity, group[0].cause));
        page.put(FAINT, format_args!(" ({})", count(group.len(), "finding"))).end_line();
    });
    if !mended.is_empty() {
        page.end_line();
    }
    let style =
        if diff.broken.iter().any(|it| it.severity == Severity::Error) { BAD } else { GOOD.bold() };
    page.put(style, format_args!("The upgrade brings {}", tally(&broken)));
    page.plain(format_args!(", and mends {}. {}", tally(&mended), diff.old.title));
    if diff.old.title != diff.new.title {
        page.plain(format_args!(" to {}", diff.new.title));
    }
    page.plain(".").end_line();
    if diff.unchanged > 0 {
        let unchanged = count(diff.unchanged, "finding");
        page.put(FAINT, format_args!("It leaves {unchanged} as before.")).end_line();
    }
    page
}

impl Page {
    fn causes(
        &mut self,
        groups: &[Vec<&Finding>],
        lists_all: bool,
        put: impl Fn(&mut Self, &[&Finding]),
    ) {
        let errors = groups.iter().filter(|it| it[0].severity == Severity::Error).count();
        let shown = if lists_all { groups.len() } else { groups.len().min(errors + OTHERS_SHOWN) };
        groups[..shown].iter().for_each(|group| put(self, group));
        if shown < groups.len() {
            let rest = count(groups.len() - shown, "more warning");
            self.put(FAINT, format_args!("and {rest} (--all lists them)")).end_line();
        }
    }
}

/// `1 error and 2 warnings`, counting causes.
fn tally(groups: &[Vec<&Finding>]) -> String {
    let causes = |severity| groups.iter().filter(|it| it[0].severity == severity).count();
    match (causes(Severity::Error), causes(Severity::Warning)) {
        (0, 0) => "no errors".to_owned(),
        (errors, 0) => count(errors, "error"),
        (0, warnings) => count(warnings, "warning"),
        (errors, warnings) => {
            format!("{} and {}", count(errors, "error"), count(warnings, "warning"))
        }
    }
}
