//! Runs register code. Java's calls do not recurse on the system's stack; the runtime's do.

mod code;
mod definitions;
mod encode;
mod execute;
mod handles;
mod link;
mod opcode;
mod roots;
mod stack;
mod unwind;

pub(crate) use code::{Code, Instruction};
pub(crate) use encode::{Encoded, Unlinked, encode};
pub(crate) use opcode::Op;
pub(crate) use stack::{Activation, Stack};

use crate::prelude::*;

impl Thread {
    /// Calls exactly this method. There is one value for each argument, the receiver first.
    pub(crate) fn call(&self, method: Method, arguments: &[Value]) -> Result<Value> {
        self.check_native_stack()?;
        let below = self.stack.push_call(method, arguments).ok_or_else(|| self.stack_overflow())?;
        // SAFETY: the stack now ends with this call.
        let outcome = unsafe { execute::run(self) };
        self.stack.top.set(below);
        self.root(match outcome {
            Ok(value) => value.object().filter(|_| method.result() == Kind::Reference),
            Err(Thrown(exception)) => Some(exception),
        });
        outcome
    }

    /// Calls a static method, or the method that the receiver selects.
    pub(crate) fn dispatch(&self, method: Method, arguments: &[Value]) -> Result<Value> {
        if method.flags.is_static() {
            method.class.initialize(self)?;
            return self.call(method, arguments);
        }
        let receiver = arguments[0].object().ok_or_else(|| self.null_pointer())?;
        match method.is_final() {
            true => self.call(method, arguments),
            false => self.call(receiver.class().select(self, method.class, method)?, arguments),
        }
    }
}
