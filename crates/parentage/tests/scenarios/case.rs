//! Reads and builds a scenario.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use parentage_program::Jdk;
use parentage_source::fixture::{JarBuilder, write_file};
use serde::Deserialize;

use crate::support::{JDK, JDKS, call};

pub(crate) struct Case {
    pub name: String,
    pub spec: Spec,
    text: String,
}

#[derive(Deserialize)]
pub(crate) struct Spec {
    pub about: String,
    pub run: String,
    pub check: String,
    pub findings: BTreeSet<String>,
    build: toml::Table,
    release: Option<u16>,
    jdk: Option<String>,
    setup: Option<String>,
}

impl Case {
    pub(crate) fn all(root: &Path) -> Vec<Self> {
        let paths = files_under(root)
            .into_iter()
            .filter(|it| it.extension().is_some_and(|it| it == "case"));
        let read = |path: PathBuf| {
            let name = path.strip_prefix(root).unwrap().with_extension("").display().to_string();
            let text = fs::read_to_string(&path).unwrap();
            let spec = toml::from_str(text.split("\n-- ").next().unwrap());
            Self { spec: spec.unwrap_or_else(|error| panic!("{name}: {error}")), name, text }
        };
        paths.map(read).collect()
    }

    pub(crate) fn jdk(&self) -> Option<&'static Jdk> {
        match &self.spec.jdk {
            Some(wanted) => JDKS.iter().find(|jdk| format!("jdk{}", jdk.release) == *wanted),
            None => Some(&JDK),
        }
    }

    /// The folder of the built scenario, which is kept until its text or the compiler changes.
    pub(crate) fn build(&self) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        (&self.text, &JDK.home).hash(&mut hasher);
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!(
            "{}-{:x}",
            self.name,
            hasher.finish()
        ));
        if folder.join(".built").exists() {
            return folder;
        }
        let _ = fs::remove_dir_all(&folder);
        for section in self.text.split("\n-- ").skip(1) {
            let (path, content) = section.split_once(" --\n").unwrap();
            let root = if path.ends_with(".java") { "src" } else { "." };
            write_file(folder.join(root).join(path), format!("{content}\n"));
        }
        let mut built = BTreeSet::new();
        for part in self.spec.build.keys() {
            self.build_part(&folder, part, &mut built);
        }
        if let Some(setup) = &self.spec.setup {
            must("bash", &["-ec", setup], &folder);
        }
        write_file(folder.join(".built"), "");
        folder
    }

    fn build_part<'a>(&'a self, folder: &Path, part: &'a str, built: &mut BTreeSet<&'a str>) {
        if !built.insert(part) {
            return;
        }
        let needs: Vec<_> = self.spec.build[part]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.as_str().unwrap())
            .collect();
        needs.iter().for_each(|need| self.build_part(folder, need, built));
        let release = self.spec.release.unwrap_or(8).to_string();
        let class_path = if needs.is_empty() { "none".to_owned() } else { needs.join(":") };
        let sources = files_under(&folder.join("src").join(part));
        let mut arguments = vec![
            "-J-XX:TieredStopAtLevel=1",
            "--release",
            &release,
            "-cp",
            &class_path,
            "-d",
            part,
        ];
        arguments.extend(sources.iter().map(|it| it.to_str().unwrap()));
        must(JDK.home.join("bin/javac"), &arguments, folder);

        let classes = folder.join(part);
        let add = |jar: JarBuilder, file: PathBuf| {
            jar.file(
                file.strip_prefix(&classes).unwrap().to_str().unwrap(),
                fs::read(&file).unwrap(),
            )
        };
        files_under(&classes)
            .into_iter()
            .fold(JarBuilder::new(), add)
            .write(folder.join(format!("{part}.jar")));
    }
}

fn must(program: impl AsRef<Path>, arguments: &[&str], folder: &Path) {
    let output = call(program, arguments, folder, &JDK);
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}
