//! Findings, grouped by cause.

use std::collections::BTreeMap;

use parentage_check::report::{
    DependencyStatus, EntryPoint, EntryRule, Finding, InvolvedDependency, Kind, Platform, Report,
    Severity, Unchecked,
};

use super::overview::{more, verdict};
use super::{ASIDE, BAD, FAINT, GOOD, Page, RISKY, STRONG, count, status, width};

/// How many notices are shown at each end of a long list without `--all`.
const NOTICES_SHOWN: usize = 5;

/// How many methods are shown at each end of a long way from an entry point.
const CALLERS_SHOWN: usize = 2;

pub(crate) fn check(report: &Report, lists_all: bool) -> Page {
    let mut page = Page::default();
    page.notices(&shown_notices(&report.notices, lists_all));
    page.entries(&report.findings, lists_all);
    page.summary(report, lists_all);
    page.blind_spot(&report.target);
    page
}

/// The first are about the inputs, and the last about the check itself, so both ends are kept.
fn shown_notices(notices: &[String], lists_all: bool) -> Vec<String> {
    let mut shown = notices.to_vec();
    let skipped = notices.len().saturating_sub(2 * NOTICES_SHOWN);
    if !lists_all && skipped > 1 {
        let rest = format!("and {} (--all lists them)", count(skipped, "more notice"));
        shown.splice(NOTICES_SHOWN..NOTICES_SHOWN + skipped, [rest]);
    }
    shown
}

/// The worst and then the largest causes first, and in each the finding that shows it best.
pub(crate) fn group_by_cause<'f>(
    findings: impl IntoIterator<Item = &'f Finding>,
) -> Vec<Vec<&'f Finding>> {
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
    pub(super) fn blind_spot(&mut self, platform: &Platform) {
        if let Some(what) = &platform.blind_spot {
            self.put(RISKY, "Not checked").plain(format_args!(": {what}.")).end_line();
        }
    }

    pub(super) fn group(&mut self, group: &[&Finding], lists_all: bool) {
        let [first, rest @ ..] = group else { return };
        self.severity(first.severity).put(STRONG, format_args!(": {}", first.cause)).end_line();
        self.plain("  ").finding(first);
        self.copies(first);
        self.dependencies(first);
        self.callers(&first.reached_by);
        if lists_all || first.severity == Severity::Warning {
            self.reasons(first);
        }
        if lists_all {
            for finding in rest {
                self.plain("  ");
                if finding.severity != first.severity {
                    self.severity(finding.severity).plain(": ");
                }
                self.finding(finding);
                self.reasons(finding);
            }
        } else if !rest.is_empty() {
            self.put(FAINT, format_args!("  and {} (--all lists them)", more(rest))).end_line();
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

    fn reasons(&mut self, finding: &Finding) {
        if let Some(choice) = &finding.only_if {
            self.label("only if").plain(choice).end_line();
        }
        if let Some(why) = &finding.why {
            self.label("why").plain(why).end_line();
        }
    }

    fn finding(&mut self, finding: &Finding) {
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

    fn dependencies(&mut self, finding: &Finding) {
        let column = width(finding.dependencies.iter().map(|it| &it.coordinates));
        for InvolvedDependency { status, coordinates, scope, chain } in &finding.dependencies {
            let label = match status {
                DependencyStatus::Used => "used",
                DependencyStatus::Omitted => "omitted",
                DependencyStatus::OtherScope => "not at run",
            };
            self.label(label).plain(format_args!("{coordinates:column$}  "));
            self.put(FAINT, "by ").plain(chain.join(" > "));
            if *status == DependencyStatus::OtherScope {
                self.put(FAINT, format_args!(", in the scope {scope}"));
            }
            self.end_line();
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

    pub(super) fn unchecked(&mut self, all: &[Unchecked]) {
        for unchecked in all {
            self.put(RISKY, "Not checked").plain(format_args!(": {}.", unchecked.message));
            self.end_line();
        }
        if let Some(unchecked) = all.first() {
            self.plain("  Record a run, and check that with --loaders: ");
            self.put(STRONG, &unchecked.command).end_line();
        }
    }

    fn summary(&mut self, report: &Report, lists_all: bool) {
        let style = if report.summary.errors == 0 { GOOD.bold() } else { BAD };
        self.put(style, verdict(&report.findings));
        let (classes, target) = (count(report.summary.classes, "class"), &report.target);
        let entries = entry_points(&report.entry_points);
        self.plain(format_args!(" in {classes}. {} ({})", target.title, target.found_by));
        if !entries.is_empty() {
            self.plain(format_args!(", from {}", entries.join(", ")));
        }
        self.plain(".").end_line();
        self.unchecked(&report.unchecked);
        if report.summary.notes > 0 {
            let notes = count(report.summary.notes, "note");
            let verb = if report.summary.notes == 1 { "is" } else { "are" };
            let fate = if lists_all { "listed too" } else { "not shown" };
            self.put(FAINT, format_args!("{notes} on guarded or unreached code {verb} {fate}."));
            self.end_line();
        }
    }
}

/// A program may have hundreds of loaders, so those that name their entries are counted.
pub(crate) fn entry_points(entries: &[EntryPoint]) -> Vec<String> {
    let (mut words, mut loaders, mut bundles) = (Vec::new(), Vec::new(), Vec::new());
    for EntryPoint { rule, name } in entries {
        words.push(match rule {
            EntryRule::Main | EntryRule::Pattern => name.clone(),
            EntryRule::MainClass => format!("the Main-Class {name}"),
            EntryRule::StartClass => format!("the Start-Class {name}"),
            EntryRule::WebApplication => format!("the servlets, filters and listeners of {name}"),
            EntryRule::Agent => format!("the agent {name}"),
            EntryRule::Module => format!("every class in the module {name}"),
            EntryRule::Components => format!("the components of {name}"),
            EntryRule::Folder | EntryRule::FirstEntry | EntryRule::Patch => {
                format!("every class in {name}")
            }
            EntryRule::Entered => {
                loaders.push(name);
                continue;
            }
            EntryRule::Bundle => {
                bundles.push(name);
                continue;
            }
        });
    }
    let one_or_count = |names: &[&String], noun| match names {
        [only] => format!("the {noun} {only}"),
        _ => count(names.len(), noun),
    };
    if !loaders.is_empty() {
        words.push(format!("the entries of {}", one_or_count(&loaders, "loader")));
    }
    if !bundles.is_empty() {
        words
            .push(format!("the activators and components of {}", one_or_count(&bundles, "bundle")));
    }
    words
}

/// `Cart.total` of `shop.Cart.total`.
fn without_package(method: &str) -> &str {
    method.rmatch_indices('.').nth(1).map_or(method, |(dot, _)| &method[dot + 1..])
}
