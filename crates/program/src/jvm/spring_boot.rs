//! The loader that Spring Boot's launchers make for an archive, packed or not.

use std::collections::HashSet;

use parentage_base::name;
use parentage_source::{EntryId, JarSettings, Reader, Source, SourceKind};

use super::archives::{class_file, holds_class, origin_inside};
use super::{Builder, PLATFORM};
use crate::packaging::attribute;
use crate::{
    EntryOrigin, JavaOptions, LoaderId, LoaderKind, LoaderSpec, Packaging, PathEntry, ProgramError,
    SourceId,
};

const PACKAGE: &str = "org.springframework.boot.loader.";

/// The class that starts an archive.
pub(super) struct Launcher {
    class: String,
    /// Whether it is Spring Boot's own and the archive has it, so that its ways are known.
    pub(super) is_in_archive: bool,
}

impl Launcher {
    /// A launch line may name another launcher than the manifest does.
    pub(super) fn of(archive: &Source, java: &JavaOptions) -> Self {
        let named = java.main_class.clone().filter(|it| Self::is_of_spring_boot(it));
        let class = named.or_else(|| attribute(archive, "Main-Class")).unwrap_or_default();
        let is_in_archive = Self::is_of_spring_boot(&class) && holds_class(archive, &class);
        Self { class, is_in_archive }
    }

    pub(super) fn is_of_spring_boot(class: &str) -> bool {
        class.starts_with(PACKAGE)
    }

    pub(super) fn reads_properties(&self) -> bool {
        self.class.ends_with(".PropertiesLauncher")
    }

    /// Spring Boot 3.2 replaced the launchers with new ones, in a package of their own.
    pub(super) fn is_since_3_2(&self) -> bool {
        self.class.strip_prefix(PACKAGE).is_some_and(|it| it.starts_with("launch."))
    }

    /// `PropertiesLauncher` came to the index late, and only its class tells whether it has.
    fn reads_index(&self, archive: &Source) -> bool {
        if !self.reads_properties() {
            return true;
        }
        let entry = archive.find(&class_file(&self.class));
        let bytes = entry.and_then(|it| archive.read(it, &mut Reader::default()).ok());
        bytes.is_some_and(|it| String::from_utf8_lossy(&it).contains("ClassPathIndex"))
    }
}

impl Builder<'_> {
    pub(super) fn launched_loader(
        &mut self,
        archive: PathEntry,
        root: &str,
        mut parent: LoaderId,
    ) -> Result<LoaderSpec, ProgramError> {
        let (id, origin) = (archive.source, origin_inside(archive));
        let source = self.opener.source(id);
        let launcher = Launcher::of(source, &self.java);
        let classes = place(source, "Spring-Boot-Classes", root, "classes");
        let jars = libraries(source, root, &launcher);
        let mut start_class = attribute(source, "Start-Class");

        let mut path = Vec::new();
        if root.is_empty() {
            // The old layout has one loader for the root of the jar and the jars in it.
            path.push(PathEntry { source: id, origin: EntryOrigin::Named });
            parent = PLATFORM;
        }
        if launcher.reads_properties() {
            let launch = self.read_loader_properties(id, &classes, &launcher)?;
            path.extend(launch.path);
            start_class = launch.main;
        }
        if !root.is_empty() {
            path.extend(self.open_nested_folder(id, &classes, origin)?);
        }
        path.extend(self.open_launched_jars(id, &jars, origin, &launcher)?);
        // `loader.path` may name what the launcher adds anyway.
        let mut seen = HashSet::new();
        path.retain(|it| seen.insert(self.opener.source(it.source).path()));

        if start_class.is_none() && launcher.is_in_archive && self.java.launcher.is_some() {
            let path = self.opener.source(id).path().to_owned();
            return Err(ProgramError::NoAttribute { path, attribute: "Start-Class" });
        }
        let packaging = Packaging {
            archive: id,
            start_class,
            is_web_application: false,
            enforces_seals: Some(true),
        };
        Ok(LoaderSpec {
            packaging: Some(packaging),
            ..LoaderSpec::new("launched", LoaderKind::Custom, Some(parent), path)
        })
    }

    /// A launcher reads a nested jar in place, which it cannot if that is compressed. The old ones
    /// then refuse to start, and the new ones go on without it.
    pub(super) fn open_launched_jars(
        &mut self,
        archive: SourceId,
        jars: &[EntryId],
        origin: EntryOrigin,
        launcher: &Launcher,
    ) -> Result<Vec<PathEntry>, ProgramError> {
        let mut readable = Vec::new();
        for &jar in jars {
            let outer = self.opener.source(archive);
            if !(launcher.is_in_archive && outer.is_compressed(jar)) {
                readable.push(jar);
                continue;
            }
            let path = outer.path_of(&name::text(outer.name(jar)));
            let error = ProgramError::CompressedNestedJar { path };
            if !launcher.is_since_3_2() {
                return Err(error);
            }
            self.opener.notices.push(error.to_string());
        }
        let mut settings: JarSettings = self.opener.settings;
        // Only the jars of a folder are left to the JDK's reader.
        settings.checks_extra_fields &= self.opener.source(archive).kind() == SourceKind::Folder;
        self.open_nested_jars(archive, &readable, origin, settings)
    }
}

/// Where the manifest says that a part of the archive is, or else where it usually is.
fn place(archive: &Source, key: &str, root: &str, usual: &str) -> String {
    let place = attribute(archive, key).unwrap_or_else(|| format!("{root}/{usual}"));
    place.trim_matches('/').to_owned()
}

/// Every file below the folders of libraries, whatever its name, in the launcher's order.
fn libraries(archive: &Source, root: &str, launcher: &Launcher) -> Vec<EntryId> {
    let lib = place(archive, "Spring-Boot-Lib", root, "lib");
    let folders = [format!("{lib}/"), "WEB-INF/lib-provided/".to_owned()];
    let mut jars = Vec::new();
    for (entry, name) in archive.entries() {
        // In the old layout, `lib` may also be a package.
        if folders.iter().any(|folder| name.starts_with(folder.as_bytes()))
            && !name.ends_with(b".class")
        {
            jars.push(entry);
        }
    }
    // A packed jar's own order counts. The index is there to keep it for an unpacked one.
    if archive.kind() != SourceKind::Folder || !launcher.reads_index(archive) {
        return jars;
    }
    let index = archive.text(&place(archive, "Spring-Boot-Classpath-Index", root, "classpath.idx"));
    let (mut listed, mut is_listed) = (Vec::new(), HashSet::new());
    for line in index.unwrap_or_default().lines() {
        let jar = line.trim().trim_start_matches("- ").trim_matches('"');
        let find = |path: &str| archive.find(&name::encode(path));
        if let Some(entry) = find(jar).or_else(|| find(&format!("{lib}/{jar}")))
            && is_listed.insert(entry)
        {
            listed.push(entry);
        }
    }
    // The launcher lists the folder, less what the index has, and appends the index to that.
    jars.retain(|jar| !is_listed.contains(jar));
    jars.extend(listed);
    jars
}
