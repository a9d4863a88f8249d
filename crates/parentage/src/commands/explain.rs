use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use parentage_base::limits::{MAX_EXPLANATIONS, MAX_LOG_BYTES};
use parentage_check::report::{Platform, SCHEMA};
use parentage_explain::{Checked, Explanation, Log, Sighting, read_log};
use parentage_program::{JavaOptions, Program};
use serde::Serialize;

use super::check::EntryArgs;
use crate::cli::Format;
use crate::program_args::ProgramArgs;
use crate::progress::Progress;
use crate::{Failure, output, text};

#[derive(Args)]
pub(crate) struct ExplainArgs {
    /// A log with stack traces or a thread dump, or - for standard input
    log: PathBuf,

    #[command(flatten)]
    program: Option<ProgramArgs>,

    #[command(flatten)]
    entries: EntryArgs,
}

/// The answer of `explain`. Serialized, it is the JSON report.
#[derive(Serialize)]
pub(crate) struct Answer {
    schema: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Platform>,
    pub explanations: Vec<Entry>,
    pub notices: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Entry {
    pub line: usize,
    pub times: usize,
    #[serde(flatten)]
    pub explanation: Explanation,
}

pub(crate) fn explain(
    args: ExplainArgs,
    java: JavaOptions,
    format: Format,
) -> Result<bool, Failure> {
    let ExplainArgs { log, program, entries } = args;
    // `CLASSPATH` alone describes nothing here: the log may come from anywhere.
    let is_described = program.is_some() || !java.are_only_properties();
    let description = is_described.then(|| program.unwrap_or_default().describe(java));
    let program = description.as_ref().map(Program::open).transpose()?;
    let log = read_log(&read(&log).map_err(|cause| Failure::File { path: log, cause })?);
    let answer = match program.filter(|_| !log.sightings.is_empty()) {
        Some(program) => {
            let progress = Progress::new(false);
            let report =
                parentage_check::check(&program, &entries.options(true), &progress, |it| it)?;
            progress.clear();
            answer(log, Some(Checked { program: &program, report: &report }))?
        }
        None => answer(log, None)?,
    };
    output::print(format, &answer, text::explain)?;
    Ok(!answer.explanations.is_empty())
}

fn answer(log: Log, checked: Option<Checked<'_>>) -> Result<Answer, parentage_check::Error> {
    let entry = |Sighting { symptom, line, times }| {
        parentage_explain::explain(symptom, checked).map(|explanation| Entry {
            line,
            times,
            explanation,
        })
    };
    let explanations = log.sightings.into_iter().map(entry).collect::<Result<_, _>>()?;
    let mut notices = checked.map(|it| it.report.notices.clone()).unwrap_or_default();
    if log.is_cut_short {
        notices.push(format!("only the first {MAX_EXPLANATIONS} faults of the log are explained"));
    }
    let target = checked.map(|it| it.report.target.clone());
    Ok(Answer { schema: SCHEMA, target, explanations, notices })
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("larger than the limit of {} GiB", MAX_LOG_BYTES >> 30));
    let source: Box<dyn Read> = match path == "-" {
        true => Box::new(io::stdin()),
        false if path.metadata()?.len() > MAX_LOG_BYTES => return Err(too_large()),
        false => Box::new(File::open(path)?),
    };
    let mut bytes = Vec::new();
    source.take(MAX_LOG_BYTES + 1).read_to_end(&mut bytes)?;
    match bytes[..] {
        [b'P', b'K', 3, 4, ..] => {
            Err(io::Error::other("a jar or a zip, not a log; the log comes first"))
        }
        [0x1F, 0x8B, ..] => Err(io::Error::other("compressed; pipe it through gzip -dc")),
        _ if bytes.len() as u64 > MAX_LOG_BYTES => Err(too_large()),
        _ => Ok(bytes),
    }
}
