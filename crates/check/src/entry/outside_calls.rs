//! On which devices something outside the program, the system or a library's user, enters its code.

use parentage_base::{descriptor, name};
use parentage_link::Class as _;
use parentage_program::{Android, ComponentKind};

use crate::levels::Levels;
use crate::linkage::Linkage;
use crate::summary::Problem;
use crate::world::{Class, ClassId, Defect, LinkError, Method, is_of_platform};

impl<'w> Linkage<'w> {
    /// The devices on which an entry class is entered.
    pub(crate) fn levels_entering(&self, id: ClassId) -> Levels {
        let world = self.world;
        let Some(android) = world.program.platform.android() else { return Levels::ANY };
        if android.is_library {
            return self.levels_with_supertypes(id) & self.levels_required(id, None);
        }
        let class = name::dotted(world.entry(id).name);
        let mut components = android.manifest.iter().flat_map(|it| &it.components);
        match components.find(|it| it.class == class).map(|it| it.kind) {
            Some(ComponentKind::ComponentFactory) if world.uses_api_history() => {
                world.devices.since(Android::FIRST_WITH_COMPONENT_FACTORY)
            }
            // Only a system that has tiles, say, binds a `TileService`.
            Some(ComponentKind::Service | ComponentKind::Receiver) => {
                self.levels_with_superclass(id)
            }
            _ => Levels::ANY,
        }
    }

    fn levels_with_superclass(&self, id: ClassId) -> Levels {
        let world = self.world;
        match world.lookup(id) {
            Some(Ok(class)) if class.ancestry().any(|it| world.is_api_stub(it.id())) => {
                Levels::NONE
            }
            Some(Ok(class)) => {
                let inherited = class.ancestry().find(|it| it.is_platform());
                inherited.map_or(Levels::ANY, |it| world.levels_of_class(it))
            }
            Some(Err(culprit)) => {
                let declared = world.declaration(culprit, &mut Default::default());
                match (self.absent_supertype(culprit), declared.and_then(|it| it.superclass())) {
                    (Some(absent), Some(superclass)) if absent == superclass => Levels::NONE,
                    _ => Levels::ANY,
                }
            }
            None => Levels::ANY,
        }
    }

    /// A library's subclass of a newer class is there for newer devices.
    fn levels_with_supertypes(&self, id: ClassId) -> Levels {
        match self.world.lookup(id) {
            Some(Ok(class)) => self.world.levels_of_class(class),
            Some(Err(culprit)) if self.absent_supertype(culprit).is_some() => Levels::NONE,
            _ => Levels::ANY,
        }
    }

    /// The class of a newer platform for want of which a class does not load.
    fn absent_supertype(&self, culprit: ClassId) -> Option<&'w [u8]> {
        match self.world.defect(culprit)? {
            Defect::Link(LinkError::Unloadable { name, .. }) if may_come_later(name) => Some(name),
            _ => None,
        }
    }

    fn levels_required(&self, class: ClassId, method: Option<u32>) -> Levels {
        let mut levels = Levels::ANY;
        for required in self.of(class).iter().flat_map(|it| &it.summary.required_levels) {
            if required.method.is_none() || required.method == method {
                levels &= self.world.devices.since(required.level);
            }
        }
        levels
    }

    /// The devices on which a method may be called, though the program is not seen to call it.
    pub(crate) fn levels_calling(&self, method: Method<'w>) -> Levels {
        let world = self.world;
        if !world.is_android() || world.catalog.has_stand_ins {
            return Levels::ANY;
        }
        let mut levels = self.levels_required(method.class.id(), Some(method.index));
        // Nobody has an argument of a class that the device lacks.
        let parameters = descriptor::MethodDescriptor(method.signature().descriptor).parameters();
        for name in parameters.filter_map(|it| it.class_name()).filter(|it| may_come_later(it)) {
            levels &= match world.catalog.find(method.class.loader(), name) {
                Some(id) if !world.is_api_stub(id) => {
                    world.levels_of_name(name, None).unwrap_or(Levels::ANY)
                }
                _ => Levels::NONE,
            };
        }
        if !method.is_virtual() {
            return levels;
        }
        match world.levels_of_member(method.class, method.signature()) {
            Some(with_callback) => levels & with_callback,
            None if self.overrides_newer_method(method) => Levels::NONE,
            None => levels,
        }
    }

    /// Whether it overrides a method that came after the platform that is linked against.
    fn overrides_newer_method(&self, method: Method<'w>) -> bool {
        let Some(android) = self.world.program.platform.android() else { return false };
        let (level, signature) = (android.visible_level(), method.signature());
        let of_platform = || method.class.supertypes().filter(|it| it.is_platform());
        if of_platform().any(|it| Method::declared_in(it, signature).is_some()) {
            return false;
        }
        let is_in_newer = |class: Class<'w>| android.sdk.has_above(level, class.name(), signature);
        let mut overridden =
            method.class.ancestry().filter_map(|it| Method::declared_in(it, signature));
        overridden.any(|it| self.calls_absent_original(it)) || of_platform().any(is_in_newer)
    }

    /// Whether a method calls the one that it overrides, and the platform lacks that.
    fn calls_absent_original(&self, method: Method<'w>) -> bool {
        let Some(linked) = self.of(method.class.id()) else { return false };
        let extends_platform = |class: Class<'w>| {
            class.ancestry().any(|it| it.is_platform() && it.name() != name::OBJECT)
        };
        linked.summary.fault_sites_of(method.index).any(|(_, site)| {
            let fault = &linked.summary.faults[site.fault as usize];
            let Problem::Unresolved { error: LinkError::NoSuchMethod { owner }, .. } =
                fault.problem
            else {
                return false;
            };
            fault.member.as_ref().is_some_and(|it| it.signature() == method.signature())
                && method.class.is_subclass_of(owner)
                && extends_platform(owner)
        })
    }
}

/// Whether a newer platform could have a class of this name.
fn may_come_later(class: &[u8]) -> bool {
    (class.starts_with(b"android/") || class.starts_with(b"java/")) && is_of_platform(class)
}
