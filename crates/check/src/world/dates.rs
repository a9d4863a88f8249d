//! Which devices have a class or a member that the newest platform has.

use std::sync::OnceLock;

use parentage_base::{Signature, name};
use parentage_link::Class as _;
use parentage_program::{ApiHistory, LoaderKind, SharedLibraries};
use smallvec::SmallVec;

use super::{Catalog, Class, World};
use crate::levels::Levels;

/// What it costs to look for a member in one class of the history.
const LOOKUP_STEPS: usize = 32;

pub(crate) struct Dates<'w> {
    history: &'w ApiHistory,
    /// By class, the answer of [`World::levels_of_class`].
    classes: Box<[OnceLock<Levels>]>,
}

impl<'w> Dates<'w> {
    /// `None` unless levels are judged by the SDK's `api-versions.xml`.
    pub(crate) fn of(catalog: &Catalog<'w>) -> Option<Self> {
        let every_level = catalog.program.platform.android()?.every_level.as_ref()?;
        let classes = catalog.ids().map(|_| OnceLock::new()).collect();
        Some(Self { history: &every_level.history, classes })
    }
}

impl<'w> World<'w> {
    pub(crate) fn uses_api_history(&self) -> bool {
        self.dates.is_some()
    }

    /// The devices that have a class of the platform, or on which any other class can run.
    #[inline]
    pub(crate) fn levels_of_class(&self, class: Class<'w>) -> Levels {
        let Some(dates) = &self.dates else { return Levels::ANY };
        *dates.classes[class.id().index()].get_or_init(|| {
            if self.is_on_devices(class) {
                return self.levels_of_name(class.name(), None).unwrap_or(self.devices.all);
            }
            let mut levels = self.devices.all;
            let interfaces = class.interfaces().filter(|&it| !self.has_api_stub(it));
            for supertype in class.superclass().into_iter().chain(interfaces) {
                levels &= self.levels_of_class(supertype);
            }
            levels
        })
    }

    /// The devices on which a class of the platform, or one below it, is not to be had.
    #[inline]
    pub(crate) fn levels_without(&self, class: Class<'w>) -> Levels {
        self.devices.all - self.levels_of_class(class)
    }

    /// The devices on which `owner` has or inherits a member from the platform. `None` if the
    /// history does not list it.
    pub(crate) fn levels_of_member(
        &self,
        owner: Class<'w>,
        member: Signature<'_>,
    ) -> Option<Levels> {
        self.dates.as_ref()?;
        if self.is_on_devices(owner) {
            return self.search(owner.name(), member, Some(owner));
        }
        // The history knows what these inherited on each level, which the newest jar does not.
        let mut nearest = SmallVec::<[Class<'w>; 4]>::new();
        for own in owner.supertypes().filter(|&it| !self.is_on_devices(it)) {
            for supertype in own.superclass().into_iter().chain(own.interfaces()) {
                if self.is_on_devices(supertype) && !nearest.contains(&supertype) {
                    nearest.push(supertype);
                }
            }
        }
        let found =
            nearest.into_iter().filter_map(|it| self.search(it.name(), member, Some(owner)));
        found.reduce(|one, other| one | other)
    }

    /// The same for a name that the newest platform may lack.
    pub(crate) fn levels_of_name(
        &self,
        class: &[u8],
        member: Option<Signature<'_>>,
    ) -> Option<Levels> {
        let history = self.dates.as_ref()?.history;
        match (member, SharedLibraries::first_level_without(class)) {
            (Some(member), _) => self.search(class, member, None),
            (None, Some(level)) => Some(self.devices.all - self.devices.since(level)),
            (None, None) => Some(self.devices.having(history.class(class)?.lifetime)),
        }
    }

    /// Goes up from a class, each way only for the devices on which it has that supertype.
    fn search(
        &self,
        class: &[u8],
        member: Signature<'_>,
        payer: Option<Class<'w>>,
    ) -> Option<Levels> {
        let (history, devices) = (self.dates.as_ref()?.history, &self.devices);
        let mut key = SmallVec::<[u8; 128]>::from_slice(member.name);
        if member.descriptor.starts_with(b"(") {
            key.extend_from_slice(member.descriptor);
        }
        let mut found = None;
        let mut ways: SmallVec<[(&[u8], Levels); 16]> = smallvec::smallvec![(class, devices.all)];
        let mut next = 0;
        while let Some(&(class, way)) = ways.get(next) {
            next += 1;
            let Some(class) = history.class(class) else { continue };
            if let Some(&lifetime) = class.members.get(&key[..]) {
                *found.get_or_insert(Levels::NONE) |= way & devices.having(lifetime);
            }
            if found == Some(devices.all) || member.name == name::INIT {
                break;
            }
            for (supertype, lifetime) in &class.supertypes {
                if let Some(payer) = payer {
                    payer.account().spend(LOOKUP_STEPS + ways.len());
                }
                let way = way & devices.having(*lifetime);
                if !ways.iter().any(|it| it.0 == &**supertype && (way - it.1).is_empty()) {
                    ways.push((supertype, way));
                }
            }
        }
        found
    }

    /// Whether it is of the platform itself, and not of a library that the app asks for.
    pub(crate) fn is_on_devices(&self, class: Class<'w>) -> bool {
        let Some(android) = self.program.platform.android() else { return false };
        class.is_platform()
            && self.catalog.loader_kind(class.loader()) == LoaderKind::Bootstrap
            && !android.shared_libraries.jars.contains(&class.source())
    }

    /// Whether the app brings an empty class, for the devices that lack this one.
    pub(crate) fn has_api_stub(&self, class: Class<'w>) -> bool {
        class.is_platform() && self.catalog.copies(class.name()).any(|id| self.is_api_stub(id))
    }
}
