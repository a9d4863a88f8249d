//! Where the walk starts.

use parentage_base::{AccessFlags, name};
use parentage_link::Class as _;
use parentage_program::EntryRole;

use super::survey::{ClassUse, Survey};
use super::walk::Walk;
use super::{Choice, Doubt, Path};
use crate::entry::{Entered, EntryPoints, lookup_main};
use crate::levels::Levels;
use crate::world::Class;

impl<'w> Walk<'_, '_, 'w> {
    /// Walks all that the entry points reach.
    pub(super) fn enter(&mut self, entries: &EntryPoints, survey: &Survey<'_, 'w>) {
        let start = Path::START;
        for &id in entries.mains.iter().chain(&entries.classes) {
            self.reach.classes[id.index()].is_entry = true;
        }
        for agent in &entries.agents {
            self.reach.classes[agent.class.index()].is_entry = true;
            if self.initialize(agent.class, start).is_some()
                && let Some(method) = agent.method.and_then(|it| self.linkage.world.method(it))
            {
                self.call(method, start);
            }
        }
        for &id in &entries.mains {
            if let Some(main) = self.initialize(id, start).and_then(lookup_main) {
                if !main.flags().is_static() {
                    self.construct(id, start);
                }
                self.call(main, start);
            }
        }
        for &entered in &entries.entered {
            self.enter_declared(entered);
        }
        self.start_frameworks(entries, start);
        let mut internal_methods = Vec::new();
        for &id in &entries.classes {
            // A class that is only assumed to be an entry keeps the guards that all its users have.
            let is_component = entries.components.contains(&id);
            let is_assumed = entries.is_assumed(id);
            let surveyed = if is_assumed { survey.class(id) } else { ClassUse::UNKNOWN };
            if surveyed.loaded.is_empty() {
                continue;
            }
            let used_on = surveyed.loaded;
            let enabled_on = entries.enabled_on.get(&id).copied().unwrap_or(Levels::ANY);
            let start = start.on(used_on & enabled_on & self.linkage.levels_entering(id));
            let Some(class) = self.initialize(id, start) else { continue };
            // A native method leads nowhere, and needs its code only if something calls it.
            for method in class.methods().filter(|it| !it.flags().is_native()) {
                if is_assumed && survey.method(method.into()).is_empty() {
                    continue;
                }
                let is_open = if is_component {
                    method.signature().name == name::INIT
                } else {
                    !method.flags().intersects(AccessFlags::PRIVATE | AccessFlags::SYNTHETIC)
                };
                let mut start = start.on(self.linkage.levels_calling(method));
                if is_assumed {
                    start = start.on(survey.method(method.into()));
                }
                if is_open {
                    self.call(method, start);
                } else {
                    internal_methods.push((method, start));
                }
            }
            if class.is_concrete() && !surveyed.instantiated.is_empty() {
                self.instantiate(id, start.on(surveyed.instantiated));
            }
        }
        // A method that outsiders do not call keeps its callers' guards, if it has any callers.
        for (method, start) in internal_methods {
            self.run();
            if !self.reach.method(method.into()).exposure.is_reached() {
                self.call(method, start);
            }
        }
        self.run();
    }

    fn enter_declared(&mut self, Entered { class: id, role, is_own }: Entered) {
        self.load(id, Path::START);
        // A library's class was entered somewhere deep in the program, under unknown handlers.
        let mut start = Path::START;
        if !is_own {
            for _ in 0..Doubt::FAIRLY_NEAR {
                start = start.behind(Choice::Name(id));
            }
        }
        let Some(class) = self.initialize(id, start) else { return };
        // Of a class that a run entered, only its initialization is known for certain.
        let made = match role {
            EntryRole::Reflective | EntryRole::Component => start.behind(Choice::Name(id)),
            EntryRole::Main | EntryRole::Activator => start,
        };
        self.construct(id, made);
        for method in class.ancestry().filter(|it| !it.is_platform()).flat_map(Class::methods) {
            let (flags, called) = (method.flags(), method.signature().name);
            if called.starts_with(b"<") || flags.is_abstract() || flags.is_native() {
                continue;
            }
            let perhaps = made.behind(Choice::Callback(method.into()));
            match role {
                EntryRole::Main if called == b"main" => self.call(method, start),
                EntryRole::Activator if called == b"start" || called == b"stop" => {
                    self.call(method, start)
                }
                EntryRole::Activator => {}
                EntryRole::Component if !flags.is_private() => self.call(method, perhaps),
                _ if flags.is_public() && (flags.is_static() || class.is_concrete()) => {
                    self.call(method, perhaps)
                }
                _ => {}
            }
        }
    }
}
