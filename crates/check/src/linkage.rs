//! The parallel phase: each class is loaded, verified, prepared and resolved, and only a summary
//! of it is kept.

use std::sync::atomic::{AtomicUsize, Ordering};

use parentage_base::{Name, Throwable};
use parentage_link::Class as _;
use parentage_link::prepare::{constrain_override, overrides_across_loaders};
use parentage_link::verify::{Verifier, VerifyCause, VerifyFailure};
use rayon::prelude::*;

use crate::Progress;
use crate::services::Services;
use crate::summary::{Place, Scanner, Summary};
use crate::world::{Class, ClassId, Constraint, Linker, Method, Unloadable, World};

/// How many neighbouring classes a thread takes at a time. Neighbours need each other.
const BATCH: usize = 128;

/// What linking one class found.
#[derive(Default)]
pub(crate) struct Linked<'w> {
    pub rejection: Option<Box<Rejection>>,
    pub summary: Summary<'w>,
    pub overrides: Vec<ConstrainedOverride<'w>>,
    /// Kept only if a finding may need it.
    pub source_file: Option<Name>,
}

pub(crate) struct Rejection {
    pub place: Place,
    pub cause: VerifyCause<Unloadable>,
}

pub(crate) struct ConstrainedOverride<'w> {
    /// The method, and the one that it overrides or implements.
    pub methods: [Method<'w>; 2],
    pub constraint: Constraint,
}

/// The results of all the classes that were linked.
pub(crate) struct Linkage<'w> {
    pub world: &'w World<'w>,
    /// The copies that their loaders define, but for the JDK's own.
    pub checked: Vec<ClassId>,
    linked: Vec<Option<Box<Linked<'w>>>>,
    culprits: Vec<Option<ClassId>>,
}

impl<'w> Linkage<'w> {
    pub(crate) fn new(
        world: &'w World<'w>,
        services: &Services<'w>,
        progress: &dyn Progress,
    ) -> Self {
        let ids: Vec<_> = world.catalog.ids().collect();
        let is_checked = |&id: &ClassId| world.is_checked(id) && world.catalog.is_defined(id);
        let checked: Vec<_> = ids.into_par_iter().filter(is_checked).collect();
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        // Threads take batches in order, so that few files wait between being needed and linked.
        let results = rayon::broadcast(|_| {
            let mut worker = Worker {
                linker: Linker::new(world),
                services,
                verifier: Verifier::default(),
                scanner: Scanner::default(),
            };
            let mut results = Vec::new();
            while let Some(batch) = checked.chunks(BATCH).nth(next.fetch_add(1, Ordering::Relaxed))
            {
                results.extend(batch.iter().filter_map(|&id| Some((id, worker.link(id)?))));
                progress.linked(
                    done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len(),
                    checked.len(),
                );
            }
            results
        });
        let mut linked: Vec<_> = world.catalog.ids().map(|_| None).collect();
        for (id, result) in results.into_iter().flatten() {
            linked[id.index()] = Some(result);
        }
        let mut linkage = Self { world, checked, linked, culprits: Vec::new() };
        linkage.culprits = world.catalog.ids().map(|id| linkage.find_culprit(id)).collect();
        linkage
    }

    /// `None` for a class that does not load, and for the JDK's own.
    #[inline]
    pub(crate) fn of(&self, id: ClassId) -> Option<&Linked<'w>> {
        self.linked[id.index()].as_deref()
    }

    /// The checked classes that load, in order.
    pub(crate) fn classes(&self) -> impl Iterator<Item = (Class<'w>, &Linked<'w>)> {
        self.checked.iter().filter_map(|&id| Some((self.world.class(id)?, self.of(id)?)))
    }

    /// The class, among this one and its supertypes, that the verifier rejects first.
    fn first_rejected(&self, class: Class<'w>) -> Option<(Class<'w>, &Rejection)> {
        let rejection =
            |class: Class<'w>| Some((class, self.of(class.id())?.rejection.as_deref()?));
        let fails = |class: &Class<'w>| class.supertypes().any(|it| rejection(it).is_some());
        let mut class = Some(class).filter(fails)?;
        while let Some(supertype) =
            class.superclass().into_iter().chain(class.interfaces()).find(fails)
        {
            class = supertype;
        }
        rejection(class)
    }

    /// The class whose own fault stops this one from loading or linking.
    #[inline]
    pub(crate) fn culprit(&self, id: ClassId) -> Option<ClassId> {
        self.culprits[id.index()]
    }

    fn find_culprit(&self, id: ClassId) -> Option<ClassId> {
        match self.world.lookup(id)? {
            Err(culprit) => Some(culprit),
            Ok(class) => {
                self.first_rejected(class).map(|(rejected, rejection)| match rejection.cause {
                    VerifyCause::Unloadable { failure: Unloadable::Broken(culprit), .. } => culprit,
                    _ => rejected.id(),
                })
            }
        }
    }

    /// What a class throws that is its own culprit.
    pub(crate) fn throws(&self, culprit: ClassId) -> Throwable {
        match self.of(culprit).and_then(|it| it.rejection.as_ref()).map(|it| &it.cause) {
            Some(VerifyCause::Rejected(rejection)) => rejection.throws(),
            Some(&VerifyCause::Unloadable { failure, .. }) => self.world.throws(failure),
            None => self.world.throws(Unloadable::Broken(culprit)),
        }
    }
}

struct Worker<'s, 'w> {
    linker: Linker<'w>,
    services: &'s Services<'w>,
    verifier: Verifier,
    scanner: Scanner<'w>,
}

impl<'w> Worker<'_, 'w> {
    fn link(&mut self, id: ClassId) -> Option<Box<Linked<'w>>> {
        let world = self.linker.world;
        let loaded = self.linker.load(id);
        let parsed = world.take_file(id, &mut self.linker.reader)?;
        let (class, file) = (loaded.ok()?, parsed.file());
        let is_verified = !world.is_trusted(id);
        let mut linked = Box::<Linked<'_>>::default();
        if is_verified
            && let Err(failure) = self.verifier.verify_class(&mut self.linker, class, file)
        {
            let VerifyFailure { method, pc, cause } = *failure;
            let code = file.methods().get(method as usize).and_then(|it| it.code);
            let line = code.zip(pc).and_then(|(code, pc)| code.line_of(pc));
            let place = Place { method, pc: pc.unwrap_or(0), line };
            linked.rejection = Some(Box::new(Rejection { place, cause }));
        } else if !class.is_platform() {
            linked.overrides = self.prepare(class);
            let assumptions = self.verifier.assumptions().filter(|_| is_verified);
            linked.summary =
                self.scanner.summarize(&mut self.linker, self.services, class, file, assumptions);
        }
        if linked.rejection.is_some() || !linked.summary.faults.is_empty() {
            linked.source_file = file.source_file().map(Name::from);
        }
        Some(linked)
    }

    fn prepare(&mut self, class: Class<'w>) -> Vec<ConstrainedOverride<'w>> {
        let mut overrides = Vec::new();
        for methods in overrides_across_loaders(&self.linker, class) {
            // Our linker defers its verdict, and so accepts every constraint here.
            let _ = constrain_override(&mut self.linker, methods);
            let constraints = self.linker.constraints.drain(..);
            overrides
                .extend(constraints.map(|constraint| ConstrainedOverride { methods, constraint }));
        }
        overrides
    }
}
