//! A bound on the work of one check.
//!
//! Many steps cost the product of two sizes, such as the methods of a class times its subclasses.
//! Real programs keep those products small, and a file can be built not to. So whatever walks a
//! hierarchy, scans a table or keeps memory pays here, in steps of a nanosecond or two.
//!
//! Past the limit the work is abandoned by unwinding, which spares every rule a way to give up.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicI64, Ordering};

use parentage_program::SourceId;

/// What a byte costs that is kept until the check ends, so that the steps bound memory too.
const STEPS_PER_KEPT_BYTE: usize = 3;

/// How many steps a thread takes before it touches the count that all threads share.
const BATCH: usize = 1 << 16;

thread_local!(static UNCOUNTED: Cell<usize> = const { Cell::new(0) });

pub(crate) struct Meter {
    steps_left: AtomicI64,
}

/// The limit was passed while working on a class of this source.
pub(crate) struct Exhausted(pub SourceId);

impl Meter {
    pub(crate) fn new(steps: u64) -> Self {
        Self { steps_left: AtomicI64::new(steps as i64) }
    }

    /// Everything that spends must be inside this, on whatever thread.
    pub(crate) fn run<T>(work: impl FnOnce() -> T) -> Result<T, Exhausted> {
        catch_unwind(AssertUnwindSafe(work))
            .map_err(|payload| *payload.downcast().unwrap_or_else(|other| resume_unwind(other)))
    }

    pub(crate) fn account(&self, source: SourceId) -> Account<'_> {
        Account { meter: self, source }
    }
}

/// Spends on behalf of one source.
#[derive(Clone, Copy)]
pub(crate) struct Account<'w> {
    meter: &'w Meter,
    pub source: SourceId,
}

impl Account<'_> {
    #[inline]
    pub(crate) fn spend(&self, steps: usize) {
        UNCOUNTED.set(UNCOUNTED.get() + steps);
        if UNCOUNTED.get() > BATCH {
            self.settle();
        }
    }

    #[inline]
    pub(crate) fn keep(&self, bytes: usize) {
        self.spend(bytes * STEPS_PER_KEPT_BYTE);
    }

    #[cold]
    fn settle(&self) {
        let steps = UNCOUNTED.take() as i64;
        if self.meter.steps_left.fetch_sub(steps, Ordering::Relaxed) < steps {
            resume_unwind(Box::new(Exhausted(self.source)));
        }
    }
}
