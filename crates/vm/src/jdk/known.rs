//! Boot classes and their members by name, each found once, when it is first used.

use std::sync::OnceLock;

use crate::exception::fatal;
use crate::prelude::*;

pub(crate) struct KnownClass {
    name: &'static str,
    found: OnceLock<Class>,
}

impl KnownClass {
    pub(super) const fn new(name: &'static str) -> Self {
        Self { name, found: OnceLock::new() }
    }

    /// Loads the class, and does not initialize it.
    #[inline]
    pub(crate) fn get(&self, thread: &Thread) -> Result<Class> {
        if let Some(&class) = self.found.get() {
            return Ok(class);
        }
        let class = Loader::boot().resolve(thread, self.name.as_bytes())?;
        Ok(*self.found.get_or_init(|| class))
    }

    pub(crate) fn initialized(&self, thread: &Thread) -> Result<Class> {
        let class = self.get(thread)?;
        class.initialize(thread).map(|()| class)
    }

    pub(crate) fn is(&self, class: Class) -> bool {
        self.is_named(class.loader, class.name())
    }

    pub(crate) fn is_named(&self, loader: Loader, name: &[u8]) -> bool {
        name == self.name.as_bytes() && loader.is_boot()
    }

    pub(crate) fn name(&self) -> &'static [u8] {
        self.name.as_bytes()
    }
}

/// Of a class that is loaded by the time it is used, as any class with an instance is.
pub(crate) struct KnownField {
    pub class: &'static KnownClass,
    name: &'static str,
    found: OnceLock<Field>,
}

impl KnownField {
    pub(super) const fn new(class: &'static KnownClass, name: &'static str) -> Self {
        Self { class, name, found: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn field(&self) -> Field {
        *self.found.get_or_init(|| {
            let class = Loader::boot().lookup(self.class.name());
            let field = class.and_then(|class| class.field_named(self.name.as_bytes()));
            field.unwrap_or_else(|| {
                fatal(format!("this JDK has no {}.{}", self.class.name, self.name))
            })
        })
    }

    #[inline]
    pub(crate) fn get(&self, object: Object) -> Value {
        self.field().get(object)
    }

    pub(crate) fn object(&self, thread: &Thread, object: Object) -> Option<Object> {
        thread.root(self.get(object).object())
    }

    /// The class whose mirror the field holds.
    pub(crate) fn class_in(&self, thread: &Thread, object: Object) -> Result<Class> {
        self.object(thread, object).map(Class::of_mirror).ok_or_else(|| thread.null_pointer())
    }

    #[inline]
    pub(crate) fn set(&self, object: Object, value: impl Into<Value>) {
        self.field().set(object, value.into());
    }

    pub(crate) fn get_static(&self) -> Value {
        self.get(self.field().class.mirror)
    }

    pub(crate) fn set_static(&self, value: impl Into<Value>) {
        self.set(self.field().class.mirror, value);
    }
}

pub(crate) struct KnownMethod {
    class: &'static KnownClass,
    name: &'static str,
    descriptor: &'static str,
    found: OnceLock<Method>,
}

impl KnownMethod {
    pub(super) const fn new(
        class: &'static KnownClass,
        name: &'static str,
        descriptor: &'static str,
    ) -> Self {
        Self { class, name, descriptor, found: OnceLock::new() }
    }

    /// Calls it as `invokestatic` or `invokevirtual` would.
    pub(crate) fn call(&self, thread: &Thread, arguments: &[Value]) -> Result<Value> {
        let class = self.class.initialized(thread)?;
        let method = match self.found.get() {
            Some(&method) => method,
            None => {
                let method = class.required_method(thread, self.name, self.descriptor)?;
                *self.found.get_or_init(|| method)
            }
        };
        thread.dispatch(method, arguments)
    }
}

/// Declares a module for each class, with `CLASS` and a static for each member.
macro_rules! known {
    ($($module:ident = $class:literal {
        $($member:ident = $name:literal $($descriptor:literal)?,)*
    })*) => {$(
        pub(crate) mod $module {
            use $crate::jdk::known;

            pub(crate) static CLASS: known::KnownClass = known::KnownClass::new($class);
            $(known!(@member $member $name $($descriptor)?);)*
        }
    )*};
    (@member $member:ident $name:literal) => {
        pub(crate) static $member: known::KnownField = known::KnownField::new(&CLASS, $name);
    };
    (@member $member:ident $name:literal $descriptor:literal) => {
        pub(crate) static $member: known::KnownMethod =
            known::KnownMethod::new(&CLASS, $name, $descriptor);
    };
}
