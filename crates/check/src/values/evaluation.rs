//! What comes of evaluating one method with some of its arguments known.

use std::num::NonZeroU32;

use parentage_base::{Throwable, Throwables};

use super::frame::AbsentName;
use super::{SettingId, Shape, TextId, Value};
use crate::levels::Levels;
use crate::world::{ClassId, MemberId};

/// Stands for a method together with what is known of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EvaluationId(NonZeroU32);

impl EvaluationId {
    pub(super) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// When an instruction runs, given that its method does. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gate {
    /// On every path that returns.
    Always,
    /// On some paths.
    Sometimes,
    /// Only if a setting does not have its default.
    IfChanged(SettingId),
    Never,
}

/// What an instruction does that its reference alone does not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// The callee gets these known arguments.
    Passes(EvaluationId),
    /// The receiver of a virtual call is of this class. There may be several of these.
    CallsOn(ClassId),
    /// A cast or an `instanceof` of null, which resolves no class.
    SkipsClass,
    /// A cast to an absent class of what may be null, as it must be in a program that works.
    NeedsInstance,
    /// Makes a lambda, which someone else calls.
    MakesLambda,
    /// A lambda that is made here goes straight to a method that calls it under a handler.
    SheltersLambda(Throwables),
    SheltersInstance(ClassId, Throwables),
    Sets(SettingId, Shape),
    /// A class's name is looked up or compared here, so that it need not be guessed at.
    UsesName(TextId),
    Loads(ClassId),
    Initializes(ClassId),
    Constructs(ClassId),
    /// Calls a method or a constructor by reflection.
    Invokes(MemberId),
    LoadsService(ClassId),
    LoadsLibrary(TextId),
    /// `loadLibrary` of this name. `None` for a name that is not known, and for `load` of a path.
    SeeksLibrary(Option<TextId>),
    /// Groovy calls a method by its name, on this class or on an instance of it, if that is known.
    CallsByName(TextId, Option<ClassId>),
    Fails(ReflectionFault),
}

/// A use of reflection that must throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ReflectionFault {
    /// A lookup of an absent class by this name.
    AbsentClass(TextId),
    /// A lookup by a name that the mapping shows to have been changed, whatever comes of it.
    RenamedClass(TextId),
    /// On Android, a lookup of a member that a class of the app lacks.
    AbsentMember(AbsentMember),
    ClosedMethod(MemberId),
    ClosedField(MemberId),
    /// The launcher's loader is cast to this class.
    SystemLoaderCast(ClassId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AbsentMember {
    pub class: ClassId,
    pub name: TextId,
    pub is_method: bool,
}

impl ReflectionFault {
    pub(crate) fn throws(self) -> Throwable {
        match self {
            Self::AbsentClass(_) | Self::RenamedClass(_) => Throwable::ClassNotFound,
            Self::AbsentMember(it) if it.is_method => Throwable::NoSuchMethodException,
            Self::AbsentMember(_) => Throwable::NoSuchFieldException,
            Self::ClosedMethod(_) | Self::ClosedField(_) => Throwable::InaccessibleObject,
            Self::SystemLoaderCast(_) => Throwable::ClassCast,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Effect {
    pub pc: u32,
    pub gate: Gate,
    pub levels: Levels,
    pub action: Action,
}

/// A reference that fails on every path through a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Failure(pub Throwable);

/// The parameters on which a method makes calls inside a `try` block, as `task.run()`.
#[derive(Clone, Copy)]
pub(super) struct Sheltered {
    /// A bit for each, as in [`Value::parameters`].
    pub parameters: u8,
    /// What is caught round the last such call.
    pub caught: Throwables,
}

impl Sheltered {
    pub(super) const NONE: Self = Self { parameters: 0, caught: Throwables::NONE };

    pub(super) fn add(&mut self, parameters: u8, caught: Throwables) {
        self.parameters |= parameters;
        self.caught = caught;
    }
}

pub(crate) struct Evaluation {
    /// Each holds from its offset up to the next one's. Before the first, the gate is `Always`.
    pub(super) gates: Box<[(u32, Gate)]>,
    /// The devices that run an instruction, if any does. They hold as gates do.
    pub(super) levels: Box<[(u32, Levels)]>,
    /// The devices on which it never returns, though it does on others.
    pub(super) throws_on: Levels,
    /// Sorted by offset.
    pub effects: Box<[Effect]>,
    pub(super) ending: Ending,
    pub(super) failure: Option<Failure>,
    /// The parameters that would tell more if they were known.
    pub(super) useful_parameters: u8,
    /// Whether it looked a class or a member up, or asked for the API level, and got an answer.
    pub(super) has_probed: bool,
    /// Whether it asks the platform about something that a parameter names.
    pub(super) asks_about_parameters: bool,
    /// Whether such a lookup found what it asked for.
    pub(super) has_found: bool,
    pub(super) sheltered: Sheltered,
    /// What it leaves in fields of its own class, by their indices. `None` for a constructor that
    /// leaves that to another.
    pub(super) stores: Option<Box<[(u32, Value)]>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    Returns(Value),
    /// It never returns. If that is for want of a class, this has the name.
    Throws(Shape, Option<AbsentName>),
}

impl Evaluation {
    /// That of a method which cannot be followed: anything may run, and anything may come of it.
    pub(super) fn opaque() -> Self {
        Self {
            gates: Box::default(),
            levels: Box::default(),
            throws_on: Levels::NONE,
            effects: Box::default(),
            ending: Ending::Returns(Value::UNKNOWN),
            failure: None,
            useful_parameters: 0,
            has_probed: false,
            asks_about_parameters: false,
            has_found: false,
            sheltered: Sheltered::NONE,
            stores: None,
        }
    }

    #[inline]
    pub(crate) fn gate(&self, pc: u32) -> Gate {
        let before = &self.gates[..self.gates.partition_point(|&(start, _)| start <= pc)];
        before.last().map_or(Gate::Always, |&(_, gate)| gate)
    }

    #[inline]
    pub(crate) fn levels_at(&self, pc: u32) -> Levels {
        let before = &self.levels[..self.levels.partition_point(|&(start, _)| start <= pc)];
        before.last().map_or(Levels::ANY, |&(_, levels)| levels)
    }

    /// The same, but none for an instruction that never runs.
    pub(crate) fn levels_running(&self, pc: u32) -> Levels {
        if self.gate(pc) == Gate::Never { Levels::NONE } else { self.levels_at(pc) }
    }

    #[inline]
    pub(crate) fn effects_at(&self, pc: u32) -> &[Effect] {
        let rest = &self.effects[self.effects.partition_point(|it| it.pc < pc)..];
        &rest[..rest.iter().take_while(|it| it.pc == pc).count()]
    }

    /// What it leaves in a field of its own class, if it writes that.
    pub(super) fn stored(&self, field: u32) -> Option<Value> {
        let &(_, value) = self.stores.as_deref()?.iter().find(|&&(index, _)| index == field)?;
        Some(value)
    }

    pub(crate) fn has(&self, pc: u32, action: Action) -> bool {
        self.effects_at(pc).iter().any(|it| it.action == action)
    }
}
