//! Threads. Each Java thread is one of the system's.

mod life;
mod monitor;
mod parking;
mod safepoint;
mod waits;

use std::cell::{Cell, RefCell, UnsafeCell};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use parentage_heap::Allocator;
use parentage_link::verify::Verifier;

pub(crate) use monitor::Monitors;
pub(crate) use safepoint::{Threads, is_stop_requested};
pub(crate) use waits::{Awaited, find_deadlocks};

use crate::interpreter::Stack;
use crate::jni;
use crate::prelude::*;
use parking::Parker;

/// Its address is its `JNIEnv*`.
#[repr(C)]
pub(crate) struct Thread {
    functions: &'static jni::FunctionTable,
    pub stack: Stack,
    /// From 1. The id of a thread that has ended is used again.
    pub id: u32,
    /// False while it is blocked or in native code, and so touches no object.
    is_running: AtomicBool,
    pub allocator: Allocator,
    /// What the runtime and native code hold. `None` is a deleted local reference.
    roots: UnsafeCell<Vec<Option<Object>>>,
    /// Where in `roots` each frame of local references starts.
    pub local_frames: RefCell<Vec<usize>>,
    /// The exception that native code has yet to see or return with.
    pub pending: Cell<Option<Thrown>>,
    /// Its `java.lang.Thread`.
    peer: OnceLock<Object>,
    pub scoped_value_cache: Cell<Option<Object>>,
    parker: Parker,
    waits: waits::Waits,
    /// The classes whose supertypes it is loading.
    pub defining: RefCell<Vec<(Loader, Name)>>,
    pub verifier: Cell<Option<Verifier>>,
    pub observed: RefCell<crate::observe::Observed>,
    pub may_use_reserve: Cell<bool>,
    native_stack_limit: Cell<usize>,
}

// SAFETY: its cells are used by its own thread, and by another only while the world is stopped.
unsafe impl Send for Thread {}
// SAFETY: as above.
unsafe impl Sync for Thread {}

/// The values of `Thread.threadStatus`, which are made of JVMTI's bits.
#[derive(Clone, Copy)]
enum Status {
    Terminated = 0x002,
    Runnable = 0x005,
    Sleeping = 0x0E1,
    Waiting = 0x191,
    TimedWaiting = 0x1A1,
    Parked = 0x291,
    TimedParked = 0x2A1,
    Blocked = 0x401,
}

impl Thread {
    fn new(id: u32, stack: Stack) -> Self {
        Self {
            functions: &jni::FUNCTIONS,
            stack,
            id,
            is_running: AtomicBool::new(false),
            allocator: Allocator::default(),
            roots: UnsafeCell::default(),
            local_frames: RefCell::default(),
            pending: Cell::new(None),
            peer: OnceLock::new(),
            scoped_value_cache: Cell::new(None),
            parker: Parker::default(),
            waits: waits::Waits::default(),
            defining: RefCell::default(),
            verifier: Cell::new(None),
            observed: RefCell::default(),
            may_use_reserve: Cell::new(false),
            native_stack_limit: Cell::new(0),
        }
    }

    pub(crate) fn peer(&self) -> Option<Object> {
        self.peer.get().copied()
    }

    pub(crate) fn name(&self) -> String {
        let name = self.peer().and_then(|peer| jdk::thread::NAME.get(peer).object());
        name.map(|name| Str(name).to_string()).unwrap_or_default()
    }

    fn set_status(&self, status: Status) {
        self.peer().into_iter().for_each(|peer| jdk::peer::STATUS.set(peer, status as i32));
    }

    #[inline]
    fn with_roots<T>(&self, use_roots: impl FnOnce(&mut Vec<Option<Object>>) -> T) -> T {
        // SAFETY: no closure given to this reaches the roots by another way.
        use_roots(unsafe { &mut *self.roots.get() })
    }

    /// Keeps an object alive until the roots are released to an earlier mark.
    #[inline]
    pub(crate) fn root(&self, object: Option<Object>) -> Option<Object> {
        self.with_roots(|roots| roots.extend(object.map(Some)));
        object
    }

    #[inline]
    pub(crate) fn roots_mark(&self) -> usize {
        self.with_roots(|roots| roots.len())
    }

    #[inline]
    pub(crate) fn release_roots(&self, mark: usize) {
        self.with_roots(|roots| roots.truncate(mark));
    }

    /// Drops the latest root of an object, from the innermost frame of local references.
    pub(crate) fn unroot(&self, object: Object) {
        let start = self.local_frames.borrow().last().copied().unwrap_or(0);
        self.with_roots(|roots| {
            let frame = roots.get_mut(start..).unwrap_or_default();
            frame.iter_mut().rfind(|root| **root == Some(object)).map(Option::take);
            while roots.len() > start && roots.pop_if(|root| root.is_none()).is_some() {}
        });
    }

    /// Visits everything that this thread, which is stopped, keeps alive.
    pub(crate) fn trace(&self, visit: &mut impl FnMut(Object)) {
        self.with_roots(|roots| roots.iter().flatten().for_each(|&object| visit(object)));
        let held = [self.peer(), self.pending.get().map(|it| it.0), self.scoped_value_cache.get()];
        held.into_iter().flatten().for_each(&mut *visit);
        self.stack.trace(visit);
    }

    /// Each way by which Java can recurse through the runtime must pass here.
    #[inline]
    pub(crate) fn check_native_stack(&self) -> Result {
        let here = 0u8;
        let is_low = (&raw const here).addr() < self.native_stack_limit.get();
        if is_low { Err(self.stack_overflow()) } else { Ok(()) }
    }
}
