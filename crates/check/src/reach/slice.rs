//! The part of a program that leads to some methods, found by going from callee to caller.
//!
//! The search stops at a test of `SDK_INT` that keeps out the devices in question, and at a limit.
//! It decides nothing itself: the survey walks what it finds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use indexmap::IndexMap;
use parentage_base::limits::MAX_CAUSES_SURVEYED;

use super::causes::{Cause, Causes, Event};
use crate::levels::Levels;
use crate::linkage::Linkage;
use crate::values::Evaluator;
use crate::world::Method;

pub(super) struct Slice<'w> {
    /// By [`Linkage::method_index`].
    pub methods: FixedBitSet,
    /// Where the search stopped. The survey takes these to happen on every device.
    pub assumed: Vec<Event<'w>>,
}

impl<'w> Slice<'w> {
    pub(super) fn whole(linkage: &Linkage<'w>) -> Self {
        let mut methods = FixedBitSet::with_capacity(linkage.method_count());
        methods.insert_range(..);
        Self { methods, assumed: Vec::new() }
    }

    /// What leads to each method on the devices that come with it.
    pub(super) fn leading_to<'a>(
        linkage: &'a Linkage<'w>,
        evaluator: &mut Evaluator<'a, 'w>,
        asked: &IndexMap<Method<'w>, Levels>,
    ) -> Self {
        let mut search =
            Search { evaluator, causes: Causes::new(linkage), events: IndexMap::new() };
        for (&method, &levels) in asked {
            search.go_back_from(method, levels);
        }
        let mut methods = FixedBitSet::with_capacity(linkage.method_count());
        let mut assumed = Vec::new();
        for (event, state) in search.events {
            if let Event::Run(method) = event {
                methods.insert(linkage.method_index(method.into()));
            }
            if !matches!(state, State::Explored(_)) {
                assumed.push(event);
            }
        }
        Self { methods, assumed }
    }
}

struct Search<'a, 's, 'w> {
    evaluator: &'s mut Evaluator<'a, 'w>,
    causes: Causes<'a, 'w>,
    /// All that the search has met. An event's index here stands for it.
    events: IndexMap<Event<'w>, State>,
}

enum State {
    Unexplored,
    TooManyCauses,
    /// The index of each event that leads to it, with the devices on which it does.
    Explored(Vec<(usize, Levels)>),
}

impl<'w> Search<'_, '_, 'w> {
    /// Each method has the whole limit to itself. A cause counts as further away the more causes
    /// stand beside it, so the many callers of `Function0.invoke` do not crowd out a chain of helpers.
    fn go_back_from(&mut self, method: Method<'w>, levels: Levels) {
        let start = self.index_of(Event::Run(method));
        let mut nearest = BinaryHeap::from([Reverse((0, start, levels))]);
        let mut searched = HashMap::<usize, Levels>::new();
        while let Some(Reverse((distance, event, levels))) = nearest.pop()
            && searched.len() < MAX_CAUSES_SURVEYED
        {
            let searched = searched.entry(event).or_default();
            let levels = levels - *searched;
            if levels.is_empty() {
                continue;
            }
            *searched |= levels;
            let causes = self.explore(event);
            method.class.account().spend(16 * (1 + causes.len()));
            for &(cause, leads_on) in causes {
                if levels.meets(leads_on) {
                    nearest.push(Reverse((distance + causes.len(), cause, levels & leads_on)));
                }
            }
        }
    }

    fn explore(&mut self, index: usize) -> &[(usize, Levels)] {
        if let Some((&event, State::Unexplored)) = self.events.get_index(index) {
            self.events[index] = match self.causes.of(event) {
                Ok(causes) => State::Explored(causes.into_iter().map(|it| self.meet(it)).collect()),
                Err(_) => State::TooManyCauses,
            };
        }
        match &self.events[index] {
            State::Explored(causes) => causes,
            State::Unexplored | State::TooManyCauses => &[],
        }
    }

    fn meet(&mut self, cause: Cause<'w>) -> (usize, Levels) {
        match cause {
            Cause::Event(event) => (self.index_of(event), Levels::ANY),
            Cause::Instruction(method, pc) => {
                let general = self.evaluator.general(method.into());
                let evaluation = self.evaluator.evaluation_if_worthwhile(general);
                let levels = evaluation.map_or(Levels::ANY, |it| it.levels_running(pc));
                (self.index_of(Event::Run(method)), levels)
            }
        }
    }

    fn index_of(&mut self, event: Event<'w>) -> usize {
        let entry = self.events.entry(event);
        let index = entry.index();
        entry.or_insert(State::Unexplored);
        index
    }
}
