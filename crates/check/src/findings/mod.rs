//! Turns the results of linking and of the walk into findings. Each fault is reported once, with its
//! cause. Its severity depends on whether the entry points reach it, and whether a handler catches it.

mod absences;
mod blame;
mod bundles;
mod causes;
mod classes;
mod constraints;
mod copies;
mod evidence;
mod hidden_api;
mod implementations;
mod init_cycles;
mod introspection;
mod levels;
mod link_errors;
mod mappings;
mod modules;
mod named_classes;
mod native;
mod packages;
mod patch_needs;
mod patches;
mod providers;
mod references;
mod reflection;
mod relocation;
mod resources;
mod shared_dex;
mod shrinking;
mod suspects;
mod switch_maps;
mod unchecked;
mod usage;
mod verdict;

use std::cell::{Cell, OnceCell, RefCell};

use hashbrown::HashMap;
use parentage_base::{Signature, Throwable, name};
use parentage_program::{LoaderId, SourceId};
use parentage_source::SourceKind;

use crate::dependencies::Dependencies;
use crate::describe;
use crate::entry::EntryPoints;
use crate::intent::Intents;
use crate::linkage::Linkage;
use crate::options::Pass;
use crate::ownership::Ownership;
use crate::reach::{Path, Reach, Survey};
use crate::report::{self, Finding, Kind, Location, Phase, Report, Severity, Target, Unlinkable};
use crate::services::Services;
use crate::summary::Place;
use crate::values::Evaluator;
use crate::world::{Class, ClassId, Linker, World};
use verdict::{Reason, Verdict};

/// The slow part of the work for findings, for which it does not matter what can run. It is done
/// while another thread walks the program.
#[derive(Default)]
pub(crate) struct Groundwork<'w> {
    gaps: Vec<implementations::Gap<'w>>,
    shadowed: Vec<copies::Shadowed>,
    dropped_interfaces: references::DroppedInterfaces<'w>,
    packages: absences::Packages<'w>,
    namesakes: relocation::Namesakes<'w>,
}

impl<'w> Groundwork<'w> {
    pub(crate) fn new(linkage: &Linkage<'w>) -> Self {
        Self {
            gaps: implementations::find_gaps(linkage),
            shadowed: copies::find_shadowed(linkage),
            dropped_interfaces: references::find_dropped_interfaces(linkage),
            packages: absences::list_packages(linkage.world.catalog),
            namesakes: relocation::list_namesakes(linkage.world.catalog),
        }
    }
}

/// What the phases before this one have found out.
pub(crate) struct Analysis<'a, 'w> {
    pub linkage: &'a Linkage<'w>,
    pub services: &'a Services<'w>,
    pub entries: EntryPoints,
    pub ownership: &'a Ownership,
    pub reach: &'a Reach<'w>,
    pub survey: &'a Survey<'a, 'w>,
    pub evaluator: Evaluator<'a, 'w>,
    pub groundwork: Groundwork<'w>,
}

