use std::path::Path;

use serde_json::json;

use super::*;
use crate::support::{JDKS, call};

#[test]
fn one_accident_is_one_entry() {
    let output = hidden_library().run("check app.jar old-1.0.jar new-2.0.jar");
    let expected = format!(
        "\
error: old-1.0.jar hides new-2.0.jar
  NoSuchMethodError: lib.Api has no void b()
    at         Main.main in app.jar
    loaded     old-1.0.jar   lacks it
    hidden     new-2.0.jar   has it
    reached by Main.main
  and 1 more error and 1 more warning (--all lists them)
  fix: put new-2.0.jar before old-1.0.jar

2 errors and 1 warning from 1 cause in 2 classes. JDK {} (JAVA_HOME), from every class in app.jar.
",
        JDK.release
    );
    assert_eq!((output.status, output.stdout), (1, expected));
}

#[test]
fn json_names_the_reference_and_its_copies() {
    let report =
        hidden_library().run("check --format json -cp app.jar:old-1.0.jar:new-2.0.jar").json();
    assert_eq!(report["schema"], 1);
    assert_eq!(report["target"], json!({ "platform": "jdk", "version": JDK.release.0 }));
    assert_eq!(report["summary"], json!({ "classes": 2, "errors": 2, "warnings": 1, "notes": 0 }));
    assert_eq!(
        report["findings"][0],
        json!({
            "kind": "missing-method", "severity": "error", "phase": "resolve",
            "throws": "java.lang.NoSuchMethodError", "class": "Main", "loader": "app", "source": "app.jar",
            "target": { "class": "lib.Api", "member": "b", "descriptor": "()V" },
            "message": "lib.Api has no void b()",
            "cause": "old-1.0.jar hides new-2.0.jar",
            "location": { "method": "main", "descriptor": "([Ljava/lang/String;)V" },
            "copies": [
                { "status": "loaded", "loader": "app", "source": "old-1.0.jar", "library": "old", "version": "1.0", "has_member": false },
                { "status": "hidden", "loader": "app", "source": "new-2.0.jar", "library": "new", "version": "2.0", "has_member": true },
            ],
            "reached_by": ["Main.main"],
            "fix": "put new-2.0.jar before old-1.0.jar",
            "why": "the entry points reach it, and nothing catches the error",
        })
    );
}

#[test]
fn notes_are_counted_and_listed_on_request() {
    let folder = Folder::new();
    folder.jar("app.jar", [("Main", &caller("Main", "Main", &[]))]);
    folder.jar("lib.jar", [("Adapter", &caller("Adapter", "web/Filter", &["install"]))]);
    let quiet = folder.run("check --format json app.jar lib.jar");
    assert_eq!(
        (quiet.status, quiet.findings().len(), &quiet.json()["summary"]["notes"]),
        (0, 0, &json!(1))
    );
    assert_eq!(
        folder.run("check --format json --all app.jar lib.jar").findings(),
        ["note missing-class Adapter"]
    );
    assert_eq!(
        folder.run("check --format json --entry Ada* app.jar lib.jar").findings(),
        ["error missing-class Adapter"]
    );
}

#[test]
fn a_fault_is_reported_once_and_its_victims_are_unlinkable() {
    let folder = Folder::new();
    let (mut base, mut leaf) = (ClassWriter::new("Base"), library("Leaf", &["go"]));
    base.superclass("Gone");
    leaf.superclass("Base");
    folder.jar(
        "app.jar",
        [("Main", &caller("Main", "Leaf", &["go"])), ("Base", &base), ("Leaf", &leaf)],
    );
    let output = folder.run("check --all --format json --main Main app.jar");
    assert_eq!(output.findings(), ["error missing-class Base"]);
    let unlinkable = |class| json!({ "class": class, "loader": "app", "throws": "java.lang.NoClassDefFoundError" });
    assert_eq!(output.json()["unlinkable"], json!([unlinkable("Base"), unlinkable("Leaf")]));
}

#[test]
fn the_order_of_a_wildcard_is_called_out() {
    let folder = hidden_library();
    let report = folder.run("check --format json ./*").json();
    assert_eq!(report["findings"][0]["source"], "./old-1.0.jar");
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("dir/*"));
}

#[test]
fn threads_do_not_change_the_report() {
    let folder = Folder::new();
    let names: Vec<_> = (0..2000).map(|number| format!("p{}/C{number}", number % 7)).collect();
    let class = |(number, name): (usize, &String)| {
        let mut class = caller(name, &names[number * 31 % names.len()], &["gone"]);
        if number % 3 == 0 {
            class.superclass(&names[(number * 7 + 3) % names.len()]);
        }
        class
    };
    let classes: Vec<_> = names.iter().enumerate().map(class).collect();
    folder.jar("app.jar", names.iter().map(String::as_str).zip(&classes));
    let [one, many] = [1, 8].map(|threads| {
        folder.run(&format!("check --all --format json --threads {threads} app.jar"))
    });
    assert!(one.findings().len() > 1000);
    assert_eq!(one.stdout, many.stdout);
}

#[test]
fn names_cannot_act_on_the_terminal() {
    let folder = Folder::new();
    folder.jar("app.jar", [("Main", &caller("Main", "p/\u{1b}c\nerror", &["go"]))]);
    let output = folder.run("check app.jar");
    assert!(output.stdout.contains(r"p.\u{1b}c\nerror is not found"), "{}", output.stdout);
    assert!(
        folder.run("check --color always app.jar").stdout.starts_with("\u{1b}[1m\u{1b}[31merror")
    );
}

#[test]
fn every_class_of_each_jdk_verifies() {
    let folder = Folder::new();
    for jdk in JDKS.iter() {
        let modules = if jdk.release.has_modules() { "--add-modules ALL-SYSTEM" } else { "" };
        let report =
            parentage(&format!("check --format json -Xverify:all {modules}"), folder.0.path(), jdk)
                .json();
        assert!(report["summary"]["classes"].as_u64().unwrap() > 15_000, "JDK {}", jdk.release);
        // A vendor's extension may need classes that only its other products have.
        let mut unlinkable = report["unlinkable"].as_array().unwrap().clone();
        unlinkable.retain(|it| {
            it["loader"] != "extension" || it["throws"] != "java.lang.NoClassDefFoundError"
        });
        assert_eq!(json!(unlinkable), json!([]), "JDK {}", jdk.release);
    }
}

#[test]
fn the_readme_shows_what_the_example_prints() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Folder::new());
    let built = call(root.join("examples/shop/build"), &["."], folder.0.path(), &JDK);
    assert_eq!(built.status, 0, "{}", built.stderr);
    let output = folder.run("check shop.jar reports.jar money.jar").stdout;
    let readme = std::fs::read_to_string(root.join("README.md")).unwrap();
    assert!(
        readme.contains(&output.replace(&format!("JDK {}", JDK.release), "JDK 17")),
        "{output}"
    );
    assert_eq!(folder.run("check shop.jar money.jar reports.jar").status, 0);
}
