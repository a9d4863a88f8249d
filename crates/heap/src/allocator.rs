use std::cell::Cell;
use std::ptr::{self, NonNull};

use crate::blocks::BLOCK_BYTES;
use crate::{Budget, Heap, SizeClass};

/// One thread's share of the heap. Every cell that it gives is zeroed and aligned to 8 bytes.
pub struct Allocator {
    runs: [Run; SizeClass::COUNT],
}

/// Zeroed cells from `next` to `end`, in a block whose cells stop at the offset `limit`.
struct Run {
    next: Cell<*mut u8>,
    end: Cell<*mut u8>,
    searched: Cell<usize>,
    limit: Cell<usize>,
}

impl Default for Allocator {
    fn default() -> Self {
        let null = || Cell::new(ptr::null_mut());
        let run = |_| Run { next: null(), end: null(), searched: 0.into(), limit: 0.into() };
        Self { runs: std::array::from_fn(run) }
    }
}

impl Allocator {
    /// A cell, if one is at hand.
    #[inline]
    pub fn try_allocate(&self, size: SizeClass) -> Option<NonNull<u8>> {
        let run = &self.runs[size.index()];
        let cell = run.next.get();
        if cell == run.end.get() {
            return None;
        }
        run.next.set(cell.wrapping_add(size.bytes()));
        NonNull::new(cell)
    }

    /// A cell, unless the budget is spent.
    pub fn allocate(&self, heap: &Heap, bytes: usize, budget: Budget) -> Option<NonNull<u8>> {
        let Some(size) = SizeClass::of(bytes) else { return heap.allocate_large(bytes, budget) };
        let run = &self.runs[size.index()];
        while run.next.get() == run.end.get() {
            if run.searched.get() == run.limit.get() {
                let start = heap.take_block(size, budget)? * BLOCK_BYTES;
                run.searched.set(start);
                run.limit.set(start + BLOCK_BYTES - BLOCK_BYTES % size.bytes());
            }
            run.advance(heap, size.bytes());
        }
        self.try_allocate(size)
    }

    /// Gives up its blocks, as it must before a collection.
    pub fn reset(&self) {
        for run in &self.runs {
            run.next.set(run.end.get());
            run.searched.set(run.limit.get());
        }
    }
}

impl Run {
    /// Moves to the block's next run of unmarked cells, which may be empty.
    fn advance(&self, heap: &Heap, size: usize) {
        let limit = self.limit.get();
        let first = |from, is_marked| {
            let mut cells = (from..limit).step_by(size);
            cells.find(|&cell| heap.blocks.is_marked(cell) == is_marked).unwrap_or(limit)
        };
        let start = first(self.searched.get(), false);
        let end = first(start, true);
        self.searched.set(end);
        self.next.set(heap.blocks.address_of(start));
        self.end.set(heap.blocks.address_of(end));
        // SAFETY: this thread alone was given the block, and these cells of it are dead.
        unsafe { self.next.get().write_bytes(0, end - start) }
    }
}
