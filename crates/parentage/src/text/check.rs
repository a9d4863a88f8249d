//! Findings, grouped by cause.

use std::collections::BTreeMap;

use parentage_check::report::{EntryPoint, EntryRule, Finding, Kind, Report, Severity};

use super::{ASIDE, BAD, FAINT, GOOD, Page, RISKY, STRONG, count, status, width};

/// How many causes with no error are shown without `--all`.
const WARNINGS_SHOWN: usize = 12;

/// How many methods are shown at each end of a long way from an entry point.
const CALLERS_SHOWN: usize = 2;

pub(crate) fn check(report: &Report, lists_all: bool) -> Page {
    let mut page = Page::default();
    page.notices(&report.notices);
    let groups = group_by_cause(&report.findings);
    let causes = |severity| groups.iter().filter(|group| group[0].severity == severity).count();
    let (errors, warnings) = (causes(Severity::Error), causes(Severity::Warning));
    let shown = if lists_all { groups.len() } else { groups.len().min(errors + WARNINGS_SHOWN) };
    for group in &groups[..shown] {
        page.group(group, lists_all);
        page.end_line();
    }
    if shown < groups.len() {
        page.put(
            FAINT,
            format_args!("and {} (--all lists them)", count(groups.len() - shown, "more warning")),
        )
        .end_line();
        page.end_line();
    }
    page.summary(report, errors, warnings, lists_all);
    page
}

/// The worst and then the largest causes first, and in each the finding that shows it best.
pub(crate) fn group_by_cause(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut groups: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        groups.entry(&finding.cause).or_default().push(finding);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    for group in &mut groups {
        group.sort_by_key(|it| (it.severity, it.kind, it.reached_by.len()));
    }
    groups.sort_by_key(|group| {
        (group[0].severity, group[0].throws.is_none(), std::cmp::Reverse(group.len()))
    });
    groups
}

impl Page {
    pub(super) fn group(&mut self, group: &[&Finding], lists_all: bool) {
        let [first, rest @ ..] = group else { return };
        self.severity(first.severity).put(STRONG, format_args!(": {}", first.cause)).end_line();
        self.finding(first);
        self.copies(first);
        self.callers(&first.reached_by);
        if lists_all {
            rest.iter().for_each(|finding| self.finding(finding));
        } else if !rest.is_empty() {
            let is_about_class = |it: &&Finding| it.location.is_none();
            let classes = rest.iter().copied().filter(is_about_class).count();
            let parts = [(rest.len() - classes, "more reference"), (classes, "more class")];
            let parts: Vec<_> = parts
                .into_iter()
                .filter(|&(number, _)| number > 0)
                .map(|(number, noun)| count(number, noun))
                .collect();
            self.put(FAINT, format_args!("  and {} (--all lists them)", parts.join(" and ")))
                .end_line();
        }
        if let Some(fix) = &first.fix {
            self.put(GOOD, "  fix").plain(": ").plain(fix).end_line();
        }
    }

    fn severity(&mut self, severity: Severity) -> &mut Self {
        match severity {
            Severity::Error => self.put(BAD, "error"),
            Severity::Warning => self.put(RISKY, "warning"),
            Severity::Note => self.put(ASIDE, "note"),
        }
    }

    fn finding(&mut self, finding: &Finding) {
        self.plain("  ");
        if let Some(error) = finding.throws.and_then(|it| it.rsplit('.').next()) {
            let style = if finding.severity == Severity::Error { BAD } else { STRONG };
            self.put(style, error).plain(": ");
        }
        self.plain(&finding.message).end_line();
        if matches!(finding.kind, Kind::ShadowedClass | Kind::SplitIdentity)
            && !finding.copies.is_empty()
        {
            return;
        }
        match &finding.location {
            Some(place) => {
                self.label("at").plain(format_args!("{}.{}", finding.class, place.method));
                match (&place.file, place.line) {
                    (Some(file), Some(line)) => self.plain(format_args!(" ({file}:{line})")),
                    (Some(file), None) => self.plain(format_args!(" ({file})")),
                    (None, _) => self,
                }
            }
            None => self
                .label(if finding.kind == Kind::BrokenService { "declared" } else { "class" })
                .plain(&finding.class),
        };
        self.put(FAINT, " in ").plain(&finding.source).end_line();
    }

    fn copies(&mut self, finding: &Finding) {
        let column = width(finding.copies.iter().map(|it| &it.source));
        let has_two_loaders = finding.copies.iter().any(|it| it.loader != finding.loader);
        for copy in &finding.copies {
            let (style, word) = status(copy);
            let remarks = [
                copy.has_member.map(|has| if has { "has it" } else { "lacks it" }.to_owned()),
                has_two_loaders.then(|| format!("loader {}", copy.loader)),
            ];
            let remarks: Vec<_> = remarks.into_iter().flatten().collect();
            let row = format!("{:column$}   {}", copy.source, remarks.join(", "));
            self.put(style, format_args!("    {word:11}")).plain(row.trim_end()).end_line();
        }
    }

    fn callers(&mut self, callers: &[String]) {
        let skipped = callers.len().saturating_sub(2 * CALLERS_SHOWN + 1);
        let mut names: Vec<_> = callers.iter().map(|it| without_package(it).to_owned()).collect();
        if skipped > 0 {
            names
                .splice(CALLERS_SHOWN..=CALLERS_SHOWN + skipped, [format!("{} more", skipped + 1)]);
        }
        if !names.is_empty() {
            self.label("reached by").plain(names.join(" > ")).end_line();
        }
    }

    pub(super) fn label(&mut self, label: &str) -> &mut Self {
        self.put(FAINT, format_args!("    {label:11}"))
    }

    fn summary(&mut self, report: &Report, errors: usize, warnings: usize, lists_all: bool) {
        match errors {
            0 => self.put(GOOD.bold(), "No errors"),
            _ => self.put(BAD, count(errors, "error")),
        };
        if warnings > 0 {
            self.plain(", ").put(RISKY, count(warnings, "warning"));
        }
        let (classes, target) = (count(report.summary.classes, "class"), &report.target);
        let entries: Vec<_> = report.entry_points.iter().map(entry_point).collect();
        self.plain(format_args!(" in {classes}. {} ({})", target.title, target.found_by));
        if !entries.is_empty() {
            self.plain(format_args!(", from {}", entries.join(", ")));
        }
        self.plain(".").end_line();
        if !lists_all && report.summary.notes > 0 {
            let notes = count(report.summary.notes, "guarded or unreached reference");
            let verb = if report.summary.notes == 1 { "is" } else { "are" };
            self.put(FAINT, format_args!("{notes} {verb} not shown.")).end_line();
        }
    }
}

pub(crate) fn entry_point(EntryPoint { rule, name }: &EntryPoint) -> String {
    match rule {
        EntryRule::Main | EntryRule::Pattern => name.clone(),
        EntryRule::MainClass => format!("the Main-Class {name}"),
        EntryRule::StartClass => format!("the Start-Class {name}"),
        EntryRule::WebApplication => format!("the servlets, filters and listeners of {name}"),
        EntryRule::Module => format!("every class in the module {name}"),
        EntryRule::Components => format!("the components of {name}"),
        EntryRule::Folder | EntryRule::FirstEntry => format!("every class in {name}"),
    }
}

/// `Cart.total` of `shop.Cart.total`.
fn without_package(method: &str) -> &str {
    method.rmatch_indices('.').nth(1).map_or(method, |(dot, _)| &method[dot + 1..])
}
