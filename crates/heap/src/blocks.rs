//! The address range of the small cells, and their mark bits.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::{MmapOptions, MmapRaw, UncheckedAdvice};

pub(crate) const BLOCK_BYTES: usize = 32 << 10;

/// One mark bit stands for this many bytes.
const GRAIN: usize = 8;
const MARK_WORDS: usize = BLOCK_BYTES / GRAIN / 64;

pub(crate) struct Blocks {
    cells: MmapRaw,
    marks: MmapRaw,
}

impl Blocks {
    /// Takes addresses, and no memory until it is touched.
    pub(crate) fn reserve(count: usize) -> io::Result<Self> {
        let map = |bytes| MmapOptions::new().len(bytes).no_reserve_swap().map_anon();
        let (cells, marks) = (map(count * BLOCK_BYTES)?, map(count * MARK_WORDS * 8)?);
        Ok(Self { cells: cells.into(), marks: marks.into() })
    }

    pub(crate) fn count(&self) -> usize {
        self.cells.len() / BLOCK_BYTES
    }

    /// A cell is named by its offset in the range.
    #[inline]
    pub(crate) fn offset_of(&self, address: *const u8) -> Option<usize> {
        let offset = address.addr().wrapping_sub(self.cells.as_ptr().addr());
        (offset < self.cells.len()).then_some(offset)
    }

    pub(crate) fn address_of(&self, offset: usize) -> *mut u8 {
        self.cells.as_mut_ptr().wrapping_add(offset)
    }

    #[inline]
    fn marks(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, starts as zeros, and is only used through this view.
        unsafe { std::slice::from_raw_parts(self.marks.as_ptr().cast(), self.marks.len() / 8) }
    }

    #[inline]
    fn mark_of(&self, cell: usize) -> (&AtomicU64, u64) {
        (&self.marks()[cell / GRAIN / 64], 1 << (cell / GRAIN % 64))
    }

    #[inline]
    pub(crate) fn is_marked(&self, cell: usize) -> bool {
        let (word, bit) = self.mark_of(cell);
        word.load(Relaxed) & bit != 0
    }

    /// Returns whether it was unmarked. Only one thread marks.
    #[inline]
    pub(crate) fn mark(&self, cell: usize) -> bool {
        let (word, bit) = self.mark_of(cell);
        let before = word.load(Relaxed);
        word.store(before | bit, Relaxed);
        before & bit == 0
    }

    fn marks_of(&self, blocks: Range<usize>) -> impl Iterator<Item = &AtomicU64> {
        self.marks()[blocks.start * MARK_WORDS..blocks.end * MARK_WORDS].iter()
    }

    pub(crate) fn clear_marks(&self, blocks: Range<usize>) {
        self.marks_of(blocks).for_each(|word| word.store(0, Relaxed));
    }

    pub(crate) fn marked_cells(&self, block: usize) -> usize {
        self.marks_of(block..block + 1).map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }

    /// Gives a block's memory back to the system.
    ///
    /// # Safety
    /// No cell of the block may be in use.
    pub(crate) unsafe fn release(&self, block: usize) {
        let (advice, start) = (UncheckedAdvice::DontNeed, block * BLOCK_BYTES);
        // SAFETY: the caller vouches that nothing reads what is lost. Failure only keeps memory.
        let _ = unsafe { self.cells.unchecked_advise_range(advice, start, BLOCK_BYTES) };
    }
}
