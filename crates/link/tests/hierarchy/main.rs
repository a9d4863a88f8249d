//! The rules that need only loaded classes, on hierarchies that the tests declare.

mod initialize;
mod select;
mod types;
