//! Methods of the library that the runtime implements in Rust: those that HotSpot binds itself,
//! and those that are called too often to afford the trip through C.

mod dalvik;
mod lang;
mod member_name;
mod stack_walk;
pub(crate) mod unsafe_access;

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::native::{Builtin, BuiltinFunction};
use crate::prelude::*;

/// By class, name, and how many registers the arguments take, the receiver among them.
#[derive(Default)]
pub(crate) struct Builtins(HashMap<&'static [u8], HashMap<(Name, usize), Implementation>>);

/// The part of the table for one class.
pub(crate) struct Methods<'b>(&'b mut HashMap<(Name, usize), Implementation>);

struct Implementation {
    function: Builtin,
    replaces_code: bool,
}

impl Builtins {
    /// By its name in the latest release.
    pub(crate) fn class(&mut self, name: &'static str) -> Methods<'_> {
        Methods(self.0.entry(jdk::release().class_name(name).as_bytes()).or_default())
    }
}

impl Methods<'_> {
    /// Implements the method if it is native.
    pub(crate) fn add<F: BuiltinFunction<P>, P>(&mut self, name: &str, _: F) -> &mut Self {
        self.insert(
            name,
            F::REGISTERS,
            Implementation { function: F::BUILTIN, replaces_code: false },
        )
    }

    /// Implements the method even if it has code.
    fn replace<F: BuiltinFunction<P>, P>(&mut self, name: &str, _: F) -> &mut Self {
        self.insert(
            name,
            F::REGISTERS,
            Implementation { function: F::BUILTIN, replaces_code: true },
        )
    }

    fn insert(&mut self, name: &str, registers: usize, it: Implementation) -> &mut Self {
        self.0.insert((name.as_bytes().into(), registers), it);
        self
    }
}

pub(crate) fn find(method: Method) -> Option<Builtin> {
    static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
        let mut builtins = Builtins::default();
        dalvik::register(&mut builtins);
        lang::register(&mut builtins);
        member_name::register(&mut builtins);
        stack_walk::register(&mut builtins);
        match jdk::release().is_classic() {
            true => jdk::classic::register_builtins(&mut builtins),
            false => unsafe_access::register(&mut builtins),
        }
        builtins
    });
    let methods = BUILTINS.0.get(method.class.name()).filter(|_| method.class.loader.is_boot())?;
    let found =
        methods.get(&(method.name().into(), method.arguments().map(Kind::registers).sum()))?;
    (found.replaces_code || method.flags.is_native()).then_some(found.function)
}
