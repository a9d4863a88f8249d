//! The modules of `--module-path` and `--upgrade-module-path`, found as `ModuleFinder.of` finds
//! them, and the patches of `--patch-module`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use parentage_base::Name;
use parentage_classfile::ModuleDescriptor;
use parentage_source::Source;

use super::module_file::{self, ModuleFile, bad, packages_of_files};
use super::{BOOTSTRAP, Builder, PLATFORM};
use crate::class_path::files_in;
use crate::module_loaders::loader_of;
use crate::unsupported::extension;
use crate::{
    EntryOrigin, LoaderId, LoaderKind, LoaderSpec, PathEntry, ProgramError, SourceId, Unsupported,
};

/// A module that has code of the program's own.
#[derive(Clone, Debug)]
pub struct PathModule {
    pub name: String,
    pub origin: ModuleOrigin,
    /// Those of `--patch-module`, and last its own.
    pub sources: Vec<SourceId>,
    /// An automatic module has none, and that of one of the JDK's is not read here.
    pub descriptor: Option<ModuleDescriptor>,
    /// With slashes. Of one of the JDK's modules, only those of its patches.
    pub packages: BTreeSet<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleOrigin {
    ModulePath,
    /// It counts as one of the JDK's, and replaces any of its name.
    UpgradePath,
    /// It is the JDK's, and is patched.
    Jdk,
}

impl Builder<'_> {
    /// Opens the modules, and puts each on the path of the loader that defines it.
    pub(super) fn add_module_paths(
        &mut self,
        loaders: &mut [LoaderSpec],
        application: LoaderId,
    ) -> Result<Vec<PathModule>, ProgramError> {
        let java = &self.description.java;
        let mut modules = Vec::new();
        self.open_modules(
            java.upgrade_module_path.as_deref(),
            ModuleOrigin::UpgradePath,
            &mut modules,
        )?;
        self.open_modules(java.module_path.as_deref(), ModuleOrigin::ModulePath, &mut modules)?;
        self.patch(&mut modules)?;

        let mut own = Vec::new();
        for module in &modules {
            let entry = |&source: &SourceId| PathEntry { source, origin: EntryOrigin::Named };
            let mut entries: Vec<_> = module.sources.iter().map(entry).collect();
            let Some(of_jdk) = self.jdk_module(&module.name) else {
                own.extend(entries);
                continue;
            };
            let loader = match loader_of(&module.name, self.jdk.release) {
                LoaderKind::Bootstrap => BOOTSTRAP,
                LoaderKind::Platform => PLATFORM,
                _ => application,
            };
            if module.origin == ModuleOrigin::Jdk {
                entries.pop();
                entries.push(PathEntry { source: of_jdk, origin: EntryOrigin::Platform });
            } else if loader == BOOTSTRAP {
                let file = self.opener.source(module.sources[module.sources.len() - 1]).path();
                return Err(bad(
                    file,
                    format!("the JDK's module {} cannot be upgraded", module.name),
                ));
            } else {
                self.jdk.modules.retain(|&it| it != of_jdk);
            }
            let path = &mut loaders[loader.0 as usize].path;
            if let Some(place) = path.iter().position(|it| it.source == of_jdk) {
                path.splice(place..=place, entries);
            }
        }
        let path = &mut loaders[application.0 as usize].path;
        let last_of_jdk = path.iter().rposition(|it| it.origin == EntryOrigin::Platform);
        let first = last_of_jdk.map_or(0, |last| last + 1);
        path.splice(first..first, own);
        Ok(modules)
    }

    fn jdk_module(&self, name: &str) -> Option<SourceId> {
        let mut modules = self.jdk.modules.iter().copied();
        modules.find(|&it| self.opener.source(it).module_name() == Some(name))
    }

