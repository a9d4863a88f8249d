//! Baselines, ignores and `--fail-on`.

use super::*;

const PROGRAM: &str = "app.jar old-1.0.jar new-2.0.jar";

/// Every later release must read this.
const BASELINE: &str = "\
parentage-baseline 1
# Accepted findings: severity, kind, class, target. `parentage check --write-baseline` remakes this.
error missing-method Main lib.Api.b()V
error missing-method Main lib.Api.c()V
warning shadowed-class lib.Api
";

/// And this.
const PROJECT: &str = r#"version = 1

[[ignore]]
kind = "missing-method"
class = "Ma*"
target = "lib.Api.b"
source = "app*.jar"
reason = "It is behind a setting."
"#;

fn check(folder: &Folder, options: &str) -> Output {
    folder.run(&format!("check --format json {PROGRAM} {options}"))
}

#[test]
fn a_baseline_is_sorted_and_accepts_what_it_holds() {
    let folder = hidden_library();
    assert_eq!(check(&folder, "--write-baseline known").status, 0);
    assert_eq!(folder.read("known"), BASELINE);
    for saved in as_saved(BASELINE) {
        folder.write("known", saved);
        let output = check(&folder, "--baseline known --fail-on warning");
        assert_eq!((output.status, output.findings().len()), (0, 0));
        assert_eq!(output.json()["summary"]["errors"], 0);
        assert_eq!(output.json()["notices"], serde_json::json!(["known accepts 3 findings"]));
    }
}

#[test]
fn a_baseline_outlasts_new_versions_and_moved_code_but_admits_nothing_new() {
    let folder = hidden_library();
    folder.write("known", BASELINE);
    let inner = caller("Main$7", "lib/Api", &["c"]);
    folder
        .jar("app-2.jar", [("Main", &caller("Main", "lib/Api", &["d", "b"])), ("Main$7", &inner)]);
    folder.jar("old-1.1.jar", [("lib/Api", &library("lib/Api", &["a", "z"]))]);
    let output = folder.run("check --format json --baseline known app-2.jar old-1.1.jar");
    assert_eq!((output.status, output.findings().len()), (1, 1));
    assert_eq!(output.json()["findings"][0]["target"]["member"], "d");
    let stale =
        "known has 1 finding that the program no longer has, such as `shadowed-class lib.Api`";
    assert!(output.stdout.contains(stale), "{}", output.stdout);
}

#[test]
fn a_warning_that_becomes_an_error_is_news() {
    let folder = hidden_library();
    folder.write("known", BASELINE.replacen("error", "warning", 1));
    assert_eq!(check(&folder, "--baseline known").findings(), ["error missing-method Main"]);
}

/// As the first release wrote it for [`with_milder_findings`], entered at `*`.
const BASELINE_OF_ERRORS: &str = "\
parentage-baseline 1
# Accepted findings: severity, kind, class, target. `parentage check --write-baseline` remakes this.
error missing-class Adapter web.Filter
error missing-method Tool lib.Api.b()V
";

/// Entered at `Main`, it has a warning and a note in place of those errors.
fn with_milder_findings() -> Folder {
    let folder = hidden_library();
    let classes = [
        ("Main", &caller("Main", "lib/Api", &["a"])),
        ("Adapter", &caller("Adapter", "web/Filter", &["install"])),
        ("Tool", &caller("Tool", "lib/Api", &["b"])),
    ];
    folder.jar("app.jar", classes);
    folder
}

#[test]
fn a_baseline_covers_a_finding_that_has_become_milder() {
    let folder = with_milder_findings();
    let check =
        |options: &str| folder.run(&format!("check --format json {options} app.jar old-1.0.jar"));
    check("--entry * --write-baseline known");
    assert_eq!(folder.read("known"), BASELINE_OF_ERRORS);
    let milder = ["warning missing-method Tool", "note missing-class Adapter"];
    assert_eq!(check("--main Main --all").findings(), milder);

    let listed = check("--main Main --fail-on warning --baseline known --all");
    assert_eq!(listed.status, 0);
    assert_eq!(listed.json()["notices"], serde_json::json!(["known accepts 1 finding"]));
    let counted = check("--main Main --fail-on warning --baseline known");
    assert_eq!((counted.status, counted.findings().len()), (0, 0));
    assert!(counted.stdout.contains("no longer has, or has only as a note"), "{}", counted.stdout);
}

#[test]
fn a_bad_baseline_is_refused_with_its_cause() {
    let folder = hidden_library();
    for (text, message) in [
        ("", "known: not a baseline"),
        ("parentage-baseline 2\nanything", "known: version 2 is for a later release"),
        ("parentage-baseline 1\n\nerror Main", "known:3: expected `error` or `warning`"),
        ("parentage-baseline 1\n<<<<<<< HEAD", "known:2: a merge conflict"),
        ("PK\0", "known: not UTF-8 text"),
    ] {
        folder.write("known", text);
        let output = check(&folder, "--baseline known");
        assert!(output.status == 2 && output.stderr.contains(message), "{}", output.stderr);
    }
}

