//! The modules on `--module-path`, found as `ModuleFinder.of` finds them.

use std::path::{Path, PathBuf};

use parentage_classfile::ModuleDescriptor;
use parentage_source::{Reader, Source, SourceKind};

use super::Builder;
use crate::class_path::files_in;
use crate::unsupported::extension;
use crate::{ProgramError, SourceId, Unsupported};

/// A module of the program's own.
#[derive(Clone, Debug)]
pub struct PathModule {
    pub name: String,
    /// Those of `--patch-module`, and last its own.
    pub sources: Vec<SourceId>,
    /// An automatic module has none.
    pub descriptor: Option<ModuleDescriptor>,
}

impl Builder<'_> {
    /// Of two modules with one name, the JDK's or the earlier entry's is the one.
    pub(super) fn open_module_path(&mut self) -> Result<Vec<PathModule>, ProgramError> {
        let java = &self.description.java;
        let mut modules: Vec<PathModule> = Vec::new();
        for entry in
            java.module_path.iter().flat_map(|it| self.expander.non_empty(it)).collect::<Vec<_>>()
        {
            let mut here: Vec<(String, PathBuf)> = Vec::new();
            for file in module_files(&entry)? {
                let source = Source::open(&file, self.jdk.release)?;
                let (name, descriptor) = describe(&source)?;
                if let Some((_, other)) = here.iter().find(|(known, _)| *known == name) {
                    return Err(bad(
                        &file,
                        format!("{} in the same folder is also the module {name}", other.display()),
                    ));
                }
                here.push((name.clone(), file));
                let of_jdk =
                    self.jdk.modules.iter().filter_map(|&it| self.opener.source(it).module_name());
                if of_jdk.chain(modules.iter().map(|it| &*it.name)).any(|known| known == name) {
                    let path = source.path().display();
                    self.opener
                        .notices
                        .push(format!("{path} is never read: an earlier module is named {name}"));
                } else {
                    modules.push(PathModule {
                        name,
                        sources: vec![self.opener.add(source)],
                        descriptor,
                    });
                }
            }
        }
        for (name, path) in &java.patch_modules {
            let module = modules.iter_mut().find(|it| it.name == *name);
            let module =
                module.ok_or_else(|| ProgramError::PatchOfNoModule { name: name.clone() })?;
            for file in self.expander.non_empty(path) {
                let patch = self.opener.add(Source::open(&file, self.jdk.release)?);
                module.sources.insert(module.sources.len() - 1, patch);
            }
        }
        Ok(modules)
    }
}

/// An entry is one module, or a folder of them.
fn module_files(entry: &Path) -> Result<Vec<PathBuf>, ProgramError> {
    let is_exploded = |folder: &Path| folder.join("module-info.class").is_file();
    let is_folder = entry.metadata().map_err(|error| ProgramError::io(entry, error))?.is_dir();
    let is_module =
        |it: &PathBuf| is_exploded(it) || matches!(extension(it).as_deref(), Some("jar" | "jmod"));
    let files = match is_folder && !is_exploded(entry) {
        true => files_in(entry)?.into_iter().filter(is_module).collect(),
        false => vec![entry.to_owned()],
    };
    match files.iter().find(|it| extension(it).as_deref() == Some("jmod")) {
        Some(jmod) => {
            Err(ProgramError::Unsupported { path: jmod.clone(), what: Unsupported::Jmod })
        }
        None if files.is_empty() => {
            Err(bad(entry, "it holds no jar and no module-info.class".into()))
        }
        None => Ok(files),
    }
}

fn describe(source: &Source) -> Result<(String, Option<ModuleDescriptor>), ProgramError> {
    let path = source.path();
    if let Some(entry) = source.find(b"module-info.class") {
        let descriptor = ModuleDescriptor::parse(&source.read(entry, &mut Reader::default())?)
            .map_err(|error| bad(path, format!("module-info.class is damaged: {error}")))?;
        return Ok((descriptor.name.clone(), Some(descriptor)));
    }
    if source.kind() != SourceKind::Jar || extension(path).as_deref() != Some("jar") {
        return Err(bad(path, "it is neither a .jar nor has a module-info.class".into()));
    }
    if let Some((_, class)) = source.classes().find(|(_, class)| !class.contains(&b'/')) {
        let class = parentage_base::name::text(class);
        return Err(bad(path, format!("the class {class} is in no package")));
    }
    let declared = source.manifest().and_then(|it| it.main_attribute("Automatic-Module-Name"));
    let name = declared.map_or_else(
        || automatic_name(&path.file_stem().unwrap_or_default().to_string_lossy()),
        str::to_owned,
    );
    match name.split('.').find(|part| !is_identifier(part)) {
        Some(part) => {
            Err(bad(path, format!("{part:?} in the module name {name} is not a Java identifier")))
        }
        None => Ok((name, None)),
    }
}

/// `commons-io-2.4` is `commons.io`: the version starts at the first number that a dot or the end follows.
fn automatic_name(stem: &str) -> String {
    let is_version = |rest: &str| {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        after.len() < rest.len() && (after.is_empty() || after.starts_with('.'))
    };
    let end = stem.match_indices('-').map(|(at, _)| at).find(|&at| is_version(&stem[at + 1..]));
    let words = stem[..end.unwrap_or(stem.len())].split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(".")
}

fn is_identifier(word: &str) -> bool {
    const RESERVED: &str = "_ abstract assert boolean break byte case catch char class const continue \
        default do double else enum extends false final finally float for goto if implements import \
        instanceof int interface long native new null package private protected public return short \
        static strictfp super switch synchronized this throw throws transient true try void volatile while";
    word.starts_with(|c: char| !c.is_numeric())
        && word.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
        && RESERVED.split(' ').all(|reserved| reserved != word)
}

fn bad(path: &Path, why: String) -> ProgramError {
    ProgramError::BadModule { path: path.to_owned(), why }
}
