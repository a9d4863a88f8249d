use parentage_program::{Description, PackageGrant, ReadGrant};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Workspace;

fn describe(line: &str) -> Description {
    Workspace::new().describe(&line.split(' ').collect::<Vec<_>>()).unwrap()
}

fn words_of(argfile: &str) -> Vec<String> {
    let dir = Workspace::new();
    dir.file("args", argfile);
    let words = dir.describe(&["@~/args"]).unwrap().inputs;
    words.into_iter().map(|word| word.into_string().unwrap()).collect()
}

#[test]
fn every_spelling_of_the_class_path_is_taken() {
    for option in ["-cp ", "-classpath ", "--class-path ", "--class-path=", "-Djava.class.path="] {
        assert_eq!(describe(&format!("{option}a=1:b")).java.class_path.unwrap(), "a=1:b");
    }
}

#[test]
fn the_rest_is_left_in_order() {
    let line = "check -Xmx1g --format json -ea:p... -Da=b a.jar -Xverify:all -h --main=p.M - @@x";
    let Description { java, inputs, .. } = describe(line);
    assert_eq!(inputs, ["check", "--format", "json", "a.jar", "-h", "--main=p.M", "-", "@x"]);
    assert!(java.verify_all && !describe("-Xverify:all -Xverify:remote").java.verify_all);
}

#[test]
fn module_options_are_parsed() {
    let line = "--add-exports m/p.q=a,b --add-reads=m=n --add-modules a,b --add-modules=c";
    let java = describe(line).java;
    let targets = vec!["a".into(), "b".into()];
    assert_eq!(
        java.add_exports,
        [PackageGrant { module: "m".into(), package: "p.q".into(), targets }]
    );
    assert_eq!(java.add_reads, [ReadGrant { module: "m".into(), targets: vec!["n".into()] }]);
    assert_eq!(java.add_modules, ["a", "b", "c"]);
}

#[test]
fn a_launch_line_ends_at_its_main_class_or_jar() {
    let Description { java, inputs, .. } = describe("check -- java -cp a p/M -cp b @missing");
    assert_eq!((java.class_path.unwrap(), java.main_class.unwrap()), ("a".into(), "p.M".into()));
    assert_eq!(inputs, ["check"]);
    let java = describe("-- /opt/bin/java --enable-preview -jar a.jar -p x").java;
    assert_eq!(
        (java.jar, java.main_class, java.enable_preview),
        (Some("a.jar".into()), None, true)
    );
}

#[test]
fn options_may_come_between_jar_and_its_file() {
    let java = describe("-- java -jar -Xmx1g --add-opens m/p=n -Da=b app.jar -Dc=d @x").java;
    assert_eq!((java.jar, java.main_class), (Some("app.jar".into()), None));
    assert_eq!((java.add_opens.len(), java.add_exports.len()), (1, 0));
    assert_eq!(java.arguments, ["-Dc=d", "@x"]);
    assert_eq!(Workspace::new().error(&["--", "java", "-jar", "-Da=b"]), "-jar needs a value");
}

#[test]
fn the_program_knows_its_properties_and_arguments() {
    let dir = Workspace::with_jars(&["a.jar"]);
    let line = "-D a=1 -Db=2 -- java -Db=x=y:z -Dflag -Dc:d=e -cp ~/a.jar p.M one -Dlate=1";
    let program = dir.open(&line.split(' ').collect::<Vec<_>>());
    let properties: Vec<_> = program.java.properties.iter().map(|(k, v)| (&**k, &**v)).collect();
    assert_eq!(properties, [("a", "1"), ("b", "x=y:z"), ("c:d", "e"), ("flag", "")]);
    assert_eq!(program.arguments(), ["one", "-Dlate=1"]);
    assert!(program.has_launch_line() && !dir.open(&["~/a.jar"]).has_launch_line());
}

#[test]
fn wrong_options_are_named() {
    for (line, message) in [
        ("-cp", "-cp needs a value"),
        ("--source=17", "--source is not supported yet"),
        ("--patch-module m", "--patch-module m: expected MODULE=PATH"),
        ("-- java --frobnicate p.M", "--frobnicate is not an option of java"),
        ("--add-opens m/p", "--add-opens m/p: expected MODULE/PACKAGE=TARGET[,TARGET…]"),
        ("-- mvn test", "expected a launch line after --, such as: -- java -cp app.jar Main"),
        ("@~/args", "~/args: no such file or folder"),
    ] {
        assert_eq!(Workspace::new().error(&line.split(' ').collect::<Vec<_>>()), message);
    }
}

#[test]
fn argfiles_have_the_launchers_syntax() {
    assert_eq!(words_of("a\r\n'b c' \"d'e\"f\r\n"), ["a", "b c", "d'ef"]);
    assert_eq!(words_of(r#"a\tb "c\td\\\"\q""#), [r"a\tb", "c\td\\\"q"]);
    assert_eq!(words_of("\"a:\\\r\n    b\""), ["a:b"]);
    assert_eq!(words_of("# one\na # two\n'#' touched#three\n"), ["a", "#"]);
    assert_eq!(words_of("\"open quote\nb '' @nested"), ["open quote", "b", "", "@nested"]);
}

#[test]
fn an_argfile_that_java_would_misread_is_refused() {
    let dir = Workspace::new();
    dir.file("marked", "\u{FEFF}-cp a.jar");
    dir.file("wide", b"-\0c\0p\0");
    assert!(dir.error(&["@~/marked"]).starts_with("~/marked: starts with a byte-order mark"));
    assert_eq!(dir.error(&["@~/wide"]), "~/wide: not UTF-8 text");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_word_survives_quoting(words in prop::collection::vec("[aé #@'\"\\\\\n]{1,8}", 0..5)) {
        let quote = |word: &String| {
            format!("\"{}\"\n", word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
        };
        prop_assert_eq!(words_of(&words.iter().map(quote).collect::<String>()), words);
    }
}
