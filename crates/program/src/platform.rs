use std::fmt;

use crate::Jdk;

/// What a program is to run on.
#[derive(Debug)]
pub enum Platform {
    Jdk(Jdk),
}

impl Platform {
    pub fn jdk(&self) -> Option<&Jdk> {
        match self {
            Self::Jdk(jdk) => Some(jdk),
        }
    }

    /// Its name in reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Jdk(_) => "jdk",
        }
    }

    pub fn version(&self) -> u16 {
        match self {
            Self::Jdk(jdk) => jdk.release.0,
        }
    }

    /// How it was chosen: `JAVA_HOME`.
    pub fn origin(&self) -> String {
        match self {
            Self::Jdk(jdk) => jdk.found_by.to_string(),
        }
    }
}

/// `JDK 17`.
impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jdk(jdk) => write!(f, "JDK {}", jdk.release),
        }
    }
}
