//! Which library changed, when a class does not fit and inherits from several.
//!
//! The version that the code was compiled against is not at hand, so nothing says which supertype
//! declared a member that is gone. Evidence narrows the suspects, and all that remain are named.

use hashbrown::HashSet;
use parentage_base::{Name, Signature, name};
use parentage_link::Class as _;
use parentage_program::SourceId;

use super::Findings;
use crate::names::shared_parts;
use crate::report::Kind;
use crate::summary::Problem;
use crate::world::{Class, ClassId, LinkError};

/// What the missing members of the whole program show.
#[derive(Default)]
pub(super) struct Evidence {
    /// Each source, with another that lacks a member which could have been nowhere else.
    skews: HashSet<(SourceId, SourceId)>,
    /// Each source, with the name and descriptor of a member that it misses in a class of its own.
    misses: HashSet<(SourceId, Name, Name)>,
}

impl<'w> Findings<'_, 'w> {
    /// The class whose expectation fails, and the classes in which the change may lie.
    pub(super) fn suspects(
        &self,
        user: ClassId,
        used: Class<'w>,
        wanted: Option<Signature<'_>>,
        kind: Kind,
    ) -> (ClassId, Vec<Class<'w>>) {
        match (kind, wanted) {
            (_, Some(wanted)) => (user, self.losers_of_member(user, used, wanted)),
            (Kind::VerifyFailure | Kind::DroppedInterface, _) => {
                (user, self.narrow(user, with_supertypes(used)))
            }
            (Kind::MissingImplementation, _) => self.lackers_of_implementation(user, used),
            _ => (user, vec![used]),
        }
    }

    fn losers_of_member(
        &self,
        user: ClassId,
        owner: Class<'w>,
        wanted: Signature<'_>,
    ) -> Vec<Class<'w>> {
        let mut suspects = possible_declarers(owner, wanted);
        if let Some(&retyped) = suspects.iter().find(|&&it| has_retyped(it, wanted)) {
            return vec![retyped];
        }
        // A subclass whose own jar misses the member only ever inherited it.
        let expects_it = |it: &Class<'w>| {
            let miss = (it.source(), wanted.name.into(), wanted.descriptor.into());
            self.evidence().misses.contains(&miss)
        };
        if !suspects.iter().all(expects_it) {
            suspects.retain(|it| !expects_it(it));
        }
        // A library's own class is as the library knew it, but the platform's class that it extends
        // may not be. A fat jar's classes were not compiled together, so they stay suspect.
        if !is_constructor(wanted)
            && self.share_a_root(user, owner.id())
            && suspects.iter().all(|it| self.are_of_one_library(user, it.id()))
            && let Some(of_platform) = owner.ancestry().find(|it| it.is_platform())
            && of_platform.superclass().is_some()
        {
            suspects.push(of_platform);
        }
        self.narrow(user, suspects)
    }

    /// `declarer` has an abstract method that `user`, or a lambda that it makes, does not implement.
    fn lackers_of_implementation(
        &self,
        user: ClassId,
        declarer: Class<'w>,
    ) -> (ClassId, Vec<Class<'w>>) {
        let Some(class) = self.world.class(user).filter(|it| it.is_subtype_of(declarer)) else {
            return (user, vec![declarer]);
        };
        // A concrete superclass had to implement it already, so its subclasses are blameless.
        let is_bound = |it: &Class<'w>| it.is_concrete() && it.is_subtype_of(declarer);
        let culprit = class.ancestry().filter(is_bound).last().unwrap_or(class);
        // Either the method is new, or a supertype on the way to it has lost its body.
        let mut suspects = vec![declarer];
        for supertype in culprit.supertypes().skip(1) {
            if supertype != declarer
                && !supertype.is_platform()
                && supertype.is_subtype_of(declarer)
            {
                suspects.push(supertype);
            }
        }
        (culprit.id(), self.narrow(culprit.id(), suspects))
    }

    /// Each test that some suspect passes rules out those that do not.
    fn narrow(&self, user: ClassId, mut suspects: Vec<Class<'w>>) -> Vec<Class<'w>> {
        let source = self.world.entry(user).source;
        let version = self.version_of(user);
        let is_foreign = |it: Class<'w>| !self.are_of_one_library(user, it.id());
        let is_known_skew = |it: Class<'w>| self.is_surely_skewed(source, it.source());
        // The jars of one project are released together, under one version.
        let is_of_other_release =
            |it: Class<'w>| version.is_none() || self.version_of(it.id()) != version;
        let tests: [&dyn Fn(Class<'w>) -> bool; 3] =
            [&is_foreign, &is_known_skew, &is_of_other_release];
        for passes in tests {
            if suspects.len() > 1 && suspects.iter().any(|&it| passes(it)) {
                suspects.retain(|&it| passes(it));
            }
        }
        suspects
    }

    fn share_a_root(&self, one: ClassId, other: ClassId) -> bool {
        let [one, other] = [one, other].map(|it| name::package_of(self.world.entry(it).name));
        one == other || shared_parts(one, other) >= 3
    }

    fn version_of(&self, id: ClassId) -> Option<String> {
        let entry = self.world.entry(id);
        self.blame.libraries.artifact(entry.source, entry.name)?.version
    }

    /// Whether `used` lacks a member that `user` needs, and that could have been nowhere else.
    pub(super) fn is_surely_skewed(&self, user: SourceId, used: SourceId) -> bool {
        self.evidence().skews.contains(&(user, used))
    }

    fn evidence(&self) -> &Evidence {
        self.blame.evidence.get_or_init(|| {
            let mut evidence = Evidence::default();
            for (class, linked) in self.linkage.classes() {
                for fault in &linked.summary.faults {
                    if let Problem::Unresolved { error, .. } = &fault.problem
                        && let LinkError::NoSuchField { owner } | LinkError::NoSuchMethod { owner } = *error
                        && let Some(member) = &fault.member
                    {
                        evidence.add(class.source(), owner, member.signature());
                    }
                }
            }
            evidence
        })
    }
}

impl Evidence {
    fn add(&mut self, user: SourceId, owner: Class<'_>, missing: Signature<'_>) {
        if owner.source() == user {
            self.misses.insert((user, missing.name.into(), missing.descriptor.into()));
        }
        let declarers = possible_declarers(owner, missing);
        let mut others = declarers.iter().map(|it| it.source()).filter(|&it| it != user);
        if let Some(first) = others.next()
            && others.all(|it| it == first)
        {
            self.skews.insert((user, first));
        }
    }
}

fn possible_declarers<'w>(owner: Class<'w>, member: Signature<'_>) -> Vec<Class<'w>> {
    if is_constructor(member) { vec![owner] } else { with_supertypes(owner) }
}

fn is_constructor(member: Signature<'_>) -> bool {
    member.name.starts_with(b"<")
}

/// The platform's classes are left out, as the least likely to have lost anything.
fn with_supertypes(class: Class<'_>) -> Vec<Class<'_>> {
    class.supertypes().filter(|&it| it == class || !it.is_platform()).collect()
}

/// Whether a class declares the member with another type or result, which is how it was lost.
fn has_retyped(class: Class<'_>, wanted: Signature<'_>) -> bool {
    let parameters =
        |descriptor: &[u8]| memchr::memchr(b')', descriptor).map(|end| descriptor[..end].to_vec());
    let declared = class.declared();
    class.account().spend(declared.methods().len());
    declared.fields().chain(declared.methods()).any(|it| {
        it.signature.name == wanted.name
            && parameters(it.signature.descriptor) == parameters(wanted.descriptor)
    })
}
