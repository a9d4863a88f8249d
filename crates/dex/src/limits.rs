//! Limits on a dex file that ART does not have. Each is far above anything real.

/// The most bytes that the method descriptors in one dex file or container take when spelled out.
pub const MAX_DESCRIPTOR_BYTES: usize = 64 << 20;

/// The most bytes that one dex file's members, supertypes and constants name, counting every use.
pub const MAX_NAME_BYTES: usize = 256 << 20;

/// How deep arrays and annotations may nest in an encoded value.
pub const MAX_VALUE_DEPTH: u32 = 256;

/// The most dex files in one container.
pub const MAX_CONTAINER_MEMBERS: usize = 256;

/// The most code units and jump targets compared between two classes. Past it, they differ.
pub const MAX_COMPARISON_STEPS: u32 = 16_000_000;
