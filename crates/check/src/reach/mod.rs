//! Which methods the entry points reach, and under what guards.
//!
//! This is rapid type analysis: a virtual call goes to the classes that reached code makes
//! instances of. The JDK's code is not followed; instead, whatever overrides one of its methods
//! counts as called where the instance is made.

mod exposure;
mod reflection;
mod spring;
mod survey;
mod walk;

use hashbrown::{HashMap, HashSet};
use parentage_program::LoaderId;

pub(crate) use exposure::Exposure;
pub(crate) use walk::walk;

use crate::world::{Class, ClassId, MemberId, Method};

pub(crate) struct Reach<'w> {
    classes: Vec<ClassReach>,
    methods: Vec<Path>,
    /// The virtual calls of reached code, by the class that they name.
    dispatches: HashMap<ClassId, Vec<Dispatch<'w>>>,
    pub services: Vec<ServiceUse<'w>>,
    pub spring: spring::SpringFaults,
    /// On Android, what the program's own calls reach, wherever it is entered.
    survey: Option<Box<Self>>,
}

/// An exposure, and a method that accounts for it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Path {
    pub exposure: Exposure,
    pub caller: Option<MemberId>,
}

impl Path {
    const START: Self = Self { exposure: Exposure::FULL, caller: None };

    /// The caller changes only for one that is exposed to all that the old one was, so that
    /// following callers leads back to an entry point.
    pub(crate) fn widen(&mut self, other: Self) -> bool {
        let is_wider = self.exposure.widen(other.exposure);
        if is_wider && self.exposure == other.exposure {
            self.caller = other.caller;
        }
        is_wider
    }

    pub(crate) fn map(self, change: impl FnOnce(Exposure) -> Exposure) -> Self {
        Self { exposure: change(self.exposure), ..self }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ClassReach {
    first_method: u32,
    pub loaded: Path,
    /// The uses, of this class or of others, that its own fault makes fail.
    pub failed: Path,
    pub initialized: Path,
    /// Where instances are made.
    pub instantiated: Path,
    /// How far a later call on an instance is exposed.
    pub instances: Exposure,
    pub is_entry: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Dispatch<'w> {
    pub resolved: Method<'w>,
    pub path: Path,
}

pub(crate) struct ServiceUse<'w> {
    pub loader: LoaderId,
    pub service: Class<'w>,
    pub path: Path,
}

impl<'w> Reach<'w> {
    pub(crate) fn class(&self, id: ClassId) -> &ClassReach {
        &self.classes[id.index()]
    }

    /// Only for a method of a linked class.
    pub(crate) fn method(&self, id: MemberId) -> Path {
        self.methods[self.method_index(id)]
    }

    /// Whether a method has callers, reached or not, and a probe keeps each from calling it.
    pub(crate) fn has_only_guarded_callers(&self, id: MemberId) -> bool {
        self.survey.as_ref().is_some_and(|it| it.method(id).exposure.is_skipped())
    }

    fn method_index(&self, id: MemberId) -> usize {
        (self.class(id.class).first_method + id.index) as usize
    }

    pub(crate) fn dispatches(&self, owner: Class<'w>) -> &[Dispatch<'w>] {
        self.dispatches.get(&owner.id()).map_or(&[], Vec::as_slice)
    }

    /// The methods from an entry point down to `last`.
    pub(crate) fn chain(&self, last: Option<MemberId>) -> Vec<MemberId> {
        let (mut chain, mut seen) = (Vec::new(), HashSet::new());
        let mut next = last;
        while let Some(method) = next.filter(|&method| seen.insert(method)) {
            chain.push(method);
            next = self.method(method).caller;
        }
        chain.reverse();
        chain
    }
}
