//! The code of a patch or a plug-in that no other entry point leads to.

use parentage_base::{AccessFlags, name};
use parentage_link::Class as _;

use super::walk::Walk;
use super::{Choice, Path, Survey};
use crate::entry::EntryPoints;
use crate::world::ClassId;

impl<'w> Walk<'_, '_, 'w> {
    /// Comes last, so that a method that has reached callers keeps their guards.
    pub(super) fn enter_leftovers(&mut self, entries: &EntryPoints, survey: &Survey<'_, 'w>) {
        // A class is patched because it runs, whether or not that can be seen.
        for is_for_outsiders in [true, false] {
            for &id in &entries.patched {
                self.enter_unreached(survey, id, Path::START, is_for_outsiders);
            }
        }
        for &id in &entries.plugin_classes {
            let guessed = Path::START.map(|it| it.guessed(Choice::Name(id)));
            self.enter_unreached(survey, id, guessed, true);
        }
    }

    /// Enters either the methods that outsiders can call, or the others.
    fn enter_unreached(
        &mut self,
        survey: &Survey<'_, 'w>,
        id: ClassId,
        path: Path,
        is_for_outsiders: bool,
    ) {
        let surveyed = survey.class(id);
        let reached = *self.reach.class(id);
        let is_settled = |path: Path| path.exposure.is_reached() && !path.exposure.doubt.is_guess;
        if surveyed.loaded.is_empty() || is_settled(reached.failed) {
            return;
        }
        let used_on = surveyed.loaded;
        let path = path.on(used_on & self.linkage.levels_entering(id));
        if !is_settled(reached.initialized) {
            self.initialize(id, path);
        }
        let linkage = self.linkage;
        let Some(class) = linkage.linkable_class(id) else { return };
        if linkage.of(id).is_none() {
            return;
        }
        let has_no_instances = surveyed.instantiated.is_empty();
        if class.is_concrete() && !has_no_instances && !is_settled(reached.instantiated) {
            self.instantiate(id, path.on(surveyed.instantiated));
        }
        for method in class.methods() {
            self.run();
            let flags = method.flags();
            let is_open = !flags.intersects(AccessFlags::PRIVATE | AccessFlags::SYNTHETIC);
            if is_open == is_for_outsiders
                && method.signature().name != name::CLINIT
                && (flags.is_static() || !has_no_instances)
                && !is_settled(self.reach.method(method.into()))
                && !survey.method(method.into()).is_empty()
            {
                let called_on = survey.method(method.into());
                self.call(method, path.on(called_on & linkage.levels_calling(method)));
            }
        }
        self.run();
    }
}
