//! A thread's Java stack: an array of frames, and an array of registers in which they overlap.

use std::cell::Cell;
use std::io;

use memmap2::{MmapOptions, MmapRaw};
use parentage_ir::Register;

use super::code::{Code, Instruction};
use crate::prelude::*;

/// About what a small frame takes on HotSpot, so that `-Xss` allows as deep a recursion.
const BYTES_FOR_A_FRAME: usize = 48;
const MAX_BYTES: usize = 1 << 30;

/// Beyond the last register at which a frame may start: room for the largest one.
const SLACK: usize = Register::MAX as usize + 512;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// `None` where the runtime called Java.
    pub method: Option<Method>,
    pub registers: *mut Value,
    /// The instruction that is running. Out of date in the top frame, while the interpreter runs.
    pub at: *const Instruction,
}

/// A method that is running.
#[derive(Clone, Copy)]
pub(crate) struct Activation {
    pub method: Method,
    pub pc: u32,
}

pub(crate) struct Stack {
    /// Out of date while the interpreter runs.
    pub(super) top: Cell<*mut Frame>,
    last_frame: *mut Frame,
    last_base: *mut Value,
    memory: MmapRaw,
}

impl Frame {
    /// Its code and its place there, unless it is at a stub.
    pub(super) fn place(&self) -> Option<(&'static Code, u32)> {
        let code = self.method?.data().code.get()?;
        Some((code, code.place_of(self.at)?))
    }

    fn register_count(&self) -> usize {
        match (self.place(), self.method) {
            (Some((code, _)), _) => code.registers,
            (None, Some(method)) => method.arguments().map(Kind::registers).sum(),
            (None, None) => 1,
        }
    }

    /// Visits the registers that hold references.
    fn visit_roots(&self, mut visit: impl FnMut(usize)) {
        let Some(method) = self.method else { return };
        if let Some((code, place)) = self.place() {
            return code.visit_roots(method, place, |register| visit(register.into()));
        }
        method.arguments().fold(0, |register, kind| {
            if kind == Kind::Reference {
                visit(register);
            }
            register + kind.registers()
        });
    }
}

impl Stack {
    pub(crate) fn new(bytes: usize) -> io::Result<Self> {
        let bytes = bytes.clamp(128 << 10, MAX_BYTES);
        let (frames, registers) = (bytes / BYTES_FOR_A_FRAME, bytes / 4);
        let length = frames * size_of::<Frame>() + (registers + SLACK) * size_of::<Value>();
        let memory = MmapRaw::from(MmapOptions::new().len(length).no_reserve_swap().map_anon()?);
        let first = memory.as_mut_ptr().cast::<Frame>();
        let base = first.wrapping_add(frames).cast::<Value>();
        // SAFETY: the mapping starts with room for the frames.
        unsafe { first.write(Frame { method: None, registers: base, at: std::ptr::null() }) };
        let (last_frame, last_base) =
            (first.wrapping_add(frames - 1), base.wrapping_add(registers));
        Ok(Self { top: first.into(), last_frame, last_base, memory })
    }

    /// Whether a frame whose registers start at `base` fits above `caller`.
    #[inline(always)]
    pub(super) fn has_room(&self, caller: *mut Frame, base: *mut Value) -> bool {
        caller < self.last_frame && base < self.last_base
    }

    pub(super) fn frames(&self) -> &[Frame] {
        let first = self.memory.as_ptr().cast::<Frame>();
        // SAFETY: the frames up to `top` are whole, and stay so while the runtime has control.
        unsafe { std::slice::from_raw_parts(first, self.top.get().offset_from_unsigned(first) + 1) }
    }

    pub(crate) fn depth(&self) -> usize {
        self.frames().len()
    }

    pub(super) fn top_frame(&self) -> Frame {
        // SAFETY: there is always the first frame.
        unsafe { *self.top.get() }
    }

    /// Pushes a frame for the runtime and one for the method. Returns the top that was before.
    pub(super) fn push_call(&self, method: Method, arguments: &[Value]) -> Option<*mut Frame> {
        let (below, frame) = (self.top.get(), self.top_frame());
        let result = frame.registers.wrapping_add(frame.register_count());
        let registers = result.wrapping_add(1);
        if !self.has_room(below.wrapping_add(1), registers) {
            return None;
        }
        // SAFETY: there is room for two frames, and the slack holds any method's arguments.
        unsafe {
            method.arguments().zip(arguments).fold(registers, |register, (kind, &value)| {
                register.write(value);
                register.add(kind.registers())
            });
            below.add(1).write(Frame {
                method: None,
                registers: result,
                at: Instruction::CALLER.as_ptr(),
            });
            below.add(2).write(Frame {
                method: Some(method),
                registers,
                at: method.entry.load(Acquire),
            });
            self.top.set(below.add(2));
        }
        Some(below)
    }

    /// Pops a method's frame, while unwinding. Finding a handler may collect, by the caller's root
    /// map of before the call; so the registers that the callee took over are made null.
    pub(super) fn pop(&self) {
        let taken = self.top_frame().registers;
        self.top.set(self.top.get().wrapping_sub(1));
        let caller = self.top_frame();
        let end = caller.registers.wrapping_add(caller.register_count());
        // SAFETY: both are in the caller's frame, in which the callee's starts.
        unsafe { taken.write_bytes(0, end.offset_from(taken).max(0) as usize) };
    }

    pub(crate) fn trace(&self, visit: &mut impl FnMut(Object)) {
        let mut end = self.last_base.wrapping_add(SLACK);
        for frame in self.frames().iter().rev() {
            frame.method.into_iter().for_each(|method| visit(method.class.mirror));
            frame.visit_roots(|register| {
                // The arguments of a call now belong to the callee, which may have reused them.
                let register = frame.registers.wrapping_add(register);
                // SAFETY: it is inside the stack, and the root map says that it has been written.
                (register < end).then(|| unsafe { *register }.object()).flatten().map(&mut *visit);
            });
            end = frame.registers;
        }
    }
}

impl Thread {
    /// The innermost first. For another thread, the world must be stopped.
    pub(crate) fn frames(&self) -> impl Iterator<Item = Activation> {
        self.frames_with_arguments().map(|(activation, _)| activation)
    }

    /// With a way to read the registers in which each got its arguments.
    pub(crate) fn frames_with_arguments(
        &self,
    ) -> impl Iterator<Item = (Activation, impl Fn(usize) -> Value)> {
        self.stack.frames().iter().rev().filter_map(|frame| {
            let read = |register| {
                assert!(register < frame.register_count());
                // SAFETY: it is inside the frame.
                unsafe { *frame.registers.add(register) }
            };
            let pc = frame.place().map_or(0, |(code, place)| code.origin(place).pc);
            Some((Activation { method: frame.method?, pc }, read))
        })
    }
}
