//! Whether an absent class was meant to be there.
//!
//! Every library names classes that most programs leave out, and a path to some of them stays open
//! because an input decides it. So that a path is open does not make an error. It takes evidence.

use parentage_base::name;
use parentage_program::{Guessed, LoaderKind};

use super::Findings;
use super::verdict::{Reason, Verdict};
use crate::app_resources::is_plugin;
use crate::intent::Need;
use crate::reach::{Choice, Doubt, Exposure};
use crate::report::Severity;
use crate::values::Setting;
use crate::world::ClassId;

/// With at least so many classes of a jar using a library, it is not just one adapter's.
const WIDELY_USED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    Certain,
    OwnCode,
    InApp,
    InPlugin,
    Required,
    Listed,
    WidelyUsed,
    PackageIsThere,
    Relocated,
    NotImported,
    Optional,
    Off,
    Probed,
    Lacking,
    LoaderIsGuessed,
    ForAnotherLoader,
}

impl Evidence {
    fn severity(self) -> Severity {
        match self {
            Self::Optional => Severity::Note,
            Self::Off | Self::Probed | Self::Lacking => Severity::Warning,
            Self::LoaderIsGuessed | Self::ForAnotherLoader | Self::InPlugin => Severity::Warning,
            _ => Severity::Error,
        }
    }

    pub(super) fn why(self) -> &'static str {
        match self {
            Self::Certain => "no choice stands between an entry point and it",
            Self::OwnCode => "the program's own code uses the class",
            Self::InApp => "the entry points reach it, and an app must have what its code uses",
            Self::InPlugin => "a plug-in uses the class, in code that its host may enter by name",
            Self::Required => "the jar that uses the class declares that it needs it",
            Self::Listed => "the program lists a jar for it, which is not there",
            Self::WidelyUsed => "its jar uses the absent library widely, near the entry points",
            Self::PackageIsThere => "another jar has the package, so it should have the class too",
            Self::Relocated => "its jar holds the class under another name",
            Self::NotImported => "the class is there, and its bundle lacks only the import",
            Self::Optional => "its jar declares the library optional, and a choice leads to it",
            Self::Off => "it needs a setting that nothing is seen to turn on",
            Self::Probed => "its jar probes for the library, and a choice leads to it",
            Self::Lacking => {
                "a choice leads to it, and nothing shows that the library should be there"
            }
            Self::ForAnotherLoader => {
                "its jar is also in a loader that has the class, and may do this work only there"
            }
            Self::LoaderIsGuessed => "the recording could not find out all that its loader sees",
        }
    }
}

impl Findings<'_, '_> {
    /// Revises the verdict on an absent class that `user` refers to.
    pub(super) fn weigh_absence(
        &self,
        verdict: Verdict,
        user: ClassId,
        absent: &[u8],
        exposure: Exposure,
    ) -> Verdict {
        if let Some(verdict) = self.weigh_absence_on_android(verdict, absent) {
            return verdict;
        }
        let evidence = match verdict.reason {
            Reason::Reached | Reason::Guessed if self.world.program.is_supplied_by_host(absent) => {
                return Verdict::note(Reason::SuppliedByHost);
            }
            Reason::Reached if self.may_be_found_unseen(user, absent) => Evidence::LoaderIsGuessed,
            Reason::Reached if exposure.doubt.choices > 0 && self.works_elsewhere(user, absent) => {
                Evidence::ForAnotherLoader
            }
            Reason::Guessed
                if self.may_be_found_unseen(user, absent) || self.works_elsewhere(user, absent) =>
            {
                return verdict;
            }
            Reason::Reached
                if self.is_behind_field(exposure.doubt)
                    && self.is_needed_by_own_code(user, absent, exposure.doubt) =>
            {
                Evidence::OwnCode
            }
            Reason::Reached => self.evidence_on_path(user, absent, exposure.doubt),
            Reason::Guessed
                if !exposure.doubt.is_off
                    && self.is_needed_by_own_code(user, absent, exposure.doubt) =>
            {
                Evidence::OwnCode
            }
            Reason::Guessed if self.is_needed_by_plugin(user, absent) => Evidence::InPlugin,
            _ => return verdict,
        };
        evidence.into()
    }

    /// The same for a class that is looked up by its name. Code that does so is mostly prepared for
    /// its absence, in ways that cannot be seen, so it takes more.
    pub(super) fn weigh_absent_name(
        &self,
        verdict: Verdict,
        user: ClassId,
        absent: &[u8],
        exposure: Exposure,
    ) -> Verdict {
        let (source, doubt) = (self.world.entry(user).source, exposure.doubt);
        let is_beside = |twin: ClassId| self.world.entry(twin).source == source;
        let evidence = match verdict.reason {
            Reason::Reached if self.world.program.is_supplied_by_host(absent) => {
                return Verdict::note(Reason::SuppliedByHost);
            }
            Reason::Reached if self.may_be_found_unseen(user, absent) => Evidence::LoaderIsGuessed,
            Reason::Reached if doubt.is_off => Evidence::Off,
            Reason::Reached if doubt.choices == 0 => Evidence::Certain,
            Reason::Reached if self.reach.class(user).is_entry => Evidence::OwnCode,
            Reason::Reached
                if doubt.choices <= Doubt::REMOTE
                    && self.relocated_twin(source, absent).is_some_and(is_beside) =>
            {
                Evidence::Relocated
            }
            Reason::Reached => Evidence::Lacking,
            _ => return verdict,
        };
        evidence.into()
    }

