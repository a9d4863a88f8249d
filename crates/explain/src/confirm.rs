//! Sets a symptom against a program: first its findings, then the copies of the class at fault.

use parentage_check::report::{
    ClassCopy, CopyStatus, Finding, FoundCopy, Kind, NameKind, Phase, Report,
};
use parentage_check::{Error, which};
use parentage_program::Program;
use serde::Serialize;

use crate::{Fault, Symptom, matching};

/// A program and its report, which should list notes: the log shows that the code was reached.
#[derive(Clone, Copy)]
pub struct Checked<'a> {
    pub program: &'a Program,
    pub report: &'a Report,
}

/// What the program says to a symptom. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Confirmed,
    /// It has such a fault, but too little ties that to the log.
    Likely,
    Unconfirmed,
    /// There is no program, or no check can tell.
    Unchecked,
}

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub symptom: Symptom,
    pub cause: String,
    pub verdict: Verdict,
    /// Why the verdict is what it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<Finding>,
    /// The copies of the class at fault, where there is no finding.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<ClassCopy>,
}

/// The cause of one symptom. With a program, call it where [`parentage_check::check`] may be called.
pub fn explain(symptom: Symptom, checked: Option<Checked<'_>>) -> Result<Explanation, Error> {
    let symptom = match checked.and_then(|it| it.program.mapping.as_ref()) {
        Some(mapping) => symptom.restored(mapping),
        None => symptom,
    };
    let (cause, verdict) = (symptom.cause(), Verdict::Unchecked);
    let mut explanation =
        Explanation { symptom, cause, verdict, remark: None, finding: None, copies: Vec::new() };
    if let Some(Checked { program, report }) = checked {
        match matching::best(&explanation.symptom, &report.findings) {
            Some((finding, verdict)) => explanation.adopt(finding, verdict),
            None => explanation.look_up(program)?,
        }
    }
    Ok(explanation)
}

impl Explanation {
    fn adopt(&mut self, finding: &Finding, verdict: Verdict) {
        if self.symptom.class.is_none() || finding.kind == Kind::WrongName {
            let target = finding.target.as_ref().filter(|_| finding.phase == Phase::Resolve);
            self.symptom.class = Some(target.map_or(&finding.class, |it| &it.class).clone());
        }
        self.remark =
            (verdict == Verdict::Likely).then(|| "the log says too little to be sure".into());
        (self.cause, self.verdict, self.finding) =
            (finding.cause.clone(), verdict, Some(finding.clone()));
    }

    /// Reflection leaves no reference to find, and the caller may not be among the inputs.
    fn look_up(&mut self, program: &Program) -> Result<(), Error> {
        let Fault::Linkage(kind) = self.symptom.kind else {
            self.remark = Some("check runs no initializer".into());
            return Ok(());
        };
        (self.verdict, self.remark) = (Verdict::Unconfirmed, Some(NO_SUCH_FAULT.into()));
        let Some(class) = self.symptom.class.clone() else { return Ok(()) };
        let caller = self.symptom.at.as_ref().map(|it| it.class.clone());
        let callers = caller.as_ref().map(|it| copies(program, it, None, None)).transpose()?;
        let loader = callers.iter().flatten().next().map(|it| &*it.copy.loader);
        let lacks_member = matches!(kind, Kind::MissingMethod | Kind::MissingField);
        let member = self.symptom.member.as_deref().filter(|_| lacks_member);
        let mut found = copies(program, &class, member, loader)?;
        for FoundCopy { copy, members, .. } in &mut found {
            let wanted = self.symptom.descriptor.as_ref();
            let fits =
                members.iter().any(|it| wanted.is_none_or(|wanted| *wanted == it.descriptor));
            copy.has_member = copy.has_member.map(|_| fits);
        }
        let judgement = match kind {
            Kind::SplitIdentity if !found.is_empty() => twins(program, &class, &found)?,
            _ => judge(kind, &class, &found),
        };
        match judgement {
            Ok(cause) => {
                let stranger = caller.filter(|_| loader.is_none());
                self.verdict =
                    if stranger.is_some() { Verdict::Likely } else { Verdict::Confirmed };
                self.remark = stranger
                    .map(|it| format!("{it} is not among the inputs, so they may be incomplete"));
                self.cause = cause;
            }
            Err(remark) => self.remark = Some(remark),
        }
        self.copies = found.into_iter().map(|it| it.copy).collect();
        Ok(())
    }
}

const NO_SUCH_FAULT: &str = "check finds no such fault";

fn copies(
    program: &Program,
    class: &str,
    member: Option<&str>,
    from: Option<&str>,
) -> Result<Vec<FoundCopy>, Error> {
    let query = member.map_or(class.to_owned(), |member| format!("{class}#{member}"));
    let answer = which(program, &query, from)?;
    // `which` forgives a dot for a dollar, and the virtual machine does not.
    let is_exact = answer.name == class && answer.kind != NameKind::Resource;
    Ok(if is_exact { answer.copies } else { Vec::new() })
}

/// The cause if the copies bear the symptom out, and else why they do not.
type Judgement = Result<String, String>;

/// A loader with a copy defines it only if it does not get another's first.
fn twins(program: &Program, class: &str, found: &[FoundCopy]) -> Result<Judgement, Error> {
    let mut definers = Vec::new();
    for loader in found.iter().map(|it| &it.copy.loader) {
        let seen = copies(program, class, None, Some(loader))?;
        if seen.first().is_some_and(|it| it.copy.loader == *loader) && !definers.contains(&loader) {
            definers.push(loader);
        }
        if let [one, other] = definers[..] {
            return Ok(Ok(format!("the loaders {one} and {other} each define {class}")));
        }
    }
    Ok(Err("only one loader defines it here; --loaders describes the program's own".into()))
}

fn judge(kind: Kind, class: &str, found: &[FoundCopy]) -> Judgement {
    const ELSEWHERE: &str =
        "the program ran on another class path, or with loaders that are not described";
    let Some(first @ FoundCopy { copy, .. }) = found.first() else {
        return match kind {
            Kind::MissingClass => Ok(format!("no input supplies {class}")),
            _ => Err(format!("{class} is not among the inputs")),
        };
    };
    let source = &copy.source;
    match (kind, &first.remark) {
        (Kind::MissingClass, Some(why)) => Ok(why.clone()),
        (Kind::MissingClass, None) => Err(format!("{source} has it, so {ELSEWHERE}")),
        (Kind::MissingMethod | Kind::MissingField, _) if copy.has_member == Some(true) => {
            Err(format!("the copy in {source} has it, so {ELSEWHERE}"))
        }
        (Kind::MissingMethod | Kind::MissingField, None) if copy.has_member == Some(false) => {
            let serves = |it: &&FoundCopy| {
                it.copy.status == CopyStatus::Hidden && it.copy.has_member == Some(true)
            };
            Ok(match found.iter().find(serves) {
                Some(hidden) => format!("{source} hides {}", hidden.copy.source),
                None => {
                    format!("{source} has another version of {class} than its user was built for")
                }
            })
        }
        _ => Err(NO_SUCH_FAULT.into()),
    }
}
