//! Archives that hold their own class path, and what jars declare optional.

use super::*;

fn api(methods: &[&str]) -> Vec<u8> {
    JarBuilder::new().file("lib/Api.class", library("lib/Api", methods).finish()).to_bytes()
}

const BOOT: &str = "Main-Class: org.springframework.boot.loader.JarLauncher\nStart-Class: Main\n";

#[test]
fn a_spring_boot_jar_is_searched_in_its_own_order_or_that_of_its_index() {
    let folder = Folder::new();
    let files = [
        ("META-INF/MANIFEST.MF", BOOT.into()),
        ("BOOT-INF/classes/Main.class", caller("Main", "lib/Api", &["b"]).finish()),
        ("BOOT-INF/lib/z-old.jar", api(&["a"])),
        ("BOOT-INF/lib/a-new.jar", api(&["a", "b"])),
    ];
    let jar = files.iter().fold(JarBuilder::new(), |jar, (name, bytes)| jar.file(name, bytes));
    folder.write("app.jar", jar.stored().to_bytes());
    assert_eq!(folder.errors("app.jar"), ["missing-method Main"]);
    assert!(folder.run("check app.jar").stdout.contains("app.jar!/BOOT-INF/lib/z-old.jar"));

    files.iter().for_each(|(name, bytes)| folder.write(&format!("app/{name}"), bytes));
    assert_eq!(folder.errors("app"), NO_ERRORS);
    folder.write("app/BOOT-INF/classpath.idx", "- \"BOOT-INF/lib/z-old.jar\"\r\n- \"a-new.jar\"");
    assert_eq!(folder.errors("app"), ["missing-method Main"]);
}

#[test]
fn a_war_comes_before_its_container_except_for_the_servlet_api() {
    let folder = Folder::new();
    let (own, servlet) = ("lib/Api", "jakarta/servlet/Api");
    folder.jar(
        "tomcat/lib/catalina.jar",
        [(own, &library(own, &[])), (servlet, &library(servlet, &[]))],
    );
    let war = JarBuilder::new()
        .file("WEB-INF/classes/A.class", caller("A", own, &["a"]).finish())
        .file("WEB-INF/classes/B.class", caller("B", servlet, &["a"]).finish())
        .file("WEB-INF/classes/jakarta/servlet/Api.class", library(servlet, &["a"]).finish())
        .file("WEB-INF/lib/api.jar", api(&["a"]));
    folder.write("shop.war", war.to_bytes());
    assert_eq!(folder.errors("shop.war --tomcat tomcat"), ["missing-method B"]);
    assert_eq!(folder.errors("shop.war --provided tomcat/lib/*"), ["missing-method B"]);
    assert!(folder.run("check shop.war").stdout.contains("pass --tomcat DIR"));
    assert!(folder.run("check shop.war --tomcat .").stderr.contains("is not Tomcat's home"));
}

#[test]
fn web_xml_names_entry_points() {
    let folder = Folder::new();
    let jar = JarBuilder::new().file("Lib.class", caller("Lib", "gone/Api", &["a"]).finish());
    folder.write("web/WEB-INF/lib/lib.jar", jar.to_bytes());
    assert_eq!(folder.errors("web"), NO_ERRORS);
    let classes = "<servlet-class>\r\n Lib </servlet-class><filter-class>Gone</filter-class>";
    folder.write("web/WEB-INF/web.xml", format!("\u{FEFF}<web-app xmlns='x'>{classes}</web-app>"));
    assert_eq!(folder.errors("web"), ["missing-class Gone", "missing-class Lib"]);
}

#[test]
fn an_aar_is_its_jars_and_a_damaged_one_is_named() {
    let folder = Folder::new();
    let classes = JarBuilder::new()
        .file("A.class", caller("A", "lib/Api", &["b"]).finish())
        .file("B.class", caller("B", "android/os/Build", &["b"]).finish());
    let aar = JarBuilder::new().file("classes.jar", classes.to_bytes());
    folder.write("a.aar", aar.clone().file("libs/api.jar", api(&["a"])).to_bytes());
    assert_eq!(folder.errors("a.aar"), ["missing-method A"]);
    folder.write("b.aar", aar.file("libs/api.jar", "text").to_bytes());
    let output = folder.run("check b.aar");
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("b.aar!/libs/api.jar: not a jar"), "{}", output.stderr);
}

#[test]
fn a_class_path_file_is_read_as_people_save_it() {
    let folder = hidden_library();
    folder.write("lib/api.jar", api(&["a"]));
    for text in [
        "app.jar:lib/api.jar",
        "\u{FEFF}app.jar;lib\\api.jar\r\n",
        "# runtime\r\n\r\n app.jar \r\nlib/api.jar\r\n",
        "classpath=app.jar:lib/api.jar\n",
    ] {
        folder.write("cp.txt", text);
        assert_eq!(folder.errors("--class-path-file cp.txt"), ["missing-method Main"; 2], "{text}");
    }
    folder.write("cp.txt", "app.jar\r\nC:\\m2\\a.jar");
    let stderr = folder.run("check --class-path-file cp.txt").stderr;
    assert!(stderr.contains("cp.txt:2: C:") && stderr.contains("no such file"), "{stderr}");
}

#[test]
fn a_library_may_declare_an_absent_class_optional() {
    let pom = |optional| {
        let dependency =
            "<groupId>org.paint</groupId><artifactId>paint</artifactId><version>${v}</version>";
        format!(
            "<project><properties><v>2</v></properties><dependencies><dependency>{dependency}<optional>{optional}</optional></dependency></dependencies></project>"
        )
    };
    let imports = |clause| format!("Import-Package: a;version=\"[1,2)\",org.paint{clause}\n");
    for (file, text, status, words) in [
        ("META-INF/maven/g/lib/pom.xml", pom(true), 0, "the POM makes it optional"),
        ("META-INF/maven/g/lib/pom.xml", pom(false), 1, "the POM asks for org.paint:paint:2"),
        ("META-INF/MANIFEST.MF", imports(";resolution:=optional"), 0, "Import-Package makes"),
        ("META-INF/MANIFEST.MF", imports(""), 1, "org.paint.Red is not found"),
        ("META-INF/proguard/a.pro", "-dontwarn org.**".into(), 0, "-dontwarn makes"),
        ("META-INF/proguard/a.pro", "-dontwarn org.*".into(), 0, "nothing shows that the library"),
    ] {
        let folder = Folder::new();
        folder.jar("app.jar", [("Main", &caller("Main", "Lib", &["a"]))]);
        let mut class = ClassWriter::new("Lib");
        let call = class.method_ref("org/paint/Red", "a", "()V");
        // The call is behind a choice that cannot be decided.
        let test = class.method_ref("java/lang/Thread", "interrupted", "()Z");
        let code = Body::new(1, 0).op_u16(Opcode::Invokestatic, test).branch(Opcode::Ifeq, 9);
        let code = code.op_u16(Opcode::Invokestatic, call).op(Opcode::Return);
        class.version(49).method(PUBLIC_STATIC, "a", "()V").code(code);
        folder.write(
            "lib.jar",
            JarBuilder::new().file("Lib.class", class.finish()).file(file, &text).to_bytes(),
        );
        let output = folder.run("check --all app.jar lib.jar");
        assert!(
            output.status == status && output.stdout.contains(words),
            "{text}: {}",
            output.stdout
        );
    }
}
