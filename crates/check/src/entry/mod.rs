//! Where the program starts.

mod android;
mod declared;
mod outside_calls;
mod web;

use hashbrown::{HashMap, HashSet};
use parentage_base::{Name, Signature};
use parentage_link::lookup::lookup_in_superclasses;
use parentage_program::{
    AppManifest, Component, ComponentKind, DeclaredEntry, EntryOrigin, LoaderId, LoaderKind,
    Packaging, SourceId,
};
use parentage_source::SourceKind;

use crate::app_resources::{AppResources, Enabled};
use crate::describe;
use crate::error::Error;
use crate::levels::Levels;
use crate::linkage::Linkage;
use crate::options::Options;
use crate::report::{self, EntryRule};
use crate::world::{Class, ClassId, MemberId, Method};

pub(crate) use android::{FoundComponent, patched_names};
pub(crate) use declared::Entered;

#[derive(Default)]
pub(crate) struct EntryPoints {
    /// Entered at `main`.
    pub mains: Vec<ClassId>,
    /// Entered at all of their methods.
    pub classes: Vec<ClassId>,
    pub entered: Vec<Entered>,
    /// What a loader's description says is entered, and the loader does not find.
    pub gone: Vec<(LoaderId, DeclaredEntry)>,
    /// Entered before any `main`.
    pub agents: Vec<AgentEntry>,
    /// Those of `classes` that only Android itself calls.
    pub components: HashSet<ClassId>,
    pub found_components: Vec<FoundComponent>,
    /// The components that a device does not start as it is.
    pub disabled: HashMap<ClassId, Enabled>,
    /// The devices on which the other components are enabled, where a manifest says.
    pub enabled_on: HashMap<ClassId, Levels>,
    /// The classes of patches. Their methods are entered if no other entry point leads to them.
    pub patched: Vec<ClassId>,
    /// The classes that a host may enter by name. They are entered in the same way, but as a guess.
    pub plugin_classes: Vec<ClassId>,
    pub resources: AppResources,
    /// Whether the user named the entry points, so that no defaults apply.
    pub are_named: bool,
    pub absent: Vec<AbsentEntry>,
    pub notices: Vec<String>,
    pub described: Vec<report::EntryPoint>,
}

pub(crate) struct AgentEntry {
    pub class: ClassId,
    /// Its `premain` or `agentmain`. `None` if the class does not load.
    pub method: Option<MemberId>,
}

/// A class that a manifest declares, and its loader does not find.
pub(crate) struct AbsentEntry {
    pub loader: LoaderId,
    pub source: SourceId,
    pub class: String,
    /// What it is declared as: `Main-Class`, `activity`.
    pub role: &'static str,
    /// The file that says so.
    pub declared_in: &'static str,
    /// Whether the program cannot start without it.
    pub is_vital: bool,
}

impl EntryPoints {
    pub(crate) fn choose(linkage: &Linkage<'_>, options: &Options) -> Result<Self, Error> {
        let program = linkage.world.program;
        let mut entries = Self { resources: AppResources::new(linkage), ..Self::default() };
        entries.notices.append(&mut entries.resources.notices);
        let of_module = match (&program.java.main_module, &program.main_class) {
            (Some(module), None) => Some(main_class_of_module(linkage, module)?),
            _ => None,
        };
        // Spring Boot's launcher is no entry point itself: it only starts the `Start-Class`.
        let is_launched = program.loader(program.application).packaging.is_some();
        let launched = program
            .main_class
            .as_ref()
            .filter(|it| !(is_launched && it.starts_with("org.springframework.boot.loader.")));
        for main in options.mains.iter().chain(launched).chain(&of_module) {
            entries.add_named_main(linkage, main)?;
        }
        if let (Some(module), Some(class)) = (&program.java.main_module, &program.main_class) {
            ensure_in_module(linkage, class, module)?;
        }
        for pattern in &options.entries {
            entries.add_pattern(linkage, pattern)?;
        }
        entries.are_named = !entries.described.is_empty();
        if !entries.are_named {
            let loaders = (0..).map(LoaderId).zip(&program.loaders);
            let own = loaders
                .filter(|(_, it)| matches!(it.kind, LoaderKind::Application | LoaderKind::Custom));
            for (loader, spec) in own {
                match &spec.packaging {
                    Some(packaging) => entries.add_packaged(linkage, loader, packaging),
                    None if spec.entries.is_some() => entries.add_class_folders(linkage, loader),
                    None if is_launched && spec.kind == LoaderKind::Application => {}
                    None => entries.add_defaults(linkage, loader),
                }
            }
        }
        entries.add_plugin_classes(linkage);
        entries.add_declared_entries(linkage);
        entries.add_agents(linkage)?;
        entries.add_running(linkage, &options.running);
        Ok(entries)
    }

