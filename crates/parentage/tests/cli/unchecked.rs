//! What a report says that it did not check.

use serde_json::json;

use crate::{Folder, caller, library};

#[test]
fn a_loader_that_reached_code_makes_is_said_in_every_format() {
    let folder = Folder::new();
    let source = "import java.net.*;
        public class Main { public static void main(String[] args) { new URLClassLoader(new URL[0]); } }
        class Quiet { public static void main(String[] args) { new ClassLoader() {}; } }";
    folder.javac("app", "", &[("Main.java", source)]);
    let check = |arguments: &str| folder.run(&format!("check {arguments}"));
    assert_eq!(
        check("--format json -- java -cp app Main").json()["unchecked"],
        json!([{
            "kind": "made-loader",
            "message": "Main.main makes a class loader that nothing describes",
            "command": "parentage record -o loaders.toml -- java … Main",
        }])
    );
    for format in ["text", "sarif", "html"] {
        let output = check(&format!("--format {format} -- java -cp app Main"));
        assert!(output.status == 0 && output.stdout.contains("parentage record"), "{format}");
    }
    let diff = "diff app app --main Main";
    assert!(folder.run(diff).stdout.contains("Not checked: Main.main makes a class loader"));
    assert_eq!(
        folder.run(&format!("{diff} --format json")).json()["unchecked"][0]["kind"],
        "made-loader"
    );
    // That loader only defines what it is handed.
    assert_eq!(check("--format json -- java -cp app Quiet").json()["unchecked"], json!([]));
}

#[test]
fn a_plug_ins_first_jar_by_name_is_not_its_entry_point() {
    let folder = Folder::new();
    folder.jar("host.jar", [("Main", &caller("Main", "Main", &[]))]);
    folder.jar("shop/antlr.jar", [("antlr/Tool", &caller("antlr/Tool", "absent/Extra", &["go"]))]);
    folder.jar("shop/shop.jar", [("shop/Plugin", &library("shop/Plugin", &[]))]);
    let loaders = "[[loader]]\nname = 'host'\npath = ['host.jar']\n\
                   [[loader]]\nname = 'shop'\nparent = 'host'\npath = ['shop/*']\n";
    folder.write("loaders.toml", loaders);
    let report = folder.run("check --format json --loaders loaders.toml").json();
    assert_eq!(report["summary"]["errors"], 0);
    assert_eq!(report["unchecked"][0]["kind"], "no-entry-point");
    assert_eq!(report["unchecked"][0]["loaders"], json!(["shop"]));

    folder.write("loaders.toml", format!("{loaders}entries = ['shop.Plugin']"));
    let report = folder.run("check --format json --loaders loaders.toml").json();
    assert_eq!(report["unchecked"], json!([]));
}
