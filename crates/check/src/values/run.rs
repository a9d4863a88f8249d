//! One evaluation: blocks are run until what is known at the start of each no longer changes.

use std::collections::BTreeSet;

use parentage_base::limits::MAX_EVALUATION_STEPS;
use parentage_base::{Throwable, Throwables, name};
use parentage_ir::{BlockId, ControlFlowGraph, Handler, Liveness, Place};
use parentage_link::Class as _;
use smallvec::SmallVec;

use super::code::{MethodCode, Reference};
use super::evaluation::{Failure, Sheltered};
use super::frame::{AbsentName, FailedLookup, Frame, Level};
use super::{Action, Evaluation, EvaluationId, Evaluator, Setting, Shape, Value};
use crate::levels::Levels;
use crate::world::{Field, Method};

/// What it costs the whole check to evaluate an instruction.
const INSTRUCTION_STEPS: usize = 16;

/// A block in one turn of a loop over a table, and what came of last running it.
pub(super) struct Visit {
    pub block: BlockId,
    pub entry: Frame,
    /// The place after the last instruction that ran.
    pub end: Place,
    /// The visits that follow, but for handlers that are only entered on suspicion.
    pub successors: SmallVec<[usize; 2]>,
    pub actions: Vec<PlacedAction>,
    /// The places from which fewer devices go on than entered, each with those that do.
    pub narrowings: Vec<(Place, Levels)>,
    pub exit: Option<Box<Exit>>,
}

/// An action of the instruction at `place`, on these devices.
pub(super) struct PlacedAction {
    pub place: Place,
    pub levels: Levels,
    pub action: Action,
}

pub(super) struct Exit {
    pub is_return: bool,
    /// The result, or the exception.
    pub value: Value,
    pub frame: Frame,
}

pub(super) struct Run<'r, 'a, 'w> {
    pub evaluator: &'r mut Evaluator<'a, 'w>,
    pub id: EvaluationId,
    pub method: Method<'w>,
    pub code: &'r MethodCode,
    pub graph: &'r ControlFlowGraph,
    /// Only a method with a loop needs it, to forget the variables that each turn sets afresh.
    pub liveness: Option<&'r Liveness>,
    /// Whether a branch on a default marks its other side as needing the setting.
    pub trusts_defaults: bool,
    pub useful_parameters: u8,
    pub has_probed: bool,
    pub asks_about_parameters: bool,
    pub has_found: bool,
    /// What a lookup in the method itself has found.
    pub found_class: Option<Shape>,
    pub sheltered: Sheltered,
    /// Whether it is a constructor that calls another of its class.
    pub delegates: bool,
    /// The instruction under way.
    pub place: Place,
    /// The devices that it is being run for.
    pub levels: Levels,
    /// The index in `visits` of the block under way.
    pub visit: usize,
    pub visits: Vec<Visit>,
    pub visits_of_block: Vec<SmallVec<[usize; 1]>>,
    pending: BTreeSet<(BlockId, usize)>,
    /// By a handler's block, the frame that it would get if a call under it threw.
    suspected: Vec<(BlockId, Frame)>,
    /// The handlers that are there for a lookup whose answer is known.
    needless_handlers: Vec<Place>,
    steps: usize,
}

/// `None` if the method is too large.
pub(super) fn evaluate<'w>(
    evaluator: &mut Evaluator<'_, 'w>,
    id: EvaluationId,
    method: Method<'w>,
    code: &MethodCode,
    arguments: Option<&[Value]>,
) -> Option<Evaluation> {
    let function = &code.function;
    let graph = ControlFlowGraph::new(function);
    let size = graph.blocks.len() * (function.registers + function.handlers.len());
    method.class.account().spend(size.min(MAX_EVALUATION_STEPS));
    if size > MAX_EVALUATION_STEPS {
        return None;
    }
    let has_loop = (0..graph.blocks.len()).any(|it| graph.successors(it).any(|next| next <= it));
    let liveness = has_loop.then(|| Liveness::new(function, &graph));
    let mut trusts_defaults = true;
    loop {
        let mut run = Run {
            evaluator,
            id,
            method,
            code,
            graph: &graph,
            liveness: liveness.as_ref(),
            trusts_defaults,
            useful_parameters: 0,
            has_probed: false,
            asks_about_parameters: false,
            has_found: false,
            found_class: None,
            sheltered: Sheltered::NONE,
            delegates: false,
            place: 0,
            levels: Levels::ANY,
            visit: 0,
            visits: Vec::new(),
            visits_of_block: vec![SmallVec::new(); graph.blocks.len()],
            pending: BTreeSet::new(),
            suspected: Vec::new(),
            needless_handlers: Vec::new(),
            steps: 0,
        };
        let is_settled = run.settle(arguments);
        method.class.account().spend(run.steps);
        if !is_settled {
            return None;
        }
        // If the method can only throw while a setting has its default, the program changes it.
        let levels = || run.returns().map(|it| it.frame.level);
        if trusts_defaults && levels().next().is_some() && levels().all(|it| it != Level::Default) {
            trusts_defaults = false;
            continue;
        }
        return Some(run.conclude(arguments.unwrap_or_default()));
    }
}

