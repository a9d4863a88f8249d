//! How `check` names sources and defects to its users.

use parentage_base::name;
use parentage_program::{LoaderId, LoaderKind, Program, SourceId};

use crate::libraries::Libraries;
pub(crate) use crate::libraries::source_path;
use crate::report::{ClassCopy, CopyStatus, Platform};
use crate::world::{Catalog, ClassId, Method, Obstacle, ParseDefect, World};

pub(crate) fn platform(program: &Program) -> Platform {
    let platform = &program.platform;
    Platform {
        platform: platform.name(),
        version: platform.version(),
        title: platform.to_string(),
        found_by: platform.origin(),
        blind_spot: platform.blind_spot(),
    }
}

pub(crate) fn notices(catalog: &Catalog<'_>) -> Vec<String> {
    catalog.program.notices.iter().chain(&catalog.modules.notices).cloned().collect()
}

/// A file by the last part of its path and a folder by the last two, unless another source has the
/// same last part.
pub(crate) fn source_name(program: &Program, id: SourceId) -> String {
    let source = program.source(id);
    let file_name = if source.module_name().is_none() { source.path().file_name() } else { None };
    let is_unique = |name: &&std::ffi::OsStr| {
        program.sources.iter().filter(|it| it.path().file_name() == Some(name)).count() == 1
    };
    match file_name.filter(is_unique) {
        // Alone, a name such as `classes` says nothing.
        Some(_) if source.kind() == parentage_source::SourceKind::Folder => {
            let parts: Vec<_> = source.path().iter().collect();
            let last_two = &parts[parts.len().saturating_sub(2)..];
            std::path::PathBuf::from_iter(last_two).to_string_lossy().into_owned()
        }
        Some(name) => name.to_string_lossy().into_owned(),
        None => source_path(program, id),
    }
}

/// The name of the module that a source is, or else the source's own.
pub(crate) fn module_name(program: &Program, id: SourceId) -> String {
    let module = program.modules.iter().find(|it| it.sources.contains(&id));
    module.map_or_else(|| source_name(program, id), |it| it.name.clone())
}

/// The library that a copy of a class comes from: `guava 18.0 inside closure-compiler.jar`.
pub(crate) fn library(catalog: &Catalog<'_>, libraries: &Libraries<'_>, id: ClassId) -> String {
    let (program, entry) = (catalog.program, catalog.entry(id));
    let is_of_host = program.source(entry.source).module_name().is_none()
        && matches!(
            catalog.loader_kind(entry.loader),
            LoaderKind::Application | LoaderKind::Custom
        );
    if entry.is_platform() && !is_of_host {
        return program.platform.to_string();
    }
    let file = source_name(program, entry.source);
    match libraries.artifact(entry.source, entry.name) {
        Some(artifact) if artifact.embedded => format!("{artifact} inside {file}"),
        Some(parentage_source::Artifact { version: Some(version), .. })
            if !file.contains(&version) =>
        {
            format!("{file} ({version})")
        }
        _ => file,
    }
}

pub(crate) fn copy(
    program: &Program,
    loader: LoaderId,
    source: SourceId,
    name: &[u8],
    status: CopyStatus,
) -> ClassCopy {
    Libraries::new(program).copy(loader, source, name, status)
}

pub(crate) fn class_copy(catalog: &Catalog<'_>, id: ClassId, status: CopyStatus) -> ClassCopy {
    let entry = catalog.entry(id);
    copy(catalog.program, entry.loader, entry.source, entry.name, status)
}

/// The words of a cause by which `fixes` knows to try that option.
pub(crate) const UNRESOLVED_MODULE: &str = "is not resolved without --add-modules";

/// Why a loader's search never comes to a copy.
pub(crate) fn why_unseen(catalog: &Catalog<'_>, from: LoaderId, id: ClassId) -> String {
    let (program, entry) = (catalog.program, catalog.entry(id));
    let source = source_name(program, entry.source);
    match entry.obstacle {
        Some(Obstacle::UnresolvedModule) => {
            format!("the module {} {UNRESOLVED_MODULE}", module_name(program, entry.source))
        }
        Some(Obstacle::DisownedPackage) => {
            format!("{source} has classes outside the packages of its module")
        }
        Some(Obstacle::PackageOfModule(module)) => {
            format!(
                "the {}module {} hides the packages that it shares with {source}",
                if program.source(module).module_name().is_some() { "JDK's " } else { "" },
                module_name(program, module)
            )
        }
        None if let Some(barrier) = loader_with_route(catalog, from, entry.name) => {
            let (from, owner) = (&program.loader(from).name, &program.loader(entry.loader).name);
            let barrier = &program.loader(barrier).name;
            format!("{from} cannot see {source} of {owner}: no route of {barrier} leads there")
        }
        None if from == entry.loader => {
            format!("the loader {} did not look for it in {source}", program.loader(from).name)
        }
        None => {
            let (from, owner) = (&program.loader(from).name, &program.loader(entry.loader).name);
            format!("the loader {from} cannot see {source}, which belongs to the loader {owner}")
        }
    }
}

/// The last loader on a request's way that follows a route for it.
fn loader_with_route(catalog: &Catalog<'_>, from: LoaderId, class: &[u8]) -> Option<LoaderId> {
    let asked = catalog.search_orders.asked(from, class);
    asked.into_iter().rfind(|&it| catalog.program.loader(it).routes.find(class).is_some())
}

pub(crate) fn loader_names(program: &Program, loaders: &[LoaderId]) -> Vec<String> {
    loaders.iter().map(|&it| program.loader(it).name.clone()).collect()
}

pub(crate) fn method(method: Method<'_>) -> String {
    method.class.qualify(method.signature())
}

pub(crate) fn parse_defect(world: &World<'_>, id: ClassId, defect: &ParseDefect) -> String {
    let name = world.entry(id).name;
    match defect {
        ParseDefect::Unreadable(error) => error.to_string(),
        ParseDefect::MalformedManifest => {
            let fault = world.source(id).manifest_fault().map(ToString::to_string);
            format!("the package cannot be defined: {}", fault.unwrap_or_default())
        }
        ParseDefect::Signature(fault) => fault.to_string(),
        ParseDefect::ProhibitedPackage => {
            format!("only the JDK may define the package {}", name::dotted(name::package_of(name)))
        }
        ParseDefect::Format(error) => error.message(name),
    }
}

pub(crate) fn cycle(world: &World<'_>, cycle: &[ClassId]) -> String {
    let names =
        cycle.iter().chain(cycle.first()).map(|&id| world.names.class(world.entry(id).name));
    names.collect::<Vec<_>>().join(" extends ")
}
