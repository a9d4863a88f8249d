//! The register code that the interpreter runs, and the lowering of both bytecodes to it.
//!
//! A register is 64 bits wide and has no tag. An `int` is kept sign-extended, so one comparison
//! serves `int`, `long` and references. A `long` or `double` has two register numbers, as it has
//! two local variables, and lives in the first. Parameters come first in a frame; the arguments of
//! a call come last, and are the start of the callee's frame.
//!
//! Nothing here loads a class: a symbolic reference stays an index until it first runs.
//!
//! Internal to `parentage`: nothing here is a stable interface.

mod builder;
mod bytecode;
mod definitions;
mod dex;
mod function;
mod kind;
mod op;
mod roots;

pub use bytecode::lower;
pub use dex::{Trust, lower_dex};
pub use function::{Function, Handler, Instruction, LowerError, Register, Switch};
pub use kind::Kind;
pub use op::Op;
