//! An installed Tomcat: its two folders, the paths of its loaders, and how a WAR's delegates.

use std::env;
use std::path::{Path, PathBuf};

use parentage_source::{Source, properties};
use roxmltree::{Document, Node, ParsingOptions};

use crate::class_path::{canonical, files_in, jars_in};
use crate::{JavaOptions, ProgramError, placeholders, text_file};

/// What Tomcat uses when it has no `catalina.properties`.
const COMMON_LOADER: &str = "${catalina.base}/lib,${catalina.base}/lib/*.jar,${catalina.home}/lib,${catalina.home}/lib/*.jar";

pub(super) struct Tomcat {
    /// The installation, with Tomcat's own jars.
    home: PathBuf,
    /// The instance, with the configuration. It is often the same folder.
    base: PathBuf,
    settings: Vec<(String, String)>,
}

impl Tomcat {
    /// `named` is the home or the base. A property or the environment may give the other.
    pub(super) fn find(
        named: &Path,
        java: &JavaOptions,
        notices: &mut Vec<String>,
    ) -> Result<Self, ProgramError> {
        named.metadata().map_err(|error| ProgramError::io(named, error))?;
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let is_other = |folder: &PathBuf| canonical(folder) != canonical(named);
        let other_home = variable("CATALINA_HOME").filter(is_other);
        let (mut home, mut base) = (named.to_owned(), named.to_owned());
        let is_home = is_installation(named);
        if let Some(typed) = java.properties.get("catalina.home") {
            home = typed.into();
        } else if !is_home && let Some(other) = &other_home {
            notices.push(format!("Tomcat's home is {}, from CATALINA_HOME", other.display()));
            home = other.clone();
        }
        if let Some(typed) = java.properties.get("catalina.base") {
            base = typed.into();
        } else if is_home
            && other_home.is_none()
            && let Some(other) = variable("CATALINA_BASE").filter(is_other)
        {
            notices.push(format!("Tomcat's base is {}, from CATALINA_BASE", other.display()));
            base = other;
        }
        for folder in [&home, &base] {
            folder.metadata().map_err(|error| ProgramError::io(folder, error))?;
        }

        let file = base.join("conf/catalina.properties");
        let settings = if file.exists() {
            properties(&text_file::read_lossy(&file)?)
        } else if is_home || is_installation(&home) && named.join("conf").is_dir() {
            Vec::new()
        } else {
            return Err(ProgramError::NotTomcat { home: named.to_owned() });
        };
        if !is_installation(&home) {
            notices.push(format!("{} lacks Tomcat's own jars; set CATALINA_HOME", home.display()));
        }
        Ok(Self { home, base, settings })
    }

    /// What `catalina.sh` puts on the class path.
    pub(super) fn class_path(&self) -> Vec<PathBuf> {
        let juli = [&self.base, &self.home].map(|folder| folder.join("bin/tomcat-juli.jar"));
        let mut jars = vec![self.home.join("bin/bootstrap.jar")];
        jars.retain(|jar| jar.exists());
        jars.extend(juli.into_iter().find(|jar| jar.exists()));
        jars
    }

