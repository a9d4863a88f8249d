//! Android's API levels, against a small SDK that the tests make. Libraries are compiled by
//! `javac`, and apps are assembled.

use parentage_dex::Opcode::{InvokeStatic, InvokeSuper, ReturnVoid};
use parentage_fixtures::dex::{Class, Code, DexWriter, Ref};
use parentage_fixtures::resources::Xml;
use serde_json::json;

use super::bad_input::assert_refused;
use super::*;

const HISTORY: &str = r#"<api version="3">
  <class name="java/lang/Object" since="1"><method name="&lt;init>()V"/></class>
  <class name="android/os/Build$VERSION" since="1">
    <field name="SDK_INT" since="4"/><field name="SDK_INT_FULL" since="36"/>
  </class>
  <class name="android/os/ext/SdkExtensions" since="30"/>
  <class name="android/app/Api" since="1">
    <method name="old()V"/>
    <method name="gone()V" removed="29"/>
    <method name="since26()V" since="26"/>
    <method name="since33()V" since="33"/>
    <method name="extended()V" since="34" sdks="30:5,0:34"/>
    <method name="minor()V" since="36.1"/>
  </class>
  <class name="android/app/Base" since="1"><method name="onNew()V" since="26"/></class>
  <class name="android/app/Activity" since="1"><extends name="android/app/Base"/></class>
  <class name="android/app/Tile" since="24"/>
</api>"#;

pub(super) const NEWEST: &str = "--android-jar sdk/platforms/android-36.1/android.jar";
const OLDEST: &str = "--android-jar sdk/platforms/android-23/android.jar";

/// The classes of a platform. `is_new` adds all that came after API 23.
fn platform(is_new: bool) -> Vec<(&'static str, ClassWriter)> {
    let native = PUBLIC_STATIC | AccessFlags::NATIVE;
    let mut object = ClassWriter::new("java/lang/Object");
    object.no_superclass().method(AccessFlags::PUBLIC, "<init>", "()V").code(returning());
    let mut class = ClassWriter::new("java/lang/Class");
    class.method(native, "forName", "(Ljava/lang/String;)Ljava/lang/Class;");
    class.method(AccessFlags::PUBLIC | AccessFlags::NATIVE, "newInstance", "()Ljava/lang/Object;");
    let mut version = ClassWriter::new("android/os/Build$VERSION");
    version.field(PUBLIC_STATIC, "SDK_INT", "I");
    version.field(PUBLIC_STATIC, "SDK_INT_FULL", "I");
    let mut extensions = ClassWriter::new("android/os/ext/SdkExtensions");
    extensions.method(native, "getExtensionVersion", "(I)I");
    let mut task = ClassWriter::new_interface("java/lang/Runnable");
    task.method(AccessFlags::PUBLIC | AccessFlags::ABSTRACT, "run", "()V");
    let mut base = ClassWriter::new("android/app/Base");
    let mut activity = ClassWriter::new("android/app/Activity");
    activity.superclass("android/app/Base");
    let mut api = library("android/app/Api", &["old", "gone"]);
    let mut classes = Vec::new();
    activity.method(AccessFlags::PUBLIC, "<init>", "()V").code(returning());
    if is_new {
        base.method(AccessFlags::PUBLIC, "onNew", "()V").code(returning());
        api = library("android/app/Api", &["old", "since26", "since33", "extended", "minor"]);
        for name in ["android/app/Tile", "android/app/AppComponentFactory"] {
            let mut class = ClassWriter::new(name);
            class.superclass("android/app/Service");
            class.method(AccessFlags::PUBLIC, "<init>", "()V").code(returning());
            classes.push((name, class));
        }
    }
    classes.extend([
        ("java/lang/Object", object),
        ("java/lang/Class", class),
        ("java/lang/Runnable", task),
        ("java/lang/String", ClassWriter::new("java/lang/String")),
        ("android/os/Build$VERSION", version),
        ("android/os/ext/SdkExtensions", extensions),
        ("android/app/Service", ClassWriter::new("android/app/Service")),
        ("android/app/Base", base),
        ("android/app/Activity", activity),
        ("android/app/Api", api),
    ]);
    classes
}

fn returning() -> Body {
    Body::new(0, 1).op(Opcode::Return)
}

