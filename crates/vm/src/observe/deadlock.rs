//! Deadlocks among initializers and monitors, and thread dumps that show both kinds of wait.

use std::fmt::Write;
use std::sync::Arc;

use parking_lot::Mutex;

use super::printable;
use crate::class::Role;
use crate::machine::{print, print_error};
use crate::prelude::*;
use crate::thread::{Awaited, find_deadlocks};

/// A thread is about to wait. If that closes a cycle, it is the one to say so.
pub(crate) fn report_any_deadlock(thread: &Thread) {
    /// By the lowest id in each. A deadlocked thread never gives its id up.
    static REPORTED: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    let next = |waiter: &Thread| waiter.awaited()?.holder().filter(|holder| holder.id != waiter.id);
    // Others are running, so this is only a suspicion.
    let mut chain =
        std::iter::successors(next(thread), |holder| next(holder)).take(vm().threads.peak_count());
    if !chain.any(|holder| holder.id == thread.id) {
        return;
    }
    let report = vm().threads.stop_the_world(thread, |threads| {
        let (mut reported, mut report) = (REPORTED.lock(), String::new());
        for cycle in find_deadlocks(threads) {
            if !reported.contains(&cycle[0].0.id) {
                reported.push(cycle[0].0.id);
                let _ = writeln!(
                    report,
                    "deadlock: {} threads each wait for the next, for ever",
                    cycle.len()
                );
                cycle.iter().for_each(|(waiter, _)| report += &describe(waiter));
            }
        }
        report
    });
    if !report.is_empty() {
        print_error(format_args!("{}", printable(&report)));
    }
}

/// For `SIGQUIT`.
pub(crate) fn dump_threads(thread: &Thread) {
    let dump = vm().threads.stop_the_world(thread, |threads| {
        let deadlocks = find_deadlocks(threads).into_iter().map(|cycle| {
            let names: Vec<_> =
                cycle.iter().map(|(waiter, _)| format!("\"{}\"", waiter.name())).collect();
            format!("\ndeadlock: {}\n", names.join(", "))
        });
        threads.iter().map(describe).chain(deadlocks).collect::<String>()
    });
    print(format_args!("Full thread dump parentage:\n{}", printable(&dump)));
}

fn describe(thread: &Arc<Thread>) -> String {
    let awaited = thread.awaited();
    let holder = awaited.and_then(Awaited::holder).map(|it| it.name()).unwrap_or_default();
    let is_daemon = thread.peer().is_some_and(jdk::is_daemon);
    let mut text = format!("\n\"{}\"{}", thread.name(), if is_daemon { " daemon" } else { "" });
    let _ = match awaited {
        Some(Awaited::Initialization(class)) => {
            write!(text, " waits for \"{holder}\" to initialize {class}")
        }
        Some(Awaited::Lock(object)) => {
            write!(text, " waits for \"{holder}\" to unlock {}", lock_name(object))
        }
        Some(Awaited::Notification(object)) => {
            write!(text, " waits for a notification on {}", lock_name(object))
        }
        None => Ok(()),
    };
    text.push('\n');
    for class in
        vm().registry.classes().into_iter().filter(|it| it.lifecycle.initializer() == thread.id)
    {
        let _ = writeln!(text, "\t- is initializing {class}");
    }
    for frame in thread.frames().filter(|frame| !frame.is_hidden()) {
        let _ = writeln!(text, "\tat {frame}");
    }
    text
}

fn lock_name(object: Object) -> String {
    match object.class().role {
        Role::Loader => format!("the loader {}", Loader::of(Some(object))),
        Role::Mirror => format!("the class {}", Class::of_mirror(object)),
        _ => format!("{}@{:x}", object.class(), object.identity_hash()),
    }
}
