//! Which registers hold a value that may still be used.
//!
//! A move uses its source only if its own result is used. The lowering copies both words of a
//! `long`, and the second holds nothing.

use fixedbitset::FixedBitSet;

use crate::{BlockId, ControlFlowGraph, Function, Op};

pub struct Liveness {
    at_entry: Vec<FixedBitSet>,
}

impl Liveness {
    pub fn new(function: &Function, graph: &ControlFlowGraph) -> Self {
        let nothing = FixedBitSet::with_capacity(function.registers);
        let mut liveness = Self { at_entry: vec![nothing; graph.blocks.len()] };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for block in (0..graph.blocks.len()).rev() {
                let live = liveness.through(function, graph, block);
                has_changed |= live != liveness.at_entry[block];
                liveness.at_entry[block] = live;
            }
        }
        liveness
    }

    pub fn at_entry(&self, block: BlockId) -> &FixedBitSet {
        &self.at_entry[block]
    }

    /// What is live at a block's start, given what is now known of the blocks that follow it.
    fn through(
        &self,
        function: &Function,
        graph: &ControlFlowGraph,
        block: BlockId,
    ) -> FixedBitSet {
        let mut in_handlers = FixedBitSet::with_capacity(function.registers);
        for handler in graph.handlers(function, block) {
            in_handlers.union_with(self.at_entry(graph.block_of(handler.target)));
        }
        in_handlers.remove(function.exception.into());
        let mut live = FixedBitSet::with_capacity(function.registers);
        for successor in graph.successors(block) {
            live.union_with(self.at_entry(successor));
        }
        for place in graph.blocks[block].places.clone().rev() {
            let op = function.instructions[place as usize].op;
            let mut is_needed = true;
            if let Some((to, _)) = op.definition() {
                is_needed = live.contains(to.into()) || !matches!(op, Op::Move { .. });
                live.remove(to.into());
            }
            if is_needed {
                function.for_each_use(op, |register, _| live.insert(register.into()));
            }
            if op.may_throw() {
                live.union_with(&in_handlers);
            }
        }
        live
    }
}
