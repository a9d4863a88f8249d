//! Searches for a member through supertypes that are already loaded.

use parentage_base::Signature;

use crate::{Class, Field, Method};

/// Field lookup (JVMS 5.4.3.2): each class, then its interfaces, then its superclass.
pub fn lookup_field<C: Class>(class: C, signature: Signature<'_>) -> Option<Field<C>> {
    class.ancestry().find_map(|class| {
        Field::declared_in(class, signature).or_else(|| lookup_interface_field(class, signature))
    })
}

fn lookup_interface_field<C: Class>(class: C, signature: Signature<'_>) -> Option<Field<C>> {
    // Asking first keeps the ordered walk from visiting a lattice of interfaces many times over.
    let declares = |interface| Field::declared_in(interface, signature).is_some();
    let interface =
        class.interfaces().find(|&i| declares(i) || i.all_interfaces().any(declares))?;
    Field::declared_in(interface, signature)
        .or_else(|| lookup_interface_field(interface, signature))
}

/// The first method of that signature in `class` or its superclasses, whatever its flags.
pub fn lookup_in_superclasses<C: Class>(class: C, signature: Signature<'_>) -> Option<Method<C>> {
    class.ancestry().find_map(|class| Method::declared_in(class, signature))
}
