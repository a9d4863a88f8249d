//! Where Spring Boot's launchers look. Each launcher here is an empty class of the right name.

use super::launch_lines::run_with;
use super::*;

const OLD: &str = "org.springframework.boot.loader";
const NEW: &str = "org.springframework.boot.loader.launch";
const BROKEN: [&str; 1] = ["missing-method Main"];

/// A library that has the method that `Main` calls, or that lacks it.
fn api(has_method: bool) -> Vec<u8> {
    let class = library("lib/Api", if has_method { &["b"] } else { &[] });
    JarBuilder::new().file("lib/Api.class", class.finish()).to_bytes()
}

fn files(launcher: &str, more: &[(&str, Vec<u8>)]) -> Vec<(String, Vec<u8>)> {
    let class = launcher.replace('.', "/");
    let manifest = format!("Main-Class: {launcher}\nStart-Class: Main\n");
    let mut files = vec![
        ("META-INF/MANIFEST.MF".into(), manifest.into_bytes()),
        (format!("{class}.class"), main_class(&class, |_, body| body).finish()),
        ("BOOT-INF/classes/Main.class".into(), caller("Main", "lib/Api", &["b"]).finish()),
    ];
    files.extend(more.iter().map(|(name, bytes)| (name.to_string(), bytes.clone())));
    files
}

fn jar(launcher: &str, more: &[(&str, Vec<u8>)]) -> JarBuilder {
    files(launcher, more).iter().fold(JarBuilder::new(), |jar, (name, bytes)| jar.file(name, bytes))
}

#[test]
fn every_file_below_lib_is_a_library() {
    let folder = Folder::new();
    for name in ["BOOT-INF/lib/more/api.jar", "BOOT-INF/lib/api.zip"] {
        let more = [("BOOT-INF/lib/README", "text".into()), (name, api(false))];
        folder.write("app.jar", jar(&format!("{NEW}.JarLauncher"), &more).stored().to_bytes());
        assert_eq!(folder.errors("-- java -jar app.jar"), BROKEN, "{name}");
    }
}

#[test]
fn what_the_index_leaves_out_comes_first() {
    let folder = Folder::new();
    let more = [("BOOT-INF/lib/a-new.jar", api(true)), ("BOOT-INF/lib/z-old.jar", api(false))];
    for (name, bytes) in files(&format!("{NEW}.JarLauncher"), &more) {
        folder.write(&format!("app/{name}"), bytes);
    }
    let with = |index: &[&str], launcher: &str| {
        let lines: String = index.iter().map(|it| format!("- \"BOOT-INF/lib/{it}\"\r\n")).collect();
        folder.write("app/BOOT-INF/classpath.idx", lines);
        folder.errors(&format!("-- java -cp app {launcher}"))
    };
    let launcher = format!("{NEW}.JarLauncher");
    assert_eq!(with(&["a-new.jar"], &launcher), BROKEN);
    assert_eq!(with(&["z-old.jar"], &launcher), NO_ERRORS);
    assert_eq!(with(&["z-old.jar", "gone.jar", "a-new.jar"], &launcher), BROKEN);
    assert_eq!(with(&["a-new.jar"], &format!("{OLD}.PropertiesLauncher")), NO_ERRORS);
}

#[test]
fn a_compressed_nested_jar_cannot_be_read() {
    let folder = Folder::new();
    let more = [("BOOT-INF/lib/api.jar", api(true))];
    for (package, status) in [(NEW, 1), (OLD, 2)] {
        let jar = jar(&format!("{package}.JarLauncher"), &more);
        folder.write("app.jar", jar.to_bytes());
        let output = folder.run("check app.jar");
        assert_eq!(output.status, status);
        assert!((output.stdout + &output.stderr).contains("BOOT-INF/lib/api.jar is compressed"));
        folder.write("app.jar", jar.stored().to_bytes());
        assert_eq!(folder.errors("app.jar"), NO_ERRORS);
    }
}

