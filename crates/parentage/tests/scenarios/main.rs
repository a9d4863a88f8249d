//! Each `.case` file here is a small program with a known answer. `check` must give exactly the
//! errors and warnings that it lists, and HotSpot must agree that the program fails, and how.
//! `run` must do what HotSpot does. docs/testing.md has the format.

mod case;
mod running;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use parentage_program::Jdk;

use case::{Case, Expectation, Format};
use support::{Output, call, parentage};

fn main() {
    let cases = Case::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenarios")).leak();
    let builds = cases.iter().flat_map(|case| case.formats().iter().map(move |&it| (case, it)));
    // With nothing to check, a build in dex still shows that its files are up to date.
    let trials = builds
        .filter(|&(case, format)| format == Format::Dex || case.expectations().next().is_some())
        .map(|(case, format)| trial(case, format));
    let trials = trials.chain(cases.iter().flat_map(running::trials));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn trial(case: &'static Case, format: Format) -> Trial {
    let (jdk, prefix) = (case.jdk(), if format == Format::Dex { "dex/" } else { "" });
    let trial = Trial::test(format!("{prefix}{}", case.name), move || {
        try_case(case, format, jdk.ok_or("PARENTAGE_TEST_JDKS lists no JDK of this release")?);
        Ok(())
    });
    trial.with_ignored_flag(jdk.is_none())
}

fn try_case(case: &Case, format: Format, jdk: &Jdk) {
    let folder = case.build(format);
    let platform = if format == Format::Dex { "--android-jar android.jar" } else { "" };
    let check = |arguments: &str| {
        parentage(&format!("check {platform} {}", format.arguments(arguments)), &folder, jdk)
    };
    let reports: Vec<_> = case.expectations().map(|it| meet(case, it, check)).collect();
    if let (Some(report), Some(run), [Format::ClassFiles, ..]) =
        (reports.first(), &case.spec.run, case.formats())
    {
        let arguments: Vec<_> = run.split_whitespace().collect();
        let real =
            call(jdk.home.join("bin/java"), &arguments, &case.build(Format::ClassFiles), jdk);
        assert_foretells(report, &real);
    }
}

/// Gives the JSON report.
fn meet(case: &Case, expected: &Expectation, check: impl Fn(&str) -> Output) -> Output {
    let (report, text) = (
        check(&format!("--format json {}", expected.check)),
        check(&format!("--all {}", expected.check)),
    );
    let context =
        format!("{}\n$ parentage check {}\n{}", case.spec.about, expected.check, text.stdout);
    assert_eq!(BTreeSet::from_iter(report.findings()), expected.findings, "{context}");
    let expects_error = expected.findings.iter().any(|finding| finding.starts_with("error"));
    assert_eq!([report.status, text.status], [i32::from(expects_error); 2], "{context}");
    for words in &expected.says {
        assert!(text.stdout.contains(words), "{words:?} is not said. {context}");
    }
    for words in &expected.never {
        let is_said = text.stdout.contains(words) || report.stdout.contains(words);
        assert!(!is_said, "{words:?} is said. {context}{}", report.stdout);
    }
    report
}

fn assert_foretells(report: &Output, real: &Output) {
    let fails = real.status != 0 || real.stdout.contains("Error");
    assert_eq!(fails, report.status == 1, "HotSpot: {}{}", real.stdout, real.stderr);
    if let Some((_, rest)) = real.stderr.split_once("Exception in thread \"main\" ") {
        let thrown = rest.split([':', '\n']).next().unwrap();
        let json = report.json();
        let mut findings = json["findings"].as_array().unwrap().iter();
        assert!(
            findings.any(|it| it["severity"] == "error" && it["throws"] == thrown),
            "no error throws {thrown}"
        );
    }
}
