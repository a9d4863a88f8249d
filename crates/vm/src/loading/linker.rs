//! The live loaders, as the rules of linking see them.

use std::sync::Arc;

use parentage_link::{Hierarchy, ModuleDenial, Profile};

use crate::prelude::*;

pub(crate) struct Linker<'t> {
    pub thread: &'t Thread,
    /// The class whose references are being resolved. It knows its own name, even if it is hidden.
    current: Option<Class>,
}

impl<'t> Linker<'t> {
    pub(crate) fn new(thread: &'t Thread, current: Class) -> Self {
        Self { thread, current: Some(current) }
    }

    pub(super) fn unattached(thread: &'t Thread) -> Self {
        Self { thread, current: None }
    }
}

impl Hierarchy for Linker<'_> {
    type Class = Class;
    type Failure = Thrown;

    fn profile(&self) -> Profile {
        vm().profile
    }

    fn find_class(&mut self, loader: Loader, name: &[u8]) -> Result<Class> {
        match self.current {
            Some(current) if current.loader == loader && current.name() == name => Ok(current),
            _ => loader.resolve(self.thread, name),
        }
    }

    fn check_module_access(
        &self,
        loader: Loader,
        name: &[u8],
        target: Class,
    ) -> Result<(), ModuleDenial> {
        let package = target.declaration.package();
        loader.module_of(name::package_of(name)).check_access(&target.module(), package)
    }

    fn is_in_module_of(&self, loader: Loader, name: &[u8], other: Class) -> bool {
        Arc::ptr_eq(&loader.module_of(name::package_of(name)), &other.module())
    }

    fn may_disagree(&self, one: Loader, other: Loader) -> bool {
        one != other && !one.is_reflective && !other.is_reflective
    }

    fn constrain(&mut self, name: &[u8], one: Loader, other: Loader) -> bool {
        vm().constraints.impose(name, [one, other])
    }

    fn is_exempt_from_access_control(&self, loader: Loader) -> bool {
        loader.is_reflective
    }
}
