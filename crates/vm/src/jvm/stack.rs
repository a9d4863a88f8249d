//! Stack traces, stack walks and callers.

use std::vec::IntoIter;

use crate::backtrace::{record, recorded};
use crate::builtin::set_method;
use crate::class::Marks;
use crate::interpreter::Activation;
use crate::native::{Ignored, export};
use crate::prelude::*;
use crate::wording::explain_null_pointer;

export! {
    JVM_FillInStackTrace => fill_in,
    JVM_InitStackTraceElementArray => describe_all,
    JVM_InitStackTraceElement => describe_walked,
    JVM_GetExtendedNPEMessage => |thread: &Thread, exception: Object| {
        let (frames, is_top_hidden) = recorded(thread, exception);
        frames.first().filter(|_| !is_top_hidden).copied().and_then(explain_null_pointer)
    },
    JVM_DumpThreads => dump_threads,
    JVM_CallStackWalk => walk,
    JVM_MoreStackWalk => walk_on,
    JVM_GetCallerClass => caller_class,
    JVM_GetClassContext => |thread: &Thread| -> Vec<Class> {
        let callers = thread.frames().filter(|it| !it.is_transparent() && !it.method.flags.is_native());
        callers.map(|frame| frame.method.class).collect()
    },
    JVM_LatestUserDefinedLoader => |thread: &Thread| {
        let mut loaders = thread.frames().map(|frame| frame.method.class.loader);
        loaders.find(|loader| !loader.is_privileged() && !loader.is_reflective)
    },
    JVM_GetStackAccessControlContext => access_control_context,
    JVM_GetInheritedAccessControlContext => |thread: &Thread| {
        thread.peer().and_then(|peer| jdk::thread::INHERITED_CONTEXT.get(peer).object())
    },
}

fn fill_in(thread: &Thread, throwable: Object) -> Result {
    let is_own = |name: &'static [u8]| {
        move |frame: &Activation| {
            frame.method.name() == name && throwable.is_instance_of(frame.method.class)
        }
    };
    record(
        thread,
        throwable,
        thread.frames().skip_while(is_own(b"fillInStackTrace")).skip_while(is_own(name::INIT)),
    )
}

fn describe_all(thread: &Thread, elements: Array, throwable: Object) -> Result {
    let frames = recorded(thread, throwable).0.into_iter();
    frames
        .zip(elements.objects(thread).flatten())
        .try_for_each(|(frame, element)| frame.describe(thread, element))
}

fn describe_walked(thread: &Thread, element: Object, info: Object) -> Result {
    let member = jdk::stack_frame_info::MEMBER_NAME.get(info).object();
    let method = member
        .and_then(|it| Method::from_word(it.hidden_word()))
        .ok_or_else(|| thread.null_pointer())?;
    Activation { method, pc: jdk::stack_frame_info::PC.get(info).int() as u32 }
        .describe(thread, element)
}

impl Thread {
    /// The visible frames of each of these threads, whose classes are rooted.
    pub(super) fn stacks_of(&self, peers: &[Option<Object>]) -> Vec<Option<Vec<Activation>>> {
        let stack_of = |peer: &Option<Object>| {
            let frames: Vec<_> =
                vm().threads.of_peer((*peer)?)?.frames().filter(|it| !it.is_hidden()).collect();
            frames.iter().for_each(|frame| _ = self.root(Some(frame.method.class.mirror)));
            Some(frames)
        };
        vm().threads.stop_the_world(self, |_| peers.iter().map(stack_of).collect())
    }

    pub(super) fn stack_trace(&self, frames: &[Activation]) -> Result<Array> {
        let class = &jdk::stack_trace_element::CLASS;
        let describe = |frame: &Activation| {
            let element = self.new_instance(class.get(self)?)?;
            frame.describe(self, element).map(|()| element)
        };
        self.collect(class, frames.iter().map(describe))
    }
}

fn dump_threads(thread: &Thread, _: Ignored, peers: Array) -> Result<Array> {
    let stacks = thread.stacks_of(&peers.objects(thread).collect::<Vec<_>>());
    let traces =
        stacks.iter().map(|stack| stack.as_ref().map(|it| thread.stack_trace(it)).transpose());
    let traces = traces.collect::<Result<Vec<_>>>()?;
    thread.array_of(jdk::stack_trace_element::CLASS.get(thread)?.array(thread)?, &traces)
}