pub(crate) fn report(analysis: Analysis<'_, '_>, pass: Pass<'_>) -> Report {
    let Analysis { linkage, services, entries, ownership, reach, survey, evaluator, groundwork } =
        analysis;
    let world = linkage.world;
    let mut findings = Findings {
        world,
        linkage,
        reach,
        survey,
        evaluator,
        ownership,
        usages: OnceCell::new(),
        linker: Linker::new(world),
        blame: blame::Blame::new(world.program, groundwork.packages, groundwork.namesakes),
        libraries: Default::default(),
        intents: Intents::new(world.program),
        last_source: Cell::new(SourceId(0)),
        lists_notes: pass.lists_notes,
        summary: report::Summary { classes: linkage.checked.len(), ..Default::default() },
        listed: Vec::new(),
        unlinkable: Vec::new(),
        notices: [describe::notices(world.catalog), entries.notices.clone()].concat(),
    };
    let search = init_cycles::CycleSearch { linkage, reach, ownership };
    let mut cycles = Default::default();
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| cycles = search.run());
        findings.add_layer_faults();
        findings.add_unresolved_bundles(&entries);
        findings.add_unlinkable_classes();
        findings.add_dated_supertypes();
        findings.add_main_classes(&entries);
        findings.add_gone_entries(&entries);
        findings.add_unfit_components(&entries);
        findings.add_names_in_resources(&entries);
        findings.add_mapping_clashes();
        findings.add_contested_packages();
        let violations = findings.add_violated_overrides();
        findings.add_references(&violations, &groundwork.dropped_interfaces);
        findings.add_reflection_faults();
        findings.add_shared_native_libraries();
        findings.add_native_faults();
        findings.add_missing_implementations(groundwork.gaps);
        findings.add_spring_faults();
        findings.add_broken_providers(services);
        findings.add_service_files_left_behind(services);
        findings.add_shadowed_classes(groundwork.shadowed);
        findings.add_hidden_resources();
        findings.add_classes_in_sdk_packages();
        findings.add_split_identities();
        findings.add_shared_dex_files();
    });
    findings.add_init_cycles(search, cycles);
    if let Some(early) = pass.early_classes {
        findings.add_patch_hazards(early);
    }
    findings.name_absent_libraries();
    findings.note_abandoned_methods();
    findings.suggest_every_level();
    let unchecked = findings.unchecked();

    let Findings { summary, mut listed, mut unlinkable, notices, .. } = findings;
    if let Some(dependencies) = Dependencies::of(world.program) {
        for finding in &mut listed {
            finding.dependencies = dependencies.describe(finding);
        }
    }
    listed.sort_by(|a, b| (a.severity, &a.class, a).cmp(&(b.severity, &b.class, b)));
    unlinkable.sort_by(|a, b| (&a.class, &a.loader).cmp(&(&b.class, &b.loader)));
    unlinkable.dedup_by(|a, b| (&a.class, &a.loader) == (&b.class, &b.loader));
    Report {
        schema: report::SCHEMA,
        target: describe::platform(world.program),
        entry_points: entries.described,
        summary,
        unchecked,
        findings: listed,
        unlinkable,
        notices,
    }
}

struct Findings<'a, 'w> {
    world: &'w World<'w>,
    linkage: &'a Linkage<'w>,
    reach: &'a Reach<'w>,
    survey: &'a Survey<'a, 'w>,
    evaluator: Evaluator<'a, 'w>,
    ownership: &'a Ownership,
    usages: OnceCell<usage::Usages<'w>>,
    linker: Linker<'w>,
    blame: blame::Blame<'w>,
    /// By source and package: working one out means a search of the jar's POMs.
    libraries: RefCell<HashMap<(SourceId, &'w [u8]), String>>,
    intents: Intents<'w>,
    /// The source of the finding that is being built. It is blamed if memory passes the limit.
    last_source: Cell<SourceId>,
    lists_notes: bool,
    summary: report::Summary,
    listed: Vec<Finding>,
    unlinkable: Vec<Unlinkable>,
    notices: Vec<String>,
}

impl<'w> Findings<'_, 'w> {
    /// Counts a finding, and words it only if it is to be listed: most notes never are.
    fn add(
        &mut self,
        verdict: impl Into<Verdict>,
        path: Path,
        describe: impl FnOnce(&mut Self) -> Finding,
    ) {
        let mut verdict = verdict.into();
        if verdict.severity == Severity::Note && !self.lists_notes {
            self.summary.notes += 1;
            return;
        }
        let mut finding = describe(self);
        verdict = self.unless_remote(verdict, &finding, path);
        match verdict.severity {
            Severity::Error => self.summary.errors += 1,
            Severity::Warning => self.summary.warnings += 1,
            Severity::Note => self.summary.notes += 1,
        }
        finding.severity = verdict.severity;
        finding.why.get_or_insert_with(|| verdict.why().to_owned());
        finding.is_caught |= matches!(verdict.reason, Reason::Caught | Reason::Renamed);
        finding.only_if = self.only_if(verdict, path);
        self.add_levels(&mut finding, path);
        finding.target = finding.target.map(|it| self.world.names.restore(it));
        if verdict.severity == Severity::Error {
            finding.reached_by = self.frames(path);
        }
        self.world.account_of(self.last_source.get()).keep(finding.footprint());
        self.listed.push(finding);
    }

    /// The methods from an entry point to the end of a path.
    fn frames(&self, path: Path) -> Vec<String> {
        let mut frames = Vec::new();
        for method in
            self.reach.chain(path.caller).into_iter().filter_map(|it| self.world.method(it))
        {
            let (name, _) =
                self.world.names.member(method.class.declared().name(), method.signature());
            frames.push(format!("{}.{name}", method.class));
        }
        frames
    }

