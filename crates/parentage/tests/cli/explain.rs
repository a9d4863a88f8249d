use super::*;

const TRACE: &str = "\
Exception in thread \"main\" java.lang.NoSuchMethodError: 'void lib.Api.c()'
\tat Main.main(Main.java:3)
";

fn explain(folder: &Folder, log: &str, inputs: &str) -> [String; 3] {
    folder.write("log", log);
    let answer = folder.run(&format!("explain --format json log {inputs}")).json();
    ["verdict", "cause", "remark"]
        .map(|it| answer["explanations"][0][it].as_str().unwrap_or_default().to_owned())
}

#[test]
fn a_trace_leads_to_the_jar_that_hides_another() {
    let folder = hidden_library();
    let expected = format!(
        "\
line 1: NoSuchMethodError: 'void lib.Api.c()'
    at         Main.main (Main.java:3) in app.jar
error: old-1.0.jar hides new-2.0.jar
  NoSuchMethodError: lib.Api has no void c()
    at         Main.main in app.jar
    loaded     old-1.0.jar   lacks it
    hidden     new-2.0.jar   has it
    reached by Main.main
  fix: put new-2.0.jar before old-1.0.jar
  confirmed by the inputs

1 fault in the log, 1 confirmed. JDK {} (JAVA_HOME).
",
        JDK.release
    );
    folder.write("log", TRACE);
    let output = folder.run("explain log app.jar old-1.0.jar new-2.0.jar");
    assert_eq!((output.status, output.stdout), (0, expected));
    for saved in as_saved(TRACE) {
        folder.write("log", saved);
        assert!(folder.run("explain log -cp app.jar:old-1.0.jar").stdout.contains("1 confirmed"));
    }
}

#[test]
fn a_healthy_class_path_does_not_confirm() {
    let [verdict, _, remark] = explain(&hidden_library(), TRACE, "app.jar new-2.0.jar");
    assert_eq!(verdict, "unconfirmed");
    assert!(remark.starts_with("the copy in new-2.0.jar has it"), "{remark}");
}

#[test]
fn another_fault_of_the_same_class_does_not_confirm() {
    let log = TRACE.replace("Api.c", "Api.a");
    assert_eq!(explain(&hidden_library(), &log, "app.jar old-1.0.jar")[0], "unconfirmed");
}

#[test]
fn copies_answer_where_the_caller_is_not_among_the_inputs() {
    let [verdict, cause, remark] = explain(&hidden_library(), TRACE, "old-1.0.jar new-2.0.jar");
    assert_eq!([verdict, cause], ["likely", "old-1.0.jar hides new-2.0.jar"]);
    assert!(remark.starts_with("Main is not among the inputs"), "{remark}");
}

#[test]
fn a_class_that_only_reflection_names_is_looked_for() {
    let log = "java.lang.ClassNotFoundException: db.Driver\n\tat Main.main(Main.java:3)";
    assert_eq!(
        explain(&hidden_library(), log, "app.jar"),
        ["confirmed", "no input supplies db.Driver", ""]
    );
}

#[test]
fn a_cast_to_the_same_name_needs_two_loaders_that_define_it() {
    let (folder, log) =
        (hidden_library(), "java.lang.ClassCastException: lib.Api cannot be cast to lib.Api");
    folder.write("loaders.toml", PLUGIN_LOADERS);
    let [verdict, cause, _] = explain(&folder, log, "--loaders loaders.toml");
    assert!(
        verdict == "confirmed" && cause.contains("host") && cause.contains("plugin"),
        "{cause}"
    );
    folder.write("loaders.toml", PLUGIN_LOADERS.replace("child-first", "parent-first"));
    assert_eq!(explain(&folder, log, "--loaders loaders.toml")[0], "unconfirmed");
}

#[test]
fn with_no_inputs_the_log_speaks_alone_and_stays_text() {
    let folder = Folder::new();
    folder.write("log", TRACE.replace("Api", "A\u{1b}\u{7}pi"));
    let output = folder.run("explain log").stdout;
    assert!(
        output.contains(r"cause: the lib.A\u{1b}\u{7}pi that was loaded has no c()"),
        "{output}"
    );
}

#[test]
fn what_is_no_log_is_refused_and_a_quiet_log_exits_1() {
    let folder = hidden_library();
    folder.write("log", "java.lang.IllegalStateException: no\n\tat Main.main(Main.java:3)\n");
    assert_eq!(folder.run("explain log").status, 1);
    let swapped = folder.run("explain app.jar");
    assert_eq!(
        (swapped.status, &*swapped.stderr),
        (2, "error: app.jar: a jar or a zip, not a log; the log comes first\n")
    );
    assert!(folder.run("explain absent.log").stderr.starts_with("error: absent.log: "));
}

const INLINING_MAPPING: &str = "\
shop.Basket -> shop.a:
    0:4:int shop.Prices.of(int):21:21 -> a
    0:4:int total():7 -> a
    5:9:int total():8:8 -> a
shop.Tax -> shop.b:
";

