//! Programs for a JVM: the JDK's own loaders, and the user's above them.

mod archives;
mod module_path;

use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use crate::class_path::{Expander, Request, files_in};
use crate::content::Choice;
use crate::declared::{Declared, Parent, record_openers};
use crate::module_loaders::loader_of;
use crate::opener::Opener;
use crate::{
    Delegation, Description, EntryOrigin, Jdk, LoaderId, LoaderKind, LoaderSpec, PathEntry,
    Platform, Program, ProgramError, SourceId, UnnamedHost,
};

pub use module_path::PathModule;

const BOOTSTRAP: LoaderId = LoaderId(0);
const PLATFORM: LoaderId = LoaderId(1);

/// JDK 8's boot path below `lib`, in HotSpot's order. No JDK has them all.
pub(crate) const BOOT_FILES: [&str; 8] = [
    "resources.jar",
    "rt.jar",
    "sunrsasign.jar",
    "jsse.jar",
    "jce.jar",
    "charsets.jar",
    "jfr.jar",
    "../classes",
];

pub(crate) fn open(
    description: &Description,
    declared: &[Declared],
    choice: Choice,
    expander: Expander,
) -> Result<Program, ProgramError> {
    let delegates_last = declared.iter().any(|it| it.delegation == Delegation::DelegateLast);
    let for_android = description.android.first_for_android_only();
    if let Some(what) = for_android.or(delegates_last.then_some("delegate-last")) {
        return Err(ProgramError::OnlyForAndroid { what, class_files: choice.decided_by });
    }
    let (jdk, mut opener) = Jdk::open(description)?;
    description.java.ensure_accepted_by(jdk.release)?;
    opener.class_file_input = choice.decided_by;
    Builder { description, jdk, opener, expander, unnamed_hosts: Vec::new() }.build(declared)
}

struct Builder<'a> {
    description: &'a Description,
    jdk: Jdk,
    opener: Opener,
    expander: Expander,
    unnamed_hosts: Vec<UnnamedHost>,
}

impl Builder<'_> {
    fn build(mut self, declared: &[Declared]) -> Result<Program, ProgramError> {
        let mut loaders = vec![self.bootstrap()?, self.platform()?];
        let mut application = PLATFORM;
        for declared in declared {
            if declared.is_application {
                application = LoaderId(loaders.len() as u32);
            }
            loaders.push(self.open_declared(declared)?);
        }

        record_openers(declared, &mut loaders);
        let modules = self.open_module_path()?;
        let on_module_path = modules.iter().flat_map(|it| &it.sources);
        let own = &mut loaders[application.0 as usize].path;
        let first = own.partition_point(|it| it.origin == EntryOrigin::Platform);
        own.splice(
            first..first,
            on_module_path.map(|&source| PathEntry { source, origin: EntryOrigin::Named }),
        );
        let application = self.unpack(&mut loaders, application)?;
        self.opener.notices.extend(self.unnamed_hosts.iter().map(|it| it.notice().to_owned()));

        let mut java = self.description.java.clone();
        if let Some(jar) = java.jar.as_ref().and_then(|jar| self.opener.find(jar))
            && let Some(manifest) = jar.manifest()
            && self.jdk.release.has_modules()
        {
            java.add_grants_of(manifest);
        }
        let notices = self.expander.notices.into_iter().chain(self.opener.notices);
        Ok(Program {
            platform: Platform::Jdk(self.jdk),
            sources: self.opener.sources.into_iter().map(Arc::new).collect(),
            modules,
            unnamed_hosts: self.unnamed_hosts,
            code: Default::default(),
            mapping: None,
            loaders,
            application,
            main_class: java.main_class.clone(),
            properties: java.properties.clone(),
            java,
            notices: notices.collect(),
        })
    }

    fn bootstrap(&mut self) -> Result<LoaderSpec, ProgramError> {
        let java = &self.description.java;
        let mut requests = Vec::new();
        if !self.jdk.release.has_modules() {
            let mut endorsed = self.folders(java.endorsed_dirs.as_deref(), "endorsed")?;
            endorsed.retain(|request| is_endorsable(&request.path));
            requests.extend(self.boot_entries(&java.boot_prepend));
            requests.extend(endorsed);
            requests.extend(match &java.boot_class_path {
                Some(_) => self.boot_entries(java.boot_class_path.as_slice()),
                None => (BOOT_FILES.iter().map(|file| self.jdk.lib().join(file)))
                    .filter(|file| file.exists())
                    .map(|path| Request::required(path, EntryOrigin::Platform))
                    .collect(),
            });
        }
        requests.extend(self.boot_entries(&java.boot_append));
        let mut path = self.modules_of(LoaderKind::Bootstrap);
        path.extend(self.opener.boot_path(requests)?);
        Ok(LoaderSpec::new("bootstrap", LoaderKind::Bootstrap, None, path))
    }

    fn platform(&mut self) -> Result<LoaderSpec, ProgramError> {
        if self.jdk.release.has_modules() {
            let path = self.modules_of(LoaderKind::Platform);
            return Ok(LoaderSpec::new("platform", LoaderKind::Platform, Some(BOOTSTRAP), path));
        }
        let mut requests = self.folders(self.description.java.ext_dirs.as_deref(), "ext")?;
        requests.retain(|request| !request.path.ends_with("meta-index"));
        let path = self.opener.class_path(requests)?;
        Ok(LoaderSpec::new("extension", LoaderKind::Extension, Some(BOOTSTRAP), path))
    }

    fn open_declared(&mut self, declared: &Declared) -> Result<LoaderSpec, ProgramError> {
        let kind = declared.kind();
        let parent = match declared.parent {
            Parent::Bootstrap => BOOTSTRAP,
            Parent::Platform => PLATFORM,
            Parent::Declared(place) => LoaderId(PLATFORM.0 + 1 + place as u32),
        };
        let mut path = self.modules_of(kind);
        path.extend(self.opener.class_path(declared.path.clone())?);
        Ok(LoaderSpec {
            delegation: declared.delegation,
            ..LoaderSpec::new(&declared.name, kind, Some(parent), path)
        })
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

pub(crate) fn is_endorsable(file: &std::path::Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("jar") || extension.eq_ignore_ascii_case("zip")
}
