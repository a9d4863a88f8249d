//! The classes that reached code, or a framework that it starts, makes by reflection.

use parentage_base::Throwables;
use parentage_link::Class as _;

use super::Path;
use super::walk::Walk;
use crate::summary::Target;
use crate::world::{Class, ClassId, MemberId};

/// How many calls after a class's name, and how deep, are searched for the one that loads it.
const NEARBY_CALLS: usize = 3;
const DEPTH: usize = 3;

impl<'w> Walk<'_, '_, 'w> {
    /// A container makes an instance, and calls the methods that are annotated for it.
    pub(super) fn manage(&mut self, id: ClassId, path: Path) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let marks = self.frameworks.marks;
            // Spring reads a class's conditions without loading it, so one that cannot load may be meant not to.
            let class = self.linkage.world.class(id).filter(|_| self.linkage.culprit(id).is_none());
            let Some(class) = class.filter(|&it| marks.conditions_hold(it, None)) else { continue };
            if !self.managed.entry(id).or_default().widen(path) {
                continue;
            }
            match marks.has_injected_constructor(class) {
                true => self.instantiate(id, path),
                false => self.construct(id, path),
            }
            marks.called_methods(class).for_each(|it| self.call_directly(it.into(), path));
            pending.extend(self.frameworks.brought_in_by(class, self.services));
        }
    }

    /// Spring makes the classes that its files list under a type.
    pub(super) fn load_factories(&mut self, user: MemberId, key: Class<'w>, path: Path) {
        let (catalog, services) = (self.linkage.world.catalog, self.services);
        let recovers = self
            .linkage
            .of(user.class)
            .is_some_and(|it| it.summary.bodies[user.index as usize].catches_linkage);
        let path = path
            .map(|it| it.under_handlers(if recovers { Throwables::ALL } else { Throwables::NONE }));
        let loader = catalog.entry(user.class).loader;
        for id in services.factories(key.name()).iter().filter_map(|it| catalog.find(loader, it)) {
            self.manage(id, path);
        }
    }

    /// Whether one of the calls that follow a string leads to a lookup by name.
    pub(super) fn is_looked_up(&self, later: impl Iterator<Item = Target>) -> bool {
        callees(later).take(NEARBY_CALLS).any(|it| self.looks_up(it, DEPTH))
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
