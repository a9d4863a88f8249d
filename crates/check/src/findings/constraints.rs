//! Loader constraints (JVMS 5.3.4), unified in the order of the classes that impose them.

use hashbrown::{HashMap, HashSet};
use parentage_base::{Signature, Throwable};
use parentage_link::Class as _;
use parentage_program::LoaderId;

use super::Findings;
use super::verdict::{Reason, Verdict};
use crate::linkage::ConstrainedOverride;
use crate::report::{CopyStatus, Finding, Kind, Phase, Severity};
use crate::summary::Problem;
use crate::wording;
use crate::world::{Catalog, Class, ClassId, Constraint};

/// The faults of references that violate a constraint, with the two classes that clash.
#[derive(Default)]
pub(super) struct Violations(HashMap<(ClassId, usize), [ClassId; 2]>);

impl Violations {
    pub(super) fn at(&self, class: ClassId, fault: usize) -> Option<[ClassId; 2]> {
        self.0.get(&(class, fault)).copied()
    }
}

/// For each name, the sets of loaders that must agree on it, and the class that they agree on.
/// A loader that has no class of the name still binds two others together.
#[derive(Default)]
struct Unifier<'c> {
    groups: HashMap<&'c [u8], Vec<Group>>,
}

struct Group {
    loaders: Vec<LoaderId>,
    class: Option<ClassId>,
}

impl<'c> Unifier<'c> {
    /// The two classes that clash, if the constraint cannot hold.
    fn unify(&mut self, catalog: &Catalog<'_>, constraint: &'c Constraint) -> Option<[ClassId; 2]> {
        let groups = self.groups.entry(&constraint.name).or_default();
        let [one, other] = constraint.loaders.map(|loader| {
            groups.iter().position(|group| group.loaders.contains(&loader)).unwrap_or_else(|| {
                groups.push(Group {
                    loaders: vec![loader],
                    class: catalog.find(loader, &constraint.name),
                });
                groups.len() - 1
            })
        });
        match (groups[one].class, groups[other].class) {
            (Some(one), Some(other)) if one != other => return Some([one, other]),
            (one_class, other_class) if one != other => {
                let loaders = std::mem::take(&mut groups[other].loaders);
                groups[one].loaders.extend(loaders);
                groups[one].class = one_class.or(other_class);
            }
            _ => {}
        }
        None
    }
}

/// `None` if one of the loaders has no class of the name.
fn twins_of(catalog: &Catalog<'_>, constraint: &Constraint) -> Option<[ClassId; 2]> {
    let [one, other] = constraint.loaders.map(|loader| catalog.find(loader, &constraint.name));
    Some([one?, other?]).filter(|[one, other]| one != other)
}

impl<'w> Findings<'_, 'w> {
    /// Reports the classes that cannot be prepared, and gives the references that cannot resolve.
    pub(super) fn add_violated_overrides(&mut self) -> Violations {
        let (catalog, linkage) = (self.world.catalog, self.linkage);
        let linked =
            || linkage.classes().filter(|(class, _)| linkage.culprit(class.id()).is_none());
        let mut unifier = Unifier::default();
        let mut unprepared = Vec::new();
        let has_constraints = self.world.profile.has_loader_constraints();
        let mut clash = |constraint| match has_constraints {
            true => unifier.unify(catalog, constraint).map(Some),
            false => Some(twins_of(catalog, constraint)),
        };
        for (class, linked) in linked() {
            let mut clashes =
                linked.overrides.iter().filter_map(|it| Some((it, clash(&it.constraint)?)));
            unprepared.extend(clashes.next().map(|(at, twins)| (class, at, twins)));
        }
        let failing: HashSet<_> = unprepared.iter().map(|&(class, ..)| class).collect();
        let mut violations = Violations::default();
        let mut uses = HashMap::<_, crate::reach::Path>::new();
        for (class, linked) in linked() {
            if let Some(culprit) =
                class.supertypes().filter(|it| !failing.is_empty() && failing.contains(it)).last()
            {
                self.add_unlinkable(class.id(), Throwable::Linkage);
                uses.entry(culprit).or_default().widen(self.reach.class(class.id()).initialized);
                continue;
            }
            for (index, fault) in linked.summary.faults.iter().enumerate() {
                if let Problem::Constrained { constraint, .. } = &fault.problem {
                    violations.0.extend(
                        unifier
                            .unify(catalog, constraint)
                            .map(|twins| ((class.id(), index), twins)),
                    );
                }
            }
        }
        for (class, ConstrainedOverride { methods: [_, inherited], constraint }, twins) in
            unprepared
        {
            let Some(&path) = uses.get(&class) else { continue };
            let mut severity = Verdict::of(path.exposure, Throwable::Linkage, Severity::Warning);
            if has_constraints && twins.is_some_and(|it| !self.are_both_used(it)) {
                severity = severity.softened(Reason::NotSeenToMeet);
            }
            self.add(severity, path, |this| {
                let clash = (&*constraint.name, twins);
                this.violation(
                    class,
                    inherited.class,
                    Some(inherited.signature()),
                    clash,
                    Phase::Prepare,
                )
                .throwing(Throwable::Linkage)
            });
        }
        violations
    }

    /// A constraint throws only once both loaders have loaded their class.
    pub(super) fn are_both_used(&self, twins: [ClassId; 2]) -> bool {
        twins.iter().all(|&id| {
            self.world.entry(id).is_platform() || self.reach.class(id).loaded.exposure.is_open()
        })
    }

    pub(super) fn violation(
        &self,
        class: Class<'w>,
        declaring: Class<'w>,
        member: Option<Signature<'_>>,
        (name, twins): (&[u8], Option<[ClassId; 2]>),
        phase: Phase,
    ) -> Finding {
        let place =
            member.map_or_else(|| format!("a member of {declaring}"), |it| declaring.qualify(it));
        let name = self.world.names.class(name);
        let (message, cause) = match twins {
            Some(twins) => {
                (format!("{name} in {place} is another class on each side"), self.twinning(twins))
            }
            None => (
                format!("{name} in {place} does not load on both sides"),
                self.skew(class.id(), declaring.id()),
            ),
        };
        let mut finding = self.about(class.id(), Kind::LoaderConstraint, phase, message, cause);
        finding.copies.extend(
            twins
                .into_iter()
                .flatten()
                .map(|id| wording::class_copy(self.world.catalog, id, CopyStatus::Loaded)),
        );
        match member {
            Some(member) => finding.on_member(declaring.name(), member),
            None => finding.on_class(declaring.name()),
        }
    }
}
