//! A library that reads a resource of its own by name, and gets another library's.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use parentage_base::name;
use parentage_classfile::{ClassFile, Constant, Opcode};
use parentage_link::Class as _;
use parentage_program::{EntryOrigin, LoaderId, SourceId};
use parentage_source::{EntryId, Reader};
use rayon::prelude::*;

use super::Findings;
use crate::describe;
use crate::reach::Path;
use crate::report::{CopyStatus, Finding, Kind, Phase, Severity};
use crate::summary::{Place, ResourceLookup};
use crate::world::{Class, Code, Method, World, same_bytes};

/// One copy of a resource, on one loader's path.
#[derive(Clone, Copy)]
struct ResourceCopy {
    loader: LoaderId,
    source: SourceId,
    entry: EntryId,
}

/// A source's resources that its loader gets from elsewhere, each with the copy that wins.
type Hidden<'w> = HashMap<&'w [u8], ResourceCopy>;

impl<'w> Findings<'_, 'w> {
    pub(super) fn add_hidden_resources(&mut self) {
        let world = self.world;
        if world.program.platform.jdk().is_none() {
            return;
        }
        let hidden = self.hidden_resources();
        let mut readers = Vec::new();
        for (class, linked) in self.linkage.classes() {
            if linked.summary.seeks_resources
                && let Some(resources) = hidden.get(&(class.loader(), class.source()))
                && class.methods().any(|it| self.may_run(it))
            {
                readers.push((class, resources));
            }
        }
        let reads: Vec<_> = readers
            .into_par_iter()
            .map_init(Reader::default, |reader, (class, resources)| {
                (class, reads_of(world, class, resources, reader))
            })
            .collect();
        for (class, reads) in reads {
            let mut reported = HashSet::new();
            for (resource, winner, place) in reads {
                if self.may_run(Method { class, index: place.method }) && reported.insert(resource)
                {
                    self.add(Severity::Warning, Path::default(), |this| {
                        this.hidden_resource(class, resource, winner, place)
                    });
                }
            }
        }
    }

    fn may_run(&self, method: Method<'w>) -> bool {
        self.reach.method(method.into()).exposure.is_open()
    }

    fn hidden_resources(&mut self) -> BTreeMap<(LoaderId, SourceId), Hidden<'w>> {
        let (program, catalog) = (self.world.program, self.world.catalog);
        // A program's own copy is there to override a library's.
        let entries = self.linkage.checked.iter().filter(|&&id| self.reach.class(id).is_entry);
        let mut overriders: HashSet<_> = entries.map(|&id| catalog.entry(id).source).collect();
        let mut copies = HashMap::<&[u8], Vec<ResourceCopy>>::new();
        for (loader, spec) in (0..).map(LoaderId).zip(&program.loaders) {
            for element in &spec.path {
                let (source, opened) = (element.source, program.source(element.source));
                // A module finds its own resources first.
                if element.origin == EntryOrigin::Platform || catalog.modules.of(source).is_some() {
                    continue;
                }
                // A patch is there to override, and so is a folder or a jar of settings.
                if element.origin == EntryOrigin::Patch || opened.classes().next().is_none() {
                    overriders.insert(source);
                }
                for (entry, resource) in opened.entries().filter(|(_, it)| is_resource(it)) {
                    copies.entry(resource).or_default().push(ResourceCopy {
                        loader,
                        source,
                        entry,
                    });
                }
            }
        }
        let mut hidden = BTreeMap::<_, Hidden<'w>>::new();
        for (resource, copies) in copies.iter().filter(|(_, copies)| copies.len() > 1) {
            let mut winners = HashMap::new();
            for copy in copies {
                let winner = *winners.entry(copy.loader).or_insert_with(|| {
                    self.world.account_of(copy.source).spend(copies.len());
                    let order = catalog.search_order(copy.loader, resource);
                    order.iter().find_map(|&asked| copies.iter().find(|it| it.loader == asked))
                });
                let file = |it: &ResourceCopy| (program.source(it.source), it.entry);
                if let Some(winner) = winner
                    && winner.source != copy.source
                    && !overriders.contains(&winner.source)
                    && !same_bytes(file(winner), file(copy), &mut self.linker.reader)
                {
                    hidden.entry((copy.loader, copy.source)).or_default().insert(resource, *winner);
                }
            }
        }
        hidden
    }

    fn hidden_resource(
        &self,
        class: Class<'w>,
        resource: &[u8],
        winner: ResourceCopy,
        place: Place,
    ) -> Finding {
        let (own, other) = (
            self.source_name(class.id()),
            describe::source_name(self.world.program, winner.source),
        );
        let message =
            format!("{} is read from {other}, and not from its own jar", name::text(resource));
        let cause = format!("{other} hides resources that {own} reads");
        let libraries = &self.blame.libraries;
        Finding {
            location: self.read_location(class, place.method, place.pc),
            copies: vec![
                libraries.copy(winner.loader, winner.source, resource, CopyStatus::Loaded),
                libraries.copy(class.loader(), class.source(), resource, CopyStatus::Hidden),
            ],
            why: Some("the two copies differ, and only a run can tell if that does harm".into()),
            ..self.about(class.id(), Kind::HiddenResource, Phase::Use, message, cause)
        }
    }
}

