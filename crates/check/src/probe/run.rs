//! Constant propagation through one method.

use parentage_base::{Throwable, Throwables, name};

use super::code::{Code, Handler, Op, Step, Value};
use crate::world::{Account, Field};

/// The most registers that an evaluation may copy or join. Past it, the method guards nothing.
const BUDGET: usize = 4_000_000;

/// What those and a step cost the check as a whole.
const REGISTER_COST: usize = 2;
const STEP_COST: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Thrown {
    /// The exception of a reflective lookup.
    Reflective(&'static [u8]),
    Linkage(Throwable),
    /// What a handler throws in turn.
    Unknown,
}

impl Thrown {
    /// `None` if that cannot be told.
    fn is_caught_by(self, handler: &Handler) -> Option<bool> {
        const ABOVE_REFLECTIVE: [&[u8]; 3] =
            [b"java/lang/ReflectiveOperationException", b"java/lang/Exception", name::THROWABLE];
        let Some(catches) = handler.catches.as_deref() else { return Some(true) };
        match self {
            Self::Linkage(error) => Some(Throwables::caught_by(catches).contains(error)),
            Self::Reflective(class) => {
                Some(catches == class || ABOVE_REFLECTIVE.contains(&catches))
            }
            Self::Unknown => None,
        }
    }
}

/// What a step comes to.
#[derive(Clone, Copy)]
pub(super) enum Outcome<'w> {
    Gives(Value<'w>),
    /// It is a probe that ends normally, or the answer of one.
    Finds(Value<'w>),
    /// A probe fails, and what follows it does not run.
    Fails(Thrown),
    /// A fault, which is a probe only if a handler makes it one.
    Faults(Thrown),
}

/// What a method comes to.
pub(super) struct Evaluation<'w> {
    /// By step.
    pub has_run: Vec<bool>,
    pub result: Value<'w>,
    /// What it leaves in the field that the evaluation is for.
    pub watched: Value<'w>,
    pub returns: bool,
    pub escapes: Option<Thrown>,
    pub has_probed: bool,
}

/// What an evaluation is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose<'w> {
    /// To find the code that cannot run, so anything may throw.
    Guards,
    /// To find the answer of a predicate or the value of a flag, so only probes throw.
    Answer(Option<Field<'w>>),
}

/// The registers, and last the watched field.
type Frame<'w> = Vec<Value<'w>>;

pub(super) fn run<'w>(
    account: &Account<'_>,
    code: &Code<'w>,
    arguments: &[Value<'w>],
    purpose: Purpose<'w>,
    mut outcome: impl FnMut(&Step<'w>, &[Value<'w>]) -> Outcome<'w>,
) -> Option<Evaluation<'w>> {
    let mut first = vec![Value::Unknown; code.registers];
    first.iter_mut().skip(code.first_parameter).zip(arguments).for_each(|(to, from)| *to = *from);
    first.push(Value::Unset);
    let mut is_join = vec![false; code.steps.len()];
    for &target in
        code.steps.iter().flat_map(|it| &it.jumps).chain(code.handlers.iter().map(|it| &it.step))
    {
        is_join[target] = true;
    }
    let evaluation = Evaluation {
        has_run: vec![false; code.steps.len()],
        result: Value::Unset,
        watched: Value::Unset,
        returns: false,
        escapes: None,
        has_probed: false,
    };
    let (frames, risks) = (vec![None; code.steps.len()], vec![None; code.handlers.len()]);
    let mut run = Run {
        code,
        purpose,
        evaluation,
        frames,
        pending: Vec::new(),
        risks,
        settled: Vec::new(),
        spent: 0,
    };
    account
        .spend(STEP_COST * (code.steps.len() + code.handlers.len()) + REGISTER_COST * first.len());
    run.flow(0, &first);
    while let Some(mut index) = run.pending.pop().or_else(|| run.take_risks()) {
        let mut frame = run.frames[index].clone()?;
        account.spend(2 * REGISTER_COST * frame.len());
        loop {
            let step = &code.steps[index];
            run.evaluation.has_run[index] = true;
            let outcome = outcome(step, &frame);
            let (before, next) = (run.spent, run.step(step, &mut frame, outcome));
            account.spend(STEP_COST + REGISTER_COST * (run.spent - before));
            match next {
                _ if run.spent > BUDGET => return None,
                Some(next) if is_join[next] => break run.flow(next, &frame),
                Some(next) => index = next,
                None => break,
            }
        }
    }
    Some(run.evaluation)
}

struct Run<'c, 'w> {
    code: &'c Code<'w>,
    purpose: Purpose<'w>,
    evaluation: Evaluation<'w>,
    /// By step, where paths join.
    frames: Vec<Option<Frame<'w>>>,
    pending: Vec<usize>,
    /// By handler: the frame with which something other than a probe might enter it.
    risks: Vec<Option<Frame<'w>>>,
    /// The first steps of the handlers of probes that succeed. They are those probes' else-branches.
    settled: Vec<usize>,
    spent: usize,
}

