//! Walking a thread's frames, interpreted and compiled alike.
//!
//! A frame that stands at `Compiled` stands for a run of frames on the native stack, which their
//! frame pointers chain. Each of those is one frame here for each method that is inlined at its call.

use parentage_ir::Kind;
use parentage_jit::{Safepoint, Source};

use super::stack::{Frame, Stack};
use crate::model::code::{Code, Instruction};
use crate::model::{Compiled, Method, MethodVersion, Object, Word};

/// A method that is running.
#[derive(Clone, Copy)]
pub(crate) struct Activation {
    pub method: Method,
    pub version: MethodVersion,
    pub pc: u32,
}

impl Activation {
    pub(crate) fn new(version: MethodVersion, pc: u32) -> Self {
        Self { method: version.method, version, pc }
    }
}

/// A frame of a method, as a walk of the stack sees it.
#[derive(Clone, Copy)]
pub(crate) struct LiveFrame<'s> {
    version: MethodVersion,
    home: Home<'s>,
}

#[derive(Clone, Copy)]
enum Home<'s> {
    /// With where the callee's frame starts. The registers from there on are no longer this one's.
    Interpreter(&'s Frame, *mut Word),
    /// With its position in the code.
    Machine(MachineFrame<'s>, u32),
}

/// A compiled frame that waits at a safepoint.
#[derive(Clone, Copy)]
struct MachineFrame<'s> {
    code: &'s Compiled,
    safepoint: &'s Safepoint,
    pointer: *const usize,
}

impl MachineFrame<'_> {
    /// The frame that has called the one at `pointer`, unless the interpreter has.
    ///
    /// # Safety
    /// It must be the frame pointer of a stub or of a compiled method, which has not returned.
    unsafe fn caller_of(mut pointer: *const usize) -> Option<Self> {
        loop {
            // SAFETY: such a frame starts with its caller's frame pointer and a return address.
            let (return_address, code) = unsafe {
                let return_address = *pointer.add(1);
                pointer = *pointer.cast();
                (return_address, Compiled::containing(return_address)?)
            };
            if let Some(safepoint) = code.safepoint(return_address) {
                return Some(Self { code, safepoint, pointer });
            }
        }
    }

    fn root(self, slot: u16) -> Option<Object> {
        // SAFETY: the slots that a safepoint names are in the frame, and hold references.
        unsafe {
            let slots = self.pointer.byte_sub(self.code.tables.root_slots as usize).cast::<Word>();
            (*slots.add(slot.into())).object()
        }
    }

    fn roots(self) -> impl Iterator<Item = Object> {
        let rows = self.safepoint.roots.start as usize..self.safepoint.roots.end as usize;
        self.code.tables.roots[rows].iter().filter_map(move |&slot| self.root(slot))
    }
}

impl<'s> LiveFrame<'s> {
    fn compiled(frame: MachineFrame<'s>, position: u32) -> Self {
        Self {
            version: frame.code.positions[position as usize].version,
            home: Home::Machine(frame, position),
        }
    }

    /// Its code and its place there, unless it is a stub's or a builtin's.
    pub(super) fn place(&self) -> Option<(&Code, u32)> {
        match self.home {
            Home::Interpreter(frame, _) => frame.place(),
            Home::Machine(frame, position) => {
                let (_, place) = frame.code.positions[position as usize].places?;
                Some((self.version.code()?, place))
            }
        }
    }

    pub(crate) fn activation(self) -> Activation {
        Activation::new(self.version, self.place().map_or(0, |(code, place)| code.origin(place).pc))
    }

    pub(crate) fn method(self) -> Method {
        self.version.method
    }

    /// A method gets its arguments in its first registers, and may then overwrite them. Those of a
    /// compiled method cannot be read, so `compiler::must_interpret` names each one that is asked.
    pub(crate) fn word(self, register: usize) -> Word {
        let Home::Interpreter(frame, _) = self.home else { return Word(0) };
        assert!(register < frame.register_count());
        // SAFETY: it is inside the frame.
        unsafe { *frame.registers.add(register) }
    }

    /// The same. `None` also if the register holds no reference just now.
    pub(crate) fn object(self, register: usize) -> Option<Object> {
        let mut found = None;
        self.visit_registers(|it, object| {
            if it == register && found.is_none() {
                found = Some(object);
            }
        });
        found
    }

    /// For a compiled frame, what is inlined with it counts too.
    pub(crate) fn holds(self, wanted: Object) -> bool {
        if let Home::Machine(frame, _) = self.home {
            return frame.roots().any(|it| it == wanted) || frame.code.embedded.contains(&wanted);
        }
        let mut is_found = false;
        self.visit_registers(|_, object| is_found |= object == wanted);
        is_found
    }

