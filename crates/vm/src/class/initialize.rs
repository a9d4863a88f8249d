//! Initialization, step by step as JVMS 5.5 has it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parentage_link::initialize::{lookup_initializer, prerequisites};
use parking_lot::{Condvar, Mutex};

use crate::prelude::*;
use crate::thread::Awaited;

#[derive(Default)]
pub(crate) struct Lifecycle {
    is_linked: AtomicBool,
    is_initialized: AtomicBool,
    /// The id of the thread that is initializing the class, or 0. It changes under `lock`.
    initializer: AtomicU32,
    /// Set once the class is erroneous, to what later errors give as their cause.
    pub failure: OnceLock<Option<Thrown>>,
    lock: Mutex<()>,
    finished: Condvar,
}

impl Lifecycle {
    /// Arrays and primitives have no file, and are born initialized.
    pub(super) fn new(has_file: bool) -> Self {
        Self {
            is_linked: (!has_file).into(),
            is_initialized: (!has_file).into(),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn is_linked(&self) -> bool {
        self.is_linked.load(Acquire)
    }

    pub(super) fn set_linked(&self) {
        self.is_linked.store(true, Release);
    }

    #[inline]
    pub(crate) fn is_initialized(&self) -> bool {
        self.is_initialized.load(Acquire)
    }

    pub(crate) fn initializer(&self) -> u32 {
        self.initializer.load(Relaxed)
    }

    /// Steps 1 to 6. Returns whether it falls to this thread to initialize the class.
    fn claim(&self, thread: &Thread, class: Class) -> bool {
        thread.blocking_for(Some(Awaited::Initialization(class)), || {
            let mut lock = self.lock.lock();
            self.finished.wait_while(&mut lock, |()| self.initializer.load(Relaxed) != 0);
            let is_due = !self.is_initialized() && self.failure.get().is_none();
            self.initializer.store(if is_due { thread.id } else { 0 }, Relaxed);
            is_due
        })
    }

    fn finish(&self, outcome: Result<(), Option<Thrown>>) {
        let _lock = self.lock.lock();
        match outcome {
            Ok(()) => self.is_initialized.store(true, Release),
            Err(cause) => _ = self.failure.set(cause),
        }
        self.initializer.store(0, Relaxed);
        self.finished.notify_all();
    }
}

impl Class {
    /// On return the class is initialized, or this thread is further up in doing so.
    #[inline]
    pub(crate) fn initialize(self, thread: &Thread) -> Result {
        if self.lifecycle.is_initialized() { Ok(()) } else { self.initialize_now(thread) }
    }

    fn initialize_now(self, thread: &Thread) -> Result {
        let lifecycle = &self.lifecycle;
        if lifecycle.initializer() == thread.id {
            return Ok(());
        }
        self.link(thread)?;
        thread.check_native_stack()?;
        if !lifecycle.claim(thread, self) {
            let Some(&cause) = lifecycle.failure.get() else { return Ok(()) };
            let message = if self.dex.is_some() {
                self.to_string()
            } else {
                format!("Could not initialize class {self}")
            };
            return Err(thread
                .error("java/lang/NoClassDefFoundError", Some(&message))
                .caused_by(cause));
        }
        let outcome = crate::observe::initializing(thread, self, || {
            self.assign_constants(thread)?;
            prerequisites(self)
                .into_iter()
                .try_for_each(|supertype| supertype.initialize(thread))?;
            let initializer = lookup_initializer(self).filter(|it| it.flags().is_static());
            initializer.map_or(Ok(()), |it| thread.call(it.into(), &[]).map(drop))
        });
        lifecycle.finish(outcome.map_err(|thrown| summary_of(thread, thrown)));
        outcome.map_err(|thrown| match thrown.is(&jdk::error::CLASS) {
            true => thrown,
            false => thread.wrapped("java/lang/ExceptionInInitializerError", thrown),
        })
    }

    /// Gives each static field its `ConstantValue` (step 6).
    fn assign_constants(self, thread: &Thread) -> Result {
        if let Some(dex) = self.dex() {
            return dex.assign_static_values(thread, self);
        }
        for field in self.declared_fields() {
            if let Some(index) = field.info().and_then(|info| info.constant_value) {
                field.set(self.mirror, self.resolve_constant(thread, index)?.1);
            }
        }
        Ok(())
    }
}

/// An error with the text and the stack of `thrown`, which keeps none of its objects alive.
fn summary_of(thread: &Thread, thrown: Thrown) -> Option<Thrown> {
    if jdk::release().is_classic() {
        return None;
    }
    let name = thread.name();
    let message = format!("Exception {} [in thread \"{name}\"]", thrown.describe(thread));
    let summary = thread.error("java/lang/ExceptionInInitializerError", Some(&message));
    if summary.0.class().name() != b"java/lang/ExceptionInInitializerError" {
        return None;
    }
    for field in [&jdk::throwable::BACKTRACE, &jdk::throwable::DEPTH] {
        field.set(summary.0, field.get(thrown.0));
    }
    Some(summary)
}
