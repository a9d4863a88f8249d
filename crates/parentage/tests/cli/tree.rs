use serde_json::json;

use super::*;

#[test]
fn children_hang_under_their_parents() {
    let folder = hidden_library();
    folder.write("loaders.toml", PLUGIN_LOADERS);
    let output = folder.run("tree --loaders loaders.toml").stdout;
    let expected = "
      │   app.jar       1 class
      │   old-1.0.jar   1 class, version 1.0
      └─ plugin  1 class, child-first
             new-2.0.jar   1 class, version 2.0
";
    assert!(output.starts_with("bootstrap  ") && output.ends_with(expected), "{output}");
}

#[test]
fn hidden_classes_are_counted() {
    let tree = hidden_library().run("tree --format json old-1.0.jar new-2.0.jar").json();
    let application = &tree["loaders"][2];
    assert_eq!((&application["name"], &application["parent"]), (&json!("app"), &json!("platform")));
    assert_eq!(
        application["path"].as_array().unwrap().last().unwrap(),
        &json!({ "source": "new-2.0.jar", "kind": "jar", "platform": false, "classes": 0, "hidden": 1, "version": "2.0" })
    );
}
