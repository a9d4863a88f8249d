//! What a device answers about its version, and how an evaluation follows several devices at once.

use parentage_base::Throwable;
use parentage_ir::{Op, Operand, Register, Relation};
use parentage_link::Class as _;
use parentage_program::Extension;

use super::frame::Frame;
use super::run::Run;
use super::{Shape, Value};
use crate::levels::Levels;
use crate::summary::{Problem, asks_for_extension, is_question};
use crate::world::{Device, Method};

impl<'w> Run<'_, '_, 'w> {
    /// `SDK_INT`, or `SDK_INT_FULL`.
    pub(super) fn api_level(&mut self, is_full: bool) -> Shape {
        self.ask_devices(|it| if is_full { it.level.full() } else { it.level.major.into() })
    }

    fn ask_devices(&mut self, answer: impl Fn(Device) -> i32) -> Shape {
        self.has_probed = true;
        let devices = self.evaluator.world.devices.iter();
        let cases = devices.map(|(levels, device)| (levels, Shape::ApiLevel(answer(device))));
        self.evaluator.interner.by_level(cases.collect())
    }

    /// The result, or `None` if control does not go on.
    pub(super) fn call_platform(
        &mut self,
        callee: Method<'w>,
        arguments: &[Value],
        frame: &mut Frame,
    ) -> Option<Value> {
        if asks_for_extension(callee.class.name(), callee.signature().name) {
            let first_level = match arguments.first().map(|it| it.firm().shape) {
                Some(Shape::Int(id)) => Extension::first_level_of(id as u32),
                _ => 0,
            };
            let version = |it: Device| if it.level.major < first_level { 0 } else { it.extension };
            return Some(Value::of(self.ask_devices(|it| version(it).into())));
        }
        let result = self.call_jdk(callee, arguments, frame)?;
        if self.evaluator.world.uses_api_history()
            && is_question(callee.class.name(), callee.signature().name)
            && let Some((absent, error)) = self.levels_missing(result.firm().shape)
            && !self.throw_on(absent, Shape::Error(error), frame)
        {
            return None;
        }
        Some(result)
    }

    /// The devices on which a lookup misses what it finds on the newest, and what it throws there.
    fn levels_missing(&self, found: Shape) -> Option<(Levels, Throwable)> {
        let world = self.evaluator.world;
        let (class, member, error) = match found {
            Shape::Class(id) => {
                let class = world.class(id).filter(|it| it.is_platform())?;
                return Some((world.levels_without(class), Throwable::ClassNotFound));
            }
            Shape::ReflectedMethod(id) => {
                let class = world.class(id.class)?;
                (class, class.method(id.index).signature, Throwable::NoSuchMethodException)
            }
            Shape::ReflectedField(id) => {
                let class = world.class(id.class)?;
                (class, class.declared().field(id.index).signature, Throwable::NoSuchFieldException)
            }
            _ => return None,
        };
        let present = world.levels_of_member(class, member)?;
        if !class.is_platform() {
            return None;
        }
        Some((world.devices.all - present, error))
    }

    /// Throws on some devices. Returns whether any are left to go on.
    pub(super) fn throw_on(&mut self, levels: Levels, exception: Shape, frame: &mut Frame) -> bool {
        if !frame.levels.meets(levels) {
            return true;
        }
        self.note_answer();
        self.throw(exception, &Frame { levels: frame.levels & levels, ..frame.clone() });
        frame.levels = frame.levels - levels;
        !frame.levels.is_empty()
    }

    /// Like [`Self::step`], where every level is checked.
    pub(super) fn step_on_every_level(&mut self, op: Op, frame: &mut Frame) -> bool {
        if !self.code.function.handlers.is_empty() && !self.fail_where_dated(frame) {
            return false;
        }
        self.step_for_each_case(op, frame)
    }

    /// A dated reference under a handler is a probe. Returns whether any device goes on past it.
    fn fail_where_dated(&mut self, frame: &mut Frame) -> bool {
        let Some(linked) = self.evaluator.linkage.of(self.method.class.id()) else { return true };
        let pc = self.pc();
        for (_, site) in linked.summary.fault_sites_of(self.method.index) {
            self.method.class.account().spend(1);
            if let Problem::Dated { absent, throws, .. } =
                linked.summary.faults[site.fault as usize].problem
                && site.place.pc == pc
                && site.caught.contains(throws)
                && !self.throw_on(absent, Shape::Error(throws), frame)
            {
                return false;
            }
        }
        true
    }

    /// Runs an instruction once for each thing that its operand is on some device.
    fn step_for_each_case(&mut self, op: Op, frame: &mut Frame) -> bool {
        self.levels = frame.levels;
        let Some(register) = self.operand_that_varies(op, frame) else {
            return self.step(op, frame);
        };
        let value = frame.get(register);
        let mut after: Option<Frame> = None;
        for (levels, shape) in self.evaluator.interner.cases(value.shape, frame.levels) {
            self.method.class.account().spend(2 * frame.registers.len());
            let mut case = Frame { levels, ..frame.clone() };
            case.set(register, Value { shape, ..value });
            if !self.step_for_each_case(op, &mut case) {
                continue;
            }
            match &mut after {
                Some(after) => {
                    after.merge(&case, &mut self.evaluator.interner, |_| None);
                }
                None => after = Some(case),
            }
        }
        let Some(after) = after else { return false };
        *frame = after;
        true
    }

    /// Tests are so common that [`Self::outcomes`] sorts their cases without a frame for each.
    fn operand_that_varies(&self, op: Op, frame: &Frame) -> Option<Register> {
        let varies = |it: &Register| matches!(frame.get(*it).shape, Shape::ByLevel(_));
        match op {
            Op::Binary { left, right: Operand::Register(right), .. }
            | Op::LoadElement { array: left, index: right, .. } => {
                [left, right].into_iter().find(varies)
            }
            Op::Binary { left: only, .. }
            | Op::Switch { key: only, .. }
            | Op::InstanceOf { object: only, .. }
            | Op::GetField { object: only, .. } => Some(only).filter(varies),
            // A callee can take a number that varies as it is, but not a receiver.
            Op::Call(call) => match self.code.function.arguments(call).first()?.value {
                Operand::Register(first) if varies(&first) => {
                    let cases = self.evaluator.interner.cases(frame.get(first).shape, frame.levels);
                    let is_number = |shape| matches!(shape, Shape::Int(_) | Shape::ApiLevel(_));
                    cases.iter().any(|it| !is_number(it.1)).then_some(first)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Of some devices, those on which a relation may hold, and those on which it may not.
    pub(super) fn outcomes(
        &self,
        relation: Relation,
        left: Shape,
        right: Shape,
        of: Levels,
    ) -> [Levels; 2] {
        let interner = &self.evaluator.interner;
        let [mut may_hold, mut may_fail] = [Levels::NONE; 2];
        for (levels, left) in interner.cases(left, of) {
            for (levels, right) in interner.cases(right, levels) {
                let holds = self.compare(relation, left, right);
                if holds != Some(false) {
                    may_hold |= levels;
                }
                if holds != Some(true) {
                    may_fail |= levels;
                }
            }
        }
        [may_hold, may_fail]
    }
}
