//! Launch lines, which are read as `java` reads them. HotSpot runs each too, and must agree.

use std::process::Command;

use super::*;

/// Runs `parentage` with some environment variables.
pub(super) fn run_with(folder: &Folder, variables: &[(&str, &str)], arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_parentage"));
    command.args(arguments.split_whitespace()).envs(variables.iter().copied());
    support::output_of(&mut command, folder.0.path(), &JDK)
}

/// The `kind class` of each error, of which there must be one just if HotSpot fails.
#[track_caller]
fn errors(folder: &Folder, line: &str) -> Vec<String> {
    let (real, errors) = (folder.tool("java", line), folder.errors(&format!("-- java {line}")));
    assert_eq!(real.status == 0, errors.is_empty(), "{errors:?} {}", real.stderr);
    errors
}

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, words: &str) {
    let output = folder.run(&format!("check -- java {line}"));
    assert!(output.status == 2 && output.stderr.contains(words), "{}", output.stderr);
}

/// `app.jar` calls a method that `new.jar` has and `old.jar` lacks.
fn program() -> Folder {
    let folder = Folder::new();
    let main = caller("Main", "lib/Api", &["b"]).finish();
    let app = JarBuilder::new().manifest("Main-Class: Main\n").file("Main.class", main);
    folder.write("app.jar", app.to_bytes());
    folder.jar("old.jar", [("lib/Api", &library("lib/Api", &["a"]))]);
    folder.jar("new.jar", [("lib/Api", &library("lib/Api", &["a", "b"]))]);
    folder
}

const BROKEN: [&str; 1] = ["missing-method Main"];

#[test]
fn what_java_skips_is_a_notice() {
    let folder = program();
    folder.write("text.jar", "text");
    let line = "-Xbootclasspath/a:no-boot.jar -cp app.jar:gone.jar:none/*:text.jar";
    assert_eq!(errors(&folder, &format!("{line}:new.jar Main")), NO_ERRORS);
    assert_eq!(errors(&folder, &format!("{line}:old.jar Main")), BROKEN);
    let report = folder.run(&format!("check --format json -- java {line}:new.jar Main")).json();
    for name in ["no-boot.jar", "gone.jar", "none", "text.jar"] {
        assert!(report["notices"].to_string().contains(name), "{report}");
    }
    for arguments in ["app.jar gone.jar", "-cp app.jar:text.jar", "gone.jar -- java Main"] {
        assert_eq!(folder.run(&format!("check {arguments}")).status, 2, "{arguments}");
    }
}

#[test]
fn a_pom_on_a_class_path_is_skipped() {
    let folder = program();
    folder.write("parts.pom", "<project/>");
    folder.write("path.txt", "parts.pom:old.jar");
    assert_eq!(folder.errors("-cp app.jar:parts.pom:new.jar"), NO_ERRORS);
    assert_eq!(folder.errors("app.jar --class-path-file path.txt"), BROKEN);
}

#[test]
fn the_jar_may_follow_more_options_and_needs_a_main_class() {
    let folder = program();
    assert_eq!(errors(&folder, "-jar -mx64m -Xbootclasspath/a:new.jar app.jar -x"), NO_ERRORS);
    assert_eq!(errors(&folder, "-jar -Xbootclasspath/a:old.jar app.jar"), BROKEN);
    assert_refused(&folder, "-jar new.jar", "new.jar: its manifest has no Main-Class");
}

#[test]
fn options_come_from_files_and_from_the_environment() {
    let folder = program();
    folder.write("options", "-Xbootclasspath/a:'old.jar'\n");
    folder.write("again", "-XX:VMOptionsFile=again");
    let line = "-cp app.jar:new.jar Main";
    if JDK.release.has_modules() {
        assert_eq!(errors(&folder, &format!("-XX:VMOptionsFile=options {line}")), BROKEN);
    }
    assert_refused(&folder, "-XX:VMOptionsFile=again Main", "only once");

    let status = |variable, options| {
        run_with(&folder, &[(variable, options)], &format!("check -- java {line}")).status
    };
    assert_eq!(status("JAVA_TOOL_OPTIONS", "-Xbootclasspath/a:old.jar"), 1);
    assert_eq!(status("JAVA_TOOL_OPTIONS", "-Djava.class.path=app.jar:old.jar"), 0);
    assert_eq!(status("_JAVA_OPTIONS", "-Djava.class.path=app.jar:old.jar"), 1);
    let is_read = JDK.release.has_modules();
    assert_eq!(status("JDK_JAVA_OPTIONS", "-Xbootclasspath/a:old.jar"), i32::from(is_read));
    assert_eq!(status("JAVA_TOOL_OPTIONS", "-jar old.jar"), 2);
}

#[test]
fn noverify_turns_the_verifier_off() {
    let folder = Folder::new();
    let mut main = main_class("Main", |_, body| body);
    main.method(PUBLIC_STATIC, "unused", "()I").code(Body::new(0, 0).op(Opcode::Return));
    folder.jar("app.jar", [("Main", &main)]);
    assert_eq!(errors(&folder, "-cp app.jar Main"), ["verify-failure Main"]);
    assert_eq!(errors(&folder, "-noverify -cp app.jar Main"), NO_ERRORS);
}

