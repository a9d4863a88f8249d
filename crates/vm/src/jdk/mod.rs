//! What the machine assumes of the JDK's library: the classes, fields and methods that it uses by
//! name, and how the library starts. What differs between releases belongs here, and a new release
//! starts at `release.rs`.

#[macro_use]
mod known;
mod calls;
pub(crate) mod classic;
mod loaders;
mod members;
pub(crate) mod peer;
mod properties;
mod release;
mod start;

pub(crate) use calls::{find_native, link_call_site, link_constant, new_direct_buffer};
pub(crate) use known::{KnownClass, KnownField};
pub(crate) use loaders::{
    expose_class_loader_fields, is_application_loader, is_closed, lend_services,
    new_described_loader, platform_loader, set_system_loader,
};
pub(crate) use members::*;
pub(crate) use peer::is_daemon;
pub(crate) use properties::system_properties;
pub(crate) use release::{SUPPORTED_RELEASES, release};
pub(crate) use start::{MainMethod, print_version, start_library};

use crate::prelude::*;

/// Whether instances have a word that Java cannot see. Each of these classes extends `Object`.
pub(crate) fn has_hidden_word(loader: Loader, name: &[u8]) -> bool {
    [&class::CLASS, &class_loader::CLASS, &member_name::CLASS, &resolved_method::CLASS]
        .iter()
        .any(|class| class.is_named(loader, name))
}

/// Gives a new `java.lang.Class` the fields that only the machine can.
pub(crate) fn fill_in_mirror(class: Class) {
    class::LOADER.set(class.mirror, class.loader);
    class::COMPONENT_TYPE.set(class.mirror, class.component);
    class::MODULE.set(class.mirror, class.module().object());
    class::PROTECTION_DOMAIN.set(class.mirror, class.traits.protection_domain);
}

/// The field in which a primitive is boxed.
pub(crate) fn wrapper_of(kind: Kind) -> Option<&'static KnownField> {
    Some(match kind {
        Kind::Boolean => &boolean::VALUE,
        Kind::Char => &character::VALUE,
        Kind::Float => &float::VALUE,
        Kind::Double => &double::VALUE,
        Kind::Byte => &byte::VALUE,
        Kind::Short => &short::VALUE,
        Kind::Int => &integer::VALUE,
        Kind::Long => &long::VALUE,
        Kind::Void | Kind::Reference => return None,
    })
}
