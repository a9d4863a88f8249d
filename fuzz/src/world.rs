//! One loader, which holds the input's classes and then the JDK's `java.base`.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use parentage_base::{Declaration, JdkRelease};
use parentage_classfile::{ClassFile, ParseOptions};
use parentage_link::load::{Supertypes, derive};
use parentage_link::{Class, Hierarchy, ModuleDenial, Profile};
use parentage_source::{EntryId, Reader};

use crate::JAVA_BASE;

struct Definition<'a> {
    declaration: &'a Declaration,
    supertypes: Supertypes<Loaded<'a>>,
}

#[derive(Clone, Copy)]
pub struct Loaded<'a>(&'a Definition<'a>);

pub struct World<'a> {
    profile: Profile,
    own: &'a [Declaration],
    derived: &'a [OnceCell<Option<Definition<'a>>>],
    deriving: Vec<usize>,
}

pub fn with(profile: Profile, own: &[Declaration], work: impl FnOnce(&mut World<'_>)) {
    let derived: Vec<_> = own.iter().map(|_| OnceCell::new()).collect();
    work(&mut World { profile, own, derived: &derived, deriving: Vec::new() });
}

impl<'a> World<'a> {
    /// One of the input's classes, unless it does not load.
    pub fn load(&mut self, index: usize) -> Option<Loaded<'a>> {
        let (declaration, slot) = (&self.own[index], &self.derived[index]);
        if slot.get().is_none() && !self.deriving.contains(&index) {
            self.deriving.push(index);
            let supertypes = derive(self, (), declaration).ok();
            self.deriving.pop();
            slot.get_or_init(|| {
                supertypes.map(|supertypes| Definition { declaration, supertypes })
            });
        }
        slot.get()?.as_ref().map(Loaded)
    }
}

/// The JDK's classes are loaded once, and kept.
fn load_from_jdk(name: &[u8]) -> Option<Loaded<'static>> {
    thread_local!(static LOADED: RefCell<HashMap<EntryId, Loaded<'static>>> = RefCell::default());
    let entry = JAVA_BASE.find(&[name, b".class"].concat()).filter(|_| name != b"module-info")?;
    if let Some(class) = LOADED.with_borrow(|it| it.get(&entry).copied()) {
        return Some(class);
    }
    let (release, bytes) = (JdkRelease(25), JAVA_BASE.read(entry, &mut Reader::default()).ok()?);
    let options = ParseOptions { trusted: true, ..ParseOptions::new(release) };
    let declaration = Box::leak(Box::new(ClassFile::parse(&bytes, options).ok()?.declaration()));
    let mut jdk =
        World { profile: Profile::hotspot(release), own: &[], derived: &[], deriving: Vec::new() };
    let supertypes = derive(&mut jdk, (), declaration).ok()?;
    let class = Loaded(Box::leak(Box::new(Definition { declaration, supertypes })));
    LOADED.with_borrow_mut(|it| it.insert(entry, class));
    Some(class)
}

impl<'a> Hierarchy for World<'a> {
    type Class = Loaded<'a>;
    type Failure = ();

    fn profile(&self) -> Profile {
        self.profile
    }

    fn find_class(&mut self, (): (), name: &[u8]) -> Result<Loaded<'a>, ()> {
        match self.own.iter().position(|it| it.name() == name) {
            Some(index) => self.load(index).ok_or(()),
            None => load_from_jdk(name).ok_or(()),
        }
    }

    fn check_module_access(&self, (): (), _: &[u8], _: Loaded<'a>) -> Result<(), ModuleDenial> {
        Ok(())
    }

    fn is_in_module_of(&self, (): (), _: &[u8], _: Loaded<'a>) -> bool {
        true
    }
}

impl Class for Loaded<'_> {
    type Loader = ();

    fn declaration(&self) -> &Declaration {
        self.0.declaration
    }

    fn loader(self) {}

    fn superclass(self) -> Option<Self> {
        self.0.supertypes.superclass
    }

    fn interfaces(self) -> impl Iterator<Item = Self> {
        self.0.supertypes.interfaces.iter().copied()
    }

    fn all_interfaces(self) -> impl Iterator<Item = Self> {
        self.0.supertypes.all_interfaces.iter().copied()
    }
}

impl PartialEq for Loaded<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Loaded<'_> {}

impl Hash for Loaded<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
