//! The command line, less the words of `java`, which are taken out before it is parsed.

use std::num::NonZeroUsize;

use clap::{Parser, Subcommand, ValueEnum};

use crate::program_args::{JAVA_OPTIONS, ProgramArgs};

/// Class loading for Java and Android: what will fail to load or link, and why.
#[derive(Parser)]
#[command(name = "parentage", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// How to print the answer
    #[arg(long, global = true, value_enum, default_value_t, display_order = 50)]
    pub format: Format,

    /// When to use colour
    #[arg(
        long,
        global = true,
        value_enum,
        value_name = "WHEN",
        default_value_t,
        display_order = 51
    )]
    pub color: Color,

    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 52)]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Link every class without running any, and report what will fail
    ///
    /// Exits 0 with no errors, 1 with errors, and 2 when it could not check.
    #[command(after_help = JAVA_OPTIONS)]
    Check {
        #[command(flatten)]
        program: ProgramArgs,

        /// Enter the program at this class's main method
        #[arg(long = "main", value_name = "CLASS")]
        mains: Vec<String>,

        /// Enter it at every method of these classes; `*` matches any characters
        #[arg(long = "entry", value_name = "PATTERN")]
        entries: Vec<String>,

        /// List every finding, notes too
        #[arg(long)]
        all: bool,

        /// Print how long each phase took, on standard error
        #[arg(long)]
        timings: bool,
    },

    /// Show who is asked for a name, which copy wins, and which are hidden
    ///
    /// Exits 0 if the loader gets it, 1 if not, and 2 when it could not look.
    #[command(after_help = JAVA_OPTIONS)]
    Which {
        /// A class (a.B), a member (a.B.name or a.B#name) or a resource (a/b.txt)
        name: String,

        #[command(flatten)]
        program: ProgramArgs,

        /// The loader to ask [default: the application's]
        #[arg(long, value_name = "LOADER")]
        from: Option<String>,
    },

    /// Show the loaders and what each one holds
    #[command(after_help = JAVA_OPTIONS)]
    Tree {
        #[command(flatten)]
        program: ProgramArgs,

        /// List the JDK's own modules and jars too
        #[arg(long)]
        all: bool,
    },
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

impl Color {
    pub(crate) fn write_global(self) {
        match self {
            Self::Auto => anstream::ColorChoice::Auto,
            Self::Always => anstream::ColorChoice::Always,
            Self::Never => anstream::ColorChoice::Never,
        }
        .write_global();
    }
}
