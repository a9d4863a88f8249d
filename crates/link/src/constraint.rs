//! Loading constraints (JVMS 5.3.4).

use parentage_base::descriptor;

use crate::{Class, Hierarchy, LinkError, LinkResult};

/// Requires that the loaders of two classes agree on every class in a descriptor.
#[inline]
pub(crate) fn impose_constraints<H: Hierarchy>(
    hierarchy: &mut H,
    descriptor: &[u8],
    between: [H::Class; 2],
) -> LinkResult<(), H> {
    let [one, other] = between.map(Class::loader);
    if !hierarchy.may_disagree(one, other) {
        return Ok(());
    }
    match descriptor::classes_in(descriptor).find(|name| !hierarchy.constrain(name, one, other)) {
        Some(name) => Err(LinkError::LoaderConstraint { name: name.into(), between }),
        None => Ok(()),
    }
}
