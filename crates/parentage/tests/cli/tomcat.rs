//! A WAR in a Tomcat that is configured in more than the usual way.

use super::launch_lines::run_with;
use super::*;

const BROKEN: [&str; 1] = ["missing-method Main"];

/// The WAR has the method that it calls, and Tomcat's copy of the library lacks it.
fn deployed() -> Folder {
    let folder = Folder::new();
    folder.jar("tomcat/lib/catalina.jar", [("lib/Api", &library("lib/Api", &[]))]);
    folder.jar("shop/WEB-INF/lib/api.jar", [("lib/Api", &library("lib/Api", &["b"]))]);
    folder.write("shop/WEB-INF/classes/Main.class", caller("Main", "lib/Api", &["b"]).finish());
    folder
}

#[test]
fn a_context_can_make_the_loader_ask_its_parent_first() {
    let loader = |delegates| format!("<Context><Loader delegate='{delegates}'/></Context>");
    let in_server = |war| {
        format!("<Server><Context docBase='/a/{war}'><Loader delegate='true'/></Context></Server>")
    };
    let (own, global) = ("shop/META-INF/context.xml", "tomcat/conf/context.xml");
    let of_host = "tomcat/conf/Catalina/localhost/shop.xml";
    for (files, expected) in [
        (vec![(own, loader(true))], &BROKEN[..]),
        (vec![(own, loader(false))], &[]),
        (vec![(own, "<Context delegate='true'/>".into())], &BROKEN),
        (vec![(global, loader(true))], &BROKEN),
        (vec![(global, loader(true)), (own, loader(false))], &[]),
        (vec![(global, loader(true)), (own, "<Context override='true'/>".into())], &[]),
        (vec![(global, loader(false)), ("tomcat/conf/server.xml", in_server("shop"))], &[]),
        (vec![(of_host, loader(true))], &BROKEN),
        (vec![(of_host, "<Context/>".into()), (own, loader(true))], &[]),
        (vec![("tomcat/conf/server.xml", in_server("shop.war"))], &BROKEN),
        (vec![("tomcat/conf/server.xml", in_server("other.war"))], &[]),
    ] {
        let folder = deployed();
        for (name, text) in &files {
            folder.write(name, text);
        }
        assert_eq!(folder.errors("shop --tomcat tomcat"), expected, "{files:?}");
    }
    let folder = deployed();
    folder.write(own, "<Context delegate=true>");
    let output = folder.run("check shop --tomcat tomcat");
    assert!(output.status == 2 && output.stderr.contains("context.xml: "), "{}", output.stderr);
}

#[test]
fn the_base_may_be_apart_from_the_home() {
    let folder = deployed();
    folder.remove("shop/WEB-INF/lib/api.jar");
    folder.jar("base/a,b/api.jar", [("lib/Api", &library("lib/Api", &["b"]))]);
    let (of_base, of_home) = ("\"${catalina.base}/a,b/*.jar\"", "${catalina.home}/lib/*.jar");
    for (path, expected) in [([of_base, of_home], 0), ([of_home, of_base], 1)] {
        folder.write("base/conf/catalina.properties", format!("common.loader={}", path.join(",")));
        let status = |variables: &[_], options: &str| {
            run_with(&folder, variables, &format!("check shop {options}")).status
        };
        assert_eq!(status(&[("CATALINA_HOME", "tomcat")], "--tomcat base"), expected);
        let both = [("CATALINA_HOME", "tomcat"), ("CATALINA_BASE", "base")];
        assert_eq!(status(&both, "--tomcat tomcat"), expected);
        assert_eq!(status(&[], "--tomcat base -Dcatalina.home=tomcat"), expected);
    }
    let stdout = run_with(&folder, &[("CATALINA_HOME", "")], "check shop --tomcat base").stdout;
    assert!(stdout.contains("set CATALINA_HOME"), "{stdout}");
}

#[test]
fn seals_count_only_under_a_security_manager() {
    let folder = deployed();
    let sealed = JarBuilder::new()
        .manifest("Sealed: true\n")
        .file("lib/Inside.class", library("lib/Inside", &["a"]).finish());
    folder.write("shop/WEB-INF/lib/sealed.jar", sealed.to_bytes());
    folder.write("shop/WEB-INF/classes/B.class", caller("B", "lib/Inside", &["a"]).finish());
    let sealing = |options: &str| {
        let mut findings = folder.run(&format!("check --format json shop {options}")).findings();
        findings.retain(|it| it.contains("sealed-package"));
        findings
    };
    assert_eq!(sealing("--tomcat tomcat"), NO_ERRORS);
    assert_eq!(
        sealing("--tomcat tomcat -Djava.security.manager"),
        ["error sealed-package lib.Api"]
    );
    assert_eq!(sealing(""), ["warning sealed-package lib.Api"]);
}
