//! Classes and interfaces of one loader, declared without class files.

use std::fmt;
use std::hash::{Hash, Hasher};

use parentage_base::{AccessFlags, Declaration, DeclarationBuilder, name};
use parentage_link::Class;

pub(crate) const CLASS: AccessFlags = AccessFlags::PUBLIC;
pub(crate) const INTERFACE: AccessFlags = CLASS.union(AccessFlags::INTERFACE);

/// Starts with `Object`.
pub(crate) struct Types(Vec<Declaration>);

impl Types {
    pub(crate) fn new() -> Self {
        Self(vec![DeclarationBuilder::new(name::OBJECT, CLASS, 52).finish()])
    }

    /// The supertypes are already declared. Every method is `()V`.
    pub(crate) fn declare(
        &mut self,
        name: &str,
        flags: AccessFlags,
        supertypes: &[&str],
        methods: &[(&str, AccessFlags)],
    ) {
        let mut builder = DeclarationBuilder::new(name.as_bytes(), flags, 52);
        builder.superclass(name::OBJECT);
        for supertype in supertypes {
            if self.get(supertype).is_interface() {
                builder.interface(supertype.as_bytes());
            } else {
                builder.superclass(supertype.as_bytes());
            }
        }
        let descriptor = builder.text(b"()V");
        for &(name, flags) in methods {
            let name = builder.text(name.as_bytes());
            builder.method(name, descriptor, flags);
        }
        self.0.push(builder.finish());
    }

    pub(crate) fn get(&self, name: impl AsRef<[u8]>) -> Type<'_> {
        self.all().find(|it| it.name() == name.as_ref()).expect("a declared type")
    }

    /// Supertypes come first.
    pub(crate) fn all(&self) -> impl Iterator<Item = Type<'_>> {
        self.0.iter().map(|declaration| Type { types: self, declaration })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Type<'a> {
    types: &'a Types,
    declaration: &'a Declaration,
}

impl Class for Type<'_> {
    type Loader = ();

    fn declaration(&self) -> &Declaration {
        self.declaration
    }

    fn loader(self) {}

    fn superclass(self) -> Option<Self> {
        Some(self.types.get(self.declaration.superclass()?))
    }

    fn interfaces(self) -> impl Iterator<Item = Self> {
        self.declaration.interfaces().map(|name| self.types.get(name))
    }

    fn all_interfaces(self) -> impl Iterator<Item = Self> {
        let mut all: Vec<_> =
            self.superclass().into_iter().flat_map(Self::all_interfaces).collect();
        for interface in self.interfaces().flat_map(|it| it.all_interfaces().chain([it])) {
            if !all.contains(&interface) {
                all.push(interface);
            }
        }
        all.into_iter()
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Type<'_> {}

impl Hash for Type<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name::text(self.name()))
    }
}
