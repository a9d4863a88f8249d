//! Showing why: the trace, deadlocks, leaks and the record of loaders. The rest of the machine
//! only reports what happens, and with no option given each report is one test of `observer`.

mod cause;
mod deadlock;
mod leaks;
mod record;
mod requests;
mod trace;

use std::io;
use std::path::PathBuf;

use parentage_base::Declaration;
use parentage_program::Diagnostics;

pub(crate) use deadlock::{dump_threads, report_any_deadlock};

use crate::machine::print_error;
use crate::prelude::*;
use cause::{Stage, Step};
use record::Journal;
use requests::Request;
use trace::{Event, Trace};

pub(crate) struct Observer {
    trace: Option<Trace>,
    journal: Journal,
}

/// What is known of one thread's work.
#[derive(Default)]
pub(crate) struct Observed {
    /// The stages that it is in, outermost first.
    steps: Vec<Step>,
    requests: Vec<Request>,
}

impl Observer {
    /// `None` if no option asks for one. The error has the file that cannot be written.
    pub(crate) fn new(options: &Diagnostics) -> Result<Option<Self>, (PathBuf, io::Error)> {
        if let Some(file) = &options.record_file {
            record::ensure_writable(file).map_err(|error| (file.clone(), error))?;
        }
        let trace = Trace::new(options)?;
        let is_needed = trace.is_some() || options.reports_leaks || options.record_file.is_some();
        Ok(is_needed.then(|| Self { trace, journal: Journal::default() }))
    }
}

#[inline]
fn observer() -> Option<&'static Observer> {
    vm().observer.as_ref()
}

#[inline]
fn trace() -> Option<&'static Trace> {
    observer()?.trace.as_ref()
}

/// A loader has looked among its loaded classes, as each does first when it is asked.
#[inline]
pub(crate) fn asked(thread: &Thread, loader: Loader, name: &[u8]) {
    if observer().is_some() {
        requests::note(thread, loader, name);
    }
}

/// The machine asks a loader for a class.
#[inline]
pub(crate) fn asking<T>(
    thread: &Thread,
    loader: Loader,
    name: &[u8],
    ask: impl FnOnce() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let Some(observer) = observer() else { return ask() };
    let is_outermost = requests::open(thread, loader, name);
    let found = ask();
    let request = is_outermost.then(|| requests::take(thread, name)).flatten();
    let is_absent = found
        .as_ref()
        .map_or_else(|it| it.is(&jdk::class_not_found_exception::CLASS), Option::is_none);
    if let Some((trace, request)) = observer.trace.as_ref().zip(request.filter(|_| is_absent)) {
        let details = format!("is not found, after asking {}", request.route());
        let event = Event {
            stage: "load",
            class: name,
            is_of_jdk: loader.is_privileged(),
            details,
            cause: request.cause,
        };
        trace.instant(thread, event);
    }
    found
}

/// A loader defines a class: its supertypes are loaded.
#[inline]
pub(crate) fn defining<T>(
    thread: &Thread,
    loader: Loader,
    class: &Declaration,
    source: &str,
    define: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Some(observer) = observer() else { return define() };
    let request = requests::take(thread, class.name());
    observer.journal.note(loader, class.name(), source, request.as_ref());
    let Some(trace) = &observer.trace else { return define() };
    let route =
        request.as_ref().map(|it| format!(", after asking {}", it.route())).unwrap_or_default();
    let cause = request.map_or_else(|| cause::of(thread, class.name()), |it| it.cause);
    let (name, is_of_jdk) = (class.name(), loader.is_privileged() || source.starts_with("jrt:"));
    let event = Event {
        stage: "load",
        class: name,
        is_of_jdk,
        details: format!("by {loader} from {source}{route}"),
        cause,
    };
    let stage = Stage::Load { superclass: class.superclass().map(Name::from) };
    trace.span(thread, event, stage, define)
}

#[inline]
pub(crate) fn prepared(thread: &Thread, class: Class) {
    if let Some(trace) = trace() {
        trace.instant(thread, Event::about("prepare", class, String::new()));
    }
}

#[inline]
pub(crate) fn verifying(thread: &Thread, class: Class, verify: impl FnOnce() -> Result) -> Result {
    let Some(trace) = trace() else { return verify() };
    trace.span(
        thread,
        Event::about("verify", class, cause::of(thread, class.name())),
        Stage::Verify(None),
        verify,
    )
}

/// The verifier is about to load a class for this place in the class that it is verifying.
#[inline]
pub(crate) fn verifier_reached(thread: &Thread, class: Class, method: u32, pc: Option<u32>) {
    if trace().is_some()
        && let Some(Step { stage: Stage::Verify(place), .. }) =
            thread.observed.borrow_mut().steps.last_mut()
    {
        *place = class.method(method).map(|method| (method, pc));
    }
}

#[inline]
pub(crate) fn initializing(
    thread: &Thread,
    class: Class,
    initialize: impl FnOnce() -> Result,
) -> Result {
    let Some(trace) = trace() else { return initialize() };
    let stage = Stage::Initialize { superclass: class.superclass.map(|it| it.name().into()) };
    trace.span(
        thread,
        Event::about("initialize", class, cause::of(thread, class.name())),
        stage,
        initialize,
    )
}

/// A reference in `from` has resolved to a class.
#[inline]
pub(crate) fn resolved(thread: &Thread, from: Class, class: Class) {
    if let Some(trace) = trace().filter(|it| class != from && it.is_first_resolution(from, class)) {
        let event = Event::about("resolve", class, cause::of(thread, class.name()));
        trace
            .instant(thread, Event { details: format!("of {} for {from}", class.loader), ..event });
    }
}

/// The world is stopped, and the class is dead.
pub(crate) fn unloading(thread: &Thread, class: Class) {
    if let Some(trace) = trace() {
        let cause =
            format!("{} is unreachable", if class.traits.is_hidden { "it" } else { "its loader" });
        trace.instant(thread, Event::about("unload", class, cause));
    }
}

/// The program is ending, and its shutdown hooks have yet to run.
pub(crate) fn before_shutdown(thread: &Thread) {
    let Some(observer) = observer().filter(|it| it.journal.close()) else { return };
    report_leaks(thread);
    if let Some(file) = &vm().launch.diagnostics.record_file
        && let Err(error) = record::write(thread, &observer.journal, file)
    {
        print_error(format_args!("error: cannot write {}: {error}", file.display()));
    }
}

pub(crate) fn report_leaks(thread: &Thread) {
    if let Some(observer) = observer().filter(|_| vm().launch.diagnostics.reports_leaks) {
        leaks::report(thread, &observer.journal);
    }
}

/// The process is about to exit.
pub(crate) fn finish() {
    trace().into_iter().for_each(Trace::finish);
}

/// A name from the program, made safe to print.
fn printable(text: &str) -> String {
    text.chars()
        .flat_map(|it| {
            if it.is_control() && !matches!(it, '\n' | '\t') {
                it.escape_default().collect()
            } else {
                vec![it]
            }
        })
        .collect()
}
