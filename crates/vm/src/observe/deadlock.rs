//! Deadlocks among initializers and monitors, and thread dumps that show both kinds of wait.

use std::sync::Arc;

use parking_lot::Mutex;

use super::printable;
use crate::class::Role;
use crate::machine::{print, print_error};
use crate::prelude::*;
use crate::thread::{Awaited, find_deadlocks};

/// A thread is about to wait. If that closes a cycle, it is the one to say so.
pub(crate) fn report_any_deadlock(thread: &Thread) {
    /// Each by its threads' hash codes. An interrupt may break a cycle that has a `join`.
    static REPORTED: Mutex<Vec<Vec<i32>>> = Mutex::new(Vec::new());
    let next = |waiter: &Thread| waiter.awaited()?.holder().filter(|holder| holder.id != waiter.id);
    // Others are running, so this is only a suspicion.
    let mut chain =
        std::iter::successors(next(thread), |holder| next(holder)).take(vm().threads.peak_count());
    if !chain.any(|holder| holder.id == thread.id) {
        return;
    }
    let report = vm().threads.stop_the_world(thread, |threads| {
        let (mut reported, mut report) = (REPORTED.lock(), String::new());
        for cycle in deadlocks(threads) {
            let identity = cycle.iter().filter_map(|it| Some(it.peer()?.identity_hash())).collect();
            if !reported.contains(&identity) {
                reported.push(identity);
                report += &format!("deadlock: {} threads each wait for the next\n", cycle.len());
                report.extend(cycle.iter().map(describe));
            }
        }
        report
    });
    if !report.is_empty() {
        print_error(format_args!("{report}"));
    }
}

/// A program may mean to end a `join` by an interrupt, but hardly one that holds up an initializer.
fn deadlocks(threads: &[Arc<Thread>]) -> impl Iterator<Item = Vec<Arc<Thread>>> {
    let is_lasting = |cycle: &Vec<(Arc<Thread>, Awaited)>| {
        cycle.iter().any(|it| matches!(it.1, Awaited::Initialization(_)))
            || cycle.iter().all(|it| matches!(it.1, Awaited::Lock(_)))
    };
    let cycles = find_deadlocks(threads).into_iter().filter(is_lasting);
    cycles.map(|cycle| cycle.into_iter().map(|(waiter, _)| waiter).collect())
}

/// For `SIGQUIT`.
pub(crate) fn dump_threads(thread: &Thread) {
    let dump = vm().threads.stop_the_world(thread, |threads| {
        let deadlocks = deadlocks(threads).map(|cycle| {
            let names: Vec<_> = cycle.iter().map(|it| format!("\"{}\"", it.name())).collect();
            format!("\ndeadlock: {}\n", printable(&names.join(", ")))
        });
        threads.iter().map(describe).chain(deadlocks).collect::<String>()
    });
    print(format_args!("Full thread dump parentage:\n{dump}"));
}

fn describe(thread: &Arc<Thread>) -> String {
    let awaited = thread.awaited();
    let holder = awaited.and_then(Awaited::holder).map(|it| format!(" for \"{}\"", it.name()));
    let holder = holder.unwrap_or_default();
    let wait = match awaited {
        Some(Awaited::Initialization(class)) => format!(" waits{holder} to initialize {class}"),
        Some(Awaited::Lock(object)) => format!(" waits{holder} to unlock {}", lock_name(object)),
        Some(Awaited::End(_)) => format!(" waits{holder} to end"),
        Some(Awaited::Notification(object)) => {
            format!(" waits for a notification on {}", lock_name(object))
        }
        None => String::new(),
    };
    let daemon = if thread.peer().is_some_and(jdk::is_daemon) { " daemon" } else { "" };
    let heading = printable(&format!("\"{}\"{daemon}{wait}", thread.name()));
    let classes = vm().registry.classes().into_iter();
    let initializing = classes.filter(|it| it.lifecycle.initializer() == thread.id);
    let frames = thread.frames().filter(|frame| !frame.is_hidden());
    let lines = (initializing.map(|class| format!("- is initializing {class}")))
        .chain(frames.map(|frame| format!("at {frame}")));
    let lines: String = lines.map(|line| format!("\t{}\n", printable(&line))).collect();
    format!("\n{heading}\n{lines}")
}

fn lock_name(object: Object) -> String {
    match object.class().role {
        Role::Loader => format!("the loader {}", Loader::of(Some(object))),
        Role::Mirror => format!("the class {}", Class::of_mirror(object)),
        _ => format!("{}@{:x}", object.class(), object.identity_hash()),
    }
}
