//! What a log says has gone wrong, in terms that do not depend on who wrote it.

use parentage_base::{JdkRelease, name};
use parentage_check::report::Kind;
use parentage_program::Mapping;
use regex::Captures;
use serde::Serialize;

use crate::member::Member;
use crate::wording::{self, Meaning};
use crate::{Frame, StalledThread, Thrown};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// An initializer threw. `check` runs none, so it has no such kind.
    FailedInitializer,
    #[serde(untagged)]
    Linkage(Kind),
}

#[derive(Clone, Debug, Serialize)]
pub struct Symptom {
    pub kind: Fault,
    /// Absent for a deadlock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throws: Option<String>,
    /// The first line of the error's message.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The class at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub descriptor: Option<String>,
    /// The innermost frame of the program's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Frame>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub threads: Vec<StalledThread>,
    /// A second class that the message names.
    #[serde(skip)]
    pub(crate) other: Option<String>,
    #[serde(skip)]
    pub(crate) package: Option<String>,
    #[serde(skip)]
    pub(crate) detail: Option<String>,
    /// The cause as far as the log tells, with places for the names.
    #[serde(skip)]
    pub(crate) template: &'static str,
}

impl Symptom {
    /// The fault of loading or linking at the root of an exception and its causes, outermost first.
    pub fn of(chain: &[Thrown]) -> Option<Self> {
        let chain: Vec<_> =
            chain.iter().map(|it| it.kept().unwrap_or_else(|| it.clone())).collect();
        let mut links = chain.iter().enumerate().rev().filter_map(|(depth, thrown)| {
            let meaning = wording::meaning(&thrown.class, &thrown.message)?;
            Some((depth, Self::from_message(thrown, &meaning)))
        });
        let (mut depth, mut symptom) = links.next()?;
        // A loader's own exception says no more than the error round it, and ART's says less.
        while symptom.kind == Fault::Linkage(Kind::MissingClass)
            && let Some(outer) = links.next()
            && outer.1.kind == symptom.kind
            && (symptom.class.is_none() || symptom.class == outer.1.class)
        {
            (depth, symptom) = outer;
        }
        if symptom.kind == Fault::FailedInitializer {
            symptom.blame_initializer(&chain[depth..]);
        }
        let mut frames = chain[..=depth].iter().rev().flat_map(|it| &it.frames);
        symptom.at = symptom.at.or_else(|| frames.find(|it| it.is_of_program()).cloned());
        Some(symptom)
    }

    pub(crate) fn new(kind: Fault, template: &'static str) -> Self {
        Self {
            kind,
            throws: None,
            message: String::new(),
            class: None,
            member: None,
            descriptor: None,
            at: None,
            threads: Vec::new(),
            other: None,
            package: None,
            detail: None,
            template,
        }
    }

    fn from_message(thrown: &Thrown, Meaning { fault, cause, names }: &Meaning<'_>) -> Self {
        let text = |group| names.name(group).map(|it| it.as_str());
        let member = text("method").or(text("field")).map(Member::parse);
        let (owner, member, descriptor) =
            member.map_or((None, None, None), |it| (it.class, Some(it.name), it.descriptor));
        let (class, other) = match dotted(names, "class") {
            Some(class) => (Some(class), dotted(names, "other").or(owner)),
            None => (owner, dotted(names, "other")),
        };
        Self {
            throws: Some(thrown.class.clone()),
            message: thrown.message.lines().next().unwrap_or_default().to_owned(),
            class,
            member,
            descriptor: descriptor.or(text("descriptor").map(str::to_owned)),
            other,
            package: dotted(names, "package"),
            detail: detail(names),
            ..Self::new(*fault, cause)
        }
    }

