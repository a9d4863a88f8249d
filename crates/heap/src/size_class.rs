/// The size of a small cell: a multiple of 8 up to 128 bytes, then four steps to each doubling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeClass(u8);

impl SizeClass {
    pub(crate) const COUNT: usize = 40;
    const LINEAR: usize = 128;
    const LARGEST: usize = 8192;

    /// The smallest that holds `bytes`, unless they need a large cell.
    #[inline]
    pub fn of(bytes: usize) -> Option<Self> {
        let last = bytes.max(1) - 1;
        if bytes <= Self::LINEAR {
            return Some(Self((last / 8) as u8));
        }
        let doubling = last.ilog2() as usize;
        (bytes <= Self::LARGEST).then(|| Self((4 * doubling - 16 + (last >> (doubling - 2))) as u8))
    }

    #[inline]
    pub fn bytes(self) -> usize {
        const SIZES: [u16; SizeClass::COUNT] = {
            let (mut sizes, mut class) = ([0; SizeClass::COUNT], 0);
            while class < SizeClass::COUNT {
                sizes[class] = match class {
                    ..16 => 8 * (class as u16 + 1),
                    _ => (5 + class as u16 % 4) << (class / 4 + 1),
                };
                class += 1;
            }
            sizes
        };
        SIZES[self.index()].into()
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_gets_the_smallest_class_that_holds_it() {
        for bytes in 1..=SizeClass::LARGEST {
            let class = SizeClass::of(bytes).unwrap();
            assert!(class.bytes() >= bytes && class.bytes().is_multiple_of(8), "{bytes}");
            assert!(class.0 == 0 || SizeClass(class.0 - 1).bytes() < bytes, "{bytes}");
        }
        assert_eq!(SizeClass::of(SizeClass::LARGEST + 1), None);
    }
}
