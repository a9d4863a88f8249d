//! Links a whole program without running it, and says what will fail and why.
//!
//! [`check`] runs in phases, each borrowing the results of those before it: `world` (who gets
//! which class), `linkage` (every class, in parallel), `entry` and `reach` (what can run), and
//! `findings`. [`which`] and [`tree`] need only the first.
//!
//! Internal to `parentage`: nothing here is a stable interface.

pub mod report;

mod entry;
mod error;
mod findings;
mod linkage;
mod probe;
mod reach;
mod services;
mod summary;
mod tree;
mod which;
mod wording;
mod world;

use parentage_program::Program;

pub use error::Error;
pub use tree::tree;
pub use which::which;

use entry::EntryPoints;
use linkage::Linkage;
use probe::Probes;
use report::Report;
use services::Services;
use world::{Catalog, World};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Classes that are entered at `main`.
    pub mains: Vec<String>,
    /// Patterns of classes that are entered at all of their methods.
    pub entries: Vec<String>,
    /// Whether to list notes, or only count them.
    pub lists_notes: bool,
}

/// Hears how a check is getting on.
pub trait Progress: Sync {
    /// A phase has ended.
    fn finished(&self, _phase: &'static str) {}

    fn linked(&self, _done: usize, _total: usize) {}
}

impl Progress for () {}

/// Checks a program on the current rayon pool, whose threads need
/// [`LINKER_STACK_BYTES`](parentage_base::limits::LINKER_STACK_BYTES) of stack.
pub fn check(
    program: &Program,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let catalog = Catalog::new(program)?;
    let world = World::new(&catalog);
    if !catalog.ids().any(|id| world.is_checked(id)) {
        return Err(Error::NoClasses);
    }
    let services = Services::new(&catalog);
    progress.finished("catalog");

    let linkage = Linkage::new(&world, &services, progress);
    world.ensure_within_limits()?;
    progress.finished("link");

    let entries = EntryPoints::choose(&linkage, options)?;
    let mut probes = Probes::new(&linkage);
    let reach = reach::walk(&linkage, &services, &mut probes, &entries);
    progress.finished("reach");

    let report = findings::report(&linkage, &services, &reach, &mut probes, entries, options);
    progress.finished("findings");
    Ok(report)
}
