//! Cells that are too large for a block. Each has a header of its own just before it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::NonNull;

#[repr(C, align(16))]
struct Header {
    layout: Layout,
    is_marked: bool,
}

/// Owns its memory.
pub(crate) struct LargeCell(NonNull<Header>);

// SAFETY: it is plain memory, and the heap's lock guards the header.
unsafe impl Send for LargeCell {}

impl LargeCell {
    pub(crate) fn zeroed(bytes: usize) -> Option<Self> {
        let layout = Layout::new::<Header>().extend(Layout::array::<u8>(bytes).ok()?).ok()?.0;
        // SAFETY: the layout is not empty, and starts with room for the header.
        unsafe {
            let header = NonNull::new(System.alloc_zeroed(layout))?.cast();
            header.write(Header { layout, is_marked: false });
            Some(Self(header))
        }
    }

    pub(crate) fn address(&self) -> NonNull<u8> {
        // SAFETY: the cell follows the header in one allocation.
        unsafe { self.0.add(1).cast() }
    }

    pub(crate) fn bytes(&self) -> usize {
        // SAFETY: the header lives as long as this does.
        unsafe { self.0.as_ref().layout.size() }
    }

    /// Whether it was marked.
    pub(crate) fn unmark(&mut self) -> bool {
        // SAFETY: the header lives as long as this does.
        unsafe { std::mem::take(&mut self.0.as_mut().is_marked) }
    }

    /// # Safety
    /// `address` must be that of a large cell that has not been freed.
    pub(crate) unsafe fn mark_of(address: NonNull<u8>) -> *mut bool {
        // SAFETY: the header precedes the cell in one allocation.
        unsafe { &raw mut (*address.cast::<Header>().sub(1).as_ptr()).is_marked }
    }
}

impl Drop for LargeCell {
    fn drop(&mut self) {
        // SAFETY: it was allocated here, with the layout that its header keeps.
        unsafe { System.dealloc(self.0.as_ptr().cast(), self.0.as_ref().layout) }
    }
}
