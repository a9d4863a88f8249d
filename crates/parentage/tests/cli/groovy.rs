//! Groovy's calls by name, in the two forms that it compiles them to. The classes of its runtime
//! are stand-ins.

use parentage_classfile::ReferenceKind;

use super::*;

const SOURCES: [(&str, &str); 4] = [
    ("Gone.java", "public class Gone { public static void a() {} }"),
    (
        "Tool.java",
        "public class Tool { public static void used() { Gone.a(); } public static void idle() {} }",
    ),
    (
        "CallSite.java",
        "package org.codehaus.groovy.runtime.callsite;
        public interface CallSite { Object call(Object receiver); }",
    ),
    (
        "IndyInterface.java",
        "package org.codehaus.groovy.vmplugin.v8; import java.lang.invoke.*;
        public class IndyInterface {
            public static CallSite bootstrap(MethodHandles.Lookup l, String kind, MethodType t, String name, int flags) { return null; }
        }",
    ),
];

fn without_gone(main: Option<&str>) -> Folder {
    let folder = Folder::new();
    let mut sources = SOURCES.to_vec();
    sources.extend(main.map(|it| ("Main.java", it)));
    folder.javac("app", "", &sources);
    folder.remove("app/Gone.class");
    folder
}

#[test]
fn an_array_of_call_sites_is_followed_by_name() {
    let errors = |site: usize| {
        let main = format!(
            r#"import org.codehaus.groovy.runtime.callsite.CallSite;
            public class Main {{
                static void $createCallSiteArray_1(String[] names) {{ names[0] = "idle"; names[1] = "used"; }}
                static CallSite[] $getCallSiteArray() {{ return null; }}
                public static void main(String[] a) {{ $getCallSiteArray()[{site}].call(Tool.class); }}
            }}"#
        );
        without_gone(Some(&main)).errors("--main Main app")
    };
    assert_eq!(errors(0), NO_ERRORS);
    assert_eq!(errors(1), ["missing-class Tool"]);
}

#[test]
fn an_invokedynamic_is_followed_by_name() {
    let folder = without_gone(None);
    let errors = |called: &str| {
        let main = main_class("Main", |pool, body| {
            let bootstrap = pool.method_ref(
                "org/codehaus/groovy/vmplugin/v8/IndyInterface",
                "bootstrap",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;I)Ljava/lang/invoke/CallSite;",
            );
            let handle = pool.method_handle(ReferenceKind::InvokeStatic, bootstrap);
            let bootstrap = pool.bootstrap_method(handle, &[pool.string(called), pool.integer(0)]);
            let site = pool.invoke_dynamic(bootstrap, "invoke", "(Ljava/lang/Class;)V");
            body.op_u16(Opcode::LdcW, pool.class("Tool"))
                .op_u16(Opcode::Invokedynamic, site)
                .bytes([0, 0])
        });
        folder.write("app/Main.class", main.finish());
        folder.errors("--main Main app")
    };
    assert_eq!(errors("idle"), NO_ERRORS);
    assert_eq!(errors("used"), ["missing-class Tool"]);
}
