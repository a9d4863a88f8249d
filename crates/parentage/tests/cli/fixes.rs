//! A fix is advised only if the program is better for it.

use super::*;

fn fix(folder: &Folder, arguments: &str) -> Option<String> {
    let report = folder.run(&format!("check --format json {arguments}")).json();
    assert_eq!(report["findings"][0]["severity"], "error");
    report["findings"][0]["fix"].as_str().map(str::to_owned)
}

#[test]
fn jars_are_reordered_unless_that_breaks_something_else() {
    let (folder, path) = (hidden_library(), "app.jar old-1.0.jar new-2.0.jar");
    assert_eq!(fix(&folder, path).unwrap(), "put new-2.0.jar before old-1.0.jar");
    folder.jar("new-2.0.jar", [("lib/Api", &library("lib/Api", &["b", "c"]))]);
    assert_eq!(fix(&folder, path), None);
}

#[test]
fn a_jar_beside_the_inputs_is_added() {
    assert_eq!(fix(&hidden_library(), "app.jar").unwrap(), "add new-2.0.jar to the class path");
}

#[test]
fn another_version_of_a_jar_on_the_path_is_not_added() {
    let folder = Folder::new();
    let (kept, moved) = (library("lib/Kept", &[]), library("lib/Moved", &["go"]));
    folder.jar("app.jar", [("Main", &caller("Main", "lib/Moved", &["go"]))]);
    folder.jar("lib-1.jar", [("lib/Kept", &kept), ("lib/Moved", &moved)]);
    folder.jar("lib-2.jar", [("lib/Kept", &kept)]);
    let path = "--main Main app.jar lib-2.jar";
    assert_eq!(fix(&folder, path), None);
    folder.jar("part.jar", [("lib/Moved", &moved)]);
    assert_eq!(fix(&folder, path).unwrap(), "add part.jar to the class path");
}

#[test]
fn a_class_for_a_newer_java_is_compiled_again_unless_it_needs_the_newer_api() {
    let folder = Folder::new();
    let advice = format!("compile app.jar with --release {}", JDK.release);
    for (method, expected) in [("gc", Some(advice)), ("future", None)] {
        let mut main = caller("Main", "java/lang/System", &[method]);
        if JDK.release < parentage_base::JdkRelease::NEWEST {
            folder.jar("app.jar", [("Main", &*main.version(45 + JDK.release.0))]);
            assert_eq!(fix(&folder, "app.jar"), expected);
        }
    }
}

#[test]
fn a_fix_that_is_tried_and_refused_is_accounted_for() {
    let folder = hidden_library();
    folder.jar("new-2.0.jar", [("lib/Api", &library("lib/Api", &["b", "c"]))]);
    let report = folder.run("check --format json app.jar old-1.0.jar new-2.0.jar").json();
    let notice =
        "it is no fix to put new-2.0.jar before old-1.0.jar: then lib.Api has no void a(), in Main";
    assert_eq!(report["notices"], serde_json::json!([notice]));
}

#[test]
fn fixes_beyond_the_last_trial_are_accounted_for() {
    let folder = Folder::new();
    let mut app = JarBuilder::new();
    for number in 0..=parentage_base::limits::MAX_FIX_TRIALS {
        let (user, api) = (format!("User{number}"), format!("lib{number}/Api"));
        app = app.file(format!("{user}.class"), caller(&user, &api, &["go"]).finish());
        folder.jar(&format!("lib{number}.jar"), [(&*api, &library(&api, &["go"]))]);
    }
    folder.write("app.jar", app.to_bytes());
    for (option, notice) in [("", "--try-fixes tries more"), ("--try-fixes", "at most 16 trials")] {
        let text = folder.run(&format!("check {option} app.jar")).stdout;
        assert!(text.contains(notice) && text.matches("  fix: add ").count() == 16, "{text}");
    }
}
