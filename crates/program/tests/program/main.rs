//! These tests need a JDK, 11 or later: `JAVA_HOME`, else the `java` on `PATH`.

mod class_paths;
mod jdks;
mod loaders_files;
mod manifests;
mod options;

use std::path::{Path, PathBuf};

use parentage_program::{Description, EntryOrigin, JavaOptions, LoaderSpec, Program, ProgramError};
use parentage_source::fixture::{JarBuilder, write_file};
use tempfile::TempDir;

/// A folder to build inputs in. In arguments and in what comes back, `~` stands for it.
struct Workspace {
    root: PathBuf,
    _folder: TempDir,
}

impl Workspace {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    fn with_jars(names: &[&str]) -> Self {
        let workspace = Self::new();
        names.iter().for_each(|name| workspace.jar(name, ""));
        workspace
    }

    fn jar(&self, name: &str, manifest: &str) {
        let jar = JarBuilder::new().manifest(self.expand(manifest)).file("p/M.class", name);
        jar.write(self.root.join(name));
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        write_file(self.root.join(name), bytes);
    }

    fn describe(&self, args: &[&str]) -> Result<Description, ProgramError> {
        let args = args.iter().map(|arg| self.expand(arg).into()).collect();
        let (java, inputs) = JavaOptions::extract(args)?;
        let existing = |name| Some(self.root.join(name)).filter(|path| path.exists());
        Ok(Description {
            java,
            inputs,
            jdk: existing("jdk"),
            loaders: existing("loaders.toml"),
            ..Description::default()
        })
    }

    #[track_caller]
    fn open(&self, args: &[&str]) -> Program {
        Program::open(&self.describe(args).unwrap()).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    fn error(&self, args: &[&str]) -> String {
        let result = self.describe(args).and_then(|description| Program::open(&description));
        self.shorten(&result.expect_err("it should be refused").to_string())
    }

    /// The application loader's path, without the JDK's modules.
    #[track_caller]
    fn class_path(&self, args: &[&str]) -> Vec<String> {
        let program = self.open(args);
        self.path_of(&program, program.loader(program.application))
    }

    fn path_of(&self, program: &Program, loader: &LoaderSpec) -> Vec<String> {
        let sources = loader.path.iter().map(|entry| program.source(entry.source));
        let name =
            |path: &Path| path.strip_prefix(&self.root).unwrap_or(path).display().to_string();
        sources.filter(|it| it.module_name().is_none()).map(|it| name(it.path())).collect()
    }

    #[track_caller]
    fn notices(&self, args: &[&str]) -> Vec<String> {
        self.open(args).notices.iter().map(|notice| self.shorten(notice)).collect()
    }

    fn expand(&self, text: &str) -> String {
        text.replace('~', self.root.to_str().unwrap())
    }

    fn shorten(&self, text: &str) -> String {
        text.replace(self.root.to_str().unwrap(), "~")
    }
}

fn origins(program: &Program) -> Vec<EntryOrigin> {
    let origins = program.loader(program.application).path.iter().map(|entry| entry.origin);
    origins.filter(|&origin| origin != EntryOrigin::Platform).collect()
}
