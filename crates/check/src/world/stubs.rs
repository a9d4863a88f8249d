//! Classes on Android that only stand for the platform's.

use parentage_base::{AccessFlags, name};
use parentage_dex::ClassDef;
use parentage_link::Class as _;
use parentage_program::BootClasses;

use super::{Class, ClassId, Method, World};

/// D8 gives an app an empty class for each of the platform's that old devices lack, so that
/// subclasses and handlers still load there. A device that has the class is meant to hide it.
pub(super) fn is_api_stub(class: ClassDef<'_>) -> bool {
    class.flags().contains(AccessFlags::SYNTHETIC)
        && (class.fields().count(), class.methods().count()) == (0, 1)
        && class.declaration().method(0).signature.name == name::CLINIT
}

impl<'w> World<'w> {
    /// Whether the platform's classes are an SDK's, which has less than a device.
    pub(crate) fn has_sdk_jar(&self) -> bool {
        self.program.platform.android().is_some_and(|it| it.boot == BootClasses::SdkJar)
    }

    pub(crate) fn is_android(&self) -> bool {
        self.program.platform.android().is_some()
    }

    /// Whether the program is an AAR on Android's platform.
    pub(crate) fn is_android_library(&self) -> bool {
        self.program.platform.android().is_some_and(|it| it.is_library)
    }

    pub(crate) fn is_api_stub(&self, id: ClassId) -> bool {
        self.catalog.definition(id).is_some_and(is_api_stub)
    }

    /// Whether a superclass from the platform may implement a method, though it does not seem to.
    /// Stubs can lack bridge methods, overrides, and what is inherited from a hidden class.
    pub(crate) fn may_implement_unseen(&self, class: Class<'w>, method: Method<'w>) -> bool {
        class.ancestry().find(|it| it.is_platform()).is_some_and(|inherited| {
            inherited.is_subtype_of(method.class)
                && (inherited.is_concrete() || self.has_sdk_jar() && inherited != method.class)
        })
    }
}
