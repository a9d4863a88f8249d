//! The walk from the entry points, surest paths first, until no exposure widens.

use std::collections::{BTreeMap, VecDeque};

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use parentage_link::Class as _;
use parentage_link::initialize::{lookup_initializer, prerequisites};

use super::by_name::CallsByName;
use super::instances::Receivers;
use super::settings::Settings;
use super::{ClassReach, Doubt, Exposure, Path, Reach, Survey};
use crate::entry::EntryPoints;
use crate::frameworks::Frameworks;
use crate::linkage::Linkage;
use crate::ownership::Ownership;
use crate::services::Services;
use crate::values::{EvaluationId, Evaluator};
use crate::world::{Class, ClassId, Linker, MemberId, Method};

pub(crate) fn walk<'a, 'w>(
    linkage: &'a Linkage<'w>,
    services: &'a Services<'w>,
    frameworks: &Frameworks<'a, 'w>,
    evaluator: &mut Evaluator<'a, 'w>,
    entries: &EntryPoints,
    ownership: &Ownership,
    survey: &Survey<'_, 'w>,
) -> Reach<'w> {
    let mut walk = Walk::new(linkage, services, frameworks, ownership, evaluator);
    walk.entries = Some(entries);
    if !entries.are_named {
        for &manifest in &entries.resources.roots {
            walk.follow_resource(manifest, Path::START);
        }
    }
    walk.enter(entries, survey);
    walk.enter_leftovers(entries, survey);
    walk.follow_resources(&ownership.sources(linkage));
    walk.run();
    walk.reach
}

pub(super) struct Walk<'a, 'e, 'w> {
    pub linkage: &'a Linkage<'w>,
    pub services: &'a Services<'w>,
    pub frameworks: &'e Frameworks<'a, 'w>,
    ownership: &'e Ownership,
    /// `None` in the survey, which follows only code.
    pub entries: Option<&'e EntryPoints>,
    /// In the survey, the methods that it walks.
    pub bounds: Option<&'e FixedBitSet>,
    pub evaluator: &'e mut Evaluator<'a, 'w>,
    pub linker: Linker<'w>,
    /// Whether a catch-all handler guards all that it covers, however far away.
    pub trusts_catch_alls: bool,
    pub reach: Reach<'w>,
    /// Methods that count as called wherever their class gets an instance.
    pub open_methods: FixedBitSet,
    /// The classes that a framework makes.
    pub managed: HashMap<ClassId, Path>,
    /// Classes that annotations name, which wait here so that a chain of them needs no stack.
    pub mentioned: Vec<(ClassId, Path)>,
    pub receivers: Receivers<'w>,
    pub settings: Settings,
    pub by_name: CallsByName<'w>,
    /// By evaluation: a method is walked once for each set of known arguments.
    exposures: Vec<Exposure>,
    is_pending: FixedBitSet,
    /// By the rank of the exposure.
    pending: BTreeMap<u16, VecDeque<EvaluationId>>,
}

impl<'a, 'e, 'w> Walk<'a, 'e, 'w> {
    pub(super) fn new(
        linkage: &'a Linkage<'w>,
        services: &'a Services<'w>,
        frameworks: &'e Frameworks<'a, 'w>,
        ownership: &'e Ownership,
        evaluator: &'e mut Evaluator<'a, 'w>,
    ) -> Self {
        let classes = vec![ClassReach::default(); linkage.world.catalog.ids().len()];
        Self {
            linkage,
            services,
            frameworks,
            ownership,
            entries: None,
            bounds: None,
            evaluator,
            linker: Linker::new(linkage.world),
            // On Android choices are not counted.
            trusts_catch_alls: linkage.world.is_android(),
            reach: Reach {
                classes,
                methods: vec![0; linkage.method_count()],
                paths: vec![Path::default()],
                numbering: linkage.numbering.clone(),
                ..Reach::default()
            },
            open_methods: FixedBitSet::new(),
            managed: HashMap::new(),
            mentioned: Vec::new(),
            receivers: Receivers::default(),
            settings: Settings::default(),
            by_name: CallsByName::default(),
            exposures: Vec::new(),
            is_pending: FixedBitSet::new(),
            pending: BTreeMap::new(),
        }
    }