    /// Of two modules with one name, the earlier entry's is the one. The JDK's come between the
    /// two paths.
    fn open_modules(
        &mut self,
        typed: Option<&OsStr>,
        origin: ModuleOrigin,
        modules: &mut Vec<PathModule>,
    ) -> Result<(), ProgramError> {
        let Some(typed) = typed else { return Ok(()) };
        for entry in self.expander.non_empty(typed) {
            let mut here = HashMap::<String, PathBuf>::new();
            for file in self.module_files(&entry)? {
                let source = Source::open(&file, self.opener.settings)?;
                let ModuleFile { name, descriptor, packages } =
                    module_file::read(&source, self.jdk.release)?;
                if let Some(other) = here.insert(name.clone(), file.clone()) {
                    let why =
                        format!("{} in the same folder is also the module {name}", other.display());
                    return Err(bad(&file, why));
                }
                let is_of_jdk =
                    origin == ModuleOrigin::ModulePath && self.jdk_module(&name).is_some();
                if is_of_jdk || modules.iter().any(|it| it.name == name) {
                    let path = file.display();
                    self.opener
                        .notices
                        .push(format!("{path} is never read: an earlier module is named {name}"));
                } else {
                    let sources = vec![self.opener.add(source)];
                    modules.push(PathModule { name, origin, sources, descriptor, packages });
                }
            }
        }
        Ok(())
    }

    /// An entry is one module, or a folder of them.
    fn module_files(&mut self, entry: &Path) -> Result<Vec<PathBuf>, ProgramError> {
        let is_exploded = |folder: &Path| folder.join("module-info.class").is_file();
        let is_jmod = |file: &Path| extension(file).as_deref() == Some("jmod");
        let is_module = |it: &PathBuf| {
            is_exploded(it) || is_jmod(it) || it.extension().is_some_and(|it| it == "jar")
        };
        let mut files = vec![entry.to_owned()];
        match entry.metadata() {
            Err(error) => {
                self.refuse_unless_launched(ProgramError::io(entry, error))?;
                files.clear();
            }
            Ok(metadata) if metadata.is_dir() && !is_exploded(entry) => {
                files = files_in(entry)?;
                let is_empty = files.is_empty();
                files.retain(is_module);
                if is_empty {
                    self.opener.notices.push(format!("{} holds no module", entry.display()));
                } else if files.is_empty() {
                    self.refuse_unless_launched(bad(
                        entry,
                        "it holds no jar and no module-info.class".into(),
                    ))?;
                }
            }
            Ok(_) if !is_module(&files[0]) => {
                return Err(bad(entry, "it is neither a .jar nor has a module-info.class".into()));
            }
            Ok(_) => {}
        }
        match files.iter().find(|it| is_jmod(it)) {
            Some(jmod) => {
                Err(ProgramError::Unsupported { path: jmod.clone(), what: Unsupported::Jmod })
            }
            None => Ok(files),
        }
    }

    fn patch(&mut self, modules: &mut Vec<PathModule>) -> Result<(), ProgramError> {
        let mut patched = HashSet::new();
        for (name, path) in &self.description.java.patch_modules {
            if !patched.insert(name) {
                let option = format!("--patch-module {name}");
                self.refuse_if_launched(ProgramError::RepeatedOption { option })?;
            }
            if modules.iter().all(|it| it.name != *name)
                && let Some(source) = self.jdk_module(name)
            {
                modules.push(PathModule {
                    name: name.clone(),
                    origin: ModuleOrigin::Jdk,
                    sources: vec![source],
                    descriptor: None,
                    packages: BTreeSet::new(),
                });
            }
            let Some(module) = modules.iter_mut().find(|it| it.name == *name) else {
                self.refuse_unless_launched(ProgramError::PatchOfNoModule { name: name.clone() })?;
                continue;
            };
            for file in self.expander.non_empty(path) {
                if let Err(error) = file.metadata() {
                    self.refuse_unless_launched(ProgramError::io(&file, error))?;
                    continue;
                }
                let patch = Source::open(&file, self.opener.settings)?;
                module.packages.extend(packages_of_files(&patch));
                module.sources.insert(module.sources.len() - 1, self.opener.add(patch));
            }
        }
        Ok(())
    }
}
