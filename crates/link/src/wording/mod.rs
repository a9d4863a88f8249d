//! The messages of the errors, as each machine words them.

pub mod art;
