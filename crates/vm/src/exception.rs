//! Making and throwing exceptions.

use std::fmt::Display;

use parentage_base::Throwable;

use crate::interpreter::Activation;
use crate::prelude::*;
use crate::wording;

/// An exception on its way up. It is rooted like any other object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thrown(pub Object);

pub(crate) type Result<T = (), E = Thrown> = std::result::Result<T, E>;

/// Returns a new exception of a class in `java.lang`, with a formatted message if there is one.
macro_rules! throw {
    ($thread:expr, $class:ident) => {
        return Err($thread.error(concat!("java/lang/", stringify!($class)), None))
    };
    ($thread:expr, $class:ident, $($message:tt)+) => {
        return Err($thread.error(concat!("java/lang/", stringify!($class)), Some(&format!($($message)+))))
    };
}
pub(crate) use throw;

impl Thread {
    /// A new exception of a boot class, or whatever stopped it being made.
    #[cold]
    pub(crate) fn error(&self, class: &str, message: Option<&str>) -> Thrown {
        let make = || {
            let message = message.map(|text| Str::new(self, text)).transpose()?;
            self.new_throwable(Loader::boot().resolve(self, class.as_bytes())?, message)
        };
        make().map_or_else(|instead| instead, Thrown)
    }

    #[cold]
    pub(crate) fn linkage_error(&self, class: Throwable, message: impl Display) -> Thrown {
        self.error(&class.name().replace('.', "/"), Some(&message.to_string()))
    }

    #[cold]
    pub(crate) fn null_pointer(&self) -> Thrown {
        // Later libraries ask for the message when it is wanted. ART has always had one.
        let is_due = |it: &Activation| jdk::release().is_classic() && it.method.class.dex.is_some();
        let message = self.frames().next().filter(is_due).and_then(wording::explain_null_pointer);
        self.error("java/lang/NullPointerException", message.as_deref())
    }

    /// For what HotSpot does and this machine does not. docs/run.md lists each.
    #[cold]
    pub(crate) fn unsupported(&self, what: &str) -> Thrown {
        let message = format!("parentage does not implement {what}");
        self.error("java/lang/UnsupportedOperationException", Some(&message))
    }

    pub(crate) fn new_throwable(&self, class: Class, message: Option<Str>) -> Result<Object> {
        match message {
            Some(message) => self.construct(class, "(Ljava/lang/String;)V", values![message]),
            None => self.construct(class, "()V", &[]),
        }
    }

    /// A new exception of a class whose constructor takes the cause.
    #[cold]
    pub(crate) fn wrapped(&self, class: &str, cause: Thrown) -> Thrown {
        let class = Loader::boot().resolve(self, class.as_bytes());
        let wrap = |class| self.construct(class, "(Ljava/lang/Throwable;)V", values![cause.0]);
        class.and_then(wrap).map_or_else(|instead| instead, Thrown)
    }

    #[cold]
    pub(crate) fn stack_overflow(&self) -> Thrown {
        self.exhaustion(&jdk::stack_overflow_error::CLASS, None)
    }

    #[cold]
    pub(crate) fn out_of_memory(&self, message: &str) -> Thrown {
        if self.may_use_reserve.replace(true) {
            return Thrown(
                *vm().last_resort.get().unwrap_or_else(|| fatal("the heap is too small")),
            );
        }
        let error = self.exhaustion(&jdk::out_of_memory_error::CLASS, Some(message));
        self.may_use_reserve.set(false);
        error
    }

    /// There may be no room to run a constructor, so none runs.
    fn exhaustion(&self, class: &jdk::KnownClass, message: Option<&str>) -> Thrown {
        let make = || {
            let error = self.allocate(class.get(self)?)?;
            let message = message.map(|text| Str::new(self, text)).transpose()?;
            jdk::throwable::MESSAGE.set(error, message);
            jdk::throwable::STACK_TRACE.set(error, jdk::throwable::UNASSIGNED_STACK.get_static());
            crate::backtrace::record(self, error, self.frames())?;
            Ok(error)
        };
        make().map_or_else(|instead| instead, Thrown)
    }
}

impl Thrown {
    pub(crate) fn is(self, class: &jdk::KnownClass) -> bool {
        self.0.class().ancestry().any(|it| class.is(it))
    }

    pub(crate) fn message(self, thread: &Thread) -> Option<Str> {
        jdk::throwable::MESSAGE.object(thread, self.0).map(Str)
    }

    pub(crate) fn cause(self, thread: &Thread) -> Option<Self> {
        jdk::throwable::CAUSE.object(thread, self.0).filter(|&cause| cause != self.0).map(Self)
    }

    pub(crate) fn caused_by(self, cause: Option<Self>) -> Self {
        if let Some(cause) = cause.filter(|cause| cause.0 != self.0) {
            jdk::throwable::CAUSE.set(self.0, cause.0);
        }
        self
    }

    /// Its class and message, found without running Java.
    pub(crate) fn describe(self, thread: &Thread) -> String {
        let class = self.0.class();
        self.message(thread).map_or_else(|| class.to_string(), |text| format!("{class}: {text}"))
    }
}

/// Ends the process, where no Java code could be told.
#[cold]
pub(crate) fn fatal(message: impl Display) -> ! {
    crate::machine::print_error(format_args!("error: the virtual machine cannot go on: {message}"));
    std::process::exit(1)
}
