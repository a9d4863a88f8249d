//! The module path. HotSpot runs each launch line too, and must agree.

use super::*;

/// Asserts the kind of the error that comes first, if any, and gives its fix. All have one cause.
#[track_caller]
fn launch(folder: &Folder, line: &str, kind: Option<&str>) -> Option<String> {
    let (real, report) = (
        folder.tool("java", line),
        folder.run(&format!("check --format json -- java {line}")).json(),
    );
    let findings = report["findings"].as_array().unwrap();
    let errors = || findings.iter().filter(|it| it["severity"] == "error");
    let error = errors().min_by_key(|it| it["phase"] != "load");
    assert!(errors().all(|it| it["cause"] == error.unwrap()["cause"]), "{report}");
    assert_eq!(error.map(|it| it["kind"].as_str().unwrap()), kind, "{report}");
    let printed = real.stdout + &real.stderr;
    assert_eq!(real.status != 0, error.is_some(), "{printed}");
    assert!(printed.contains(error?["throws"].as_str().unwrap()), "{printed}");
    error?["fix"].as_str().map(str::to_owned)
}

#[test]
fn modules_must_be_there_read_and_exported() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = Folder::new();
    let api = ("lib/Api.java", "package lib; public class Api { public static void a() {} }");
    let main = (
        "app/Main.java",
        "package app; public class Main { public static void main(String[] a) { lib.Api.a(); } }",
    );
    folder.javac("lib", "", &[("module-info.java", "module lib { exports lib; }"), api]);
    folder.javac("closed", "", &[("module-info.java", "module lib {}"), api]);
    folder.javac("twin", "", &[("module-info.java", "module twin {}"), api]);
    folder.javac("app", "-p lib", &[("module-info.java", "module app { requires lib; }"), main]);
    let loose = "-p lib --add-modules lib --add-reads app=lib";
    folder.javac("loose", loose, &[("module-info.java", "module app {}"), main]);
    folder.jar("auto/lib-1.0.jar", [("lib/Api", &library("lib/Api", &["a"]))]);

    let run = |options: &str, kind| launch(&folder, &format!("{options} -m app/app.Main"), kind);
    run("-p app:lib", None);
    run("-p app:auto", None);
    run("-p app", Some("missing-module"));
    run("-p app:lib:twin --add-modules twin", Some("split-package"));
    run("-p loose:lib", Some("missing-class"));
    assert_eq!(
        run("-p app:closed", Some("inaccessible")).unwrap(),
        "run java with --add-exports lib/lib=app"
    );
    run("-p app:closed --add-exports lib/lib=app", None);
    assert_eq!(
        run("-p loose:lib --add-modules lib", Some("inaccessible")).unwrap(),
        "run java with --add-reads app=lib"
    );
    assert_eq!(folder.errors("-p app:closed"), ["inaccessible app.Main"]);
}
