//! Resolution of symbolic references (JVMS 5.4.3). Each function may load classes.
//!
//! A member's class is resolved first and apart, so that callers can remember it.

mod constant;
mod field;
mod method;

pub use constant::{Dependency, Unresolved, resolve_constant, resolve_method_type};
pub use field::{FieldAccess, ensure_writable_in, resolve_field};
pub use method::{
    Invoke, MethodReference, lookup_method, lookup_signature_polymorphic, resolve_method,
};

use parentage_base::{descriptor, name};

use crate::access::{check_class_access, is_access_relaxed};
use crate::error::find_class;
use crate::{Class, Hierarchy, LinkError, LinkResult};

/// What a `Class` constant resolves to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResolvedClass<C> {
    Class(C),
    /// An array, with its element class unless that is primitive.
    Array(Option<C>),
}

impl<C: Class> ResolvedClass<C> {
    /// The class that had to be loaded.
    pub fn element(self) -> Option<C> {
        match self {
            Self::Class(class) => Some(class),
            Self::Array(element) => element,
        }
    }

    /// Where the search for a member starts: an array has only the members of `Object`.
    fn members(self, from: C) -> C {
        match self {
            Self::Class(class) => class,
            Self::Array(_) => from.ancestry().last().unwrap_or(from),
        }
    }
}

/// Resolves the class or array that `from` names (JVMS 5.4.3.1).
pub fn resolve_class<H: Hierarchy>(
    hierarchy: &mut H,
    from: H::Class,
    name: &[u8],
) -> LinkResult<ResolvedClass<H::Class>, H> {
    let Some(element) = descriptor::element_class(name) else {
        return Ok(ResolvedClass::Array(None));
    };
    let class = find_class(hierarchy, from.loader(), element)?;
    match check_class_access(hierarchy, from.loader(), from.name(), class) {
        Err(denial) if !is_access_relaxed(hierarchy, from, class) => {
            Err(LinkError::InaccessibleClass { class, denial })
        }
        _ if name::is_array(name) => Ok(ResolvedClass::Array(Some(class))),
        _ => Ok(ResolvedClass::Class(class)),
    }
}

/// Resolves the class that a reference to a member names. Where the machine accepts an
/// inaccessible one, [`resolve_field`] and [`resolve_method`] decide.
pub fn resolve_owner<H: Hierarchy>(
    hierarchy: &mut H,
    from: H::Class,
    name: &[u8],
) -> LinkResult<ResolvedClass<H::Class>, H> {
    match resolve_class(hierarchy, from, name) {
        Err(LinkError::InaccessibleClass { class, .. })
            if hierarchy.profile().accepts_inaccessible_owner() =>
        {
            Ok(if name::is_array(name) {
                ResolvedClass::Array(Some(class))
            } else {
                ResolvedClass::Class(class)
            })
        }
        resolved => resolved,
    }
}

#[inline]
fn ensure_owner_accessible<H: Hierarchy>(
    hierarchy: &H,
    from: H::Class,
    owner: H::Class,
    declaring: H::Class,
) -> LinkResult<(), H> {
    let is_denied =
        |class| check_class_access(hierarchy, from.loader(), from.name(), class).is_err();
    if hierarchy.profile().accepts_inaccessible_owner() && is_denied(declaring) && is_denied(owner)
    {
        return Err(LinkError::InaccessibleClass { class: owner, denial: None });
    }
    Ok(())
}

/// What `new` requires of a resolved class (JVMS 6.5).
pub fn ensure_instantiable<C: Class, F>(class: C) -> Result<(), LinkError<C, F>> {
    if class.is_interface() || class.flags().is_abstract() {
        return Err(LinkError::NotInstantiable(class));
    }
    Ok(())
}