/// Leaves out what nearly every jar has, and is for tools and people: the manifest, services,
/// POMs, and files such as `LICENSE` and `NOTICE.txt`.
fn is_resource(entry: &[u8]) -> bool {
    let file = entry.strip_prefix(b"META-INF/").unwrap_or(entry);
    let stem = file.split(|&it| it == b'.').next().unwrap_or_default();
    let is_for_people = [&b"LICENSE"[..], b"NOTICE", b"README", b"DEPENDENCIES", b"MANIFEST"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(stem));
    !is_for_people
        && !entry.ends_with(b".class")
        && !entry.starts_with(b"META-INF/services/")
        && !entry.starts_with(b"META-INF/maven/")
}

/// The places where a class names one of the hidden resources, if it asks for resources that way.
fn reads_of<'w>(
    world: &World<'w>,
    class: Class<'w>,
    hidden: &Hidden<'w>,
    reader: &mut Reader,
) -> Vec<(&'w [u8], ResourceCopy, Place)> {
    let mut reads = Vec::new();
    let Some(Code::File(parsed)) = world.take_code(class.id(), reader) else { return reads };
    let (file, lookups) = (parsed.file(), lookups_in(parsed.file()));
    if lookups.is_empty() {
        return reads;
    }
    for (method, info) in (0..).zip(file.methods()) {
        let Some(code) = &info.code else { continue };
        class.account().spend(4 * code.bytes.len());
        for instruction in code.instructions().map_while(Result::ok) {
            if matches!(instruction.opcode, Opcode::Ldc | Opcode::LdcW)
                && let Some(text) = instruction.pool_index().and_then(|it| file.pool().string(it))
            {
                class.account().spend(text.len());
                for lookup in &lookups {
                    let resource = lookup.resource(class.declared().package(), text);
                    if let Some((&resource, &winner)) = hidden.get_key_value(&*resource) {
                        reads.push((
                            resource,
                            winner,
                            Place { method, pc: instruction.pc, line: None },
                        ));
                    }
                }
            }
        }
    }
    reads
}

/// None for a class that goes through all the copies of a resource, and so expects several.
fn lookups_in(file: &ClassFile<'_>) -> Vec<ResourceLookup> {
    let mut lookups = Vec::new();
    for index in 1..file.pool().len() {
        let Some(Constant::Member(member)) = file.pool().get(index as u16) else { continue };
        if matches!(member.name, b"getResources" | b"getSystemResources") {
            return Vec::new();
        }
        if let Some(lookup) = ResourceLookup::by(member.class, member.name)
            && !lookups.contains(&lookup)
        {
            lookups.push(lookup);
        }
    }
    lookups
}
