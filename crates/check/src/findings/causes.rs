//! The accident behind a fault. Findings with the same cause are shown as one.

use std::cell::OnceCell;

use hashbrown::HashMap;
use parentage_base::{Signature, name};
use parentage_link::Class as _;

use super::Findings;
use crate::intent::Need;
use crate::report::{ClassCopy, CopyStatus, Finding, Kind, Phase};
use crate::wording;
use crate::world::{Class, ClassId};

/// The packages that JDK 11 dropped with its Java EE and CORBA modules (JEP 320).
const DROPPED_BY_JDK_11: [&str; 8] = [
    "javax/activation/",
    "javax/jws/",
    "javax/rmi/CORBA/",
    "javax/xml/bind/",
    "javax/xml/soap/",
    "javax/xml/ws/",
    "com/sun/xml/internal/",
    "org/omg/",
];

/// What it costs to look into a hidden copy that has been read before.
const COPY_STEPS: usize = 256;

/// A class of each package, and none for a name that only starts those of packages.
#[derive(Default)]
pub(super) struct Packages<'w>(OnceCell<HashMap<&'w [u8], Option<ClassId>>>);

impl<'w> Findings<'_, 'w> {
    /// The finding for a class that `user` needs and its loader does not find.
    pub(super) fn absence(
        &self,
        user: ClassId,
        absent: &[u8],
        phase: Phase,
        message: String,
    ) -> Finding {
        let (catalog, loader) = (self.world.catalog, self.world.entry(user).loader);
        let mut finding =
            self.about(user, Kind::MissingClass, phase, message, String::new()).on_class(absent);
        finding.cause = match catalog.copies(absent).next() {
            Some(unseen) => {
                finding.copies.push(wording::class_copy(catalog, unseen, CopyStatus::Unseen));
                wording::why_unseen(catalog, loader, unseen)
            }
            None => self.why_absent(user, absent),
        };
        match self.intents.of(self.world.entry(user).source).about(absent) {
            Some(Need::Optional(place)) => {
                finding.message += &format!("; {place} makes it optional")
            }
            Some(Need::Required(coordinates)) => {
                finding.message += &format!("; the POM asks for {coordinates}")
            }
            None => {}
        }
        finding
    }

    /// Whether the absence of a class is something that the makers of `user` allow for. An entry
    /// class is in use, so its own jar cannot excuse what it lacks.
    pub(super) fn is_optional(&self, user: ClassId, absent: &[u8]) -> bool {
        let declared = || self.intents.of(self.world.entry(user).source).about(absent);
        self.world.program.unnamed_hosts.iter().any(|it| it.supplies(absent))
            || !self.reach.class(user).is_entry && matches!(declared(), Some(Need::Optional(_)))
    }

    fn why_absent(&self, user: ClassId, absent: &[u8]) -> String {
        let (catalog, release) = (self.world.catalog, self.world.profile.release());
        let package = name::package_of(absent);
        // R8 moves classes to other packages, so only the original name says which library it is.
        let original = self.world.names.class(absent);
        if original != name::dotted(absent) {
            return format!("no input supplies {original}");
        }
        if let Some(module) = self.absent_module_for(user, absent) {
            return format!("no input supplies the module {module}");
        }
        let packages = self.packages.0.get_or_init(|| {
            let mut packages = HashMap::new();
            for id in catalog.ids().filter(|&id| catalog.entry(id).obstacle.is_none()) {
                let own = name::package_of(catalog.entry(id).name);
                if *packages.entry(own).or_insert(None).get_or_insert(id) == id {
                    for end in memchr::memchr_iter(b'/', own) {
                        packages.entry(&own[..end]).or_default();
                    }
                }
            }
            packages
        });
        if let Some(&Some(neighbour)) = packages.get(package).filter(|_| !package.is_empty()) {
            return match self.are_of_one_library(user, neighbour) {
                true => format!("{} lacks classes of its own packages", self.library(user)),
                false => self.skew(user, neighbour),
            };
        }
        let is_dropped = |prefix: &&&str| {
            self.world.program.platform.jdk().is_some()
                && release.at_least(11)
                && absent.starts_with(prefix.as_bytes())
        };
        if let Some(prefix) = DROPPED_BY_JDK_11.iter().find(is_dropped) {
            let package = name::dotted(prefix.trim_end_matches('/').as_bytes());
            return format!("no input supplies {package}, which left the JDK in 11");
        }
        // A library's packages mostly share three parts, unless some of those are there.
        let ends = memchr::memchr_iter(b'/', absent).skip(2).map(|end| &absent[..end]);
        let family = ends.into_iter().find(|it| !packages.contains_key(it)).unwrap_or(package);
        format!(
            "no input supplies {}",
            name::dotted(if family.is_empty() { absent } else { family })
        )
    }

    /// The cause when one class was compiled against another version of a second.
    pub(super) fn skew(&self, user: ClassId, used: ClassId) -> String {
        let (user_library, used_library) = (self.library(user), self.library(used));
        if self.are_of_one_library(user, used) {
            format!("{user_library} does not match its own classes")
        } else {
            format!("{user_library} was not built for {used_library}")
        }
    }

    /// Within one source, only a library that was copied into it counts as another.
    fn are_of_one_library(&self, user: ClassId, used: ClassId) -> bool {
        let [user, used] = [user, used].map(|id| self.world.entry(id));
        let source = self.world.program.source(used.source);
        let embedded = source.artifact_of(used.name).filter(|it| it.embedded);
        user.source == used.source
            && (embedded.is_none() || embedded == source.artifact_of(user.name))
    }

    pub(super) fn hiding(&self, winner: ClassId, hidden: ClassId) -> String {
        format!("{} hides {}", self.library(winner), self.library(hidden))
    }

    /// A finding on `user` for a change in `used`. If a hidden copy of `used` or of a superclass
    /// would have served, the cause is that it is hidden.
    pub(super) fn mismatch(
        &mut self,
        user: ClassId,
        used: Class<'w>,
        member: Option<Signature<'_>>,
        (kind, phase): (Kind, Phase),
        message: String,
    ) -> Finding {
        let cause = if self.world.is_api_stub(used.id()) {
            format!("{} was not built for {}", self.library(user), self.world.program.platform)
        } else {
            self.skew(user, used.id())
        };
        let mut finding = self.about(user, kind, phase, message, cause);
        let is_missing = matches!(kind, Kind::MissingField | Kind::MissingMethod);
        let suspects = used.supertypes().take(if is_missing { usize::MAX } else { 1 });
        let (catalog, loader) = (self.world.catalog, self.world.entry(user).loader);
        let copy = |id, status, has_member| ClassCopy {
            has_member: is_missing.then_some(has_member),
            ..wording::class_copy(catalog, id, status)
        };
        finding.copies = vec![copy(used.id(), CopyStatus::Loaded, false)];
        for winner in suspects {
            let copies = catalog.copies(winner.declared().name());
            let copies = copies.inspect(|_| winner.account().spend(COPY_STEPS));
            for hidden in
                copies.filter(|&id| id != winner.id() && catalog.rank(loader, id).is_some())
            {
                let would_serve = match member.filter(|_| is_missing) {
                    Some(wanted) => self
                        .linker
                        .find_members(hidden, wanted.name)
                        .iter()
                        .any(|(_, it)| it.signature == wanted),
                    None => {
                        !self.world.has_same_bytes(winner.id(), hidden, &mut self.linker.reader)
                    }
                };
                if would_serve {
                    finding.cause = self.hiding(winner.id(), hidden);
                    finding.copies = vec![
                        copy(winner.id(), CopyStatus::Loaded, false),
                        copy(hidden, CopyStatus::Hidden, true),
                    ];
                    return finding;
                }
            }
        }
        finding
    }
}
