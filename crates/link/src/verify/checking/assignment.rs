//! Assignability for type checking (JVMS 4.10.1.2).

use crate::verify::context::{Context, Outcome};
use crate::verify::types::Type;
use crate::{Class, Hierarchy};

/// Loads `to` unless the names settle it, and then `from` unless `to` is an interface.
pub(super) fn is_assignable<H: Hierarchy>(
    context: &mut Context<'_, H>,
    from: Type,
    to: Type,
) -> Outcome<bool, H> {
    if from == to || to == Type::TOP {
        return Ok(true);
    }
    if from == Type::NULL {
        return Ok(to.is_reference());
    }
    let shared = from.dimensions().min(to.dimensions());
    let from = from.with_dimensions(from.dimensions() - shared);
    let to = to.with_dimensions(to.dimensions() - shared);
    if !from.is_reference() {
        let narrows = shared > 0 && from == Type::INT && to.widened() == Type::INT;
        return Ok(narrows && context.profile.int_arrays_pass_as_narrower_arrays());
    }
    if to == Type::OBJECT {
        return Ok(true);
    }
    let Some(target) = to.name() else { return Ok(false) };
    let target = context.find_class(target)?;
    match from.name() {
        Some(_) if target.is_interface() => Ok(true),
        Some(source) => {
            let source = context.find_class(source)?;
            Ok(context.is_subclass(source, target)?)
        }
        None => Ok(to.is_array_interface()
            || target.is_interface() && context.profile.arrays_pass_as_any_interface()),
    }
}