    /// The objects that it has locked, if it is compiled.
    pub(super) fn compiled_locks(self) -> Option<Vec<Object>> {
        let Home::Machine(frame, position) = self.home else { return None };
        let rows = frame.safepoint.locks.start as usize..frame.safepoint.locks.end as usize;
        let own = frame.code.tables.locks[rows].iter().filter(|lock| lock.0 == position);
        let object = |&(_, source): &(u32, Source)| match source {
            Source::Root(slot) => frame.root(slot),
            // SAFETY: the code names this object, and so keeps it alive.
            Source::Constant(_, bits) => unsafe { Word(bits).object() },
            Source::Slot(..) | Source::Object(_) => None,
        };
        Some(own.filter_map(object).collect())
    }

    /// Visits each register of an interpreted frame that holds an object.
    fn visit_registers(self, mut visit: impl FnMut(usize, Object)) {
        let Home::Interpreter(frame, end) = self.home else { return };
        let mut visit_register = |register: usize| {
            let slot = frame.registers.wrapping_add(register);
            if slot >= end {
                return;
            }
            // SAFETY: it is inside the stack, and the root map or the descriptor says that it
            // holds a reference.
            if let Some(object) = unsafe { (*slot).object() } {
                visit(register, object);
            }
        };
        if let Some((_, place)) = frame.place() {
            return self.version.visit_roots(place, |register| visit_register(register.into()));
        }
        let mut register = 0;
        for kind in self.version.method.arguments() {
            if kind == Kind::Reference {
                visit_register(register);
            }
            register += kind.registers();
        }
    }
}

struct Walk<'s> {
    frames: std::iter::Rev<std::slice::Iter<'s, Frame>>,
    callee_start: *mut Word,
    /// The compiled frame and the position that it has given last.
    last: Option<(MachineFrame<'s>, u32)>,
    /// Whether it gives each inlined method, or only the innermost of a compiled frame.
    has_inlined: bool,
}

impl<'s> Iterator for Walk<'s> {
    type Item = LiveFrame<'s>;

    fn next(&mut self) -> Option<LiveFrame<'s>> {
        let innermost = |frame: MachineFrame<'s>| (frame, frame.safepoint.position);
        if let Some((frame, position)) = self.last {
            self.last = match frame.code.positions[position as usize].caller {
                Some(caller) if self.has_inlined => Some((frame, caller)),
                // SAFETY: the stack stands still while it is borrowed.
                _ => unsafe { MachineFrame::caller_of(frame.pointer) }.map(innermost),
            };
        }
        loop {
            if let Some((frame, position)) = self.last {
                return Some(LiveFrame::compiled(frame, position));
            }
            let frame = self.frames.next()?;
            let end = std::mem::replace(&mut self.callee_start, frame.registers);
            if frame.at == Instruction::COMPILED.as_ptr() {
                // SAFETY: the runtime has control, so the compiled code is in a stub, which has set this.
                self.last = unsafe { MachineFrame::caller_of(frame.exit) }.map(innermost);
            } else if let Some(version) = frame.version {
                return Some(LiveFrame { version, home: Home::Interpreter(frame, end) });
            }
        }
    }
}

impl Stack {
    fn start_walk(&self, has_inlined: bool) -> Walk<'_> {
        Walk {
            frames: self.frames().iter().rev(),
            callee_start: self.end_of_registers(),
            last: None,
            has_inlined,
        }
    }

    /// The frames of methods, the innermost first. Every question about the stack starts here.
    pub(crate) fn walk(&self) -> impl Iterator<Item = LiveFrame<'_>> {
        self.start_walk(true)
    }

    /// Visits the classes of the frames, and the objects that they hold in variables or locks.
    pub(crate) fn trace(&self, visit: &mut impl FnMut(Object)) {
        for frame in self.walk() {
            visit(frame.method().class.mirror);
            match frame.home {
                Home::Interpreter(..) => frame.visit_registers(|_, object| visit(object)),
                Home::Machine(machine, position) => {
                    if position == machine.safepoint.position {
                        for object in machine.roots() {
                            visit(object);
                        }
                    }
                    // A constant has no slot, and a virtual thread looks here for its monitors.
                    for locked in frame.compiled_locks().into_iter().flatten() {
                        visit(locked);
                    }
                }
            }
        }
    }

    /// Visits what the code of the compiled frames names. Their classes no longer do, once that
    /// code is retired.
    pub(crate) fn trace_code(&self, visit: &mut impl FnMut(Object)) {
        let mut last = std::ptr::null();
        for frame in self.start_walk(false) {
            if let Home::Machine(MachineFrame { code, .. }, _) = frame.home
                && std::mem::replace(&mut last, code) != std::ptr::from_ref(code)
            {
                for &object in &code.embedded {
                    visit(object);
                }
            }
        }
    }
}
