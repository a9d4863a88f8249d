//! Brings up the JDK's library on the first thread.

use crate::prelude::*;

/// Returns false if the library has said why it cannot start.
pub(crate) fn start_library(thread: &Thread) -> Result<bool> {
    Class::create_first_classes(thread)?;
    for class in [&jdk::stack_overflow_error::CLASS, &jdk::soft_reference::CLASS] {
        class.get(thread)?;
    }
    let last_resort = thread.allocate(jdk::out_of_memory_error::CLASS.get(thread)?)?;
    jdk::throwable::MESSAGE.set(last_resort, Str::new(thread, "Java heap space")?);
    vm().last_resort.get_or_init(|| last_resort);
    vm().collector.enable();

    for class in [&jdk::string::CLASS, &jdk::system::CLASS, &jdk::class::CLASS] {
        class.initialized(thread)?;
    }
    let groups = jdk::thread_group::CLASS.get(thread)?;
    let (system, name) = (thread.construct(groups, "()V", &[])?, Str::new(thread, "main")?);
    let descriptor = "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    let main = thread.construct(groups, descriptor, values![system, name])?;
    vm().threads.groups.get_or_init(|| [system, main]);
    thread.create_peer(Some(main), Some(name))?;
    jdk::module::CLASS.initialized(thread)?;

    jdk::unsafe_constants::CLASS.initialized(thread)?;
    jdk::unsafe_constants::ADDRESS_SIZE.set_static(size_of::<usize>() as i32);
    // SAFETY: it only reads a constant of the system.
    jdk::unsafe_constants::PAGE_SIZE.set_static(unsafe { libc::sysconf(libc::_SC_PAGESIZE) });
    jdk::unsafe_constants::UNALIGNED_ACCESS.set_static(true);
    jdk::method::CLASS.initialized(thread)?;
    jdk::finalizer::CLASS.initialized(thread)?;
    jdk::system::INIT_PHASE_1.call(thread, &[])?;

    for class in [
        &jdk::out_of_memory_error::CLASS,
        &jdk::stack_overflow_error::CLASS,
        &jdk::method_handle::CLASS,
        &jdk::member_name::CLASS,
        &jdk::method_handle_natives::CLASS,
    ] {
        class.initialized(thread)?;
    }
    if jdk::system::INIT_PHASE_2.call(thread, values![false, false])?.int() != 0 {
        return Ok(false);
    }
    jdk::system::INIT_PHASE_3.call(thread, &[])?;
    Ok(true)
}
