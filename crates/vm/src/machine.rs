//! The state that all threads share. The JDK's libraries allow one machine to a process.

use std::fmt::Arguments;
use std::io::Write;
use std::sync::OnceLock;

use parentage_heap::Heap;
use parentage_link::Profile;
use parentage_program::{Jdk, Launch};

use crate::dex::DexFiles;
use crate::jni::GlobalReferences;
use crate::loading::{BootPath, Constraints, Registry};
use crate::memory::Collector;
use crate::native::Library;
use crate::object::InternTable;
use crate::prelude::*;
use crate::thread::{Monitors, Threads};

pub(crate) struct Machine {
    pub launch: Launch,
    pub jdk: Jdk,
    pub profile: Profile,
    pub libjava: Library,
    pub heap: Heap,
    pub collector: Collector,
    pub threads: Threads,
    pub monitors: Monitors,
    pub interned: InternTable,
    pub globals: GlobalReferences,
    pub boot_path: BootPath,
    pub dex_files: DexFiles,
    pub observer: Option<crate::observe::Observer>,
    pub registry: Registry,
    pub constraints: Constraints,
    /// The `OutOfMemoryError` for when there is no room for another.
    pub last_resort: OnceLock<Object>,
}

static MACHINE: OnceLock<Machine> = OnceLock::new();

impl Machine {
    pub(crate) fn install(self) {
        MACHINE.get_or_init(|| self);
    }
}

#[inline]
pub(crate) fn vm() -> &'static Machine {
    MACHINE.get().expect("the launcher installs the machine first")
}

pub(crate) fn installed() -> Option<&'static Machine> {
    MACHINE.get()
}

/// Writes a line of the machine's own. A closed stream does not stop the program.
pub(crate) fn print(line: Arguments<'_>) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// In one write, so that what Java prints does not land inside it.
pub(crate) fn print_error(line: Arguments<'_>) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
