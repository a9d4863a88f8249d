//! Verification by type checking (JVMS 4.10.1): one pass, from each declared frame to the next.

mod assignment;
mod members;
mod stack_map;

use parentage_base::name;
use parentage_classfile::{Code, Instruction, MethodInfo, Opcode};

use super::Strategy;
use super::context::{Context, Outcome};
use super::layout::{Catch, check_switch};
use super::machine::Machine;
use super::rejection::{Edge, Fault, Flaw};
use super::types::Type;
use crate::Hierarchy;
use assignment::is_assignable;
use stack_map::{Frame, StackMap};

#[derive(Debug, Default)]
pub(super) struct Scratch {
    locals: Vec<Type>,
    stack_map: StackMap,
    handlers: Vec<Catch>,
}

impl Scratch {
    pub(super) fn verify<H: Hierarchy>(
        &mut self,
        context: &mut Context<'_, H>,
        method: &MethodInfo<'_>,
        code: &Code<'_>,
    ) -> Outcome<(), H> {
        let Self { locals, stack_map, handlers } = self;
        handlers.clear();
        for handler in code.handlers() {
            handlers.push(context.check_handler(handler, is_assignable)?);
        }
        for variable in code.local_variables() {
            let start = u32::from(variable.start);
            if !context.layout.is_range(start, start + u32::from(variable.length)) {
                return Err(Fault::LocalVariableRange.into());
            }
        }
        context.initial_locals(method, locals);
        stack_map.read(context, code, locals)?;
        Checker {
            context,
            code,
            stack_map,
            handlers,
            this_is_uninitialized: locals.first() == Some(&Type::UNINITIALIZED_THIS),
            locals,
            is_constructor: method.name == name::INIT,
            handlers_hold_until: 0,
        }
        .run()
    }
}

struct Checker<'m, 'a, H: Hierarchy> {
    context: &'m mut Context<'a, H>,
    code: &'m Code<'m>,
    stack_map: &'m StackMap,
    handlers: &'m [Catch],
    is_constructor: bool,
    /// The slots past the end are unset.
    locals: &'m mut Vec<Type>,
    /// The JVMS's `flagThisUninit`.
    this_is_uninitialized: bool,
    /// Before this offset, every handler in force is known to accept the present locals.
    handlers_hold_until: u32,
}

impl<H: Hierarchy> Checker<'_, '_, H> {
    fn run(&mut self) -> Outcome<(), H> {
        let mut frames = self.stack_map.frames().iter().peekable();
        let mut falls_through = true;
        for instruction in self.code.instructions() {
            let Ok(instruction) = instruction else { break };
            let pc = instruction.pc;
            self.context.pc = Some(pc);
            if let Some(frame) = frames.next_if(|frame| frame.pc == pc) {
                if falls_through {
                    self.match_frame(frame, Edge::FallThrough)?;
                }
                self.adopt(frame)?;
            } else if !falls_through {
                return Err(Fault::MissingFrame(Edge::FallThrough).into());
            }
            // A store cannot throw once it has written.
            let is_store = (Opcode::Istore..=Opcode::Astore3).contains(&instruction.opcode);
            if is_store {
                self.match_handlers(pc)?;
            }
            self.execute(&instruction)?;
            if !is_store {
                self.match_handlers(pc)?;
            }
            falls_through = instruction.falls_through();
        }
        if falls_through { Err(Fault::FallsOffEnd.into()) } else { Ok(()) }
    }

    fn adopt(&mut self, frame: &Frame) -> Result<(), Flaw> {
        let (locals, stack) = (self.stack_map.locals(frame), self.stack_map.stack(frame));
        self.locals.clear();
        self.locals.extend_from_slice(locals);
        self.context.stack.set(stack);
        self.this_is_uninitialized = frame.this_is_uninitialized;
        self.handlers_hold_until = 0;
        self.context.spend(locals.len() + stack.len())
    }

    /// The JVMS's `frameIsAssignable`, from the present frame.
    fn match_frame(&mut self, frame: &Frame, edge: Edge) -> Outcome<(), H> {
        let (stack, fault) = (self.stack_map.stack(frame), Fault::Frame(edge));
        if stack.len() != self.context.stack.slots().len() {
            return Err(fault.into());
        }
        self.match_locals(frame, fault)?;
        for (at, &expected) in stack.iter().enumerate() {
            self.require(self.context.stack.slots()[at], expected, fault)?;
        }
        Ok(self.match_flag(frame, fault)?)
    }

    #[inline]
    fn match_locals(&mut self, frame: &Frame, fault: Fault) -> Outcome<(), H> {
        let locals = self.stack_map.locals(frame);
        self.context.spend(locals.len() + self.stack_map.stack(frame).len())?;
        for (at, &expected) in locals.iter().enumerate() {
            if expected != Type::TOP {
                self.require(self.locals.get(at).copied().unwrap_or(Type::TOP), expected, fault)?;
            }
        }
        Ok(())
    }

