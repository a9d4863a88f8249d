use serde_json::json;

use super::*;

#[test]
fn a_member_is_shown_in_each_copy() {
    let output = hidden_library().run("which lib.Api.b app.jar old-1.0.jar new-2.0.jar");
    let expected = "\
lib.Api.b, asked of the loader app
  1. bootstrap   not found
  2. platform    not found
  3. app         found

loaded  old-1.0.jar   old 1.0, loader app
          has no b
hidden  new-2.0.jar   new 2.0, loader app, other bytes
          public static void b()
";
    assert_eq!((output.status, output.stdout.as_str()), (1, expected));
}

#[test]
fn the_answer_depends_on_who_asks() {
    let folder = hidden_library();
    folder.write("loaders.toml", PLUGIN_LOADERS);
    let ask = |from: &str| {
        let answer = folder
            .run(&format!("which lib/Api.class --format json --loaders loaders.toml {from}"))
            .json();
        let copies = answer["copies"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["status"], it["loader"]]));
        (answer["steps"].as_array().unwrap().len(), json!(copies.collect::<Vec<_>>()))
    };
    assert_eq!(ask(""), (3, json!([["loaded", "host"], ["unseen", "plugin"]])));
    assert_eq!(ask("--from plugin"), (1, json!([["loaded", "plugin"], ["hidden", "host"]])));
}

#[test]
fn the_jdk_answers_for_its_own_and_nested_names_take_dots() {
    let answer =
        hidden_library().run("which java.util.Map.Entry#getKey --format json app.jar").json();
    assert_eq!((&answer["name"], &answer["found"]), (&json!("java.util.Map$Entry"), &json!(true)));
    assert_eq!(answer["steps"], json!([{ "loader": "bootstrap", "found": true }]));
    assert_eq!(answer["copies"][0]["source"], "java.base");
}

#[test]
fn resources_are_found_in_order() {
    let folder = Folder::new();
    folder.write("first/conf/log.xml", "one");
    folder.write("second.jar", JarBuilder::new().file("conf/log.xml", "one").to_bytes());
    let answer = folder.run("which conf/log.xml --format json first second.jar").json();
    assert_eq!(
        (&answer["kind"], &answer["copies"][0]["source"]),
        (&json!("resource"), &json!("first"))
    );
    assert_eq!(
        (&answer["copies"][1]["status"], &answer["copies"][1]["identical"]),
        (&json!("hidden"), &json!(true))
    );
}

#[test]
fn a_simple_name_gets_suggestions() {
    let output = hidden_library().run("which api --format json old-1.0.jar");
    assert_eq!((output.status, &output.json()["similar"]), (1, &json!(["lib.Api"])));
}

#[test]
fn a_copy_that_cannot_load_says_why() {
    let folder = Folder::new();
    let mut class = ClassWriter::new("Adapter");
    class.superclass("web/Filter");
    folder.jar("lib.jar", [("Adapter", &class)]);
    let output = folder.run("which Adapter lib.jar");
    assert_eq!(output.status, 1);
    assert!(
        output
            .stdout
            .contains("NoClassDefFoundError: web.Filter, a supertype of Adapter, is not found")
    );
}
