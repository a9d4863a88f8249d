use std::collections::HashSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use parentage_source::Source;

use crate::Platform;
use crate::class_path::{Expander, Request, files_in};
use crate::loaders_file::{self, Declared, Parent};
use crate::module_loaders::loader_of;
use crate::opener::Opener;
use crate::{
    Delegation, EntryOrigin, JavaOptions, Jdk, LoaderId, LoaderKind, LoaderSpec, PathEntry,
    ProgramError, SourceId,
};

const BOOTSTRAP: LoaderId = LoaderId(0);
const PLATFORM: LoaderId = LoaderId(1);

/// JDK 8's boot path below `lib`, in HotSpot's order. No JDK has them all.
const BOOT_FILES: [&str; 8] = [
    "resources.jar",
    "rt.jar",
    "sunrsasign.jar",
    "jsse.jar",
    "jce.jar",
    "charsets.jar",
    "jfr.jar",
    "../classes",
];

/// A program as its user describes it.
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub java: JavaOptions,
    /// Class paths, which follow any `-cp`.
    pub inputs: Vec<OsString>,
    pub jdk: Option<PathBuf>,
    /// A `loaders.toml`.
    pub loaders: Option<PathBuf>,
}

/// A program's loaders, with everything on their paths opened.
#[derive(Debug)]
pub struct Program {
    pub platform: Platform,
    pub sources: Vec<Source>,
    /// The bootstrap loader, the platform or extension loader, then the rest, parents first.
    pub loaders: Vec<LoaderSpec>,
    pub application: LoaderId,
    /// The main class of a launch line, with dots.
    pub main_class: Option<String>,
    /// The description's options, with what the manifest of a `-jar` adds.
    pub java: JavaOptions,
    /// What `java` would pass over in silence.
    pub notices: Vec<String>,
}

impl Program {
    pub fn open(description: &Description) -> Result<Self, ProgramError> {
        let (jdk, opener) = Jdk::open(description)?;
        description.java.ensure_accepted_by(jdk.release)?;
        Builder { description, jdk, opener, expander: Expander::default() }.build()
    }

    pub fn source(&self, id: SourceId) -> &Source {
        &self.sources[id.0 as usize]
    }

    pub fn loader(&self, id: LoaderId) -> &LoaderSpec {
        &self.loaders[id.0 as usize]
    }

    /// For each loader, the loaders whose own paths a request to it searches, in order.
    pub fn search_orders(&self) -> Vec<Vec<LoaderId>> {
        let mut orders: Vec<Vec<LoaderId>> = Vec::new();
        for (loader, spec) in (0..).map(LoaderId).zip(&self.loaders) {
            let mut order = spec.parent.map(|it| orders[it.0 as usize].clone()).unwrap_or_default();
            match spec.delegation {
                Delegation::ParentFirst => order.push(loader),
                Delegation::ChildFirst => order.insert(0, loader),
            }
            orders.push(order);
        }
        orders
    }
}

struct Builder<'a> {
    description: &'a Description,
    jdk: Jdk,
    opener: Opener,
    expander: Expander,
}

