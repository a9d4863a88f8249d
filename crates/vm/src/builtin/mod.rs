//! Methods of the library that the runtime implements in Rust: those that HotSpot binds itself,
//! and those that are called too often to afford the trip through C.

mod dalvik;
mod lang;
mod member_name;
mod unsafe_access;

use std::sync::LazyLock;

use hashbrown::HashMap;

pub(crate) use member_name::set_method;

use crate::native::{Builtin, BuiltinFunction};
use crate::prelude::*;

/// By class, name, and how many registers the arguments take, the receiver among them.
#[derive(Default)]
struct Builtins(HashMap<&'static [u8], HashMap<(Name, usize), Builtin>>);

/// The part of the table for one class.
struct Methods<'b>(&'b mut HashMap<(Name, usize), Builtin>);

impl Builtins {
    fn class(&mut self, name: &'static str) -> Methods<'_> {
        Methods(self.0.entry(name.as_bytes()).or_default())
    }
}

impl Methods<'_> {
    fn add<F: BuiltinFunction<P>, P>(&mut self, name: &str, _: F) -> &mut Self {
        self.0.insert((name.as_bytes().into(), F::REGISTERS), F::BUILTIN);
        self
    }
}

pub(crate) fn find(method: Method) -> Option<Builtin> {
    static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
        let mut builtins = Builtins::default();
        dalvik::register(&mut builtins);
        lang::register(&mut builtins);
        member_name::register(&mut builtins);
        unsafe_access::register(&mut builtins);
        builtins
    });
    let methods = BUILTINS.0.get(method.class.name()).filter(|_| method.class.loader.is_boot())?;
    methods.get(&(method.name().into(), method.arguments().map(Kind::registers).sum())).copied()
}
