//! The files and tools that fixtures are built with.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use parentage_source::fixture::{JarBuilder, write_file};

use crate::support::{JDK, JDKS, call};

/// The path and the content of each file that stands under a `-- path --` line.
pub(super) fn sections(text: &str) -> impl Iterator<Item = (&str, String)> {
    text.split("\n-- ").skip(1).map(|section| {
        let (path, rest) = section.split_once(" --").unwrap();
        (path, rest.lines().skip(1).flat_map(|line| [line, "\n"]).collect())
    })
}

/// The folder that `build` fills, which is kept for as long as `inputs` and the JDK stay the same.
pub(super) fn built_once(name: &str, inputs: impl Hash, build: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (inputs, &JDK.home).hash(&mut hasher);
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{:x}", hasher.finish()));
    // Another thread, or another test binary, may want the same folder.
    fs::create_dir_all(folder.parent().unwrap()).unwrap();
    let lock = File::create(folder.with_added_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join(".built").exists() {
        let _ = fs::remove_dir_all(&folder);
        build(&folder);
        write_file(folder.join(".built"), "");
    }
    folder
}

/// Compiles `src/PART` into `PART`, with the first JDK that knows the release.
pub(super) fn javac(folder: &Path, part: &str, release: u16, class_path: &[String]) {
    let jdk = JDKS.iter().find(|jdk| jdk.release.at_least(release)).unwrap();
    let release = release.to_string();
    let class_path = if class_path.is_empty() { "none".to_owned() } else { class_path.join(":") };
    let sources = files_under(&folder.join("src").join(part));
    let mut arguments =
        vec!["-J-XX:TieredStopAtLevel=1", "--release", &release, "-cp", &class_path, "-d", part];
    arguments.extend(sources.iter().map(|it| it.to_str().unwrap()));
    must(jdk.home.join("bin/javac"), &arguments, folder);
}

pub(super) fn must(program: impl AsRef<Path>, arguments: &[&str], folder: &Path) {
    let output = call(program, arguments, folder, &JDK);
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
}

pub(super) fn add_folder(jar: JarBuilder, folder: &Path) -> JarBuilder {
    files_under(folder).into_iter().fold(jar, |jar, file| {
        jar.file(file.strip_prefix(folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap())
    })
}

pub(super) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}