#[test]
fn a_mapping_alone_retraces_inlined_frames_by_their_offsets() {
    let folder = Folder::new();
    let log = "java.lang.NoClassDefFoundError: Failed resolution of: Lshop/b;
        at shop.a.a(Unknown Source:3)
        at android.app.Activity.performCreate(Activity.java:9)";
    folder.write("crash.log", log);
    for line_end in ["\n", "\r\n", "\r"] {
        folder.write("mapping.txt", INLINING_MAPPING.replace('\n', line_end));
        let answer = folder.run("explain crash.log --mapping mapping.txt --format json").json();
        let explanation = &answer["explanations"][0];
        assert_eq!(explanation["class"], "shop.Tax");
        assert_eq!(
            explanation["retraced"],
            serde_json::json!([
                { "class": "shop.Prices", "method": "of", "file": "Prices.java", "line": 21 },
                { "class": "shop.Basket", "method": "total", "file": "Basket.java", "line": 7 },
                { "class": "android.app.Activity", "method": "performCreate", "file": "Activity.java", "line": 9 },
            ])
        );
        assert_eq!(explanation["at"], explanation["retraced"][0]);
    }
    folder.write("mapping.txt", "# compiler: R8\n");
    let refused = folder.run("explain crash.log --mapping mapping.txt");
    assert!(refused.status == 2 && refused.stderr.contains("mapping.txt:1: it maps no class"));
}

#[test]
fn only_the_finding_in_the_trace_is_cited() {
    let folder = Folder::new();
    let unused = crate::caller("Unused", "lib/Api", &["go"]);
    folder.jar("app.jar", [("Main", &crate::library("Main", &[])), ("Unused", &unused)]);
    let explain = |frame: &str, format: &str| {
        folder.write(
            "a.log",
            format!("java.lang.NoClassDefFoundError: lib/Api\n\tat {frame}(A.java:1)"),
        );
        folder.run(&format!("explain a.log app.jar --entry Main --format {format}"))
    };
    let other = explain("Main.load", "json").json();
    assert_eq!(other["explanations"][0]["verdict"], "confirmed");
    assert!(other["explanations"][0]["finding"].is_null());
    assert_eq!(other["explanations"][0]["at"]["source"], "app.jar");
    assert!(explain("Unused.main", "text").stdout.contains("error: no input supplies lib"));
}

#[test]
fn a_crash_that_the_entry_points_miss_is_an_error_with_a_fix_that_works() {
    let folder = hidden_library();
    folder.jar("first.jar", [("First", &library("First", &[]))]);
    folder.write("log", TRACE);
    let finding = |inputs: &str| {
        let answer = folder.run(&format!("explain log --format json first.jar app.jar {inputs}"));
        answer.json()["explanations"][0]["finding"].clone()
    };
    let hidden = finding("old-1.0.jar new-2.0.jar");
    assert_eq!(hidden["severity"], "error");
    assert_eq!(hidden["fix"], "put new-2.0.jar before old-1.0.jar");

    // This one has the method in the log, and lacks another that the same code calls.
    folder.jar("new-3.0.jar", [("lib/Api", &library("lib/Api", &["b", "c"]))]);
    assert!(finding("old-1.0.jar new-3.0.jar")["fix"].is_null());
}

#[test]
fn an_error_that_is_only_logged_stays_a_note() {
    let folder = Folder::new();
    let main = "public class Main { public static void main(String[] args) { \
        try { Api.go(); } catch (NoClassDefFoundError e) { e.printStackTrace(); } } } \
        class Api { static void go() {} } class Unused { void f() { Api.go(); } } \
        class Probe { void f() { try { Api.go(); } catch (NoClassDefFoundError e) {} } }";
    folder.javac("app", "", &[("Main.java", main)]);
    folder.remove("app/Api.class");
    for log in [
        "java.lang.NoClassDefFoundError: Api\n\tat Main.main(Main.java:1)",
        "java.lang.NoClassDefFoundError: Api\n\tat Probe.f(Main.java:1)",
        "Rejecting re-init on previously-failed class java.lang.Class<Unused>: \
         java.lang.NoClassDefFoundError: Failed resolution of: LApi;\n\tat Unused.f(Main.java:1)",
    ] {
        folder.write("log", log);
        let answer = folder.run("explain log app --main Main --format json").json();
        assert_eq!(answer["explanations"][0]["finding"]["severity"], "note", "{log}");
    }
}

#[test]
fn an_absent_class_is_found_under_its_other_name() {
    let folder = Folder::new();
    let names = ["jakarta/shop/Filter", "shaded/parse/Token", "a/Outer$Inner"];
    folder.jar("app.jar", names.into_iter().zip(&names.map(|it| crate::library(it, &[]))));
    for (absent, step) in [
        ("javax.shop.Filter", "app.jar has it as jakarta.shop.Filter"),
        ("parse.Token", "app.jar has it as shaded.parse.Token"),
        ("a.Outer.Inner", "name it a.Outer$Inner"),
    ] {
        folder.write("a.log", format!("java.lang.ClassNotFoundException: {absent}"));
        let output = folder.run("explain a.log app.jar");
        assert!(output.stdout.contains(&format!("next: {step}")), "{}", output.stdout);
    }
}

#[test]
fn a_log_with_nothing_in_it_lists_what_was_looked_for() {
    let folder = Folder::new();
    folder
        .write("a.log", "java.lang.NoSuchMethodError: No such DSL method 'lint' found among steps");
    let output = folder.run("explain a.log");
    assert!(output.status == 1 && output.stdout.contains("\n  native libraries and methods\n"));
}
