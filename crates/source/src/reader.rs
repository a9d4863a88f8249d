use libdeflater::Decompressor;
use parentage_base::limits::MAX_ENTRY_BYTES;

use crate::Cause;
use crate::file::Reopened;

/// What one thread reuses from one read to the next.
#[derive(Default)]
pub struct Reader {
    pub(crate) inflater: Decompressor,
    pub(crate) scratch: Scratch,
    pub(crate) reopened: Reopened,
}

/// A buffer that only grows, so that it is never cleared.
#[derive(Default)]
pub(crate) struct Scratch(Vec<u8>);

impl Scratch {
    pub(crate) fn first(&mut self, len: usize) -> &mut [u8] {
        if self.0.len() < len {
            self.0.resize(len, 0);
        }
        &mut self.0[..len]
    }
}

/// A size that an archive declares, if it is safe to allocate.
pub(crate) fn within_limit(size: u64) -> Result<usize, Cause> {
    if size <= MAX_ENTRY_BYTES { Ok(size as usize) } else { Err(Cause::TooLarge) }
}

/// Fills an empty buffer to `size`, with no spare capacity if it has to grow.
pub(crate) fn sized(buffer: &mut Vec<u8>, size: usize) -> &mut [u8] {
    buffer.reserve_exact(size);
    buffer.resize(size, 0);
    buffer
}
