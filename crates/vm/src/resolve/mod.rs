//! Resolution (JVMS 5.4.3), done when a reference is first used. The first outcome stands, so a
//! class file's reference that fails to link fails in the same way ever after.

mod call_site;
mod constant;
mod member;

use hashbrown::HashMap;
use once_cell::race::OnceBox;
use parentage_classfile::ConstantPool;
use parentage_dex::{IndexKind, TypeIndex};
use parentage_link::LinkResult;
use parentage_link::resolve::{ResolvedClass, resolve_class};
use parking_lot::Mutex;

pub(crate) use call_site::Bootstrap;

use crate::jdk::release;
use crate::loading::Linker;
use crate::prelude::*;
use crate::wording;

/// What the references of one class have resolved to. It keeps all of that alive.
pub(crate) struct Resolutions {
    pool: Box<[OnceBox<Outcome>]>,
    others: Mutex<HashMap<Key, Box<OnceBox<Outcome>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Pool(u16),
    /// Each `invokedynamic` links on its own.
    Instruction {
        method: u32,
        pc: u32,
    },
    Dex(IndexKind, u32),
}

enum Outcome {
    Class(Class),
    Constant(Kind, Value),
    Site(Site),
    Failed { class: Class, message: Option<Str>, cause: Option<Thrown> },
}

/// A linked call that needs more than an instruction can hold.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    /// The class that the reference names.
    pub owner: Class,
    pub method: Method,
    /// A last argument for an invoker, after the `registers` that the others take.
    pub appendix: Option<Object>,
    pub registers: usize,
}

impl Resolutions {
    pub(crate) fn new(pool_length: usize) -> Self {
        Self { pool: (0..pool_length).map(|_| OnceBox::new()).collect(), others: Mutex::default() }
    }

    fn slot(&self, key: Key) -> &OnceBox<Outcome> {
        if let Key::Pool(index) = key {
            return &self.pool[usize::from(index)];
        }
        let slot: *const OnceBox<_> = &**self.others.lock().entry(key).or_default();
        // SAFETY: the slot is boxed, and stays in the table as long as that lives.
        unsafe { &*slot }
    }

    pub(crate) fn trace(&self, visit: &mut impl FnMut(Object)) {
        let others = self.others.lock();
        for outcome in
            self.pool.iter().chain(others.values().map(|it| &**it)).filter_map(OnceBox::get)
        {
            let held = match *outcome {
                Outcome::Class(class) => [Some(class.mirror), None, None],
                Outcome::Constant(kind, value) => {
                    [value.object().filter(|_| kind == Kind::Reference), None, None]
                }
                Outcome::Site(site) => [Some(site.method.class.mirror), site.appendix, None],
                Outcome::Failed { class, message, cause } => {
                    [Some(class.mirror), message.map(|it| *it), cause.map(|it| it.0)]
                }
            };
            held.into_iter().flatten().for_each(&mut *visit);
        }
    }
}

impl Outcome {
    fn site(&self) -> &Site {
        match self {
            Self::Site(site) => site,
            _ => unreachable!("a method or a call site only resolves to a site"),
        }
    }
}

impl Class {
    pub(crate) fn pool(self) -> &'static ConstantPool<'static> {
        self.attributes_file().expect("only a class with a file has a pool").pool()
    }

