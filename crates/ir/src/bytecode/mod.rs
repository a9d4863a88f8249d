//! Lowers a class file's method, one reachable block at a time.
//!
//! A frame is the local variables, then the lock of a synchronized method, then the operand stack.

mod instructions;
mod stack;
mod subroutines;

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use parentage_base::AccessFlags;
use parentage_base::descriptor::MethodDescriptor;
use parentage_base::limits::MAX_LOWERING_STEPS;
use parentage_classfile::{ClassFile, Code, ConstantPool, MethodInfo};

use crate::builder::{Builder, Label};
use crate::function::parameter_kinds;
use crate::{Function, Handler, Kind, Loadable, LowerError, Op, Register};
use stack::Word;
use subroutines::Subroutines;

type Lowered<T = ()> = Result<T, LowerError>;

/// Lowers a method that has code. The same method always gives the same function.
pub fn lower(file: &ClassFile<'_>, method: &MethodInfo<'_>) -> Lowered<Function> {
    let code = method.code.as_ref().ok_or(LowerError::Malformed(0))?;
    let lock = method.flags.contains(AccessFlags::SYNCHRONIZED).then_some(code.max_locals);
    let stack_base = usize::from(code.max_locals) + usize::from(lock.is_some());
    // Two more, as scratch for shuffling the stack.
    let registers = stack_base + usize::from(code.max_stack) + 2;
    if registers >= usize::from(Register::MAX) {
        return Err(LowerError::TooManyRegisters);
    }
    let descriptor = MethodDescriptor(method.descriptor);
    let mut lowering = Lowering {
        pool: file.pool(),
        code,
        result: Kind::of(descriptor.result()),
        lock,
        stack_base: stack_base as Register,
        leaders: leaders(code),
        out: Builder::default(),
        stack: Vec::new(),
        subroutines: Subroutines::default(),
        labels: HashMap::new(),
        pending: BTreeMap::new(),
        steps: 0,
    };
    let is_static = method.flags.is_static();
    let function = &mut lowering.out.function;
    function.instructions.reserve(code.bytes.len() / 2);
    function.registers = registers;
    function.exception = stack_base as Register;
    function.parameters = parameter_kinds(descriptor, is_static);
    if function.parameters.iter().map(|it| it.registers()).sum::<usize>() > stack_base {
        return Err(LowerError::Malformed(0));
    }
    match lock {
        Some(lock) => lowering.synchronized_body(lock, is_static.then(|| file.this_class()))?,
        None => lowering.body()?,
    }
    Ok(lowering.out.finish())
}

/// Where a block must start: at each target, and where a handler's range starts or ends.
fn leaders(code: &Code<'_>) -> FixedBitSet {
    let targets = code.instructions().flatten().flat_map(|instruction| instruction.targets());
    let handlers = code.handlers().flat_map(|it| [it.start, it.end, it.target]).map(i64::from);
    let mut leaders = FixedBitSet::with_capacity(code.bytes.len());
    let inside = targets.chain(handlers).map(|pc| pc as usize).filter(|&pc| pc < code.bytes.len());
    leaders.extend(inside);
    leaders
}

/// A block is lowered once for each set of subroutines that it can run in.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Block {
    subroutines: Subroutines,
    pc: u32,
}

struct Lowering<'a> {
    pool: &'a ConstantPool<'a>,
    code: &'a Code<'a>,
    result: Kind,
    lock: Option<Register>,
    stack_base: Register,
    leaders: FixedBitSet,
    out: Builder,
    stack: Vec<Word>,
    subroutines: Subroutines,
    labels: HashMap<Block, Label>,
    /// The blocks that wait to be lowered, each with the depth of its stack.
    pending: BTreeMap<Block, (Label, usize)>,
    steps: usize,
}

