//! Which modules the boot layer has, as `java.lang.module.Configuration` resolves them.

use parentage_classfile::ModuleDescriptor;
use parentage_program::{Jdk, Program, SourceId};
use parentage_source::Reader;

use crate::Error;

pub(crate) struct Module {
    pub name: String,
    /// Its patches, and last its own.
    pub sources: Vec<SourceId>,
    /// An automatic module has none.
    pub descriptor: Option<ModuleDescriptor>,
    pub is_of_jdk: bool,
}

impl Module {
    pub(crate) fn source(&self) -> SourceId {
        self.sources[self.sources.len() - 1]
    }

    pub(crate) fn requires(&self) -> impl Iterator<Item = &parentage_classfile::Requires> {
        self.descriptor.iter().flat_map(|it| &it.requires)
    }

    /// A jar's files in `META-INF/services` count only if it has no descriptor, and then it is
    /// resolved with the first automatic module anyway.
    fn provides_any(&self, services: &[String]) -> bool {
        self.descriptor.iter().flat_map(|it| &it.provides).any(|it| services.contains(&it.service))
    }
}

pub(super) fn resolve(program: &Program, jdk: &Jdk) -> Result<Vec<Module>, Error> {
    let mut reader = Reader::default();
    let of_jdk = jdk.modules.iter().map(|&source| read_module(program, source, &mut reader));
    let mut observable: Vec<_> = of_jdk.collect::<Result<_, _>>()?;
    observable.extend(program.modules.iter().cloned().map(|it| Module {
        name: it.name,
        sources: it.sources,
        descriptor: it.descriptor,
        is_of_jdk: false,
    }));
    let mut is_resolved = vec![false; observable.len()];
    let mut pending = roots(program, &observable)?;
    while let Some(place) = pending.pop() {
        if std::mem::replace(&mut is_resolved[place], true) {
            continue;
        }
        let module = &observable[place];
        let required = module.requires().filter(|it| !it.is_static);
        pending.extend(required.filter_map(|it| named(&it.name, &observable)));
        pending.extend(places(&observable, |other| match &module.descriptor {
            Some(descriptor) => other.provides_any(&descriptor.uses),
            None => other.descriptor.is_none(),
        }));
    }
    Ok(observable
        .into_iter()
        .zip(is_resolved)
        .filter_map(|(it, kept)| kept.then_some(it))
        .collect())
}

/// The main module, or else the JDK's that export an API; and those of `--add-modules`.
fn roots(program: &Program, observable: &[Module]) -> Result<Vec<usize>, Error> {
    let java = &program.java;
    let of_system = |it: &Module| {
        it.is_of_jdk && it.descriptor.as_ref().is_some_and(|it| it.resolved_by_default)
    };
    let has_api = |it: &Module| {
        of_system(it) && it.descriptor.iter().flat_map(|it| &it.exports).any(|it| it.to.is_empty())
    };
    let mut names: Vec<_> = java.add_modules.iter().map(String::as_str).collect();
    names.push(java.main_module.as_deref().unwrap_or("ALL-DEFAULT"));
    // Outside a launch line, a module path that nothing is chosen from is there to be checked.
    if java.launcher.is_none() && names == ["ALL-DEFAULT"] {
        names.push("ALL-MODULE-PATH");
    }
    let mut roots = Vec::from_iter(named("java.base", observable));
    for name in names {
        match name {
            "ALL-DEFAULT" => roots.extend(places(observable, has_api)),
            "ALL-SYSTEM" => roots.extend(places(observable, of_system)),
            "ALL-MODULE-PATH" => roots.extend(places(observable, |it| !it.is_of_jdk)),
            _ => {
                roots.push(named(name, observable).ok_or_else(|| Error::NoSuchModule(name.into()))?)
            }
        }
    }
    Ok(roots)
}

fn places(modules: &[Module], is_wanted: impl Fn(&Module) -> bool) -> impl Iterator<Item = usize> {
    (0..modules.len()).filter(move |&place| is_wanted(&modules[place]))
}

pub(super) fn named(name: &str, modules: &[Module]) -> Option<usize> {
    modules.iter().position(|module| module.name == name)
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
    let descriptor = descriptor.map_err(|error| damaged(error.to_string()))?;
    Ok(Module {
        name: descriptor.name.clone(),
        sources: vec![id],
        descriptor: Some(descriptor),
        is_of_jdk: true,
    })
}
