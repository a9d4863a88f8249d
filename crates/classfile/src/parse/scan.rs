//! Searches the pool's texts a block at a time.
//!
//! Texts are many and short, so a loop over bytes spends its time mispredicting its end. A text
//! that knows what follows it in the file can be read in whole blocks, and most take just one.

use wide::u8x16;

const BLOCK: usize = 32;
const LANES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    to_end_of_file: &'a [u8],
    length: usize,
}

/// Neighbouring bytes of a text. A test on them sets the top bit of the lanes where it holds.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    bytes: u8x16,
    next: u8x16,
}

impl Lanes {
    #[inline(always)]
    fn new(block: &[u8; BLOCK + 1], start: usize) -> Self {
        let load = |at: usize| u8x16::from_array(block[at..].as_chunks().0[0]);
        Self { bytes: load(start), next: load(start + 1) }
    }

    #[inline(always)]
    pub(super) fn is(self, byte: u8) -> u8x16 {
        self.bytes.simd_eq(u8x16::splat(byte))
    }

    /// The next byte may lie past the end of the text.
    #[inline(always)]
    pub(super) fn precedes(self, byte: u8) -> u8x16 {
        self.next.simd_eq(u8x16::splat(byte))
    }

    #[inline(always)]
    pub(super) fn is_zero_or_not_ascii(self) -> u8x16 {
        self.is(0) | self.bytes
    }
}

impl<'a> Text<'a> {
    /// The first `length` of these bytes.
    #[inline(always)]
    pub(super) fn new(to_end_of_file: &'a [u8], length: usize) -> Self {
        Self { to_end_of_file, length }
    }

    #[inline(always)]
    pub(super) fn bytes(self) -> &'a [u8] {
        &self.to_end_of_file[..self.length]
    }

    #[inline(always)]
    pub(super) fn skip(self, count: usize) -> Self {
        Self::new(&self.to_end_of_file[count..], self.length - count)
    }

    /// The first byte for which the test holds.
    #[inline(always)]
    pub(super) fn position(self, test: impl Fn(Lanes) -> u8x16) -> Option<usize> {
        let mut start = 0;
        loop {
            let rest = &self.to_end_of_file[start..];
            let copy;
            let block = if let Some(block) = rest.first_chunk() {
                block
            } else {
                copy = padded(rest);
                &copy
            };
            let hits = test(Lanes::new(block, 0)).to_bitmask()
                | test(Lanes::new(block, LANES)).to_bitmask() << LANES;
            let found = start + hits.trailing_zeros() as usize;
            start += BLOCK;
            if (found < start) | (self.length <= start) {
                return (found < self.length).then_some(found);
            }
        }
    }
}

#[cold]
fn padded(end_of_file: &[u8]) -> [u8; BLOCK + 1] {
    std::array::from_fn(|at| end_of_file.get(at).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_byte_anywhere_in_the_text_and_nowhere_after_it() {
        for size in 1..100 {
            for at in 0..size {
                let mut file = vec![b'a'; size];
                file[at] = b';';
                for length in 0..=size {
                    let found = Text::new(&file, length).position(|lanes| lanes.is(b';'));
                    assert_eq!(found, (at < length).then_some(at));
                }
            }
        }
    }
}
