//! The walk from the entry points, breadth first, until no exposure widens.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use parentage_base::{AccessFlags, Throwables, name};
use parentage_link::Class as _;
use parentage_link::initialize::{lookup_initializer, prerequisites};
use parentage_program::LoaderId;

use super::{ClassReach, Dispatch, Exposure, Path, Reach, ServiceUse};
use crate::entry::{EntryPoints, lookup_main};
use crate::frameworks::Frameworks;
use crate::linkage::Linkage;
use crate::probe::{AllGuards, Probes};
use crate::services::{ProviderFault, Services, is_loaded_leniently};
use crate::summary::Target;
use crate::world::{Class, ClassId, Linker, MemberId, Method};

/// Through how many methods a service's class literal is followed.
const PASSES: usize = 4;

/// With `all_guards`, the whole program is surveyed too.
pub(crate) fn walk<'w>(
    linkage: &Linkage<'w>,
    services: &Services<'w>,
    probes: &mut Probes<'_, 'w>,
    all_guards: Option<&AllGuards>,
    entries: &EntryPoints,
) -> Reach<'w> {
    let make_survey = || {
        let mut probes = Probes::new(linkage, Some(all_guards?));
        Some(Box::new(Walk::new(linkage, services, &mut probes).survey()))
    };
    let is_needed_first = entries.classes.iter().any(|&id| entries.is_assumed(id));
    let mut survey = None;
    let mut reach = rayon::in_place_scope(|scope| {
        if !is_needed_first {
            scope.spawn(|_| survey = make_survey());
        }
        let mut walk = Walk::new(linkage, services, probes);
        walk.reach.survey = is_needed_first.then(make_survey).flatten();
        walk.enter(entries);
        walk.run();
        walk.reach
    });
    reach.survey = reach.survey.or(survey);
    reach
}

pub(super) struct Walk<'a, 'p, 'w> {
    pub linkage: &'a Linkage<'w>,
    pub reach: Reach<'w>,
    /// Methods that count as called wherever their class gets an instance.
    pub open_methods: FixedBitSet,
    pub services: &'a Services<'w>,
    pub frameworks: Frameworks<'a, 'w>,
    /// The classes that a framework makes.
    pub managed: HashMap<ClassId, Path>,
    probes: &'a mut Probes<'p, 'w>,
    linker: Linker<'w>,
    pending: VecDeque<Method<'w>>,
    dispatch_places: HashMap<(ClassId, MemberId), usize>,
    instantiated_subtypes: HashMap<ClassId, Vec<Class<'w>>>,
}

impl<'a, 'p, 'w> Walk<'a, 'p, 'w> {
    fn new(
        linkage: &'a Linkage<'w>,
        services: &'a Services<'w>,
        probes: &'a mut Probes<'p, 'w>,
    ) -> Self {
        let mut classes = vec![ClassReach::default(); linkage.world.catalog.ids().len()];
        let mut method_count = 0;
        for (class, _) in linkage.classes() {
            classes[class.id().index()].first_method = method_count;
            method_count += class.declared().methods().len() as u32;
        }
        let methods = vec![Path::default(); method_count as usize];
        Self {
            linkage,
            reach: Reach {
                classes,
                methods,
                dispatches: HashMap::new(),
                services: Vec::new(),
                spring: Default::default(),
                survey: None,
            },
            open_methods: FixedBitSet::new(),
            services,
            frameworks: Frameworks::new(linkage),
            managed: HashMap::new(),
            probes,
            linker: Linker::new(linkage.world),
            pending: VecDeque::new(),
            dispatch_places: HashMap::new(),
            instantiated_subtypes: HashMap::new(),
        }
    }

