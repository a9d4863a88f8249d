//! What is kept of a class's code once its bytes are gone: for each method, the places that use
//! other classes, and the references that fail.

mod annotations;
mod bytecode;
mod dated;
mod dex;
mod faults;
mod handlers;
mod loaders;
mod member;
mod questions;
mod recorder;
mod required_levels;
mod resources;
mod targets;
mod used_members;

use parentage_base::{Name, Throwable, Throwables};
use parentage_link::select::SelectError;

pub(crate) use annotations::{FrameworkAnnotation, is_of_framework};
pub(crate) use bytecode::Scanner;
pub(crate) use dex::{DexScanner, Reference};
pub(crate) use handlers::MethodHandlers;
pub(crate) use member::{MemberName, MemberRef, Resolved, Usage};
pub(crate) use questions::{asks_for_extension, is_followed, is_question};
pub(crate) use resources::ResourceLookup;

use crate::levels::Levels;
use crate::world::{Class, ClassId, Constraint, LinkError, MemberId, Method};
use handlers::Handler;
use required_levels::RequiredLevel;

#[derive(Default)]
pub(crate) struct Summary<'w> {
    /// By the method's index.
    pub bodies: Box<[Body]>,
    sites: Box<[Site]>,
    targets: Box<[Target]>,
    pub faults: Box<[Fault<'w>]>,
    /// Sorted by method.
    pub fault_sites: Box<[FaultSite]>,
    /// The handlers that recover from something, sorted by method.
    handlers: Box<[Handler]>,
    /// The methods that make a `ServiceLoader`, in order, each with what its handlers catch while
    /// it goes through the providers.
    service_loads: Box<[(u32, Throwables)]>,
    /// Its strings that look like the names of classes, and that name none.
    pub absent_names: Box<[Name]>,
    pub absent_annotations: Box<[Name]>,
    /// Whether it asks the JDK for a resource or a resource bundle.
    pub seeks_resources: bool,
    pub annotations: Box<[FrameworkAnnotation]>,
    pub required_levels: Box<[RequiredLevel]>,
    pub annotated: Option<Box<Annotated>>,
}

/// What the annotations of frameworks that have no model point to.
#[derive(Default)]
pub(crate) struct Annotated {
    /// The classes among their values.
    pub classes: Vec<ClassId>,
    /// The methods that have one.
    pub methods: Vec<u32>,
}

impl Summary<'_> {
    /// Those of all the methods.
    pub(crate) fn targets(&self) -> impl Iterator<Item = Target> {
        self.targets.iter().copied()
    }

    /// By its place in [`Self::targets`].
    pub(crate) fn target(&self, index: u32) -> Target {
        self.targets[index as usize]
    }

    pub(crate) fn site_count(&self) -> usize {
        self.sites.len()
    }

    /// The method and the offset of each instruction that uses [`Self::target`] of this index.
    pub(crate) fn sites_with_target(&self, index: u32) -> impl Iterator<Item = (u32, u32)> {
        let sites = (0..).zip(&self.sites).filter(move |(_, site)| site.target == index);
        sites.map(|(place, site)| {
            let method = self.bodies.partition_point(|it| it.sites_end <= place);
            (method as u32, site.pc)
        })
    }

    /// Each with its place in `fault_sites`.
    pub(crate) fn fault_sites_of(&self, method: u32) -> impl Iterator<Item = (usize, &FaultSite)> {
        let first = self.fault_sites.partition_point(|it| it.place.method < method);
        (first..)
            .zip(&self.fault_sites[first..])
            .take_while(move |(_, it)| it.place.method == method)
    }

    pub(crate) fn handlers_of(&self, method: u32) -> MethodHandlers<'_> {
        let start = self.handlers.partition_point(|it| it.method < method);
        let end = self.handlers.partition_point(|it| it.method <= method);
        MethodHandlers(&self.handlers[start..end])
    }

    /// The methods that make a `ServiceLoader`.
    pub(crate) fn service_loading_methods(&self) -> impl Iterator<Item = u32> {
        self.service_loads.iter().map(|it| it.0)
    }

    /// If a method makes a `ServiceLoader`, what its handlers catch while it goes through that.
    pub(crate) fn caught_loading_services(&self, method: u32) -> Option<Throwables> {
        let place = self.service_loads.binary_search_by_key(&method, |it| it.0).ok()?;
        Some(self.service_loads[place].1)
    }

    /// The offset of each instruction of a method that uses another class, and what it does.
    pub(crate) fn sites(
        &self,
        method: u32,
    ) -> impl ExactSizeIterator<Item = (u32, Target)> + Clone {
        let end_of =
            |method: u32| self.bodies.get(method as usize).map_or(0, |it| it.sites_end as usize);
        let sites = &self.sites[method.checked_sub(1).map_or(0, end_of)..end_of(method)];
        sites.iter().map(|site| (site.pc, self.target(site.target)))
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Body {
    sites_end: u32,
    /// Whether it asks the platform for something that `values` knows the answer to, such as a
    /// class by its name, or has a call that only `values` can follow.
    pub asks_platform: bool,
    /// Whether its result is of a kind in which an answer is passed on.
    pub may_give_answer: bool,
    /// Whether one of its handlers recovers from a class that is absent or different.
    pub catches_linkage: bool,
}

/// One instruction's use of one target.
#[derive(Clone, Copy)]
struct Site {
    pc: u32,
    target: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Load(ClassId),
    /// Loads the class, but only where an instance of it is at hand.
    LoadForInstance(ClassId),
    Initialize(ClassId),
    /// Makes an instance of a class, or a lambda of an interface.
    Instantiate(ClassId),
    Call(MemberId),
    /// A call whose receiver, a subtype of `owner`, selects the method.
    Dispatch {
        owner: ClassId,
        resolved: MemberId,
    },
    /// Reads a field that could hold an answer of the platform.
    Read(MemberId),
    /// Writes a field that is not final, and whose value is followed.
    Write(MemberId),
    /// A class literal, which loads the class.
    Literal(ClassId),
    /// A string that is the name of a class.
    Name(ClassId),
    /// A class literal of a type that has a file in `META-INF/services`.
    Service(ClassId),
    /// A call in which the JDK itself loads the providers of this service.
    JdkService(ClassId),
    /// Makes a class loader that finds classes of its own.
    MakesLoader,
}

/// A reference that fails, or that may: some faults are settled only when all is linked.
pub(crate) struct Fault<'w> {
    pub problem: Problem<'w>,
    pub member: Option<MemberName>,
}

pub(crate) enum Problem<'w> {
    Unresolved {
        error: LinkError<'w>,
        throws: Throwable,
    },
    /// It resolves, but some devices lack `owner`, or the fault's member of it.
    Dated {
        owner: Class<'w>,
        absent: Levels,
        throws: Throwable,
    },
    /// `invokespecial` finds nothing to run.
    Unselected {
        resolved: Method<'w>,
        error: SelectError<Class<'w>>,
    },
    /// The code uses `class` as an `interface` that it does not implement.
    Unimplemented {
        class: Class<'w>,
        interface: Class<'w>,
    },
    /// A lambda of `interface` is made, which has no body for this abstract method of it.
    IncompleteLambda {
        interface: Class<'w>,
        method: Method<'w>,
    },
    Constrained {
        constraint: Constraint,
        declaring: Class<'w>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct FaultSite {
    pub fault: u32,
    pub place: Place,
    pub caught: Throwables,
    /// The instruction needs an instance of a class that is absent, so code that makes one would
    /// have failed before it.
    pub needs_instance: bool,
}

/// A place in a class's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub method: u32,
    pub pc: u32,
    pub line: Option<u32>,
}
