//! What the messages of HotSpot 8 to 25 and of ART mean.
//!
//! In a pattern, `CLASS` is the class at fault, `OTHER` a second class that a finding would name,
//! `DETAIL` any other name, and `METHOD` or `FIELD` a member with or without its class. The first
//! rule that fits is used. A cause may name `{class}`, `{other}`, `{member}` and `{detail}`.

use std::sync::{LazyLock, OnceLock};

use parentage_check::report::Kind::{self, *};
use regex::{Captures, Regex};

use crate::Fault;

const NAME: &str = r#"[^\s'"(),;:\[\]{}]+"#;
const METHOD: &str = r#"['"]?(?:abstract )?(?:[^\s('"]+ )?[^\s('"]+\([^)]*\)[^\s'",]*['"]?"#;
const FIELD: &str = r#"'[^']+'|[^\s'"]+"#;

struct Rule {
    /// The simple names of the errors that have this message.
    errors: &'static [&'static str],
    fault: Fault,
    cause: &'static str,
    patterns: &'static [&'static str],
}

const fn rule(
    errors: &'static [&'static str],
    kind: Kind,
    cause: &'static str,
    patterns: &'static [&'static str],
) -> Rule {
    Rule { errors, fault: Fault::Linkage(kind), cause, patterns }
}

const NOT_FOUND: &[&str] = &["NoClassDefFoundError", "ClassNotFoundException"];
const ACCESS: &[&str] = &["IllegalAccessError", "IncompatibleClassChangeError"];
const SECURITY: &[&str] = &["SecurityException"];
const SERVICE: &[&str] = &["ServiceConfigurationError"];

/// The same fault is one or another of these, by release and by virtual machine.
const CHANGE: &[&str] =
    &["IncompatibleClassChangeError", "VerifyError", "LinkageError", "AbstractMethodError"];

/// Fits a message that says too little.
const ANY: &[&str] = &[""];

