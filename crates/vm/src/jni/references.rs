//! Local, global and weak references.

use std::sync::atomic::AtomicI64;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{ERROR, OK};
use crate::prelude::*;

/// A `jobject`. A local one is the object's own address, which the thread's roots keep alive. Any
/// other is the address of a cell, with a tag in its low bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Handle(i64);

const LOCAL: i64 = 0;
const GLOBAL: i64 = 1;
const WEAK: i64 = 2;
const TAG_BITS: i64 = 3;

impl Handle {
    pub(crate) fn local(rooted: Option<Object>) -> Self {
        Self::from_word(rooted.into())
    }

    pub(crate) fn from_word(word: Value) -> Self {
        Self(word.long())
    }

    pub(crate) fn to_word(self) -> Value {
        Value(self.0)
    }

    fn tag(self) -> i64 {
        self.0 & TAG_BITS
    }

    #[inline]
    pub(crate) fn object(self, thread: &Thread) -> Option<Object> {
        if self.tag() == LOCAL {
            return self.to_word().object();
        }
        // SAFETY: native code may not use a reference that it has deleted.
        thread.root(
            unsafe { Value::load(Kind::Reference, Value(self.0 & !TAG_BITS).pointer()) }.object(),
        )
    }
}

#[derive(Default)]
pub(crate) struct GlobalReferences(Mutex<HashMap<Handle, Box<AtomicI64>>>);

impl GlobalReferences {
    fn add(&self, object: Object, tag: i64) -> Handle {
        let cell = Box::new(AtomicI64::new(Value::from(object).long()));
        let handle = Handle(Value::from(cell.as_ptr()).long() | tag);
        self.0.lock().insert(handle, cell);
        handle
    }

    pub(crate) fn trace(&self, visit: impl FnMut(Object)) {
        let cells = self.0.lock();
        let strong = cells.iter().filter(|(handle, _)| handle.tag() == GLOBAL);
        strong.filter_map(|(_, cell)| Value(cell.load(Relaxed)).object()).for_each(visit);
    }

    pub(crate) fn clear_weak(&self, is_alive: impl Fn(Object) -> bool) {
        for cell in self.0.lock().values() {
            if !Value(cell.load(Relaxed)).object().is_none_or(&is_alive) {
                cell.store(0, Relaxed);
            }
        }
    }
}

pub(super) fn new_global(_: &Thread, object: Option<Object>) -> Option<Handle> {
    object.map(|object| vm().globals.add(object, GLOBAL))
}

pub(super) fn new_weak(_: &Thread, object: Option<Object>) -> Option<Handle> {
    object.map(|object| vm().globals.add(object, WEAK))
}

pub(super) fn delete_global(_: &Thread, handle: Handle) {
    vm().globals.0.lock().remove(&handle);
}

pub(super) fn delete_local(thread: &Thread, handle: Handle) {
    handle.to_word().object().into_iter().for_each(|object| thread.unroot(object));
}

pub(super) fn reference_type(_: &Thread, handle: Option<Handle>) -> i32 {
    handle.map_or(0, |handle| handle.tag() as i32 + 1)
}

pub(super) fn push_local_frame(thread: &Thread, capacity: i32) -> i32 {
    if capacity < 0 {
        return ERROR;
    }
    thread.local_frames.borrow_mut().push(thread.roots_mark());
    OK
}

pub(super) fn pop_local_frame(thread: &Thread, result: Option<Object>) -> Option<Object> {
    thread.local_frames.borrow_mut().pop().into_iter().for_each(|mark| thread.release_roots(mark));
    result
}

pub(super) fn monitor_enter(thread: &Thread, object: Object) -> i32 {
    thread.lock(object);
    OK
}

/// For the functions that both throw and return an error code.
pub(super) fn status(thread: &Thread, result: Result) -> i32 {
    result.map_err(|thrown| thread.pending.set(Some(thrown))).map_or(ERROR, |()| OK)
}
