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

const MAIN: (&str, &str) =
    ("app/Main.java", "package app; public class Main { public static void main(String[] a) {} }");
const API: (&str, &str) = ("lib/Api.java", "package lib; public interface Api {}");

/// HotSpot must not start either.
#[track_caller]
fn assert_refused(folder: &Folder, line: &str, words: &str) {
    assert_ne!(folder.tool("java", line).status, 0);
    let output = folder.run(&format!("check -- java {line}"));
    assert!(output.status == 2 && output.stderr.contains(words), "{}", output.stderr);
}

#[test]
fn modules_must_not_form_a_cycle_and_must_see_their_services() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = Folder::new();
    let module = |name, options, text, sources: &[_]| {
        folder.javac(name, options, &[&[("module-info.java", text)], sources].concat());
    };
    module("lib", "", "module lib { exports lib; }", &[API]);
    module("opened", "", "open module lib {}", &[API]);
    module("app", "-p lib", "module app { requires static lib; uses lib.Api; }", &[MAIN]);
    module("bare", "", "module app {}", &[MAIN]);
    module("circular", "-p bare", "module lib { requires app; exports lib; }", &[API]);

    let run = |options: &str, kind| launch(&folder, &format!("{options} -m app/app.Main"), kind);
    run("-p app:lib --add-modules lib", None);
    run("-p app:lib", Some("unresolvable-module"));
    run("-p app:opened --add-modules lib --add-exports lib/lib=app", Some("unresolvable-module"));
    run("-p app:circular --add-modules lib", Some("unresolvable-module"));
    assert_refused(
        &folder,
        "-p bare:lib --add-modules app -m lib/app.Main",
        "not in the module lib",
    );
}

#[test]
fn a_module_has_the_packages_that_java_finds_in_it() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = Folder::new();
    folder.javac("app", "", &[("module-info.java", "module app {}"), MAIN]);
    let run = |options: &str, kind| {
        launch(&folder, &format!("--add-modules ALL-MODULE-PATH {options} -m app/app.Main"), kind)
    };
    for (jar, class) in [("a.jar", "util/enum/A"), ("b.jar", "util/enum/B"), ("c.jar", "java/x/C")]
    {
        folder.jar(jar, [(class, &library(class, &[]))]);
    }
    std::fs::create_dir(folder.0.path().join("empty")).unwrap();
    run("-p app:a.jar:b.jar:empty:gone:src", None);
    run("-p app:c.jar", Some("prohibited-package"));

    // A folder of resources is a package of an explicit module, and not of an automatic one.
    folder.write("auto.jar", JarBuilder::new().file("app/a.txt", "").to_bytes());
    run("-p app:auto.jar", None);
    folder.javac("other", "", &[("module-info.java", "module other {}")]);
    folder.write("other/app/a.txt", "");
    run("-p app:other", Some("split-package"));
}

#[test]
fn a_module_that_java_cannot_read_is_refused() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = Folder::new();
    folder.javac("app", "", &[("module-info.java", "module app {}"), MAIN]);
    let descriptor = "module lib { exports lib; provides lib.Api with inner.Depot; }";
    let depot = ("inner/Depot.java", "package inner; public class Depot implements lib.Api {}");
    folder.javac("lib", "", &[("module-info.java", descriptor), API, depot]);
    let descriptor = std::fs::read(folder.0.path().join("lib/module-info.class")).unwrap();
    let mut too_new = descriptor.clone();
    too_new[7] += 1;

    let explicit = |bytes| JarBuilder::new().file("module-info.class", bytes);
    let sound = explicit(&descriptor).file("lib/a.txt", "").file("inner/a.txt", "");
    let service = |text| JarBuilder::new().file("META-INF/services/lib.Api", text);
    for (jar, words) in [
        (explicit(&descriptor).file("inner/a.txt", ""), "lacks the package lib, which it exports"),
        (explicit(&descriptor).file("lib/a.txt", ""), "lacks the package inner"),
        (sound.clone().file("Stray.class", ""), "the class Stray is in no package"),
        (explicit(&too_new), "module-info.class needs Java"),
        (service("# none\nother.Gone"), "lacks the package of other.Gone"),
    ] {
        folder.write("lib.jar", jar.to_bytes());
        assert_refused(&folder, "-p app:lib.jar -m app/app.Main", words);
    }
    folder.write("lib.jar", sound.to_bytes());
    launch(&folder, "-p app:lib.jar -m app/app.Main", None);
}

#[test]
fn an_automatic_module_is_resolved_for_a_service_that_it_provides() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = Folder::new();
    folder.jar("app.jar", [("Main", &caller("Main", "lib/Api", &["a"]))]);
    let jar = JarBuilder::new().file("lib/Api.class", library("lib/Api", &["a"]).finish());
    folder.write("lib.jar", jar.to_bytes());
    launch(&folder, "-p lib.jar -cp app.jar Main", Some("missing-class"));
    folder.write("lib.jar", jar.file("META-INF/services/java.sql.Driver", "lib.Api").to_bytes());
    let findings = folder.errors("-- java -p lib.jar -cp app.jar Main");
    assert!(!findings.contains(&"missing-class Main".to_owned()), "{findings:?}");
    assert_eq!(folder.tool("java", "-p lib.jar -cp app.jar Main").status, 0);
}

#[test]
fn the_modules_of_the_jdk_can_be_limited_patched_and_upgraded() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = Folder::new();
    let run = |line: &str, kind| launch(&folder, line, kind);
    for (jar, class) in [("sql", "java/sql/Extra"), ("tools", "javax/tools/Extra")] {
        folder.jar(&format!("{jar}.jar"), [("Main", &caller("Main", class, &["a"]))]);
        folder.write(&format!("{jar}/{class}.class"), library(class, &["a"]).finish());
    }
    run("-cp sql.jar Main", Some("missing-class"));
    let patched = "--patch-module java.sql=sql:gone --patch-module none=sql -cp sql.jar Main";
    run(patched, None);
    run(&format!("--limit-modules java.sql {patched}"), None);
    run(&format!("--limit-modules java.logging {patched}"), Some("missing-class"));
    assert_refused(&folder, &format!("--patch-module java.sql=sql {patched}"), "only once");

    let extra = "package javax.tools; public class Extra { public static void a() {} }";
    let descriptor = "module java.compiler { exports javax.tools; }";
    folder.javac(
        "upgrade",
        "",
        &[("module-info.java", descriptor), ("javax/tools/Extra.java", extra)],
    );
    let line = "upgrade --limit-modules java.compiler -cp tools.jar Main";
    run(&format!("--upgrade-module-path {line}"), None);
    run(&format!("--module-path {line}"), Some("missing-class"));
}