    /// The outcome for `key`, which `resolve` supplies if there is none yet. Of failures, only a
    /// `LinkageError` is remembered: running out of memory says nothing about the reference.
    fn remember(
        self,
        thread: &Thread,
        key: Key,
        resolve: impl FnOnce() -> Result<Outcome>,
    ) -> Result<&'static Outcome> {
        let slot = self.data().resolutions.slot(key);
        let outcome = slot.get_or_try_init(|| {
            resolve().map(Box::new).inspect_err(|thrown| {
                if self.dex.is_none() && thrown.is(&jdk::linkage_error::CLASS) {
                    let (class, message) = (thrown.0.class(), thrown.message(thread));
                    let cause = thrown.cause(thread).filter(|_| release().remembers_causes());
                    let _ = slot.set(Box::new(Outcome::Failed { class, message, cause }));
                }
            })
        });
        // Another thread may have succeeded first.
        let has_succeeded = |outcome: &&Outcome| !matches!(outcome, Outcome::Failed { .. });
        match outcome.or_else(|thrown| slot.get().filter(has_succeeded).ok_or(thrown))? {
            &Outcome::Failed { class, message, cause } => {
                Err(Thrown(thread.new_throwable(class, message)?).caused_by(cause))
            }
            outcome => Ok(outcome),
        }
    }

    /// A class file has one table for all kinds of reference, and dex one for each.
    fn key(self, kind: IndexKind, index: u32) -> Key {
        if self.dex.is_some() { Key::Dex(kind, index) } else { Key::Pool(index as u16) }
    }

    pub(crate) fn remember_site(
        self,
        thread: &Thread,
        kind: IndexKind,
        index: u32,
        link: impl FnOnce() -> Result<Site>,
    ) -> Result<&'static Site> {
        self.remember(thread, self.key(kind, index), || link().map(Outcome::Site))
            .map(Outcome::site)
    }

    pub(crate) fn remember_object(
        self,
        thread: &Thread,
        kind: IndexKind,
        index: u32,
        resolve: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        match *self.remember(thread, self.key(kind, index), || {
            Ok(Outcome::Constant(Kind::Reference, resolve()?))
        })? {
            Outcome::Constant(_, value) => Ok(value),
            _ => Err(self.bad_constant(thread, index)),
        }
    }

    /// Resolves a `Class` constant of this class, or a type of its dex file.
    pub(crate) fn resolve_class(self, thread: &Thread, index: u32) -> Result<Class> {
        let bad = || self.bad_constant(thread, index);
        if let Some(dex) = self.dex() {
            return self.resolve_type(
                thread,
                FieldType(dex.file().type_descriptor(TypeIndex(index)).ok_or_else(bad)?),
            );
        }
        let resolve =
            || self.resolve_name(thread, self.pool().class_name(index as u16).ok_or_else(bad)?);
        match self.remember(thread, Key::Pool(index as u16), || resolve().map(Outcome::Class))? {
            &Outcome::Class(class) => Ok(class),
            _ => Err(bad()),
        }
    }

    /// Resolves a class that one of this class's attributes names.
    pub(crate) fn resolve_attribute_class(self, thread: &Thread, index: u16) -> Result<Class> {
        self.resolve_name(
            thread,
            self.pool().class_name(index).ok_or_else(|| self.bad_constant(thread, index.into()))?,
        )
    }

    pub(crate) fn resolve_type(self, thread: &Thread, field: FieldType<'_>) -> Result<Self> {
        match field.class_name() {
            Some(name) => self.resolve_name(thread, name),
            None => Ok(Self::primitive(Kind::of(field))),
        }
    }

    /// Loads a class or an array's class that this one names, and checks that it may.
    pub(crate) fn resolve_name(self, thread: &Thread, name: &[u8]) -> Result<Class> {
        self.resolve_name_by(thread, name, resolve_class)
    }

    fn resolve_name_by<'t>(
        self,
        thread: &'t Thread,
        name: &[u8],
        rule: impl FnOnce(&mut Linker<'t>, Self, &[u8]) -> LinkResult<ResolvedClass<Self>, Linker<'t>>,
    ) -> Result<Class> {
        let mut linker = Linker::new(thread, self);
        let array = name::is_array(name).then(|| linker.load(self.loader, name)).transpose()?;
        let resolved = rule(&mut linker, self, name)
            .map_err(|error| wording::class_error(thread, self, error))?;
        resolved
            .element()
            .into_iter()
            .for_each(|class| crate::observe::resolved(thread, self, class));
        Ok(array.or(resolved.element()).unwrap_or(self))
    }

    /// For attributes, which the format checks do not all cover.
    #[cold]
    pub(crate) fn bad_constant(self, thread: &Thread, index: u32) -> Thrown {
        let message = format!("Invalid constant pool index {index} in class {self}");
        thread.error("java/lang/ClassFormatError", Some(&message))
    }
}
