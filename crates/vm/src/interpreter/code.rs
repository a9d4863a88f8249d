//! A method's code in the form that runs, and that rewrites itself as it is linked.

use std::sync::atomic::{AtomicI64, AtomicU8};

use hashbrown::HashMap;
use parentage_ir::{Handler, LowerError, Register};
use parking_lot::Mutex;

use super::encode::Switch;
use super::{Encoded, Op, Unlinked, encode};
use crate::prelude::*;

/// Threads may race to link one instruction. Each writes the same `x`, and only then the `op`
/// that reads it.
#[repr(C, align(16))]
pub(crate) struct Instruction {
    op: AtomicU8,
    pub kind: Kind,
    pub a: Register,
    pub b: Register,
    pub c: Register,
    x: AtomicI64,
}

/// Instructions that belong to no method's code.
#[derive(Clone, Copy)]
pub(crate) struct Stub(&'static [Instruction]);

impl Stub {
    pub(crate) fn as_ptr(self) -> *mut Instruction {
        self.0.as_ptr().cast_mut()
    }
}

macro_rules! stub {
    ($($op:ident),+) => {{
        static STUB: [Instruction; [$(Op::$op),+].len()] = [$(Instruction::bare(Op::$op)),+];
        Stub(&STUB)
    }};
}

impl Instruction {
    pub(crate) const ENTER: Stub = stub!(Enter);
    pub(super) const BUILTIN: Stub = stub!(Builtin);
    pub(super) const NATIVE: Stub = stub!(Native);
    /// Stands for the runtime's call: the result goes to register 0, and `Exit` follows.
    pub(super) const CALLER: Stub = stub!(Nop, Exit);

    const fn bare(op: Op) -> Self {
        Self {
            op: AtomicU8::new(op as u8),
            kind: Kind::Void,
            a: 0,
            b: 0,
            c: 0,
            x: AtomicI64::new(0),
        }
    }

    #[inline(always)]
    pub(super) fn op(&self) -> Op {
        // SAFETY: only an `Op` is ever stored here.
        unsafe { std::mem::transmute(self.op.load(Acquire)) }
    }

    #[inline(always)]
    pub(super) fn x(&self) -> Value {
        Value(self.x.load(Acquire))
    }

    /// For a branch: how many bytes of instructions it jumps over.
    #[inline(always)]
    pub(super) fn distance(&self) -> isize {
        self.x().int() as isize
    }

    /// For a branch: the constant that it compares with.
    #[inline(always)]
    pub(super) fn comparand(&self) -> i64 {
        self.x().long() >> 32
    }

    pub(super) fn set_x(&self, x: Value) {
        self.x.store(x.long(), Release);
    }

    pub(super) fn rewrite(&self, op: Op, x: Value) {
        self.set_x(x);
        self.op.store(op as u8, Release);
    }
}

pub(crate) struct Code {
    pub(super) instructions: Box<[Instruction]>,
    origins: Box<[Origin]>,
    pub(super) registers: usize,
    pub(super) handlers: Box<[Handler]>,
    pub(super) exception: Register,
    /// Instructions point into this.
    _switches: Box<[Switch]>,
    /// The registers that hold references, for each place at which a collection has met a frame.
    roots: Mutex<HashMap<u32, Box<[Register]>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub pc: u32,
    /// An index into the constant pool, or into a table of the dex file.
    pub symbol: u32,
}

fn lower(method: Method) -> Result<Encoded, LowerError> {
    if let Some(dex) = method.class.dex() {
        let trust = *dex.trust.get().expect("a class is linked before its methods run");
        let function = parentage_ir::lower_dex(dex.definition(), dex.method(method.index), trust)?;
        return Ok(encode(&function));
    }
    let (file, info) = method.class.file().zip(method.info()).ok_or(LowerError::Malformed(0))?;
    Ok(encode(&parentage_ir::lower(file, info)?))
}

impl Code {
    pub(super) fn new(method: Method) -> Result<Self, LowerError> {
        let Encoded { registers, instructions, handlers, exception, switches, .. } = lower(method)?;
        let mut switches = switches.into_boxed_slice();
        let pack = |(place, instruction): (i32, &Unlinked)| {
            let &Unlinked { op, kind, a, b, c, x, index, .. } = instruction;
            let x = match op {
                _ if op.is_branch() => {
                    let distance = (index as i32 - place) * size_of::<Instruction>() as i32;
                    x << 32 | i64::from(distance as u32)
                }
                Op::Switch => Value::from(&raw mut switches[index as usize]).long(),
                _ => x,
            };
            Instruction { op: (op as u8).into(), kind, a, b, c, x: x.into() }
        };
        Ok(Self {
            origins: instructions.iter().map(|it| Origin { pc: it.pc, symbol: it.index }).collect(),
            instructions: (0..).zip(&instructions).map(pack).collect(),
            registers,
            handlers: handlers.into(),
            exception,
            _switches: switches,
            roots: Mutex::default(),
        })
    }

    /// The number of an instruction, unless it is a stub's.
    #[inline]
    pub(super) fn place_of(&self, instruction: *const Instruction) -> Option<u32> {
        let offset = instruction.addr().wrapping_sub(self.instructions.as_ptr().addr());
        let place = offset / size_of::<Instruction>();
        (place < self.instructions.len()).then_some(place as u32)
    }

    pub(super) fn origin(&self, place: u32) -> Origin {
        self.origins[place as usize]
    }

    /// Few methods are ever on a stack at a collection, so their maps are only made then.
    pub(super) fn visit_roots(&self, method: Method, place: u32, visit: impl FnMut(Register)) {
        let find = || lower(method).expect("it was lowered before").references_at(place).into();
        self.roots.lock().entry(place).or_insert_with(find).iter().copied().for_each(visit);
    }
}
