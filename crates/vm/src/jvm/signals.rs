//! Signals. A handler only writes the number to a pipe, from which a thread passes it to Java.

use std::ffi::{CStr, c_char};
use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::atomic::AtomicI32;

use libc::{SIG_IGN, SIGHUP, SIGINT, SIGTERM, sighandler_t};

use crate::prelude::*;

/// What the library passes for "tell Java", beside `SIG_DFL` and `SIG_IGN`.
const TO_JAVA: sighandler_t = 2;
const REFUSED: sighandler_t = usize::MAX;

static PIPE: AtomicI32 = AtomicI32::new(-1);

extern "C" fn forward(signal: i32) {
    // SAFETY: `write` may be called in a handler, and the interrupted code keeps its `errno`.
    unsafe {
        let errno = *libc::__errno_location();
        libc::write(PIPE.load(Relaxed), [signal as u8].as_ptr().cast(), 1);
        *libc::__errno_location() = errno;
    }
}

/// Unlike `SIG_IGN`, this is not inherited by the programs that Java starts.
extern "C" fn ignore(_: i32) {}

fn install(signal: i32, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the handlers here are safe to run at any time.
    unsafe { libc::signal(signal, handler) }
}

/// Signals that come before this has started wait in the pipe.
pub(crate) fn start_signal_dispatcher() -> io::Result<impl FnOnce() -> io::Result<()>> {
    let (mut reader, writer) = io::pipe()?;
    PIPE.store(writer.into_raw_fd(), Relaxed);
    [libc::SIGPIPE, libc::SIGXFSZ]
        .into_iter()
        .for_each(|signal| _ = install(signal, ignore as *const () as _));
    install(libc::SIGQUIT, forward as *const () as _);
    let mut dispatch = move |thread: &Thread| -> Result {
        thread.join_group(
            vm().threads.system_group(),
            Some(Str::new(thread, "Signal Dispatcher")?),
            true,
        )?;
        let (mut signal, mark) = ([0], thread.roots_mark());
        while thread.blocking(|| reader.read_exact(&mut signal)).is_ok() {
            if i32::from(signal[0]) == libc::SIGQUIT {
                crate::observe::dump_threads(thread);
                crate::observe::report_leaks(thread);
            } else if let Err(thrown) =
                jdk::signal::DISPATCH.call(thread, values![i32::from(signal[0])])
            {
                let why = thrown.describe(thread);
                crate::machine::print_error(format_args!(
                    "warning: signal {} was lost: {why}",
                    signal[0]
                ));
            }
            thread.release_roots(mark);
        }
        Ok(())
    };
    Ok(|| Thread::spawn(None, |_| {}, move |thread| _ = dispatch(thread)).map(drop))
}

/// A process that was started with these ignored, as by `nohup`, goes on ignoring them.
fn stays_ignored(signal: i32) -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: this only reads the current action, and zeros are a valid one.
    matches!(signal, SIGHUP | SIGINT | SIGTERM)
        && unsafe {
            libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr());
            action.assume_init().sa_sigaction == SIG_IGN
        }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RegisterSignal(signal: i32, handler: sighandler_t) -> sighandler_t {
    let ours = forward as *const () as sighandler_t;
    match signal {
        libc::SIGFPE | libc::SIGILL | libc::SIGSEGV | libc::SIGQUIT => REFUSED,
        _ if stays_ignored(signal) => SIG_IGN,
        _ => match install(signal, if handler == TO_JAVA { ours } else { handler }) {
            before if before == ours => TO_JAVA,
            before => before,
        },
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RaiseSignal(signal: i32) -> bool {
    // SAFETY: the program has asked for the signal.
    !stays_ignored(signal) && unsafe { libc::raise(signal) } == 0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindSignal(name: *const c_char) -> i32 {
    /// From signal 1, as Linux numbers them on x86-64.
    const NAMES: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD \
        CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";
    // SAFETY: libjava passes a terminated string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    NAMES.split(' ').position(|it| it.as_bytes() == name).map_or(-1, |place| place as i32 + 1)
}
