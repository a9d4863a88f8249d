//! Inputs that hold a class path of their own: Spring Boot's jars, WARs and AARs, packed or not.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use parentage_base::{JdkRelease, name};
use parentage_source::{EntryId, Manifest, Reader, Source, SourceKind};

use crate::SourceId;
use crate::unsupported::extension;

/// What the user says of a program's surroundings.
#[derive(Clone, Debug, Default)]
pub struct PackagingOptions {
    /// Tomcat's home, whose loaders go above a WAR's.
    pub tomcat: Option<PathBuf>,
    /// Class paths that the program's host supplies. They are linked against, and not checked.
    pub provided: Vec<OsString>,
    /// Files that each hold a class path, as build tools write them.
    pub class_path_files: Vec<PathBuf>,
}

/// The archive that a loader was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packaging {
    pub archive: SourceId,
    /// The class whose `main` Spring Boot's launcher calls.
    pub start_class: Option<String>,
    /// Whether a servlet container loads it.
    pub is_web_application: bool,
}

impl Packaging {
    /// Whether the container's copy of a class comes before the application's own. These are the
    /// APIs that the servlet specification keeps an application from overriding, and Tomcat itself.
    pub fn leaves_to_container(&self, class: &[u8]) -> bool {
        self.is_web_application && is_of_container(class)
    }
}

/// What a program needs of a host that nobody has named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnnamedHost {
    ServletContainer,
    Android,
}

impl UnnamedHost {
    pub fn supplies(self, class: &[u8]) -> bool {
        match self {
            Self::ServletContainer => is_of_container(class),
            Self::Android => {
                starts_with_any(class, &["android/", "dalvik/", "org/json/", "org/xmlpull/"])
            }
        }
    }

    pub(crate) fn notice(self) -> &'static str {
        match self {
            Self::ServletContainer => {
                "code that needs the container's classes is not checked: pass --tomcat DIR or --provided PATH"
            }
            Self::Android => {
                "code that needs Android's classes is not checked: pass --provided android.jar"
            }
        }
    }
}

fn is_of_container(class: &[u8]) -> bool {
    const TOMCAT: [&str; 7] =
        ["catalina/", "coyote/", "el/", "jasper/", "juli/", "naming/", "tomcat/"];
    let of_tomcat = class
        .strip_prefix(b"org/apache/")
        .is_some_and(|rest| starts_with_any(rest, &TOMCAT) && !rest.starts_with(b"tomcat/jdbc/"));
    const APIS: [&str; 4] = ["el/", "security/auth/message/", "servlet/", "websocket/"];
    let api = class.strip_prefix(b"jakarta/").or_else(|| class.strip_prefix(b"javax/"));
    of_tomcat
        || class.starts_with(b"jakarta/annotation/")
        || api.is_some_and(|it| starts_with_any(it, &APIS) && !it.starts_with(b"servlet/jsp/jstl/"))
}

fn starts_with_any(name: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    SpringBoot,
    Web,
    AndroidLibrary,
}

/// Where the code in an archive is, in the order that its loader searches it.
pub(crate) struct Layout {
    pub(crate) form: Form,
    pub(crate) classes: Option<String>,
    pub(crate) jars: Vec<EntryId>,
    /// The jars after this many are in an order that the file system decides.
    pub(crate) ordered: usize,
    pub(crate) start_class: Option<String>,
    /// For `PropertiesLauncher`, what the archive sets `loader.path` to; empty if it does not.
    pub(crate) loader_path: Option<String>,
}

