//! Why a class file is refused.

use parentage_base::{JdkRelease, Name, Throwable, name};

use crate::reader::Truncated;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct FormatError {
    pub fault: Fault,
    /// The superinterfaces that HotSpot loads before it meets the fault.
    pub loaded_interfaces: Vec<Name>,
    /// The superclass, if HotSpot loads it before it meets the fault.
    pub loaded_superclass: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("Truncated class file")]
    Truncated,
    #[error("Unsupported class file version {major}.{minor}")]
    UnsupportedVersion { major: u16, minor: u16, release: JdkRelease },
    #[error("wrong name: {found}")]
    WrongName { found: Name },
    #[error("Unknown constant tag {0}")]
    UnknownTag(u8),
    #[error("Invalid constant pool index {0}")]
    BadIndex(u16),
}

impl FormatError {
    pub fn throws(&self) -> Throwable {
        match self.fault {
            Fault::UnsupportedVersion { .. } => Throwable::UnsupportedClassVersion,
            Fault::WrongName { .. } => Throwable::NoClassDefFound,
            _ => Throwable::ClassFormat,
        }
    }

    pub fn message(&self, class_name: &[u8]) -> String {
        format!("{} in class file {}", self.fault, name::text(class_name))
    }
}

impl From<Truncated> for Box<Fault> {
    #[cold]
    fn from(_: Truncated) -> Self {
        Box::new(Fault::Truncated)
    }
}
