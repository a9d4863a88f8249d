//! Instances, and the virtual calls that reach their methods.

use hashbrown::HashMap;
use parentage_link::Class as _;

use super::walk::Walk;
use super::{Choice, Dispatch, Exposure, Path};
use crate::levels::Levels;
use crate::values::EvaluationId;
use crate::world::{Class, ClassId, MemberId, Method};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct VirtualCall {
    /// The class that the call names.
    pub owner: ClassId,
    pub resolved: MemberId,
    /// The resolved method with the arguments that the call is known to pass.
    pub arguments: Option<EvaluationId>,
}

#[derive(Default)]
pub(super) struct Receivers<'w> {
    /// By supertype, the classes that have instances.
    instantiated: HashMap<ClassId, Vec<Class<'w>>>,
    /// Where each call is among the dispatches of its class.
    places: HashMap<VirtualCall, usize>,
    /// The first method that each call has selected. Any other is a choice between receivers.
    first_selected: HashMap<(ClassId, MemberId), MemberId>,
}

impl<'w> Walk<'_, '_, 'w> {
    pub(super) fn instantiate(&mut self, id: ClassId, path: Path) {
        if self.is_idle_guess(id, path) {
            return;
        }
        let Some(class) = self.initialize(id, path) else { return };
        let path = path.on(self.linkage.world.levels_of_class(class));
        let state = &mut self.reach.classes[id.index()];
        let is_first = !state.instantiated.exposure.is_reached();
        if !state.instantiated.widen(path) {
            return;
        }
        self.call_back(class, path);
        self.follow_annotations(class, path);
        self.offer_to_calls_by_name(class, path);
        // A handler round `new` guards later calls only if it is there to keep the instance from
        // being made.
        let instances = if self.fails_to_construct(class) {
            path.exposure
        } else {
            path.exposure.without_handlers()
        };
        if !self.reach.classes[id.index()].instances.widen(instances) {
            return;
        }
        for owner in class.supertypes().filter(|it| !it.is_platform()) {
            if is_first {
                self.receivers.instantiated.entry(owner.id()).or_default().push(class);
            }
            for at in 0..self.reach.dispatches(owner).len() {
                let call = self.reach.dispatches(owner)[at];
                if let Ok(selected) = self.linkage.world.select(class, owner, call.resolved) {
                    self.call_selected((class, selected), owner, call, false);
                }
            }
        }
    }

    /// An instance is kept, and may be called after the `try` block that made it has ended.
    pub(super) fn keep_instance(&mut self, class: Class<'w>, path: Path) {
        if self.linkage.culprit(class.id()).is_none() && !self.fails_to_construct(class) {
            self.call_back(class, path.map(Exposure::without_handlers));
        }
    }

    fn fails_to_construct(&self, class: Class<'w>) -> bool {
        for class in class.ancestry() {
            let Some(linked) = self.linkage.of(class.id()) else { continue };
            let sites = &linked.summary.fault_sites;
            class.account().spend(2 * sites.len());
            if sites.iter().any(|it| class.method(it.place.method).signature.name.starts_with(b"<"))
            {
                return true;
            }
        }
        false
    }

