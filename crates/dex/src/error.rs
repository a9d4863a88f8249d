//! Why a dex file is refused.

use crate::Section;
use crate::limits::MAX_DESCRIPTOR_BYTES;

/// A refused dex file. Displays as the cause, without the name of the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct DexError {
    pub fault: Fault,
}

impl From<Fault> for Box<DexError> {
    #[cold]
    fn from(fault: Fault) -> Self {
        Box::new(DexError { fault })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("not a dex file: it does not start with the dex magic number")]
    Magic,
    #[error("compact dex is private to the device that made it; use the original dex file")]
    CompactDex,
    #[error("dex version 036 was never valid, and ART refuses it")]
    Version036,
    #[error("unknown dex version {}; the known ones are 035 and 037 to 041", .0.escape_ascii())]
    UnknownVersion([u8; 4]),
    #[error("truncated dex file: {actual} bytes of {expected}")]
    Truncated { expected: u64, actual: u64 },
    #[error("{0} runs past the end of the file")]
    PastEnd(Section),
    #[error("its method descriptors take more than the limit of {MAX_DESCRIPTOR_BYTES} bytes")]
    DescriptorsTooLong,
}
