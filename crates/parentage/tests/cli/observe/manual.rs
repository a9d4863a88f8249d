//! The commands of docs/life-cycle.md print what that page shows.

use std::path::Path;
use std::process::Command;

use super::modular_jdks;
use crate::Folder;
use crate::support::output_of;

#[test]
fn the_tour_of_the_life_cycle_is_true() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let page = std::fs::read_to_string(root.join("docs/life-cycle.md")).unwrap();
    let blocks = page.split("```console").skip(1).map(|it| it.split("\n```").next().unwrap());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 10);
    for jdk in modular_jdks().take(1) {
        let folder = Folder::new();
        let tools = Path::new(env!("CARGO_BIN_EXE_parentage")).parent().unwrap();
        let path = format!("PATH='{}':\"$JAVA_HOME/bin:$PATH\"", tools.display());
        for step in &steps {
            let (typed, shown) = step.split_once('\n').unwrap_or((step, ""));
            let mut command = Command::new("bash");
            command.args(["-c", &format!("{path}; {typed} 2>&1")]);
            command.env("EXAMPLES", root.join("examples"));
            let printed = output_of(&mut command, folder.0.path(), jdk).stdout;
            assert!(fits(printed.trim_end(), shown), "$ {typed}\n{printed}");
        }
    }
}

/// Whether the text is the pattern, with anything in place of each `…`.
fn fits(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return text == pattern };
    let Some(text) = text.strip_prefix(start) else { return false };
    text.char_indices().map(|it| it.0).chain([text.len()]).any(|at| fits(&text[at..], rest))
}
