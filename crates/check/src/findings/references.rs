//! References in code that do not resolve, or that resolve and cannot be used.

use hashbrown::HashSet;
use indexmap::IndexMap;
use parentage_base::{AccessFlags, Throwable};
use parentage_link::Class as _;

use super::Findings;
use super::constraints::Violations;
use super::verdict::{Reason, Verdict};
use crate::levels::Levels;
use crate::linkage::Linkage;
use crate::reach::{Doubt, Exposure, Path};
use crate::report::{Finding, Kind, Phase, Severity};
use crate::summary::{Fault, FaultSite, MemberName, Problem, Summary};
use crate::world::{Class, LinkError, Method};

/// A class that links, with what [`Findings::judge_fault`] says of each of its faults.
struct Judged<'a, 'w> {
    class: Class<'w>,
    summary: &'a Summary<'w>,
    verdicts: Vec<Option<(Throwable, Severity)>>,
}

impl<'w> Findings<'_, 'w> {
    pub(super) fn add_references(
        &mut self,
        violations: &Violations,
        dropped: &DroppedInterfaces<'w>,
    ) {
        let linkage = self.linkage;
        let mut judged = Vec::new();
        for (class, linked) in linkage.classes() {
            let summary = &linked.summary;
            let has_faults = !summary.faults.is_empty() || !summary.absent_annotations.is_empty();
            if has_faults && linkage.culprit(class.id()).is_none() {
                let faults = summary.faults.iter().enumerate();
                let judge = |fault| self.judge_fault(class, fault, violations, dropped);
                judged.push(Judged { class, summary, verdicts: faults.map(judge).collect() });
            }
        }
        let called_on = self.survey_unreached(&judged);
        for judged in &judged {
            let &Judged { class, summary, ref verdicts } = judged;
            let worst = self.worst_sites(judged, &called_on);
            for (index, (fault, worst)) in summary.faults.iter().zip(worst).enumerate() {
                let (Some((throws, _)), Some((mut verdict, site, path))) = (verdicts[index], worst)
                else {
                    continue;
                };
                let twins = violations.at(class.id(), index);
                let is_uncalled = matches!(fault.problem,
                    Problem::IncompleteLambda { interface, method } if !self.is_called(interface, method));
                if is_uncalled || twins.is_some_and(|twins| !self.are_both_used(twins)) {
                    verdict = verdict.softened(Reason::NotSeenToMeet);
                }
                self.add(verdict, path, |this| Finding {
                    location: this.location(class, site.place),
                    is_caught: site.caught.contains(throws),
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

    /// What a fault throws, and its severity where it is not reached. `None` if it is no real fault.
    fn judge_fault(
        &self,
        class: Class<'w>,
        (index, fault): (usize, &Fault<'w>),
        violations: &Violations,
        dropped: &DroppedInterfaces<'w>,
    ) -> Option<(Throwable, Severity)> {
        match fault.problem {
            Problem::Unresolved { throws, .. } if self.absent_behind(class, fault).is_some() => {
                Some((throws, Severity::Note))
            }
            Problem::Unresolved {
                error: LinkError::NoSuchField { owner } | LinkError::NoSuchMethod { owner },
                throws,
            } if self.world.is_api_stub(owner.id()) => Some((throws, Severity::Note)),
            Problem::Unresolved { throws, .. } => Some((throws, Severity::Warning)),
            Problem::Dated { throws, .. } if fault.member.is_none() => {
                Some((throws, Severity::Note))
            }
            Problem::Dated { throws, .. } => Some((throws, Severity::Warning)),
            Problem::Unselected { error, .. } => Some((error.throws(), Severity::Warning)),
            Problem::Unimplemented { class, interface }
                if dropped.contains(&(class, interface)) =>
            {
                Some((Throwable::IncompatibleClassChange, Severity::Warning))
            }
            Problem::Unimplemented { .. } => None,
            Problem::IncompleteLambda { .. } => {
                Some((Throwable::AbstractMethod, Severity::Warning))
            }
            Problem::Constrained { .. } => {
                violations.at(class.id(), index).map(|_| (Throwable::Linkage, Severity::Warning))
            }
        }
    }

    /// For each unreached method with a fault that may deserve a warning, the devices on which it
    /// would fail and its callers let it run.
    fn survey_unreached(&mut self, judged: &[Judged<'_, 'w>]) -> IndexMap<Method<'w>, Levels> {
        let mut called_on = IndexMap::<_, Levels>::new();
        for &Judged { class, summary, ref verdicts } in judged {
            for (index, &site) in summary.fault_sites.iter().enumerate() {
                if matches!(verdicts[site.fault as usize], None | Some((_, Severity::Note)))
                    || self.reach.fault_site(class.id(), index).exposure.is_reached()
                {
                    continue;
                }
                let open = self.levels_failing_at(class, summary, site);
                if !open.is_empty() {
                    *called_on.entry(Method { class, index: site.place.method }).or_default() |=
                        open;
                }
            }
        }
        self.survey.narrow(&mut called_on);
        called_on
    }

    /// The absent class that a fault comes of, if it does.
    fn absent_behind<'f>(&self, class: Class<'w>, fault: &'f Fault<'w>) -> Option<&'f [u8]> {
        match &fault.problem {
            Problem::Unresolved { error: LinkError::Unloadable { name, .. }, .. } => Some(name),
            Problem::Unresolved { throws: Throwable::IllegalAccess, .. } => {
                Some(self.absent_for_host(class.id(), &fault.member.as_ref()?.class)?.1)
            }
            _ => None,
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

    /// For each fault that is real, the surest of its sites with the worst severity.
    fn worst_sites(
        &mut self,
        &Judged { class, summary, ref verdicts }: &Judged<'_, 'w>,
        called_on: &IndexMap<Method<'w>, Levels>,
    ) -> Vec<Option<(Verdict, FaultSite, Path)>> {
        let mut worst: Vec<Option<(Verdict, FaultSite, Path)>> = vec![None; verdicts.len()];
        for (index, &site) in summary.fault_sites.iter().enumerate() {
            let Some((throws, unreached)) = verdicts[site.fault as usize] else { continue };
            let fault = &summary.faults[site.fault as usize];
            let failing = self.levels_failing(fault);
            let mut path =
                self.reach.fault_site(class.id(), index).map(|it| it.failing_on(failing, throws));
            let mut verdict = Verdict::of(path.exposure, throws, unreached);
            if verdict.reason == Reason::Unreached && unreached != Severity::Note {
                let called_on = called_on.get(&Method { class, index: site.place.method });
                let open = called_on.copied().unwrap_or(Levels::NONE)
                    & self.levels_failing_at(class, summary, site);
                verdict = self.judge_unreached(class, site, throws, open);
                if !open.is_empty() {
                    path = path.map(|it| it.named_for(open));
                }
            }
            if let Some(absent) = self.absent_behind(class, fault) {
                verdict = self.weigh_absence(verdict, class.id(), absent, path.exposure);
            }
            if let Problem::Unresolved { error, .. } = &fault.problem
                && let &(LinkError::NoSuchField { owner } | LinkError::NoSuchMethod { owner }) =
                    error
                && verdict.reason == Reason::Guessed
                && self.is_likely_skew(class, owner, path.exposure.doubt)
            {
                verdict = Verdict { severity: Severity::Error, reason: Reason::LikelySkew };
            }
            if let Problem::Unresolved { error, .. } = &fault.problem
                && let &(LinkError::NoSuchField { owner } | LinkError::NoSuchMethod { owner }) =
                    error
                && let Some(member) = &fault.member
                && verdict.severity == Severity::Error
                && owner.is_platform()
                && self.is_hidden_api(owner.name(), Some(member.signature()))
            {
                verdict = verdict.softened(Reason::HiddenApi);
            }
            let rank = |verdict: Verdict, path: Path| (verdict.severity, path.exposure.rank());
            let known = &mut worst[site.fault as usize];
            // One finding stands for all the sites that are as bad, and so names all their levels.
            if let Some((other, _, other_path)) = known
                && other.severity == verdict.severity
            {
                let levels = path.exposure.levels() | other_path.exposure.levels();
                path = path.map(|it| it.named_for(levels));
                *other_path = other_path.map(|it| it.named_for(levels));
            }
            if known.is_none_or(|known| rank(verdict, path) < rank(known.0, known.2)) {
                *known = Some((verdict, site, path));
            }
        }
        worst
    }

    /// For a missing member that only a guess leads to.
    fn is_likely_skew(&self, user: Class<'w>, used: Class<'w>, doubt: Doubt) -> bool {
        self.world.program.platform.jdk().is_some()
            && (self.ownership.is_own(user.id()) || doubt.choices <= Doubt::NEAR)
            && user.source() != used.source()
            && !used.is_platform()
    }

    /// The devices on which a site fails if its method is called.
    fn levels_failing_at(
        &mut self,
        class: Class<'w>,
        summary: &Summary<'w>,
        site: FaultSite,
    ) -> Levels {
        let general = self.evaluator.general(Method { class, index: site.place.method }.into());
        self.levels_failing(&summary.faults[site.fault as usize])
            & self.world.levels_of_class(class)
            & self.evaluator.evaluation(general).levels_running(site.place.pc)
    }

    /// Version skew that the entry points do not reach is a warning, unless its own method guards it.
    fn judge_unreached(
        &mut self,
        class: Class<'w>,
        site: FaultSite,
        throws: Throwable,
        open: Levels,
    ) -> Verdict {
        let method = Method { class, index: site.place.method };
        // javac writes bridges to abstract methods, which subclasses always override.
        if method.flags().contains(AccessFlags::BRIDGE) {
            return Verdict::note(Reason::Unreached);
        }
        if site.caught.contains(throws) {
            return Verdict::note(Reason::Caught);
        }
        if open.is_empty() {
            return Verdict::note(Reason::RuledOut);
        }
        Verdict::of(Exposure::UNREACHED, throws, Severity::Warning)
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
            Problem::Dated { owner, absent, .. } => {
                self.dated_reference(class, *owner, member, *absent)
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
                    crate::describe::method(*method)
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
}

/// Each is a class and an interface.
pub(super) type DroppedInterfaces<'w> = HashSet<(Class<'w>, Class<'w>)>;

/// The pairs of a class and an interface that code takes it for, where no instance can be both.
/// A merge in a stack map can name a superclass whose subclasses do implement the interface.
pub(super) fn find_dropped_interfaces<'w>(linkage: &Linkage<'w>) -> DroppedInterfaces<'w> {
    let faults = linkage.classes().flat_map(|(_, linked)| &linked.summary.faults);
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
    let mut pairs: HashSet<_> =
        pairs.filter(|&(class, interface)| is_closed(class) && has_methods(interface)).collect();
    let suspects: HashSet<_> = pairs.iter().map(|&(class, _)| class).collect();
    if suspects.is_empty() {
        return pairs;
    }
    for (subtype, _) in linkage.classes() {
        for class in subtype.supertypes().filter(|it| suspects.contains(it)) {
            for interface in subtype.supertypes() {
                subtype.account().spend(8);
                pairs.remove(&(class, interface));
            }
        }
    }
    pairs
}
