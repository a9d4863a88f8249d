//! How inference compares and merges types. It knows no interface's subtypes: an interface takes
//! any object, and merges with any other type to `Object`.

use crate::verify::context::{Context, Outcome};
use crate::verify::types::{NameId, Type};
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
    if !from.is_reference() || !to.is_reference() {
        return Ok(false);
    }
    if from == Type::NULL || to == Type::OBJECT || from.is_array() && to.is_array_interface() {
        return Ok(true);
    }
    let Some(target) = to.element().name() else { return Ok(false) };
    // This is how an `int[]` passes as any interface, though a `String[]` does not.
    let from = as_objects(from);
    if from.dimensions() != to.dimensions() {
        return Ok(from.dimensions() > to.dimensions() && holds_arrays(to.element()));
    }
    let (from, to) = (from.element(), to.element());
    if from == to || to == Type::OBJECT {
        return Ok(true);
    }
    let target = context.find_class(target)?;
    match from.name() {
        Some(source) if from != Type::OBJECT && !target.is_interface() => {
            let source = context.find_class(source)?;
            Ok(context.is_subclass(source, target)?)
        }
        _ => Ok(target.is_interface()),
    }
}

/// A type that covers both. Loads `second`, and then `first` unless `second` is an interface.
pub(super) fn merge<H: Hierarchy>(
    context: &mut Context<'_, H>,
    first: Type,
    second: Type,
) -> Outcome<Type, H> {
    Ok(match (first, second) {
        _ if first == second => first,
        _ if !first.is_reference() || !second.is_reference() => Type::TOP,
        (Type::NULL, other) | (other, Type::NULL) => other,
        (Type::OBJECT, _) | (_, Type::OBJECT) => Type::OBJECT,
        _ => match (first.name(), second.name()) {
            (Some(first), Some(second)) => merge_classes(context, first, second)?,
            _ if second.is_array_interface() => second,
            _ if first.is_array_interface() => first,
            _ => merge_arrays(context, as_objects(first), as_objects(second))?,
        },
    })
}

fn merge_arrays<H: Hierarchy>(
    context: &mut Context<'_, H>,
    first: Type,
    second: Type,
) -> Outcome<Type, H> {
    let flatter = std::cmp::min_by_key(first, second, |array| array.dimensions());
    let element = if first.dimensions() == second.dimensions() {
        merge(context, first.element(), second.element())?
    } else if holds_arrays(flatter.element()) {
        flatter.element()
    } else {
        Type::OBJECT
    };
    Ok(element.with_dimensions(flatter.dimensions()))
}

fn merge_classes<H: Hierarchy>(
    context: &mut Context<'_, H>,
    first: NameId,
    second: NameId,
) -> Outcome<Type, H> {
    let second = context.find_class(second)?;
    if second.is_interface() {
        return Ok(Type::OBJECT);
    }
    let first = context.find_class(first)?;
    let (first_depth, second_depth) = (first.ancestry().count(), second.ancestry().count());
    context.spend(first_depth + second_depth)?;
    let firsts = first.ancestry().skip(first_depth.saturating_sub(second_depth));
    let seconds = second.ancestry().skip(second_depth.saturating_sub(first_depth));
    match firsts.zip(seconds).find(|(first, second)| first == second) {
        Some((common, _)) => context.find_name_of(common).map(Type::class),
        None => Ok(Type::OBJECT),
    }
}

/// An array of primitives as the `Object` that its innermost arrays are.
fn as_objects(reference: Type) -> Type {
    match reference.component() {
        Some(component) if reference.element().name().is_none() => {
            Type::OBJECT.with_dimensions(component.dimensions())
        }
        _ => reference,
    }
}

/// Whether every array is a `class`.
fn holds_arrays(class: Type) -> bool {
    class == Type::OBJECT || class.is_array_interface()
}
