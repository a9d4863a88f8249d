//! Inputs that are built to be costly. `scripts/bench costly` has their time and memory.

use parentage_bench::costly::INPUTS;

use crate::Folder;
use crate::bad_input::assert_refused;

fn with(file: &str) -> Folder {
    let folder = Folder::new();
    folder.write(file, (INPUTS.iter().find(|it| it.file == file).unwrap().make)());
    folder
}

#[test]
fn an_archive_that_inflates_too_far_is_refused_with_those_inside_it() {
    for file in ["inflates-too-far.jar", "nested-and-inflating.jar"] {
        assert_refused(&with(file), &format!("check {file}"), &[file, "inflate"]);
    }
}

#[test]
fn archives_inside_those_inside_an_archive_are_not_opened() {
    let report = with("nested-deeply.jar").run("check --format json nested-deeply.jar").json();
    assert_eq!(report["summary"]["classes"], 1);
}

#[test]
fn work_that_grows_as_a_product_is_refused() {
    for file in ["lattice.jar", "large-frames.jar"] {
        assert_refused(&with(file), &format!("check {file}"), &[file, "more work"]);
    }
}

#[test]
fn thousands_of_copies_of_a_class_are_no_trouble() {
    let report = with("many-copies.jar").run("check --format json many-copies.jar").json();
    assert_eq!(report["summary"]["classes"], 3);
}

#[test]
fn the_generated_program_is_healthy() {
    let folder = Folder::new();
    for number in 0..2 {
        folder.write(&format!("{number}.jar"), parentage_bench::large::jar(number, 2).to_bytes());
    }
    let report = folder.run("check --all --format json 0.jar 1.jar");
    assert_eq!(report.findings(), [""; 0]);
    assert_eq!(report.json()["summary"]["classes"], 2_000);
}
