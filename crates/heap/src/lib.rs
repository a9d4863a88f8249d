//! Memory for a collector that does not move objects: cells, mark bits and a budget. It knows
//! nothing of what a cell holds.
//!
//! Small cells come from blocks of one size each. A thread owns the blocks that it allocates
//! from, and bumps a pointer through the runs that the last collection left unmarked; so there is
//! no sweep of small cells. Large cells come from the system's allocator.
//!
//! Internal to `parentage`: nothing here is a stable interface.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod allocator;
mod blocks;
mod heap;
mod large;
mod size_class;

pub use allocator::Allocator;
pub use heap::{Budget, Collection, Heap};
pub use size_class::SizeClass;
