//! Searches for a member through supertypes that are already loaded.

use hashbrown::HashSet;
use parentage_base::Signature;
use smallvec::SmallVec;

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

/// The first virtual method of that signature in `class` or its superclasses.
pub fn lookup_virtual<C: Class>(class: C, signature: Signature<'_>) -> Option<Method<C>> {
    class.ancestry().filter_map(|it| Method::declared_in(it, signature)).find(|it| it.is_virtual())
}

/// The virtual methods of that signature in the superinterfaces of `class`.
pub fn lookup_in_superinterfaces<C: Class>(
    class: C,
    signature: Signature<'_>,
) -> impl Iterator<Item = Method<C>> {
    let declared = class.all_interfaces().filter_map(move |it| Method::declared_in(it, signature));
    declared.filter(|method| method.is_virtual())
}

/// What a class inherits from its superinterfaces for one signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inherited<C> {
    /// The one maximally-specific method that is not abstract.
    Default(Method<C>),
    /// Two of several that are not abstract.
    Conflict([Method<C>; 2]),
    /// One of the maximally-specific methods, all of which are abstract.
    Abstract(Method<C>),
}

impl<C: Copy> Inherited<C> {
    pub fn method(self) -> Method<C> {
        match self {
            Self::Default(method) | Self::Conflict([method, _]) | Self::Abstract(method) => method,
        }
    }
}

/// Judges the maximally-specific superinterface methods (JVMS 5.4.3.3).
pub fn lookup_maximally_specific<C: Class>(
    class: C,
    signature: Signature<'_>,
) -> Option<Inherited<C>> {
    let candidates: SmallVec<[_; 8]> = lookup_in_superinterfaces(class, signature).collect();
    /// Up to this many, comparing each pair beats a set.
    const PAIRED: usize = 8;
    let above = (candidates.len() > PAIRED).then(|| superinterfaces_of(&candidates));
    let is_overridden = |method: &Method<C>| match &above {
        Some(above) => above.contains(&method.class),
        None => candidates.iter().any(|it| it != method && it.class.is_subtype_of(method.class)),
    };
    let specific = || candidates.iter().copied().filter(|method| !is_overridden(method));
    let mut defaults = specific().filter(|method| !method.flags().is_abstract());
    Some(match (defaults.next(), defaults.next()) {
        (Some(one), Some(other)) => Inherited::Conflict([one, other]),
        (Some(only), None) => Inherited::Default(only),
        (None, _) => Inherited::Abstract(specific().next()?),
    })
}

/// The superinterfaces of the interfaces that declare these methods.
fn superinterfaces_of<C: Class>(methods: &[Method<C>]) -> HashSet<C> {
    let mut above = HashSet::new();
    // Subinterfaces tend to come last, and what is above one that is already there adds nothing.
    for method in methods.iter().rev() {
        if !above.contains(&method.class) {
            above.extend(method.class.all_interfaces());
        }
    }
    above
}
