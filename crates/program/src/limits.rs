//! Limits on Android's inputs. Each is far above anything real.

/// The most bytes that the dex files of one program may inflate to, together.
pub(crate) const MAX_DEX_BYTES: u64 = 2 << 30;

/// The most bytes in an `AndroidManifest.xml`.
pub(crate) const MAX_APP_MANIFEST_BYTES: u64 = 8 << 20;

/// The most bytes in a mapping file.
pub(crate) const MAX_MAPPING_BYTES: u64 = 2 << 30;

/// The most bytes in a name in an `AndroidManifest.xml`.
pub(crate) const MAX_MANIFEST_NAME_BYTES: usize = 2048;
