//! Newer APIs in code that the entry points do not reach: a warning, unless its callers guard it.

use parentage_base::limits::MAX_CAUSES_SURVEYED;

use super::android_levels::NEWEST;
use super::*;

const HELPER: &str = "static class New { static void f() { since26(); } }";

/// What is said of these classes beside an entry point that uses none of them.
fn unreached(classes: &[(&str, &str)]) -> Vec<String> {
    let folder = Folder::with_two_platforms();
    folder.aar(&[classes, &[("Start", "")]].concat());
    folder.messages(&format!("lib.aar --entry p.Start --api all {NEWEST}"))
}

fn warning(class: &str, levels: &str) -> String {
    format!("warning p.{class}: android.app.Api has no void since26() on API {levels}")
}

/// A class whose initializer needs API 26, and a method that uses it. A constructor that nothing
/// calls could initialize the class anywhere, so this one names its level.
fn initializer(fields: &str, uses: &str) -> String {
    format!(
        "static class New {{ {fields} static {{ since26(); }} \
         @androidx.annotation.RequiresApi(26) New() {{}} }} public void f() {{ {uses} }}"
    )
}

/// Methods `m0` to `m<length>`, each of which calls the next. The last calls the helper.
fn chain(length: usize) -> String {
    let mut methods = format!("{HELPER} static void m{length}() {{ New.f(); }}");
    for number in 0..length {
        methods += &format!("static void m{number}() {{ m{}(); }}", number + 1);
    }
    methods
}

#[test]
fn a_guard_is_found_behind_every_way_to_run_a_method() {
    let guarded = |code| format!("{HELPER} public void f() {{ if (SDK_INT >= 26) {code} }}");
    let messages = unreached(&[
        ("Call", &guarded("New.f();")),
        ("Chain", &format!("{} public void f() {{ if (SDK_INT >= 26) m0(); }}", chain(20))),
        (
            "Instance",
            "static class Old { void f() {} } static class New extends Old { void f() { since26(); } } \
             static final Old IMPL = SDK_INT >= 26 ? new New() : new Old(); \
             public void f() { IMPL.f(); }",
        ),
        (
            "Inherited",
            "static abstract class New { public void f() { since26(); } } interface Task { void f(); } \
             static class Made extends New implements Task {} public Task make() { return new Made(); } \
             public void f(Task task) { if (SDK_INT >= 26) task.f(); }",
        ),
        (
            "Callback",
            "static class New implements Runnable { public void run() { since26(); } } \
             public Runnable f() { return SDK_INT >= 26 ? new New() : null; }",
        ),
        ("Initializer", &initializer("static int count;", "if (SDK_INT >= 26) New.count++;")),
        (
            "Argument",
            &format!(
                "{HELPER} private static void g(boolean isNew) {{ if (isNew) New.f(); }} \
                 public void f() {{ g(SDK_INT >= 26); }}"
            ),
        ),
        ("Lambda", "public Runnable f() { return SDK_INT < 26 ? null : () -> since26(); }"),
    ]);
    assert_eq!(messages, [""; 0]);
}

#[test]
fn one_caller_with_too_weak_a_guard_is_a_warning() {
    let guarded = format!("{HELPER} public void f() {{ if (SDK_INT >= 26) New.f(); }}");
    let messages = unreached(&[
        ("A", &format!("{guarded} public void g() {{ New.f(); }}")),
        ("B", &format!("{guarded} public void g() {{ if (SDK_INT >= 24) New.f(); }}")),
        ("C", HELPER),
        ("D", &initializer("static int count;", "if (SDK_INT >= 23) New.count++;")),
    ]);
    let expected = [
        ("A$New", "21 to 25"),
        ("B$New", "24 to 25"),
        ("C$New", "21 to 25"),
        ("D$New", "23 to 25"),
    ];
    assert_eq!(messages, expected.map(|(class, levels)| warning(class, levels)));
}

#[test]
fn a_helper_that_reflects_is_a_caller_too() {
    let class = "public static class New { public New() { since26(); } } \
        static Object load(String name) throws Exception { return Class.forName(name).newInstance(); } \
        public void f() { if (SDK_INT >= 26) new New(); } \
        public void g() throws Exception { load(\"p.A$New\"); }";
    assert_eq!(unreached(&[("A", class)]), [warning("A$New", "21 to 25")]);
}

#[test]
fn many_other_uses_do_not_hide_a_guard() {
    let each = |count, code: &str| -> String {
        (0..count).map(|number: usize| code.replace('#', &number.to_string())).collect()
    };
    let uses = format!("if (SDK_INT >= 26) {{ {} }}", each(30, "New.f#++;"));
    let fields = initializer(&each(30, "static int f#;"), &uses);
    let calls = format!(
        "interface Task {{ void f(); }} static class New implements Task {{ public void f() {{ since26(); }} }} \
         static Task a() {{ return new New(); }} static Task b() {{ return a(); }} \
         static Task c() {{ return b(); }} public Task d() {{ return SDK_INT >= 26 ? c() : null; }} {}",
        each(MAX_CAUSES_SURVEYED - 1, "public void call#(Task task) { task.f(); }"),
    );
    assert_eq!(unreached(&[("Fields", &fields), ("Calls", &calls)]), [""; 0]);
}

#[test]
fn a_guard_beyond_the_limit_is_not_seen() {
    let chain = chain(MAX_CAUSES_SURVEYED);
    let far = format!("{chain} public void f() {{ if (SDK_INT >= 26) m0(); }}");
    assert_eq!(unreached(&[("Far", &far)]), [warning("Far$New", "21 to 25")]);
}

#[test]
fn methods_that_only_call_each_other_guard_their_helpers() {
    // The helper's class comes before its callers' in the alphabet.
    let folder = Folder::with_two_platforms();
    folder.aar(&[
        ("A", HELPER),
        (
            "B",
            "public static void f() { if (SDK_INT >= 26) A.New.f(); g(); } \
             public static void g() { f(); }",
        ),
    ]);
    assert_eq!(folder.messages(&format!("lib.aar --api all {NEWEST}")), [""; 0]);
}
