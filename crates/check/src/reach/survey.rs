//! A walk of a program as if whatever nothing calls were called from outside.
//!
//! Android's idiom puts the calls to a newer API in a helper, and the test of `SDK_INT` in its
//! callers. This finds the helpers that only such callers have, whether or not they are reached.
//!
//! A question about a few methods walks only the [`Slice`] that can lead to them. Any other walks
//! the whole program, once. Each walk has an evaluator of its own, so none depends on another.

use std::cell::OnceCell;

use indexmap::IndexMap;
use parentage_base::name;

use super::causes::Event;
use super::slice::Slice;
use super::starts::Starts;
use super::walk::Walk;
use super::{Path, Reach};
use crate::frameworks::Frameworks;
use crate::levels::Levels;
use crate::linkage::Linkage;
use crate::ownership::Ownership;
use crate::services::Services;
use crate::values::Evaluator;
use crate::world::{ClassId, MemberId, Method};

/// Its answers are the devices on which the program's own code may use something. That is all of
/// them for what no code is seen to use, and none for what every user guards.
pub(crate) struct Survey<'a, 'w> {
    linkage: &'a Linkage<'w>,
    services: &'a Services<'w>,
    frameworks: &'a Frameworks<'a, 'w>,
    ownership: &'a Ownership,
    whole: OnceCell<Reach<'w>>,
}

#[derive(Clone, Copy)]
pub(super) struct ClassUse {
    pub loaded: Levels,
    pub instantiated: Levels,
}

impl ClassUse {
    pub(super) const UNKNOWN: Self = Self { loaded: Levels::ANY, instantiated: Levels::ANY };
}

impl<'a, 'w> Survey<'a, 'w> {
    pub(crate) fn new(
        linkage: &'a Linkage<'w>,
        services: &'a Services<'w>,
        frameworks: &'a Frameworks<'a, 'w>,
        ownership: &'a Ownership,
    ) -> Self {
        Self { linkage, services, frameworks, ownership, whole: OnceCell::new() }
    }

    /// Only for a method of a linked class.
    pub(super) fn method(&self, id: MemberId) -> Levels {
        if !self.linkage.world.is_android() {
            return Levels::ANY;
        }
        self.whole().method(id).exposure.levels_if_reached()
    }

    pub(super) fn class(&self, id: ClassId) -> ClassUse {
        if !self.linkage.world.is_android() {
            return ClassUse::UNKNOWN;
        }
        let class = self.whole().class(id);
        ClassUse {
            loaded: class.loaded.exposure.or(class.failed.exposure).levels_if_reached(),
            instantiated: class.instantiated.exposure.levels_if_reached(),
        }
    }

    /// Takes from each method's devices those on which nothing calls it.
    pub(crate) fn narrow(&self, asked: &mut IndexMap<Method<'w>, Levels>) {
        if !self.linkage.world.is_android() || asked.is_empty() {
            return;
        }
        let reach = match self.whole.get() {
            Some(whole) => whole,
            None => &self.walk_slice(asked),
        };
        for (&method, levels) in asked {
            *levels &= reach.method(method.into()).exposure.levels_if_reached();
        }
    }

    fn whole(&self) -> &Reach<'w> {
        let walk = || self.walk(&mut Evaluator::new(self.linkage), &Slice::whole(self.linkage));
        self.whole.get_or_init(walk)
    }

    fn walk_slice(&self, asked: &IndexMap<Method<'w>, Levels>) -> Reach<'w> {
        let mut evaluator = Evaluator::new(self.linkage);
        let slice = Slice::leading_to(self.linkage, &mut evaluator, asked);
        self.walk(&mut evaluator, &slice)
    }

    fn walk(&self, evaluator: &mut Evaluator<'a, 'w>, slice: &Slice<'w>) -> Reach<'w> {
        let Self { linkage, services, frameworks, ownership, .. } = *self;
        let mut walk = Walk::new(linkage, services, frameworks, ownership, evaluator);
        walk.bounds = Some(&slice.methods);
        walk.survey(slice)
    }
}

impl<'w> Walk<'_, '_, 'w> {
    fn survey(mut self, slice: &Slice<'w>) -> Reach<'w> {
        let linkage = self.linkage;
        let Starts { uncalled, uncalled_virtual, called } = Starts::new(linkage, &slice.methods);
        self.open_methods.grow(linkage.method_count());
        self.open_methods
            .extend(uncalled_virtual.iter().map(|&it| linkage.method_index(it.into())));
        self.assume(&slice.assumed);
        for method in uncalled {
            self.call_from_outside(method, Path::START);
        }
        // A method that is still unreached has no instance to run on, or only unreached callers.
        for method in uncalled_virtual.into_iter().chain(called) {
            self.run();
            if !self.reach.method(method.into()).exposure.is_reached() {
                let made = self.reach.class(method.class.id()).instantiated;
                let needs_instance = !method.flags().is_static() && made.exposure.is_reached();
                self.open_methods.insert(linkage.method_index(method.into()));
                self.call_from_outside(method, if needs_instance { made } else { Path::START });
            }
        }
        self.run();
        self.reach
    }

    fn assume(&mut self, events: &[Event<'w>]) {
        // An instance is offered to the open methods when it is made, so those come first.
        for &event in events {
            if let Event::Dispatch(method) = event {
                self.open_methods.insert(self.linkage.method_index(method.into()));
            }
        }
        for &event in events {
            match event {
                Event::Run(method) => self.call_directly(method.into(), Path::START),
                Event::Instantiation(class) => self.instantiate(class.id(), Path::START),
                Event::Initialization(class) => {
                    self.initialize(class.id(), Path::START);
                }
                Event::Mention(class) => self.construct(class.id(), Path::START),
                Event::Dispatch(_) => {}
            }
        }
    }

    fn call_from_outside(&mut self, method: Method<'w>, path: Path) {
        let path = path.on(self.linkage.levels_calling(method));
        if method.signature().name == name::INIT {
            self.instantiate(method.class.id(), path);
        }
        self.call_directly(method.into(), path);
    }
}