impl<'w> Run<'_, '_, 'w> {
    /// Returns whether it came to an end within the limit.
    fn settle(&mut self, arguments: Option<&[Value]>) -> bool {
        let function = &self.code.function;
        let mut frame = Frame {
            registers: vec![Value::UNKNOWN; function.registers],
            stores: Vec::new(),
            level: Level::Default,
            levels: self.evaluator.world.devices.all,
            turn: 0,
            failure: None,
            lookup: None,
        };
        for (index, (register, _)) in function.parameter_registers().enumerate() {
            let mut value =
                arguments.and_then(|it| it.get(index).copied()).unwrap_or(Value::UNKNOWN);
            value.parameters = 1u8.checked_shl(index as u32).unwrap_or(0);
            if index == 0 && value.shape == Shape::Unknown && !self.method.flags().is_static() {
                value.shape = Shape::Object;
            }
            frame.set(register, value);
        }
        self.enter(0, frame);
        loop {
            while let Some((_, visit)) = self.pending.pop_first() {
                if self.steps > MAX_EVALUATION_STEPS {
                    return false;
                }
                self.run_block(visit);
            }
            // Only now is it known which handlers are there for a lookup whose answer is known.
            if self.suspected.is_empty() {
                return true;
            }
            let exception = self.evaluator.interner.setting_id(Setting::Exception);
            for (block, mut frame) in std::mem::take(&mut self.suspected) {
                if !self.needless_handlers.contains(&self.graph.blocks[block].places.start) {
                    frame.require(exception);
                    frame.set(function.exception, Value::of(Shape::Object));
                    self.enter(block, frame);
                }
            }
        }
    }

    fn run_block(&mut self, visit: usize) {
        self.visit = visit;
        let Visit { block, entry, successors, actions, narrowings, exit, .. } =
            &mut self.visits[visit];
        let (block, mut frame) = (*block, entry.clone());
        successors.clear();
        actions.clear();
        narrowings.clear();
        *exit = None;
        let places = self.graph.blocks[block].places.clone();
        self.steps += frame.registers.len() + frame.stores.len() + INSTRUCTION_STEPS * places.len();
        let has_handlers = self.graph.handlers(&self.code.function, block).len() > 0;
        for place in places.clone() {
            self.place = place;
            self.visits[visit].end = place + 1;
            let op = self.code.function.instructions[place as usize].op;
            if has_handlers && op.may_throw() {
                self.suspect(&frame);
            }
            let levels = frame.levels;
            let goes_on = if self.evaluator.world.uses_api_history() {
                self.step_on_every_level(op, &mut frame)
            } else {
                self.step(op, &mut frame)
            };
            if !goes_on {
                return;
            }
            if frame.levels != levels {
                self.visits[visit].narrowings.push((place + 1, frame.levels));
            }
        }
        self.jump(places.end, frame);
    }

    pub(super) fn pc(&self) -> u32 {
        self.code.function.instructions[self.place as usize].pc
    }

    pub(super) fn act(&mut self, action: Action) {
        self.act_at(self.place, action);
    }

    pub(super) fn act_at(&mut self, place: Place, action: Action) {
        self.visits[self.visit].actions.push(PlacedAction { place, levels: self.levels, action });
    }

