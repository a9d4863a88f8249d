use std::fmt;

/// A feature release of the JDK: 8, 17, 25.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JdkRelease(pub u16);

impl JdkRelease {
    pub const OLDEST: Self = Self(8);
    pub const NEWEST: Self = Self(25);

    /// The release that introduced a class-file version.
    pub fn of_class_version(major: u16) -> Self {
        Self(major.saturating_sub(44))
    }

    /// The newest class-file version that this release accepts.
    pub fn class_version(self) -> u16 {
        self.0 + 44
    }

    pub fn at_least(self, feature: u16) -> bool {
        self.0 >= feature
    }

    pub fn has_modules(self) -> bool {
        self.at_least(9)
    }
}

impl fmt::Display for JdkRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