    fn enter(&mut self, entries: &EntryPoints) {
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
        self.start_frameworks(entries, start);
        let mut inner = Vec::new();
        for &id in &entries.classes {
            // What is an entry only for want of others keeps the guards that all of its users have.
            let is_component = entries.components.contains(&id);
            let survey = self.reach.survey.as_ref().filter(|_| entries.is_assumed(id));
            let (is_assumed, surveyed) =
                (survey.is_some(), survey.map(|it| *it.class(id)).unwrap_or_default());
            if surveyed.loaded.exposure.or(surveyed.failed.exposure).is_skipped() {
                continue;
            }
            let Some(class) = self.initialize(id, start) else { continue };
            for method in class.methods() {
                if is_assumed && self.reach.has_only_guarded_callers(method.into()) {
                    continue;
                }
                let is_open = if is_component {
                    method.signature().name == name::INIT
                } else {
                    !method.flags().intersects(AccessFlags::PRIVATE | AccessFlags::SYNTHETIC)
                };
                if is_open { self.call(method, start) } else { inner.push(method) }
            }
            if class.is_concrete() && !surveyed.instantiated.exposure.is_skipped() {
                self.instantiate(id, start);
            }
        }
        // A method that outsiders do not call keeps its callers' guards, if it has any callers.
        for method in inner {
            self.run();
            if !self.reach.method(method.into()).exposure.is_reached() {
                self.call(method, start);
            }
        }
    }

    pub(super) fn run(&mut self) {
        while let Some(method) = self.pending.pop_front() {
            self.visit(method);
        }
    }

    fn visit(&mut self, method: Method<'w>) {
        let (world, id) = (self.linkage.world, MemberId::from(method));
        let Some(summary) = self.linkage.of(id.class).map(|linked| &linked.summary) else { return };
        let Some(&body) = summary.bodies.get(id.index as usize) else { return };
        let (exposure, guards) = (self.reach.method(id).exposure, self.probes.guards(method));
        let mut sites = summary.sites(id.index);
        while let Some((site, target)) = sites.next() {
            // These look ahead, at worst to the method's end.
            let looks_ahead = matches!(target, Target::Name(_) | Target::Service(_));
            method.class.account().spend(if looks_ahead {
                summary.sites(id.index).len()
            } else {
                1
            });
            let path =
                Path { exposure: guards.apply(exposure, site.pc, site.caught), caller: Some(id) };
            match target {
                Target::Load(class) => {
                    self.load(class, path);
                    // Injectors are handed such a class as a literal.
                    if world
                        .class(class)
                        .is_some_and(|it| self.frameworks.marks.has_injected_constructor(it))
                    {
                        self.manage(class, path);
                    }
                }
                Target::LoadForInstance(class) if self.reach.class(id.class).is_entry => {
                    self.load(class, path)
                }
                Target::LoadForInstance(class) => {
                    self.load(class, path.map(Exposure::behind_failed_probe))
                }
                Target::Initialize(class) => drop(self.initialize(class, path)),
                Target::Instantiate(class) => {
                    let caught = self.caught_round_task(class, sites.clone().map(|(_, it)| it));
                    self.instantiate(class, path.map(|it| it.under_handlers(caught)));
                }
                Target::Call(callee) => self.call_directly(callee, path),
                Target::Dispatch { owner, resolved } => self.dispatch(owner, resolved, path),
                Target::Flag(_) => {}
                Target::Name(class) => {
                    let is_probed = matches!(sites.clone().next(), Some((_, Target::Call(next))) if self.probes.is_predicate(next));
                    let path =
                        if is_probed { path.map(Exposure::behind_failed_probe) } else { path };
                    self.follow_name(id, class, sites.clone().map(|(_, it)| it), path);
                }
                Target::JdkService(service) => {
                    let Some(service) = world.class(service) else { continue };
                    let caught = if is_loaded_leniently(service.name()) {
                        Throwables::ALL
                    } else {
                        Throwables::NONE
                    };
                    self.load_service(
                        method.class.loader(),
                        service,
                        path.map(|it| it.under_handlers(caught)),
                    );
                }
                Target::Service(service) => {
                    world
                        .class(service)
                        .into_iter()
                        .for_each(|it| self.load_factories(id, it, path));
                    let later = sites.clone().map(|(_, target)| target);
                    let caught = body.loads_services.or_else(|| self.service_loader_among(later));
                    if let Some((service, caught)) = world.class(service).zip(caught) {
                        self.load_service(
                            method.class.loader(),
                            service,
                            path.map(|it| it.under_handlers(caught)),
                        );
                    }
                }
            }
        }
    }

