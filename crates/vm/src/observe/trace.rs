//! The life-cycle trace: a tree on standard error, and a timeline in the Trace Event format.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use hashbrown::HashSet;
use parentage_program::Diagnostics;
use parking_lot::Mutex;
use serde_json::json;

use super::cause::{Stage, Step};
use super::printable;
use crate::machine::print_error;
use crate::prelude::*;

pub(super) struct Event<'a> {
    pub stage: &'static str,
    pub class: &'a [u8],
    pub is_of_jdk: bool,
    pub details: String,
    /// Empty if it goes without saying.
    pub cause: String,
}

impl Event<'static> {
    pub(super) fn about(stage: &'static str, class: Class, cause: String) -> Self {
        let module = class.module();
        let is_in_image =
            module.named.iter().flat_map(|it| &it.location).any(|it| it.starts_with("jrt:"));
        let is_of_jdk = class.loader.is_privileged() || class.loader.is_reflective || is_in_image;
        Self { stage, class: class.name(), is_of_jdk, details: String::new(), cause }
    }
}

pub(super) struct Trace {
    prints: bool,
    /// With none, it shows every class that is not the JDK's.
    patterns: Vec<Name>,
    timeline: Option<Mutex<Timeline>>,
    resolutions: Mutex<HashSet<(Class, Name)>>,
}

struct Timeline {
    path: PathBuf,
    /// `None` once it is finished, or has failed.
    file: Option<BufWriter<File>>,
    named_threads: HashSet<(u32, String)>,
}

impl Trace {
    pub(super) fn new(options: &Diagnostics) -> Result<Option<Self>, (PathBuf, io::Error)> {
        let timeline = options
            .trace_file
            .clone()
            .map(|path| Timeline::create(path.clone()).map_err(|error| (path, error)));
        let (timeline, patterns) =
            (timeline.transpose()?.map(Mutex::new), options.trace_patterns.iter());
        let patterns = patterns.map(|pattern| Name::from_dotted(pattern)).collect();
        let is_wanted = options.prints_trace || timeline.is_some();
        Ok(is_wanted.then(|| Self {
            prints: options.prints_trace,
            patterns,
            timeline,
            resolutions: Mutex::default(),
        }))
    }

    fn shows(&self, event: &Event<'_>) -> bool {
        match &self.patterns[..] {
            [] => !event.is_of_jdk,
            patterns => patterns.iter().any(|pattern| name::matches(pattern, event.class)),
        }
    }

    /// Dex resolves a class again for each instruction.
    pub(super) fn is_first_resolution(&self, from: Class, class: Class) -> bool {
        class.is_defined()
            && (from.dex.is_none() || self.resolutions.lock().insert((from, class.name().into())))
    }

    pub(super) fn instant(&self, thread: &Thread, event: Event<'_>) {
        if self.shows(&event) {
            self.emit(thread, &event, "i");
        }
    }

    pub(super) fn span<T>(
        &self,
        thread: &Thread,
        event: Event<'_>,
        stage: Stage,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let is_shown = self.shows(&event);
        if is_shown {
            self.emit(thread, &event, "B");
        }
        let step = Step { class: event.class.into(), stage, depth: thread.stack.depth(), is_shown };
        thread.observed.borrow_mut().steps.push(step);
        let outcome = work();
        if let Some(thrown) = outcome.as_ref().err().filter(|_| is_shown) {
            let details =
                format!("with {}", thrown.describe(thread).lines().next().unwrap_or_default());
            self.emit(
                thread,
                &Event { stage: "fail", details, cause: String::new(), ..event },
                "i",
            );
        }
        thread.observed.borrow_mut().steps.pop();
        if let Some(timeline) = self.timeline.as_ref().filter(|_| is_shown) {
            timeline
                .lock()
                .write(json!({ "ph": "E", "pid": 1, "tid": thread.id, "ts": microseconds() }));
        }
        outcome
    }

    fn emit(&self, thread: &Thread, event: &Event<'_>, phase: &str) {
        let Event { stage, class, details, cause, .. } = event;
        let (title, thread_name) = (format!("{stage} {}", name::dotted(class)), thread.name());
        if self.prints {
            let indent =
                "  ".repeat(thread.observed.borrow().steps.iter().filter(|it| it.is_shown).count());
            let [details, cause] = [(" ", details), ("; cause: ", cause)].map(|(lead, it)| {
                if it.is_empty() { String::new() } else { format!("{lead}{it}") }
            });
            let line = format!("[{thread_name}] {indent}{title}{details}{cause}");
            print_error(format_args!("{}", printable(&line).replace('\n', "\\n")));
        }
        if let Some(mut timeline) = self.timeline.as_ref().map(Mutex::lock) {
            if timeline.named_threads.insert((thread.id, thread_name.clone())) {
                timeline.write(json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": thread.id, "args": { "name": thread_name } }));
            }
            let args = json!({ "details": details, "cause": cause });
            timeline.write(json!({ "ph": phase, "name": title, "cat": stage, "pid": 1, "tid": thread.id, "ts": microseconds(), "args": args }));
        }
    }

    pub(super) fn finish(&self) {
        if let Some(mut timeline) = self.timeline.as_ref().map(Mutex::lock) {
            timeline.attempt(|file| writeln!(file, "\n]").and_then(|()| file.flush()));
            timeline.file = None;
        }
    }
}

fn microseconds() -> f64 {
    vm().collector.uptime().as_secs_f64() * 1e6
}

impl Timeline {
    /// The format lets the closing bracket be missing, so a process that is killed leaves a trace.
    fn create(path: PathBuf) -> io::Result<Self> {
        let mut file = BufWriter::new(File::create(&path)?);
        write!(
            file,
            "[{}",
            json!({ "ph": "M", "name": "process_name", "pid": 1, "args": { "name": "parentage run" } })
        )?;
        Ok(Self { path, file: Some(file), named_threads: HashSet::new() })
    }

    fn write(&mut self, event: serde_json::Value) {
        self.attempt(|file| write!(file, ",\n{event}"));
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(write) {
            print_error(format_args!("error: cannot write {}: {error}", self.path.display()));
            self.file = None;
        }
    }
}
