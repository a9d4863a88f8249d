//! Sleeping, parking and interrupts. Each thread waits on one condition of its own, for any cause.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::Status;
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Parker {
    signals: Mutex<Signals>,
    signalled: Condvar,
}

#[derive(Default)]
pub(super) struct Signals {
    has_permit: bool,
    pub is_notified: bool,
}

impl Thread {
    pub(super) fn signal(&self, change: impl FnOnce(&mut Signals)) {
        change(&mut self.parker.signals.lock());
        self.parker.signalled.notify_one();
    }

    /// Waits until `is_over`, an interrupt or the end of the time. Call it while blocking.
    pub(super) fn await_signal(
        &self,
        time: Option<Duration>,
        mut is_over: impl FnMut(&mut Signals) -> bool,
    ) {
        let waits = |signals: &mut Signals| !is_over(signals) && !self.is_interrupted();
        let (mut signals, signalled) = (self.parker.signals.lock(), &self.parker.signalled);
        match time.and_then(|time| Instant::now().checked_add(time)) {
            Some(deadline) => _ = signalled.wait_while_until(&mut signals, waits, deadline),
            None => signalled.wait_while(&mut signals, waits),
        }
    }

    /// The peer is alive and does not move, so this may be read while blocking.
    fn is_interrupted(&self) -> bool {
        self.peer().is_some_and(|peer| jdk::thread::INTERRUPTED.get(peer).is_true())
    }

    pub(super) fn check_interrupt(&self, message: Option<&str>) -> Result {
        if let Some(peer) = self.peer().filter(|_| self.is_interrupted()) {
            jdk::thread::INTERRUPTED.set(peer, false);
            return Err(self.error("java/lang/InterruptedException", message));
        }
        Ok(())
    }

    /// Also follows an interrupt, whose flag the library has already set.
    pub(crate) fn unpark(&self) {
        self.signal(|signals| signals.has_permit = true);
    }

    pub(crate) fn park(&self, time: Option<Duration>) {
        let status = if time.is_some() { Status::TimedParked } else { Status::Parked };
        self.blocking_as(status, None, || {
            self.await_signal(time, |it| std::mem::take(&mut it.has_permit))
        });
    }

    pub(crate) fn sleep(&self, time: Duration) -> Result {
        self.blocking_as(Status::Sleeping, None, || self.await_signal(Some(time), |_| false));
        self.check_interrupt(Some("sleep interrupted"))
    }
}
