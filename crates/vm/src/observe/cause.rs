//! Why a thread needs a class just now.

use std::fmt;

use crate::class::Role;
use crate::interpreter::Activation;
use crate::prelude::*;

/// A stage of some class's life that a thread is in.
pub(super) struct Step {
    pub class: Name,
    pub stage: Stage,
    /// How deep the Java stack was at its start.
    pub depth: usize,
    pub is_shown: bool,
}

pub(super) enum Stage {
    Load {
        superclass: Option<Name>,
    },
    /// With the method that the verifier has reached, and its place there.
    Verify(Option<(Method, Option<u32>)>),
    Initialize {
        superclass: Option<Name>,
    },
}

/// A phrase that follows "because of".
pub(super) fn of(thread: &Thread, class: &[u8]) -> String {
    let observed = thread.observed.borrow();
    // With no Java in between, it is the stage itself that needs the class.
    match observed.steps.last().filter(|step| step.depth == thread.stack.depth()) {
        Some(Step { class: needing, stage, .. }) => {
            let needing = name::dotted(needing);
            match stage {
                Stage::Load { superclass } | Stage::Initialize { superclass } => {
                    let role = if superclass.as_deref() == Some(class) {
                        "the superclass"
                    } else {
                        "an interface"
                    };
                    format!("{role} of {needing}")
                }
                &Stage::Verify(Some((method, Some(pc)))) => {
                    format!(
                        "the verifier of {needing}, for {}",
                        instruction(Activation { method, pc })
                    )
                }
                Stage::Verify(_) => format!("the verifier of {needing}"),
            }
        }
        None => of_stack(thread),
    }
}

fn of_stack(thread: &Thread) -> String {
    let frames: Vec<_> = thread.frames().filter(|frame| !frame.is_hidden()).collect();
    let is_finding = |method: Method| {
        method.class.role == Role::Loader && matches!(method.name(), b"loadClass" | b"findClass")
    };
    let is_own = |frame: &Activation| {
        !frame.method.class.loader.is_privileged() && !is_finding(frame.method)
    };
    match (frames.first(), frames.iter().position(is_own)) {
        (None, _) => "the launcher".into(),
        (Some(&top), _) if !top.method.flags.is_native() && !is_finding(top.method) => {
            instruction(top)
        }
        (Some(_), Some(0)) => format!("native code in {}", frames[0]),
        (Some(_), Some(caller)) => {
            let (called, caller) = (frames[caller - 1].method, frames[caller]);
            let (class, method) = (called.class.name(), name::text(called.name()));
            let is_reflection = class == name::CLASS || class.starts_with(b"java/lang/reflect/");
            let kind = if is_reflection {
                "reflection: "
            } else if class.starts_with(b"java/lang/invoke/") {
                "a method handle: "
            } else {
                ""
            };
            let class = name::text(name::simple_name(class));
            match thread
                .frames()
                .take_while(|it| it.method != caller.method)
                .last()
                .is_some_and(Activation::is_hidden)
            {
                true => format!("a method handle, called at {caller}"),
                false => format!("{kind}{class}.{method}, called at {caller}"),
            }
        }
        (Some(_), None) => {
            match frames.last().filter(|it| !jdk::launcher_helper::CLASS.is(it.method.class)) {
                Some(outermost) => format!("the library, under {outermost}"),
                None => "the launcher".into(),
            }
        }
    }
}

fn instruction(frame: Activation) -> String {
    let Activation { method, pc } = frame;
    let mnemonic = match method.class.dex() {
        Some(dex) => dex
            .method(method.index)
            .code
            .and_then(|it| Some(it.instruction_at(pc).ok()?.opcode.mnemonic())),
        None => {
            method.info().and_then(|it| Some(it.code?.instruction_at(pc).ok()?.opcode.mnemonic()))
        }
    };
    format!("{} at {frame}", mnemonic.unwrap_or("a call"))
}

/// As a line of a stack trace: `a.B.f(B.java:3)`.
impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (method, file) = (self.method, self.method.class.source_file().map(name::text));
        write!(f, "{}.{}", method.class, name::text(method.name()))?;
        match (file, method.line_of(self.pc)) {
            _ if method.flags.is_native() => f.write_str("(Native Method)"),
            (Some(file), Some(line)) => write!(f, "({file}:{line})"),
            (Some(file), None) => write!(f, "({file})"),
            (None, _) => f.write_str("(Unknown Source)"),
        }
    }
}
