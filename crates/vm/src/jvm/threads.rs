//! `java.lang.Thread`.

use std::time::Duration;

use crate::native::{Ignored, export};
use crate::prelude::*;

export! {
    JVM_StartThread => Thread::start,
    JVM_CurrentThread => Thread::peer,
    JVM_GetAllThreads => |thread: &Thread| {
        let peers = vm().threads.all().into_iter().filter_map(|it| thread.root(it.peer()));
        thread.collect(&jdk::thread::CLASS, peers.map(Ok))
    },
    JVM_IsThreadAlive => |_: &Thread, peer: Object| vm().threads.of_peer(peer).is_some(),
    JVM_Yield => |thread: &Thread| thread.blocking(std::thread::yield_now),
    JVM_Sleep => |thread: &Thread, _: Ignored, millis: i64| thread.sleep(duration(thread, millis)?),
    JVM_Interrupt => |_: &Thread, peer: Object| vm().threads.of_peer(peer).map(|it| it.unpark()),
    JVM_HoldsLock => |thread: &Thread, _: Ignored, object: Object| thread.holds_lock(object),
    // As on HotSpot by default, a priority is only a field.
    JVM_SetThreadPriority => |_: &Thread, peer: Object, priority: i32| jdk::thread::PRIORITY.set(peer, priority),
    JVM_SetNativeThreadName => set_native_name,
    JVM_StopThread => |thread: &Thread| Err::<(), _>(thread.unsupported("Thread.stop")),
    JVM_SuspendThread => |thread: &Thread| Err::<(), _>(thread.unsupported("Thread.suspend")),
    JVM_ResumeThread => |thread: &Thread| Err::<(), _>(thread.unsupported("Thread.resume")),
}

pub(crate) fn duration(thread: &Thread, millis: i64) -> Result<Duration> {
    match u64::try_from(millis) {
        Ok(millis) => Ok(Duration::from_millis(millis)),
        Err(_) => throw!(thread, IllegalArgumentException, "timeout value is negative"),
    }
}

fn set_native_name(thread: &Thread, peer: Object, name: Str) {
    if thread.peer() == Some(peer) {
        let name = [name.to_modified_utf8(), vec![0]].concat();
        // SAFETY: the name is terminated, and the kernel reads only what it has room for.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
}
