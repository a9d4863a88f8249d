//! The table through which libmanagement serves `java.lang.management`.

use std::time::Duration;

use super::system::nanos_since_epoch;
use crate::native::{Entry, Ignored, entry};
use crate::prelude::*;
use crate::thread::{Awaited, find_deadlocks};

const VERSION: i32 = 0x2003_0000;

macro_rules! unsupported {
    ($what:literal) => {
        entry(|thread: &Thread| Err::<i64, _>(thread.unsupported($what)))
    };
}

const RESERVED: Entry = Entry(std::ptr::null());
const POOLS: Entry = unsupported!("memory pools");
const ALLOCATION: Entry = unsupported!("measuring a thread's allocation");
const TIME: Entry = unsupported!("measuring a thread's processor time");
const FLAGS: Entry = unsupported!("HotSpot's flags");
const COLLECTIONS: Entry = unsupported!("statistics of collections");
const COMMANDS: Entry = unsupported!("diagnostic commands");

/// In the order of `jmm.h`.
static FUNCTIONS: [Entry; 40] = [
    RESERVED,
    RESERVED,
    entry(|_: &Thread| VERSION),
    entry(optional_support),
    entry(thread_info),
    entry(|thread: &Thread| thread.array_of::<Object>(jdk::memory_pool::CLASS.get(thread)?, &[])),
    entry(|thread: &Thread| {
        thread.array_of::<Object>(jdk::memory_manager::CLASS.get(thread)?, &[])
    }),
    POOLS,
    POOLS,
    ALLOCATION,
    ALLOCATION,
    entry(memory_usage),
    entry(long_attribute),
    entry(|_: &Thread, attribute: i32| attribute == VERBOSE_CLASS && vm().launch.verbose_class),
    unsupported!("switching logs and measurements while running"),
    unsupported!("HotSpot's counters"),
    entry(monitor_deadlocks),
    TIME,
    FLAGS,
    FLAGS,
    TIME,
    entry(|_: &Thread| vm().threads.reset_peak()),
    POOLS,
    POOLS,
    POOLS,
    COLLECTIONS,
    COLLECTIONS,
    TIME,
    TIME,
    unsupported!("heap dumps"),
    entry(monitor_deadlocks),
    FLAGS,
    ALLOCATION,
    entry(dump_threads),
    COLLECTIONS,
    COMMANDS,
    COMMANDS,
    COMMANDS,
    COMMANDS,
    COMMANDS,
];

const VERBOSE_CLASS: i32 = 22;

#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement(version: i32) -> Option<&'static [Entry; 40]> {
    (version == VERSION).then_some(&FUNCTIONS)
}

/// None of it, so the library refuses those calls itself.
fn optional_support(_: &Thread, flags: *mut u32) -> i32 {
    // SAFETY: libmanagement passes a structure of 32 bits.
    unsafe { flags.write(0) };
    0
}

fn long_attribute(thread: &Thread, _: Ignored, attribute: i32) -> Result<i64> {
    let (threads, uptime) = (&vm().threads, vm().collector.uptime());
    let peers = || threads.all().into_iter().filter_map(|thread| thread.peer());
    let millis = |time: Duration| time.as_millis() as usize;
    let value = match attribute {
        1 => vm().registry.loaded_count(),
        2 => vm().registry.unloaded_count(),
        3 => threads.started_count(),
        4 => peers().count(),
        5 => threads.peak_count(),
        6 => peers().filter(|&peer| jdk::thread::DAEMON.get(peer).is_true()).count(),
        7 => (nanos_since_epoch() / 1_000_000) as usize - millis(uptime),
        11 => millis(uptime),
        201 => std::process::id() as usize,
        _ => return Err(thread.unsupported("HotSpot's counters")),
    };
    Ok(value as i64)
}

/// Outside the heap nothing is measured, which the library lets us say with -1 and 0.
fn memory_usage(thread: &Thread, is_heap: bool) -> Result<Object> {
    let heap = &vm().heap;
    let [used, committed, maximum] =
        [heap.used(), heap.capacity(), heap.maximum()].map(|it| it as i64);
    let committed = committed.max(used);
    let figures =
        if is_heap { [-1, used, committed, maximum.max(committed)] } else { [-1, 0, 0, -1] };
    thread.construct(jdk::memory_usage::CLASS.get(thread)?, "(JJJJ)V", &figures.map(Value))
}

fn monitor_deadlocks(thread: &Thread) -> Result<Option<Array>> {
    let cycles = vm().threads.stop_the_world(thread, find_deadlocks);
    let on_monitors =
        cycles.iter().filter(|cycle| cycle.iter().all(|it| matches!(it.1, Awaited::Lock(_))));
    let peers: Vec<_> =
        on_monitors.flatten().filter_map(|(it, _)| thread.root(it.peer())).collect();
    (!peers.is_empty())
        .then(|| thread.array_of(jdk::thread::CLASS.get(thread)?, &peers))
        .transpose()
}

fn thread_info(thread: &Thread, ids: Array, depth: i32, into: Array) -> Result<i32> {
    let infos = dump_threads(thread, Some(ids), false, false, depth)?;
    infos.copy_to(0, into, 0, infos.length().min(into.length()));
    Ok(0)
}

fn dump_threads(
    thread: &Thread,
    ids: Option<Array>,
    _monitors: bool,
    _synchronizers: bool,
    depth: i32,
) -> Result<Array> {
    let all: Vec<_> = vm().threads.all().iter().filter_map(|it| thread.root(it.peer())).collect();
    let with_id = |id: Value| all.iter().copied().find(|&peer| jdk::thread::ID.get(peer) == id);
    let peers: Vec<_> = match ids {
        Some(ids) => (0..ids.length()).map(|place| with_id(ids.get(place))).collect(),
        None => all.iter().copied().map(Some).collect(),
    };
    let describe = |(peer, stack): (&Option<Object>, Option<Vec<_>>)| {
        let (Some(other), Some(mut stack)) = (peer.and_then(|it| vm().threads.of_peer(it)), stack)
        else {
            return Ok(None);
        };
        stack.truncate(depth as usize);
        let lock = thread.root(other.awaited().and_then(Awaited::object));
        let owner = thread.root(lock.and_then(|it| vm().monitors.owner_of(it)?.peer()));
        let status = peer.map(|it| jdk::thread::STATUS.get(it));
        let [blocked, waited] = other.wait_counts();
        let arguments = values![
            *peer,
            status,
            lock,
            owner,
            blocked,
            -1i64,
            waited,
            -1i64,
            thread.stack_trace(&stack)?
        ];
        let descriptor = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V";
        thread.construct(jdk::thread_info::CLASS.get(thread)?, descriptor, arguments).map(Some)
    };
    thread
        .collect(&jdk::thread_info::CLASS, peers.iter().zip(thread.stacks_of(&peers)).map(describe))
}