#[rustfmt::skip]
const RULES: &[Rule] = &[
    Rule {
        errors: &["NoClassDefFoundError", "ExceptionInInitializerError"],
        fault: Fault::FailedInitializer,
        cause: "the static initializer of {class} failed, so the class cannot be used",
        patterns: &["^Could not initialize class CLASS"],
    },
    Rule {
        errors: &["ExceptionInInitializerError"],
        fault: Fault::FailedInitializer,
        cause: "the static initializer of {class} failed",
        patterns: ANY,
    },
    rule(NOT_FOUND, WrongName, "a class file is under the wrong path: one of {class} and {other} is in the place of the other",
        &[r"^CLASS \(wrong name: OTHER\)"]),
    rule(NOT_FOUND, MissingClass, "{class} is not on the path of the loader that was asked for it", &[
        r"^Failed resolution of: \[*LCLASS;",
        r"^\[+LCLASS;",
        r#"Didn't find class "CLASS""#,
        r#"^CLASS(?:$|["\],;]| from | cannot be found| not found by | because | in | \(| ->)"#,
        "",
    ]),
    rule(&["UnsupportedClassVersionError"], UnsupportedVersion, "{class} needs Java {detail}, which is newer than the one that ran it", &[
        r"^CLASS has been compiled by a more recent .*?\(class file version (?<version>\d+)",
        r"^CLASS : Unsupported major.minor version (?<version>\d+)",
    ]),
    rule(&["UnsupportedClassVersionError"], UnsupportedVersion, "{class} uses preview features, which need --enable-preview on the very release that compiled it", &[
        "^Preview features are not enabled for CLASS",
        r"^CLASS \(class file version [\d.]+\) was compiled with preview",
    ]),
    rule(&["UnsupportedClassVersionError"], UnsupportedVersion, "{class} has a class file version that this Java does not accept", &[r"^CLASS \(", ""]),
    rule(&["ClassFormatError"], BadClassFile, "the file of {class} is damaged", &["in class (?:file )?CLASS", "end of class file CLASS", ""]),
    rule(&["ClassCircularityError"], CircularHierarchy, "{class} inherits from itself, as classes of different builds are mixed", &["^CLASS", ""]),
    rule(SECURITY, ProhibitedPackage, "only the JDK may define the package {detail}", &["^Prohibited package name: PACKAGE"]),
    rule(SECURITY, SealedPackage, "two jars have classes in the package {detail}, and one of them seals it",
        &["^sealing violation: (?:can't seal )?package PACKAGE"]),
    rule(SECURITY, SignerMismatch, "{class} and other classes of its package come from jars with different signers",
        &[r#"^class "CLASS"'s signer information"#]),
    rule(SECURITY, SignerMismatch, "the jar of {class} was changed after it was signed, or merged with its signature files",
        &[r"digest error for CLASS\.class", "^Invalid signature file digest"]),
    rule(&["NoSuchMethodError"], MissingMethod, "the {class} that was loaded has no {member}: its caller was compiled against another version", &[
        "^No [a-z]+ method METHOD in class LCLASS;",
        r#"^no (?:non-)?static method "LCLASS;\.METHOD"#,
        "^CLASS: method METHOD not found",
        "^METHOD",
    ]),
    rule(&["NoSuchMethodError"], MissingMethod, "a method is absent: its caller was compiled against another version", ANY),
    rule(&["NoSuchFieldError"], MissingField, "the {class} that was loaded has no {member}: its user was compiled against another version", &[
        r"^No (?:[a-z]+ )?field FIELD of type (?<descriptor>\S+) in class LCLASS;",
        "^Class CLASS does not have member field FIELD",
    ]),
    rule(&["NoSuchFieldError"], MissingField, "a class has no {member}: its user was compiled against another version", &[r#"^FIELD(?:$|")"#, ""]),
    rule(&["InstantiationError"], NotInstantiable, "{class} has become abstract or an interface since its user was compiled", &["^CLASS", ""]),
    rule(CHANGE, LoaderConstraint, "two loaders each define {class}, and their classes pass it to each other", &[
        "different Class objects for (?:the )?type CLASS",
        "wants to load (?:abstract )?[a-z]+ CLASS",
        r#"previously initiated loading for a different type with name "CLASS""#,
        r"resolves differently in .*? mismatch: CLASS",
    ]),
    rule(CHANGE, SplitIdentity, "one loader defined {class} twice, as two threads or two agents may make it do",
        &[r#"attempted +duplicate [a-z ]+ definition for (?:name: ")?CLASS"#]),
    rule(CHANGE, FinalOverride, "{class} overrides {member}, which has become final since it was compiled", &[
        "^class CLASS overrides final method METHOD",
        "^Method METHOD overrides final method in class LOTHER;",
    ]),
    rule(CHANGE, BadSupertype, "{other} has become final or sealed since {class} was compiled", &[
        "^class CLASS cannot (?:inherit from|implement|extend) (?:final|sealed) [a-z]+ OTHER",
        "check: (?:sub)?class CLASS is .*? (?:of|class|than) OTHER$",
        "^Superclass OTHER of CLASS is declared final",
        "^Cannot inherit from final class",
    ]),
    rule(CHANGE, BadSupertype, "{other} has changed between class and interface since {class} was compiled", &[
        "^class CLASS has interface OTHER as super class",
        "^class CLASS can ?not implement OTHER",
        "^Superclass OTHER of CLASS is an interface",
        "^Class CLASS implements non-interface class OTHER",
        "^Implementing class",
    ]),
    rule(CHANGE, AmbiguousDefault, "a class inherits {member} from two interfaces, one of which gained it later", &[
        "^Conflicting default methods: FIELD",
        "^Conflicting default method implementations METHOD",
    ]),
    rule(CHANGE, ChangedKind, "{class} has changed between class and interface since its user was compiled", &[
        "^Found (?:class|interface) CLASS, but",
        "^Method METHOD must be (?:Interface)?Methodref",
        "^Inconsistent constant pool data in classfile for class CLASS",
    ]),
    rule(CHANGE, ChangedKind, "{member} of {class} has changed between static and not since its user was compiled", &[
        "^Expect(?:ed|ing) (?:non-|instance not )?static method METHOD",
        "^Expected (?:non-)?static field FIELD",
        "^Expected FIELD to be an? [a-z]+ field",
        "^The method METHOD was expected to be of type",
    ]),
    rule(CHANGE, DroppedInterface, "{class} does not implement {detail}, as it did when its user was compiled",
        &["^Class '?CLASS'? does not implement (?:the requested )?interface '?DETAIL"]),
    rule(&["AbstractMethodError"], MissingImplementation, "{class} has no code for {member}: it was compiled against another version of a supertype", &[
        "^Receiver class CLASS does not define .*? resolved method METHOD",
        "^Missing implementation of resolved method METHOD of (?:abstract )?[a-z]+ CLASS",
        "^Method METHOD is abstract",
    ]),
    rule(&["AbstractMethodError"], MissingImplementation, "{member} of {class} is abstract where it is called: a class was compiled against another version of a supertype",
        &["^(?:abstract method )?METHOD", ""]),
    rule(ACCESS, Inaccessible, "{class} is internal to its module; --add-exports {detail} lets it be used", &[
        r"class OTHER \(in [^)]*\) cannot access class CLASS .*? because module (?<module>\S+) does not export PACKAGE to (?:module (?<reader>[\w.]+))?",
    ]),
    rule(ACCESS, Inaccessible, "the module of {other} does not read that of {class}",
        &[r"class OTHER \(in [^)]*\) cannot access class CLASS"]),
    rule(ACCESS, Inaccessible, "{class} and {other} are no longer of one nest: they come from different builds",
        &[r"Type CLASS (?:\([^)]*\) )?is not a nest member of (?:type )?OTHER"]),
    rule(ACCESS, BadSupertype, "{class} may not inherit from {other}, which is not public", &[
        "^class CLASS cannot access its (?:abstract )?super[a-z]+ OTHER",
        "^(?:Class|Interface) OTHER (?:extended|implemented) by class CLASS is inaccessible",
    ]),
    rule(ACCESS, Inaccessible, "{member} of {class} has become final since it was compiled into code that writes it", &[
        "^Update to (?:non-)?static final field FIELD",
        "^Final field FIELD cannot be written",
    ]),
    rule(ACCESS, Inaccessible, "{other} may not use {member} of {class}: it has become less visible, or two loaders share their package", &[
        "^class OTHER tried to access (?:[a-z]+ )*?(?:method METHOD|field FIELD)",
        "^tried to access (?:method METHOD|field FIELD) from class OTHER",
        "^(?:Method METHOD|Field FIELD) is inaccessible to class 'OTHER'",
    ]),
    rule(ACCESS, Inaccessible, "{other} may not use {class}: it is no longer public, or two loaders share their package", &[
        "^(?:tried|failed) to access class CLASS from class OTHER",
        r"^Illegal class access:? \(?'OTHER' attempting to access 'CLASS",
    ]),
    rule(ACCESS, Inaccessible, "{member} of {class} implements an interface's method, and is not public",
        &["^Method METHOD implementing interface method", "^METHOD$"]),
    rule(&["IllegalAccessError"], Inaccessible, "a class or a member has become less visible, or final, since its user was compiled", ANY),
    rule(&["IncompatibleClassChangeError"], ChangedKind, "a class has changed since its user was compiled", ANY),
    rule(&["VerifyError"], VerifyFailure, "{class} uses {other} as a type that it does not extend: it was compiled against another version",
        &[r"(?s)Location:.*?METHOD @\d+:.*?Type 'OTHER'[^\n]* is not assignable"]),
    rule(&["VerifyError"], VerifyFailure, "the code of {class} does not verify: a tool has damaged it, or a class that it uses has changed", &[
        r"(?s)Location:.*?METHOD @\d+:",
        r"^\(class: CLASS,",
        "^Verifier rejected class CLASS",
        "attempts to sub-type erroneous class CLASS",
        "^CLASS$",
        "",
    ]),
    rule(SERVICE, BrokenService, "{class} does not implement {other}, or implements another loader's copy of it",
        &["^OTHER: (?:Provider |class )?CLASS not a subtype"]),
    rule(SERVICE, BrokenService, "{class} is declared as a provider of {other}, and is not on the path", &["^OTHER: Provider CLASS not found"]),
    rule(SERVICE, BrokenService, "the provider {class} of {other} has no public constructor that takes nothing",
        &["^OTHER: CLASS Unable to get public no-arg constructor"]),
    rule(&["ClassCastException"], SplitIdentity, "two loaders each define {class}, and to the virtual machine those are different classes", &[
        r"^(?:class )?(?:\[+L)?CLASS[;\[\]]* cannot be cast to (?:class )?(?:\[+L)?(?<twin>[^\s;\[\]\x22]+)",
        r"^Cannot cast CLASS to (?<twin>[^\s\x22]+)",
    ]),
];

/// Each is compiled when it is first tried: a log has few sorts of error.
static COMPILED: LazyLock<Vec<Vec<OnceLock<Regex>>>> = LazyLock::new(|| {
    RULES.iter().map(|rule| rule.patterns.iter().map(|_| OnceLock::new()).collect()).collect()
});

/// What a message means, and the names in it.
pub(crate) struct Meaning<'m> {
    pub fault: Fault,
    pub cause: &'static str,
    pub names: Captures<'m>,
}

pub(crate) fn meaning<'m>(error: &str, message: &'m str) -> Option<Meaning<'m>> {
    let rules = RULES.iter().zip(&*COMPILED).filter(|(rule, _)| rule.is_for(error));
    let mut patterns =
        rules.flat_map(|(rule, all)| rule.patterns.iter().zip(all).map(move |it| (rule, it)));
    patterns.find_map(|(rule, (pattern, compiled))| {
        let names = compiled.get_or_init(|| compile(pattern)).captures(message)?;
        // Any other failed cast is the program's own mistake.
        let is_twin = names.name("twin").is_none_or(|twin| twin.as_str() == &names["class"]);
        is_twin.then_some(Meaning { fault: rule.fault, cause: rule.cause, names })
    })
}

pub(crate) fn is_known(error: &str) -> bool {
    RULES.iter().any(|rule| rule.is_for(error))
}

impl Rule {
    fn is_for(&self, error: &str) -> bool {
        let name = error.strip_prefix("java.lang.").or(error.strip_prefix("java.util."));
        name.is_some_and(|it| self.errors.contains(&it))
    }
}

fn compile(pattern: &str) -> Regex {
    let groups = [
        ("CLASS", NAME),
        ("OTHER", NAME),
        ("DETAIL", NAME),
        ("PACKAGE", NAME),
        ("METHOD", METHOD),
        ("FIELD", FIELD),
    ];
    let expand = |pattern: String, (word, group): (&str, &str)| {
        pattern.replace(word, &format!("(?<{}>{group})", word.to_lowercase()))
    };
    regex(&groups.into_iter().fold(pattern.to_owned(), expand))
}

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a pattern of this crate's own")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_names_at_most_one_class() {
        for pattern in RULES.iter().flat_map(|it| it.patterns) {
            assert!(compile(pattern).capture_names().filter(|&it| it == Some("class")).count() < 2);
        }
    }
}