#[test]
fn only_a_baseline_is_replaced_and_only_by_a_whole_one() {
    let folder = hidden_library();
    let slip = folder.run(&format!("check --write-baseline {PROGRAM}"));
    assert_eq!(slip.stderr, "error: app.jar: not a baseline, so it is not replaced\n");

    let old = "parentage-baseline 1\n";
    folder.write("known", old);
    assert_eq!(check(&folder, "--write-baseline known absent.jar").status, 2);
    assert_eq!(folder.read("known"), old);

    // A file that is written in place would change under its other name too.
    std::fs::hard_link(folder.0.path().join("known"), folder.0.path().join("reader")).unwrap();
    check(&folder, "--write-baseline known");
    assert_eq!([folder.read("known"), folder.read("reader")], [BASELINE, old]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_disk_that_fills_up_leaves_the_old_baseline_and_nothing_else() {
    let folder = hidden_library();
    let old = "parentage-baseline 1\n";
    folder.write("out/known", old);
    // With its signal ignored, a limit on the size of files is such a disk.
    let run =
        format!("trap '' XFSZ; ulimit -f 0; \"$0\" check --write-baseline out/known {PROGRAM}");
    let arguments = ["-c", &run, env!("CARGO_BIN_EXE_parentage")];
    let output = support::call("bash", &arguments, folder.0.path(), &JDK);
    assert!(output.status == 2 && output.stderr.contains("out/known"), "{}", output.stderr);
    assert_eq!(folder.read("out/known"), old);
    assert_eq!(std::fs::read_dir(folder.0.path().join("out")).unwrap().count(), 1);
}

#[test]
fn an_ignore_takes_out_what_it_matches() {
    let folder = hidden_library();
    for saved in as_saved(PROJECT) {
        folder.write("parentage.toml", saved);
        let report = check(&folder, "").json();
        assert_eq!(report["summary"]["errors"], 1);
        assert_eq!(report["findings"][0]["target"]["member"], "c");
        assert_eq!(report["notices"], serde_json::json!(["parentage.toml ignores 1 finding"]));
    }
}

#[test]
fn a_source_may_be_written_as_on_windows() {
    let folder = hidden_library();
    folder.jar("out/libs/app.jar", [("Main", &caller("Main", "lib/Api", &["b"]))]);
    folder.write("parentage.toml", PROJECT.replace(r#""app*.jar""#, r"'libs\app.jar'"));
    assert_eq!(folder.run("check out/libs/app.jar old-1.0.jar").status, 0);
}

#[test]
fn an_ignore_with_any_field_amiss_is_stale() {
    let folder = hidden_library();
    for (right, wrong) in
        [("-method", "-field"), ("Ma*", "Ma"), ("Api.b", "Api.a"), ("app*", "pp*")]
    {
        folder.write("other.toml", PROJECT.replace(right, wrong));
        let report = check(&folder, "--config other.toml").json();
        let stale =
            "other.toml:3: this ignore matches no error or warning: It is behind a setting.";
        assert_eq!(
            (&report["summary"]["errors"], &report["notices"][0]),
            (&2.into(), &stale.into())
        );
    }
}

#[test]
fn a_bad_project_file_is_refused_with_its_cause() {
    let folder = hidden_library();
    for (text, message) in [
        (PROJECT.replace("version = 1", ""), ": it must start with `version = 1`"),
        ("version = 2\nnovelty = true".into(), ": version 2 is for a later release"),
        (PROJECT.replace("It is behind a setting.", " "), ":3: an ignore needs a reason"),
        ("version = 1\n[[ignore]]\nreason = 'x'".into(), ":2: an ignore needs a kind"),
        (PROJECT.replace("class =", "clas ="), ":5: unknown field `clas`"),
        (PROJECT.replace("-method", "-metod"), ":4: unknown variant `missing-metod`"),
    ] {
        folder.write("parentage.toml", text);
        let output = check(&folder, "");
        let expected = format!("error: parentage.toml{message}");
        assert!(output.status == 2 && output.stderr.starts_with(&expected), "{}", output.stderr);
    }
}

#[test]
fn fail_on_chooses_the_exit_status() {
    let folder = hidden_library();
    let status = |arguments: &str| folder.run(&format!("check {arguments}")).status;
    assert_eq!(status("app.jar new-2.0.jar old-1.0.jar"), 0);
    assert_eq!(status("app.jar new-2.0.jar old-1.0.jar --fail-on warning"), 1);
    assert_eq!(status("app.jar old-1.0.jar --fail-on never"), 0);
    assert_eq!(status("absent.jar --fail-on never"), 2);
}
