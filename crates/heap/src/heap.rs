use std::io;
use std::ptr::NonNull;

use parking_lot::{Mutex, MutexGuard};

use crate::SizeClass;
use crate::blocks::{BLOCK_BYTES, Blocks};
use crate::large::LargeCell;

/// The least that may be allocated between two collections.
const MIN_ALLOWANCE: usize = 32 << 20;

/// What [`Budget::Reserve`] may take beyond the maximum.
const RESERVE: usize = 4 << 20;

/// How far an allocation may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// To where a collection is due.
    Allowance,
    Maximum,
    /// A little further, to build the error that says that the heap is full.
    Reserve,
}

pub struct Heap {
    pub(crate) blocks: Blocks,
    maximum: usize,
    state: Mutex<State>,
}

struct State {
    /// For each block that has ever been used, the size of its cells while it is.
    sizes: Vec<Option<SizeClass>>,
    /// The next to be used is last.
    empty: Vec<usize>,
    /// How many at the start of `empty` have no memory behind them.
    released: usize,
    /// By size class, the blocks with room, and how many bytes of it.
    partial: [Vec<(usize, usize)>; SizeClass::COUNT],
    large: Vec<LargeCell>,
    /// What survived the last collection, and what has been handed out since.
    used: usize,
    allowance: usize,
}

impl Heap {
    pub fn new(maximum: usize) -> io::Result<Self> {
        // Cells never move, so a full heap can be spread thinly over more blocks than it fills.
        let blocks = Blocks::reserve(maximum.saturating_add(RESERVE) / BLOCK_BYTES * 4)?;
        let state = State {
            sizes: Vec::new(),
            empty: Vec::new(),
            released: 0,
            partial: std::array::from_fn(|_| Vec::new()),
            large: Vec::new(),
            used: 0,
            allowance: MIN_ALLOWANCE.min(maximum),
        };
        Ok(Self { blocks, maximum, state: Mutex::new(state) })
    }

    pub fn maximum(&self) -> usize {
        self.maximum
    }

    pub fn used(&self) -> usize {
        self.state.lock().used
    }

    /// How much will be in use when the next collection is due.
    pub fn capacity(&self) -> usize {
        let state = self.state.lock();
        state.allowance.max(state.used)
    }

    /// Brings the next collection nearer, for memory outside the heap that one could free.
    pub fn add_pressure(&self, bytes: usize) {
        let mut state = self.state.lock();
        state.allowance = state.allowance.saturating_sub(bytes);
    }

    /// A number that no other live cell has, and that repeats from run to run where it can.
    #[inline]
    pub fn identity(&self, cell: NonNull<u8>) -> usize {
        self.blocks.offset_of(cell.as_ptr()).unwrap_or(cell.addr().get())
    }

    pub(crate) fn take_block(&self, size: SizeClass, budget: Budget) -> Option<usize> {
        let mut state = self.state.lock();
        let room = state.partial[size.index()].last().map_or(BLOCK_BYTES, |&(_, room)| room);
        self.charge(&mut state, room, budget)?;
        if let Some((block, _)) = state.partial[size.index()].pop() {
            return Some(block);
        }
        if state.empty.is_empty() && state.sizes.len() < self.blocks.count() {
            let fresh = state.sizes.len();
            state.sizes.push(None);
            state.empty.push(fresh);
        }
        let block = state.empty.pop()?;
        state.released = state.released.min(state.empty.len());
        state.sizes[block] = Some(size);
        Some(block)
    }

    pub(crate) fn allocate_large(&self, bytes: usize, budget: Budget) -> Option<NonNull<u8>> {
        self.charge(&mut self.state.lock(), bytes, budget)?;
        let cell = LargeCell::zeroed(bytes)?;
        let address = cell.address();
        self.state.lock().large.push(cell);
        Some(address)
    }

    fn charge(&self, state: &mut State, bytes: usize, budget: Budget) -> Option<()> {
        let limit = match budget {
            Budget::Allowance => state.allowance,
            Budget::Maximum => self.maximum,
            Budget::Reserve => self.maximum + RESERVE,
        };
        state.used = state.used.checked_add(bytes).filter(|&used| used <= limit)?;
        Some(())
    }

    /// Starts a collection, with no cell marked.
    ///
    /// # Safety
    /// Every allocator must have been reset, and none may be used until the collection is swept.
    /// A cell that is not marked by then must never be used again.
    pub unsafe fn collect(&self) -> Collection<'_> {
        let state = self.state.lock();
        self.blocks.clear_marks(0..state.sizes.len());
        Collection { heap: self, state }
    }
}

