use parentage_program::{Delegation, LoaderId, LoaderKind};

use crate::Workspace;

const SHOP: &str = r#"
[[loader]]
name = "host"
parent = "common"
path = ["host.jar"]
prepend = ["patch"]
append = ["shop"]

[[loader]]
name = "shop"
parent = "host"
delegation = "child-first"
path = ["plugins/*"]

[[loader]]
name = "common"

[[loader]]
name = "patch"
parent = "bootstrap"
path = ["patch.jar"]
"#;

fn workspace(toml: &str) -> Workspace {
    let dir = Workspace::with_jars(&["host.jar", "plugins/shop.jar", "patch.jar", "input.jar"]);
    dir.file("loaders.toml", toml);
    dir
}

#[test]
fn parents_come_first_and_the_first_declared_is_the_application() {
    let program = workspace(SHOP).open(&[]);
    let declared = program.loaders[2..].iter();
    let declared: Vec<_> = declared.map(|it| (&*it.name, it.kind, it.parent.unwrap().0)).collect();
    assert_eq!(
        declared,
        [
            ("common", LoaderKind::Custom, 1),
            ("host", LoaderKind::Application, 2),
            ("shop", LoaderKind::Custom, 3),
            ("patch", LoaderKind::Custom, 0),
        ]
    );
    assert_eq!(program.application, LoaderId(3));
    assert_eq!(program.loaders[4].delegation, Delegation::ChildFirst);
    let [copy, own] = [3, 4].map(|loader| program.loaders[loader].path.last().unwrap());
    assert_eq!(copy.source, own.source);
    assert_eq!(program.loaders[3].opened_by[&copy.source], LoaderId(4));
}

#[test]
fn paths_are_joined_however_the_file_was_saved() {
    let windows = format!("\u{FEFF}{}", SHOP.replace('\n', "\r\n").replace('/', r"\\"));
    for toml in [SHOP, &windows] {
        let expected = ["patch.jar", "host.jar", "input.jar", "plugins/shop.jar"];
        assert_eq!(workspace(toml).class_path(&["~/input.jar"]), expected);
    }
}

#[test]
fn a_wrong_file_is_refused_with_its_line_and_cause() {
    for (right, wrong, line, cause) in [
        (SHOP, "", 1, "no [[loader]] is declared"),
        ("name = \"common\"", "name = common", 16, "quoted"),
        ("name = \"common\"", "", 15, "missing field `name`"),
        ("append", "apend", 7, "unknown field `apend`"),
        ("child-first", "parent-last", 12, "expected one of `parent-first`, `child-first`"),
        ("parent = \"common\"", "parent = \"comon\"", 4, "\"comon\"; did you mean common?"),
        ("[\"shop\"]", "[\"till\"]", 7, "no loader is named \"till\""),
        ("parent = \"common\"", "parent = \"shop\"", 4, "ancestors: host -> shop -> host"),
        ("name = \"patch\"", "name = \"shop\"", 19, "two loaders are named \"shop\""),
        ("name = \"patch\"", "name = \"platform\"", 19, "one of the JDK's own loaders"),
        ("host.jar", "hots.jar", 5, "~/hots.jar: no such file or folder; did you mean ~/host.jar?"),
        ("plugins/*", r"plugins\*", 13, "write paths with / or in 'single quotes'"),
        ("plugins/*", r"plugins\new.jar", 13, "write paths with / or in 'single quotes'"),
    ] {
        let error = workspace(&SHOP.replace(right, wrong)).error(&[]);
        assert!(error.starts_with(&format!("~/loaders.toml:{line}: ")), "{error}");
        assert!(error.contains(cause), "{error}");
    }
}
