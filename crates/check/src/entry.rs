//! Where the program starts.

use parentage_base::{Name, Signature};
use parentage_link::lookup::lookup_in_superclasses;
use parentage_program::{EntryOrigin, LoaderId, LoaderKind, SourceId};
use parentage_source::SourceKind;

use crate::linkage::Linkage;
use crate::report::{self, EntryRule};
use crate::world::{Class, ClassId, Method};
use crate::{Error, Options};

#[derive(Default)]
pub(crate) struct EntryPoints {
    /// Entered at `main`.
    pub mains: Vec<ClassId>,
    /// Entered at all of their methods.
    pub classes: Vec<ClassId>,
    /// A `Main-Class` that is not there, and the jar that declares it.
    pub absent_mains: Vec<(LoaderId, SourceId, String)>,
    pub described: Vec<report::EntryPoint>,
}

impl EntryPoints {
    pub(crate) fn choose(linkage: &Linkage<'_>, options: &Options) -> Result<Self, Error> {
        let program = linkage.world.program;
        let mut entries = Self::default();
        for main in options.mains.iter().chain(&program.main_class) {
            entries.add_named_main(linkage, main)?;
        }
        for pattern in &options.entries {
            entries.add_pattern(linkage, pattern)?;
        }
        if entries.described.is_empty() {
            let loaders = (0..).map(LoaderId).zip(&program.loaders);
            let own = loaders
                .filter(|(_, it)| matches!(it.kind, LoaderKind::Application | LoaderKind::Custom));
            own.for_each(|(loader, _)| entries.add_defaults(linkage, loader));
        }
        Ok(entries)
    }

    fn add_named_main(&mut self, linkage: &Linkage<'_>, name: &str) -> Result<(), Error> {
        let (world, internal) = (linkage.world, Name::from_dotted(name));
        let anywhere = || world.catalog.copies(&internal).find(|&id| world.catalog.is_defined(id));
        let Some(id) = world.catalog.find(world.program.application, &internal).or_else(anywhere)
        else {
            let simple = parentage_base::name::simple_name(&internal);
            let mut names = linkage.checked.iter().map(|&id| world.entry(id).name);
            let near =
                names.find(|it| parentage_base::name::simple_name(it).eq_ignore_ascii_case(simple));
            return Err(Error::NoSuchMainClass {
                name: name.into(),
                near: near.map(parentage_base::name::dotted),
            });
        };
        if world.class(id).is_some_and(|class| lookup_main(class).is_none()) {
            return Err(Error::NoMainMethod(name.into()));
        }
        self.mains.push(id);
        self.describe(EntryRule::Main, name);
        Ok(())
    }

    fn add_pattern(&mut self, linkage: &Linkage<'_>, pattern: &str) -> Result<(), Error> {
        let internal = Name::from_dotted(pattern);
        let before = self.classes.len();
        self.classes.extend(
            linkage.checked.iter().filter(|&&id| matches(&internal, linkage.world.entry(id).name)),
        );
        if self.classes.len() == before {
            return Err(Error::NoSuchEntry(pattern.into()));
        }
        self.describe(EntryRule::Pattern, pattern);
        Ok(())
    }

    /// What a loader's first entry declares and its class folders; failing those, its first entry.
    fn add_defaults(&mut self, linkage: &Linkage<'_>, loader: LoaderId) {
        let (world, program) = (linkage.world, linkage.world.program);
        let path =
            program.loader(loader).path.iter().filter(|it| it.origin != EntryOrigin::Platform);
        let Some(first) = path.clone().next().map(|it| it.source) else { return };
        let before = self.described.len();
        let manifest = program.source(first).manifest().filter(|_| loader == program.application);
        if let Some(main) = manifest.and_then(|it| it.main_attribute("Main-Class")).map(str::trim) {
            match world.catalog.find(loader, &Name::from_dotted(main)) {
                Some(id) => self.mains.push(id),
                None => self.absent_mains.push((loader, first, main.into())),
            }
            self.describe(EntryRule::MainClass, main);
        }
        let named = path
            .filter(|it| !matches!(it.origin, EntryOrigin::Manifest { .. }))
            .map(|it| it.source);
        let is_class_folder = |&id: &SourceId| {
            program.source(id).kind() == SourceKind::Folder
                && program.source(id).classes().next().is_some()
        };
        for folder in named.filter(is_class_folder) {
            self.add_source(linkage, loader, folder, EntryRule::Folder);
        }
        if self.described.len() == before {
            self.add_source(linkage, loader, first, EntryRule::FirstEntry);
        }
    }

    fn add_source(
        &mut self,
        linkage: &Linkage<'_>,
        loader: LoaderId,
        source: SourceId,
        rule: EntryRule,
    ) {
        let world = linkage.world;
        let is_there =
            |&&id: &&ClassId| (world.entry(id).loader, world.entry(id).source) == (loader, source);
        self.classes.extend(linkage.checked.iter().filter(is_there));
        self.describe(rule, &world.program.source(source).path().to_string_lossy());
    }

    fn describe(&mut self, rule: EntryRule, name: &str) {
        self.described.push(report::EntryPoint { rule, name: name.into() });
    }
}

/// The method that the launcher calls. Recent releases also take one without arguments.
pub(crate) fn lookup_main(class: Class<'_>) -> Option<Method<'_>> {
    let descriptors = [&b"([Ljava/lang/String;)V"[..], b"()V"];
    descriptors
        .into_iter()
        .find_map(|it| lookup_in_superclasses(class, Signature::new(b"main", it)))
}

/// Whether a name matches a pattern in which `*` stands for any run of characters.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    let mut pieces = pattern.split(|&byte| byte == b'*');
    let rest = pieces.next().and_then(|first| name.strip_prefix(first));
    let Some(last) = pieces.next_back() else { return rest.is_some_and(<[u8]>::is_empty) };
    let after =
        |rest: &'_ [u8], piece: &[u8]| memchr::memmem::find(rest, piece).map(|at| at + piece.len());
    let rest = rest
        .and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(&rest[after(rest, piece)?..])));
    rest.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_any_run() {
        assert!(matches(b"shop/*", b"shop/web/Cart"));
        assert!(matches(b"*/web/*Servlet", b"shop/web/CartServlet"));
        assert!(matches(b"shop/Cart", b"shop/Cart"));
        assert!(!matches(b"shop/Cart", b"shop/Cart$Line"));
        assert!(!matches(b"ab*ba", b"aba"));
    }
}