    /// Whether the real loader may find a class by a path or a route that its recording lacks.
    fn may_be_found_unseen(&self, user: ClassId, absent: &[u8]) -> bool {
        let (program, catalog) = (self.world.program, self.world.catalog);
        if program.loaders.iter().all(|it| it.guessed.is_empty()) {
            return false;
        }
        let is_elsewhere = catalog.copies(absent).next().is_some();
        let package = self.packages().get(name::package_of(absent));
        let is_unknown = package.is_none_or(|it| it.classes.is_empty());
        let asked = catalog.search_orders.asked(self.world.entry(user).loader, absent);
        let mut guesses = asked.into_iter().flat_map(|it| &program.loader(it).guessed);
        guesses.any(|it| match it {
            Guessed::Routes => is_elsewhere,
            Guessed::Path => is_unknown,
            Guessed::Classes => true,
        })
    }

    /// A launcher often shares a jar with the program that it starts, and uses a small part of it.
    fn works_elsewhere(&self, user: ClassId, absent: &[u8]) -> bool {
        let (catalog, entry) = (self.world.catalog, self.world.entry(user));
        catalog.loader_kind(entry.loader) == LoaderKind::Application
            && catalog.copies(entry.name).any(|twin| {
                let other = catalog.entry(twin);
                other.source == entry.source
                    && catalog.is_defined(twin)
                    && catalog.find(other.loader, absent).is_some()
            })
    }

    /// Parsers of command lines turn such a setting on, by reflection.
    fn is_behind_field(&self, doubt: Doubt) -> bool {
        match doubt.choice {
            Some(Choice::Setting(id)) if doubt.is_off => {
                matches!(self.evaluator.interner.setting(id), Setting::Field(_))
            }
            _ => false,
        }
    }

    fn evidence_on_path(&self, user: ClassId, absent: &[u8], doubt: Doubt) -> Evidence {
        let source = self.world.entry(user).source;
        if doubt.choices == 0 {
            return Evidence::Certain;
        }
        let need = self.intents.need(source, absent);
        let is_entry = self.reach.class(user).is_entry;
        // R8 refuses to build an app that lacks a class, unless it is told not to mind.
        if self.world.is_android() {
            return match need {
                Some(Need::Optional(_)) if !is_entry => Evidence::Optional,
                _ if doubt.is_off && !crate::world::is_of_platform(absent) => Evidence::Off,
                _ => Evidence::InApp,
            };
        }
        let usage = self.usage(user, absent);
        let is_optional = matches!(need, Some(Need::Optional(_))) && !is_entry;
        // A jar that is of no use without a library needs it, whatever it declares.
        if is_optional && (doubt.is_off || usage.is_probed || !usage.pervades_jar) {
            return Evidence::Optional;
        }
        let is_near = doubt.choices <= Doubt::NEAR && usage.classes >= WIDELY_USED
            || doubt.choices <= Doubt::FAIRLY_NEAR && usage.reached_classes >= WIDELY_USED;
        let is_remote = doubt.choices > Doubt::REMOTE;
        if doubt.is_off {
            Evidence::Off
        } else if self.ownership.is_own(user)
            && (is_entry
                || !usage.is_probed
                || usage.classes >= WIDELY_USED && doubt.choices <= Doubt::FAIRLY_NEAR)
        {
            Evidence::OwnCode
        } else if matches!(need, Some(Need::Required(_))) && !is_remote && !usage.is_caught {
            Evidence::Required
        } else if usage.is_probed {
            Evidence::Probed
        } else if !is_remote && self.lacks_import(user, absent) {
            Evidence::NotImported
        } else if self.intents.is_in_listed_jar(absent) && !is_remote {
            Evidence::Listed
        } else if is_near && !matches!(need, Some(Need::Provided))
            || usage.pervades_jar && !is_remote
        {
            Evidence::WidelyUsed
        } else if !is_remote && self.is_package_of_another_jar(source, name::package_of(absent)) {
            Evidence::PackageIsThere
        } else {
            Evidence::Lacking
        }
    }

    fn is_needed_by_plugin(&self, user: ClassId, absent: &[u8]) -> bool {
        let entry = self.world.entry(user);
        is_plugin(self.world.program, entry.loader, entry.source)
            && self.ownership.is_own(user)
            && !matches!(self.intents.need(entry.source, absent), Some(Need::Optional(_)))
    }

    /// For a use that only a guess or a field leads to.
    fn is_needed_by_own_code(&self, user: ClassId, absent: &[u8], doubt: Doubt) -> bool {
        if doubt.choices > Doubt::REMOTE || !self.ownership.is_own(user) || self.world.is_android()
        {
            return false;
        }
        match self.intents.need(self.world.entry(user).source, absent) {
            Some(Need::Optional(_) | Need::Provided) => false,
            Some(Need::Required(_)) => true,
            None => {
                let usage = self.usage(user, absent);
                (usage.classes >= WIDELY_USED || self.intents.is_in_listed_jar(absent))
                    && !usage.is_probed
            }
        }
    }
}

impl From<Evidence> for Verdict {
    fn from(evidence: Evidence) -> Self {
        Self { severity: evidence.severity(), reason: Reason::Absence(evidence) }
    }
}