const STUBS: [(&str, &str); 4] = [
    (
        "Api.java",
        "package android.app; public class Api { public static native void old(); \
         public static native void gone(); public static native void since26(); \
         public static native void since33(); public static native void extended(); \
         public static native void minor(); }",
    ),
    (
        "Build.java",
        "package android.os; public class Build { \
         public static class VERSION { public static int SDK_INT, SDK_INT_FULL; } }",
    ),
    (
        "SdkExtensions.java",
        "package android.os.ext; \
         public class SdkExtensions { public static native int getExtensionVersion(int id); }",
    ),
    (
        "RequiresApi.java",
        "package androidx.annotation; public @interface RequiresApi { int value(); }",
    ),
];

impl Folder {
    pub(super) fn with_two_platforms() -> Self {
        let folder = Self::new();
        for (level, is_new) in [("23", false), ("36.1", true)] {
            let classes = platform(is_new);
            let jar = format!("sdk/platforms/android-{level}/android.jar");
            folder.jar(&jar, classes.iter().map(|(name, class)| (*name, class)));
        }
        folder.write("sdk/platforms/android-36.1/data/api-versions.xml", HISTORY);
        folder
    }

    /// Makes `lib.aar`, of a public class for each name and body.
    pub(super) fn aar(&self, classes: &[(&str, &str)]) {
        let imports = "import static android.os.Build.VERSION.*; import static android.app.Api.*; \
            import static android.os.ext.SdkExtensions.*;";
        let source = |&(name, body): &(&str, &str)| {
            (
                format!("{name}.java"),
                format!("package p; {imports} public class {name} {{ {body} }}"),
            )
        };
        let sources: Vec<_> = classes.iter().map(source).collect();
        let mut sources: Vec<_> = sources.iter().map(|(path, text)| (&**path, &**text)).collect();
        sources.extend(STUBS);
        self.javac("out", "--release 8", &sources);
        let mut jar = JarBuilder::new();
        for file in std::fs::read_dir(self.0.path().join("out/p")).unwrap().map(Result::unwrap) {
            let name = format!("p/{}", file.file_name().display());
            jar = jar.file(name, std::fs::read(file.path()).unwrap());
        }
        let manifest = r#"<manifest xmlns:a="http://schemas.android.com/apk/res/android">
            <uses-sdk a:minSdkVersion="21"/></manifest>"#;
        let aar = JarBuilder::new().file("AndroidManifest.xml", manifest);
        self.write("lib.aar", aar.file("classes.jar", jar.to_bytes()).to_bytes());
    }

    /// Makes `app.apk`, of minSdk 21. `application` is the outline of that element.
    fn app(&self, application: &str, classes: impl IntoIterator<Item = Class>) {
        let sdk = "uses-sdk minSdkVersion=21 targetSdkVersion=30";
        let manifest = Xml::outline(&format!("manifest package=p\n {sdk}\n {application}"));
        let dex = classes.into_iter().fold(DexWriter::new(35), DexWriter::class).finish();
        let apk = JarBuilder::new().file("AndroidManifest.xml", manifest.binary());
        self.write("app.apk", apk.file("classes.dex", dex).to_bytes());
    }

    /// The `severity class: message` of each error and warning.
    pub(super) fn messages(&self, arguments: &str) -> Vec<String> {
        let report = self.run(&format!("check --format json {arguments}")).json();
        let line = |finding: &serde_json::Value| {
            let [severity, class, message] =
                ["severity", "class", "message"].map(|it| finding[it].as_str().unwrap());
            format!("{severity} {class}: {message}")
        };
        report["findings"].as_array().unwrap().iter().map(line).collect()
    }
}

/// A class that the system can make, and whose initializer calls a static method.
fn component(name: &str, superclass: &str, (class, method): (&str, &str)) -> Class {
    let code = Code::new(1).invoke(InvokeStatic, &[], Ref::method(class, method, "()V"));
    let flags = AccessFlags::STATIC;
    let constructor = AccessFlags::PUBLIC;
    let calls_super = Ref::method(superclass, "<init>", "()V");
    let constructs = Code::new(1).invoke(parentage_dex::Opcode::InvokeDirect, &[0], calls_super);
    Class::new(name)
        .extends(superclass)
        .method(flags, "<clinit>", "()V", code.op(ReturnVoid, 0))
        .method(constructor, "<init>", "()V", constructs.op(ReturnVoid, 0))
}

const API: &str = "android/app/Api";
const ACTIVITY: &str = "android/app/Activity";

