//! What calls and fields give during an evaluation: reflective lookups have their real outcome.

use parentage_base::{Name, Throwable, name};
use parentage_dex::EncodedValue;
use parentage_link::{Class as _, Hierarchy as _};

use super::Probes;
use super::code::{Op, Step, Value};
use super::run::{Evaluation, Outcome, Purpose, Thrown, run};
use crate::world::{Class, Field, Method, Unloadable};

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

impl<'w> Probes<'_, 'w> {
    /// The offsets of the instructions that a probe keeps from running.
    pub(super) fn skipped_instructions(&mut self, method: Method<'w>) -> Option<Vec<u32>> {
        let evaluation = self.evaluate(method, &[], Purpose::Guards).filter(|it| it.has_probed)?;
        let code = self.code(method)?;
        let skipped = code.steps.iter().zip(evaluation.has_run).filter(|&(_, has_run)| !has_run);
        Some(skipped.map(|(step, _)| step.pc).collect())
    }

    /// What the methods of its own class leave in a field, if a probe decides that.
    pub(super) fn evaluate_flag(&mut self, field: Field<'w>) -> Value<'w> {
        let (mut value, mut has_probed) = (Value::Unset, false);
        for writer in self.writers(field) {
            let Some(evaluation) = self.evaluate(writer, &[], Purpose::Answer(Some(field))) else {
                return Value::Unknown;
            };
            value = value.join(evaluation.watched);
            has_probed |= evaluation.has_probed;
        }
        match value {
            _ if !has_probed => Value::Unknown,
            Value::Unset => self.initial_value(field),
            value => value,
        }
    }

    /// Dex keeps what an initializer would first store, if it is a constant.
    fn initial_value(&self, field: Field<'w>) -> Value<'w> {
        let definition = self
            .linker
            .world
            .catalog
            .definition(field.class.id())
            .filter(|_| field.flags().is_static());
        match definition.and_then(|it| it.static_values().nth(field.index as usize)) {
            Some(EncodedValue::Boolean(value)) => Value::Int(value.into()),
            Some(EncodedValue::Int(value)) => Value::Int(value),
            Some(EncodedValue::Null) | None => Value::Int(0),
            Some(_) => Value::Unknown,
        }
    }

    fn evaluate(
        &mut self,
        method: Method<'w>,
        arguments: &[Value<'w>],
        purpose: Purpose<'w>,
    ) -> Option<Evaluation<'w>> {
        let code = self.code(method)?;
        run(method.class.account(), &code, arguments, purpose, |step, frame| {
            self.outcome(method.class, step, frame, purpose)
        })
    }

    fn outcome(
        &mut self,
        class: Class<'w>,
        step: &Step<'w>,
        frame: &[Value<'w>],
        purpose: Purpose<'w>,
    ) -> Outcome<'w> {
        match &step.op {
            Op::Fail(error) => Outcome::Faults(Thrown::Linkage(*error)),
            // The platform's classes may be older than the level that was asked for.
            Op::ApiLevel(_) => match self.linker.world.program.platform.android() {
                Some(it) => Outcome::Finds(Value::ApiLevel(
                    it.boot_api.map_or(it.api, |level| level.min(it.api)).into(),
                )),
                None => Outcome::Gives(Value::Unknown),
            },
            Op::Call { method, arguments, .. } => {
                let arguments: Vec<_> = arguments.iter().map(|&register| frame[register]).collect();
                self.call(class, *method, &arguments)
            }
            Op::Read { field, .. } if purpose == Purpose::Answer(Some(*field)) => {
                match frame.last() {
                    Some(Value::Unset) | None => Outcome::Gives(Value::Unknown),
                    Some(&written) => Outcome::Gives(written),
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
            return Outcome::Gives(*value);
        }
        if let Some(value) = kotlin_result(class, name, arguments) {
            return Outcome::Gives(value);
        }
        let evaluation = self.may_answer(method.into()).then(|| {
            self.deeper(|probes| probes.evaluate(method, arguments, Purpose::Answer(None)))?
        });
        match evaluation.flatten().filter(|it| it.has_probed) {
            // A fault that comes out of a callee is no more a probe than one of the caller's own.
            Some(Evaluation {
                returns: false,
                escapes: Some(thrown @ Thrown::Linkage(error)),
                ..
            }) if error != Throwable::ClassNotFound => Outcome::Faults(thrown),
            Some(Evaluation { returns: false, escapes: Some(thrown), .. }) => {
                Outcome::Fails(thrown)
            }
            // A helper that gives a class for a name, or else throws, does as `forName` does,
            // whatever other spellings it tries on the way.
            Some(Evaluation { result: Value::Unknown, escapes, .. })
                if method.signature().descriptor.ends_with(b")Ljava/lang/Class;") =>
            {
                match self.look_up(caller, Lookup::Class, arguments) {
                    Some(Outcome::Fails(thrown) | Outcome::Faults(thrown)) if escapes.is_some() => {
                        Outcome::Faults(thrown)
                    }
                    Some(found @ Outcome::Finds(_)) => found,
                    _ => Outcome::Gives(Value::Unknown),
                }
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
        let text = arguments.iter().find_map(|&it| self.texts.get(it))?;
        let is_named = |member: parentage_base::Member<'_>| member.signature.name == &**text;
        let (is_there, exception) = match (lookup, arguments.first()?) {
            (Lookup::Class, _) => {
                let (world, name) = (self.linker.world, Name::from_dotted(&text.to_string()));
                let thrown = match self.linker.find_class(caller.loader(), &name) {
                    Ok(class) => return Some(Outcome::Finds(Value::Class(class))),
                    Err(Unloadable::Absent) => Thrown::Linkage(Throwable::ClassNotFound),
                    Err(broken) => Thrown::Linkage(world.throws(broken)),
                };
                // A loader that is given may be any, even one that nobody described.
                return match arguments.len() {
                    _ if name::is_array(text) => None,
                    1 => Some(Outcome::Fails(thrown)),
                    _ if world
                        .catalog
                        .copies(&name)
                        .any(|id| world.entry(id).loader != caller.loader()) =>
                    {
                        None
                    }
                    _ => Some(Outcome::Faults(thrown)),
                };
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

/// `runCatching` is inlined as a handler, and passes its outcome on through these.
fn kotlin_result<'w>(class: &[u8], method: &[u8], arguments: &[Value<'w>]) -> Option<Value<'w>> {
    let (b"kotlin/Result" | b"kotlin/ResultKt", &[value]) = (class, arguments) else { return None };
    let is_failure = value == Value::Result { is_failure: true };
    Some(match (method, value) {
        (b"createFailure", _) => Value::Result { is_failure: true },
        (b"constructor-impl", Value::Unknown) => Value::Result { is_failure: false },
        (b"constructor-impl", _) | (_, Value::Unknown) => value,
        (b"isFailure-impl", _) => Value::Int(is_failure.into()),
        (b"isSuccess-impl", _) => Value::Int((!is_failure).into()),
        (b"exceptionOrNull-impl", _) => {
            if is_failure {
                Value::Object
            } else {
                Value::Int(0)
            }
        }
        _ => return None,
    })
}