    /// A log does not say which loader had a class, so each copy that is defined is entered.
    fn add_running(&mut self, linkage: &Linkage<'_>, classes: &[String]) {
        let world = linkage.world;
        for class in classes {
            let name = world.names.internal(class);
            let copies = world.catalog.copies(&name);
            self.classes.extend(copies.filter(|&id| world.catalog.is_defined(id)));
        }
    }

    /// Java agents always run, so they are added even if the user names the entry points.
    fn add_agents(&mut self, linkage: &Linkage<'_>) -> Result<(), Error> {
        let (world, program) = (linkage.world, linkage.world.program);
        let system = program.loaders.iter().position(|it| it.kind == LoaderKind::Application);
        let loader = system.map_or(program.application, |it| LoaderId(it as u32));
        for agent in &program.agents {
            self.describe(EntryRule::Agent, &agent.class);
            let Some(class) = world.catalog.find(loader, &Name::from_dotted(&agent.class)) else {
                self.absent.push(AbsentEntry {
                    loader,
                    source: agent.jar,
                    class: agent.class.clone(),
                    role: agent.attribute,
                    declared_in: "manifest",
                    is_vital: true,
                });
                continue;
            };
            let mut method = None;
            if let Some(loaded) = world.class(class) {
                let absent =
                    || Error::NoAgentMethod { class: agent.class.clone(), method: agent.method };
                method = Some(lookup_agent_method(loaded, agent.method).ok_or_else(absent)?.into());
            }
            self.agents.push(AgentEntry { class, method });
        }
        Ok(())
    }

    /// Whether one of `classes` is neither named by the user nor a component. Its methods then keep
    /// the tests of `SDK_INT` that all their callers have.
    pub(crate) fn is_assumed(&self, class: ClassId) -> bool {
        !self.are_named && !self.components.contains(&class)
    }

    fn add_named_main(&mut self, linkage: &Linkage<'_>, name: &str) -> Result<(), Error> {
        let (world, internal) = (linkage.world, linkage.world.names.internal(name));
        let anywhere = || world.catalog.copies(&internal).find(|&id| world.catalog.is_defined(id));
        let Some(id) = world.catalog.find(world.program.application, &internal).or_else(anywhere)
        else {
            let simple = parentage_base::name::simple_name(&internal);
            let mut names = linkage.checked.iter().map(|&id| world.entry(id).name);
            let near =
                names.find(|it| parentage_base::name::simple_name(it).eq_ignore_ascii_case(simple));
            return Err(Error::NoSuchMainClass {
                name: name.into(),
                near: near.map(parentage_base::name::dotted),
            });
        };
        if world.class(id).is_some_and(|class| lookup_main(class).is_none()) {
            return Err(Error::NoMainMethod(name.into()));
        }
        self.mains.push(id);
        self.describe(EntryRule::Main, name);
        Ok(())
    }

    fn add_pattern(&mut self, linkage: &Linkage<'_>, pattern: &str) -> Result<(), Error> {
        let internal = Name::from_dotted(pattern);
        let before = self.classes.len();
        self.classes.extend(linkage.checked.iter().filter(|&&id| {
            parentage_base::name::matches(
                &internal,
                &Name::from_dotted(&linkage.world.names.class(linkage.world.entry(id).name)),
            )
        }));
        if self.classes.len() == before {
            return Err(Error::NoSuchEntry(pattern.into()));
        }
        self.describe(EntryRule::Pattern, pattern);
        Ok(())
    }