#[test]
fn every_kind_of_guard_is_followed_on_every_level() {
    let folder = Folder::with_two_platforms();
    folder.aar(&[
        ("Plain", "public void f() { if (SDK_INT >= 26) since26(); else old(); }"),
        ("Flag", "static final boolean NEW = SDK_INT >= 26; public void f() { if (NEW) since26(); }"),
        (
            "Predicate",
            "static boolean has(int level) { return SDK_INT >= level; } \
             public void f() { if (has(26)) since26(); if (has(33)) since33(); }",
        ),
        (
            "Helper",
            "static class New { static void f() { since26(); } } \
             public void f() { if (SDK_INT > 25) New.f(); }",
        ),
        (
            "Chosen",
            "static class Old { void f() {} } \
             static class New extends Old { void f() { since26(); } } \
             static final Old IMPL = SDK_INT >= 26 ? new New() : new Old(); \
             public void f() { IMPL.f(); }",
        ),
        (
            "Null",
            "public void f() { Object it = SDK_INT < 26 ? null : this; if (it != null) since26(); }",
        ),
        ("Switch", "public void f() { switch (SDK_INT) { case 26: case 27: since26(); } }"),
        (
            "Throws",
            "static void need() { if (SDK_INT < 26) throw null; } \
             public void f() { need(); since26(); }",
        ),
        ("Caught", "public void f() { try { since26(); } catch (NoSuchMethodError e) { old(); } }"),
        (
            "Probe",
            "public void f() { try { Class.forName(\"android.app.Tile\"); } \
             catch (ClassNotFoundException e) { return; } if (SDK_INT > 25 || SDK_INT < 24) since26(); }",
        ),
        ("Full", "public void f() { if (SDK_INT >= 36 && SDK_INT_FULL >= 3600001) minor(); }"),
        (
            "Extension",
            "public void f() { if (SDK_INT >= 30 && getExtensionVersion(30) >= 5) extended(); }",
        ),
        ("Lambda", "public Runnable f() { return SDK_INT < 26 ? null : () -> since26(); }"),
        ("Declared", "@androidx.annotation.RequiresApi(26) public void f() { since26(); }"),
        ("Removed", "public void f() { if (SDK_INT < 29) gone(); }"),
        ("Backported", "public int f() { return Long.hashCode(1); }"),
    ]);
    assert_eq!(folder.messages(&format!("lib.aar --api all {NEWEST}")), [""; 0]);
    assert_eq!(folder.messages(&format!("lib.aar {OLDEST}")), [""; 0]);
}

#[test]
fn a_fault_names_the_levels_on_which_it_throws() {
    let folder = Folder::with_two_platforms();
    folder.aar(&[
        ("A", "public void f() { if (SDK_INT >= 22) since26(); }"),
        ("B", "public void f() { if (SDK_INT == 21 || SDK_INT > 30) g(); } private void g() { since33(); }"),
        ("C", "public void f() { if (SDK_INT >= 36) minor(); }"),
        ("D", "public void f() { if (SDK_INT == 30 && getExtensionVersion(30) >= 2) extended(); }"),
        ("E", "public void f() { gone(); }"),
        ("F", "@androidx.annotation.RequiresApi(26) public Runnable f() { return () -> since33(); }"),
    ]);
    let arguments = format!("lib.aar --api all {NEWEST}");
    let expected = [
        "error p.A: android.app.Api has no void since26() on API 22 to 25",
        "error p.B: android.app.Api has no void since33() on API 21 and 31 to 32",
        "error p.C: android.app.Api has no void minor() on API 36",
        "error p.D: android.app.Api has no void extended() on API 30 with extension 2",
        "error p.E: android.app.Api has no void gone() on API 29 to 36.1",
        "error p.F: android.app.Api has no void since33() on API 26 to 32",
    ];
    assert_eq!(folder.messages(&arguments), expected);
    let report = folder.run(&format!("check --format json {arguments}")).json();
    assert_eq!(report["findings"][0]["api_levels"], json!(["22", "23", "24", "25"]));
    let text = folder.run(&format!("check {arguments}")).stdout;
    assert!(text.contains("Android API 21 to 36.1 (--api all)"), "{text}");
}

