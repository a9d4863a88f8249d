//! Fixes for errors. Each is tried: the program is checked again with the change made.

mod candidates;

use std::collections::BTreeMap;

use hashbrown::HashSet;
use parentage_base::limits::{MAX_FIX_TRIALS, QUICK_FIX_CLASSES};
use parentage_program::{Program, SourceId};

use crate::report::{Finding, Kind, Report, Severity, Target};
use crate::{Options, Pass, examine};
use candidates::Candidates;

/// How long fixes may take to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// About as long as one check of a very large program, which therefore gets none.
    Quick,
    Full,
}

/// A changed program, and the words for the change.
struct Change {
    advice: String,
    program: Program,
    recompiled: Option<SourceId>,
}

/// The errors of a program as it is, with those that its user has accepted. A fix adds no other.
pub struct KnownErrors(HashSet<Identity>);

type Identity = (Kind, String, String, Option<Target>);

impl KnownErrors {
    pub fn of(report: &Report) -> Self {
        Self(errors(report).map(identity).collect())
    }
}

/// Gives the errors of a report the fixes that work. With no error, it does nothing.
pub fn add_fixes(
    program: &Program,
    options: &Options,
    known: &KnownErrors,
    effort: Effort,
    report: &mut Report,
) {
    // What a patch changes is judged against another program than a trial would be.
    if report.summary.errors == 0 || program.without_patches().is_some() {
        return;
    }
    let mut causes: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for error in errors(report) {
        causes.entry(&error.cause).or_default().push(error);
    }
    let mut causes: Vec<_> = causes.into_iter().collect();
    causes.sort_by_key(|(_, errors)| std::cmp::Reverse(errors.len()));
    let mut trials = match effort {
        Effort::Quick => MAX_FIX_TRIALS.min(QUICK_FIX_CLASSES / report.summary.classes.max(1)),
        Effort::Full => MAX_FIX_TRIALS,
    };
    let candidates = Candidates::new(program);
    let (mut fixes, mut is_cut_short) = (BTreeMap::<String, String>::new(), false);
    'causes: for (cause, of_cause) in &causes {
        if fixes.contains_key(*cause) {
            continue;
        }
        for change in candidates.of(of_cause) {
            let Some(left) = trials.checked_sub(1) else {
                is_cut_short = true;
                break 'causes;
            };
            trials = left;
            // A change that moves the entry points only hides errors.
            let starts =
                |it: &Report| it.entry_points.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
            let Some(after) =
                change.try_out(options, effort).filter(|it| starts(it) == starts(report))
            else {
                continue;
            };
            let remaining: HashSet<_> =
                errors(&after).filter(|it| !change.is_artefact(it)).map(identity).collect();
            let is_mended =
                |errors: &[&Finding]| errors.iter().all(|it| !remaining.contains(&identity(it)));
            if remaining.is_subset(&known.0) && is_mended(of_cause) {
                for (cause, _) in causes.iter().filter(|(_, errors)| is_mended(errors)) {
                    fixes.entry((*cause).to_owned()).or_insert_with(|| change.advice.clone());
                }
                break;
            }
        }
    }
    for finding in report.findings.iter_mut().filter(|it| it.severity == Severity::Error) {
        finding.fix = fixes.get(&finding.cause).cloned();
    }
    if is_cut_short && effort == Effort::Quick {
        report.notices.push("to save time, not every fix was tried; --try-fixes tries more".into());
    }
}

impl Change {
    /// `None` if the changed program cannot be checked, as when its main class is gone.
    fn try_out(&self, options: &Options, effort: Effort) -> Option<Report> {
        let sharers = if effort == Effort::Quick { MAX_FIX_TRIALS as u64 } else { 1 };
        let pass = Pass { recompiled: self.recompiled, sharers, ..Pass::default() };
        examine(&self.program, options, pass, &(), |report, _| report).ok()
    }

    /// Whether an error comes of how a newer compiler writes code, which an older one would not.
    fn is_artefact(&self, error: &Finding) -> bool {
        let is_bootstrap = |it: &Target| it.class == "java.lang.invoke.StringConcatFactory";
        self.recompiled
            .is_some_and(|it| crate::wording::source_path(&self.program, it) == error.source)
            && error.target.as_ref().is_some_and(|it| {
                let outer = |class: &'_ str| class.split('$').next().map(str::to_owned);
                is_bootstrap(it)
                    || error.kind == Kind::Inaccessible && outer(&it.class) == outer(&error.class)
            })
    }
}

fn errors(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|it| it.severity == Severity::Error)
}

fn identity(error: &Finding) -> Identity {
    (error.kind, error.class.clone(), error.loader.clone(), error.target.clone())
}
