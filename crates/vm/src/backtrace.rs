//! Stack traces, and the questions that the library asks of the stack.

use crate::class::Marks;
use crate::interpreter::Activation;
use crate::prelude::*;

const MAX_DEPTH: usize = 1024;

/// Gives a throwable its backtrace: an array of the methods and their offsets, followed by the
/// mirrors that keep those methods from being unloaded.
pub(crate) fn record(
    thread: &Thread,
    throwable: Object,
    frames: impl Iterator<Item = Activation>,
) -> Result {
    let mut frames = frames.peekable();
    let is_top_hidden = frames.peek().is_some_and(|top| top.is_hidden());
    let frames: Vec<_> = frames.filter(|frame| !frame.is_hidden()).take(MAX_DEPTH).collect();
    let words = frames.iter().flat_map(|it| [it.method.to_word(), i64::from(it.pc).into()]);
    let words: Vec<_> = words.chain([is_top_hidden.into()]).collect();
    let mut parts = vec![*thread.array_of(Class::primitive(Kind::Long), &words)?];
    parts.extend(
        frames
            .iter()
            .map(|it| it.method.class)
            .filter(|it| !it.loader.is_boot())
            .map(|it| it.mirror),
    );
    parts.dedup();
    jdk::throwable::BACKTRACE
        .set(throwable, thread.array_of(jdk::object::CLASS.get(thread)?, &parts)?);
    jdk::throwable::DEPTH.set(throwable, frames.len() as i32);
    Ok(())
}

/// The frames that [`record`] kept, and whether it left out the innermost.
pub(crate) fn recorded(thread: &Thread, throwable: Object) -> (Vec<Activation>, bool) {
    let backtrace = jdk::throwable::BACKTRACE.object(thread, throwable);
    backtrace.map(Array).map(frames_in).unwrap_or_default()
}

pub(crate) fn frames_in(backtrace: Array) -> (Vec<Activation>, bool) {
    let Some(words) = backtrace.get(0).object().map(Array) else { return Default::default() };
    let frame = |at| {
        Some(Activation {
            method: Method::from_word(words.get(2 * at))?,
            pc: words.get(2 * at + 1).int() as u32,
        })
    };
    ((0..words.length() / 2).filter_map(frame).collect(), words.get(words.length() - 1).is_true())
}

impl Activation {
    pub(crate) fn is_hidden(self) -> bool {
        self.method.marks().contains(Marks::HIDDEN)
    }

    /// Whether it only passes a call on, for reflection or a method handle, and so is no caller.
    pub(crate) fn is_transparent(self) -> bool {
        let Self { method, .. } = self;
        method.marks().contains(Marks::LAMBDA_FORM)
            || jdk::method::CLASS.is(method.class) && method.name() == b"invoke"
            || method.class.ancestry().any(|it| jdk::method_accessor::CLASS.is(it))
    }

    pub(crate) fn to_element(self, thread: &Thread) -> Result<Object> {
        let element = thread.new_instance(jdk::stack_trace_element::CLASS.get(thread)?)?;
        self.describe(thread, element).map(|()| element)
    }

    /// Fills in a `StackTraceElement`.
    pub(crate) fn describe(self, thread: &Thread, element: Object) -> Result {
        use jdk::stack_trace_element::*;
        const UNKNOWN: i32 = -1;
        const NATIVE: i32 = -2;
        let (method, class) = (self.method, self.method.class);
        let interned =
            |text: Option<&[u8]>| text.map(|text| Str::interned(thread, text)).transpose();
        CLASS_OBJECT.set(element, class);
        CLASS_NAME.set(element, class.name_string(thread)?);
        METHOD_NAME.set(element, Str::interned(thread, method.name())?);
        FILE_NAME.set(element, interned(class.source_file())?);
        let line = method.line_of(self.pc).map_or(UNKNOWN, |line| line as i32);
        LINE.set(element, if method.flags.is_native() { NATIVE } else { line });
        LOADER_NAME.set(element, class.loader.name());
        if let Some(module) = &class.module().named {
            MODULE_NAME.set(element, Str::interned(thread, &name::encode(&module.name))?);
            MODULE_VERSION
                .set(element, interned(module.version.as_deref().map(name::encode).as_deref())?);
        }
        Ok(())
    }
}

impl Class {
    /// What `Class.getName` returns.
    pub(crate) fn name_string(self, thread: &Thread) -> Result<Str> {
        if let Some(name) = jdk::class::NAME.object(thread, self.mirror) {
            return Ok(Str(name));
        }
        let name = Str::interned(thread, &self.binary_name())?;
        jdk::class::NAME.set(self.mirror, name);
        Ok(name)
    }
}
