//! Classes that Spring itself asks for, by reflection or by name, and does not find.

use hashbrown::HashSet;
use parentage_base::{Throwable, name};

use super::Findings;
use crate::frameworks::spring::{Absence, Need};
use crate::report::{Finding, Phase, Severity};

impl Findings<'_, '_> {
    pub(super) fn add_spring_faults(&mut self) {
        let faults = &self.reach.spring;
        for notice in &faults.notices {
            if !self.notices.contains(notice) {
                self.notices.push(notice.clone());
            }
        }
        let hosts = &self.world.program.unnamed_hosts;
        let mut judged = Vec::new();
        for (absence, path) in &faults.absences {
            let (severity, why) = if hosts.iter().any(|it| it.supplies(&absence.name)) {
                (Severity::Note, "The container may have the class.")
            } else if !path.exposure.lets_through(Throwable::NoClassDefFound) {
                (Severity::Note, "The code that gives the configuration to Spring is guarded.")
            } else if absence.undecided.is_some() {
                (Severity::Warning, "Whether Spring comes to it could not be decided.")
            } else {
                (Severity::Error, "Spring needs it to start, and every condition on the way holds.")
            };
            judged.push((severity, why, absence, *path));
        }
        // Several applications may have one bean. The worst of their findings is kept.
        judged.sort_by_key(|(severity, ..)| *severity);
        let mut reported = HashSet::new();
        for (severity, why, absence, path) in judged {
            if reported.insert((absence.holder, &absence.name)) {
                self.add(severity, path, |this| this.absent_for_spring(absence, why));
            }
        }
    }

    fn absent_for_spring(&self, absence: &Absence, why: &str) -> Finding {
        let (world, names) = (self.world, self.world.names);
        let holder_name = world.entry(absence.holder).name;
        let (holder, absent) = (names.class(holder_name), names.class(&absence.name));
        let lists = |members: &str, signature| {
            let member = names.signature(holder_name, signature);
            format!("Spring lists the {members} of {holder}, and {member} names {absent}")
        };
        let mut location = None;
        let mut message = match (absence.need, world.class(absence.holder)) {
            (Need::Method(index), Some(class)) => {
                let signature = class.method(index).signature;
                location = Some(names.location(holder_name, signature, None, None));
                lists(
                    if signature.name == name::INIT { "constructors" } else { "methods" },
                    signature,
                )
            }
            (Need::Field(index), Some(class)) => {
                lists("fields", class.declared().field(index).signature)
            }
            (Need::AutoConfiguration, _) => {
                format!("Spring imports the auto-configuration {absent}")
            }
            _ => format!("Spring imports {absent}"),
        };
        message += ", which is not found";
        if let Some(by) = absence.brought_in_by {
            message += &format!("; {} brings {holder} in", names.class(world.entry(by).name));
        }
        let mut finding = self.absence(absence.holder, &absence.name, Phase::Resolve, message);
        finding.only_if = absence.undecided.as_deref().map(str::to_owned);
        finding.why = Some(why.to_owned());
        match absence.need {
            Need::Method(_) | Need::Field(_) => {
                Finding { location, ..finding }.throwing(Throwable::NoClassDefFound)
            }
            // Spring throws an exception of its own, for a file that it cannot read.
            Need::Import | Need::AutoConfiguration => finding,
        }
    }
}
