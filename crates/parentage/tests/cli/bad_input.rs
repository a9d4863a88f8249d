use parentage_base::limits::MAX_HIERARCHY_DEPTH;

use super::*;

#[track_caller]
pub(super) fn assert_refused(folder: &Folder, arguments: &str, parts: &[&str]) {
    let output = folder.run(arguments);
    assert_eq!((output.status, output.stdout.as_str()), (2, ""), "{}", output.stderr);
    for part in parts {
        assert!(output.stderr.contains(part), "{part:?} is not in: {}", output.stderr);
    }
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    let folder = hidden_library();
    assert_refused(&folder, "check ap.jar", &["ap.jar", "app.jar"]);
    assert_refused(
        &folder,
        "check --main main app.jar",
        &["main class main", "did you mean Main?"],
    );
    assert_refused(&folder, "check --main lib.Api old-1.0.jar", &["lib.Api has no main method"]);
    assert_refused(&folder, "check --entry shop.* app.jar", &["shop.* matches no class"]);
    assert_refused(&folder, "check --jdk nowhere app.jar", &["nowhere"]);
    assert_refused(&folder, "check --add-modules java.sqll app.jar", &["java.sqll"]);
    assert_refused(&folder, "check --fromat json app.jar", &["--fromat"]);
    assert_refused(&folder, "which Main --from plugin app.jar", &["no loader named plugin", "app"]);
}

#[test]
fn unusable_inputs_are_named() {
    let folder = hidden_library();
    let jar = std::fs::read(folder.0.path().join("app.jar")).unwrap();
    folder.write("cut.jar", &jar[..jar.len() / 2]);
    folder.write("empty/notes.txt", "");
    folder.write(
        "loaders.toml",
        "[[loader]]\nname = \"host\"\nparent = \"nobody\"\npath = [\"app.jar\"]\n",
    );
    assert_refused(&folder, "check app.jar cut.jar", &["cut.jar"]);
    assert_refused(&folder, "check empty", &["no classes"]);
    assert_refused(&folder, "tree --loaders loaders.toml", &["loaders.toml", "nobody"]);
}

#[test]
fn a_damaged_class_is_a_finding_and_not_the_end() {
    let folder = Folder::new();
    let whole = library("Cut", &["go"]).finish();
    folder.write("classes/Cut.class", &whole[..whole.len() - 1]);
    folder.write("classes/Empty.class", "");
    folder.write("classes/Main.class", caller("Main", "Gone", &["go"]).finish());
    let output = folder.run("check --format json classes");
    assert_eq!(
        output.findings(),
        ["error bad-class-file Cut", "error bad-class-file Empty", "error missing-class Main"]
    );
    assert_eq!(output.json()["findings"][0]["throws"], "java.lang.ClassFormatError");
}

#[test]
fn a_hierarchy_is_refused_only_past_its_limit() {
    let folder = Folder::new();
    let names: Vec<_> = (0..=MAX_HIERARCHY_DEPTH).map(|level| format!("C{level}")).collect();
    let class = |(level, name): (usize, &String)| {
        let mut class = ClassWriter::new(name);
        class.superclass(names.get(level + 1).map_or("java/lang/Object", String::as_str));
        class
    };
    let classes: Vec<_> = names.iter().enumerate().map(class).collect();
    let chain = || names.iter().map(String::as_str).zip(&classes);
    folder.jar("deep.jar", chain().skip(1));
    folder.jar("deeper.jar", chain());
    assert_eq!(folder.run("check deep.jar").status, 0);
    assert_refused(&folder, "check deeper.jar", &["deeper.jar", "levels of supertypes"]);
}
