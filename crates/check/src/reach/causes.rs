//! The walk's steps in reverse: what in a program can make a method run.
//!
//! Reflection is traced only to code that names the class. Calls that a container makes for an
//! annotation, and Groovy's calls by name, are not traced.

use indexmap::IndexSet;
use parentage_base::limits::MAX_CAUSES_SURVEYED;
use parentage_base::name;
use parentage_link::Class as _;

use crate::linkage::Linkage;
use crate::summary::Target;
use crate::world::{Class, ClassId, Method};

/// Something that happens in a run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Event<'w> {
    Run(Method<'w>),
    /// A virtual call that selects this method, if it is given the right receiver.
    Dispatch(Method<'w>),
    Instantiation(Class<'w>),
    Initialization(Class<'w>),
    /// Code has the class as a literal, by its name or as a provider, and may reflect on it.
    Mention(Class<'w>),
}

#[derive(Clone, Copy)]
pub(super) enum Cause<'w> {
    /// The instruction at this offset.
    Instruction(Method<'w>, u32),
    Event(Event<'w>),
}

pub(super) struct Causes<'a, 'w> {
    linkage: &'a Linkage<'w>,
    /// By class, those whose code uses it, each with the index of a target in its summary.
    users: Vec<Vec<(ClassId, u32)>>,
    /// By class, its subtypes and itself.
    subtypes: Vec<Vec<Class<'w>>>,
}

/// An event has more causes than are surveyed.
pub(super) struct TooMany;

impl<'a, 'w> Causes<'a, 'w> {
    pub(super) fn new(linkage: &'a Linkage<'w>) -> Self {
        let count = linkage.world.catalog.ids().len();
        let (mut users, mut subtypes) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (class, linked) in linkage.classes() {
            for (index, target) in (0..).zip(linked.summary.targets()) {
                if let Some(used) = class_used(target) {
                    users[used.index()].push((class.id(), index));
                }
            }
            for supertype in class.supertypes().filter(|it| !it.is_platform()) {
                subtypes[supertype.id().index()].push(class);
            }
        }
        Self { linkage, users, subtypes }
    }

    pub(super) fn of(&self, event: Event<'w>) -> Result<Vec<Cause<'w>>, TooMany> {
        let mut causes = Vec::new();
        match event {
            Event::Run(method) => self.add_for_run(&mut causes, method)?,
            Event::Dispatch(method) => self.add_for_dispatch(&mut causes, method)?,
            Event::Instantiation(class) => self.add_for_instantiation(&mut causes, class)?,
            Event::Initialization(class) => self.add_for_initialization(&mut causes, class)?,
            Event::Mention(class) => self.add_for_mention(&mut causes, class)?,
        }
        Ok(causes)
    }

    fn add_for_run(&self, causes: &mut Vec<Cause<'w>>, method: Method<'w>) -> Result<(), TooMany> {
        if method.signature().name == name::CLINIT {
            causes.push(Cause::Event(Event::Initialization(method.class)));
            return Ok(());
        }
        causes.push(Cause::Event(Event::Mention(method.class)));
        if method.is_virtual() {
            causes.extend(self.receivers(method).map(|it| Cause::Event(Event::Instantiation(it))));
            causes.push(Cause::Event(Event::Dispatch(method)));
        }
        self.add_uses(causes, method.class, |it| it == Target::Call(method.into()))
    }

    fn add_for_dispatch(
        &self,
        causes: &mut Vec<Cause<'w>>,
        method: Method<'w>,
    ) -> Result<(), TooMany> {
        let (world, signature) = (self.linkage.world, method.signature());
        let names_method = |target| match target {
            Target::Dispatch { resolved, .. } => {
                world.method(resolved).is_some_and(|it| it.signature() == signature)
            }
            _ => false,
        };
        let owners: IndexSet<_> = self.receivers(method).flat_map(Class::supertypes).collect();
        for owner in owners.into_iter().filter(|it| !it.is_platform()) {
            self.add_uses(causes, owner, names_method)?;
        }
        Ok(())
    }

    fn add_for_instantiation(
        &self,
        causes: &mut Vec<Cause<'w>>,
        class: Class<'w>,
    ) -> Result<(), TooMany> {
        causes.push(Cause::Event(Event::Mention(class)));
        // The survey makes an instance for a constructor that nothing calls.
        for method in class.methods().filter(|it| it.signature().name == name::INIT) {
            causes.push(Cause::Event(Event::Run(method)));
        }
        self.add_uses(causes, class, |it| matches!(it, Target::Instantiate(_)))
    }

    fn add_for_initialization(
        &self,
        causes: &mut Vec<Cause<'w>>,
        class: Class<'w>,
    ) -> Result<(), TooMany> {
        for &subtype in &self.subtypes[class.id().index()] {
            causes.push(Cause::Event(Event::Instantiation(subtype)));
            for method in subtype.methods().filter(|it| it.flags().is_static()) {
                causes.push(Cause::Event(Event::Run(method)));
            }
            self.add_uses(causes, subtype, |it| matches!(it, Target::Initialize(_)))?;
        }
        Ok(())
    }

    fn add_for_mention(
        &self,
        causes: &mut Vec<Cause<'w>>,
        class: Class<'w>,
    ) -> Result<(), TooMany> {
        for service in class.supertypes() {
            let loads = |it| matches!(it, Target::Service(_) | Target::JdkService(_));
            self.add_uses(causes, service, loads)?;
        }
        self.add_uses(causes, class, |it| matches!(it, Target::Literal(_) | Target::Name(_)))
    }

    /// The classes whose instances select a method.
    fn receivers(&self, method: Method<'w>) -> impl Iterator<Item = Class<'w>> {
        let world = self.linkage.world;
        let subtypes = self.subtypes[method.class.id().index()].iter().copied();
        subtypes.filter(move |&it| world.select(it, method.class, method).ok() == Some(method))
    }

    /// Adds the instructions that use a class in a certain way.
    fn add_uses(
        &self,
        causes: &mut Vec<Cause<'w>>,
        used: Class<'w>,
        is_sought: impl Fn(Target) -> bool,
    ) -> Result<(), TooMany> {
        let (linkage, users) = (self.linkage, &self.users[used.id().index()]);
        used.account().spend(2 * users.len());
        for &(user, index) in users {
            let (Some(user), Some(linked)) = (linkage.world.class(user), linkage.of(user)) else {
                continue;
            };
            if !is_sought(linked.summary.target(index)) {
                continue;
            }
            user.account().spend(linked.summary.site_count());
            for (method, pc) in linked.summary.sites_with_target(index) {
                causes.push(Cause::Instruction(Method { class: user, index: method }, pc));
            }
            ensure_few(causes)?;
        }
        ensure_few(causes)
    }
}

fn ensure_few(causes: &[Cause<'_>]) -> Result<(), TooMany> {
    if causes.len() > MAX_CAUSES_SURVEYED { Err(TooMany) } else { Ok(()) }
}

/// The class through which a target can make code run.
fn class_used(target: Target) -> Option<ClassId> {
    match target {
        Target::Call(callee) => Some(callee.class),
        Target::Dispatch { owner, .. } => Some(owner),
        Target::Initialize(class)
        | Target::Instantiate(class)
        | Target::Literal(class)
        | Target::Name(class)
        | Target::Service(class)
        | Target::JdkService(class) => Some(class),
        Target::Load(_)
        | Target::LoadForInstance(_)
        | Target::Read(_)
        | Target::Write(_)
        | Target::MakesLoader => None,
    }
}