    /// What the handlers round the instruction under way recover from.
    pub(super) fn recovered(&self) -> Throwables {
        let linked = self.evaluator.linkage.of(self.method.class.id());
        let Some(linked) = linked else { return Throwables::NONE };
        linked
            .summary
            .handlers_of(self.method.index)
            .caught_at(self.method.class.account(), self.pc())
    }

    pub(super) fn jump(&mut self, target: Place, frame: Frame) {
        if target as usize >= self.code.function.instructions.len() {
            return;
        }
        if let Some(next) = self.enter(self.graph.block_of(target), frame) {
            self.visits[self.visit].successors.push(next);
        }
    }

    /// Returns the visit that the frame goes to.
    fn enter(&mut self, block: BlockId, mut frame: Frame) -> Option<usize> {
        if let Level::AfterFailure(handler) = frame.level
            && self.graph.handlers(&self.code.function, block).all(|it| it.target != handler)
        {
            return None;
        }
        self.steps += frame.registers.len() + frame.stores.len();
        if let Some(liveness) = self.liveness {
            for register in liveness.at_entry(block).zeroes() {
                frame.registers[register] = Value::UNKNOWN;
            }
        }
        let mut known = self.visits_of_block[block].iter().copied();
        let Some(visit) = known.find(|&it| self.visits[it].entry.turn == frame.turn) else {
            let visit = self.visits.len();
            self.visits.push(Visit {
                block,
                entry: frame,
                end: self.graph.blocks[block].places.start,
                successors: SmallVec::new(),
                actions: Vec::new(),
                narrowings: Vec::new(),
                exit: None,
            });
            self.visits_of_block[block].push(visit);
            self.pending.insert((block, visit));
            return Some(visit);
        };
        if merge(self.evaluator, self.method, &mut self.visits[visit].entry, &frame) {
            self.pending.insert((block, visit));
        }
        Some(visit)
    }

    pub(super) fn leave(&mut self, is_return: bool, value: Value, frame: &Frame) {
        if !matches!(frame.level, Level::AfterFailure(_)) {
            let frame = Frame { registers: Vec::new(), stores: frame.stores.clone(), ..*frame };
            self.visits[self.visit].exit = Some(Box::new(Exit { is_return, value, frame }));
        }
    }

    fn handlers(&self) -> SmallVec<[Handler; 2]> {
        self.graph.handlers(&self.code.function, self.visits[self.visit].block).copied().collect()
    }

    /// The instruction under way may throw something that is not known.
    fn suspect(&mut self, frame: &Frame) {
        for handler in self.handlers() {
            if !self.may_catch_unknown(handler) {
                continue;
            }
            self.steps += frame.registers.len();
            let block = self.graph.block_of(handler.target);
            match self.suspected.iter_mut().find(|it| (it.0, it.1.turn) == (block, frame.turn)) {
                Some((_, known)) => {
                    merge(self.evaluator, self.method, known, frame);
                }
                None => self.suspected.push((block, frame.clone())),
            }
        }
    }

    fn may_catch_unknown(&self, handler: Handler) -> bool {
        let world = self.evaluator.world;
        match handler.catches.map(|it| self.code.reference(it)) {
            // Where a member is missing or has changed is known.
            Some(Reference::Catches(_, errors))
                if !errors.is_empty()
                    && (errors - Throwables::incompatible_changes()).is_empty() =>
            {
                false
            }
            // On a JDK it takes a security manager to throw this.
            Some(Reference::Catches(Some(class), _))
                if world.entry(class).name == b"java/lang/SecurityException" =>
            {
                world.program.java.properties.contains_key("java.security.manager")
                    || world.is_android()
            }
            _ => true,
        }
    }

    /// A lookup has found what it asked for, so the handlers round it are not entered.
    pub(super) fn note_found(&mut self) {
        self.has_found = true;
        self.note_answer();
    }

    /// The handlers round a lookup are there for it, and its answer decides whether they are entered.
    pub(super) fn note_answer(&mut self) {
        self.has_probed = true;
        for handler in self.handlers() {
            if !self.needless_handlers.contains(&handler.target) {
                self.needless_handlers.push(handler.target);
            }
        }
    }

