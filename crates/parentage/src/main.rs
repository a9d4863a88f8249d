//! The `parentage` command.

mod cli;
mod program_args;
mod progress;
mod text;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;
use parentage_base::limits::LINKER_STACK_BYTES;
use parentage_check::Options;
use parentage_program::{JavaOptions, Program, ProgramError};
use serde::Serialize;

use cli::{Cli, Command, Format};
use progress::Progress;
use text::Page;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command has no answer.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Program(#[from] ProgramError),
    #[error(transparent)]
    Check(#[from] parentage_check::Error),
    #[error("cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("cannot write the report: {0}")]
    Output(#[from] io::Error),
}

fn main() -> ExitCode {
    match start() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(failure) => {
            let excerpt =
                if let Failure::Program(error) = &failure { error.excerpt() } else { None };
            // With standard error gone too, the exit status is all that can be said.
            let _ = text::failure(&failure, excerpt).write_to(&mut anstream::stderr());
            ExitCode::from(2)
        }
    }
}

/// Whether all is well with the program.
fn start() -> Result<bool, Failure> {
    let (java, words) = JavaOptions::extract(std::env::args_os().skip(1).collect())?;
    let cli = Cli::parse_from(std::iter::once("parentage".into()).chain(words));
    cli.color.write_global();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.stack_size(LINKER_STACK_BYTES).build()?.install(|| execute(cli.command, java, cli.format))
}

fn execute(command: Command, java: JavaOptions, format: Format) -> Result<bool, Failure> {
    match command {
        Command::Check { program, mains, entries, all, timings } => {
            let progress = Progress::new(timings);
            let program = Program::open(&program.describe(java))?;
            parentage_check::Progress::finished(&progress, "open");
            let options = Options { mains, entries, lists_notes: all };
            parentage_check::check(&program, &options, &progress, |report| {
                progress.clear();
                print(format, &report, |report| text::check(report, all))?;
                // The system frees a large program's classes far faster than their owners would.
                std::process::exit((report.summary.errors > 0).into())
            })?
        }
        Command::Which { name, program, from } => {
            let program = Program::open(&program.describe(java))?;
            let answer = parentage_check::which(&program, &name, from.as_deref())?;
            print(format, &answer, text::which)?;
            Ok(answer.found)
        }
        Command::Tree { program, all } => {
            let tree = parentage_check::tree(&Program::open(&program.describe(java))?)?;
            print(format, &tree, |tree| text::tree(tree, all))?;
            Ok(true)
        }
    }
}

/// A reader that has had enough and closes the pipe does not change the verdict.
fn print<T: Serialize>(format: Format, answer: &T, as_text: impl Fn(&T) -> Page) -> io::Result<()> {
    let written = match format {
        Format::Text => as_text(answer).write_to(&mut anstream::stdout()),
        Format::Json => {
            let mut out = BufWriter::new(io::stdout().lock());
            let json = serde_json::to_writer_pretty(&mut out, answer).map_err(io::Error::from);
            json.and_then(|()| writeln!(out)).and_then(|()| out.flush())
        }
    };
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}
