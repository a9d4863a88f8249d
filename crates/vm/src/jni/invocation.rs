//! The invocation interface: the `JavaVM`, through which native code attaches its own threads.

use std::sync::Arc;

use super::{ERROR, Handle, OK, is_supported_version};
use crate::native::{Entry, Parameter, Utf};
use crate::prelude::*;

const DETACHED: i32 = -2;
const BAD_VERSION: i32 = -3;
const EXISTS: i32 = -5;

#[repr(C)]
pub(super) struct InvokeInterface {
    reserved: [usize; 3],
    functions: [Entry; 5],
}

type JavaVm = &'static &'static InvokeInterface;

static JAVA_VM: &InvokeInterface = &InvokeInterface {
    reserved: [0; 3],
    functions: [
        Entry(destroy as _),
        Entry(attach::<false> as _),
        Entry(detach as _),
        Entry(get_env as _),
        Entry(attach::<true> as _),
    ],
};

pub(super) fn get_java_vm(_: &Thread, into: *mut JavaVm) -> i32 {
    // SAFETY: native code passes room for it.
    unsafe { into.write(&JAVA_VM) };
    OK
}

/// Only the launcher ends the machine.
extern "C" fn destroy(_: JavaVm) -> i32 {
    ERROR
}

#[repr(C)]
struct AttachArguments {
    version: i32,
    name: Value,
    group: Handle,
}

extern "C" fn attach<const DAEMON: bool>(
    _: JavaVm,
    env: *mut *const Thread,
    arguments: Option<&AttachArguments>,
) -> i32 {
    let Some(thread) = Thread::current().or_else(|| attach_new(arguments, DAEMON)) else {
        return ERROR;
    };
    // SAFETY: native code passes room for it. The thread lives until it is detached.
    unsafe { env.write(Arc::as_ptr(&thread)) };
    OK
}

fn attach_new(arguments: Option<&AttachArguments>, is_daemon: bool) -> Option<Arc<Thread>> {
    let thread = Thread::attach().ok()?;
    let arguments = arguments.filter(|it| is_supported_version(it.version));
    let joined = thread.running(|| {
        let name = Option::<Utf>::convert(&thread, arguments.map_or(Value::NULL, |it| it.name))?;
        let name = name.map(|name| Str::from_modified_utf8(&thread, name.0)).transpose()?;
        let group = arguments.and_then(|it| it.group.object(&thread));
        thread.join_group(group.or(vm().threads.main_group()), name, is_daemon)
    });
    joined.inspect_err(|_| thread.detach()).ok().map(|()| thread)
}

extern "C" fn detach(_: JavaVm) -> i32 {
    match Thread::current() {
        Some(thread) if thread.frames().next().is_some() => return ERROR,
        Some(thread) => thread.detach(),
        None => {}
    }
    OK
}

extern "C" fn get_env(_: JavaVm, env: *mut *const Thread, version: i32) -> i32 {
    let (thread, status) = match Thread::current() {
        None => (std::ptr::null(), DETACHED),
        Some(_) if !is_supported_version(version) => (std::ptr::null(), BAD_VERSION),
        Some(thread) => (Arc::as_ptr(&thread), OK),
    };
    // SAFETY: native code passes room for it.
    unsafe { env.write(thread) };
    status
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetCreatedJavaVMs(into: *mut JavaVm, room: i32, count: Option<&mut i32>) -> i32 {
    count.into_iter().for_each(|count| *count = 1);
    if room > 0 {
        // SAFETY: native code passes that much room.
        unsafe { into.write(&JAVA_VM) };
    }
    OK
}

#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM() -> i32 {
    EXISTS
}
