//! How a thread starts, is attached, and ends.

use std::cell::RefCell;
use std::io;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::Status;
use crate::machine::print_error;
use crate::prelude::*;

const DEFAULT_STACK_BYTES: usize = 1 << 20;
const NORMAL_PRIORITY: i32 = 5;

/// What native code, and the runtime between two checks, may use of the system's stack.
const NATIVE_HEADROOM: usize = 192 << 10;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Thread>>> = const { RefCell::new(None) };
}

impl Thread {
    pub(crate) fn current() -> Option<Arc<Self>> {
        CURRENT.try_with(|current| current.borrow().clone()).ok()?
    }

    /// Starts a thread of the system's, on which `work` may use objects.
    pub(crate) fn spawn<T: Send + 'static>(
        stack_bytes: Option<usize>,
        prepare: impl FnOnce(&Self),
        work: impl FnOnce(&Arc<Self>) -> T + Send + 'static,
    ) -> io::Result<std::thread::JoinHandle<T>> {
        let stack_bytes = stack_bytes.or(vm().launch.stack_bytes).unwrap_or(DEFAULT_STACK_BYTES);
        let thread = vm().threads.add(stack_bytes)?;
        prepare(&thread);
        let own = thread.clone();
        let body = move || {
            own.enter();
            let result = work(&own);
            own.leave();
            result
        };
        // Java's frames are elsewhere, but each return to Java from the runtime takes much room.
        let builder =
            std::thread::Builder::new().stack_size(4 * stack_bytes.max(DEFAULT_STACK_BYTES));
        builder.spawn(body).inspect_err(|_| vm().threads.remove(&thread))
    }

    /// Makes the calling thread, which native code started, one of the machine's.
    pub(crate) fn attach() -> io::Result<Arc<Self>> {
        let thread = vm().threads.add(vm().launch.stack_bytes.unwrap_or(DEFAULT_STACK_BYTES))?;
        thread.enter();
        thread.pause();
        Ok(thread)
    }

    pub(crate) fn detach(&self) {
        self.resume();
        self.end(self.pending.take());
        self.leave();
    }

    fn enter(self: &Arc<Self>) {
        CURRENT.set(Some(self.clone()));
        self.native_stack_limit.set(native_stack_end().map_or(0, |end| end + NATIVE_HEADROOM));
        self.resume();
    }

    fn leave(&self) {
        vm().threads.remove(self);
        let _ = CURRENT.try_with(RefCell::take);
    }

    fn bind(&self, peer: Object) {
        self.peer.get_or_init(|| peer);
        jdk::thread::NATIVE_ID.set(peer, i64::from(self.id));
        self.set_status(Status::Runnable);
    }

    /// Makes the `java.lang.Thread` of a thread that Java did not start.
    pub(crate) fn create_peer(&self, group: Option<Object>, name: Option<Str>) -> Result<Object> {
        let class = jdk::thread::CLASS.get(self)?;
        let peer = self.new_instance(class)?;
        // The constructor copies from the current thread, which is this one.
        jdk::peer::PRIORITY.set(peer, NORMAL_PRIORITY);
        self.bind(peer);
        let descriptor = match name {
            Some(_) => "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
            None => "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V",
        };
        self.call(class.required_method(self, "<init>", descriptor)?, values![peer, group, name])?;
        self.set_status(Status::Runnable);
        Ok(peer)
    }

    /// The same, once the library is up: the thread also joins its group.
    pub(crate) fn join_group(
        &self,
        group: Option<Object>,
        name: Option<Str>,
        is_daemon: bool,
    ) -> Result {
        let peer = self.create_peer(group, name)?;
        jdk::peer::DAEMON.set(peer, is_daemon);
        vm().threads.announce_change();
        jdk::peer::add_to_group(self, group, peer)
    }

    /// `Thread.start`.
    pub(crate) fn start(&self, peer: Object) -> Result {
        let asked = usize::try_from(jdk::peer::STACK_SIZE.get(peer).long()).ok();
        let run = move |thread: &Arc<Self>| {
            thread.end(jdk::thread::RUN.call(thread, values![peer]).err())
        };
        if Self::spawn(asked.filter(|&bytes| bytes > 0), |thread| thread.bind(peer), run).is_err() {
            jdk::thread::NATIVE_ID.set(peer, 0);
            let message = "possibly out of memory or process/resource limits reached";
            throw!(self, OutOfMemoryError, "unable to create native thread: {message}");
        }
        Ok(())
    }

    /// Reports what the thread died of, and wakes those that join it.
    pub(crate) fn end(&self, uncaught: Option<Thrown>) {
        let Some(peer) = self.peer() else { return };
        if let Some(Thrown(exception)) = uncaught
            && let Err(Thrown(second)) = crate::observe::dying(self, Thrown(exception), || {
                jdk::thread::DISPATCH_UNCAUGHT.call(self, values![peer, exception])
            })
        {
            let (class, name) = (second.class(), self.name());
            print_error(format_args!(
                "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\""
            ));
        }
        // Nothing is left that could handle a failure of these.
        let _ = jdk::thread::EXIT.call(self, values![peer]);
        let _ = self.synchronized(peer, || {
            self.set_status(Status::Terminated);
            jdk::thread::NATIVE_ID.set(peer, 0);
            self.notify(peer, usize::MAX)
        });
    }
}

/// The lowest address of the calling thread's stack.
fn native_stack_end() -> Option<usize> {
    let (mut attributes, mut end, mut size) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read only if they were filled in, and are then destroyed.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut end, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            end.addr()
        })
    }
}