    /// What an archive declares, and its own classes.
    fn add_packaged(&mut self, linkage: &Linkage<'_>, loader: LoaderId, packaging: &Packaging) {
        let (catalog, program) = (linkage.world.catalog, linkage.world.program);
        if let Some(class) = &packaging.start_class {
            match catalog.find(loader, &Name::from_dotted(class)) {
                Some(id) => self.mains.push(id),
                None => self.absent.push(AbsentEntry {
                    loader,
                    source: packaging.archive,
                    class: class.clone(),
                    role: "Start-Class",
                    declared_in: "manifest",
                    is_vital: true,
                }),
            }
            self.describe(EntryRule::StartClass, class);
        }
        if packaging.is_web_application {
            web::add_web_components(self, linkage, loader, packaging.archive);
            self.describe(
                EntryRule::WebApplication,
                &describe::source_path(program, packaging.archive),
            );
        }
        for entry in &program.loader(loader).path {
            if program.source(entry.source).kind() == SourceKind::Folder {
                self.add_source(linkage, loader, entry.source, EntryRule::Folder);
            }
        }
    }

    /// The class folders on a loader's path, and what the manifest of its first jar or APK declares.
    /// If there are neither, every class of that first jar is entered.
    /// A plug-in has entry points of its own, and a patch has none.
    fn add_defaults(&mut self, linkage: &Linkage<'_>, loader: LoaderId) {
        let program = linkage.world.program;
        let spec = program.loader(loader);
        let is_module = |source| program.modules.iter().any(|it| it.sources.contains(&source));
        let own = spec.path.iter().filter(|it| {
            !matches!(it.origin, EntryOrigin::Platform | EntryOrigin::Plugin | EntryOrigin::Patch)
                && !is_module(it.source)
        });
        let before = self.described.len();
        if spec.kind == LoaderKind::Application && own.clone().next().is_none() {
            self.add_top_modules(linkage, loader);
        }
        if let Some(first) = own.clone().next() {
            self.add_declared(linkage, loader, first.source);
        }
        let named = own
            .clone()
            .filter(|it| !matches!(it.origin, EntryOrigin::Manifest { .. }))
            .map(|it| it.source);
        let has_classes =
            |id: &SourceId| linkage.world.catalog.ids_in(loader, *id).next().is_some();
        for folder in
            named.filter(|&id| program.source(id).kind() == SourceKind::Folder).filter(has_classes)
        {
            self.add_source(linkage, loader, folder, EntryRule::Folder);
        }
        if let Some(first) = own.clone().find(|it| has_classes(&it.source))
            && self.described.len() == before
        {
            // In a plug-in's folder, the jar whose name sorts first is most likely a library.
            let is_first_by_name = spec.kind == LoaderKind::Custom
                && matches!(first.origin, EntryOrigin::Wildcard { .. })
                && own.filter(|it| it.origin == first.origin).count() > 1;
            if !is_first_by_name {
                self.add_source(linkage, loader, first.source, EntryRule::FirstEntry);
            }
        }
        for plugin in spec.path.iter().filter(|it| {
            it.origin == EntryOrigin::Plugin && !spec.opened_by.contains_key(&it.source)
        }) {
            if !self.add_components(linkage, loader, program.app_manifest(plugin.source)) {
                self.add_source(linkage, loader, plugin.source, EntryRule::FirstEntry);
            }
        }
    }

    /// The modules that no other requires.
    fn add_top_modules(&mut self, linkage: &Linkage<'_>, loader: LoaderId) {
        let catalog = linkage.world.catalog;
        let own = || catalog.modules.resolved.iter().filter(|it| !it.is_of_jdk);
        let explicit = || own().filter(|it| it.descriptor.is_some());
        let mut top: Vec<_> = explicit()
            .filter(|module| own().flat_map(|it| it.requires()).all(|it| it.name != module.name))
            .collect();
        // Automatic modules require nothing, so among them the first is taken.
        if explicit().next().is_none() {
            top = own().take(1).collect();
        }
        for module in top {
            self.classes.extend(
                module
                    .sources
                    .iter()
                    .flat_map(|&it| catalog.ids_in(loader, it))
                    .filter(|&id| catalog.is_defined(id)),
            );
            self.describe(EntryRule::Module, &module.name);
        }
    }

    fn add_declared(&mut self, linkage: &Linkage<'_>, loader: LoaderId, first: SourceId) {
        let (world, program) = (linkage.world, linkage.world.program);
        if let Some(android) = program.platform.android() {
            let of_app =
                if loader == program.application { android.manifest.as_ref() } else { None };
            self.add_components(linkage, loader, of_app.or(program.app_manifest(first)));
        } else if loader == program.application
            && let Some(main) = program
                .source(first)
                .manifest()
                .and_then(|it| it.main_attribute("Main-Class"))
                .map(str::trim)
        {
            match world.catalog.find(loader, &Name::from_dotted(main)) {
                Some(id) => self.mains.push(id),
                None => self.absent.push(AbsentEntry {
                    loader,
                    source: first,
                    class: main.into(),
                    role: "Main-Class",
                    declared_in: "manifest",
                    is_vital: true,
                }),
            }
            self.describe(EntryRule::MainClass, main);
        }
    }

