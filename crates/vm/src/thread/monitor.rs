//! The lock and the wait set of each object (JLS 17.1 and 17.2).
//!
//! An object's lock word is 0; or thin, with an owner and a count; or odd, with the number of a
//! [`Monitor`]. It changes only by compare-and-swap, so any thread may inflate it. A monitor then
//! stays with its object for life.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, RwLock};

use super::{Awaited, Status};
use crate::prelude::*;

const INFLATED: u32 = 1;
const ONE_MORE: u32 = 2;
const OWNER_SHIFT: u32 = 8;
const COUNT_BITS: u32 = (1 << OWNER_SHIFT) - ONE_MORE;

/// How often to look again at a thin lock, whose owner is likely to be done soon.
const SPINS: usize = 100;

struct Monitor {
    object: Object,
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    /// A thread's id, or 0.
    owner: u32,
    /// How many times it has entered, less one.
    count: u64,
    waiting: VecDeque<Arc<Thread>>,
}

#[derive(Default)]
pub(crate) struct Monitors(RwLock<Table>);

#[derive(Default)]
struct Table {
    monitors: Vec<Option<Arc<Monitor>>>,
    free: Vec<usize>,
}

impl Monitors {
    /// The monitor of an object, which takes over its thin lock if it has none yet.
    fn of(&self, object: Object) -> Arc<Monitor> {
        let lock_word = object.lock_word();
        loop {
            let word = lock_word.load(Acquire);
            if word & INFLATED != 0 {
                let monitor = self.0.read().monitors[word as usize >> 1].clone();
                return monitor.expect("a live object keeps its monitor");
            }
            let Table { monitors, free } = &mut *self.0.write();
            let index = free.last().copied().unwrap_or(monitors.len());
            if lock_word
                .compare_exchange(word, (index as u32) << 1 | INFLATED, AcqRel, Relaxed)
                .is_ok()
            {
                let (owner, count) =
                    (word >> OWNER_SHIFT, u64::from((word & COUNT_BITS) / ONE_MORE));
                let state = Mutex::new(State { owner, count, waiting: VecDeque::new() });
                monitors.extend(free.pop().is_none().then_some(None));
                monitors[index] =
                    Some(Arc::new(Monitor { object, state, released: Condvar::new() }));
            }
        }
    }

    fn owner_id(&self, object: Object) -> u32 {
        match object.lock_word().load(Acquire) {
            word if word & INFLATED == 0 => word >> OWNER_SHIFT,
            _ => self.of(object).state.lock().owner,
        }
    }

    pub(crate) fn owner_of(&self, object: Object) -> Option<Arc<Thread>> {
        vm().threads.with_id(self.owner_id(object))
    }

    pub(crate) fn retain(&self, is_alive: impl Fn(Object) -> bool) {
        let Table { monitors, free } = &mut *self.0.write();
        for (index, slot) in monitors.iter_mut().enumerate() {
            free.extend(slot.take_if(|monitor| !is_alive(monitor.object)).map(|_| index));
        }
    }
}

impl Monitor {
    fn try_enter(&self, thread: &Thread) -> bool {
        let mut state = self.state.lock();
        match state.owner {
            0 => state.owner = thread.id,
            owner if owner == thread.id => state.count += 1,
            _ => return false,
        }
        true
    }

    fn enter_blocking(&self, thread: &Thread, count: u64) {
        thread.blocking_as(Status::Blocked, Some(Awaited::Lock(self.object)), || {
            let mut state = self.state.lock();
            self.released.wait_while(&mut state, |state| state.owner != 0);
            (state.owner, state.count) = (thread.id, count);
        });
    }
}

impl Thread {
    #[inline]
    fn thin_lock(&self) -> u32 {
        self.id << OWNER_SHIFT
    }

    #[inline]
    fn owns_thin(&self, word: u32) -> bool {
        word & !COUNT_BITS == self.thin_lock()
    }

