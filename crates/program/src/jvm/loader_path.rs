//! What `loader.path` puts before the libraries of a Spring Boot archive.

use std::path::Path;

use parentage_base::name;
use parentage_source::{Source, SourceKind};

use super::Builder;
use super::loader_properties::{LoaderProperties, without_file_scheme};
use super::spring_boot::Launcher;
use crate::class_path::{Request, canonical};
use crate::{EntryOrigin, PathEntry, ProgramError, SourceId};

/// What the settings of `PropertiesLauncher` come to.
pub(super) struct PropertiesLaunch {
    pub(super) path: Vec<PathEntry>,
    pub(super) main: Option<String>,
}

impl Builder<'_> {
    pub(super) fn read_loader_properties(
        &mut self,
        archive: SourceId,
        classes: &str,
        launcher: &Launcher,
    ) -> Result<PropertiesLaunch, ProgramError> {
        let settings =
            LoaderProperties::read(self.opener.source(archive), classes, &self.java.properties)?;
        let main = settings.get("loader.main", "Start-Class")?;
        let elements = settings.get("loader.path", "Loader-Path")?.unwrap_or_default();
        let arguments = settings.get("loader.args", "Loader-Args")?.unwrap_or_default();
        let (exported, home) = (settings.exported()?, settings.home);
        self.java.properties.extend(exported);
        self.java.arguments.splice(..0, arguments.split_whitespace().map(str::to_owned));

        let mut path = Vec::new();
        for element in elements.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            match self.open_element(archive, &home, element, launcher)? {
                Some(found) => path.extend(found),
                // The old launcher opens a jar without asking whether it is there.
                None if launcher.is_in_archive
                    && !launcher.is_since_3_2()
                    && is_archive(element.as_bytes()) =>
                {
                    let path = home.join(without_file_scheme(element));
                    self.refuse_if_launched(ProgramError::Missing { path, near: None })?;
                }
                None => self
                    .opener
                    .notices
                    .push(format!("loader.path names what does not exist: {element}")),
            }
        }
        Ok(PropertiesLaunch { path, main })
    }

    /// An element is looked for in the file system and in the archive. `None` if neither has it.
    fn open_element(
        &mut self,
        archive: SourceId,
        home: &Path,
        element: &str,
        launcher: &Launcher,
    ) -> Result<Option<Vec<PathEntry>>, ProgramError> {
        let element = without_file_scheme(element);
        let element = element.strip_prefix("./").unwrap_or(&element).trim_end_matches('*');
        if let Some((outer, inside)) = element.split_once('!') {
            return self.open_inside_file(&home.join(outer), inside, launcher);
        }
        let file = home.join(element);
        if file.is_file() && is_archive(element.as_bytes()) {
            let mut path =
                self.opener.class_path(vec![Request::optional(file, EntryOrigin::Named)])?;
            if let Some(&jar) = path.first() {
                path.extend(self.open_inside(jar.source, "", launcher)?);
            }
            return Ok(Some(path));
        }
        let is_folder = file.is_dir() && element != "/";
        let mut path =
            if is_folder { self.open_loader_folder(&file, launcher)? } else { Vec::new() };
        let source = self.opener.source(archive);
        let is_home = source.kind() == SourceKind::Folder
            && canonical(source.path()) == canonical(&home.join("."));
        if !is_home && (element == "/" || !element.starts_with('/')) {
            path.extend(self.open_inside(archive, element, launcher)?);
        }
        Ok((is_folder || !path.is_empty()).then_some(path))
    }

    /// `other.jar!/lib`.
    fn open_inside_file(
        &mut self,
        file: &Path,
        inside: &str,
        launcher: &Launcher,
    ) -> Result<Option<Vec<PathEntry>>, ProgramError> {
        if !file.is_file() {
            return Ok(None);
        }
        let source = self.opener.add(Source::open(file, self.opener.settings)?);
        let mut path = self.open_inside(source, inside, launcher)?;
        if inside.trim_matches('/').is_empty() {
            path.push(PathEntry { source, origin: EntryOrigin::Named });
        }
        Ok((!path.is_empty()).then_some(path))
    }

    /// A folder counts for its classes, and then for the archives below it, in the order of their
    /// names. The old launcher looks into its subfolders, but no deeper.
    fn open_loader_folder(
        &mut self,
        folder: &Path,
        launcher: &Launcher,
    ) -> Result<Vec<PathEntry>, ProgramError> {
        let source = Source::open(folder, self.opener.settings)?;
        let mut requests = Vec::new();
        for (_, file) in source.entries().filter(|(_, file)| is_archive(file)) {
            if launcher.is_since_3_2() || file.iter().filter(|&&it| it == b'/').count() <= 1 {
                requests
                    .push(Request::optional(folder.join(&*name::text(file)), EntryOrigin::Named));
            }
        }
        let mut path =
            vec![PathEntry { source: self.opener.add(source), origin: EntryOrigin::Named }];
        path.extend(self.opener.class_path(requests)?);
        Ok(path)
    }

    /// The nested jar of that name, or the folder of that name and the jars below it.
    fn open_inside(
        &mut self,
        archive: SourceId,
        name: &str,
        launcher: &Launcher,
    ) -> Result<Vec<PathEntry>, ProgramError> {
        let mut path = Vec::new();
        let prefix = match name.trim_matches('/') {
            "" | "." => String::new(),
            jar if is_archive(jar.as_bytes()) => jar.to_owned(),
            folder => {
                path.extend(self.open_nested_folder(archive, folder, EntryOrigin::Named)?);
                format!("{folder}/")
            }
        };
        let mut jars = Vec::new();
        for (entry, name) in self.opener.source(archive).entries() {
            if name.starts_with(prefix.as_bytes()) && is_archive(name) {
                jars.push(entry);
            }
        }
        path.extend(self.open_launched_jars(archive, &jars, EntryOrigin::Named, launcher)?);
        Ok(path)
    }
}

fn is_archive(name: &[u8]) -> bool {
    let extension = &name[name.len().saturating_sub(4)..];
    extension.eq_ignore_ascii_case(b".jar") || extension.eq_ignore_ascii_case(b".zip")
}