    pub(super) fn run(&mut self) {
        loop {
            while let Some((class, path)) = self.mentioned.pop() {
                self.guess(class, path);
            }
            let Some(mut surest) = self.pending.first_entry() else { return };
            let Some(id) = surest.get_mut().pop_front() else {
                surest.remove();
                continue;
            };
            if self.is_pending.contains(id.index()) {
                self.is_pending.remove(id.index());
                self.visit(id, self.exposures[id.index()]);
            }
        }
    }

    pub(super) fn schedule(&mut self, id: EvaluationId) {
        self.is_pending.grow_and_insert(id.index());
        self.pending.entry(self.exposures[id.index()].rank()).or_default().push_back(id);
    }

    pub(super) fn call(&mut self, method: Method<'w>, path: Path) {
        self.call_with(method, None, path);
    }

    /// `arguments` counts only if it is an evaluation of this very method.
    pub(super) fn call_with(
        &mut self,
        method: Method<'w>,
        arguments: Option<EvaluationId>,
        path: Path,
    ) {
        if method.class.is_platform() || self.is_idle_guess(method.class.id(), path) {
            return;
        }
        let path = path.on(self.linkage.world.levels_of_class(method.class));
        let method = MemberId::from(method);
        let special = arguments.filter(|&it| self.evaluator.method_of(it) == method);
        // Known arguments may be the name of a class, and so lead back within the bounds.
        if let Some(bounds) = self.bounds
            && special.is_none()
            && !bounds.contains(self.linkage.method_index(method))
        {
            return;
        }
        let id = special.unwrap_or_else(|| self.evaluator.general(method));
        if self.exposures.len() <= id.index() {
            self.exposures.resize(id.index() + 1, Exposure::UNREACHED);
        }
        if self.exposures[id.index()].widen(path.exposure) {
            self.reach.widen_method(method, path);
            self.schedule(id);
        }
    }

    /// Far into a library, a guess is evidence of nothing, and is not worth following.
    #[inline]
    pub(super) fn is_idle_guess(&self, class: ClassId, path: Path) -> bool {
        let doubt = path.exposure.doubt;
        doubt.is_guess && doubt.choices > Doubt::FAIRLY_NEAR && !self.ownership.is_own(class)
    }

    /// A call that needs no selection.
    pub(super) fn call_directly(&mut self, callee: MemberId, path: Path) {
        self.call_directly_with(callee, None, path);
    }

    pub(super) fn call_directly_with(
        &mut self,
        callee: MemberId,
        arguments: Option<EvaluationId>,
        path: Path,
    ) {
        let Some(method) = self.linkage.world.method(callee) else { return };
        let can_run = if method.flags().is_static() {
            self.initialize(callee.class, path).is_some()
        } else {
            self.linkage.culprit(callee.class).is_none()
        };
        if can_run {
            self.call_with(method, arguments, path);
        }
    }

    pub(super) fn load(&mut self, id: ClassId, path: Path) {
        match self.linkage.world.lookup(id) {
            Some(Ok(class)) if self.reach.classes[id.index()].loaded.widen(path) => {
                for supertype in class.supertypes() {
                    self.reach.classes[supertype.id().index()].loaded.widen(path);
                }
            }
            Some(Err(culprit)) => {
                self.reach.classes[culprit.index()].failed.widen(path);
            }
            _ => {}
        }
    }

    /// The class, unless it is the JDK's or cannot be linked.
    pub(super) fn initialize(&mut self, id: ClassId, path: Path) -> Option<Class<'w>> {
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
}
