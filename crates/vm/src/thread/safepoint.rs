//! The list of threads, and stopping them all.
//!
//! A thread sets `is_running` and then reads `STOP`; whoever stops the world sets `STOP` and then
//! reads each `is_running`. All four are sequentially consistent, so one sees the other.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};

use crate::interpreter::Stack;
use crate::prelude::*;

static STOP: AtomicBool = AtomicBool::new(false);

#[inline]
pub(crate) fn is_stop_requested() -> bool {
    STOP.load(Relaxed)
}

#[derive(Default)]
pub(crate) struct Threads {
    /// By id, less one.
    all: Mutex<Vec<Option<Arc<Thread>>>>,
    /// A thread has stopped running or has ended, or the world may go on.
    changed: Condvar,
    started: AtomicUsize,
    peak: AtomicUsize,
    /// From JDK 19 the library takes its threads' ids from here.
    pub next_peer_id: AtomicI64,
    /// The group `system` and its child `main`. The library's own threads keep them alive.
    pub groups: OnceLock<[Object; 2]>,
}

impl Threads {
    /// A new thread, which is not running.
    pub(super) fn add(&self, stack_bytes: usize) -> io::Result<Arc<Thread>> {
        let stack = Stack::new(stack_bytes)?;
        let mut all = self.all.lock();
        let free = all.iter().position(Option::is_none).unwrap_or_else(|| {
            all.push(None);
            all.len() - 1
        });
        self.started.fetch_add(1, Relaxed);
        self.peak.fetch_max(free + 1, Relaxed);
        Ok(all[free].insert(Arc::new(Thread::new(free as u32 + 1, stack))).clone())
    }

    pub(super) fn remove(&self, thread: &Thread) {
        self.all.lock()[thread.id as usize - 1] = None;
        self.changed.notify_all();
    }

    pub(crate) fn all(&self) -> Vec<Arc<Thread>> {
        self.all.lock().iter().flatten().cloned().collect()
    }

    /// The peers of the threads that the library lists, rooted in `thread`.
    pub(crate) fn platform_peers(&self, thread: &Thread) -> Vec<Object> {
        let peers = self.all().into_iter().filter_map(|it| thread.root(it.peer()));
        peers.filter(|&peer| !jdk::peer::is_virtual(peer)).collect()
    }

    pub(crate) fn system_group(&self) -> Option<Object> {
        self.groups.get().map(|&[system, _]| system)
    }

    pub(crate) fn main_group(&self) -> Option<Object> {
        self.groups.get().map(|&[_, main]| main)
    }

    /// The thread of a `java.lang.Thread` that is alive.
    pub(crate) fn of_peer(&self, peer: Object) -> Option<Arc<Thread>> {
        self.with_id(jdk::thread::NATIVE_ID.get(peer).int() as u32)
            .filter(|it| it.peer() == Some(peer))
    }

    pub(crate) fn with_id(&self, id: u32) -> Option<Arc<Thread>> {
        self.all.lock().get((id as usize).checked_sub(1)?)?.clone()
    }

    pub(crate) fn started_count(&self) -> usize {
        self.started.load(Relaxed)
    }

    pub(crate) fn peak_count(&self) -> usize {
        self.peak.load(Relaxed)
    }

    pub(crate) fn reset_peak(&self) {
        self.peak.store(self.all().len(), Relaxed);
    }

    /// Waits until every other thread is a daemon.
    pub(crate) fn await_last(&self, thread: &Thread) {
        // A listed thread keeps its peer alive, and the collector does not change this field.
        let is_awaited = |other: &Arc<Thread>| {
            other.id != thread.id && other.peer().is_some_and(|it| !jdk::is_daemon(it))
        };
        thread.blocking(|| {
            self.changed
                .wait_while(&mut self.all.lock(), |all| all.iter().flatten().any(is_awaited))
        });
    }

    /// Runs `work` while no other thread touches an object or its own stack.
    pub(crate) fn stop_the_world<T>(
        &self,
        thread: &Thread,
        work: impl FnOnce(&[Arc<Thread>]) -> T,
    ) -> T {
        while STOP.swap(true, SeqCst) {
            thread.blocking(|| {});
        }
        let is_running =
            |other: &Arc<Thread>| other.id != thread.id && other.is_running.load(SeqCst);
        self.changed.wait_while(&mut self.all.lock(), |all| all.iter().flatten().any(is_running));
        let result = work(&self.all());
        let _all = self.all.lock();
        STOP.store(false, SeqCst);
        self.changed.notify_all();
        result
    }

    #[cold]
    pub(super) fn announce_change(&self) {
        let _all = self.all.lock();
        self.changed.notify_all();
    }

    #[cold]
    fn await_restart(&self) {
        self.changed.wait_while(&mut self.all.lock(), |_| STOP.load(SeqCst));
    }
}

impl Thread {
    /// Runs code that touches no object and may take long. Others may collect meanwhile.
    #[inline]
    pub(crate) fn blocking<T>(&self, work: impl FnOnce() -> T) -> T {
        self.pause();
        let result = work();
        self.resume();
        result
    }

    /// The reverse, for native code that calls back.
    #[inline]
    pub(crate) fn running<T>(&self, work: impl FnOnce() -> T) -> T {
        self.resume();
        let result = work();
        self.pause();
        result
    }

    #[inline]
    pub(super) fn pause(&self) {
        self.is_running.store(false, SeqCst);
        if STOP.load(SeqCst) {
            vm().threads.announce_change();
        }
    }

    #[inline]
    pub(crate) fn resume(&self) {
        loop {
            self.is_running.store(true, SeqCst);
            if !STOP.load(SeqCst) {
                return;
            }
            self.pause();
            vm().threads.await_restart();
        }
    }
}
