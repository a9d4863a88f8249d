//! Signed jars.

use std::fmt;

use parentage_base::JdkRelease;

use crate::{EntryId, Source};

/// The certificates that sign an entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signers(Vec<String>);

impl Signers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Signers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("; "))
    }
}

/// Why reading an entry throws `SecurityException`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignatureFault {
    #[error("Invalid signature file digest for Manifest main attributes")]
    MainAttributes,
}

pub(crate) struct Signing;

impl Signing {
    pub(crate) fn new(_: JdkRelease) -> Self {
        Self
    }

    pub(crate) fn is_in_force(&self, _: &Source) -> bool {
        false
    }

    pub(crate) fn signers(
        &self,
        _: &Source,
        _: EntryId,
        _: &[u8],
    ) -> Result<Signers, SignatureFault> {
        Ok(Signers::default())
    }
}

pub(crate) fn is_signature_file(name: &[u8]) -> bool {
    name.ends_with(b".SF")
}
