//! From a stack trace or a thread dump to its cause.
//!
//! [`read_log`] finds the [`Symptom`]s in a log, and [`Symptom::of`] makes one from an exception
//! that is already in hand. [`explain`] then gives a symptom's cause, from its words alone or in a
//! [`Checked`] program.
//!
//! Internal to `parentage`: nothing here is a stable interface.

mod confirm;
mod dump;
mod lines;
mod log;
mod matching;
mod member;
mod symptom;
mod trace;
mod wording;

pub use confirm::{Checked, Explanation, Verdict, explain};
pub use dump::StalledThread;
pub use log::{Log, Sighting, read_log};
pub use symptom::{Fault, Symptom};
pub use trace::{Frame, Thrown};