    fn call(&mut self, method: Method<'w>, path: Path) {
        if !method.class.is_platform() {
            let index = self.reach.method_index(method.into());
            if self.reach.methods[index].widen(path) {
                self.pending.push_back(method);
            }
        }
    }

    pub(super) fn call_directly(&mut self, callee: MemberId, path: Path) {
        let Some(method) = self.linkage.world.method(callee) else { return };
        let can_run = if method.flags().is_static() {
            self.initialize(callee.class, path).is_some()
        } else {
            self.linkage.culprit(callee.class).is_none()
        };
        if can_run {
            self.call(method, path);
        }
    }

    pub(super) fn load(&mut self, id: ClassId, path: Path) {
        match self.linkage.world.lookup(id) {
            Some(Ok(class)) if self.reach.classes[id.index()].loaded.widen(path) => {
                for supertype in class.supertypes() {
                    self.reach.classes[supertype.id().index()].loaded.widen(path);
                }
            }
            Some(Err(culprit)) => drop(self.reach.classes[culprit.index()].failed.widen(path)),
            _ => {}
        }
    }

    /// The class, unless it is the JDK's or cannot be linked.
    fn initialize(&mut self, id: ClassId, path: Path) -> Option<Class<'w>> {
        self.load(id, path);
        if let Some(culprit) = self.linkage.culprit(id) {
            self.reach.classes[culprit.index()].failed.widen(path);
            return None;
        }
        let class = self.linkage.world.class(id).filter(|class| !class.is_platform())?;
        if self.reach.classes[id.index()].initialized.widen(path) {
            for prerequisite in prerequisites(class) {
                self.initialize(prerequisite.id(), path);
            }
            if let Some(initializer) = lookup_initializer(class) {
                self.call(initializer, path);
            }
        }
        Some(class)
    }

    /// What code is taken to do with a class that it has by name.
    pub(super) fn construct(&mut self, id: ClassId, path: Path) {
        if let Some(class) = self.initialize(id, path).filter(|class| class.is_concrete()) {
            self.instantiate(id, path);
            let is_open =
                |it: &Method<'w>| it.flags().is_public() || it.signature().descriptor == b"()V";
            for constructor in
                class.methods().filter(|it| it.signature().name == name::INIT).filter(is_open)
            {
                self.call(constructor, path);
            }
        }
    }

    pub(super) fn instantiate(&mut self, id: ClassId, path: Path) {
        let Some(class) = self.initialize(id, path) else { return };
        let state = &mut self.reach.classes[id.index()];
        let is_first = !state.instantiated.exposure.is_reached();
        if !state.instantiated.widen(path) {
            return;
        }
        self.call_back(class, path);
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
                self.instantiated_subtypes.entry(owner.id()).or_default().push(class);
            }
            for at in 0..self.reach.dispatches(owner).len() {
                self.select(class, owner, self.reach.dispatches(owner)[at]);
            }
        }
    }

    fn fails_to_construct(&self, class: Class<'w>) -> bool {
        class.ancestry().filter_map(|it| Some((it, self.linkage.of(it.id())?))).any(
            |(class, linked)| {
                class.account().spend(2 * linked.summary.fault_sites.len());
                let mut methods =
                    linked.summary.fault_sites.iter().map(|site| class.method(site.place.method));
                methods.any(|method| method.signature.name.starts_with(b"<"))
            },
        )
    }

    /// The JDK may call any method of an instance that it knows of.
    fn call_back(&mut self, class: Class<'w>, path: Path) {
        let world = self.linkage.world;
        let is_partly_unknown = world.is_partly_unknown(class);
        if is_partly_unknown || !self.open_methods.is_empty() {
            let own = class.ancestry().filter(|it| !it.is_platform()).flat_map(Class::methods);
            for method in own.filter(|it| it.is_virtual()) {
                if is_partly_unknown && world.may_override_unknown(method)
                    || self.open_methods.contains(self.reach.method_index(method.into()))
                {
                    self.call(method, path);
                }
            }
        }
        for owner in class.supertypes().filter(|it| it.is_platform()) {
            for resolved in owner.methods().filter(|it| it.is_virtual() && !it.flags().is_final()) {
                if let Ok(selected) = world.select(class, owner, resolved) {
                    self.call(selected, path);
                }
            }
        }
    }

    fn dispatch(&mut self, owner: ClassId, resolved: MemberId, path: Path) {
        let world = self.linkage.world;
        let (Some(class), Some(method)) = (world.class(owner), world.method(resolved)) else {
            return;
        };
        let dispatches = self.reach.dispatches.entry(owner).or_default();
        let place = *self.dispatch_places.entry((owner, resolved)).or_insert_with(|| {
            dispatches.push(Dispatch { resolved: method, path: Path::default() });
            dispatches.len() - 1
        });
        if dispatches[place].path.widen(path) {
            let receivers = self.instantiated_subtypes.remove(&owner).unwrap_or_default();
            receivers
                .iter()
                .for_each(|&it| self.select(it, class, Dispatch { resolved: method, path }));
            self.instantiated_subtypes.insert(owner, receivers);
            // A container makes a component when it is wanted, which a call on its role shows.
            let is_injected = self.frameworks.marks.has_injected_constructor(class);
            for component in
                self.frameworks.with_role(owner).into_iter().chain(is_injected.then_some(owner))
            {
                self.manage(component, path);
            }
        }
    }

    fn select(
        &mut self,
        receiver: Class<'w>,
        owner: Class<'w>,
        Dispatch { resolved, path }: Dispatch<'w>,
    ) {
        if let Ok(selected) = self.linkage.world.select(receiver, owner, resolved) {
            let instances = self.reach.class(receiver.id()).instances;
            self.call(selected, path.map(|it| it.and(instances)));
        }
    }

    /// If the next method to be given a class loads it as a service, what it catches meanwhile.
    fn service_loader_among(&self, targets: impl Iterator<Item = Target>) -> Option<Throwables> {
        let given_class = |target| match target {
            Target::Call(id) | Target::Dispatch { resolved: id, .. } => {
                self.linkage.world.method(id).filter(|&it| takes_class(it))
            }
            _ => None,
        };
        let summary = |method: Method<'w>| self.linkage.of(method.class.id()).map(|it| &it.summary);
        let next = |&method: &Method<'w>| {
            summary(method)?.sites(method.index).find_map(|(_, it)| given_class(it))
        };
        let callees = std::iter::successors(targets.filter_map(given_class).next(), next);
        callees
            .take(PASSES)
            .find_map(|it| summary(it)?.bodies.get(it.index as usize)?.loads_services)
    }

    fn load_service(&mut self, loader: LoaderId, service: Class<'w>, path: Path) {
        let uses = &mut self.reach.services;
        let known = uses.iter().position(|it| (it.loader, it.service) == (loader, service));
        let at = known.unwrap_or_else(|| {
            uses.push(ServiceUse { loader, service, path: Path::default() });
            uses.len() - 1
        });
        if !uses[at].path.widen(path) {
            return;
        }
        for provider in self.services.find_providers(&mut self.linker, loader, service) {
            // What a provider's constructor throws reaches the caller wrapped.
            let wrapped =
                path.exposure.lets_through(parentage_base::Throwable::ServiceConfiguration);
            let constructing = path.map(|it| {
                it.under_handlers(if wrapped { Throwables::NONE } else { Throwables::ALL })
            });
            match provider.constructor {
                Ok(constructor) => {
                    self.instantiate(constructor.class.id(), constructing);
                    self.call_directly(constructor.into(), constructing);
                }
                Err(ProviderFault::Broken(culprit)) => self.load(culprit, path),
                Err(ProviderFault::NotSubtype(class) | ProviderFault::NotInstantiable(class)) => {
                    self.load(class.id(), path)
                }
                Err(ProviderFault::Absent | ProviderFault::BadFile(_)) => {}
            }
        }
    }
}

fn takes_class(method: Method<'_>) -> bool {
    parentage_base::descriptor::classes_in(method.signature().descriptor)
        .any(|it| it == name::CLASS)
}