    /// Takes a lock, if that needs no monitor.
    #[inline]
    pub(crate) fn try_lock(&self, object: Object) -> bool {
        let word = object.lock_word().load(Relaxed);
        let next = match word {
            0 => self.thin_lock(),
            _ if self.owns_thin(word) && word & COUNT_BITS != COUNT_BITS => word + ONE_MORE,
            _ => return false,
        };
        object.lock_word().compare_exchange(word, next, Acquire, Relaxed).is_ok()
    }

    /// Releases a lock, if it is thin and this thread's.
    #[inline]
    pub(crate) fn try_unlock(&self, object: Object) -> bool {
        let word = object.lock_word().load(Relaxed);
        let next = if word & COUNT_BITS == 0 { 0 } else { word - ONE_MORE };
        self.owns_thin(word)
            && object.lock_word().compare_exchange(word, next, Release, Relaxed).is_ok()
    }

    pub(crate) fn lock(&self, object: Object) {
        for _ in (0..SPINS).take_while(|_| object.lock_word().load(Relaxed) & INFLATED == 0) {
            if self.try_lock(object) {
                return;
            }
            std::hint::spin_loop();
        }
        let monitor = vm().monitors.of(object);
        if !monitor.try_enter(self) {
            monitor.enter_blocking(self, 0);
        }
    }

    pub(crate) fn lock_if_free(&self, object: Object) -> bool {
        self.try_lock(object) || vm().monitors.of(object).try_enter(self)
    }

    pub(crate) fn unlock(&self, object: Object) -> Result {
        if !self.try_unlock(object) {
            let monitor = self.owned_monitor(object)?;
            let mut state = monitor.state.lock();
            if state.count > 0 {
                state.count -= 1;
            } else {
                state.owner = 0;
                monitor.released.notify_one();
            }
        }
        Ok(())
    }

    pub(crate) fn synchronized<T>(
        &self,
        object: Object,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.lock(object);
        let result = work();
        self.unlock(object).and(result)
    }

    pub(crate) fn holds_lock(&self, object: Object) -> bool {
        vm().monitors.owner_id(object) == self.id
    }

    fn owned_monitor(&self, object: Object) -> Result<Arc<Monitor>> {
        if !self.holds_lock(object) {
            let message = crate::wording::unless_classic("current thread is not owner");
            return Err(self.error("java/lang/IllegalMonitorStateException", message));
        }
        Ok(vm().monitors.of(object))
    }

    /// `Object.wait`.
    pub(crate) fn wait(&self, object: Object, time: Option<Duration>) -> Result {
        let monitor = self.owned_monitor(object)?;
        self.check_interrupt(None)?;
        self.signal(|signals| signals.is_notified = false);
        let mut state = monitor.state.lock();
        state.waiting.extend(Self::current());
        let count = std::mem::take(&mut state.count);
        state.owner = 0;
        drop(state);
        monitor.released.notify_one();

        let status = if time.is_some() { Status::TimedWaiting } else { Status::Waiting };
        self.blocking_as(status, Some(self.purpose_of_wait(object, time.is_some())), || {
            self.await_signal(time, |signals| signals.is_notified)
        });
        let mut state = monitor.state.lock();
        let place = state.waiting.iter().position(|it| it.id == self.id);
        let is_notified = place.and_then(|place| state.waiting.remove(place)).is_none();
        drop(state);
        monitor.enter_blocking(self, count);
        // A notification is never lost to an interrupt (JLS 17.2.4).
        if is_notified { Ok(()) } else { self.check_interrupt(None) }
    }

    /// Wakes at most `count` of the threads that wait on an object.
    pub(crate) fn notify(&self, object: Object, count: usize) -> Result {
        // Waiting inflates, so a thin lock has no waiters.
        if !self.owns_thin(object.lock_word().load(Acquire)) {
            let monitor = self.owned_monitor(object)?;
            let waiting = &mut monitor.state.lock().waiting;
            for thread in waiting.drain(..count.min(waiting.len())) {
                thread.signal(|signals| signals.is_notified = true);
            }
        }
        Ok(())
    }
}
