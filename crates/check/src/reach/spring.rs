//! Walks what the model of Spring says that Spring does.

use parentage_link::Class as _;

use super::walk::Walk;
use super::{Exposure, Path};
use crate::entry::EntryPoints;
use crate::frameworks::spring::{self, Absence, Choice, Model, Role};
use crate::world::ClassId;

/// What goes wrong in Spring's own work, where no instruction of the program is to blame.
#[derive(Default)]
pub(crate) struct SpringFaults {
    /// Each with the path on which Spring starts.
    pub absences: Vec<(Absence, Path)>,
    pub notices: Vec<String>,
}

impl Walk<'_, '_, '_> {
    pub(super) fn start_frameworks(&mut self, entries: &EntryPoints, path: Path) {
        self.follow_model(Model::of_program(self.linkage, self.services, entries), path);
        // Another container, such as a servlet's, makes the entry classes that are annotated for it.
        let (world, marks) = (self.linkage.world, self.frameworks.marks);
        for class in entries.mains.iter().chain(&entries.classes).filter_map(|&it| world.class(it))
        {
            if !class.is_interface()
                && marks.on(class, None).any(|it| !spring::is_of_spring(&it.class))
            {
                self.manage(class.id(), path);
            }
        }
    }

    /// A class that `spring.factories` lists, under any key but that of auto-configurations.
    pub(super) fn follow_listed_class(&mut self, id: ClassId, path: Path) {
        let marks = self.frameworks.marks;
        let Some(class) = self.linkage.world.class(id) else { return };
        if !marks.on(class, None).any(|it| spring::marks_configuration(&it.class)) {
            self.manage(id, path);
        } else if marks.conditions_hold(class, None)
            && self.managed.entry(id).or_default().widen(path)
        {
            self.follow_model(Model::of_configuration(self.linkage, self.services, id), path);
        }
    }

    fn follow_model(&mut self, model: Model, path: Path) {
        let behind = |undecided: &Option<Choice>| match undecided {
            Some(_) => path.map(Exposure::behind_failed_probe),
            None => path,
        };
        for bean in &model.beans {
            if bean.role != Role::Result {
                self.instantiate(bean.class, behind(&bean.undecided));
            }
            for call in &bean.calls {
                self.call_directly(call.method, behind(&call.undecided));
            }
        }
        for introspection in &model.introspections {
            for &class in [introspection.class].iter().chain(&introspection.loads) {
                self.load(class, behind(&introspection.undecided));
            }
        }
        self.reach.spring.absences.extend(model.absences.into_iter().map(|it| (it, path)));
        self.reach.spring.notices.extend(model.notices);
    }
}
