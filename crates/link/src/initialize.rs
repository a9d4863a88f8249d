//! What initialization (JVMS 5.5) needs of the hierarchy.

use parentage_base::{Signature, name};

use crate::distinct::Distinct;
use crate::{Class, Method};

/// The method that initializes `class`, if it has one.
pub fn lookup_initializer<C: Class>(class: C) -> Option<Method<C>> {
    Method::declared_in(class, Signature::new(name::CLINIT, b"()V"))
}

/// The types that are initialized before `class`, in order (step 7): its superclass, and the
/// superinterfaces that declare a concrete instance method. An interface has none.
pub fn prerequisites<C: Class>(class: C) -> Vec<C> {
    if class.is_interface() {
        return Vec::new();
    }
    let mut interfaces = Distinct::default();
    if class.all_interfaces().any(declares_concrete_instance_method) {
        enumerate_superinterfaces(class, &mut interfaces);
    }
    let interfaces = interfaces.into_vec().into_iter();
    let interfaces = interfaces.filter(|&it| declares_concrete_instance_method(it));
    class.superclass().into_iter().chain(interfaces).collect()
}

fn enumerate_superinterfaces<C: Class>(class: C, order: &mut Distinct<C>) {
    for interface in class.interfaces() {
        if !order.contains(interface) {
            enumerate_superinterfaces(interface, order);
            order.push(interface);
        }
    }
}

pub(crate) fn declares_concrete_instance_method<C: Class>(interface: C) -> bool {
    interface.declaration().has_concrete_instance_methods()
}
