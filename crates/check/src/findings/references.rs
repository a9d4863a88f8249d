//! References in code that do not resolve, or that resolve and cannot be used.

use hashbrown::HashSet;
use parentage_base::{AccessFlags, Throwable};
use parentage_link::Class as _;

use super::constraints::Violations;
use super::{Findings, severity};
use crate::probe::Probes;
use crate::reach::{Exposure, Path};
use crate::report::{Finding, Kind, Phase, Severity};
use crate::summary::{Fault, FaultSite, MemberName, Problem, Summary};
use crate::world::{Class, LinkError, Method};

impl<'w> Findings<'_, 'w> {
    pub(super) fn add_references(&mut self, probes: &mut Probes<'_, 'w>, violations: &Violations) {
        let dropped = self.dropped_interfaces();
        let linkage = self.linkage;
        for (class, linked) in
            linkage.classes().filter(|(class, _)| linkage.culprit(class.id()).is_none())
        {
            let summary = &linked.summary;
            let judge = |(index, fault): (usize, &Fault<'w>)| match fault.problem {
                Problem::Unresolved { error: LinkError::Unloadable { .. }, throws } => {
                    Some((throws, Severity::Note))
                }
                Problem::Unresolved {
                    error: LinkError::NoSuchField { owner } | LinkError::NoSuchMethod { owner },
                    throws,
                } if self.world.is_api_stub(owner.id()) => Some((throws, Severity::Note)),
                Problem::Unresolved { throws, .. } => Some((throws, Severity::Warning)),
                Problem::Unselected { error, .. } => Some((error.throws(), Severity::Warning)),
                Problem::Unimplemented { class, interface } => dropped
                    .contains(&(class, interface))
                    .then_some((Throwable::IncompatibleClassChange, Severity::Warning)),
                Problem::IncompleteLambda { .. } => {
                    Some((Throwable::AbstractMethod, Severity::Warning))
                }
                Problem::Constrained { .. } => violations
                    .at(class.id(), index)
                    .map(|_| (Throwable::Linkage, Severity::Warning)),
            };
            let verdicts: Vec<_> = summary.faults.iter().enumerate().map(judge).collect();
            let worst = self.worst_sites(probes, class, summary, &verdicts);
            for (index, (fault, worst)) in summary.faults.iter().zip(worst).enumerate() {
                let (Some((throws, _)), Some((mut severity, site))) = (verdicts[index], worst)
                else {
                    continue;
                };
                let twins = violations.at(class.id(), index);
                match &fault.problem {
                    Problem::Unresolved { error: LinkError::Unloadable { name, .. }, .. }
                        if severity < Severity::Note && self.is_optional(class.id(), name) =>
                    {
                        severity = Severity::Note
                    }
                    &Problem::IncompleteLambda { interface, method }
                        if !self.is_called(interface, method) =>
                    {
                        severity = severity.max(Severity::Warning)
                    }
                    _ => {}
                }
                if twins.is_some_and(|twins| !self.are_both_used(twins)) {
                    severity = severity.max(Severity::Warning);
                }
                let path = Path {
                    caller: Some(Method { class, index: site.place.method }.into()),
                    ..Path::default()
                };
                self.add(severity, path, |this| Finding {
                    location: this.location(class, site.place),
                    ..this.reference(class, fault, twins).throwing(throws)
                });
            }
            for absent in &summary.absent_annotations {
                self.add(Severity::Note, Path::default(), |this| {
                    let message = format!(
                        "the annotation {} is not found, and is ignored",
                        this.world.names.class(absent)
                    );
                    this.absence(class.id(), absent, Phase::Resolve, message)
                });
            }
        }
    }

    /// Whether reached code calls a method on an interface, with no handler for its being abstract.
    fn is_called(&self, interface: Class<'w>, method: Method<'w>) -> bool {
        interface.supertypes().flat_map(|owner| self.reach.dispatches(owner)).any(|it| {
            interface.account().spend(2);
            it.resolved.signature() == method.signature()
                && it.path.exposure.lets_through(Throwable::AbstractMethod)
        })
    }

    /// For each fault that is real, the first of its sites with the worst severity.
    fn worst_sites(
        &self,
        probes: &mut Probes<'_, 'w>,
        class: Class<'w>,
        summary: &Summary<'w>,
        verdicts: &[Option<(Throwable, Severity)>],
    ) -> Vec<Option<(Severity, FaultSite)>> {
        let mut worst: Vec<Option<(Severity, FaultSite)>> = vec![None; verdicts.len()];
        for &site in &summary.fault_sites {
            let Some((throws, unreached)) = verdicts[site.fault as usize] else { continue };
            let method = Method { class, index: site.place.method };
            let exposure = self.reach.method(method.into()).exposure;
            let mut guarded =
                |exposure| probes.guards(method).apply(exposure, site.place.pc, site.caught);
            let severity = if site.needs_instance && !self.reach.class(class.id()).is_entry {
                Severity::Note
            } else if exposure.is_reached() {
                severity(guarded(exposure), throws, unreached)
            } else if self.reach.has_only_guarded_callers(method.into())
                // javac writes bridges to abstract methods, which subclasses always override.
                || method.flags().contains(AccessFlags::BRIDGE)
            {
                Severity::Note
            } else if unreached == Severity::Note || guarded(Exposure::FULL).lets_through(throws) {
                unreached
            } else {
                Severity::Note
            };
            let is_absence = severity == Severity::Error && unreached == Severity::Note;
            let severity = if is_absence && probes.switches_on_answer(method) {
                Severity::Note
            } else {
                severity
            };
            let known = &mut worst[site.fault as usize];
            if known.is_none_or(|(known, _)| severity < known) {
                *known = Some((severity, site));
            }
        }
        worst
    }

    fn reference(
        &mut self,
        class: Class<'w>,
        fault: &Fault<'w>,
        twins: Option<[crate::world::ClassId; 2]>,
    ) -> Finding {
        let member = fault.member.as_ref();
        match &fault.problem {
            Problem::Unresolved { error, .. } => {
                self.link_error(class.id(), error, member, Phase::Resolve)
            }
            Problem::Unselected { resolved, error } => self.unselected(class, *resolved, *error),
            Problem::Unimplemented { class: used, interface } => {
                let message = format!("{used} does not implement {interface}, and is used as one");
                self.mismatch(
                    class.id(),
                    *used,
                    None,
                    (Kind::DroppedInterface, Phase::Resolve),
                    message,
                )
                .on_class(used.name())
            }
            Problem::IncompleteLambda { interface, method } => {
                let message = format!(
                    "a lambda of {interface} has no implementation of {}",
                    crate::wording::method(*method)
                );
                self.mismatch(
                    class.id(),
                    method.class,
                    None,
                    (Kind::MissingImplementation, Phase::Use),
                    message,
                )
                .on_member(method.class.name(), method.signature())
            }
            Problem::Constrained { declaring, constraint } => {
                let member = member.map(MemberName::signature);
                self.violation(class, *declaring, member, (&constraint.name, twins), Phase::Resolve)
            }
        }
    }

    /// The pairs of a class and an interface that code takes it for, where no instance can be both.
    /// A merge in a stack map can name a superclass whose subclasses do implement the interface.
    fn dropped_interfaces(&self) -> HashSet<(Class<'w>, Class<'w>)> {
        let faults = self.linkage.classes().flat_map(|(_, linked)| &linked.summary.faults);
        let pairs = faults.filter_map(|fault| match fault.problem {
            Problem::Unimplemented { class, interface } => Some((class, interface)),
            _ => None,
        });
        let has_methods = |interface: Class<'w>| {
            interface
                .all_interfaces()
                .chain([interface])
                .flat_map(Class::methods)
                .any(Method::is_virtual)
        };
        // Not all of the JDK's subclasses are known.
        let is_closed = |class: Class<'w>| !class.is_platform() || class.flags().is_final();
        let mut pairs: HashSet<_> = pairs
            .filter(|&(class, interface)| is_closed(class) && has_methods(interface))
            .collect();
        let suspects: HashSet<_> = pairs.iter().map(|&(class, _)| class).collect();
        for (subtype, _) in self.linkage.classes().filter(|_| !suspects.is_empty()) {
            for class in subtype.supertypes().filter(|it| suspects.contains(it)) {
                for interface in subtype.supertypes() {
                    subtype.account().spend(8);
                    pairs.remove(&(class, interface));
                }
            }
        }
        pairs
    }
}
