//! Follows values through a method, and into the fields that it reads and the methods that it calls.
//!
//! An *evaluation* is an abstract interpretation of one method, with those of its arguments that
//! are known. It tells which instructions can run, and what reflection does. `Class.forName` of a
//! constant returns or throws as it really would, and a property has the value that the launch line
//! and the JDK give it. So a probe is no special thing: its answer is a value like any other.
//!
//! A value is a constant, a small set of constants, or unknown. It may also be only a *default*,
//! which holds unless a *setting* is changed: a property that is not set, or a field that is not
//! final. A default never makes code dead. It only marks the other branch as needing the setting.
//!
//! Evaluations are made on demand, and kept.

mod android;
mod branches;
mod by_level;
mod calls;
mod choices;
mod code;
mod conclusion;
mod enums;
mod evaluation;
mod fields;
mod frame;
mod gates;
mod instructions;
mod jdk;
mod library;
mod overrides;
mod relevance;
mod run;
mod tables;
mod value;

use std::rc::Rc;

use hashbrown::HashMap;
use parentage_base::limits::{
    MAX_EVALUATION_DEPTH, MAX_INSTRUCTIONS_IN_CONTEXTS, MAX_METHODS_FOLLOWED,
};
use parentage_link::initialize::lookup_initializer;

pub(crate) use evaluation::{
    AbsentMember, Action, Effect, Evaluation, EvaluationId, Gate, ReflectionFault,
};
pub(crate) use value::{Interner, Setting, SettingId, Shape, TextId, Value};

use crate::linkage::Linkage;
use crate::world::{ClassId, Linker, MemberId, Method, World};
use library::Library;
use overrides::Overrides;
use tables::Tables;

/// How often an evaluation that met an unfinished initializer is made again for a caller.
const RETRIES: u8 = 2;

pub(crate) struct Evaluator<'a, 'w> {
    world: &'w World<'w>,
    linkage: &'a Linkage<'w>,
    linker: Linker<'w>,
    library: Library<'a, 'w>,
    overrides: Overrides<'a, 'w>,
    pub interner: Interner,
    tables: Tables,
    fields: fields::Fields,
    enum_constants: enums::Constructions<'w>,
    relevance: relevance::Relevance,
    /// How many more methods are evaluated whether or not an answer can flow through them.
    pub budget: usize,
    entries: Vec<KnownEvaluation>,
    /// Each method's evaluation with no argument known.
    general: Vec<Option<EvaluationId>>,
    special: HashMap<(MemberId, Arguments), EvaluationId>,
    /// The evaluations that are under way, outermost first.
    stack: Vec<EvaluationId>,
    /// The outermost place in `stack` whose unfinished work the innermost evaluation has used.
    unfinished: Option<usize>,
    opaque: Rc<Evaluation>,
    /// The methods that were too large to evaluate.
    pub abandoned: Vec<MemberId>,
}

type Arguments = Rc<[Value]>;

struct KnownEvaluation {
    method: MemberId,
    arguments: Option<Arguments>,
    state: State,
    retries: u8,
    /// For a general evaluation, how many instructions its special ones have together.
    spent: u32,
}

enum State {
    New,
    /// No answer flows through it.
    Needless,
    UnderWay,
    /// It read a field whose initializer, `awaited`, was still being evaluated at `depth` in the stack.
    Provisional {
        evaluation: Rc<Evaluation>,
        depth: usize,
        awaited: EvaluationId,
    },
    Final(Rc<Evaluation>),
}

impl<'a, 'w> Evaluator<'a, 'w> {
    pub(crate) fn new(linkage: &'a Linkage<'w>) -> Self {
        Self {
            world: linkage.world,
            linkage,
            linker: Linker::new(linkage.world),
            library: Library::new(linkage),
            overrides: Overrides::new(linkage),
            interner: Interner::default(),
            tables: Tables::default(),
            fields: fields::Fields::default(),
            enum_constants: HashMap::new(),
            relevance: relevance::Relevance::new(linkage.method_count()),
            // On Android no severity depends on the number of choices, so only answers are followed.
            budget: if linkage.world.is_android() { 0 } else { MAX_METHODS_FOLLOWED },
            entries: Vec::new(),
            general: vec![None; linkage.method_count()],
            special: HashMap::new(),
            stack: Vec::new(),
            unfinished: None,
            opaque: Rc::new(Evaluation::opaque()),
            abandoned: Vec::new(),
        }
    }

    /// The evaluation, if it is worth making.
    pub(crate) fn evaluation_if_worthwhile(&mut self, id: EvaluationId) -> Option<Rc<Evaluation>> {
        let KnownEvaluation { method, state, .. } = &self.entries[id.index()];
        if matches!(state, State::Needless) && self.budget == 0 {
            return None;
        }
        if matches!(state, State::New)
            && self.budget == 0
            && !self.meets_answers(self.world.method(*method)?)
        {
            let state = &mut self.entries[id.index()].state;
            if matches!(state, State::New) {
                *state = State::Needless;
                return None;
            }
        }
        Some(self.evaluation(id))
    }

    /// Stands for a method of a linked class, with none of its arguments known.
    #[inline]
    pub(crate) fn general(&mut self, method: MemberId) -> EvaluationId {
        let known = &mut self.general[self.linkage.method_index(method)];
        *known.get_or_insert_with(|| add_entry(&mut self.entries, method, None))
    }

