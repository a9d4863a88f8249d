//! The classes that reached code, or a framework that it starts, makes by reflection.

use parentage_base::Throwables;
use parentage_link::Class as _;

use super::walk::Walk;
use super::{Exposure, Path};
use crate::frameworks::spring;
use crate::summary::Target;
use crate::world::{Class, ClassId, MemberId};

/// How many calls after a class's name, and how deep, are searched for the one that loads it.
const NEARBY_CALLS: usize = 3;
const DEPTH: usize = 3;

impl<'w> Walk<'_, '_, 'w> {
    /// A container makes an instance, and calls the methods that are annotated for it.
    pub(super) fn manage(&mut self, id: ClassId, path: Path) {
        let marks = self.frameworks.marks;
        // Spring reads a class's conditions without loading it, so one that cannot load may be meant not to.
        let class = self.linkage.world.class(id).filter(|_| self.linkage.culprit(id).is_none());
        let Some(class) = class.filter(|&it| marks.conditions_hold(it, None)) else { return };
        if !self.managed.entry(id).or_default().widen(path) {
            return;
        }
        match marks.has_injected_constructor(class) {
            true => self.instantiate(id, path),
            false => self.construct(id, path),
        }
        marks.called_methods(class).for_each(|it| self.call_directly(it.into(), path));
    }

    /// Spring makes the classes that its files list under a type.
    pub(super) fn load_factories(&mut self, user: MemberId, key: Class<'w>, path: Path) {
        if spring::lists_auto_configurations(key.name()) {
            return;
        }
        let (catalog, services) = (self.linkage.world.catalog, self.services);
        let recovers = self
            .linkage
            .of(user.class)
            .is_some_and(|it| it.summary.bodies[user.index as usize].catches_linkage);
        let path = path
            .map(|it| it.under_handlers(if recovers { Throwables::ALL } else { Throwables::NONE }));
        let loader = catalog.entry(user.class).loader;
        for id in services.factories(key.name()).iter().filter_map(|it| catalog.find(loader, it)) {
            self.follow_listed_class(id, path);
        }
    }

    /// A string in the method `user` is a class's name. If it is only kept, say as a setting's
    /// default, or is one of several to choose from, it may never be loaded: the class then counts
    /// only if it has all that it needs.
    pub(super) fn follow_name(
        &mut self,
        user: MemberId,
        class: ClassId,
        later: impl Iterator<Item = Target>,
        path: Path,
    ) {
        let Some(summary) = self.linkage.of(user.class).map(|it| &it.summary) else { return };
        let is_certain = || {
            let is_other = |(_, it)| matches!(it, Target::Name(other) if other != class);
            let reflects = summary.bodies[user.index as usize].reflects;
            (reflects || callees(later).take(NEARBY_CALLS).any(|it| self.looks_up(it, DEPTH)))
                && !summary.sites(user.index).any(is_other)
        };
        let counts = self.is_complete(class) || is_certain();
        self.construct(class, if counts { path } else { path.map(Exposure::behind_failed_probe) });
    }

    /// Whether a class links, and neither it nor a superclass in its jar has a reference that fails.
    fn is_complete(&self, id: ClassId) -> bool {
        let linkage = self.linkage;
        let Some(class) = linkage.world.class(id).filter(|_| linkage.culprit(id).is_none()) else {
            return false;
        };
        let own = class.ancestry().filter(|it| it.source() == class.source());
        own.filter_map(|it| linkage.of(it.id())).all(|linked| {
            class.account().spend(linked.summary.fault_sites.len() + linked.summary.targets().count());
            let is_broken = |it| matches!(it, Target::Load(it) | Target::LoadForInstance(it) if linkage.culprit(it).is_some());
            linked.summary.fault_sites.iter().all(|it| !it.caught.is_empty())
                && !linked.summary.targets().any(is_broken)
        })
    }

    /// What is caught round a new instance's callbacks, when it goes straight to a method that
    /// calls it under a handler, as in `runSafely(new Task())`.
    pub(super) fn caught_round_task(
        &self,
        task: ClassId,
        later: impl Iterator<Item = Target>,
    ) -> Throwables {
        let world = self.linkage.world;
        let caught = || {
            let runner = callees(later.take(2 * NEARBY_CALLS)).find(|it| it.class != task)?;
            let summary = &self.linkage.of(runner.class)?.summary;
            summary.bodies.get(runner.index as usize).filter(|it| it.catches_linkage)?;
            let (task, runs) = (world.class(task)?, world.method(runner)?);
            let is_role = |owner: Class<'w>| {
                owner.is_platform()
                    && task.is_subtype_of(owner)
                    && parentage_base::descriptor::classes_in(runs.signature().descriptor)
                        .any(|it| it == owner.name())
            };
            summary.sites(runner.index).find_map(|(site, target)| match target {
                Target::Dispatch { owner, .. } if world.class(owner).is_some_and(is_role) => {
                    Some(site.caught)
                }
                _ => None,
            })
        };
        caught().unwrap_or(Throwables::NONE)
    }

    fn looks_up(&self, id: MemberId, depth: usize) -> bool {
        let takes_text = self.linkage.world.method(id).is_some_and(|it| {
            parentage_base::descriptor::classes_in(it.signature().descriptor)
                .any(|it| it == b"java/lang/String")
        });
        let Some(linked) = self.linkage.of(id.class).filter(|_| takes_text) else { return false };
        let mut callees =
            callees(linked.summary.sites(id.index).map(|(_, it)| it)).take(2 * NEARBY_CALLS);
        linked.summary.bodies.get(id.index as usize).is_some_and(|it| it.reflects)
            || depth > 0 && callees.any(|it| self.looks_up(it, depth - 1))
    }
}

fn callees(targets: impl Iterator<Item = Target>) -> impl Iterator<Item = MemberId> {
    targets.filter_map(|target| match target {
        Target::Call(id) | Target::Dispatch { resolved: id, .. } => Some(id),
        _ => None,
    })
}