    fn match_flag(&self, frame: &Frame, fault: Fault) -> Result<(), Flaw> {
        if self.this_is_uninitialized && !frame.this_is_uninitialized {
            return Err(fault.into());
        }
        Ok(())
    }

    #[inline(always)]
    fn match_handlers(&mut self, pc: u32) -> Outcome<(), H> {
        if pc < self.handlers_hold_until || self.handlers.is_empty() {
            return Ok(());
        }
        self.match_each_handler(pc)
    }

    /// The JVMS's `instructionSatisfiesHandlers`.
    fn match_each_handler(&mut self, pc: u32) -> Outcome<(), H> {
        self.context.spend(self.handlers.len())?;
        self.handlers_hold_until = u32::MAX;
        for handler in self.handlers {
            if pc < handler.start {
                self.handlers_hold_until = self.handlers_hold_until.min(handler.start);
            } else if handler.covers(pc) {
                let edge = Edge::Handler(handler.target);
                let frame = self.stack_map.at(handler.target).ok_or(Fault::MissingFrame(edge))?;
                let fault = Fault::Frame(edge);
                let &[expected] = self.stack_map.stack(frame) else { return Err(fault.into()) };
                self.match_locals(frame, fault)?;
                self.require(handler.caught, expected, fault)?;
                self.match_flag(frame, fault)?;
            }
        }
        Ok(())
    }

    fn jump(&mut self, target: i64) -> Outcome<(), H> {
        let target = self.context.layout.check_target(target)?;
        let edge = Edge::Branch(target);
        self.match_frame(self.stack_map.at(target).ok_or(Fault::MissingFrame(edge))?, edge)
    }

    /// Sets one slot, and unsets the other half of a value that it was part of.
    #[inline]
    fn overwrite(&mut self, local: usize, value: Type) {
        let old = std::mem::replace(&mut self.locals[local], value);
        if old.second_half().is_some() {
            self.locals[local + 1] = Type::TOP;
        } else if old.is_second_half() {
            self.locals[local - 1] = Type::TOP;
        }
    }
}

impl<'a, H: Hierarchy> Machine<'a, H> for Checker<'_, 'a, H> {
    const STRATEGY: Strategy = Strategy::Checking;

    #[inline(always)]
    fn context(&mut self) -> &mut Context<'a, H> {
        self.context
    }

    #[inline]
    fn is_assignable(&mut self, from: Type, to: Type) -> Outcome<bool, H> {
        is_assignable(self.context, from, to)
    }

    #[inline(always)]
    fn read_local(&mut self, local: usize) -> Outcome<Type, H> {
        match self.locals.get(local) {
            Some(&value) => Ok(value),
            None if local < self.code.max_locals.into() => Ok(Type::TOP),
            None => Err(Fault::LocalIndex(local as u16).into()),
        }
    }

    fn locals_in_use(&self) -> usize {
        self.locals.len()
    }

    #[inline]
    fn write_local(&mut self, local: u16, value: Type) -> Outcome<(), H> {
        let at = usize::from(local);
        // A `long` or a `double` always has both its slots here, so only the first is compared.
        if self.locals.get(at) == Some(&value) {
            return Ok(());
        }
        let end = at + value.slots().count();
        if end > self.code.max_locals.into() {
            return Err(Fault::LocalIndex(local).into());
        }
        if end > self.locals.len() {
            self.context.spend(end - self.locals.len())?;
            self.locals.resize(end, Type::TOP);
        }
        self.overwrite(at, value);
        if let Some(second) = value.second_half() {
            self.overwrite(at + 1, second);
        }
        self.handlers_hold_until = 0;
        Ok(())
    }

    fn branch(&mut self, instruction: &Instruction<'_>) -> Outcome<(), H> {
        if let Some(target) = instruction.branch_target() {
            return self.jump(target);
        }
        if let Some(switch) = instruction.switch() {
            check_switch(&switch, self.context.file.major_version())?;
        }
        for target in instruction.targets() {
            self.jump(target)?;
        }
        Ok(())
    }

    fn subroutine(&mut self, instruction: &Instruction<'_>) -> Outcome<(), H> {
        Err(Fault::Forbidden(instruction.opcode).into())
    }

    #[inline]
    fn access_field(&mut self, instruction: &Instruction<'_>) -> Outcome<(), H> {
        self.check_field_access(instruction)
    }

    #[inline]
    fn invoke(&mut self, instruction: &Instruction<'_>) -> Outcome<(), H> {
        self.check_call(instruction)
    }

    fn check_return(&self) -> Result<(), Flaw> {
        if self.this_is_uninitialized && self.is_constructor {
            return Err(Fault::ReturnBeforeConstructor.into());
        }
        Ok(())
    }
}
