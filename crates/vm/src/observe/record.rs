//! What each loader has done, and a `loaders.toml` that describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use hashbrown::HashMap;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use tempfile::NamedTempFile;

use super::printable;
use super::requests::Request;
use crate::machine::print_error;
use crate::prelude::*;

/// It keeps no loader alive, and outlives them.
#[derive(Default)]
pub(super) struct Journal {
    pages: Mutex<Pages>,
    is_closed: AtomicBool,
}

#[derive(Default)]
struct Pages {
    by_serial: BTreeMap<u64, Page>,
    /// The latest loader to define each class from each source, by its class and its parent.
    definers: HashMap<(String, Option<u64>, Name, String), u64>,
}

#[derive(Clone, Default)]
struct Page {
    description: String,
    name: String,
    class: String,
    /// `None` for one of the JDK's own, which is then `root`.
    parent: Option<u64>,
    root: &'static str,
    path: Vec<PathBuf>,
    /// How many of its classes came from no file.
    generated: usize,
    asked_parent: bool,
    skipped_parent: bool,
    replaced_by: Option<u64>,
    notes: Vec<String>,
}

/// Whether a description of the program needs it.
fn is_described(loader: Loader) -> bool {
    !loader.is_privileged()
        && !loader.is_reflective
        && loader.object.is_some_and(|it| !jdk::boot_class_loader::CLASS.is(it.class()))
}

impl Pages {
    fn of(&mut self, loader: Loader) -> &mut Page {
        if !self.by_serial.contains_key(&loader.serial) {
            let (parent, class) = (
                loader.parent(),
                loader.object.map(|it| it.class().to_string()).unwrap_or_default(),
            );
            let given = loader.name().map(|it| it.to_string());
            let page = Page {
                description: loader.to_string(),
                name: given
                    .unwrap_or_else(|| class.rsplit(['.', '$']).next().unwrap_or_default().into()),
                parent: is_described(parent).then_some(parent.serial),
                root: if parent.is_boot() { "bootstrap" } else { "platform" },
                class,
                ..Page::default()
            };
            self.by_serial.insert(loader.serial, page);
            if is_described(parent) {
                self.of(parent);
            }
        }
        self.by_serial.entry(loader.serial).or_default()
    }
}

impl Journal {
    pub(super) fn note(
        &self,
        loader: Loader,
        class: &[u8],
        source: &str,
        request: Option<&Request>,
    ) {
        if !is_described(loader) || source.starts_with("jrt:") {
            return;
        }
        let pages = &mut *self.pages.lock();
        let page = pages.of(loader);
        match file_of(source) {
            Some(file) if !page.path.contains(&file) => page.path.push(file),
            Some(_) => {}
            // The library makes a class for each lambda and proxy itself.
            None => page.generated += usize::from(request.is_some()),
        }
        if let Some(request) = request {
            let has_asked = request.asked.iter().any(|it| it.0 == loader.parent());
            *(if has_asked { &mut page.asked_parent } else { &mut page.skipped_parent }) = true;
        }
        let key = (page.class.clone(), page.parent, class.into(), source.into());
        if let Some(earlier) =
            pages.definers.insert(key, loader.serial).filter(|&it| it < loader.serial)
        {
            pages.by_serial.entry(earlier).or_default().replaced_by = Some(loader.serial);
        }
    }

    /// A later loader of the same class and parent that has defined one of its classes again.
    pub(super) fn replacement_of(&self, loader: Loader) -> Option<String> {
        let pages = &self.pages.lock().by_serial;
        Some(pages.get(&pages.get(&loader.serial)?.replaced_by?)?.description.clone())
    }

    /// Returns whether this is the first call.
    pub(super) fn close(&self) -> bool {
        !self.is_closed.swap(true, AcqRel)
    }
}

/// The jar, folder or dex file in a code source's URL or a dex file's location.
fn file_of(source: &str) -> Option<PathBuf> {
    let path = match source.trim_start_matches("jar:").strip_prefix("file:") {
        Some(url) => percent_decode_str(url).decode_utf8_lossy(),
        None => source.starts_with('/').then_some(source.into())?,
    };
    Some(Path::new(path.split('!').next()?).components().collect())
}

fn scratch_beside(file: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(std::path::absolute(file)?.parent().unwrap_or(file))
}

pub(super) fn ensure_writable(file: &Path) -> io::Result<()> {
    scratch_beside(file).map(drop)
}

pub(super) fn write(thread: &Thread, journal: &Journal, file: &Path) -> io::Result<()> {
    let system = Loader::of(jdk::class_loader::SYSTEM_LOADER.get_static().object());
    let loaders: Vec<_> =
        vm().registry.loaders().into_iter().filter(|&it| is_described(it)).collect();
    loaders.iter().for_each(|loader| _ = thread.root(loader.object));
    for loader in loaders {
        let (declared, lenders) = (declared_path(thread, loader), lenders_of(loader));
        let pages = &mut *journal.pages.lock();
        if loader == system || pages.by_serial.contains_key(&loader.serial) {
            lenders.iter().for_each(|&(lender, _)| _ = pages.of(lender));
            complete(pages.of(loader), declared, &lenders);
        }
    }
    let mut scratch = scratch_beside(file)?;
    scratch.write_all(render(&journal.pages.lock().by_serial, system.serial).as_bytes())?;
    scratch.persist(file).map(drop).map_err(io::Error::from)
}