    /// Returns the handler that is sure to catch it.
    pub(super) fn throw(&mut self, exception: Shape, frame: &Frame) -> Option<Handler> {
        let exception = if exception.is_object() { exception } else { Shape::Object };
        for handler in self.handlers() {
            let catches = self.catches(handler, exception);
            if catches != Some(false) {
                let mut frame = frame.clone();
                frame.set(self.code.function.exception, Value::of(exception));
                self.jump(handler.target, frame);
            }
            if catches == Some(true) {
                return Some(handler);
            }
        }
        self.leave(false, Value::of(exception), frame);
        None
    }

    fn catches(&self, handler: Handler, exception: Shape) -> Option<bool> {
        let world = self.evaluator.world;
        let Some(Reference::Catches(class, errors)) =
            handler.catches.map(|it| self.code.reference(it))
        else {
            return Some(true);
        };
        match exception {
            _ if errors == Throwables::ALL => Some(true),
            Shape::Error(error) => Some(errors.contains(error)),
            Shape::Instance(thrown) if !world.catalog.has_stand_ins => {
                Some(world.class(thrown)?.is_subtype_of(world.class(class?)?))
            }
            _ => None,
        }
    }

    /// A lookup finds no class, here or in a callee. Returns whether evaluation goes on past it.
    ///
    /// It does where the loader may have the class after all, and no handler makes a probe of it.
    /// If the name `is_given` by the caller, that is for the caller to tell.
    pub(super) fn miss_class(
        &mut self,
        name: AbsentName,
        is_given: bool,
        exception: Shape,
        frame: &mut Frame,
    ) -> bool {
        if !name.is_sure && !is_given && self.recovered().is_empty() {
            return true;
        }
        self.note_answer();
        frame.lookup.get_or_insert(FailedLookup { place: self.place, name });
        self.throw(exception, frame);
        false
    }

    /// A reference fails, here or in a callee. Returns whether evaluation goes on past it.
    pub(super) fn fail(&mut self, error: Throwable, is_in_callee: bool, frame: &mut Frame) -> bool {
        let recovered = self.recovered();
        if !recovered.contains(error) {
            frame.failure = frame.failure.or(Some(Failure(error)));
            return true;
        }
        self.note_answer();
        match self.throw(Shape::Error(error), frame) {
            Some(handler) if is_in_callee && recovered.is_catch_all() => {
                frame.level = Level::AfterFailure(handler.target);
                true
            }
            _ => false,
        }
    }

    /// Like [`Self::fail`] in the method itself, for an instruction that has a result.
    /// `None` if control does not go on.
    pub(super) fn fail_with_unknown(
        &mut self,
        error: Throwable,
        frame: &mut Frame,
    ) -> Option<Value> {
        if self.fail(error, false, frame) { Some(Value::UNKNOWN) } else { None }
    }

    pub(super) fn exits(&self) -> impl Iterator<Item = &Exit> {
        self.visits.iter().filter_map(|it| it.exit.as_deref())
    }

    fn returns(&self) -> impl Iterator<Item = &Exit> {
        self.exits().filter(|it| it.is_return)
    }

    pub(super) fn is_initializer(&self) -> bool {
        matches!(self.method.signature().name, name::INIT | name::CLINIT)
    }
}

/// Adds `new` to what is known at a point, and returns whether that changed.
pub(super) fn merge<'w>(
    evaluator: &mut Evaluator<'_, 'w>,
    method: Method<'w>,
    known: &mut Frame,
    new: &Frame,
) -> bool {
    // An initializer leaves a field blank where it does not write it. What another method leaves
    // alone is no concern of its own.
    let mut blanks = SmallVec::<[_; 4]>::new();
    if matches!(method.signature().name, name::INIT | name::CLINIT) {
        let only_in = |one: &Frame, other: &Frame| -> SmallVec<[u32; 4]> {
            one.stores.iter().map(|it| it.0).filter(|&it| other.stored(it).is_none()).collect()
        };
        for index in only_in(known, new).into_iter().chain(only_in(new, known)) {
            let blank = evaluator.before_initializers(Field { class: method.class, index });
            blanks.push((index, Value::of(blank)));
        }
    }
    known.merge(new, &mut evaluator.interner, |field| {
        blanks.iter().find(|&&(index, _)| index == field).map(|&(_, blank)| blank)
    })
}
