//! Probes: code that asks for a class, a member or the API level, and acts on the answer.
//!
//! `check` knows the answer. So the few methods that hold a probe, or test a flag or predicate
//! that holds one, are read again and evaluated, and what they skip counts as guarded.

mod bytecode;
mod code;
mod dex;
mod evaluate;
mod lowering;
mod run;
mod stack;

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use parentage_base::Throwables;
use parentage_base::descriptor::MethodDescriptor;
use parentage_link::Class as _;
use rayon::prelude::*;

use crate::linkage::Linkage;
use crate::reach::Exposure;
use crate::summary::{Body, Summary, Target};
use crate::world::{self, Class, Field, Linker, MemberId, Method};
use code::{Code, Step, Texts, Value};
use lowering::Lowering;

/// How many predicates and flags may stand between a test and its probe.
const MAX_INDIRECTION: u8 = 6;

/// Whether this method of the JDK finds a class or a member by its name, or else throws.
pub(crate) fn is_reflective_lookup(class: &[u8], method: &[u8]) -> bool {
    evaluate::Lookup::of(class, method).is_some()
}

/// The instructions of one method that a probe keeps from running.
#[derive(Clone, Default)]
pub(crate) struct Guards(Option<Arc<[u32]>>);

impl Guards {
    /// The exposure of an instruction, given that of its method.
    #[inline]
    pub(crate) fn apply(&self, method: Exposure, pc: u32, caught: Throwables) -> Exposure {
        match &self.0 {
            Some(skipped) if skipped.binary_search(&pc).is_ok() => method.behind_failed_probe(),
            _ => method.under_handlers(caught),
        }
    }
}

/// The guards of every method that has any, for a walk that will visit them all.
pub(crate) struct AllGuards(HashMap<MemberId, Guards>);

impl AllGuards {
    pub(crate) fn new(linkage: &Linkage<'_>) -> Self {
        /// Each batch starts afresh, so the answers do not depend on the threads.
        const CLASSES: usize = 1024;
        let batches = linkage.checked.par_chunks(CLASSES).flat_map_iter(|batch| {
            let mut probes = Probes::new(linkage, None);
            let methods = batch.iter().filter_map(|&id| linkage.world.class(id));
            let guards = methods.flat_map(Class::methods).map(|it| (it.into(), probes.guards(it)));
            guards.filter(|(_, guards)| guards.0.is_some()).collect::<Vec<_>>()
        });
        Self(batches.collect::<Vec<_>>().into_iter().collect())
    }
}

pub(crate) struct Probes<'a, 'w> {
    linkage: &'a Linkage<'w>,
    all_guards: Option<&'a AllGuards>,
    linker: Linker<'w>,
    /// Whether a predicate's result, or a class's flags, can depend on a probe.
    predicates: HashMap<MemberId, bool>,
    flag_holders: HashMap<Class<'w>, bool>,
    flags: HashMap<Field<'w>, Value<'w>>,
    guards: HashMap<MemberId, Guards>,
    /// The fields of its own that a class writes, each with a method that does.
    writes: HashMap<Class<'w>, Vec<(u32, u32)>>,
    code: HashMap<MemberId, Option<Rc<Code<'w>>>>,
    /// The class that was last read again.
    file: Option<(Class<'w>, Rc<world::Code<'w>>)>,
    texts: Texts,
    depth: u8,
}

impl<'a, 'w> Probes<'a, 'w> {
    pub(crate) fn new(linkage: &'a Linkage<'w>, all_guards: Option<&'a AllGuards>) -> Self {
        Self {
            linkage,
            all_guards,
            writes: HashMap::new(),
            linker: Linker::new(linkage.world),
            predicates: HashMap::new(),
            flag_holders: HashMap::new(),
            flags: HashMap::new(),
            guards: HashMap::new(),
            code: HashMap::new(),
            file: None,
            texts: Texts::default(),
            depth: 0,
        }
    }

    pub(crate) fn guards(&mut self, method: Method<'w>) -> Guards {
        if let Some(AllGuards(all)) = self.all_guards {
            return all.get(&MemberId::from(method)).cloned().unwrap_or_default();
        }
        if !self.involves_probe(method.into()) {
            return Guards::default();
        }
        if !self.guards.contains_key(&MemberId::from(method)) {
            let guards = Guards(self.skipped_instructions(method).map(Arc::from));
            self.guards.insert(method.into(), guards);
        }
        self.guards[&MemberId::from(method)].clone()
    }

    /// Whether a method answers with the result of a probe.
    pub(crate) fn is_predicate(&mut self, id: MemberId) -> bool {
        let returns =
            |method: Method<'_>| MethodDescriptor(method.signature().descriptor).result().0 == b"Z";
        self.linkage.world.method(id).is_some_and(returns) && self.may_answer(id)
    }

    /// Whether a method switches on an enum that probes for its own value. The value is not
    /// followed, so the case that needs an absent class is taken to be one that is not chosen.
    pub(crate) fn switches_on_answer(&mut self, method: Method<'w>) -> bool {
        let world = self.linkage.world;
        let names = self.file(method.class).map(|it| it.switched_enums(method)).unwrap_or_default();
        let enums = names
            .iter()
            .filter_map(|it| world.class(world.catalog.find(method.class.loader(), it)?));
        enums.flat_map(Class::methods).any(|it| self.involves_probe(it.into()))
    }