/// The class that called the method that asks.
pub(crate) fn caller_class(thread: &Thread) -> Result<Option<Class>> {
    let mut frames = thread.frames().skip(1);
    if !frames.next().is_some_and(|it| it.method.marks().contains(Marks::CALLER_SENSITIVE)) {
        throw!(thread, InternalError, "CallerSensitive annotation expected at frame 1");
    }
    Ok(frames.find(|frame| !frame.is_transparent()).map(|frame| frame.method.class))
}

/// The bits of a walk's mode.
const CLASSES_ONLY: i64 = 0x2;
const FINDS_CALLER: i64 = 0x4;
const SHOWS_HIDDEN: i64 = 0x20;
const WITH_LOCALS: i64 = 0x100;

/// Starts a walk. The frames stay on the stack until the library's `doStackWalk` returns.
fn walk(
    thread: &Thread,
    walker: Object,
    mode: i64,
    skipped: i32,
    count: i32,
    start: i32,
    buffer: Array,
) -> Result<Option<Object>> {
    if mode & WITH_LOCALS != 0 {
        return Err(thread.unsupported("LiveStackFrame"));
    }
    let is_of_walker = |frame: &Activation| {
        let class = frame.method.class;
        jdk::stack_walker::CLASS.is(class)
            || class.ancestry().take(2).any(|it| jdk::abstract_stack_walker::CLASS.is(it))
    };
    let frames: Vec<_> = thread.frames().skip_while(is_of_walker).skip(skipped as usize).collect();
    let mut frames = frames.into_iter();
    let anchor = &raw mut frames;
    let end = walk_on(thread, Ignored, mode, anchor, count, start, buffer)?;
    let arguments = values![walker, anchor, skipped, count, start, end];
    jdk::abstract_stack_walker::WALK.call(thread, arguments).map(Value::object)
}

fn walk_on(
    thread: &Thread,
    _: Ignored,
    mode: i64,
    anchor: *mut IntoIter<Activation>,
    count: i32,
    start: i32,
    buffer: Array,
) -> Result<i32> {
    // SAFETY: the library passes the anchor of a walk that is under way on this thread.
    let frames = unsafe { &mut *anchor };
    let shows_hidden = mode & (SHOWS_HIDDEN | FINDS_CALLER) == SHOWS_HIDDEN;
    let mut end = start;
    for frame in frames.filter(|frame| shows_hidden || !frame.is_hidden()).take(count as usize) {
        let (index, method) = (buffer.checked_index(thread, end)?, frame.method);
        if mode & CLASSES_ONLY == 0 {
            let info = buffer.get(index).object().ok_or_else(|| thread.null_pointer())?;
            jdk::stack_frame_info::PC.set(info, frame.pc as i32);
            let member = jdk::stack_frame_info::MEMBER_NAME.get(info).object();
            member.into_iter().for_each(|member| set_method(member, method.class, method, false));
        } else if mode & FINDS_CALLER != 0
            && end == start
            && method.marks().contains(Marks::CALLER_SENSITIVE)
        {
            let method = crate::wording::method(method.class, method.signature());
            let message = format!(
                "StackWalker::getCallerClass called from @CallerSensitive '{method}' method"
            );
            throw!(thread, UnsupportedOperationException, "{message}");
        } else {
            buffer.set(index, method.class);
        }
        end += 1;
    }
    Ok(end)
}

/// The protection domains on the stack, down to the caller of the latest `doPrivileged`.
fn access_control_context(thread: &Thread, _: Ignored) -> Result<Option<Object>> {
    use jdk::access_control_context::*;
    let (mut domains, mut privileged) = (Vec::new(), None);
    for (frame, arguments) in thread.frames_with_arguments() {
        let mut class = frame.method.class;
        if frame.method.name() == b"executePrivileged" && jdk::access_controller::CLASS.is(class) {
            // Its parameters are the action, a context and the caller. It never changes them.
            privileged = Some(arguments(1).object());
            class = arguments(2).object().map_or(class, Class::of_mirror);
        }
        domains.extend(class.traits.protection_domain.filter(|it| !domains.contains(it)));
        if privileged.is_some() {
            break;
        }
    }
    if domains.is_empty() && privileged == Some(None) {
        return Ok(None);
    }
    let context = thread.new_instance(CLASS.get(thread)?)?;
    if !domains.is_empty() {
        DOMAINS
            .set(context, thread.array_of(jdk::protection_domain::CLASS.get(thread)?, &domains)?);
    }
    IS_PRIVILEGED.set(context, privileged.is_some());
    IS_AUTHORIZED.set(context, true);
    PRIVILEGED_CONTEXT.set(context, privileged.flatten());
    Ok(Some(context))
}
