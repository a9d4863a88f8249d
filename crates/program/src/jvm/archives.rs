//! The loaders that launchers and containers make for the archives on a path.

use std::path::{Path, PathBuf};

use parentage_base::limits::MAX_PATH_ENTRIES;
use parentage_source::properties;
use rayon::prelude::*;

use super::Builder;
use crate::class_path::{Request, jars_in};
use crate::packaging::{Form, Layout, tomcat_path};
use crate::{
    Delegation, EntryOrigin, LoaderId, LoaderKind, LoaderSpec, Packaging, PathEntry, ProgramError,
    SourceId, UnnamedHost, text_file,
};

impl Builder<'_> {
    /// Adds a loader for each archive that gets one, and returns the one that has the application.
    pub(super) fn unpack(
        &mut self,
        loaders: &mut Vec<LoaderSpec>,
        application: LoaderId,
    ) -> Result<LoaderId, ProgramError> {
        let options = &self.description.packaging;
        let has_host = options.tomcat.is_some() || !options.provided.is_empty();
        let mut archives = Vec::new();
        for (loader, spec) in (0..).map(LoaderId).zip(loaders.iter_mut()) {
            for entry in std::mem::take(&mut spec.path) {
                let layout = (entry.origin != EntryOrigin::Platform).then(|| {
                    Layout::of(self.opener.source(entry.source), self.jdk.release, has_host)
                });
                let Some(layout) = layout.flatten() else {
                    spec.path.push(entry);
                    continue;
                };
                let path = self.open_layout(entry, &layout)?;
                match layout.form {
                    Form::AndroidLibrary => {
                        self.unnamed_hosts.extend((!has_host).then_some(UnnamedHost::Android));
                        spec.path.extend(path.into_iter().chain([entry]));
                        continue;
                    }
                    Form::Web => self
                        .unnamed_hosts
                        .extend((!has_host).then_some(UnnamedHost::ServletContainer)),
                    Form::SpringBoot => spec.path.push(entry),
                }
                archives.push((loader, entry.source, layout, path));
            }
        }
        let container = self.add_host(loaders, application)?;
        if options.tomcat.is_some() && archives.iter().all(|(_, _, it, _)| it.form != Form::Web) {
            return Err(ProgramError::TomcatWithoutWar);
        }
        let mut first = None;
        for (holder, archive, layout, path) in archives {
            let parent = if holder == application { container } else { holder };
            let spec = self.loader_for(archive, layout, parent, path, loaders)?;
            first = first.or((holder == application).then_some(LoaderId(loaders.len() as u32)));
            loaders.push(spec);
        }
        Ok(first.unwrap_or(application))
    }

    fn open_layout(
        &mut self,
        archive: PathEntry,
        layout: &Layout,
    ) -> Result<Vec<PathEntry>, ProgramError> {
        if layout.jars.len() > MAX_PATH_ENTRIES {
            return Err(ProgramError::PathTooLong);
        }
        let (outer, release) = (self.opener.source(archive.source), self.jdk.release);
        let classes =
            layout.classes.as_ref().map(|it| outer.open_folder(it)).transpose()?.flatten();
        let jars: Vec<_> =
            layout.jars.par_iter().map(|&jar| outer.open_jar(jar, release)).collect();
        let origin = if archive.origin.is_injected() { archive.origin } else { EntryOrigin::Named };
        let unordered = self.expander.new_group();
        let mut path =
            Vec::from_iter(classes.map(|it| PathEntry { source: self.opener.add(it), origin }));
        for (place, jar) in jars.into_iter().enumerate() {
            let origin = if place < layout.ordered { origin } else { unordered };
            path.push(PathEntry { source: self.opener.add(jar?), origin });
        }
        Ok(path)
    }

    fn loader_for(
        &mut self,
        archive: SourceId,
        layout: Layout,
        parent: LoaderId,
        mut path: Vec<PathEntry>,
        others: &[LoaderSpec],
    ) -> Result<LoaderSpec, ProgramError> {
        let (java, is_web_application) = (&self.description.java, layout.form == Form::Web);
        let mut start_class = layout.start_class;
        if let Some(own) = &layout.loader_path {
            let typed = java.properties.get("loader.path").unwrap_or(own);
            path.splice(..0, self.open_loader_path(typed)?);
            start_class = java.properties.get("loader.main").cloned().or(start_class);
        }
        // The launcher's old layout has one loader for the root of the jar and the jars in it.
        if layout.classes.is_none() {
            path.insert(0, PathEntry { source: archive, origin: EntryOrigin::Named });
        }
        let usual = if is_web_application { "webapp" } else { "launched" };
        let mut names = [usual.to_owned()].into_iter().chain((2..).map(|n| format!("{usual}-{n}")));
        let name = names.find(|name| others.iter().all(|it| it.name != *name)).unwrap_or_default();
        let parent = if layout.classes.is_none() { super::PLATFORM } else { parent };
        Ok(LoaderSpec {
            delegation: if is_web_application {
                Delegation::ChildFirst
            } else {
                Delegation::ParentFirst
            },
            packaging: Some(Packaging { archive, start_class, is_web_application }),
            ..LoaderSpec::new(&name, LoaderKind::Custom, Some(parent), path)
        })
    }

    /// `PropertiesLauncher` takes a folder for its classes and for its jars.
    fn open_loader_path(&mut self, typed: &str) -> Result<Vec<PathEntry>, ProgramError> {
        let mut requests = Vec::new();
        for entry in typed.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let entry = PathBuf::from(entry.trim_start_matches("file:").trim_end_matches('*'));
            let jars = if entry.is_dir() { jars_in(&entry)? } else { Vec::new() };
            let group = self.expander.new_group();
            requests.push(Request::optional(entry, EntryOrigin::Named));
            requests.extend(jars.into_iter().map(|jar| Request::required(jar, group)));
        }
        self.opener.class_path(requests)
    }

    /// Puts what the host supplies on its loaders, and returns the last of them.
    fn add_host(
        &mut self,
        loaders: &mut Vec<LoaderSpec>,
        application: LoaderId,
    ) -> Result<LoaderId, ProgramError> {
        let options = &self.description.packaging;
        let (mut provided, mut container) = (Vec::new(), application);
        for typed in &options.provided {
            provided.extend(self.expander.class_path(typed)?.into_iter().map(|it| it.path));
        }
        if let Some(home) = &options.tomcat {
            let system = ["bin/bootstrap.jar", "bin/tomcat-juli.jar"].map(|jar| home.join(jar));
            provided.extend(system.into_iter().filter(|jar| jar.exists()));
            let settings = tomcat_settings(home)?;
            for name in ["common", "shared"] {
                let mut files = Vec::new();
                for entry in tomcat_path(home, &settings, &format!("{name}.loader")) {
                    match entry.parent().filter(|it| entry.ends_with("*.jar") && it.is_dir()) {
                        Some(folder) => files.extend(jars_in(folder)?),
                        None => files.extend(entry.exists().then_some(entry)),
                    }
                }
                if !files.is_empty() {
                    let path = self.open_provided(files)?;
                    loaders.push(LoaderSpec::new(name, LoaderKind::Custom, Some(container), path));
                    container = LoaderId(loaders.len() as u32 - 1);
                }
            }
        }
        loaders[application.0 as usize].path.extend(self.open_provided(provided)?);
        Ok(container)
    }

    fn open_provided(&mut self, files: Vec<PathBuf>) -> Result<Vec<PathEntry>, ProgramError> {
        let requests = files.into_iter().map(|file| Request::required(file, EntryOrigin::Platform));
        self.opener.class_path(requests.collect())
    }
}

fn tomcat_settings(home: &Path) -> Result<Vec<(String, String)>, ProgramError> {
    home.metadata().map_err(|error| ProgramError::io(home, error))?;
    let file = home.join("conf/catalina.properties");
    match file.exists() {
        true => Ok(properties(text_file::read(&file)?.trim_start_matches('\u{FEFF}'))),
        false if home.join("lib/catalina.jar").exists() => Ok(Vec::new()),
        false => Err(ProgramError::NotTomcat { home: home.to_owned() }),
    }
}
