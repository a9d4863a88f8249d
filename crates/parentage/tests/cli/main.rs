//! The commands as users run them, on class files that the tests assemble.

mod android;
mod android_levels;
mod android_native;
mod android_survey;
mod app_resources;
mod art_rules;
mod bad_input;
mod blame;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[allow(dead_code)]
#[path = "../scenarios/case.rs"]
mod case;
mod check;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod compiler;
mod costly;
mod dependencies;
mod diff;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod examples;
mod explain;
mod fixes;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod foreign;
mod formats;
mod frameworks;
mod groovy;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod home;
mod launch_lines;
mod library;
mod linking;
mod modules;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod observe;
mod osgi;
mod packaging;
mod routes;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod run;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod run_code;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod run_options;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod seeded;
mod spring;
mod spring_boot;
#[path = "../support/mod.rs"]
mod support;
mod tomcat;
mod tree;
mod triage;
mod unchecked;
mod values;
mod which;

use parentage_base::AccessFlags;
use parentage_classfile::Opcode;
use parentage_classfile::assembler::{Body, ClassWriter};
use parentage_fixtures::{JarBuilder, write_file};
use tempfile::TempDir;

use support::{JDK, Output, parentage};

const PUBLIC_STATIC: AccessFlags = AccessFlags::PUBLIC.union(AccessFlags::STATIC);

/// A folder to put inputs in and to run commands from.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn jar<'a>(&self, name: &str, classes: impl IntoIterator<Item = (&'a str, &'a ClassWriter)>) {
        let add = |jar: JarBuilder, (name, class): (&str, &ClassWriter)| {
            jar.file(format!("{name}.class"), class.finish())
        };
        self.write(name, classes.into_iter().fold(JarBuilder::new(), add).to_bytes());
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        write_file(self.0.path().join(name), bytes);
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Compiles sources, each a path and its text, into the folder `into`.
    fn javac(&self, into: &str, options: &str, sources: &[(&str, &str)]) {
        let paths: Vec<_> = sources.iter().map(|(path, _)| format!("src/{into}/{path}")).collect();
        paths.iter().zip(sources).for_each(|(path, (_, text))| self.write(path, text));
        let arguments = format!("-nowarn -d {into} {options} {}", paths.join(" "));
        let javac = self.tool("javac", &arguments);
        assert_eq!(javac.status, 0, "{}", javac.stderr);
    }

    fn tool(&self, name: &str, arguments: &str) -> Output {
        let arguments: Vec<_> = arguments.split_whitespace().collect();
        support::call(JDK.home.join("bin").join(name), &arguments, self.0.path(), &JDK)
    }

    fn remove(&self, name: &str) {
        std::fs::remove_file(self.0.path().join(name)).unwrap();
    }

    /// The `kind class` of each error.
    fn errors(&self, arguments: &str) -> Vec<String> {
        let findings = self.run(&format!("check --format json {arguments}")).findings();
        findings.iter().filter_map(|it| Some(it.strip_prefix("error ")?.to_owned())).collect()
    }

    fn run(&self, arguments: &str) -> Output {
        parentage(arguments, self.0.path(), &JDK)
    }
}

/// A class with static methods that take and return nothing.
fn library(name: &str, methods: &[&str]) -> ClassWriter {
    let mut class = ClassWriter::new(name);
    for method in methods {
        class.method(PUBLIC_STATIC, method, "()V").code(Body::new(0, 0).op(Opcode::Return));
    }
    class
}

/// A class whose `main` runs the code that `body` writes.
fn main_class(name: &str, body: impl FnOnce(&ClassWriter, Body) -> Body) -> ClassWriter {
    let mut class = ClassWriter::new(name);
    let code = body(&class, Body::new(4, 1)).op(Opcode::Return);
    class.method(PUBLIC_STATIC, "main", "([Ljava/lang/String;)V").code(code);
    class
}

fn caller(name: &str, class: &str, methods: &[&str]) -> ClassWriter {
    main_class(name, |pool, body| {
        methods.iter().fold(body, |body, it| {
            body.op_u16(Opcode::Invokestatic, pool.method_ref(class, it, "()V"))
        })
    })
}

/// `app.jar` calls three methods of `lib.Api`, and `old-1.0.jar` has only the first.
fn hidden_library() -> Folder {
    let folder = Folder::new();
    folder.jar("app.jar", [("Main", &caller("Main", "lib/Api", &["a", "b", "c"]))]);
    folder.jar("old-1.0.jar", [("lib/Api", &library("lib/Api", &["a"]))]);
    folder.jar("new-2.0.jar", [("lib/Api", &library("lib/Api", &["a", "b", "c"]))]);
    folder
}

/// A text as editors and shells save it.
fn as_saved(text: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into(),
        text.replace('\n', "\r").into(),
        format!("\n{}", text.replace('\n', " \t\n\n")).into(),
        text.trim_end().into(),
    ]
}

const PLUGIN_LOADERS: &str = r#"
[[loader]]
name = "host"
path = ["app.jar", "old-1.0.jar"]

[[loader]]
name = "plugin"
parent = "host"
delegation = "child-first"
path = ["new-2.0.jar"]
"#;

const NO_ERRORS: [&str; 0] = [];
