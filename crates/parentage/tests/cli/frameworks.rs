//! Code that only a framework or the JDK calls, and guards that libraries build for themselves.

use super::*;

const GONE: (&str, &str) = ("Gone.java", "public class Gone { public static void a() {} }");

/// A folder whose `Main` runs `body`, with these other sources, and without `Gone`.
fn program(body: &str, others: &[(&str, &str)]) -> Folder {
    let (folder, main) = (
        Folder::new(),
        format!(
            "public class Main {{ public static void main(String[] a) throws Exception {{ {body} }} }}"
        ),
    );
    folder.javac("app", "", &[&[("Main.java", &*main), GONE], others].concat());
    folder.remove("app/Gone.class");
    folder
}

#[test]
fn an_indexed_component_is_made_when_its_role_is_called() {
    let roles = "interface Role { void go(); } class Impl implements Role { public void go() { Gone.a(); } }";
    let folder = program("((Role) null).go();", &[("Role.java", roles)]);
    assert_eq!(folder.errors("--main Main app"), NO_ERRORS);
    folder.write("app/META-INF/sisu/javax.inject.Named", "Impl\r\n");
    assert_eq!(folder.errors("--main Main app"), ["missing-class Impl"]);
}

#[test]
fn spring_makes_listed_classes_whose_conditions_hold() {
    let condition = "package org.springframework.x; import java.lang.annotation.*;
        @Retention(RetentionPolicy.RUNTIME) public @interface ConditionalOnClass { Class<?> value(); }";
    let classes = "import org.springframework.x.*; interface Key {}
        @ConditionalOnClass(Key.class) class On { On() { Gone.a(); } }
        @ConditionalOnClass(Gone.class) class Off { Off() { Gone.a(); } }";
    let folder = program(
        "Key.class.getName();",
        &[("ConditionalOnClass.java", condition), ("Key.java", classes)],
    );
    folder.write("app/META-INF/spring.factories", "Key=Off,\\\n  On\n");
    assert_eq!(folder.errors("--main Main app"), ["missing-class On"]);
}

#[test]
fn the_jdk_loads_providers_for_its_factories() {
    let folder = program("javax.xml.parsers.SAXParserFactory.newInstance();", &[]);
    folder.write("app/META-INF/services/javax.xml.parsers.SAXParserFactory", "Gone\n");
    assert_eq!(folder.errors("--main Main app"), ["broken-service Gone"]);
}

#[test]
fn a_lambda_lacks_a_method_that_its_interface_gained() {
    let old = (
        "Task.java",
        "interface Task { void go(); default void stop() {} boolean equals(Object o); }",
    );
    let folder = program("Task task = () -> {}; task.stop();", &[old]);
    assert_eq!(folder.errors("--main Main app"), NO_ERRORS);
    folder.javac("app", "", &[("Task.java", "interface Task { void go(); void stop(); }")]);
    assert_eq!(folder.errors("--main Main app"), ["missing-implementation Main"]);
    assert!(folder.tool("java", "-cp app Main").stderr.contains("AbstractMethodError"));
}

#[test]
fn guards_that_libraries_write_are_followed() {
    let helpers = r#"class Util {
        static Class<?> type(String name) throws ClassNotFoundException {
            Object known = System.getProperties().get(name);
            return known != null ? (Class<?>) known : Class.forName(name);
        }
        static boolean has(String name) { try { type(name); return true; } catch (Throwable e) { return false; } }
        static void safely(Runnable task) { try { task.run(); } catch (Throwable e) { } }
    }
    class Task implements Runnable { public void run() { Gone.a(); } }
    class Default { Default() { Gone.a(); } }"#;
    let body = r#"if (Util.has("Gone")) Gone.a(); Util.safely(new Task()); System.out.println("Default");"#;
    let folder = program(body, &[("Util.java", helpers)]);
    assert_eq!(folder.tool("java", "-cp app Main").status, 0);
    assert_eq!(folder.errors("--main Main app"), NO_ERRORS);

    let errors = |body| program(body, &[("Util.java", helpers)]).errors("--main Main app");
    assert_eq!(
        errors(r#"if (Util.has("Task")) Gone.a(); new Task().run();"#),
        ["missing-class Main", "missing-class Task"]
    );
    assert_eq!(errors(r#"Util.type("Default").newInstance();"#), ["missing-class Default"]);
}

#[test]
fn image_readers_and_drivers_are_made_by_the_jdk() {
    let folder = program("javax.imageio.ImageIO.getReaderFormatNames();", &[]);
    folder.write("app/META-INF/services/javax.imageio.spi.ImageReaderSpi", "Gone\n");
    assert_eq!(folder.errors("--main Main app"), ["broken-service Gone"]);
    assert!(folder.tool("java", "-cp app Main").stderr.contains("ServiceConfigurationError"));

    let driver = "import java.sql.*; public class Db implements Driver {
        static { try { DriverManager.registerDriver(new Db()); } catch (SQLException e) { } }
        public Connection connect(String url, java.util.Properties info) { Gone.a(); return null; }
        public boolean acceptsURL(String url) { return true; }
        public DriverPropertyInfo[] getPropertyInfo(String url, java.util.Properties info) { return null; }
        public int getMajorVersion() { return 1; }
        public int getMinorVersion() { return 0; }
        public boolean jdbcCompliant() { return false; }
        public java.util.logging.Logger getParentLogger() { return null; }
    }";
    let folder =
        program(r#"java.sql.DriverManager.getConnection("jdbc:db");"#, &[("Db.java", driver)]);
    assert_eq!(folder.errors("--main Main app"), NO_ERRORS);
    folder.write("app/META-INF/services/java.sql.Driver", "Db\n");
    assert_eq!(folder.errors("--main Main app"), ["missing-class Db"]);
    assert!(folder.tool("java", "-cp app Main").stderr.contains("NoClassDefFoundError: Gone"));
}

#[test]
fn a_native_library_belongs_to_one_loader() {
    let dial = r#"public class Dial { static { System.loadLibrary("volume"); } }"#;
    let folder = Folder::new();
    folder.javac("dial", "", &[("Dial.java", dial)]);
    let findings = |loaders: &[&str]| {
        let loader = |name| format!("[[loader]]\nname = \"{name}\"\npath = [\"dial\"]\n");
        folder.write("loaders.toml", loaders.iter().map(loader).collect::<String>());
        folder.run("check --format json --loaders loaders.toml").findings()
    };
    assert_eq!(findings(&["mixer"]), [""; 0]);
    assert_eq!(findings(&["mixer", "player"]), ["warning shared-native-library Dial"]);
}
