//! The `parentage` crate as a library.

use parentage::{Classes, CopyStatus, Delegation, Kind, Loader, Phase, Program, Severity};

use crate::support::JDK;
use crate::{caller, hidden_library, library};

fn api(name: &str, methods: &[&str]) -> Classes {
    let mut classes = Classes::new(name);
    classes.insert("lib.Api", library("lib/Api", methods).finish());
    classes
}

#[test]
fn its_findings_are_those_of_the_command() {
    let folder = hidden_library();
    let jars = ["app.jar", "old-1.0.jar", "new-2.0.jar"].map(|it| folder.0.path().join(it));
    let application = jars.iter().fold(Loader::new("app"), Loader::path);
    let report = Program::builder(application).jdk(&JDK.home).open().unwrap().check().unwrap();
    let mut lines: Vec<_> = report
        .findings
        .iter()
        .map(|it| format!("{} {} {}", it.severity, it.kind, it.class))
        .collect();
    let mut expected =
        folder.run("check --all --format json app.jar old-1.0.jar new-2.0.jar").findings();
    lines.sort();
    expected.sort();
    assert_eq!(lines, expected);

    let error = &report.findings[0];
    assert_eq!(
        (error.severity, error.kind, error.phase),
        (Severity::Error, Kind::MissingMethod, Phase::Resolve)
    );
    assert_eq!(error.throws.as_deref(), Some("java.lang.NoSuchMethodError"));
    assert_eq!(error.target.as_ref().unwrap().member.as_deref(), Some("b"));
    assert_eq!(error.location.as_ref().unwrap().method, "main");
    assert_eq!(
        error.copies.iter().map(|it| it.has_member).collect::<Vec<_>>(),
        [Some(false), Some(true)]
    );
}

#[test]
fn classes_from_memory_follow_the_delegation() {
    let open = |delegation| {
        // The two sources have one name, and are still two.
        let mut own = api("table", &["a", "b"]);
        own.insert("Plugin", "replaced by the next");
        own.insert("Plugin", caller("Plugin", "lib/Api", &["b"]).finish());
        own.insert_file("plugin.properties", "a=b");
        let plugin = Loader::new("plugin").parent("host").delegation(delegation).classes(own);
        let host = Loader::new("host").classes(api("table", &["a"]));
        Program::builder(host).loader(plugin).jdk(&JDK.home).main("Plugin").open().unwrap()
    };
    let errors = |program: &Program| -> Vec<_> {
        let findings = program.check().unwrap().findings.into_iter();
        findings
            .filter(|it| it.severity == Severity::Error)
            .map(|it| (it.kind, it.class, it.loader))
            .collect()
    };
    let (parent_first, child_first) = (open(Delegation::ParentFirst), open(Delegation::ChildFirst));
    assert_eq!(errors(&parent_first), [(Kind::MissingMethod, "Plugin".into(), "plugin".into())]);
    assert_eq!(errors(&child_first), []);

    let lookup = parent_first.which("lib.Api", "plugin").unwrap();
    assert_eq!(lookup.searched, ["bootstrap", "platform", "host"]);
    let copies: Vec<_> = lookup.copies.iter().map(|it| (it.status, &*it.loader)).collect();
    assert_eq!(copies, [(CopyStatus::Loaded, "host"), (CopyStatus::Hidden, "plugin")]);
    let found =
        ["plugin", "host"].map(|from| child_first.which("plugin.properties", from).unwrap().found);
    assert_eq!(found, [true, false]);
}

#[test]
fn dex_may_come_from_memory_and_be_a_patch() {
    let dex = |name: &str| {
        let mut classes = Classes::new(name);
        let file = format!("{}/../../examples/hot-fix/{name}.dex", env!("CARGO_MANIFEST_DIR"));
        classes.insert_file("classes.dex", std::fs::read(file).unwrap());
        Loader::new(name).classes(classes)
    };
    let program =
        Program::builder(dex("app").prepend("bad-patch")).loader(dex("bad-patch")).api(30);
    let report = program.open().unwrap().check().unwrap();
    assert_eq!(
        (report.findings[0].kind, &*report.findings[0].class),
        (Kind::MissingMethod, "app.Main")
    );
}

#[test]
fn a_bad_description_is_an_error_that_says_why() {
    fn is_shareable(_: &(impl Send + Sync)) {}
    let app = || Loader::new("app").classes(api("memory", &[]));
    let open = |builder: parentage::Builder| builder.jdk(&JDK.home).open();
    let program = open(Program::builder(app()).main("Absent")).unwrap();
    is_shareable(&program);
    let errors = [
        (open(Program::builder(app().parent("apq"))).unwrap_err(), "no loader is named \"apq\""),
        (open(Program::builder(app().parent("app"))).unwrap_err(), "their own ancestors"),
        (open(Program::builder(app()).loader(app())).unwrap_err(), "two loaders are named \"app\""),
        (open(Program::builder(Loader::new("app"))).unwrap().check().unwrap_err(), "no classes"),
        (program.check().unwrap_err(), "the main class Absent"),
        (program.which("lib.Api", "other").unwrap_err(), "no loader named other"),
    ];
    for (error, words) in errors {
        assert!(error.to_string().contains(words), "{error}");
    }
}
