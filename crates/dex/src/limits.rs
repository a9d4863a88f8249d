//! Limits on a dex file that ART does not have. Each is far above anything real.

/// The most bytes that the descriptors of one dex file's prototypes may take when spelled out.
pub const MAX_DESCRIPTOR_BYTES: usize = 64 << 20;

/// How deep arrays and annotations may nest in an encoded value.
pub const MAX_VALUE_DEPTH: u32 = 256;
