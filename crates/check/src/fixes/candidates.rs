//! The changes that might mend the errors of one cause, the mildest first.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use parentage_base::Name;
use parentage_base::limits::MAX_NEIGHBOUR_JARS;
use parentage_program::{
    ALL_UNNAMED, EntryOrigin, LoaderId, PackageGrant, Program, ReadGrant, SourceId,
};
use parentage_source::{Source, SourceKind};

use super::{Change, in_build};
use crate::dependencies::Dependencies;
use crate::describe::{UNRESOLVED_MODULE, module_name, source_name, source_path};
use crate::report::{CopyStatus, Finding, Kind};

pub(super) struct Candidates<'p> {
    program: &'p Program,
    dependencies: Option<Dependencies<'p>>,
    /// The jars that lie beside the inputs, and are on no path.
    neighbours: OnceCell<Vec<Source>>,
}

impl<'p> Candidates<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Self { program, dependencies: Dependencies::of(program), neighbours: OnceCell::new() }
    }

    pub(super) fn of<'a>(&'a self, errors: &'a [&Finding]) -> impl Iterator<Item = Change> + 'a {
        let ways = [
            Self::grant,
            Self::open,
            Self::add_module,
            Self::reorder,
            Self::remove,
            Self::recompile,
            Self::add_jar,
        ];
        // A user of a build changes the build, and not the class path that comes of it.
        let dependencies = self.dependencies.iter();
        let in_build = dependencies.flat_map(|it| in_build::changes(self.program, it, errors[0]));
        in_build.chain(ways.into_iter().filter_map(move |way| way(self, errors)))
    }

    fn change(&self, advice: String, make: impl FnOnce(&mut Program)) -> Option<Change> {
        let mut program = self.program.clone();
        make(&mut program);
        Some(Change { advice, program, recompiled: None })
    }

    fn source(&self, path: &str) -> Option<SourceId> {
        (0..self.program.sources.len() as u32)
            .map(SourceId)
            .find(|&id| source_path(self.program, id) == path)
    }

    /// By its coordinates, if a build has brought it in.
    fn name_of(&self, source: SourceId) -> String {
        let path = self.program.source(source).path();
        let dependency = self.dependencies.as_ref().and_then(|it| it.build.dependency_at(path));
        dependency.map_or_else(|| source_name(self.program, source), |it| it.coordinates.clone())
    }

    fn copy(&self, error: &Finding, status: CopyStatus) -> Option<SourceId> {
        self.source(&error.copies.iter().find(|it| it.status == status)?.source)
    }

    fn module_of(&self, source: SourceId) -> Option<String> {
        let is_module = self.program.source(source).module_name().is_some()
            || self.program.modules.iter().any(|it| it.sources.contains(&source));
        if is_module { Some(module_name(self.program, source)) } else { None }
    }

    fn holder_of(&self, class: &str) -> Option<SourceId> {
        let file = class_file(class);
        (0..self.program.sources.len() as u32)
            .map(SourceId)
            .find(|&id| self.program.source(id).find(&file).is_some())
    }

    /// `--add-reads` if one module does not read another, and otherwise `--add-exports`.
    fn grant(&self, errors: &[&Finding]) -> Option<Change> {
        let first = errors[0];
        let is_denial = matches!(first.kind, Kind::Inaccessible | Kind::BadSupertype)
            && first.copies.is_empty();
        if !is_denial {
            return None;
        }
        let class = &first.target.as_ref()?.class;
        let owner = self.module_of(self.holder_of(class)?);
        let user = |error: &&Finding| self.source(&error.source).and_then(|it| self.module_of(it));
        if first.cause.contains(" does not read ") {
            let (module, read) = (user(&first)?, owner.unwrap_or(ALL_UNNAMED.into()));
            let advice = format!("run java with --add-reads {module}={read}");
            return self.change(advice, |it| {
                it.java.add_reads.push(ReadGrant { module, targets: vec![read] })
            });
        }
        let (module, package) = (owner?, class.rsplit_once('.')?.0.to_owned());
        let targets = self.modules_of(errors);
        let advice =
            format!("run java with --add-exports {module}/{package}={}", targets.join(","));
        self.change(advice, |it| {
            it.java.add_exports.push(PackageGrant { module, package, targets })
        })
    }

    fn open(&self, errors: &[&Finding]) -> Option<Change> {
        if errors[0].kind != Kind::ClosedPackage {
            return None;
        }
        let class = &errors[0].target.as_ref()?.class;
        let module = self.module_of(self.holder_of(class)?)?;
        let (package, targets) = (class.rsplit_once('.')?.0.to_owned(), self.modules_of(errors));
        let advice = format!("run java with --add-opens {module}/{package}={}", targets.join(","));
        self.change(advice, |it| it.java.add_opens.push(PackageGrant { module, package, targets }))
    }

    /// The modules that the errors are in, as `java`'s options name them.
    fn modules_of(&self, errors: &[&Finding]) -> Vec<String> {
        let module =
            |error: &&Finding| self.source(&error.source).and_then(|it| self.module_of(it));
        let modules: BTreeSet<_> =
            errors.iter().map(|it| module(it).unwrap_or(ALL_UNNAMED.into())).collect();
        modules.into_iter().collect()
    }

    /// A module may be unseen for other reasons, such as a bundle's imports, which no option mends.
    fn add_module(&self, errors: &[&Finding]) -> Option<Change> {
        if !errors[0].cause.contains(UNRESOLVED_MODULE) {
            return None;
        }
        let module = self.module_of(self.copy(errors[0], CopyStatus::Unseen)?)?;
        self.change(format!("run java with --add-modules {module}"), |it| {
            it.java.add_modules.push(module)
        })
    }

    fn reorder(&self, errors: &[&Finding]) -> Option<Change> {
        let [winner, hidden] =
            [CopyStatus::Loaded, CopyStatus::Hidden].map(|it| self.copy(errors[0], it));
        let (winner, hidden) = (winner?, hidden?);
        let (loader, to, from) =
            self.program.loaders.iter().enumerate().find_map(|(loader, spec)| {
                let place = |source| {
                    spec.path
                        .iter()
                        .position(|it| it.source == source && it.origin != EntryOrigin::Platform)
                };
                let (to, from) = (place(winner)?, place(hidden)?);
                if to < from { Some((loader, to, from)) } else { None }
            })?;
        let [winner, hidden] = [winner, hidden].map(|it| self.name_of(it));
        let verb = if self.dependencies.is_some() { "declare" } else { "put" };
        self.change(format!("{verb} {hidden} before {winner}"), |it| {
            it.loaders[loader].path[to..=from].rotate_right(1)
        })
    }

    /// The source whose copy hides a better one, or that has a second copy for another loader.
    fn remove(&self, errors: &[&Finding]) -> Option<Change> {
        let copies = &errors[0].copies;
        let loaded = copies.iter().filter(|it| copies.len() > 1 && it.status == CopyStatus::Loaded);
        let entries = || self.program.loaders.iter().flat_map(|it| &it.path);
        let is_removable = |source: &SourceId| {
            entries().any(|it| it.source == *source && it.origin != EntryOrigin::Platform)
                && errors.iter().all(|it| self.source(&it.source) != Some(*source))
        };
        let source = loaded.filter_map(|it| self.source(&it.source)).filter(is_removable).max()?;
        self.change(format!("remove {}", self.name_of(source)), |program| {
            for loader in &mut program.loaders {
                loader.path.retain(|entry| entry.source != source);
            }
        })
    }

    fn recompile(&self, errors: &[&Finding]) -> Option<Change> {
        let (first, release) = (errors[0], self.program.platform.jdk()?.release);
        let is_of_jdk = first.target.as_ref().is_some_and(|it| it.class.starts_with("java."));
        let may_help = first.kind == Kind::UnsupportedVersion
            || first.kind == Kind::MissingMethod && is_of_jdk;
        if !may_help {
            return None;
        }
        let source = self.source(&first.source)?;
        let advice =
            format!("compile {} with --release {release}", source_name(self.program, source));
        Some(Change { advice, program: self.program.clone(), recompiled: Some(source) })
    }

    /// A jar that another loader has, or else one that lies beside the inputs.
    fn add_jar(&self, errors: &[&Finding]) -> Option<Change> {
        let (first, release) = (errors[0], self.program.platform.jdk()?.release);
        if first.kind != Kind::MissingClass {
            return None;
        }
        let class = class_file(&first.target.as_ref()?.class);
        let loader = self.program.loaders.iter().position(|it| it.name == first.loader)?;
        let unseen = self.copy(first, CopyStatus::Unseen).map(|it| self.program.source(it));
        // A bundle gets another's classes by importing them, and the cause names that header.
        if unseen.is_some() && self.program.bundles.is_some() {
            return None;
        }
        let supplies = |jar: &&Source| jar.find(&class).is_some() && !self.is_on_path(jar, loader);
        let jar = unseen.or_else(|| self.neighbours().iter().find(supplies))?;
        let place = match self.program.loaders.len() {
            ..=3 => "the class path".to_owned(),
            _ => format!("the loader {}", first.loader),
        };
        let program =
            self.program.with_jar(LoaderId(loader as u32), Source::open(jar.path(), release).ok()?);
        Some(Change {
            advice: format!("add {} to {place}", jar.path().display()),
            program,
            recompiled: None,
        })
    }

    /// Whether a loader has half of a jar's classes already, and so another version of it. Two
    /// versions on one path may link, but they are no fix.
    fn is_on_path(&self, jar: &Source, loader: usize) -> bool {
        /// How many of the jar's classes are looked for.
        const SAMPLE: usize = 200;
        let path = &self.program.loaders[loader].path;
        let (mut sought, mut found) = (0, 0);
        for (entry, _) in jar.classes().step_by(1 + jar.classes().count() / SAMPLE) {
            sought += 1;
            if path.iter().any(|it| self.program.source(it.source).find(jar.name(entry)).is_some())
            {
                found += 1;
            }
        }
        2 * found >= sought
    }

    fn neighbours(&self) -> &[Source] {
        self.neighbours.get_or_init(|| {
            let entries = self
                .program
                .loaders
                .iter()
                .flat_map(|it| &it.path)
                .filter(|it| it.origin != EntryOrigin::Platform);
            let jars = entries
                .map(|it| self.program.source(it.source))
                .filter(|it| it.kind() == SourceKind::Jar);
            let named: BTreeSet<&Path> = jars.map(Source::path).collect();
            let folders: BTreeSet<_> = named.iter().filter_map(|it| it.parent()).collect();
            let listing = |folder: &Path| {
                let files = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
                files.map(|it| folder.join(it.file_name())).collect::<Vec<_>>()
            };
            let is_other_jar = |it: &PathBuf| {
                it.extension().is_some_and(|it| it == "jar") && !named.contains(&**it)
            };
            let others: BTreeSet<_> =
                folders.into_iter().flat_map(listing).filter(is_other_jar).collect();
            let open = |jar: &PathBuf| Source::open(jar, self.program.platform.jdk()?.release).ok();
            others.iter().take(MAX_NEIGHBOUR_JARS).filter_map(open).collect()
        })
    }
}

fn class_file(class: &str) -> Vec<u8> {
    [&Name::from_dotted(class)[..], b".class"].concat()
}
