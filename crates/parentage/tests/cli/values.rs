//! The limits on following values. The scenarios under `values` have the rest.

use parentage_base::limits::MAX_METHODS_FOLLOWED;

use super::*;

/// `Start.main` runs more methods than values are followed through, and only then calls `Far.go`.
fn far_from_main(far: &str) -> Folder {
    const METHODS: usize = 1_000;
    let folder = Folder::new();
    let gone = ("Api.java", "public class Api { public static void gone() {} }");
    folder.javac("app", "", &[("Far.java", far), gone]);
    folder.write("app/Api.class", library("Api", &[]).finish());
    let names: Vec<_> = (0..METHODS).map(|it| format!("m{it}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let count = MAX_METHODS_FOLLOWED / METHODS + 2;
    for number in 0..count {
        let (own, next) = (format!("Step{number}"), format!("Step{}", number + 1));
        let next = if number + 1 == count { "Far" } else { &next };
        let mut class = library(&own, &names);
        let mut code = Body::new(0, 0);
        for (class_name, method) in names.iter().map(|&it| (&*own, it)).chain([(next, "go")]) {
            code = code.op_u16(Opcode::Invokestatic, class.method_ref(class_name, method, "()V"));
        }
        class.method(PUBLIC_STATIC, "go", "()V").code(code.op(Opcode::Return));
        folder.write(&format!("app/{own}.class"), class.finish());
    }
    folder.write("app/Start.class", caller("Start", "Step0", &["go"]).finish());
    folder
}

#[test]
fn a_probe_still_guards_far_from_the_entry_points() {
    let errors = |test: &str| {
        let far = format!(
            r#"public class Far {{
                public static void go() {{ if ({test}) use(); }}
                static void use() {{ Api.gone(); }}
            }}
            class Features {{
                static final boolean PAINT = has("color.Paint");
                static boolean hasPaint() {{ return PAINT; }}
                static boolean has(String name) {{
                    try {{ Class.forName(name); return true; }} catch (Throwable e) {{ return false; }}
                }}
            }}"#
        );
        far_from_main(&far).errors("--main Start app")
    };
    assert_eq!(errors("Features.hasPaint()"), NO_ERRORS);
    assert_eq!(errors("!Features.hasPaint()"), ["missing-method Far"]);
}

#[test]
fn a_method_that_is_too_large_to_follow_keeps_its_findings_and_is_named() {
    let mut class = ClassWriter::new("Main");
    let mut code = Body::new(1, 60_000);
    for _ in 0..500 {
        let next = code.pc() + 3;
        code = code.branch(Opcode::Goto, next);
    }
    let code =
        code.op_u16(Opcode::Invokestatic, class.method_ref("Gone", "a", "()V")).op(Opcode::Return);
    class.version(49).method(PUBLIC_STATIC, "main", "([Ljava/lang/String;)V").code(code);
    let folder = Folder::new();
    folder.jar("app.jar", [("Main", &class)]);
    assert_eq!(folder.errors("--main Main app.jar"), ["missing-class Main"]);
    let report = folder.run("check --main Main app.jar").stdout;
    assert!(report.contains("values could not be followed through Main.main"), "{report}");
}
