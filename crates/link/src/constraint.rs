//! Loading constraints (JVMS 5.3.4).

use parentage_base::descriptor;

use crate::{Class, Hierarchy, LinkError, LinkResult};

/// Requires that the loaders of two classes agree on every class in a descriptor.
#[inline]
pub fn impose_constraints<H: Hierarchy>(
    hierarchy: &mut H,
    descriptor: &[u8],
    between: [H::Class; 2],
) -> LinkResult<(), H> {
    let [one, other] = between.map(Class::loader);
    if !hierarchy.may_disagree(one, other) || !hierarchy.profile().has_loader_constraints() {
        return Ok(());
    }
    match descriptor::classes_in(descriptor).find(|name| !hierarchy.constrain(name, one, other)) {
        Some(name) => Err(LinkError::LoaderConstraint { name: name.into(), between }),
        None => Ok(()),
    }
}

/// Loads every class in a descriptor through the loaders of two classes, which must agree.
pub(crate) fn compare_signatures<H: Hierarchy>(
    hierarchy: &mut H,
    descriptor: &[u8],
    between: [H::Class; 2],
) -> LinkResult<(), H> {
    let mut differs = |name| {
        let [one, other] = between.map(|class| hierarchy.find_class(class.loader(), name).ok());
        one.is_none() || one != other
    };
    match descriptor::classes_in(descriptor).find(|name| differs(name)) {
        Some(name) => Err(LinkError::LoaderConstraint { name: name.into(), between }),
        None => Ok(()),
    }
}
