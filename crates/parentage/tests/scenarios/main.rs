//! Each `.case` file here is a small program with a known answer. `check` must give exactly the
//! errors and warnings that it lists, and HotSpot must agree that the program fails, and how.
//! docs/testing.md has the format.

mod case;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use parentage_program::Jdk;

use case::Case;
use support::{call, parentage};

fn main() {
    let cases = Case::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenarios"));
    let trials = cases.into_iter().map(|case| {
        let jdk = case.jdk();
        let trial = Trial::test(case.name.clone(), move || {
            try_check(&case, jdk.ok_or("PARENTAGE_TEST_JDKS lists no JDK of this release")?);
            Ok(())
        });
        trial.with_ignored_flag(jdk.is_none())
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn try_check(case: &Case, jdk: &Jdk) {
    let (folder, spec) = (case.build(), &case.spec);
    let report = parentage(&format!("check --format json {}", spec.check), &folder, jdk);
    assert_eq!(BTreeSet::from_iter(report.findings()), spec.findings, "{}", spec.about);
    let expects_error = spec.findings.iter().any(|finding| finding.starts_with("error"));
    assert_eq!(report.status, i32::from(expects_error));

    let arguments: Vec<_> = spec.run.split_whitespace().collect();
    let real = call(jdk.home.join("bin/java"), &arguments, &folder, jdk);
    let fails = real.status != 0 || real.stdout.contains("Error");
    assert_eq!(fails, expects_error, "HotSpot: {}{}", real.stdout, real.stderr);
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
