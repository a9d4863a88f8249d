//! The JDK's modules as the class path sees them: which are there, and what they export to it.

use hashbrown::{HashMap, HashSet};
use parentage_base::name;
use parentage_classfile::ModuleDescriptor;
use parentage_program::{ALL_UNNAMED, Jdk, Program, SourceId};
use parentage_source::Reader;

use crate::Error;

#[derive(Default)]
pub(crate) struct Modules<'p> {
    resolved: HashSet<SourceId>,
    packages: HashMap<&'p [u8], Package>,
    /// About options that name no such module or package.
    pub notices: Vec<String>,
}

struct Package {
    module: SourceId,
    is_exported: bool,
}

struct Module {
    source: SourceId,
    descriptor: ModuleDescriptor,
}

impl<'p> Modules<'p> {
    pub(super) fn resolve(program: &'p Program) -> Result<Self, Error> {
        let Some(jdk) = program.platform.jdk() else { return Ok(Self::default()) };
        let mut reader = Reader::default();
        let observable =
            jdk.modules.iter().map(|&source| read_module(program, source, &mut reader));
        let observable: Vec<_> = observable.collect::<Result<_, _>>()?;
        let mut modules = Self::default();
        for module in close_over(roots(program, &observable)?, &observable) {
            modules.add(program, module);
        }
        for package in packages_of_jdk_8(program, jdk, &mut reader).lines() {
            modules.export(package);
        }
        let java = &program.java;
        for grant in java.add_exports.iter().chain(&java.add_opens) {
            let owner = modules.owner_of(&internal(&grant.package));
            if owner.and_then(|it| program.source(it).module_name()) != Some(&grant.module) {
                let (module, package) = (&grant.module, &grant.package);
                modules.notices.push(format!(
                    "{module}/{package} is ignored: the JDK has no such package there"
                ));
            } else if grant.targets.iter().any(|target| target == ALL_UNNAMED) {
                modules.export(&grant.package);
            }
        }
        Ok(modules)
    }

    pub(crate) fn is_resolved(&self, module: SourceId) -> bool {
        self.resolved.contains(&module)
    }

    pub(crate) fn owner_of(&self, package: &[u8]) -> Option<SourceId> {
        self.packages.get(package).map(|package| package.module)
    }

    /// Whether a module has this package and keeps it from the class path.
    pub(crate) fn conceals(&self, package: &[u8]) -> bool {
        self.packages.get(package).is_some_and(|package| !package.is_exported)
    }

    fn add(&mut self, program: &'p Program, Module { source, descriptor }: &Module) {
        self.resolved.insert(*source);
        for (_, class) in program.source(*source).classes() {
            let package = Package { module: *source, is_exported: descriptor.is_open };
            self.packages.entry(name::package_of(class)).or_insert(package);
        }
        // To the virtual machine, an open package is an exported one.
        for grant in
            descriptor.exports.iter().chain(&descriptor.opens).filter(|it| it.to.is_empty())
        {
            self.export(&grant.package);
        }
    }

    fn export(&mut self, package: &str) {
        if let Some(package) = self.packages.get_mut(&*internal(package)) {
            package.is_exported = true;
        }
    }
}

fn internal(package: &str) -> parentage_base::Name {
    parentage_base::Name::from_dotted(package)
}

fn read_module(program: &Program, id: SourceId, reader: &mut Reader) -> Result<Module, Error> {
    let source = program.source(id);
    let damaged = |cause: String| Error::DamagedModule {
        image: source.path().to_owned(),
        module: source.module_name().unwrap_or_default().to_owned(),
        cause,
    };
    let entry =
        source.find(b"module-info.class").ok_or_else(|| damaged("it has no descriptor".into()))?;
    let descriptor = ModuleDescriptor::parse(&source.read(entry, reader)?);
    Ok(Module { source: id, descriptor: descriptor.map_err(|error| damaged(error.to_string()))? })
}

/// The modules that export an API, and those of `--add-modules`.
fn roots<'m>(program: &Program, observable: &'m [Module]) -> Result<Vec<&'m Module>, Error> {
    let has_api = |module: &&Module| {
        let descriptor = &module.descriptor;
        descriptor.resolved_by_default && descriptor.exports.iter().any(|grant| grant.to.is_empty())
    };
    let mut roots: Vec<_> = observable.iter().filter(has_api).collect();
    for name in &program.java.add_modules {
        match name.as_str() {
            "ALL-DEFAULT" | "ALL-MODULE-PATH" => {}
            "ALL-SYSTEM" => {
                roots.extend(observable.iter().filter(|it| it.descriptor.resolved_by_default))
            }
            _ => roots
                .push(named(name, observable).ok_or_else(|| Error::NoSuchModule(name.clone()))?),
        }
    }
    Ok(roots)
}

/// Adds what the modules require, and the providers of the services that they use.
fn close_over<'m>(mut pending: Vec<&'m Module>, observable: &'m [Module]) -> Vec<&'m Module> {
    let mut resolved: Vec<&Module> = Vec::new();
    while let Some(module) = pending.pop() {
        if resolved.iter().any(|known| known.source == module.source) {
            continue;
        }
        resolved.push(module);
        let ModuleDescriptor { requires, uses, .. } = &module.descriptor;
        let required = requires.iter().filter(|it| !it.is_static);
        pending.extend(required.filter_map(|it| named(&it.name, observable)));
        let provides =
            |it: &&Module| it.descriptor.provides.iter().any(|it| uses.contains(&it.service));
        pending.extend(observable.iter().filter(provides));
    }
    resolved
}

fn named<'m>(name: &str, observable: &'m [Module]) -> Option<&'m Module> {
    observable.iter().find(|module| module.descriptor.name == name)
}

/// JDK 9 to 15 open to the class path every package that JDK 8 had, and list them in `java.base`.
fn packages_of_jdk_8(program: &Program, jdk: &Jdk, reader: &mut Reader) -> String {
    let mut modules = jdk.modules.iter().map(|&id| program.source(id));
    let base =
        modules.find(|it| it.module_name() == Some("java.base") && !jdk.release.at_least(16));
    let list = base.and_then(|base| {
        base.read(base.find(b"jdk/internal/module/jdk8_packages.dat")?, reader).ok()
    });
    String::from_utf8_lossy(&list.unwrap_or_default()).into_owned()
}