impl Builder<'_> {
    fn build(mut self) -> Result<Program, ProgramError> {
        let mut loaders = vec![self.bootstrap()?, self.platform()?];
        let mut application = PLATFORM;
        for declared in self.declared_loaders()? {
            if declared.is_application {
                application = LoaderId(loaders.len() as u32);
            }
            loaders.push(self.open_declared(declared)?);
        }

        let mut java = self.description.java.clone();
        if let Some(jar) = java.jar.as_ref().and_then(|jar| self.opener.find(jar))
            && let Some(manifest) = jar.manifest()
            && self.jdk.release.has_modules()
        {
            java.add_grants_of(manifest);
        }
        let mut seen = HashSet::new();
        let notices = self.expander.notices.into_iter().chain(self.opener.notices);
        Ok(Program {
            platform: Platform::Jdk(self.jdk),
            sources: self.opener.sources,
            loaders,
            application,
            main_class: java.main_class.clone(),
            java,
            notices: notices.filter(|notice| seen.insert(notice.clone())).collect(),
        })
    }

    fn bootstrap(&mut self) -> Result<LoaderSpec, ProgramError> {
        let java = &self.description.java;
        let mut requests = Vec::new();
        if !self.jdk.release.has_modules() {
            let mut endorsed = self.folders(java.endorsed_dirs.as_deref(), "endorsed")?;
            endorsed.retain(|request| {
                let extension = request.path.extension().unwrap_or_default();
                extension.eq_ignore_ascii_case("jar") || extension.eq_ignore_ascii_case("zip")
            });
            requests.extend(self.boot_entries(&java.boot_prepend));
            requests.extend(endorsed);
            requests.extend(match &java.boot_class_path {
                Some(_) => self.boot_entries(java.boot_class_path.as_slice()),
                None => (BOOT_FILES.iter().map(|file| self.jdk.lib().join(file)))
                    .filter(|file| file.exists())
                    .map(|path| Request { path, origin: EntryOrigin::Platform, required: true })
                    .collect(),
            });
        }
        requests.extend(self.boot_entries(&java.boot_append));
        let mut path = self.modules_of(LoaderKind::Bootstrap);
        path.extend(self.opener.boot_path(requests)?);
        Ok(built_in("bootstrap", LoaderKind::Bootstrap, None, path))
    }

    fn platform(&mut self) -> Result<LoaderSpec, ProgramError> {
        if self.jdk.release.has_modules() {
            let path = self.modules_of(LoaderKind::Platform);
            return Ok(built_in("platform", LoaderKind::Platform, Some(BOOTSTRAP), path));
        }
        let mut requests = self.folders(self.description.java.ext_dirs.as_deref(), "ext")?;
        requests.retain(|request| !request.path.ends_with("meta-index"));
        let path = self.opener.class_path(requests)?;
        Ok(built_in("extension", LoaderKind::Extension, Some(BOOTSTRAP), path))
    }

    fn declared_loaders(&mut self) -> Result<Vec<Declared>, ProgramError> {
        let path = self.class_path()?;
        match &self.description.loaders {
            Some(file) => loaders_file::read(file, path, &mut self.expander),
            None => Ok(vec![Declared {
                name: "app".to_owned(),
                is_application: true,
                parent: Parent::Platform,
                delegation: Delegation::ParentFirst,
                path,
            }]),
        }
    }

    fn open_declared(&mut self, declared: Declared) -> Result<LoaderSpec, ProgramError> {
        let Declared { name, is_application, parent, delegation, path: requests } = declared;
        let kind = if is_application { LoaderKind::Application } else { LoaderKind::Custom };
        let parent = match parent {
            Parent::Bootstrap => BOOTSTRAP,
            Parent::Platform => PLATFORM,
            Parent::Declared(place) => LoaderId(PLATFORM.0 + 1 + place as u32),
        };
        let mut path = self.modules_of(kind);
        path.extend(self.opener.class_path(requests)?);
        Ok(LoaderSpec { name, kind, parent: Some(parent), delegation, path })
    }

    /// What the command line and the environment put on the application's path.
    fn class_path(&mut self) -> Result<Vec<Request>, ProgramError> {
        let Description { java, inputs, loaders, .. } = self.description;
        let mut requests = Vec::new();
        if let Some(jar) = &java.jar {
            if jar.is_dir() {
                return Err(ProgramError::FolderAsJar { path: jar.clone() });
            }
            if java.class_path.is_some() {
                self.expander.notices.push("with -jar, java ignores -cp".to_owned());
            }
            requests.push(Request::named(jar.clone()));
        } else if let Some(class_path) = &java.class_path {
            requests = self.expander.class_path(class_path)?;
        } else if inputs.is_empty() && loaders.is_none() {
            if let Some(class_path) = env::var_os("CLASSPATH").filter(|it| !it.is_empty()) {
                self.expander.notices.push("the class path comes from CLASSPATH".to_owned());
                requests = self.expander.class_path(&class_path)?;
            } else if java.launcher.is_some() {
                requests.push(Request::named(".".into()));
            }
        }
        for input in inputs {
            requests.extend(self.expander.class_path(input)?);
        }
        requests.extend(java.agents.iter().cloned().map(Request::named));
        Ok(requests)
    }

    fn modules_of(&self, kind: LoaderKind) -> Vec<PathEntry> {
        let is_ours = |source: &&SourceId| {
            let name = self.opener.source(**source).module_name();
            name.is_some_and(|name| loader_of(name, self.jdk.release) == kind)
        };
        let modules = self.jdk.modules.iter().filter(is_ours);
        modules.map(|&source| PathEntry { source, origin: EntryOrigin::Platform }).collect()
    }

    /// The VM expands no wildcards on the boot path.
    fn boot_entries(&mut self, typed: &[OsString]) -> Vec<Request> {
        typed.iter().flat_map(|path| self.expander.non_empty(path)).map(Request::named).collect()
    }

    /// Everything in the folders that the user named, or else in the JDK's own below `lib`.
    fn folders(&mut self, typed: Option<&OsStr>, own: &str) -> Result<Vec<Request>, ProgramError> {
        let own = self.jdk.lib().join(own);
        let folders = match typed {
            Some(typed) => self.expander.non_empty(typed),
            None => Vec::from_iter(own.is_dir().then(|| own.clone())),
        };
        let mut requests = Vec::new();
        for folder in folders {
            let files = files_in(&folder)?;
            let is_own = folder.canonicalize().ok() == own.canonicalize().ok();
            let origin = if is_own { EntryOrigin::Platform } else { self.expander.new_group() };
            requests.extend(files.into_iter().map(|file| Request::optional(file, origin)));
        }
        Ok(requests)
    }
}

fn built_in(
    name: &str,
    kind: LoaderKind,
    parent: Option<LoaderId>,
    path: Vec<PathEntry>,
) -> LoaderSpec {
    LoaderSpec { name: name.to_owned(), kind, parent, delegation: Delegation::ParentFirst, path }
}