    /// `chain` starts at the error, and its causes hold the initializer's frame.
    fn blame_initializer(&mut self, chain: &[Thrown]) {
        let mut frames = chain.iter().rev().flat_map(|it| &it.frames);
        let is_own = |it: &&Frame| self.class.as_ref().is_none_or(|class| *class == it.class);
        self.at = frames.find(|it| it.is_initializer() && is_own(it)).cloned();
        self.class = self.class.take().or_else(|| Some(self.at.as_ref()?.class.clone()));
        if let [_, .., root] = chain {
            let parts = [&root.class, &root.message].into_iter().filter(|it| !it.is_empty());
            self.detail = Some(parts.map(String::as_str).collect::<Vec<_>>().join(": "));
            self.template = "the static initializer of {class} threw {detail}";
        }
    }

    /// The cause, as far as the log alone tells.
    pub fn cause(&self) -> String {
        let mut pieces = self.template.split(['{', '}']);
        let mut cause = String::new();
        while let Some(text) = pieces.next() {
            cause += text;
            cause += &match pieces.next() {
                Some("class") => self.class.clone().unwrap_or("a class".into()),
                Some("other") => self.other.clone().unwrap_or("a supertype".into()),
                Some("member") => self.spell_member().unwrap_or("such member".into()),
                Some(_) => self.detail.clone().unwrap_or_default(),
                None => String::new(),
            };
        }
        cause
    }

    /// `of(long, String)` or `size`.
    fn spell_member(&self) -> Option<String> {
        let member = self.member.as_ref()?;
        let descriptor = name::encode(self.descriptor.as_deref().unwrap_or_default());
        if !descriptor.starts_with(b"(") {
            return Some(member.clone());
        }
        let parameters = parentage_base::descriptor::MethodDescriptor(&descriptor).parameters();
        let parameters: Vec<_> = parameters.map(|it| it.simple()).collect();
        Some(format!("{member}({})", parameters.join(", ")))
    }

    /// Whether two traces tell of one fault, wherever each met it.
    pub(crate) fn is_same_fault(&self, other: &Self) -> bool {
        let names =
            |it: &'_ Self| [&it.class, &it.member, &it.descriptor, &it.package].map(Clone::clone);
        self.kind == other.kind
            && names(self) == names(other)
            && (self.class.is_some() || self.at == other.at)
    }

    /// With the names that R8 took away, as `check` reports them. Names that are restored already stay.
    pub(crate) fn restored(mut self, mapping: &Mapping) -> Self {
        let restore = |class: &mut String| {
            if let Some(original) = mapping.class(class) {
                original.clone_into(class);
            }
        };
        if let (Some(class), Some(member), Some(descriptor)) =
            (&self.class, &mut self.member, &mut self.descriptor)
        {
            *member = mapping.member(class, member, descriptor).unwrap_or(member).to_owned();
            *descriptor = mapping.descriptor(descriptor);
        }
        if let Some(at) = &mut self.at {
            at.line = at.line.map(|line| mapping.line(&at.class, &at.method, line).unwrap_or(line));
            at.file = mapping.source_file(&at.class).map(str::to_owned).or(at.file.take());
            restore(&mut at.class);
        }
        let held =
            self.threads.iter_mut().flat_map(|it| it.initializes.iter_mut().chain(&mut it.awaits));
        self.class.iter_mut().chain(&mut self.other).chain(held).for_each(restore);
        self
    }
}

/// A name may end a sentence.
fn dotted(names: &Captures<'_>, group: &str) -> Option<String> {
    names.name(group).map(|it| it.as_str().trim_end_matches('.').replace('/', "."))
}

fn detail(names: &Captures<'_>) -> Option<String> {
    if let Some(version) = names.name("version") {
        let major = version.as_str().parse().unwrap_or(u16::MAX);
        return Some(JdkRelease::of_class_version(major).to_string());
    }
    let package = dotted(names, "package");
    match dotted(names, "module").zip(package.as_ref()) {
        Some((module, package)) => {
            let reader = dotted(names, "reader").unwrap_or(parentage_program::ALL_UNNAMED.into());
            Some(format!("{module}/{package}={reader}"))
        }
        None => dotted(names, "detail").or(package),
    }
}
