//! The phases of one pass over a program, in order.

use parentage_base::limits::MAX_CHECK_STEPS;
use parentage_program::Program;

use crate::entry::EntryPoints;
use crate::error::Error;
use crate::findings::{self, Analysis, Groundwork};
use crate::frameworks::Frameworks;
use crate::linkage::Linkage;
use crate::options::{Options, Pass, Progress};
use crate::ownership::Ownership;
use crate::reach::{self, Survey};
use crate::report::Report;
use crate::services::Services;
use crate::values::Evaluator;
use crate::world::{Catalog, World};

pub(crate) fn examine<T>(
    program: &Program,
    options: &Options,
    pass: Pass<'_>,
    progress: &dyn Progress,
    conclude: impl FnOnce(Report, &Linkage<'_>) -> T,
) -> Result<T, Error> {
    let catalog = Catalog::new(program)?;
    let world =
        World::new(&catalog, MAX_CHECK_STEPS / pass.sharers.max(1)).recompiling(pass.recompiled);
    if !catalog.ids().any(|id| world.is_checked(id)) {
        return Err(Error::NoClasses);
    }
    let services = Services::new(&catalog);
    progress.finished("catalog");

    world.metered(|| {
        let linkage = Linkage::new(&world, &services, progress);
        world.ensure_within_limits()?;
        progress.finished("link");

        let mut entries = EntryPoints::choose(&linkage, options)?;
        entries.add_patched(&linkage, pass.patched);
        let ownership = Ownership::new(&linkage, &entries);
        let mut evaluator = Evaluator::new(&linkage);
        let frameworks = Frameworks::new(&linkage);
        let survey = Survey::new(&linkage, &services, &frameworks, &ownership);
        let mut groundwork = Groundwork::default();
        // The walk is one thread's work, as the order of its steps decides between equal paths.
        let reach = rayon::in_place_scope(|scope| {
            scope.spawn(|_| groundwork = Groundwork::new(&linkage));
            reach::walk(
                &linkage,
                &services,
                &frameworks,
                &mut evaluator,
                &entries,
                &ownership,
                &survey,
            )
        });
        progress.finished("reach");

        let analysis = Analysis {
            linkage: &linkage,
            services: &services,
            entries,
            ownership: &ownership,
            reach: &reach,
            survey: &survey,
            evaluator,
            groundwork,
        };
        let report = findings::report(analysis, pass);
        progress.finished("findings");
        Ok(conclude(report, &linkage))
    })
}