impl<'c, 'w> Run<'c, 'w> {
    /// Gives the step that follows, if control goes on to it.
    fn step(
        &mut self,
        step: &Step<'w>,
        frame: &mut [Value<'w>],
        outcome: Outcome<'w>,
    ) -> Option<usize> {
        let value = self.take(step, frame, outcome)?;
        let (mut goes_on, mut jumps) = (true, &step.jumps[..]);
        let result = match step.op {
            Op::Other | Op::Fail(_) => None,
            Op::Set(to, value) => Some((to, value)),
            Op::Copy { to, from } => Some((to, frame[from])),
            Op::Read { to, .. } | Op::ApiLevel(to) => Some((to, value)),
            Op::Call { result, .. } => result.map(|to| (to, value)),
            Op::Write { field, from } => (self.purpose == Purpose::Answer(Some(field)))
                .then(|| (frame.len() - 1, frame[from])),
            Op::Test { relation, left, right } => {
                let operands = match (frame[left], right.map(|it| frame[it])) {
                    (left, None) => left.number().zip(Some(0)),
                    (left, Some(right)) => left.compared_with(right),
                };
                if let Some((left, right)) = operands {
                    goes_on = !relation.holds(left, right);
                    jumps = if goes_on { &[] } else { jumps };
                }
                None
            }
            Op::Switch { on, ref keys } => {
                if let Some(number) = frame[on].number() {
                    let case = keys.iter().position(|&key| key == number);
                    goes_on = case.is_none();
                    jumps = case.map_or(&[], |case| &jumps[case..=case]);
                }
                None
            }
            Op::Return(register) => {
                let evaluation = &mut self.evaluation;
                evaluation.returns = true;
                evaluation.result =
                    evaluation.result.join(register.map_or(Value::Unset, |it| frame[it]));
                evaluation.watched = evaluation.watched.join(frame[frame.len() - 1]);
                None
            }
            Op::Throw => {
                self.throw(step, frame, Thrown::Unknown);
                None
            }
        };
        frame[step.clobbers.clone()].fill(Value::Unknown);
        if let Some((to, value)) = result {
            frame[to] = value;
        }
        jumps.iter().for_each(|&to| self.flow(to, frame));
        step.next.filter(|_| goes_on)
    }

    /// Follows what a step throws or might. Gives its value, unless it never completes.
    fn take(
        &mut self,
        step: &Step<'w>,
        frame: &[Value<'w>],
        outcome: Outcome<'w>,
    ) -> Option<Value<'w>> {
        let value = match outcome {
            Outcome::Gives(value) => value,
            Outcome::Finds(value) => {
                self.evaluation.has_probed = true;
                if matches!(step.op, Op::Call { .. }) && value != Value::Int(0) {
                    let typed = self.handlers(step).filter(|(_, it)| it.catches.is_some());
                    self.settled.extend(typed.map(|(_, it)| it.step));
                }
                value
            }
            Outcome::Fails(thrown) | Outcome::Faults(thrown) => {
                let is_caught = self.throw(step, frame, thrown);
                // Code after a fault that nothing catches is still reported: mending one fault
                // must not uncover the next.
                if is_caught
                    || self.purpose != Purpose::Guards
                    || matches!(outcome, Outcome::Fails(_))
                {
                    self.evaluation.has_probed = true;
                    return None;
                }
                Value::Unknown
            }
        };
        if self.purpose == Purpose::Guards && !matches!(step.op, Op::Copy { .. } | Op::Test { .. })
        {
            for (index, _) in self.handlers(step) {
                self.spent += frame.len();
                join(&mut self.risks[index], frame);
            }
        }
        Some(value)
    }

    /// Whether a handler for a named class takes it.
    fn throw(&mut self, step: &Step<'w>, frame: &[Value<'w>], thrown: Thrown) -> bool {
        for (_, handler) in self.handlers(step) {
            let is_caught = thrown.is_caught_by(handler);
            if is_caught != Some(false) {
                self.enter(handler, frame.to_vec());
            }
            if is_caught == Some(true) {
                return handler.catches.is_some();
            }
        }
        let is_only = self.evaluation.escapes.is_none_or(|other| other == thrown);
        self.evaluation.escapes = Some(if is_only { thrown } else { Thrown::Unknown });
        false
    }

    /// Enters the handlers that other exceptions lead to, and gives a step that this opens.
    fn take_risks(&mut self) -> Option<usize> {
        for (index, handler) in self.code.handlers.iter().enumerate() {
            if let Some(frame) =
                self.risks[index].take().filter(|_| !self.settled.contains(&handler.step))
            {
                self.enter(handler, frame);
            }
        }
        self.pending.pop()
    }

    fn enter(&mut self, handler: &Handler, mut frame: Frame<'w>) {
        if let Some(register) = handler.exception {
            frame[register] = Value::Object;
        }
        self.flow(handler.step, &frame);
    }

    fn handlers(
        &mut self,
        step: &Step<'w>,
    ) -> impl Iterator<Item = (usize, &'c Handler)> + use<'c, 'w> {
        self.spent += self.code.handlers.len();
        let pc = step.pc;
        self.code.handlers.iter().enumerate().filter(move |(_, handler)| handler.pcs.contains(&pc))
    }

    fn flow(&mut self, to: usize, frame: &[Value<'w>]) {
        self.spent += frame.len();
        if join(&mut self.frames[to], frame) {
            self.pending.push(to);
        }
    }
}

/// Whether the known frame changed.
fn join<'w>(known: &mut Option<Frame<'w>>, frame: &[Value<'w>]) -> bool {
    let Some(known) = known else {
        *known = Some(frame.to_vec());
        return true;
    };
    // Nearly all are unknown already, and stay so.
    let open = known.iter_mut().zip(frame).filter(|it| !matches!(it.0, Value::Unknown));
    open.fold(false, |has_changed, (known, &new)| {
        let before = std::mem::replace(known, known.join(new));
        has_changed || before != *known
    })
}
