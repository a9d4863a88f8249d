use parentage_base::JdkRelease;

/// The virtual machine whose verdict is wanted. Each way in which machines or their releases
/// differ is a named rule here, not a test at the place of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    release: JdkRelease,
}

impl Profile {
    pub fn hotspot(release: JdkRelease) -> Self {
        Self { release }
    }

    pub fn release(self) -> JdkRelease {
        self.release
    }
}
