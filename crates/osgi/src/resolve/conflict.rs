//! Whether a bundle's class space is consistent (Core 3.7.6).
//!
//! `p;uses:=q` says that whoever gets `p` from this exporter, and has a `q`, must have the
//! exporter's `q`. That `q` may use other packages in turn.

use std::rc::Rc;

use foldhash::HashSet;

use super::class_space::{ClassSpaces, Supply, View};
use super::graph::{BundleId, Graph, NeedId, Offer, OfferId, PackageId, PartId};
use crate::capability::Header;
use crate::limits::Budget;

pub(super) struct Conflict {
    pub(super) bundle: BundleId,
    pub(super) package: PackageId,
    pub(super) kind: ConflictKind,
    /// The wire of one of these needs must change to end the conflict. The nearest to the bundle
    /// come first.
    pub(super) needs: Vec<NeedId>,
    /// The parts whose own export of the package is one side of it.
    pub(super) exporting_parts: Vec<PartId>,
}

impl Conflict {
    /// A conflict that only explains why a bundle is unresolved, and suggests no wire to change.
    pub(super) fn new(bundle: BundleId, package: PackageId, kind: ConflictKind) -> Self {
        Self { bundle, package, kind, needs: Vec::new(), exporting_parts: Vec::new() }
    }
}

pub(super) enum ConflictKind {
    /// The exporter imports the package from another bundle.
    Substituted { exporter: BundleId, substitute: BundleId },
    /// A host and its fragments import the package from two exporters.
    Imports { exporters: [BundleId; 2] },
    /// `chain` leads from something that the bundle is wired to, to the offer that uses the package.
    Uses { own_source: BundleId, used_source: BundleId, chain: Vec<OfferId> },
}

pub(super) struct Checker {
    /// By package: whether two bundles export it. Only then can there be a conflict over it.
    is_contested: Vec<bool>,
    /// By package: whether it is contested, or its `uses` may lead to one that is.
    matters: Vec<bool>,
}

impl Checker {
    pub(super) fn new(graph: &Graph) -> Self {
        let owner = |offer: OfferId| graph.offers[offer].owner;
        let has_two_owners =
            |offers: &Vec<_>| offers.iter().any(|&it| owner(it) != owner(offers[0]));
        let is_contested: Vec<bool> = graph.exports.iter().map(has_two_owners).collect();
        let mut users = vec![Vec::new(); graph.packages.len()];
        for offer in &graph.offers {
            for &used in offer.uses.iter() {
                users[used].extend(offer.package);
            }
        }
        let mut matters = is_contested.clone();
        let mut stack: Vec<_> = (0..matters.len()).filter(|&package| matters[package]).collect();
        while let Some(package) = stack.pop() {
            for &user in &users[package] {
                if !std::mem::replace(&mut matters[user], true) {
                    stack.push(user);
                }
            }
        }
        Self { is_contested, matters }
    }

    pub(super) fn matters(&self, package: PackageId) -> bool {
        self.matters[package]
    }

    /// The first conflict. Once the budget is spent there is none.
    pub(super) fn check(
        &self,
        spaces: &ClassSpaces,
        bundle: BundleId,
        budget: &Budget,
    ) -> Option<Rc<Conflict>> {
        let conflict = import_conflict(spaces, bundle, budget)
            .or_else(|| Walk::new(self, spaces, bundle, budget).conflict());
        if budget.is_spent() { None } else { conflict.map(Rc::new) }
    }

    /// Whether a dynamic import could be wired to this export.
    pub(super) fn admits(
        &self,
        spaces: &ClassSpaces,
        bundle: BundleId,
        export: OfferId,
        budget: &Budget,
    ) -> bool {
        let Offer { owner, package, .. } = spaces.graph.offers[export];
        let Some(package) = package else { return true };
        if !self.matters[package] || budget.is_spent() {
            return true;
        }
        let mut walk = Walk::new(self, spaces, bundle, budget);
        let supply = spaces.supply(vec![owner], Vec::new(), package, budget);
        walk.reach(package, &supply, None);
        walk.dynamic = Some((package, Rc::new(View { imported: Some(supply), ..View::default() })));
        walk.conflict().is_none() || budget.is_spent()
    }
}

fn import_conflict(spaces: &ClassSpaces, bundle: BundleId, budget: &Budget) -> Option<Conflict> {
    for (need, offer) in spaces.wires(bundle).take_while(|_| budget.spend(1)) {
        let Some(package) = spaces.graph.needs[need].package else { continue };
        let exporter = spaces.graph.offers[offer].owner;
        let conflict = |kind, other| {
            Some(Conflict {
                bundle,
                package,
                kind,
                needs: vec![need, other],
                exporting_parts: Vec::new(),
            })
        };
        if let Some((first, first_exporter)) = spaces.import(bundle, package)
            && first_exporter != exporter
        {
            return conflict(
                ConflictKind::Imports { exporters: [first_exporter, exporter] },
                first,
            );
        }
        if let Some((import, substitute)) = spaces.substitute(offer) {
            return conflict(ConflictKind::Substituted { exporter, substitute }, import);
        }
    }
    None
}

