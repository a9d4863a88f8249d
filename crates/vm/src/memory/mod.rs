//! Allocation, and a collector that stops the world, marks, and moves nothing.

mod allocate;
mod collect;
mod trace;

pub(crate) use collect::{Collector, SoftPolicy};
