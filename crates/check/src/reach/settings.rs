//! Which settings the reached code itself changes.

use hashbrown::{HashMap, HashSet};

use super::walk::Walk;
use super::{Choice, Exposure};
use crate::values::{EvaluationId, SettingId, Shape};

#[derive(Default)]
pub(super) struct Settings {
    changes: HashMap<SettingId, Change>,
    /// The methods that have a branch on each, to be walked again when it changes.
    readers: HashMap<SettingId, Vec<EvaluationId>>,
    known_readers: HashSet<(SettingId, EvaluationId)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// Code that may run stores something else than the default.
    Possible,
    /// Code that surely runs stores another constant.
    Sure,
}

impl Walk<'_, '_, '_> {
    /// The exposure of code in `reader` that runs only if a setting does not have its default.
    pub(super) fn behind_setting(
        &mut self,
        reader: EvaluationId,
        setting: SettingId,
        exposure: Exposure,
    ) -> Exposure {
        let (settings, choice) = (&mut self.settings, Choice::Setting(setting));
        if settings.known_readers.insert((setting, reader)) {
            settings.readers.entry(setting).or_default().push(reader);
        }
        match settings.changes.get(&setting) {
            None => exposure.behind_what_is_off(choice),
            Some(Change::Possible) => exposure.behind(choice),
            Some(Change::Sure) => exposure,
        }
    }

    pub(super) fn change_setting(&mut self, setting: SettingId, stored: Shape, exposure: Exposure) {
        if !exposure.is_open() || exposure.doubt.is_off {
            return;
        }
        let is_sure = exposure.doubt.choices == 0 && matches!(stored, Shape::Int(_));
        let change = if is_sure { Change::Sure } else { Change::Possible };
        if self.settings.changes.get(&setting) >= Some(&change)
            || stored != Shape::Unknown && stored == self.evaluator.default_of(setting)
        {
            return;
        }
        self.settings.changes.insert(setting, change);
        for reader in self.settings.readers.get(&setting).cloned().unwrap_or_default() {
            self.schedule(reader);
        }
    }
}