#[test]
fn what_an_old_device_never_enters_is_no_error() {
    let folder = Folder::with_two_platforms();
    let calls_super = Code::new(1).invoke(InvokeSuper, &[0], Ref::method(ACTIVITY, "onNew", "()V"));
    let home = component("p/Home", ACTIVITY, (API, "old"));
    let classes = [
        home.method(AccessFlags::PUBLIC, "onNew", "()V", calls_super.op(ReturnVoid, 0)),
        component("p/Factory", "android/app/AppComponentFactory", (API, "since33")),
        component("p/Switch", "android/app/Tile", (API, "old")),
    ];
    let application = "application appComponentFactory=.Factory\n  activity name=.Home";
    folder.app(&format!("{application}\n  service name=.Switch"), classes);
    assert_eq!(folder.messages(&format!("app.apk {OLDEST}")), [""; 0]);
    assert_eq!(
        folder.messages(&format!("app.apk --api all {NEWEST}")),
        ["error p.Factory: android.app.Api has no void since33() on API 28 to 32"]
    );
}

#[test]
fn a_class_needs_its_supertype_wherever_the_app_uses_it() {
    let folder = Folder::with_two_platforms();
    let returns = Code::new(0).op(ReturnVoid, 0);
    let tile = Class::new("p/Switch").extends("android/app/Tile");
    let classes = [
        component("p/Home", ACTIVITY, ("p/Switch", "go")),
        tile.method(PUBLIC_STATIC, "go", "()V", returns),
    ];
    folder.app("application\n  activity name=.Home", classes);
    assert_eq!(
        folder.messages(&format!("app.apk --api all {NEWEST}")),
        ["error p.Switch: the supertype android.app.Tile is not found on API 21 to 23"]
    );
}

#[test]
fn what_no_level_has_is_taken_for_a_hidden_api() {
    let folder = Folder::with_two_platforms();
    let severity = |called, options: &str| {
        folder.app("application\n  activity name=.Home", [component("p/Home", ACTIVITY, called)]);
        folder.messages(&format!("app.apk {options}")).concat().replace(" p.Home", "")
    };
    for hidden in [(API, "secret"), ("android/os/ServiceManager", "go")] {
        assert!(severity(hidden, OLDEST).starts_with("warning"));
        assert!(severity(hidden, &format!("--api all {NEWEST}")).starts_with("warning"));
        assert!(severity(hidden, NEWEST).starts_with("error"));
    }
    assert!(severity((API, "since26"), OLDEST).starts_with("error"));
    assert!(severity(("com/android/volley/Queue", "go"), OLDEST).starts_with("error"));
}

