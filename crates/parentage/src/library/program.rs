use std::fmt;
use std::path::PathBuf;

use parentage_base::limits::LINKER_STACK_BYTES;
use parentage_check::Options;
use parentage_program::Description;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Loader, Lookup, Report};

/// A program's loaders, with everything on their paths open. It is for Android if they hold dex.
///
/// It works on threads of its own, one for each core, which end when it is dropped.
pub struct Program {
    program: parentage_program::Program,
    options: Options,
    threads: ThreadPool,
}

/// The description of a [`Program`]. Each method is the command's option of that name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    description: Description,
    options: Options,
}

impl Program {
    /// Starts a description with the application's loader.
    pub fn builder(application: Loader) -> Builder {
        Builder {
            description: Description { given: vec![application.0], ..Description::default() },
            options: Options { lists_notes: true, ..Options::default() },
        }
    }

    /// Loads, verifies and links every class, and runs none.
    ///
    /// # Errors
    /// If there are no classes at all, or an entry point that was named is not there.
    pub fn check(&self) -> Result<Report, Error> {
        let check = || parentage_check::check(&self.program, &self.options, &(), Report::of);
        self.threads.install(check).map_err(Error::of)
    }

    /// What the loader named `from` finds for a class (`a.B`), a member (`a.B#m`) or a resource
    /// (`a/b.txt`).
    ///
    /// ```
    /// use parentage::{CopyStatus, Delegation, Loader, Program};
    ///
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plugins"))?;
    /// let host = Loader::new("host").path("prices.dex");
    /// let plugin = Loader::new("plugin").parent("host").path("prices-2.dex");
    /// let program = Program::builder(host).loader(plugin.delegation(Delegation::ChildFirst)).open()?;
    ///
    /// let lookup = program.which("prices.Prices", "plugin")?;
    /// let copies: Vec<_> = lookup.copies.iter().map(|it| (it.status, &*it.source)).collect();
    /// assert_eq!(copies, [(CopyStatus::Loaded, "prices-2.dex"), (CopyStatus::Hidden, "prices.dex")]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If no loader has that name. A class that is not found is an answer.
    pub fn which(&self, name: &str, from: &str) -> Result<Lookup, Error> {
        let which = || parentage_check::which(&self.program, name, Some(from));
        self.threads.install(which).map(Lookup::of).map_err(Error::of)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loaders: Vec<_> = self.program.loaders.iter().map(|it| &it.name).collect();
        f.debug_struct("Program").field("loaders", &loaders).finish_non_exhaustive()
    }
}

impl Builder {
    /// Adds a loader. It may come before or after its parent.
    pub fn loader(mut self, loader: Loader) -> Self {
        self.description.given.push(loader.0);
        self
    }

    /// The JDK to link against. The default is `JAVA_HOME`, else the `java` on `PATH`.
    pub fn jdk(mut self, home: impl Into<PathBuf>) -> Self {
        self.description.jdk = Some(home.into());
        self
    }

    /// An SDK's `android.jar`. The default is the newest under `ANDROID_HOME`.
    pub fn android_jar(mut self, jar: impl Into<PathBuf>) -> Self {
        self.description.android.android_jar = Some(jar.into());
        self
    }

    /// The device's API level. The default is that of the platform's classes.
    pub fn api(mut self, level: u16) -> Self {
        self.description.android.api = Some(level);
        self
    }

    /// Enters the program at this class's `main`. With no entry point named, they are what the
    /// inputs declare, or else the classes in the first entry of each loader's path.
    pub fn main(mut self, class: impl Into<String>) -> Self {
        self.options.mains.push(class.into());
        self
    }

    /// Enters it at every method of the classes that match, where `*` stands for any characters.
    pub fn entry(mut self, pattern: impl Into<String>) -> Self {
        self.options.entries.push(pattern.into());
        self
    }

    /// Finds the platform, and opens every path.
    ///
    /// # Errors
    /// If a file cannot be read, there is no JDK, class files are mixed with dex, or the names of
    /// the loaders do not make a tree.
    pub fn open(self) -> Result<Program, Error> {
        let threads = ThreadPoolBuilder::new().stack_size(LINKER_STACK_BYTES).build();
        let threads =
            threads.map_err(|cause| Error::of(format!("cannot start threads: {cause}")))?;
        let program = threads.install(|| parentage_program::Program::open(&self.description));
        Ok(Program { program: program.map_err(Error::of)?, options: self.options, threads })
    }
}
