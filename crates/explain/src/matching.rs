//! Which finding of `check` is the fault that a log shows.

use parentage_check::report::{Finding, Kind};

use crate::{Fault, Frame, Symptom, Verdict};

/// The finding that fits best, and how sure it is to be the one.
pub(crate) fn best<'f>(
    symptom: &Symptom,
    findings: &'f [Finding],
) -> Option<(&'f Finding, Verdict)> {
    let fitting = findings.iter().filter_map(|it| Some((it, fit(symptom, it)?)));
    fitting.min_by_key(|&(finding, verdict)| {
        (verdict, std::cmp::Reverse(nearness(symptom.at.as_ref(), finding)), finding.severity)
    })
}

/// How much a finding has to do with a frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Unrelated,
    OnTheWay,
    SameClass,
    SameLine,
}

fn nearness(frame: Option<&Frame>, finding: &Finding) -> Nearness {
    let Some(frame) = frame else { return Nearness::Unrelated };
    let is_on_line =
        |it: &parentage_check::report::Location| it.line.is_some() && it.line == frame.line;
    let is_frame = |it: &String| it.rsplit_once('.') == Some((&frame.class, &frame.method));
    match frame.class == finding.class {
        true if finding.location.as_ref().is_some_and(is_on_line) => Nearness::SameLine,
        true => Nearness::SameClass,
        false if finding.reached_by.iter().any(is_frame) => Nearness::OnTheWay,
        false => Nearness::Unrelated,
    }
}

fn fit(symptom: &Symptom, finding: &Finding) -> Option<Verdict> {
    let Fault::Linkage(kind) = symptom.kind else { return fails_initializer(symptom, finding) };
    let is_thrown = finding.throws.is_some() && finding.throws == symptom.throws.as_deref();
    // A bare `VerifyError` or `IllegalAccessError` may be of several kinds, but an absence is not.
    let is_vague =
        !matches!(kind, Kind::MissingClass | Kind::WrongName) && finding.kind != Kind::MissingClass;
    if finding.kind != kind && !(is_thrown && is_vague) {
        return None;
    }
    let near = nearness(symptom.at.as_ref(), finding);
    let has_member = has_member(symptom, finding);
    let is_named = |class: &Option<String>| class.as_ref().is_some_and(|it| names(finding, it));
    let is_same = match finding.kind {
        Kind::InitCycle => {
            let mut classes =
                symptom.threads.iter().flat_map(|it| it.initializes.iter().chain(&it.awaits));
            classes.any(|it| *it == finding.class || mentions(finding, it))
        }
        Kind::SealedPackage | Kind::ProhibitedPackage => {
            finding.class.rsplit_once('.').map(|(package, _)| package) == symptom.package.as_deref()
        }
        Kind::WrongName => is_named(&symptom.class) || is_named(&symptom.other),
        _ if symptom.class.is_none() && has_member == Some(true) => {
            return Some(if near >= Nearness::SameClass {
                Verdict::Confirmed
            } else {
                Verdict::Likely
            });
        }
        _ if symptom.class.is_none() => {
            return match (has_member, near) {
                (Some(false), _) => None,
                (_, Nearness::SameLine) => Some(Verdict::Confirmed),
                (_, Nearness::Unrelated) if symptom.at.is_some() && finding.location.is_some() => {
                    None
                }
                _ => Some(Verdict::Likely),
            };
        }
        Kind::LoaderConstraint | Kind::CircularHierarchy => {
            is_named(&symptom.class)
                || symptom.class.as_ref().is_some_and(|it| mentions(finding, it))
        }
        Kind::MissingClass | Kind::MissingMethod | Kind::MissingField => {
            let target = finding.target.as_ref().map(|it| &it.class);
            target == symptom.class.as_ref() && has_member != Some(false)
        }
        Kind::VerifyFailure => Some(&finding.class) == symptom.class.as_ref(),
        // A message names the class that declares a member, and a finding the one referred to.
        _ => match has_member {
            Some(true) => {
                is_named(&symptom.class) || is_named(&symptom.other) || near >= Nearness::SameClass
            }
            Some(false) => false,
            None => {
                is_named(&symptom.class) && (symptom.other.is_none() || is_named(&symptom.other))
            }
        },
    };
    is_same.then_some(Verdict::Confirmed)
}

/// When the log has lost what an initializer threw, an error within it is the suspect.
fn fails_initializer(symptom: &Symptom, finding: &Finding) -> Option<Verdict> {
    let class =
        symptom.class.as_ref().filter(|_| symptom.detail.is_none() && finding.throws.is_some())?;
    let initializer = format!("{class}.<clinit>");
    let is_own = finding.class == *class
        && finding.location.as_ref().is_some_and(|it| it.method == "<clinit>");
    (is_own || finding.reached_by.contains(&initializer)).then_some(Verdict::Likely)
}

/// `None` unless both name a member.
fn has_member(symptom: &Symptom, finding: &Finding) -> Option<bool> {
    let target = finding.target.as_ref()?;
    let is_same_name = symptom.member.as_ref()? == target.member.as_ref()?;
    Some(is_same_name && (symptom.descriptor.is_none() || symptom.descriptor == target.descriptor))
}

fn names(finding: &Finding, class: &str) -> bool {
    finding.class == class || finding.target.as_ref().is_some_and(|it| it.class == class)
}

/// A finding names the other classes of a cycle, or a constrained type, only in its message.
fn mentions(finding: &Finding, class: &str) -> bool {
    finding.message.split([' ', ',', ':', ';']).any(|word| word == class)
}