#[test]
fn an_app_gets_the_libraries_that_it_asks_for() {
    let folder = Folder::with_two_platforms();
    let optional = "sdk/platforms/android-36.1/optional";
    folder.jar(&format!("{optional}/stubs.jar"), [("car/Api", &library("car/Api", &["go"]))]);
    folder
        .write(&format!("{optional}/optional.json"), r#"[{"name": "a.car", "jar": "stubs.jar"}]"#);
    let errors = |library: &str, called| {
        let application =
            format!("application\n  activity name=.Home\n  uses-library name={library}");
        folder.app(&application, [component("p/Home", ACTIVITY, called)]);
        folder.errors(&format!("app.apk {NEWEST}"))
    };
    assert_eq!(errors("a.car", ("car/Api", "go")), [""; 0]);
    assert_eq!(errors("a.car", ("car/Api", "stop")), ["missing-method p.Home"]);
    assert_eq!(errors("com.maps", ("car/Api", "go")), ["missing-class p.Home"]);
    assert_eq!(errors("com.maps", ("com/maps/View", "go")), [""; 0]);

    folder.write(&format!("{optional}/optional.json"), "[{");
    let text = folder.run(&format!("check app.apk {NEWEST}")).stdout;
    assert!(text.contains("optional.json: EOF while parsing"), "{text}");
}

#[test]
fn every_level_is_suggested_where_the_sdk_has_the_data() {
    let folder = Folder::with_two_platforms();
    folder.app("application", [Class::new("p/Any")]);
    let suggests = |options: &str| {
        folder.run(&format!("check app.apk {options}")).stdout.contains("--api all checks every")
    };
    assert!(suggests(NEWEST) && suggests(OLDEST));
    assert!(!suggests(&format!("--api all {NEWEST}")));
    folder.remove("sdk/platforms/android-36.1/data/api-versions.xml");
    assert!(!suggests(NEWEST));
}

#[test]
fn a_history_that_is_absent_or_damaged_is_named_with_the_cause() {
    let folder = Folder::with_two_platforms();
    folder.app("application", [Class::new("p/Any")]);
    let (file, check) = (
        "sdk/platforms/android-36.1/data/api-versions.xml",
        format!("check app.apk --api all {NEWEST}"),
    );
    for (text, cause) in [
        (&HISTORY[..200], "api-versions.xml: "),
        ("<html/>", "api-versions.xml: its root is <html>"),
        ("<api/>", "api-versions.xml: it lists no class"),
        ("<api>\n<class/></api>", "api-versions.xml: line 2: <class> has no name"),
        ("<api><class name='a' since='x'/></api>", "since=\"x\" names no level"),
        (&"<api>".repeat(100_000), "api-versions.xml: its elements nest deeper"),
    ] {
        folder.write(file, text);
        assert_refused(&folder, &check, &[cause]);
    }
    folder.remove(file);
    assert_refused(&folder, &check, &["--api all needs", "api-versions.xml"]);
    assert_refused(&folder, "check app.apk --api every", &["no level such as 30"]);
}

#[test]
fn a_level_without_a_platform_is_judged_by_the_history() {
    let folder = Folder::with_two_platforms();
    folder.aar(&[
        ("A", "public void f() { since26(); }"),
        ("B", "public void f() { if (SDK_INT >= 26) since26(); }"),
        ("C", "public void f() { gone(); }"),
        ("D", "public void f() { if (SDK_INT >= 36) minor(); }"),
    ]);
    let errors = |level: &str| folder.errors(&format!("lib.aar --api {level} {NEWEST}"));
    assert_eq!(errors("25"), ["missing-method p.A"]);
    assert_eq!(errors("26"), NO_ERRORS);
    assert_eq!(errors("29"), ["missing-method p.C"]);
    assert_eq!(errors("36"), ["missing-method p.C", "missing-method p.D"]);

    let diff = folder.run(&format!("diff 26 25 lib.aar {NEWEST}"));
    assert!(diff.status == 1 && diff.stdout.contains("uses what API 25 lacks"), "{}", diff.stdout);
    assert!(!diff.stdout.contains("Not checked"));
}

#[test]
fn the_last_line_says_if_nothing_tells_what_a_level_has() {
    let folder = Folder::with_two_platforms();
    folder.app(
        "application\n  activity name=.Home",
        [component("p/Home", ACTIVITY, (API, "since26"))],
    );
    folder.write("sdk/platforms/android-36.1/data/api-versions.xml", "<html/>");
    for command in ["check --api 25", "diff 36 25"] {
        let output = folder.run(&format!("{command} app.apk {NEWEST}")).stdout;
        let last = output.lines().last().unwrap();
        assert!(last.starts_with("Not checked: whether API 25 has"), "{output}");
        assert!(output.contains("its root is <html>"), "{output}");
    }
}

#[test]
fn an_sdk_that_is_older_than_the_dex_version_is_named() {
    let folder = Folder::with_two_platforms();
    folder.write("app.dex", DexWriter::new(38).class(Class::new("p/Any")).finish());
    for level in ["", "--api all"] {
        let words = ["needs API 26", "too old", "install platforms;android-26"];
        assert_refused(&folder, &format!("check app.dex {level} {OLDEST}"), &words);
    }
}

#[test]
fn a_crash_in_an_inherited_method_is_explained_by_the_level() {
    let folder = Folder::with_two_platforms();
    let call = Ref::method("p/Home", "onNew", "()V");
    let code = Code::new(1).invoke(parentage_dex::Opcode::InvokeVirtual, &[0], call);
    let home = component("p/Home", ACTIVITY, (API, "old"));
    let home = home.method(AccessFlags::PUBLIC, "show", "()V", code.op(ReturnVoid, 0));
    folder.app("application\n  activity name=.Home", [home]);
    folder.write(
        "log",
        "java.lang.NoSuchMethodError: No virtual method onNew()V in class Lp/Home; or its super classes
            at p.Home.show(Home.java:7)",
    );
    let explain = |inputs: &str| {
        let answer = folder.run(&format!("explain log --format json {inputs}")).json();
        let [verdict, next, remark] = ["verdict", "next", "remark"]
            .map(|it| answer["explanations"][0][it].as_str().unwrap_or_default().to_owned());
        assert!(next.contains("SDK_INT") && !next.contains("mvn"), "{next}");
        (verdict, remark)
    };
    assert_eq!(explain("").0, "unchecked");
    assert_eq!(explain(&format!("app.apk --api all {NEWEST}")).0, "confirmed");
    assert_eq!(
        explain(&format!("app.apk {NEWEST}")).1,
        "android.app.Base has it on Android API 36.1, \
         so the device is of another API level; --api all checks every level"
    );
}
