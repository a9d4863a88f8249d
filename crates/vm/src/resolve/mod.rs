//! Resolution (JVMS 5.4.3), done when a reference is first used. The first outcome stands, so a
//! reference that fails to link fails in the same way ever after.

mod call_site;
mod constant;
mod member;

use hashbrown::HashMap;
use once_cell::race::OnceBox;
use parentage_classfile::ConstantPool;
use parking_lot::Mutex;

use crate::loading::Linker;
use crate::prelude::*;
use crate::wording;

/// What the references of one class have resolved to. It keeps all of that alive.
pub(crate) struct Resolutions {
    pool: Box<[OnceBox<Outcome>]>,
    /// By method and pc, as each `invokedynamic` links on its own.
    call_sites: Mutex<HashMap<(u32, u32), Box<OnceBox<Outcome>>>>,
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
        Self {
            pool: (0..pool_length).map(|_| OnceBox::new()).collect(),
            call_sites: Mutex::default(),
        }
    }

    pub(crate) fn trace(&self, visit: &mut impl FnMut(Object)) {
        let call_sites = self.call_sites.lock();
        for outcome in
            self.pool.iter().chain(call_sites.values().map(|it| &**it)).filter_map(OnceBox::get)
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

/// The outcome in `slot`, which `resolve` supplies if there is none yet. Only a `LinkageError`
/// is remembered: running out of memory or stack says nothing about the reference.
fn remember<'s>(
    thread: &Thread,
    slot: &'s OnceBox<Outcome>,
    resolve: impl FnOnce() -> Result<Outcome>,
) -> Result<&'s Outcome> {
    let outcome = slot.get_or_try_init(|| {
        resolve().map(Box::new).inspect_err(|thrown| {
            if thrown.is(&jdk::linkage_error::CLASS) {
                let (class, message, cause) =
                    (thrown.0.class(), thrown.message(thread), thrown.cause(thread));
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

impl Class {
    pub(crate) fn pool(self) -> &'static ConstantPool<'static> {
        self.file().expect("only a class file has references").pool()
    }

    fn remember(
        self,
        thread: &Thread,
        index: u16,
        resolve: impl FnOnce() -> Result<Outcome>,
    ) -> Result<&'static Outcome> {
        remember(thread, &self.data().resolutions.pool[usize::from(index)], resolve)
    }

    /// Resolves a `Class` constant of this class.
    pub(crate) fn resolve_class(self, thread: &Thread, index: u16) -> Result<Class> {
        let resolve = || {
            let name =
                self.pool().class_name(index).ok_or_else(|| self.bad_constant(thread, index))?;
            self.resolve_name(thread, name).map(Outcome::Class)
        };
        match self.remember(thread, index, resolve)? {
            &Outcome::Class(class) => Ok(class),
            _ => Err(self.bad_constant(thread, index)),
        }
    }

    /// Loads a class or an array's class that this one names, and checks that it may.
    pub(crate) fn resolve_name(self, thread: &Thread, name: &[u8]) -> Result<Class> {
        let array = name::is_array(name).then(|| self.loader.resolve(thread, name)).transpose()?;
        let resolved =
            parentage_link::resolve::resolve_class(&mut Linker::new(thread, self), self, name)
                .map_err(|error| wording::class_error(thread, self, error))?;
        Ok(array.or(resolved.element()).unwrap_or(self))
    }

    /// For attributes, which the format checks do not all cover.
    #[cold]
    pub(crate) fn bad_constant(self, thread: &Thread, index: u16) -> Thrown {
        let message = format!("Invalid constant pool index {index} in class {self}");
        thread.error("java/lang/ClassFormatError", Some(&message))
    }
}