    /// Returns whether the manifest declares any components.
    fn add_components(
        &mut self,
        linkage: &Linkage<'_>,
        loader: LoaderId,
        manifest: Option<&AppManifest>,
    ) -> bool {
        let Some(manifest) = manifest.filter(|it| !it.components.is_empty()) else { return false };
        for &Component { kind, ref class, source } in &manifest.components {
            let is_vital = matches!(
                kind,
                ComponentKind::Application
                    | ComponentKind::ComponentFactory
                    | ComponentKind::Provider
            );
            let admitted = self.admit_component(linkage, (loader, source), (kind, class), is_vital);
            let Some(is_vital) = admitted else { continue };
            match linkage.world.catalog.find(loader, &Name::from_dotted(class)) {
                Some(id) => {
                    if self.components.insert(id) {
                        self.classes.push(id);
                    }
                }
                None if linkage.world.catalog.has_stand_ins && class.starts_with("android.") => {}
                None => self.absent.push(AbsentEntry {
                    loader,
                    source,
                    class: class.clone(),
                    role: kind.name(),
                    declared_in: "manifest",
                    is_vital,
                }),
            }
        }
        self.describe(
            EntryRule::Components,
            &describe::source_path(linkage.world.program, manifest.source),
        );
        true
    }

    /// Where another copy hides one of the source's classes, that copy is entered.
    fn add_source(
        &mut self,
        linkage: &Linkage<'_>,
        loader: LoaderId,
        source: SourceId,
        rule: EntryRule,
    ) {
        let catalog = linkage.world.catalog;
        self.classes.extend(
            catalog
                .ids_in(loader, source)
                .filter_map(|id| catalog.find(loader, catalog.entry(id).name)),
        );
        self.describe(rule, &describe::source_path(catalog.program, source));
    }

    fn describe(&mut self, rule: EntryRule, name: &str) {
        self.described.push(report::EntryPoint { rule, name: name.into() });
    }
}

/// The class that `-m MODULE` starts.
fn main_class_of_module(linkage: &Linkage<'_>, name: &str) -> Result<String, Error> {
    let world = linkage.world;
    let absent = || Error::NoMainClassInModule(name.to_owned());
    let module = world.catalog.modules.named(name).ok_or_else(absent)?;
    let main = match &module.descriptor {
        Some(descriptor) => descriptor.main_class.as_deref(),
        None => {
            let manifest = world.program.source(module.source()).manifest();
            manifest.and_then(|it| it.main_attribute("Main-Class"))
        }
    };
    main.map(str::to_owned).ok_or_else(absent)
}

/// With `-m MODULE/CLASS`, the launcher looks for the class only in that module.
fn ensure_in_module(linkage: &Linkage<'_>, class: &str, module: &str) -> Result<(), Error> {
    let (modules, internal) = (&linkage.world.catalog.modules, Name::from_dotted(class));
    match modules.owner_of(parentage_base::name::package_of(&internal)) {
        Some(owner) if owner.name == module => Ok(()),
        _ => Err(Error::MainOutsideModule { class: class.into(), module: module.into() }),
    }
}

/// The form that takes an `Instrumentation` is preferred.
fn lookup_agent_method<'w>(class: Class<'w>, name: &str) -> Option<Method<'w>> {
    let descriptors = [
        &b"(Ljava/lang/String;Ljava/lang/instrument/Instrumentation;)V"[..],
        b"(Ljava/lang/String;)V",
    ];
    let lookup =
        |descriptor| lookup_in_superclasses(class, Signature::new(name.as_bytes(), descriptor));
    descriptors.into_iter().find_map(lookup).filter(|it| it.flags().is_static())
}

/// The method that the launcher calls. Recent releases also take one without arguments.
pub(crate) fn lookup_main(class: Class<'_>) -> Option<Method<'_>> {
    let descriptors = [&b"([Ljava/lang/String;)V"[..], b"()V"];
    descriptors
        .into_iter()
        .find_map(|it| lookup_in_superclasses(class, Signature::new(b"main", it)))
}
