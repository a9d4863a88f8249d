//! `Object`, `System`, `Runtime` and `Reference`.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::memory::SoftPolicy;
use crate::native::{Ignored, export, refuse};
use crate::prelude::*;

export! {
    JVM_IHashCode => |_: &Thread, object: Option<Object>| object.map(Object::identity_hash),
    JVM_InternString => |thread: &Thread, string: Str| string.intern(thread),
    JVM_ArrayCopy => |thread: &Thread, _: Ignored, source: Object, from: i32, target: Object, to: i32, count: i32| {
        Array::copy(thread, source, from, target, to, count)
    },
    JVM_CurrentTimeMillis => |_: &Thread| nanos_since_epoch().div_euclid(1_000_000) as i64,
    JVM_GetNanoTimeAdjustment => nano_adjustment,
    JVM_GetProperties => properties,
    JVM_GetVmArguments => |_: &Thread| vm().launch.vm_arguments.clone(),
    JVM_GetTemporaryDirectory => |_: &Thread| "/tmp".to_owned(),
    JVM_IsFinalizationEnabled => |_: &Thread| true,
    // Only Flight Recorder would want to know.
    JVM_ReportFinalizationComplete => |_: &Thread| (),

    JVM_GetAndClearReferencePendingList => |thread: &Thread| vm().collector.take_pending_references(thread),
    JVM_HasReferencePendingList => |_: &Thread| vm().collector.has_pending_references(),
    JVM_WaitForReferencePendingList => |thread: &Thread| vm().collector.await_pending_references(thread),
    JVM_ReferenceRefersTo => refers_to,
    JVM_PhantomReferenceRefersTo => refers_to,
    JVM_ReferenceClear => |_: &Thread, reference: Object| jdk::reference::REFERENT.set(reference, Value::NULL),

    // There is no archive of shared classes: nothing comes from one, and nothing can go in.
    JVM_IsCDSDumpingEnabled => |_: &Thread| false,
    JVM_IsSharingEnabled => |_: &Thread| false,
    JVM_IsDumpingClassList => |_: &Thread| false,
    JVM_InitializeFromArchive => |_: &Thread| (),
    JVM_LookupLambdaProxyClassFromArchive => |_: &Thread| None::<Class>,
    JVM_NeedsClassInitBarrierForCDS => |_: &Thread| false,
}

refuse! {
    "agents": JVM_InitAgentProperties;
    "class data sharing": JVM_RegisterLambdaProxyClassForArchiving, JVM_DefineArchivedModules,
        JVM_LogLambdaFormInvoker, JVM_DumpClassListToFile, JVM_DumpDynamicArchive;
}

#[unsafe(no_mangle)]
extern "C" fn JVM_GetCDSConfigStatus() -> i32 {
    0
}

/// Zero tells the library that no archive is being made.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetRandomSeedForDumping() -> i64 {
    0
}

pub(crate) fn refers_to(_: &Thread, reference: Object, object: Option<Object>) -> bool {
    jdk::reference::REFERENT.get(reference).object() == object
}

pub(super) fn nanos_since_epoch() -> i128 {
    match SystemTime::now().duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    }
}

/// The nanoseconds since `seconds`, or -1 if that is 2^32 seconds away or more.
fn nano_adjustment(_: &Thread, _: Ignored, seconds: i64) -> i64 {
    const NANOS: i128 = 1_000_000_000;
    let adjustment = nanos_since_epoch() - i128::from(seconds) * NANOS;
    if adjustment.abs() < NANOS << 32 { adjustment as i64 } else { -1 }
}

/// libnet calls this with no `JNIEnv`.
#[unsafe(no_mangle)]
extern "C" fn JVM_NanoTime() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it fills in the structure.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

fn properties(_: &Thread) -> Vec<String> {
    let pair = |(name, value): (String, std::ffi::OsString)| [name, value.to_string_lossy().into()];
    jdk::system_properties().into_iter().flat_map(pair).collect()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_GC() {
    if let Some(thread) = Thread::current() {
        thread.running(|| vm().collector.collect(&thread, SoftPolicy::KeepRecent, None));
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_MaxObjectInspectionAge() -> i64 {
    vm().collector.time_since_last().as_millis() as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_TotalMemory() -> i64 {
    vm().heap.capacity() as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_FreeMemory() -> i64 {
    vm().heap.capacity().saturating_sub(vm().heap.used()) as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_MaxMemory() -> i64 {
    vm().heap.maximum() as i64
}
