//! A cursor over big-endian bytes.

/// The bytes ended before the structure did.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truncated;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn remaining(self) -> usize {
        self.0.len()
    }

    /// What has been read since the cursor stood at `start`.
    #[inline]
    pub(crate) fn since(self, start: Self) -> &'a [u8] {
        &start.0[..start.remaining() - self.remaining()]
    }

    /// Fails unless `count` bytes are left. Reads nothing.
    #[inline]
    pub(crate) fn require(self, count: usize) -> Result<(), Truncated> {
        if count <= self.remaining() { Ok(()) } else { Err(Truncated) }
    }

    #[inline]
    pub(crate) fn bytes(&mut self, count: usize) -> Result<&'a [u8], Truncated> {
        self.0.split_off(..count).ok_or(Truncated)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<&'a [u8; N], Truncated> {
        let (first, rest) = self.0.split_first_chunk().ok_or(Truncated)?;
        self.0 = rest;
        Ok(first)
    }

    #[inline]
    pub(crate) fn u8(&mut self) -> Result<u8, Truncated> {
        self.array().map(|&[byte]| byte)
    }

    #[inline]
    pub(crate) fn u16(&mut self) -> Result<u16, Truncated> {
        self.array().copied().map(u16::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u32(&mut self) -> Result<u32, Truncated> {
        self.array().copied().map(u32::from_be_bytes)
    }

    /// `N` 16-bit items.
    #[inline]
    pub(crate) fn words<const N: usize>(&mut self) -> Result<[u16; N], Truncated> {
        let words = self.bytes(2 * N)?.as_chunks().0;
        Ok(std::array::from_fn(|index| u16::from_be_bytes(words[index])))
    }

    /// `count` rows of `N` 16-bit columns.
    #[inline]
    pub(crate) fn rows<const N: usize>(&mut self, count: u16) -> Result<Table<'a, N>, Truncated> {
        let words = self.bytes(usize::from(count) * 2 * N)?.as_chunks().0;
        Ok(Table(words.as_chunks().0))
    }

    /// A count, and that many rows.
    #[inline]
    pub(crate) fn table<const N: usize>(&mut self) -> Result<Table<'a, N>, Truncated> {
        let count = self.u16()?;
        self.rows(count)
    }
}

/// Rows of `N` 16-bit columns: the shape of most of a class file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Table<'a, const N: usize>(&'a [[[u8; 2]; N]]);

impl<'a, const N: usize> Table<'a, N> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn rows(self) -> impl ExactSizeIterator<Item = [u16; N]> + Clone + use<'a, N> {
        self.0.iter().map(|row| std::array::from_fn(|column| u16::from_be_bytes(row[column])))
    }
}

impl<'a> Table<'a, 1> {
    #[inline]
    pub(crate) fn values(self) -> impl ExactSizeIterator<Item = u16> + Clone + use<'a> {
        self.rows().map(|[value]| value)
    }
}