#[test]
fn properties_choose_the_version_in_a_multi_release_jar() {
    if !JDK.release.at_least(11) {
        return;
    }
    let folder = program();
    let both = JarBuilder::new()
        .manifest("Multi-Release: true\n")
        .file("lib/Api.class", library("lib/Api", &["a"]).finish())
        .file("META-INF/versions/11/lib/Api.class", library("lib/Api", &["b"]).finish());
    folder.write("both.jar", both.to_bytes());
    let with = |option| errors(&folder, &format!("{option} -cp app.jar:both.jar Main"));
    assert_eq!(with("-Djdk.util.jar.version=11"), NO_ERRORS);
    assert_eq!(with("-Djdk.util.jar.version=10"), BROKEN);
    assert_eq!(with("-Djdk.util.jar.enableMultiRelease=false"), BROKEN);
}

#[test]
fn a_property_lets_a_malformed_extra_field_pass() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = program();
    // The directory's record is changed so that the end of the name is a Zip64 field of 4 bytes.
    let field = b"\x01\x00\x04\x00abcd";
    let name = [&b"lib/Api.class"[..], field].concat();
    let mut jar = JarBuilder::new().file(name, library("lib/Api", &["b"]).finish()).to_bytes();
    let record = jar.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    jar[record + 28] -= field.len() as u8;
    jar[record + 30] += field.len() as u8;
    folder.write("odd.jar", jar);
    let line = "-cp app.jar:odd.jar Main";
    assert_eq!(folder.errors(&format!("-- java {line}")), ["missing-class Main"]);
    let lenient = "-Djdk.util.zip.disableZip64ExtraFieldValidation=true";
    assert_eq!(errors(&folder, &format!("{lenient} {line}")), NO_ERRORS);
}

/// A jar with the class `Agent`, whose method of that name calls `Helper.go`.
fn agent(method: &str, manifest: &str) -> JarBuilder {
    let mut class = ClassWriter::new("Agent");
    let call = class.method_ref("Helper", "go", "()V");
    let code = Body::new(0, 1).op_u16(Opcode::Invokestatic, call).op(Opcode::Return);
    class.method(PUBLIC_STATIC, method, "(Ljava/lang/String;)V").code(code);
    JarBuilder::new().manifest(manifest).file("Agent.class", class.finish())
}

/// `Helper.go` calls `lib.Api.b`.
fn helper() -> ClassWriter {
    let mut class = ClassWriter::new("Helper");
    let call = class.method_ref("lib/Api", "b", "()V");
    let code = Body::new(0, 0).op_u16(Opcode::Invokestatic, call).op(Opcode::Return);
    class.method(PUBLIC_STATIC, "go", "()V").code(code);
    class
}

#[test]
fn an_agent_is_entered_and_its_boot_class_path_counts() {
    let folder = program();
    folder.jar("agent/the helper.jar", [("Helper", &helper())]);
    // An agent that fails makes HotSpot abort, so only those that work are run.
    let line = "-javaagent:agent/a.jar=x=y -cp app.jar:new.jar Main";
    let write = |method, manifest| folder.write("agent/a.jar", agent(method, manifest).to_bytes());

    write("premain", "Premain-Class: Agent\nBoot-Class-Path: gone.jar the%20helper.jar\n");
    assert_eq!(folder.errors(&format!("-- java {line}")), ["missing-class Helper"]);
    write("premain", "Premain-Class: Agent\nBoot-Class-Path: the%20helper.jar ../new.jar\n");
    assert_eq!(errors(&folder, line), NO_ERRORS);
    write("premain", "Premain-Class: Agent\nClass-Path: the%20helper.jar\n");
    assert_eq!(errors(&folder, line), NO_ERRORS);
    let report = folder.run(&format!("check --format json -- java {line}")).json();
    assert_eq!(report["entry_points"][1], serde_json::json!({ "rule": "agent", "name": "Agent" }));

    write("premain", "Premain-Class: Gone\n");
    assert_eq!(folder.errors(&format!("-- java {line}")), ["missing-class Gone"]);
    write("agentmain", "Premain-Class: Agent\n");
    assert_refused(&folder, line, "the agent Agent has no static premain");
    write("premain", "Agent-Class: Agent\n");
    assert_refused(&folder, line, "a.jar: its manifest has no Premain-Class");
}

#[test]
fn the_main_jar_may_have_an_agent_of_its_own() {
    if !JDK.release.has_modules() {
        return;
    }
    let folder = program();
    for (library, expected) in [("new.jar", &[][..]), ("old.jar", &["missing-method Helper"])] {
        let manifest =
            format!("Main-Class: Main\nLauncher-Agent-Class: Agent\nClass-Path: {library}\n");
        let jar = agent("agentmain", &manifest)
            .file("Helper.class", helper().finish())
            .file("Main.class", main_class("Main", |_, body| body).finish());
        folder.write("app.jar", jar.to_bytes());
        assert_eq!(errors(&folder, "-jar app.jar"), expected);
    }
}

#[test]
fn only_the_archive_that_is_started_is_unpacked() {
    let folder = program();
    let nested = JarBuilder::new().file("lib/Api.class", library("lib/Api", &["b"]).finish());
    let fat = JarBuilder::new().file("BOOT-INF/lib/api.jar", nested.to_bytes());
    folder.write("fat.jar", fat.stored().to_bytes());
    assert_eq!(errors(&folder, "-cp app.jar:fat.jar Main"), ["missing-class Main"]);

    let war = JarBuilder::new()
        .manifest("Main-Class: Main\nClass-Path: old.jar\n")
        .file("Main.class", caller("Main", "lib/Api", &["b"]).finish())
        .file("WEB-INF/lib/api.jar", nested.to_bytes());
    folder.write("own.war", war.to_bytes());
    assert_eq!(errors(&folder, "-jar own.war"), BROKEN);
}