pub struct Collection<'h> {
    heap: &'h Heap,
    state: MutexGuard<'h, State>,
}

impl Collection<'_> {
    /// Returns whether the cell was unmarked.
    ///
    /// # Safety
    /// `cell` must be of this heap, and have survived every earlier collection.
    #[inline]
    pub unsafe fn mark(&mut self, cell: NonNull<u8>) -> bool {
        match self.heap.blocks.offset_of(cell.as_ptr()) {
            Some(offset) => self.heap.blocks.mark(offset),
            // SAFETY: a cell outside the blocks is a large one.
            None => unsafe { !LargeCell::mark_of(cell).replace(true) },
        }
    }

    /// # Safety
    /// As for [`Self::mark`].
    #[inline]
    pub unsafe fn is_marked(&self, cell: NonNull<u8>) -> bool {
        match self.heap.blocks.offset_of(cell.as_ptr()) {
            Some(offset) => self.heap.blocks.is_marked(offset),
            // SAFETY: a cell outside the blocks is a large one.
            None => unsafe { *LargeCell::mark_of(cell) },
        }
    }

    /// Frees what is unmarked. The heap may then grow to twice what is left.
    pub fn sweep(mut self) {
        let (blocks, state) = (&self.heap.blocks, &mut *self.state);
        state.large.retain_mut(LargeCell::unmark);
        state.used = state.large.iter().map(LargeCell::bytes).sum();
        state.partial.iter_mut().for_each(Vec::clear);
        for (block, slot) in state.sizes.iter_mut().enumerate().rev() {
            let Some(size) = *slot else { continue };
            let live = blocks.marked_cells(block) * size.bytes();
            state.used += live;
            if live == 0 {
                *slot = None;
                state.empty.push(block);
            } else if BLOCK_BYTES - live >= size.bytes() {
                state.partial[size.index()].push((block, BLOCK_BYTES - live));
            }
        }
        let growth = state.used.max(MIN_ALLOWANCE);
        state.allowance = (state.used + growth).min(self.heap.maximum);

        let spare = state.empty.len().saturating_sub(growth / BLOCK_BYTES).max(state.released);
        for &block in &state.empty[state.released..spare] {
            // SAFETY: an empty block has no marked cell.
            unsafe { blocks.release(block) }
        }
        state.released = spare;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Allocator;

    fn keep_only(heap: &Heap, allocator: &Allocator, live: &[NonNull<u8>]) {
        allocator.reset();
        // SAFETY: the one allocator is reset, and the tests use no cell but these again.
        let mut collection = unsafe { heap.collect() };
        for &cell in live {
            // SAFETY: each was allocated here, and kept by every collection since.
            unsafe { assert!(collection.mark(cell) && !collection.mark(cell)) }
        }
        collection.sweep();
    }

    #[test]
    fn dead_cells_come_back_zeroed_and_live_ones_stay() {
        for bytes in [16, 24, 200, 5000, 20_000] {
            let (heap, allocator) = (Heap::new(1 << 20).unwrap(), Allocator::default());
            let fill = || {
                let cells =
                    std::iter::from_fn(|| allocator.allocate(&heap, bytes, Budget::Maximum));
                // SAFETY: each cell is new, and at least this long.
                let stamp = |cell: &NonNull<u8>| unsafe {
                    assert!(
                        std::slice::from_raw_parts(cell.as_ptr(), bytes).iter().all(|&b| b == 0)
                    );
                    cell.write_bytes(7, bytes);
                };
                cells.inspect(stamp).collect::<Vec<_>>()
            };
            let first = fill();
            assert!(first.len() * bytes > 800_000 && heap.used() <= heap.maximum());
            let live: Vec<_> = first.iter().copied().step_by(3).collect();
            keep_only(&heap, &allocator, &live);

            let second: HashSet<_> = fill().into_iter().collect();
            assert!(second.len() >= first.len() / 2);
            // SAFETY: these were marked.
            assert!(live.iter().all(|cell| !second.contains(cell) && unsafe { cell.read() } == 7));
            keep_only(&heap, &allocator, &[]);
            assert_eq!(heap.used(), 0);
        }
    }

    #[test]
    fn each_budget_goes_further_than_the_last() {
        let (heap, allocator) = (Heap::new(40 << 20).unwrap(), Allocator::default());
        let take =
            |budget| std::iter::from_fn(|| allocator.allocate(&heap, 1 << 20, budget)).count();
        assert_eq!([Budget::Allowance, Budget::Maximum, Budget::Reserve].map(take), [32, 8, 4]);
    }
}