/// Follows `uses` from all that one bundle is wired to, the shortest chains first.
struct Walk<'a> {
    checker: &'a Checker,
    spaces: &'a ClassSpaces<'a>,
    bundle: BundleId,
    budget: &'a Budget,
    /// A package that the bundle is about to import.
    dynamic: Option<(PackageId, Rc<View>)>,
    steps: Vec<Step>,
    reached: HashSet<(BundleId, PackageId)>,
}

struct Step {
    offer: OfferId,
    /// How the step before this one, or else the bundle, has the offer.
    supply: Rc<Supply>,
    before: Option<usize>,
}

impl<'a> Walk<'a> {
    fn new(
        checker: &'a Checker,
        spaces: &'a ClassSpaces<'a>,
        bundle: BundleId,
        budget: &'a Budget,
    ) -> Self {
        let (steps, reached) = Default::default();
        Self { checker, spaces, bundle, budget, dynamic: None, steps, reached }
    }

    fn conflict(&mut self) -> Option<Conflict> {
        self.start();
        let mut at = 0;
        while let Some(step) = self.steps.get(at) {
            let Offer { owner, uses, .. } = &self.spaces.graph.offers[step.offer];
            if !self.budget.spend(1 + uses.len()) {
                return None;
            }
            for &package in uses.iter().filter(|&&package| self.checker.matters[package]) {
                let view = self.spaces.view(*owner, package, self.budget);
                // The resolver of Equinox and Felix looks at required bundles before imports here,
                // although a loader does the opposite.
                let ways = [&view.exported, &view.required, &view.imported];
                let Some(used) = ways.into_iter().flatten().next() else { continue };
                if let Some(conflict) = self.compare(package, used, at) {
                    return Some(conflict);
                }
                self.reach(package, used, Some(at));
            }
            at += 1;
        }
        None
    }

    fn start(&mut self) {
        let (spaces, bundle, budget) = (self.spaces, self.bundle, self.budget);
        for (need, offer) in spaces.wires(bundle) {
            let wanted = &spaces.graph.needs[need];
            if let Some(package) = wanted.package {
                if self.checker.matters[package]
                    && let Some(supply) = &spaces.view(bundle, package, budget).imported
                {
                    self.reach(package, supply, None);
                }
            } else if wanted.requirement.header == Header::RequireCapability
                && spaces.graph.offers[offer].owner != bundle
            {
                let supply = Rc::new(Supply { sources: Vec::new(), needs: vec![need] });
                self.steps.push(Step { offer, supply, before: None });
            }
        }
        for &required in spaces.required_bundles(bundle, budget).keys() {
            for (package, _) in spaces.exports(required).take_while(|_| budget.spend(1)) {
                if self.checker.matters[package]
                    && let Some(supply) = &spaces.view(bundle, package, budget).required
                {
                    self.reach(package, supply, None);
                }
            }
        }
    }

    fn reach(&mut self, package: PackageId, supply: &Rc<Supply>, before: Option<usize>) {
        self.budget.spend(supply.sources.len());
        for &source in &supply.sources {
            if source == self.bundle || !self.reached.insert((source, package)) {
                continue;
            }
            for &offer in self.spaces.graph.exports_of(source, package) {
                if self.spaces.counts(self.spaces.graph.offers[offer].part) {
                    self.steps.push(Step { offer, supply: supply.clone(), before });
                }
            }
        }
    }

    /// Compares the bundle's own way to a package with that of the step at `at`.
    fn compare(&self, package: PackageId, used: &Supply, at: usize) -> Option<Conflict> {
        if !self.checker.is_contested[package] {
            return None;
        }
        let view = match &self.dynamic {
            Some((imported, view)) if *imported == package => view.clone(),
            _ => self.spaces.view(self.bundle, package, self.budget),
        };
        let ways = [view.exported.as_ref(), view.imported.as_ref().or(view.required.as_ref())];
        for own in ways.into_iter().flatten() {
            self.budget.spend(own.sources.len() * used.sources.len());
            // To see only some parts of a split package is no conflict.
            let only_in = |a: &Supply, b: &Supply| {
                a.sources.iter().copied().find(|source| !b.sources.contains(source))
            };
            let (Some(own_source), Some(used_source)) = (only_in(own, used), only_in(used, own))
            else {
                continue;
            };
            let mut steps = vec![&self.steps[at]];
            while let Some(before) = steps[steps.len() - 1].before {
                steps.push(&self.steps[before]);
            }
            steps.reverse();
            let mut needs = own.needs.clone();
            for step in &steps {
                needs.extend(&step.supply.needs);
            }
            needs.extend(&used.needs);
            let chain = steps.iter().map(|step| step.offer).collect();
            let exports = self.spaces.graph.exports_of(self.bundle, package).iter();
            return Some(Conflict {
                bundle: self.bundle,
                package,
                kind: ConflictKind::Uses { own_source, used_source, chain },
                needs,
                exporting_parts: exports.map(|&it| self.spaces.graph.offers[it].part).collect(),
            });
        }
        None
    }
}