    /// The files of the loader `common` or `shared`.
    pub(super) fn loader_path(
        &self,
        loader: &str,
        java: &JavaOptions,
    ) -> Result<Vec<PathBuf>, ProgramError> {
        let usual = if loader == "common" { COMMON_LOADER } else { "" };
        let value = self.setting(&format!("{loader}.loader")).unwrap_or(usual);
        let lookup = |key: &str| match key {
            "catalina.home" => Some(self.home.to_string_lossy().into_owned()),
            "catalina.base" => Some(self.base.to_string_lossy().into_owned()),
            _ => self.setting(key).map(str::to_owned).or_else(|| java.properties.get(key).cloned()),
        };
        let mut files = Vec::new();
        for typed in split_outside_quotes(value) {
            let mut entry = PathBuf::from(placeholders::resolve(typed, &lookup)?);
            if !typed.starts_with("${catalina.") {
                entry = self.base.join(entry);
            }
            match entry.parent() {
                Some(folder) if entry.ends_with("*.jar") && folder.is_dir() => {
                    files.extend(jars_in(folder)?)
                }
                _ if entry.exists() => files.push(entry),
                _ => {}
            }
        }
        Ok(files)
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.settings.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Whether the loader of a WAR asks its parent first. Tomcat reads `server.xml`, then the
    /// defaults of the server and of the host, and then the application's own file.
    pub(super) fn delegates(&self, war: &Source) -> Result<bool, ProgramError> {
        let name = context_name(war.path());
        let (conf, hosts) = (self.base.join("conf"), self.host_folders());
        let mut context = Context::default();
        let mut is_deployed = context.read_file(&conf.join("server.xml"), Some(&name))?;
        if !context.overrides_defaults {
            context.read_file(&conf.join("context.xml"), None)?;
            for host in &hosts {
                context.read_file(&host.join("context.xml.default"), None)?;
            }
        }
        for host in &hosts {
            if !is_deployed {
                is_deployed = context.read_file(&host.join(format!("{name}.xml")), None)?;
            }
        }
        if !is_deployed && let Some(text) = war.text("META-INF/context.xml") {
            context.read(&text, &war.path_of("META-INF/context.xml"), None)?;
        }
        Ok(context.loader_delegates.unwrap_or(context.delegates))
    }

    /// Each `conf/ENGINE/HOST`.
    fn host_folders(&self) -> Vec<PathBuf> {
        let engines = files_in(&self.base.join("conf")).unwrap_or_default();
        let hosts = engines.iter().flat_map(|engine| files_in(engine).unwrap_or_default());
        hosts.filter(|host| host.is_dir()).collect()
    }
}

/// What the `<Context>` elements that have been read say about delegation.
#[derive(Default)]
struct Context {
    /// The context's own attribute, which counts if there is no `<Loader>`.
    delegates: bool,
    loader_delegates: Option<bool>,
    overrides_defaults: bool,
}

impl Context {
    fn read_file(&mut self, file: &Path, only: Option<&str>) -> Result<bool, ProgramError> {
        if file.is_file() {
            self.read(&text_file::read_lossy(file)?, file, only)
        } else {
            Ok(false)
        }
    }

    /// Takes in the contexts of a file, or `only` those of one application. Says if there was one.
    fn read(&mut self, text: &str, path: &Path, only: Option<&str>) -> Result<bool, ProgramError> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = match Document::parse_with_options(text.trim_start(), options) {
            Ok(document) => document,
            // It may use entities from other files, which are not read, and says nothing of this.
            Err(_) if !text.contains("delegate") => return Ok(false),
            Err(error) => {
                return Err(ProgramError::Xml { path: path.to_owned(), error: Box::new(error) });
            }
        };
        let is_true = |element: Node<'_, '_>, name: &str| {
            element.attribute(name).map(|it| it.eq_ignore_ascii_case("true"))
        };
        let mut found = false;
        for context in document.descendants().filter(|it| it.has_tag_name("Context")) {
            let application = context.attribute("docBase").map(|it| context_name(Path::new(it)));
            if only.is_some() && application.as_deref() != only {
                continue;
            }
            found = true;
            if is_true(context, "override") == Some(true) {
                *self = Self { overrides_defaults: true, ..Self::default() };
            }
            self.delegates = is_true(context, "delegate").unwrap_or(self.delegates);
            for loader in context.children().filter(|it| it.has_tag_name("Loader")) {
                self.loader_delegates = Some(is_true(loader, "delegate").unwrap_or(false));
            }
        }
        Ok(found)
    }
}

fn is_installation(folder: &Path) -> bool {
    ["lib/catalina.jar", "bin/bootstrap.jar"].iter().any(|jar| folder.join(jar).exists())
}

/// `shop`, of `webapps/shop.war` and of `webapps/shop`.
fn context_name(war: &Path) -> String {
    let war = if war.file_name().is_some() { war.to_owned() } else { canonical(war) };
    let name = war.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(".war").unwrap_or(&name).to_owned()
}

fn split_outside_quotes(list: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = list.split(move |c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    });
    parts.map(|it| it.trim().trim_matches('"')).filter(|it| !it.is_empty()).collect()
}