/// What a loader says is on its path, which has more than the run has used.
fn declared_path(thread: &Thread, loader: Loader) -> Vec<PathBuf> {
    if loader.object.is_some_and(|it| jdk::is_application_loader(it.class())) {
        return std::env::split_paths(&vm().launch.class_path)
            .filter_map(|it| it.canonicalize().ok())
            .collect();
    }
    let sources =
        jdk::dalvik_launcher::SOURCES.call(thread, values![loader]).ok().and_then(Value::object);
    let sources = sources.into_iter().flat_map(|it| Array(it).objects(thread)).flatten();
    sources.filter_map(|source| file_of(&Str(source).to_string())).collect()
}

/// The loaders outside its chain of parents that it has got classes from, the most used first.
fn lenders_of(loader: Loader) -> Vec<(Loader, usize)> {
    // A parent can be written by reflection, so the chain may be a circle.
    let chain: Vec<_> =
        std::iter::successors(Some(loader), |it| Some(it.parent())).take(64).collect();
    let mut counts = BTreeMap::new();
    for definer in loader
        .found_classes()
        .iter()
        .map(|it| it.loader)
        .filter(|it| is_described(*it) && !chain.contains(it))
    {
        counts.entry(definer.serial).or_insert((definer, 0)).1 += 1;
    }
    let mut lenders: Vec<_> = counts.into_values().collect();
    lenders.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    lenders
}

fn complete(page: &mut Page, mut declared: Vec<PathBuf>, lenders: &[(Loader, usize)]) {
    declared
        .extend(page.path.iter().filter(|it| !declared.contains(it)).cloned().collect::<Vec<_>>());
    page.path = declared;
    for (place, (lender, count)) in lenders.iter().enumerate() {
        let becomes_parent =
            place == 0 && page.parent.is_none_or(|it| it == lender.parent().serial);
        let outcome = if becomes_parent {
            "which is made its parent here"
        } else {
            "and will not find them here"
        };
        page.notes.push(format!(
            "it got {count} classes from {lender}, not through its parent, {outcome}"
        ));
        page.parent = if becomes_parent { Some(lender.serial) } else { page.parent };
    }
}

/// The application's loader goes first. What could not be captured is said here and on stderr.
fn render(pages: &BTreeMap<u64, Page>, system: u64) -> String {
    let is_parent = |serial: u64| pages.values().any(|it| it.parent == Some(serial));
    let wanted =
        pages.iter().filter(|&(&serial, page)| page.replaced_by.is_none() || is_parent(serial));
    let mut wanted: Vec<_> = wanted.collect();
    wanted.sort_by_key(|&(&serial, _)| serial != system);
    let mut taken = BTreeSet::from(["", "bootstrap", "platform", "extension"].map(String::from));
    let mut unique = |name: &str| {
        let mut names = [name.trim().to_owned()]
            .into_iter()
            .chain((2..).map(|number| format!("{name}-{number}")));
        names.find(|it| taken.insert(it.clone())).unwrap_or_default()
    };
    let names: BTreeMap<_, _> =
        wanted.iter().map(|&(&serial, page)| (serial, unique(&page.name))).collect();
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let mut text =
        "# The loaders of one run. Check them with: parentage check --loaders FILE\n".to_owned();
    for (serial, page) in wanted {
        let (present, gone): (Vec<_>, Vec<_>) = page.path.iter().partition(|it| it.exists());
        let mut notes = page.notes.clone();
        notes.extend(
            (page.generated > 0)
                .then(|| format!("{} of its classes came from no file", page.generated)),
        );
        notes.extend(
            (page.asked_parent && page.skipped_parent)
                .then(|| "it asked its parent first for some classes only".into()),
        );
        notes.extend(gone.iter().map(|it| format!("{} is not there", it.display())));
        let _ = writeln!(text, "\n# {}", printable(&page.class).replace('\n', " "));
        for note in notes.iter().map(|note| printable(note).replace('\n', " ")) {
            print_error(format_args!(
                "notice: not captured for the loader {}: {note}",
                printable(&names[serial])
            ));
            let _ = writeln!(text, "# Not captured: {note}");
        }
        let parent = page.parent.map_or(page.root, |it| &names[&it]);
        let _ = writeln!(
            text,
            "[[loader]]\nname = {}\nparent = {}",
            quoted(&names[serial]),
            quoted(parent)
        );
        if page.skipped_parent {
            text += "delegation = \"child-first\"\n";
        }
        let entries: String =
            present.iter().map(|it| format!("\n  {},", quoted(&it.to_string_lossy()))).collect();
        let _ = writeln!(text, "path = [{entries}\n]");
    }
    text
}