    fn note_abandoned_methods(&mut self) {
        let mut methods = std::mem::take(&mut self.evaluator.abandoned);
        methods.sort_unstable();
        methods.dedup();
        let Some(first) = methods.first().and_then(|&it| self.world.method(it)) else { return };
        let others = match methods.len() {
            1 => String::new(),
            count => format!(" and {} more", count - 1),
        };
        self.notices.push(format!(
            "values could not be followed through {}{others}, so all of the code there counts as reached",
            describe::method(first)
        ));
    }

    fn add_unlinkable(&mut self, id: ClassId, throws: Throwable) {
        let entry = self.world.entry(id);
        let (class, loader) =
            (self.world.names.class(entry.name), self.world.loader_name(entry.loader).to_owned());
        self.unlinkable.push(Unlinkable { class, loader, throws: throws.name() });
    }

    fn about(
        &self,
        id: ClassId,
        kind: Kind,
        phase: Phase,
        message: String,
        cause: String,
    ) -> Finding {
        let entry = self.world.entry(id);
        self.about_name(
            (entry.loader, entry.source, self.world.names.class(entry.name)),
            kind,
            phase,
            message,
            cause,
        )
    }

    fn about_name(
        &self,
        (loader, source, class): (LoaderId, SourceId, String),
        kind: Kind,
        phase: Phase,
        message: String,
        cause: String,
    ) -> Finding {
        self.last_source.set(source);
        Finding {
            kind,
            severity: Severity::Note,
            phase,
            throws: None,
            class,
            loader: self.world.loader_name(loader).to_owned(),
            source: describe::source_path(self.world.program, source),
            target: None,
            message,
            cause,
            location: None,
            copies: Vec::new(),
            dependencies: Vec::new(),
            reached_by: Vec::new(),
            fix: None,
            why: None,
            only_if: None,
            api_levels: Vec::new(),
            is_caught: false,
        }
    }

    fn location(&self, class: Class<'w>, place: Place) -> Option<Location> {
        if place.method >= class.declared().methods().len() as u32 {
            return None;
        }
        let method = class.method(place.method).signature;
        let file = self.linkage.of(class.id())?.source_file.as_ref();
        Some(self.world.names.location(
            class.declared().name(),
            method,
            file,
            (place.line, Some(place.pc)),
        ))
    }

    fn library(&self, id: ClassId) -> String {
        let entry = self.world.entry(id);
        let mut libraries = self.libraries.borrow_mut();
        let known = libraries.entry((entry.source, name::package_of(entry.name)));
        let name = || describe::library(self.world.catalog, &self.blame.libraries, id);
        known.or_insert_with(name).clone()
    }

    /// The same for a sentence that is also about classes and paths, where a bare `classes` or `lib`
    /// would not read as a name.
    fn library_or_folder(&self, id: ClassId) -> String {
        let library = self.library(id);
        if self.world.source(id).kind() == SourceKind::Folder {
            return format!("the folder {library}");
        }
        library
    }

    fn source_name(&self, id: ClassId) -> String {
        describe::source_name(self.world.program, self.world.entry(id).source)
    }
}

impl Finding {
    /// Roughly the bytes that it takes, twice over for being printed.
    fn footprint(&self) -> usize {
        let texts = [&self.class, &self.source, &self.message, &self.cause];
        let texts = texts.into_iter().chain(&self.reached_by);
        2 * (size_of::<Self>() + texts.map(|it| size_of::<String>() + it.len()).sum::<usize>())
    }

    fn throwing(self, throws: Throwable) -> Self {
        Self { throws: Some(throws.name()), ..self }
    }

    fn on_class(self, class: &[u8]) -> Self {
        Self {
            target: Some(Target { class: name::dotted(class), member: None, descriptor: None }),
            ..self
        }
    }

    fn on_member(self, class: &[u8], member: Signature<'_>) -> Self {
        let [member, descriptor] =
            [member.name, member.descriptor].map(|it| Some(name::text(it).into_owned()));
        Self { target: Some(Target { class: name::dotted(class), member, descriptor }), ..self }
    }
}
