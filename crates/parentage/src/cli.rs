//! The command line, less the words of `java`, which are taken out before it is parsed.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use parentage_program::{AndroidOptions, Description, JavaOptions};

const JAVA_OPTIONS: &str = "\
Options of java:
  -cp PATH, -jar FILE, @ARGFILE         The class path, before any INPUT
  -Xbootclasspath:PATH, /a:, /p:        The bootstrap loader's path
  -Djava.ext.dirs=PATH                  The extension folders of JDK 8
  --add-exports, --add-opens M/P=ALL-UNNAMED
  --add-modules M, --enable-preview
  -Xverify:all                          Also verify the JDK's own classes
  -- java ... MAIN                      A whole launch line";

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

#[derive(Args)]
pub(crate) struct ProgramArgs {
    /// The class path, in order: jars, folders, dir/* or a.jar:b.jar; or APKs, bundles and dex files
    #[arg(value_name = "INPUT")]
    inputs: Vec<OsString>,

    /// The JDK to link against [default: JAVA_HOME, else the java on PATH]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,

    /// A loaders.toml that describes the program's own loaders
    #[arg(long, value_name = "FILE")]
    loaders: Option<PathBuf>,

    /// A plug-in, whose code goes after the application's on its loader
    #[arg(long = "plugin", value_name = "FILE")]
    plugins: Vec<PathBuf>,

    /// A patch, whose code goes before the application's; check reports only what it changes
    #[arg(long = "patch", value_name = "FILE")]
    patches: Vec<PathBuf>,

    /// An SDK's android.jar [default: the newest under ANDROID_HOME]
    #[arg(long, value_name = "FILE", help_heading = "Android")]
    android_jar: Option<PathBuf>,

    /// The device's API level [default: that of the platform's classes]
    #[arg(long, value_name = "N", help_heading = "Android")]
    api: Option<u16>,

    /// Loaders in ART's notation, such as 'DLC[plugin.apk];PCL[host.apk]'
    #[arg(long, help_heading = "Android")]
    context: Option<String>,

    /// R8's mapping.txt, to report the original names
    #[arg(long, value_name = "FILE", help_heading = "Android")]
    mapping: Option<PathBuf>,
}

impl ProgramArgs {
    pub(crate) fn describe(self, java: JavaOptions) -> Description {
        let Self { inputs, jdk, loaders, plugins, patches, android_jar, api, context, mapping } =
            self;
        let android = AndroidOptions { android_jar, api, context, plugins, patches, mapping };
        Description { java, inputs, jdk, loaders, android }
    }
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
