//! Constant propagation through a method, in which reflective lookups have their real outcome.

use parentage_base::{Name, Throwable, Throwables, name};
use parentage_link::{Class as _, Hierarchy as _};

use super::Probes;
use super::code::{Code, Handler, Op, Step, Value};
use crate::world::{Class, Field, Method, Unloadable};

/// The most registers that the frames of one method may hold. A larger method guards nothing.
const MAX_REGISTERS: usize = 2_000_000;

/// The JDK's methods that find something by its name, or else throw.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    Class,
    Method,
    Field,
}

impl Lookup {
    pub(super) fn of(class: &[u8], method: &[u8]) -> Option<Self> {
        match (class, method) {
            (name::CLASS, b"forName") | (b"java/lang/ClassLoader", b"loadClass") => {
                Some(Self::Class)
            }
            (name::CLASS, b"getMethod" | b"getDeclaredMethod") => Some(Self::Method),
            (name::CLASS, b"getField" | b"getDeclaredField") => Some(Self::Field),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Thrown {
    Reflective(&'static [u8]),
    Linkage(Throwable),
    /// What a handler throws in turn.
    Unknown,
}

impl Thrown {
    /// `None` if that cannot be told.
    fn is_caught_by(self, handler: &Handler) -> Option<bool> {
        let Some(catches) = handler.catches.as_deref() else { return Some(true) };
        match self {
            Self::Linkage(error) => Some(Throwables::caught_by(catches).contains(error)),
            Self::Reflective(class) => Some(
                [
                    class,
                    b"java/lang/ReflectiveOperationException",
                    b"java/lang/Exception",
                    name::THROWABLE,
                ]
                .contains(&catches),
            ),
            Self::Unknown => None,
        }
    }
}

/// What a step comes to.
enum Outcome<'w> {
    Gives(Value<'w>),
    /// It is a probe, and finds what it looks for.
    Finds(Value<'w>),
    Fails(Thrown),
}

/// What a method comes to.
struct Evaluation<'w> {
    /// By step; `None` where control never comes. The last register holds the watched field.
    frames: Vec<Option<Vec<Value<'w>>>>,
    result: Value<'w>,
    watched: Value<'w>,
    returns: bool,
    escapes: Option<Thrown>,
    has_probed: bool,
}

/// What an evaluation is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose<'w> {
    /// To find the code that cannot run, so any call may throw.
    Guards,
    /// To find the answer of a predicate or the value of a flag, so only probes throw.
    Answer(Option<Field<'w>>),
}

impl<'w> Probes<'_, 'w> {
    /// The offsets of the instructions that a probe keeps from running.
    pub(super) fn skipped_instructions(&mut self, method: Method<'w>) -> Option<Vec<u32>> {
        let code = self.code(method)?;
        let evaluation =
            self.evaluate(method, &code, &[], Purpose::Guards).filter(|it| it.has_probed)?;
        let skipped =
            code.steps.iter().zip(&evaluation.frames).filter(|(_, frame)| frame.is_none());
        Some(skipped.map(|(step, _)| step.pc).collect())
    }

    /// What the methods of its own class leave in a field, if a probe decides that.
    pub(super) fn evaluate_flag(&mut self, field: Field<'w>) -> Value<'w> {
        let (mut value, mut has_probed) = (Value::Unset, false);
        for writer in self.writers(field) {
            let Some(code) = self.code(writer) else { return Value::Unknown };
            let Some(evaluation) = self.evaluate(writer, &code, &[], Purpose::Answer(Some(field)))
            else {
                return Value::Unknown;
            };
            value = value.join(&evaluation.watched);
            has_probed |= evaluation.has_probed;
        }
        match value {
            _ if !has_probed => Value::Unknown,
            Value::Unset if field.signature().descriptor == b"Z" => Value::Int(0),
            Value::Unset => Value::Null,
            value => value,
        }
    }

    fn evaluate(
        &mut self,
        method: Method<'w>,
        code: &Code<'w>,
        arguments: &[Value<'w>],
        purpose: Purpose<'w>,
    ) -> Option<Evaluation<'w>> {
        if code.steps.len() * code.registers > MAX_REGISTERS {
            return None;
        }
        let mut first = vec![Value::Unknown; code.registers];
        first
            .iter_mut()
            .skip(code.first_parameter)
            .zip(arguments)
            .for_each(|(to, from)| *to = from.clone());
        first.push(Value::Unset);
        let evaluation = Evaluation {
            frames: vec![None; code.steps.len()],
            result: Value::Unset,
            watched: Value::Unset,
            returns: false,
            escapes: None,
            has_probed: false,
        };
        let mut run = Run {
            code,
            purpose,
            evaluation,
            pending: Vec::new(),
            settled: Vec::new(),
            risks: Vec::new(),
        };
        run.flow(0, &first);
        while let Some(index) = run.pending.pop().or_else(|| run.take_risks()) {
            let frame = run.evaluation.frames[index].clone()?;
            let outcome = self.outcome(method.class, &code.steps[index], &frame, purpose);
            run.step(&code.steps[index], frame, outcome);
        }
        Some(run.evaluation)
    }

    fn outcome(
        &mut self,
        class: Class<'w>,
        step: &Step<'w>,
        frame: &[Value<'w>],
        purpose: Purpose<'w>,
    ) -> Outcome<'w> {
        if let Some(error) = step.fails {
            return Outcome::Fails(Thrown::Linkage(error));
        }
        match &step.op {
            Op::Call { method, arguments, .. } => {
                let arguments: Vec<_> =
                    arguments.iter().map(|&register| frame[register].clone()).collect();
                self.call(class, *method, &arguments)
            }
            Op::Read { field, .. } if purpose == Purpose::Answer(Some(*field)) => {
                match frame.last() {
                    Some(Value::Unset) | None => Outcome::Gives(Value::Unknown),
                    Some(written) => Outcome::Gives(written.clone()),
                }
            }
            Op::Read { field, .. } => match (field.class.name(), field.signature().name) {
                (b"java/lang/Boolean", b"TRUE") => Outcome::Gives(Value::Int(1)),
                (b"java/lang/Boolean", b"FALSE") => Outcome::Gives(Value::Int(0)),
                _ => match self.flag(*field) {
                    Value::Unknown => Outcome::Gives(Value::Unknown),
                    answer => Outcome::Finds(answer),
                },
            },
            _ => Outcome::Gives(Value::Unknown),
        }
    }

    fn call(
        &mut self,
        caller: Class<'w>,
        method: Method<'w>,
        arguments: &[Value<'w>],
    ) -> Outcome<'w> {
        let (class, name) =
            (method.class.declared().name(), method.class.method(method.index).signature.name);
        if let Some(lookup) = Lookup::of(class, name) {
            return self
                .look_up(caller, lookup, arguments)
                .unwrap_or(Outcome::Gives(Value::Unknown));
        }
        if let (b"java/lang/Boolean", b"valueOf" | b"booleanValue", [value @ Value::Int(_)]) =
            (class, name, arguments)
        {
            return Outcome::Gives(value.clone());
        }
        let evaluation = self.may_answer(method.into()).then(|| {
            let code = self.code(method)?;
            self.deeper(|probes| probes.evaluate(method, &code, arguments, Purpose::Answer(None)))?
        });
        match evaluation.flatten().filter(|it| it.has_probed) {
            Some(Evaluation { returns: false, escapes: Some(thrown), .. }) => {
                Outcome::Fails(thrown)
            }
            Some(Evaluation { result: Value::Unset | Value::Unknown, .. }) | None => {
                Outcome::Gives(Value::Unknown)
            }
            Some(Evaluation { result, .. }) => Outcome::Finds(result),
        }
    }

    /// The loader is taken to be the caller's. `None` if the name is not a constant.
    fn look_up(
        &mut self,
        caller: Class<'w>,
        lookup: Lookup,
        arguments: &[Value<'w>],
    ) -> Option<Outcome<'w>> {
        let text = arguments
            .iter()
            .find_map(|it| if let Value::Text(text) = it { Some(text) } else { None })?;
        let is_named = |member: parentage_base::Member<'_>| member.signature.name == &***text;
        let (is_there, exception) = match (lookup, arguments.first()?) {
            (Lookup::Class, _) => {
                return Some(
                    match self
                        .linker
                        .find_class(caller.loader(), &Name::from_dotted(&text.to_string()))
                    {
                        Ok(class) => Outcome::Finds(Value::Class(class)),
                        Err(_) if name::is_array(text) => return None,
                        Err(Unloadable::Absent) => {
                            Outcome::Fails(Thrown::Reflective(b"java/lang/ClassNotFoundException"))
                        }
                        Err(broken) => {
                            Outcome::Fails(Thrown::Linkage(self.linker.world.throws(broken)))
                        }
                    },
                );
            }
            (Lookup::Method, Value::Class(class)) => {
                let overloads = class
                    .supertypes()
                    .map(|it| it.declared().methods().filter(|&it| is_named(it)).count());
                // With the name there, the parameter types would decide, and they are not followed.
                (overloads.sum::<usize>() > 0, &b"java/lang/NoSuchMethodException"[..])
            }
            (Lookup::Field, Value::Class(class)) => (
                class.supertypes().any(|it| it.declared().fields().any(is_named)),
                &b"java/lang/NoSuchFieldException"[..],
            ),
            _ => return None,
        };
        Some(if is_there {
            Outcome::Finds(Value::Object)
        } else {
            Outcome::Fails(Thrown::Reflective(exception))
        })
    }
}

/// One evaluation under way.
struct Run<'c, 'w> {
    code: &'c Code<'w>,
    purpose: Purpose<'w>,
    evaluation: Evaluation<'w>,
    pending: Vec<usize>,
    /// The handlers, by step, of probes that succeed: they are those probes' else-branches.
    settled: Vec<usize>,
    /// Handlers that some other instruction might enter.
    risks: Vec<&'c Handler>,
}

impl<'c, 'w> Run<'c, 'w> {
    fn step(&mut self, step: &Step<'w>, mut frame: Vec<Value<'w>>, outcome: Outcome<'w>) {
        let value = match outcome {
            Outcome::Gives(value) => value,
            Outcome::Finds(value) => {
                self.evaluation.has_probed = true;
                if matches!(step.op, Op::Call { .. }) {
                    self.settled.extend(
                        self.handlers(step).filter(|it| it.catches.is_some()).map(|it| it.step),
                    );
                }
                value
            }
            Outcome::Fails(thrown) => {
                let is_caught = self.throw(step, &frame, thrown);
                // Code after a fault that nothing catches is still reported: mending one fault
                // must not uncover the next.
                if is_caught || self.purpose != Purpose::Guards || step.fails.is_none() {
                    self.evaluation.has_probed = true;
                    return;
                }
                Value::Unknown
            }
        };
        if self.purpose == Purpose::Guards {
            let unseen: Vec<_> = self
                .handlers(step)
                .filter(|it| !self.risks.iter().any(|known| known.step == it.step))
                .collect();
            self.risks.extend(unseen);
        }
        let (mut goes_on, mut jumps) = (true, true);
        let result = match &step.op {
            Op::Other => None,
            Op::Set(to, value) => Some((*to, value.clone())),
            Op::Copy { to, from } => Some((*to, frame[*from].clone())),
            Op::Read { to, .. } => Some((*to, value)),
            Op::Call { result, .. } => result.map(|to| (to, value)),
            Op::Write { field, from } => (self.purpose == Purpose::Answer(Some(*field)))
                .then(|| (frame.len() - 1, frame[*from].clone())),
            Op::Test { relation, left, right } => {
                let operands = match right {
                    None => frame[*left].number().zip(Some(0)),
                    Some(right) => match (&frame[*left], &frame[*right]) {
                        (Value::Int(left), Value::Int(right)) => Some((*left, *right)),
                        _ => None,
                    },
                };
                if let Some((left, right)) = operands {
                    jumps = relation.holds(left, right);
                    goes_on = !jumps;
                }
                None
            }
            Op::Return(register) => return self.leave(&frame, register.map(|it| &frame[it])),
            Op::Throw => {
                self.throw(step, &frame, Thrown::Unknown);
                return;
            }
        };
        frame[step.clobbers.clone()].fill(Value::Unknown);
        if let Some((to, value)) = result {
            frame[to] = value;
        }
        let next = step.next.filter(|_| goes_on);
        next.into_iter()
            .chain(step.jumps.iter().copied().filter(|_| jumps))
            .for_each(|to| self.flow(to, &frame));
    }

    fn leave(&mut self, frame: &[Value<'w>], result: Option<&Value<'w>>) {
        let evaluation = &mut self.evaluation;
        evaluation.returns = true;
        evaluation.result = evaluation.result.join(result.unwrap_or(&Value::Unset));
        evaluation.watched = evaluation.watched.join(frame.last().unwrap_or(&Value::Unset));
    }

    /// Whether a handler for a named class takes it.
    fn throw(&mut self, step: &Step<'w>, frame: &[Value<'w>], thrown: Thrown) -> bool {
        for handler in self.handlers(step) {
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
        for handler in self.risks.clone() {
            if !self.settled.contains(&handler.step) {
                let frames = self.code.steps.iter().zip(&self.evaluation.frames);
                let covered = frames
                    .filter(|(step, _)| handler.pcs.contains(&step.pc))
                    .filter_map(|(_, it)| it.clone());
                let joined = covered.reduce(|all, one| {
                    all.iter().zip(&one).map(|(all, one)| all.join(one)).collect()
                });
                joined.into_iter().for_each(|frame| self.enter(handler, frame));
            }
        }
        self.pending.pop()
    }

    fn enter(&mut self, handler: &Handler, mut frame: Vec<Value<'w>>) {
        if let Some(register) = handler.exception {
            frame[register] = Value::Object;
        }
        self.flow(handler.step, &frame);
    }

    fn handlers(&self, step: &Step<'w>) -> impl Iterator<Item = &'c Handler> + use<'c, 'w> {
        let pc = step.pc;
        self.code.handlers.iter().filter(move |handler| handler.pcs.contains(&pc))
    }

    fn flow(&mut self, to: usize, frame: &[Value<'w>]) {
        let known = &mut self.evaluation.frames[to];
        let joined = match known {
            Some(known) => known.iter().zip(frame).map(|(known, new)| known.join(new)).collect(),
            None => frame.to_vec(),
        };
        if known.as_ref() != Some(&joined) {
            *known = Some(joined);
            self.pending.push(to);
        }
    }
}
