//! Uses of the platform that fail on some of Android's levels, and on which.

use parentage_base::Throwable;
use parentage_link::Class as _;

use super::Findings;
use super::verdict::Verdict;
use crate::levels::Levels;
use crate::reach::Path;
use crate::report::{Finding, Kind, Phase, Severity};
use crate::summary::{Fault, MemberName, Problem};
use crate::world::{Class, LinkError};

impl<'w> Findings<'_, 'w> {
    /// The devices on which a reference fails.
    pub(super) fn levels_failing(&self, fault: &Fault<'w>) -> Levels {
        let world = self.world;
        let present = match (&fault.problem, &fault.member) {
            (&Problem::Dated { absent, .. }, _) => return absent,
            (Problem::Unresolved { error: LinkError::Unloadable { name, .. }, .. }, _) => {
                world.levels_of_name(name, None)
            }
            (
                &Problem::Unresolved { error: LinkError::NoSuchField { owner }, .. },
                Some(member),
            )
            | (
                &Problem::Unresolved { error: LinkError::NoSuchMethod { owner }, .. },
                Some(member),
            ) => world.levels_of_member(owner, member.signature()),
            _ => None,
        };
        // What the newest platform has lost still works on the devices that had it.
        let is_before_platform = world.program.platform.android().is_some_and(|android| {
            android.boot_api.is_some_and(|of_classes| android.level() < of_classes)
        });
        match present {
            Some(present) if present != world.devices.all || is_before_platform => {
                world.devices.all - present
            }
            _ => Levels::ANY,
        }
    }

    pub(super) fn dated_reference(
        &self,
        user: Class<'w>,
        owner: Class<'w>,
        member: Option<&MemberName>,
        absent: Levels,
    ) -> Finding {
        let cause = self.dated_cause(user, absent);
        let Some(signature) = member.map(MemberName::signature) else {
            let message = format!("{owner} is not found");
            let finding = self.about(user.id(), Kind::MissingClass, Phase::Resolve, message, cause);
            return finding.on_class(owner.name());
        };
        let is_method = crate::names::is_method(signature.descriptor);
        let kind = if is_method { Kind::MissingMethod } else { Kind::MissingField };
        let message =
            format!("{owner} has no {}", self.world.names.signature(owner.name(), signature));
        self.about(user.id(), kind, Phase::Resolve, message, cause)
            .on_member(owner.name(), signature)
    }

    fn dated_cause(&self, user: Class<'w>, absent: Levels) -> String {
        let (devices, library) = (&self.world.devices, self.library(user.id()));
        let newest_without = devices.levels_of(absent).pop();
        let checked = devices.levels_of(devices.all);
        if let [only] = checked[..] {
            return format!("{library} uses what API {only} lacks");
        }
        match checked.into_iter().find(|&it| Some(it) > newest_without) {
            Some(level) => format!("{library} uses API {level} on older devices"),
            None => format!("{library} uses what some devices lack"),
        }
    }

    /// Classes that extend or implement what some devices lack.
    pub(super) fn add_dated_supertypes(&mut self) {
        let (world, linkage) = (self.world, self.linkage);
        if !world.uses_api_history() {
            return;
        }
        for (class, _) in linkage.classes() {
            let mut absent = world.levels_without(class);
            let state = self.reach.class(class.id());
            for supertype in class.superclass().into_iter().chain(class.interfaces()) {
                let is_stubbed = world.has_api_stub(supertype);
                let lacking = absent & world.levels_without(supertype);
                if lacking.is_empty() || is_stubbed && supertype.is_interface() {
                    continue;
                }
                // On each device, the first supertype that is absent takes the blame.
                absent = absent - lacking;
                if !supertype.is_platform() {
                    continue;
                }
                // D8's empty class lets its subclasses load, and throws when it is initialized.
                let path = if is_stubbed { state.initialized } else { state.loaded };
                let throws = Throwable::NoClassDefFound;
                let path = path.map(|it| it.failing_on(lacking, throws));
                self.add(Verdict::of(path.exposure, throws, Severity::Note), path, |this| {
                    let message = format!("the supertype {supertype} is not found");
                    let cause = this.dated_cause(class, lacking);
                    this.about(class.id(), Kind::MissingClass, Phase::Load, message, cause)
                        .on_class(supertype.name())
                        .throwing(throws)
                });
            }
        }
    }

    /// Says on which levels a finding throws.
    pub(super) fn add_levels(&self, finding: &mut Finding, path: Path) {
        let devices = &self.world.devices;
        if !self.world.uses_api_history() || finding.throws.is_none() {
            return;
        }
        let failing = match path.exposure.levels() & devices.all {
            Levels::NONE => devices.all,
            some => some,
        };
        finding.api_levels = devices.levels_of(failing).iter().map(ToString::to_string).collect();
        if failing != devices.all {
            finding.message += &format!(" on {}", devices.describe(failing));
        }
    }

    pub(super) fn suggest_every_level(&mut self) {
        let Some(android) = self.world.program.platform.android() else { return };
        if let Some(min_sdk) = android.min_sdk
            && android.has_history
            && !android.checks_all_levels()
            && android
                .boot_api
                .is_some_and(|it| min_sdk < it.major || android.sdk.has_newer_than(it))
        {
            self.notices.push(format!(
                "only API {} is checked; --api all checks every level from minSdk {min_sdk} up",
                android.level()
            ));
        }
    }
}
