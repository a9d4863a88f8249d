//! `--record-loaders`.

use std::os::unix::fs::PermissionsExt;

use super::assert_says;
use crate::support::runnable_jdks;
use crate::{Folder, caller, library};

/// The name, parent, delegation and files of each loader.
fn loaders(folder: &Folder) -> Vec<String> {
    let file: toml::Table = folder.read("loaders.toml").parse().unwrap();
    let line = |loader: &toml::Value| {
        let words =
            ["name", "parent", "delegation"].iter().filter_map(|it| loader.get(it)?.as_str());
        let files = loader["path"].as_array().unwrap().iter();
        words
            .chain(files.filter_map(|it| it.as_str()?.rsplit('/').next()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    file["loader"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn check_finds_the_fault_on_the_path_that_the_run_did_not_take() {
    let folder = Folder::new();
    folder.jar(
        "plugin.jar",
        [("Used", &library("Used", &[])), ("Rare", &caller("Rare", "lib/Api", &["b"]))],
    );
    folder.jar("old api.jar", [("lib/Api", &library("lib/Api", &["a"]))]);
    folder.jar("new.jar", [("lib/Api", &library("lib/Api", &["a", "b"]))]);
    folder.main(
        "",
        r#"static class Selfish extends URLClassLoader {
            Selfish(URL[] path) { super(path); }
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> known = findLoadedClass(name);
                try { return known != null ? known : findClass(name); } catch (ClassNotFoundException e) { return super.loadClass(name, resolve); }
            }
        }
        public static void main(String[] args) throws Exception {
            for (int i = 0; i < 3; i++) {
                new Selfish(urls("plugin.jar", "old api.jar")).loadClass("Used");
                new URLClassLoader(urls("plugin.jar", "old api.jar")).loadClass("Used");
            }
            System.gc();
        }"#,
    );
    for jdk in runnable_jdks() {
        let output = folder.launch("--record-loaders loaders.toml -cp app:new.jar Main", jdk);
        assert_eq!((output.status, &*output.stderr), (0, ""));
        assert_eq!(
            loaders(&folder),
            [
                "app platform app new.jar",
                "Selfish app child-first plugin.jar old api.jar",
                "URLClassLoader app plugin.jar old api.jar"
            ]
        );
        assert_says(&folder.read("loaders.toml"), &["# Main$Selfish, 3 times"]);
        assert_eq!(folder.errors("--loaders loaders.toml"), ["missing-method Rare"]);
        let mode = |name| folder.0.path().join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode("loaders.toml"), mode("new.jar"));
    }
}

#[test]
fn what_fits_no_tree_of_files_is_said() {
    let folder = Folder::new();
    folder.jar("a.jar", [("A", &caller("A", "B", &["go"]))]);
    folder.jar("b.jar", [("B", &library("B", &["go"])), ("Back", &caller("Back", "A", &[]))]);
    folder.write("Made.bytes", library("Made", &[]).finish());
    folder.main(
        "",
        r#"static class Bundle extends URLClassLoader {
            Bundle peer;
            Bundle(String jar) throws IOException { super(urls(jar), null); }
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return findResource(name + ".class") != null ? super.findClass(name) : peer.findClass(name);
            }
        }
        public static void main(String[] args) throws Exception {
            Bundle a = new Bundle("a.jar"), b = new Bundle("b.jar");
            a.peer = b; b.peer = a;
            Class.forName("A", true, b).getMethod("main", String[].class).invoke(null, (Object) args);
            byte[] bytes = Files.readAllBytes(Paths.get("Made.bytes"));
            new ClassLoader() {{ defineClass(null, bytes, 0, bytes.length); }};
        }"#,
    );
    for jdk in runnable_jdks() {
        let notices = folder.launch("--record-loaders loaders.toml -cp app Main", jdk).stderr;
        for words in [
            "it got 1 class from Bundle…, not through its parent, which is made its parent here",
            "it got 1 class from Bundle…, not through its parent, which it does not see here",
            "it defined 1 class from no file",
        ] {
            assert_says(&notices, &[&format!("notice: not captured for the loader …: {words}")]);
            assert_says(&folder.read("loaders.toml"), &[&format!("# Not captured: {words}")]);
        }
        assert_eq!(folder.run("tree --loaders loaders.toml").status, 0);
    }
}

#[test]
fn plug_ins_that_were_appended_are_on_the_hosts_path() {
    let (folder, plugins) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plugins"));
    for name in ["host.dex", "prices-2.dex", "shop.dex"] {
        folder.write(name, std::fs::read(format!("{plugins}/{name}")).unwrap());
    }
    for jdk in runnable_jdks() {
        let arguments =
            "--record-loaders loaders.toml -cp host.dex host.Host prices-2.dex shop.dex";
        assert_eq!(folder.launch(arguments, jdk).status, 1);
        assert_eq!(loaders(&folder), ["PathClassLoader platform host.dex prices-2.dex shop.dex"]);
        assert_eq!(
            folder.errors("--loaders loaders.toml --entry shop.*"),
            ["missing-method shop.Shop"]
        );
    }
}