impl Layout {
    /// `None` for an ordinary jar or folder. A container ignores an executable WAR's launcher.
    pub(crate) fn of(source: &Source, release: JdkRelease, has_container: bool) -> Option<Self> {
        let nests_code = |root: &[u8]| {
            let mut inside = source.entries().filter(|(_, name)| name.starts_with(root));
            inside.any(|(_, name)| name.ends_with(b".class") || name.ends_with(b".jar"))
        };
        let is_web = source.find(b"WEB-INF/web.xml").is_some() && source.classes().next().is_none()
            || nests_code(b"WEB-INF/");
        let of_folder = (source.kind() == SourceKind::Folder)
            .then(|| {
                source.read(source.find(b"META-INF/MANIFEST.MF")?, &mut Reader::default()).ok()
            })
            .and_then(|bytes| Manifest::parse(bytes?, release).ok());
        let manifest = source.manifest().or(of_folder.as_ref());
        let attribute = |name: &str| Some(manifest?.main_attribute(name)?.trim());
        let is_launched = attribute("Start-Class").is_some() && !(is_web && has_container);
        if nests_code(b"BOOT-INF/") {
            Some(Self::of_spring_boot(source, "BOOT-INF", attribute))
        } else if is_launched && is_web {
            Some(Self::of_spring_boot(source, "WEB-INF", attribute))
        } else if is_launched && nests_code(b"lib/") {
            // Until Spring Boot 1.4, the application's classes were at the root.
            Some(Self { classes: None, ..Self::of_spring_boot(source, "", attribute) })
        } else if is_web {
            let mut jars = jars_in(source, "WEB-INF/lib");
            jars.sort_by_key(|&jar| source.name(jar));
            Some(Self { classes: Some("WEB-INF/classes".into()), ..Self::new(Form::Web, jars, 0) })
        } else if extension(source.path()).as_deref() == Some("aar")
            && let Some(classes) = source.find(b"classes.jar")
        {
            let jars = [classes].into_iter().chain(jars_in(source, "libs")).collect();
            Some(Self::new(Form::AndroidLibrary, jars, usize::MAX))
        } else {
            None
        }
    }

    fn new(form: Form, jars: Vec<EntryId>, ordered: usize) -> Self {
        Self { form, classes: None, jars, ordered, start_class: None, loader_path: None }
    }

    fn of_spring_boot<'m>(
        source: &Source,
        root: &str,
        attribute: impl Fn(&str) -> Option<&'m str>,
    ) -> Self {
        let place = |key, usual| {
            let usual = format!("{root}/{usual}");
            attribute(key).unwrap_or(&usual).trim_matches('/').to_owned()
        };
        let lib = place("Spring-Boot-Lib", "lib");
        let mut jars = jars_in(source, &lib);
        jars.extend(jars_in(source, "WEB-INF/lib-provided"));
        let mut ordered = usize::MAX;
        // A packed jar's own order counts. The index is there to keep it for an unpacked one.
        if source.kind() == SourceKind::Folder {
            let index = source.text(&place("Spring-Boot-Classpath-Index", "classpath.idx"));
            let listed: Vec<_> = (index.iter().flat_map(|it| it.lines()))
                .map(|line| line.trim().trim_start_matches("- ").trim_matches('"'))
                .filter_map(|jar| {
                    source.find(jar.as_bytes()).or(source.find(format!("{lib}/{jar}").as_bytes()))
                })
                .collect();
            let places: HashMap<_, _> =
                listed.iter().enumerate().map(|(at, it)| (it, at)).rev().collect();
            jars.sort_by_key(|jar| places.get(jar).copied().unwrap_or(usize::MAX));
            ordered = listed.len();
        }
        let classes = place("Spring-Boot-Classes", "classes");
        let has_properties =
            attribute("Main-Class").is_some_and(|it| it.ends_with(".PropertiesLauncher"));
        let file = source
            .text(&format!("{classes}/loader.properties"))
            .or_else(|| source.text("loader.properties"));
        let settings =
            parentage_source::properties(&file.filter(|_| has_properties).unwrap_or_default());
        let setting = |key: &str, fallback| {
            let set =
                settings.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str());
            set.or_else(|| attribute(fallback)).map(str::to_owned)
        };
        Self {
            classes: Some(classes),
            start_class: setting("loader.main", "Start-Class"),
            loader_path: has_properties
                .then(|| setting("loader.path", "Loader-Path").unwrap_or_default()),
            ..Self::new(Form::SpringBoot, jars, ordered)
        }
    }
}

/// The jars directly in a folder of a source.
fn jars_in(source: &Source, folder: &str) -> Vec<EntryId> {
    let is_inside =
        |entry: &[u8]| entry.ends_with(b".jar") && name::package_of(entry) == folder.as_bytes();
    source.entries().filter(|(_, entry)| is_inside(entry)).map(|(id, _)| id).collect()
}

/// The entries of one of Tomcat's loaders, from `conf/catalina.properties` or else by default.
pub(crate) fn tomcat_path(home: &Path, settings: &[(String, String)], key: &str) -> Vec<PathBuf> {
    let usual = if key == "common.loader" { "lib,lib/*.jar" } else { "" };
    let value = settings.iter().rfind(|(name, _)| name == key).map_or(usual, |(_, value)| value);
    let entries =
        value.split(',').map(|it| it.trim().trim_matches('"')).filter(|it| !it.is_empty());
    let relative = |it: &str| it.replace("${catalina.base}/", "").replace("${catalina.home}/", "");
    entries.map(|it| home.join(relative(it))).collect()
}