    pub(crate) fn method_of(&self, id: EvaluationId) -> MemberId {
        self.entries[id.index()].method
    }

    /// Stands for a method with these arguments, unless it has been given too many others.
    /// `is_vital` is for arguments that name a class, of which a method may get many more.
    fn special(
        &mut self,
        method: Method<'w>,
        arguments: &[Value],
        is_vital: bool,
    ) -> Option<EvaluationId> {
        const VITAL_SHARE: u32 = 64;
        let key = (method.into(), Arguments::from(arguments));
        if let Some(&known) = self.special.get(&key) {
            return Some(known);
        }
        let size = self.library.code(method)?.function.instructions.len() as u32;
        let general = self.general(method.into());
        let spent = &mut self.entries[general.index()].spent;
        let share = if is_vital { VITAL_SHARE } else { 1 };
        if *spent > MAX_INSTRUCTIONS_IN_CONTEXTS * share {
            return None;
        }
        *spent += size;
        method.class.account().keep(size_of::<KnownEvaluation>() + size_of_val(arguments));
        let id = add_entry(&mut self.entries, key.0, Some(key.1.clone()));
        self.special.insert(key, id);
        Some(id)
    }

    pub(crate) fn evaluation(&mut self, id: EvaluationId) -> Rc<Evaluation> {
        let entry = &mut self.entries[id.index()];
        match &entry.state {
            State::Final(evaluation) => return evaluation.clone(),
            // A method that calls itself knows nothing of the result.
            State::UnderWay => return self.opaque.clone(),
            &State::Provisional { ref evaluation, depth, awaited } => {
                let evaluation = evaluation.clone();
                if self.stack.get(depth) == Some(&awaited) {
                    self.note_unfinished(depth);
                    return evaluation;
                }
                if entry.retries >= RETRIES && !self.stack.is_empty() {
                    return evaluation;
                }
                entry.retries += 1;
            }
            State::New | State::Needless => {}
        }
        if self.stack.len() >= MAX_EVALUATION_DEPTH {
            self.note_unfinished(0);
            return self.opaque.clone();
        }
        let Some(method) = self.world.method(self.method_of(id)) else {
            return self.opaque.clone();
        };
        // As in the virtual machine, a class is initialized before its methods run. Were it the
        // other way round, the initializer would meet this very method unfinished.
        if let Some(initializer) = lookup_initializer(method.class).filter(|&it| it != method)
            && method.flags().is_static()
        {
            let initializer = self.general(initializer.into());
            if matches!(self.entries[initializer.index()].state, State::New) {
                let unfinished = self.unfinished;
                if self.budget > 0 || self.keeps_answers(method.class) {
                    self.evaluation(initializer);
                }
                self.unfinished = unfinished;
                if let State::Final(evaluation) = &self.entries[id.index()].state {
                    return evaluation.clone();
                }
            }
        }
        self.evaluate(id, method)
    }

    fn evaluate(&mut self, id: EvaluationId, method: Method<'w>) -> Rc<Evaluation> {
        let depth = self.stack.len();
        let outer = self.unfinished.take();
        self.entries[id.index()].state = State::UnderWay;
        self.stack.push(id);
        self.budget = self.budget.saturating_sub(1);
        let arguments = self.entries[id.index()].arguments.clone();
        let evaluation = match self.library.code(method) {
            Some(code) => run::evaluate(self, id, method, &code, arguments.as_deref()).map(Rc::new),
            None if method.flags().is_abstract() || method.flags().is_native() => {
                Some(self.opaque.clone())
            }
            None => None,
        };
        let evaluation = evaluation.unwrap_or_else(|| {
            self.abandoned.push(method.into());
            self.opaque.clone()
        });
        self.stack.pop();
        let unfinished = std::mem::replace(&mut self.unfinished, outer).filter(|&it| it < depth);
        self.entries[id.index()].state = match unfinished {
            Some(depth) => {
                self.note_unfinished(depth);
                let awaited = self.stack[depth];
                State::Provisional { evaluation: evaluation.clone(), depth, awaited }
            }
            None => State::Final(evaluation.clone()),
        };
        evaluation
    }

    fn note_unfinished(&mut self, depth: usize) {
        self.unfinished = Some(self.unfinished.map_or(depth, |known| known.min(depth)));
    }

    /// Like [`Self::evaluation`], but `None` if it is under way. Whoever asks is then provisional.
    fn finished_evaluation(&mut self, method: Method<'w>) -> Option<Rc<Evaluation>> {
        let id = self.general(method.into());
        if matches!(self.entries[id.index()].state, State::UnderWay) {
            self.note_unfinished(self.stack.iter().rposition(|&it| it == id).unwrap_or(0));
            return None;
        }
        Some(self.evaluation(id))
    }

    /// The class that a string names, as `Class.forName` in `from` would find it.
    pub(crate) fn class_named(&self, from: ClassId, name: TextId) -> Option<ClassId> {
        let internal = parentage_base::Name::from_dotted(self.interner.text(name));
        self.world.catalog.find(self.world.entry(from).loader, &internal)
    }
}

fn add_entry(
    entries: &mut Vec<KnownEvaluation>,
    method: MemberId,
    arguments: Option<Arguments>,
) -> EvaluationId {
    entries.push(KnownEvaluation { method, arguments, state: State::New, retries: 0, spent: 0 });
    EvaluationId::new(entries.len() - 1)
}
