//! Small classes, the verdict on each, and the classes that were loaded to reach it.

mod assumptions;
mod constructors;
mod instructions;
mod limits;
mod loading;
mod mutation;
mod protected;
mod stack_maps;
mod subject;
mod subroutines;
mod world;
