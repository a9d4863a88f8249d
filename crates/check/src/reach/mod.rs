//! Which methods the entry points reach, how surely, and under what handlers.
//!
//! The walk goes from call to call, and `values` tells it which instructions of each method can
//! run. A virtual call whose receiver is not known goes to the classes that reached code makes
//! instances of. The JDK's code is not followed; instead, whatever overrides one of its methods
//! counts as called where the instance is made.

mod app_resources;
mod by_name;
mod causes;
mod entries;
mod exposure;
mod guesses;
mod instances;
mod leftovers;
mod providers;
mod reflection;
mod settings;
mod slice;
mod spring;
mod starts;
mod survey;
mod visit;
mod walk;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use parentage_program::LoaderId;

pub(crate) use exposure::{Choice, Doubt, Exposure};
pub(crate) use survey::Survey;
pub(crate) use walk::walk;

use crate::levels::Levels;
use crate::linkage::MethodNumbering;
use crate::values::{EvaluationId, ReflectionFault, TextId};
use crate::world::{Class, ClassId, MemberId, Method};

#[derive(Default)]
pub(crate) struct Reach<'w> {
    classes: Vec<ClassReach>,
    /// For each method, its index in `paths`. Index 0 is shared by all unreached methods.
    methods: Vec<u32>,
    numbering: MethodNumbering,
    paths: Vec<Path>,
    /// By class, and by the place among its summary's fault sites.
    fault_sites: HashMap<(ClassId, usize), Path>,
    /// The virtual calls of reached code, by the class that they name.
    dispatches: HashMap<ClassId, Vec<Dispatch<'w>>>,
    /// The calls whose receiver is known to be of a class, and that can select no method there.
    pub failed_calls: HashMap<ClassId, Vec<(Class<'w>, Dispatch<'w>)>>,
    pub services: Vec<ServiceUse<'w>>,
    /// By the method and the offset at which they happen.
    pub reflection_faults: HashMap<(MemberId, u32, ReflectionFault), Path>,
    /// The native libraries that are loaded, each with the method that does.
    pub libraries: HashMap<(TextId, MemberId), Path>,
    /// Each load of a native library by its method and offset, with the name if that is known.
    pub sought_libraries: HashMap<(MemberId, u32, Option<TextId>), Path>,
    /// The methods that make a class loader.
    pub loader_makers: HashMap<MemberId, Path>,
    /// The names that the code of each class looks up or compares.
    pub used_names: HashSet<(ClassId, TextId)>,
    /// What each [`Choice::Condition`] stands for.
    pub conditions: IndexSet<String>,
    pub spring: spring::SpringFaults,
    /// On Android, by their places among the nodes of the app's resources.
    pub resources: HashMap<usize, Path>,
    handlers_by_name: std::sync::OnceLock<HashMap<&'w [u8], Vec<Method<'w>>>>,
}

/// An exposure, and a method that accounts for it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Path {
    pub exposure: Exposure,
    pub caller: Option<MemberId>,
}

impl Path {
    const START: Self = Self { exposure: Exposure::FULL, caller: None };

    /// The caller changes only for a surer path, or for one that is exposed to all that the old one
    /// was, so that following callers leads back to an entry point.
    #[inline]
    pub(crate) fn widen(&mut self, other: Self) -> bool {
        let before = self.exposure;
        let is_wider = self.exposure.widen(other.exposure);
        // An API is missing on the oldest devices first, so their path best explains an error.
        let is_surer = self.exposure.is_bare_before(before)
            || other.exposure.rank() < before.rank()
                && !self.exposure.is_bare_before(other.exposure);
        if is_surer || is_wider && self.exposure == other.exposure {
            self.caller = other.caller;
        }
        is_wider
    }

    pub(crate) fn map(self, change: impl FnOnce(Exposure) -> Exposure) -> Self {
        Self { exposure: change(self.exposure), ..self }
    }

    #[inline]
    pub(crate) fn on(self, levels: Levels) -> Self {
        self.map(|it| it.on(levels))
    }

    fn behind(self, choice: Choice) -> Self {
        self.map(|it| it.behind(choice))
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ClassReach {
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
    /// The resolved method with the arguments that the call is known to pass.
    arguments: Option<EvaluationId>,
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
        self.paths[self.methods[self.numbering.index(id)] as usize]
    }

    /// `index` is the site's among those of the class's summary.
    pub(crate) fn fault_site(&self, class: ClassId, index: usize) -> Path {
        self.fault_sites.get(&(class, index)).copied().unwrap_or_default()
    }

    fn widen_method(&mut self, id: MemberId, path: Path) {
        let index = self.numbering.index(id);
        if self.methods[index] == 0 {
            self.methods[index] = self.paths.len() as u32;
            self.paths.push(Path::default());
        }
        let place = self.methods[index] as usize;
        let caller = self.paths[place].caller;
        let is_known = self.paths[place].exposure.is_reached();
        self.paths[place].widen(path);
        // A recursive call may be the surer path, but the chain of callers must not become a cycle.
        if is_known && self.paths[place].caller != caller && self.is_below(path.caller, id) {
            self.paths[place].caller = caller;
        }
    }

    /// Whether the chain of callers from `last` up passes through `method`.
    fn is_below(&self, last: Option<MemberId>, method: MemberId) -> bool {
        /// No real chain is longer.
        const DEPTH: usize = 200;
        std::iter::successors(last, |&it| self.method(it).caller).take(DEPTH).any(|it| it == method)
    }

    pub(crate) fn dispatches(&self, owner: Class<'w>) -> &[Dispatch<'w>] {
        self.dispatches.get(&owner.id()).map_or(&[], Vec::as_slice)
    }

    /// The methods from an entry point down to `last`.
    pub(crate) fn chain(&self, last: Option<MemberId>) -> Vec<MemberId> {
        let (mut chain, mut seen) = (Vec::new(), HashSet::new());
        let mut next = last;
        while let Some(method) = next
            && seen.insert(method)
        {
            chain.push(method);
            next = self.method(method).caller;
        }
        chain.reverse();
        chain
    }
}
