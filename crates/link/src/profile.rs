use parentage_base::{JdkRelease, Throwable};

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

    /// What extending a final class, or overriding a final method, throws.
    pub(crate) fn final_violation(self) -> Throwable {
        if self.release.at_least(16) {
            Throwable::IncompatibleClassChange
        } else {
            Throwable::Verify
        }
    }

    /// Whether `invokestatic` and `invokespecial` must name an interface's method by an
    /// `InterfaceMethodref`, and a class's by a `Methodref`.
    pub(crate) fn checks_reference_tags(self) -> bool {
        self.release.at_least(9)
    }

    /// Whether `invokeinterface` may call a private method, and passes over one when it selects.
    pub(crate) fn has_nestmates(self) -> bool {
        self.release.at_least(11)
    }

    /// Whether `invokeinterface` reports conflicting defaults as such. Where it does not, it
    /// throws `AbstractMethodError`, against JVMS 6.5.
    pub(crate) fn names_conflicts_through_interfaces(self) -> bool {
        !self.release.at_least(11)
    }

    /// Whether classes older than Java 5 from one trusted source may use each other's privates.
    pub(crate) fn relaxes_access_among_old_classes(self) -> bool {
        !self.release.at_least(9)
    }

    /// What a failure to resolve a call site throws.
    pub fn call_site_failure(self, cause: Throwable) -> Throwable {
        if self.release.at_least(9) { cause } else { Throwable::BootstrapMethod }
    }
}