    /// Whether a method's result or failure can tell its caller what a probe found.
    fn may_answer(&mut self, id: MemberId) -> bool {
        let body = self.body(id);
        if !body.returns_answer {
            return self.is_probe(id);
        }
        if let Some(&known) = self.predicates.get(&id) {
            return known;
        }
        self.predicates.insert(id, false);
        let involved = self.deeper(|probes| probes.involves_probe(id)).unwrap_or(false);
        self.predicates.insert(id, involved);
        involved
    }

    fn involves_probe(&mut self, id: MemberId) -> bool {
        let Some(linked) = self.linkage.of(id.class) else { return false };
        self.linkage.world.account(id.class).spend(4 * linked.summary.sites(id.index).len());
        self.is_probe(id)
            || linked.summary.sites(id.index).any(|(_, target)| match target {
                Target::Call(callee) | Target::Dispatch { resolved: callee, .. } => {
                    self.may_answer(callee)
                }
                Target::Flag(field) => self.holds_answer(field),
                _ => false,
            })
    }

    /// Whether a method itself looks something up, or recovers from a reference that fails.
    fn is_probe(&self, id: MemberId) -> bool {
        let (body, linkage) = (self.body(id), self.linkage);
        let is_broken = |(_, target): (_, Target)| match target {
            Target::Load(class)
            | Target::Initialize(class)
            | Target::Instantiate(class)
            | Target::Call(MemberId { class, .. }) => linkage.culprit(class).is_some(),
            _ => false,
        };
        let fails = |summary: &Summary<'_>| {
            linkage.world.account(id.class).spend(summary.fault_sites.len());
            summary.fault_sites.iter().any(|it| it.place.method == id.index)
                || summary.sites(id.index).any(is_broken)
        };
        body.reflects
            || body.catches_linkage && linkage.of(id.class).is_some_and(|it| fails(&it.summary))
    }

    fn holds_answer(&mut self, field: MemberId) -> bool {
        let Some(class) = self.linkage.world.class(field.class) else { return false };
        self.flag(Field { class, index: field.index }) != Value::Unknown
    }

    /// Whether a class probes in an initializer, or has a method that itself reflects.
    fn may_hold_answers(&mut self, class: Class<'w>) -> bool {
        if let Some(&known) = self.flag_holders.get(&class) {
            return known;
        }
        self.flag_holders.insert(class, false);
        let holds = class.methods().any(|method| {
            self.is_probe(method.into())
                || method.signature().name.starts_with(b"<")
                    && self.deeper(|probes| probes.involves_probe(method.into())).unwrap_or(false)
        });
        self.flag_holders.insert(class, holds);
        holds
    }

    /// What a field holds once its class's probes have run.
    fn flag(&mut self, field: Field<'w>) -> Value<'w> {
        if field.class.is_platform() || !self.may_hold_answers(field.class) {
            return Value::Unknown;
        }
        if let Some(&known) = self.flags.get(&field) {
            return known;
        }
        self.flags.insert(field, Value::Unknown);
        let value = self.deeper(|probes| probes.evaluate_flag(field)).unwrap_or(Value::Unknown);
        self.flags.insert(field, value);
        value
    }

    fn body(&self, id: MemberId) -> Body {
        let bodies = self.linkage.of(id.class).map(|linked| &linked.summary.bodies);
        bodies.and_then(|bodies| bodies.get(id.index as usize).copied()).unwrap_or_default()
    }

    fn file(&mut self, class: Class<'w>) -> Option<Rc<world::Code<'w>>> {
        if self.file.as_ref().is_none_or(|(last, _)| *last != class) {
            let file = self.linkage.world.take_code(class.id(), &mut self.linker.reader)?;
            self.file = Some((class, Rc::new(file)));
        }
        self.file.as_ref().map(|(_, file)| file.clone())
    }

    fn code(&mut self, method: Method<'w>) -> Option<Rc<Code<'w>>> {
        if !self.code.contains_key(&MemberId::from(method)) {
            let file = self.file(method.class);
            let Self { linkage, linker, texts, .. } = self;
            let mut lowering = Lowering { linkage, linker, texts, class: method.class };
            let code = file.and_then(|file| match &*file {
                world::Code::File(parsed) => {
                    bytecode::lower(&mut lowering, method.index, parsed.file())
                }
                world::Code::Dex(definition) => {
                    dex::lower(&mut lowering, method.index, *definition)
                }
            });
            let steps = code.as_ref().map_or(0, |it| it.steps.len());
            method.class.account().keep(size_of::<Step<'w>>() * steps);
            self.code.insert(method.into(), code.map(Rc::new));
        }
        self.code[&MemberId::from(method)].clone()
    }

    /// The methods of its own class that write a field.
    fn writers(&mut self, field: Field<'w>) -> Vec<Method<'w>> {
        let class = field.class;
        if !self.writes.contains_key(&class) {
            let writes = self
                .file(class)
                .map(|it| it.writes(class.account(), class.declared()))
                .unwrap_or_default();
            self.writes.insert(class, writes);
        }
        let writes = &self.writes[&class];
        let writes = writes[writes.partition_point(|it| it.0 < field.index)..].iter();
        writes
            .take_while(|it| it.0 == field.index)
            .map(|it| Method { class, index: it.1 })
            .collect()
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.depth < MAX_INDIRECTION).then(|| {
            self.depth += 1;
            let result = work(self);
            self.depth -= 1;
            result
        })
    }
}