impl Lowering<'_> {
    /// Wraps the body as the compiler wraps a `synchronized` statement.
    fn synchronized_body(&mut self, object: Register, own_class: Option<u16>) -> Lowered {
        self.out.emit(match own_class {
            Some(class) => Op::Load {
                kind: Kind::Reference,
                to: object,
                what: Loadable::PoolEntry,
                symbol: class.into(),
            },
            None => Op::Move { to: object, from: 0 },
        });
        self.out.emit(Op::MonitorEnter { object });
        let start = self.out.here();
        self.body()?;
        let (end, release) = (self.out.here(), self.out.label());
        self.out.function.handlers.push(Handler { start, end, target: release.0, catches: None });
        self.out.bind(release);
        self.out.emit(Op::MonitorExit { object });
        self.out.emit(Op::Throw { exception: self.stack_base });
        Ok(())
    }

    fn body(&mut self) -> Lowered {
        let mut next = Some(self.block_at(0).0);
        while let Some((block, (label, depth))) =
            next.and_then(|it| self.pending.remove_entry(&it)).or_else(|| self.pending.pop_first())
        {
            self.out.bind(label);
            self.subroutines = block.subroutines;
            self.reset_stack(depth);
            next = self.block(block.pc)?;
        }
        Ok(())
    }

    /// Returns the block that must be laid out next, if this one falls into it.
    fn block(&mut self, start: u32) -> Lowered<Option<Block>> {
        let (mut pc, mut covered, mut subroutines) =
            (start, self.out.here(), self.subroutines.clone());
        let next = loop {
            self.out.pc = pc;
            let instruction = self.code.instruction_at(pc).map_err(|_| self.malformed())?;
            self.spend(1 + self.stack.len() / 16)?;
            if !self.instruction(&instruction)? {
                break None;
            }
            pc = instruction.next_pc();
            if self.leaders.contains(pc as usize) {
                break self.fall_into(pc);
            }
            if self.subroutines != subroutines {
                self.cover(start, covered, &subroutines)?;
                (covered, subroutines) = (self.out.here(), self.subroutines.clone());
            }
        };
        self.cover(start, covered, &subroutines)?;
        Ok(next)
    }

    fn fall_into(&mut self, pc: u32) -> Option<Block> {
        self.settle(0);
        let (block, label) = self.block_at(pc);
        if !self.out.is_bound(label) {
            return Some(block);
        }
        self.out.emit(Op::Goto { target: label.0 });
        None
    }

    /// Gives what was emitted from `start` on the handlers that cover `pc`.
    fn cover(&mut self, pc: u32, start: u32, subroutines: &Subroutines) -> Lowered {
        /// What a row costs beside a step, as rows take memory.
        const ROW: usize = 16;
        let end = self.out.here();
        self.spend(self.code.handlers().len() / ROW)?;
        let covers = |it: &parentage_classfile::Handler| (it.start..it.end).contains(&(pc as u16));
        for handler in self.code.handlers().filter(|it| start < end && covers(it)) {
            self.spend(1)?;
            let subroutines = subroutines.held_below(self.stack_base);
            let target = self.label_of(&Block { subroutines, pc: handler.target.into() }, 1).0;
            let catches = (handler.catch_type != 0).then_some(handler.catch_type.into());
            self.out.function.handlers.push(Handler { start, end, target, catches });
        }
        Ok(())
    }

    /// The block that a jump from here to `pc` enters. The stack must be settled.
    fn block_at(&mut self, pc: u32) -> (Block, Label) {
        let block = Block { subroutines: self.subroutines.held_below(self.top()), pc };
        let label = self.label_of(&block, self.stack.len());
        (block, label)
    }

    fn label_of(&mut self, block: &Block, depth: usize) -> Label {
        *self.labels.entry(block.clone()).or_insert_with(|| {
            let label = self.out.label();
            self.pending.insert(block.clone(), (label, depth));
            label
        })
    }

    fn spend(&mut self, steps: usize) -> Lowered {
        self.steps += steps * (1 + self.subroutines.depth());
        if self.steps > MAX_LOWERING_STEPS { Err(LowerError::TooLarge) } else { Ok(()) }
    }

    fn malformed(&self) -> LowerError {
        LowerError::Malformed(self.out.pc)
    }
}