/// An application with a sound library, before which a broken one can be put.
fn with_properties_launcher(package: &str, more: &[(&str, Vec<u8>)]) -> Folder {
    let folder = Folder::new();
    let more = [more, &[("BOOT-INF/lib/api.jar", api(true))]].concat();
    folder
        .write("app.jar", jar(&format!("{package}.PropertiesLauncher"), &more).stored().to_bytes());
    folder.write("home/ext/api.jar", api(false));
    folder
}

#[test]
fn loader_path_names_folders_jars_and_what_is_inside_archives() {
    let classes = ("own/lib/Api.class", library("lib/Api", &[]).finish());
    let folder = with_properties_launcher(NEW, &[("inner/api.jar", api(false)), classes]);
    let outer = JarBuilder::new().file("deep/api.jar", api(false));
    folder.write("outer.jar", outer.stored().to_bytes());
    let with = |path| folder.errors(&format!("-- java -Dloader.path={path} -jar app.jar"));
    for path in [
        "home/ext",
        "gone,./home/ext/*",
        "file:home/ext/api.jar",
        "inner",
        "inner/api.jar",
        "own",
        "outer.jar",
        "outer.jar!/deep",
        "${user.dir}/${unset:home}/ext",
    ] {
        assert_eq!(with(path), BROKEN, "{path}");
    }
    assert_eq!(with("BOOT-INF/lib,inner"), NO_ERRORS);
    let stdout = folder.run("check -Dloader.path=gone app.jar").stdout;
    assert!(stdout.contains("loader.path names what does not exist: gone"), "{stdout}");
}

#[test]
fn the_old_launcher_looks_only_one_folder_down() {
    for (package, expected) in [(NEW, &BROKEN[..]), (OLD, &[])] {
        let folder = with_properties_launcher(package, &[]);
        folder.write("deep/a/b/api.jar", api(false));
        assert_eq!(folder.errors("-Dloader.path=home app.jar"), BROKEN);
        assert_eq!(folder.errors("-Dloader.path=deep app.jar"), expected);
    }
}

#[test]
fn the_old_launcher_does_not_start_without_a_jar_of_its_path() {
    for (package, status) in [(NEW, 0), (OLD, 2)] {
        let folder = with_properties_launcher(package, &[]);
        let output = folder.run("check -- java -Dloader.path=gone.jar -jar app.jar");
        assert_eq!(output.status, status);
        assert!((output.stdout + &output.stderr).contains("gone.jar"));
    }
}

#[test]
fn a_setting_comes_from_a_property_the_environment_or_a_file() {
    let packed = ("BOOT-INF/classes/packed.properties", "loader.path=home/ext".into());
    let folder = with_properties_launcher(NEW, &[packed]);
    let status = |variables: &[_], options: &str| {
        run_with(&folder, variables, &format!("check -- java {options} -jar app.jar")).status
    };
    assert_eq!(status(&[], ""), 0);
    assert_eq!(status(&[("LOADER_PATH", "home/ext")], ""), 1);
    assert_eq!(status(&[("LOADER_PATH", "home/ext")], "-Dloader.path=none"), 0);
    assert_eq!(status(&[("LOADER_HOME", "home")], "-Dloader.path=ext"), 1);
    assert_eq!(status(&[], "-Dloader.config.name=packed"), 1);
    folder.write("home/loader.properties", b"# \xE9\nwhere=ext\nloader.path=${where}");
    assert_eq!(status(&[], "-Dloader.home=home"), 1);
    folder.write("loader.properties", "loader.path=home/ext");
    assert_eq!(status(&[], ""), 1);
    assert_eq!(status(&[], "-Dloader.config.location=none"), 0);
    assert_eq!(status(&[], "-Dloader.path=${a} -Da=${a}${a}"), 2);
}

#[test]
fn a_launch_line_may_choose_another_launcher_than_the_manifest() {
    let folder = Folder::new();
    let more = [("BOOT-INF/lib/api.jar", api(true))];
    folder.write("app.jar", jar(&format!("{NEW}.JarLauncher"), &more).stored().to_bytes());
    let line = "-- java -Dloader.main=Gone -cp app.jar";
    assert_eq!(folder.errors(&format!("{line} {NEW}.JarLauncher")), NO_ERRORS);
    assert_eq!(folder.errors(&format!("{line} {NEW}.PropertiesLauncher")), ["missing-class Gone"]);
}