    /// The JDK may call any method of an instance that it knows of.
    fn call_back(&mut self, class: Class<'w>, path: Path) {
        let world = self.linkage.world;
        let is_partly_unknown = world.is_partly_unknown(class);
        // Android's whole work is to call an entry class back.
        let is_entry = self.reach.class(class.id()).is_entry;
        let called = |method: Method<'w>| {
            if is_entry { path } else { path.behind(Choice::Callback(method.into())) }
        };
        if is_partly_unknown || !self.open_methods.is_empty() {
            let own = class.ancestry().filter(|it| !it.is_platform()).flat_map(Class::methods);
            for method in own.filter(|it| it.is_virtual()) {
                if is_partly_unknown && world.may_override_unknown(method)
                    || self.open_methods.contains(self.linkage.method_index(method.into()))
                {
                    self.call(method, called(method).on(self.linkage.levels_calling(method)));
                }
            }
        }
        for owner in class.supertypes().filter(|it| it.is_platform()) {
            for resolved in owner.methods().filter(|it| it.is_virtual() && !it.flags().is_final()) {
                if let Ok(selected) = world.select(class, owner, resolved)
                    && !selected.class.is_platform()
                {
                    let with_callback = world.levels_of_member(class, resolved.signature());
                    self.call(selected, called(selected).on(with_callback.unwrap_or(Levels::ANY)));
                }
            }
        }
    }

    /// A virtual call whose receiver is known to be of one class.
    pub(super) fn call_on(&mut self, receiver: ClassId, call: VirtualCall, path: Path) {
        let VirtualCall { owner, resolved, arguments } = call;
        let world = self.linkage.world;
        let (Some(class), Some(owner), Some(resolved)) =
            (world.class(receiver), world.class(owner), world.method(resolved))
        else {
            return;
        };
        match world.select(class, owner, resolved) {
            Ok(selected) if self.linkage.culprit(receiver).is_none() => {
                self.call_with(selected, arguments, path)
            }
            Ok(_) => {}
            Err(_) => {
                let calls = self.reach.failed_calls.entry(receiver).or_default();
                match calls.iter_mut().find(|it| (it.0, it.1.resolved) == (owner, resolved)) {
                    Some((_, known)) => {
                        known.path.widen(path);
                    }
                    None => calls.push((owner, Dispatch { resolved, arguments, path })),
                }
            }
        }
    }

    pub(super) fn dispatch(&mut self, call: VirtualCall, path: Path) {
        let VirtualCall { owner, resolved, arguments } = call;
        let world = self.linkage.world;
        let (Some(class), Some(resolved)) = (world.class(owner), world.method(resolved)) else {
            return;
        };
        if self.is_idle_guess(owner, path) {
            return;
        }
        let dispatches = self.reach.dispatches.entry(owner).or_default();
        let place = *self.receivers.places.entry(call).or_insert_with(|| {
            dispatches.push(Dispatch { resolved, arguments, path: Path::default() });
            dispatches.len() - 1
        });
        if !dispatches[place].path.widen(path) {
            return;
        }
        let receivers = self.receivers.instantiated.remove(&owner).unwrap_or_default();
        let selections: Vec<_> =
            receivers.iter().map(|&it| world.select(it, class, resolved).ok()).collect();
        let is_possible =
            |&(it, _): &(&Class<'w>, _)| self.reach.class(it.id()).instances.is_possible();
        let mut possible = receivers.iter().zip(&selections).filter(is_possible).map(|(_, it)| it);
        let first = possible.next();
        let has_several = possible.any(|it| Some(it) != first);
        for (&receiver, selected) in receivers.iter().zip(selections) {
            if let Some(selected) = selected {
                let call = Dispatch { resolved, arguments, path };
                self.call_selected((receiver, selected), class, call, has_several);
            }
        }
        self.receivers.instantiated.insert(owner, receivers);
        self.make_components(class, path);
    }

    fn call_selected(
        &mut self,
        (receiver, selected): (Class<'w>, Method<'w>),
        owner: Class<'w>,
        call: Dispatch<'w>,
        has_several: bool,
    ) {
        receiver.account().spend(24);
        let instances = self.reach.class(receiver.id()).instances;
        let mut path = call.path.map(|it| it.and(instances));
        if path.exposure.is_possible()
            && (has_several || !self.is_first_selected(owner, call, selected))
        {
            path = call.path.behind(Choice::Receiver(receiver.id())).map(|it| it.and(instances));
        }
        self.call_with(selected, call.arguments, path);
    }

    fn is_first_selected(
        &mut self,
        owner: Class<'w>,
        call: Dispatch<'w>,
        selected: Method<'w>,
    ) -> bool {
        let first = self.receivers.first_selected.entry((owner.id(), call.resolved.into()));
        *first.or_insert(selected.into()) == selected.into()
    }
}
