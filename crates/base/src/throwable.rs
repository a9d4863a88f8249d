use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

macro_rules! throwables {
    ($($variant:ident: $name:literal extends $superclass:literal,)*) => {
        /// A class of error that loading, linking or reflection throws.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Throwable {
            $($variant,)*
        }

        impl Throwable {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            /// `java.lang.VerifyError`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            fn superclass(self) -> &'static str {
                match self {
                    $(Self::$variant => $superclass,)*
                }
            }
        }
    };
}

throwables! {
    Linkage: "java.lang.LinkageError" extends "java.lang.Error",
    BootstrapMethod: "java.lang.BootstrapMethodError" extends "java.lang.LinkageError",
    ClassCircularity: "java.lang.ClassCircularityError" extends "java.lang.LinkageError",
    ClassFormat: "java.lang.ClassFormatError" extends "java.lang.LinkageError",
    UnsupportedClassVersion: "java.lang.UnsupportedClassVersionError" extends "java.lang.ClassFormatError",
    NoClassDefFound: "java.lang.NoClassDefFoundError" extends "java.lang.LinkageError",
    ExceptionInInitializer: "java.lang.ExceptionInInitializerError" extends "java.lang.LinkageError",
    UnsatisfiedLink: "java.lang.UnsatisfiedLinkError" extends "java.lang.LinkageError",
    Verify: "java.lang.VerifyError" extends "java.lang.LinkageError",
    IncompatibleClassChange: "java.lang.IncompatibleClassChangeError" extends "java.lang.LinkageError",
    AbstractMethod: "java.lang.AbstractMethodError" extends "java.lang.IncompatibleClassChangeError",
    IllegalAccess: "java.lang.IllegalAccessError" extends "java.lang.IncompatibleClassChangeError",
    Instantiation: "java.lang.InstantiationError" extends "java.lang.IncompatibleClassChangeError",
    NoSuchField: "java.lang.NoSuchFieldError" extends "java.lang.IncompatibleClassChangeError",
    NoSuchMethod: "java.lang.NoSuchMethodError" extends "java.lang.IncompatibleClassChangeError",
    StackOverflow: "java.lang.StackOverflowError" extends "java.lang.VirtualMachineError",
    Internal: "java.lang.InternalError" extends "java.lang.VirtualMachineError",
    ClassNotFound: "java.lang.ClassNotFoundException" extends "java.lang.ReflectiveOperationException",
    NoSuchMethodException: "java.lang.NoSuchMethodException" extends "java.lang.ReflectiveOperationException",
    NoSuchFieldException: "java.lang.NoSuchFieldException" extends "java.lang.ReflectiveOperationException",
    InvocationTarget: "java.lang.reflect.InvocationTargetException" extends "java.lang.ReflectiveOperationException",
    InaccessibleObject: "java.lang.reflect.InaccessibleObjectException" extends "java.lang.RuntimeException",
    ClassCast: "java.lang.ClassCastException" extends "java.lang.RuntimeException",
    Security: "java.lang.SecurityException" extends "java.lang.RuntimeException",
    ServiceConfiguration: "java.util.ServiceConfigurationError" extends "java.lang.Error",
}

impl Throwable {
    /// `VerifyError`.
    pub fn simple_name(self) -> &'static str {
        self.name().rsplit('.').next().unwrap_or_default()
    }

    /// This class and its superclasses, up to `Throwable`.
    fn lineage(self) -> impl Iterator<Item = &'static str> {
        std::iter::successors(Some(self.name()), |&class| match class {
            "java.lang.Throwable" => None,
            "java.lang.Error" | "java.lang.Exception" => Some("java.lang.Throwable"),
            "java.lang.VirtualMachineError" => Some("java.lang.Error"),
            "java.lang.RuntimeException" | "java.lang.ReflectiveOperationException" => {
                Some("java.lang.Exception")
            }
            _ => Self::ALL.iter().find(|each| each.name() == class).map(|each| each.superclass()),
        })
    }
}

impl fmt::Display for Throwable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

/// A set of [`Throwable`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Throwables(u32);

impl Throwables {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX >> (u32::BITS as usize - Throwable::ALL.len()));

    /// `LinkageError` and its subclasses.
    pub fn linkage_errors() -> Self {
        Self::caught_by(b"java/lang/LinkageError")
    }

    /// `IncompatibleClassChangeError` and its subclasses.
    pub fn incompatible_changes() -> Self {
        Self::caught_by(b"java/lang/IncompatibleClassChangeError")
    }

    /// Whether these are what a handler for `Throwable` or `Error` catches, which names no kind of
    /// failure.
    pub fn is_catch_all(self) -> bool {
        self.contains(Throwable::Internal) && self.contains(Throwable::Linkage)
    }

    /// What a handler for the class of this internal name catches.
    pub fn caught_by(handler: &[u8]) -> Self {
        use std::sync::LazyLock;
        static HANDLERS: LazyLock<hashbrown::HashMap<Vec<u8>, Throwables>> = LazyLock::new(|| {
            let mut handlers = hashbrown::HashMap::new();
            for &throwable in Throwable::ALL {
                for class in throwable.lineage() {
                    *handlers.entry(class.replace('.', "/").into()).or_default() |=
                        throwable.into();
                }
            }
            handlers
        });
        HANDLERS.get(handler).copied().unwrap_or_default()
    }

    pub fn contains(self, throwable: Throwable) -> bool {
        !(self & throwable.into()).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

impl From<Throwable> for Throwables {
    fn from(throwable: Throwable) -> Self {
        Self(1 << throwable as u32)
    }
}

impl BitOr for Throwables {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Throwables {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Throwables {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Throwables {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handler_catches_its_subclasses_only() {
        let changes = Throwables::caught_by(b"java/lang/IncompatibleClassChangeError");
        assert!(changes.contains(Throwable::NoSuchMethod));
        assert!(!changes.contains(Throwable::NoClassDefFound));
        let errors = Throwables::caught_by(b"java/lang/Error");
        assert_eq!(Throwables::caught_by(b"java/lang/Exception"), Throwables::ALL - errors);
        assert!(errors.is_catch_all() && !Throwables::linkage_errors().is_catch_all());
        assert!(
            !errors.contains(Throwable::Security) && !errors.contains(Throwable::ClassNotFound)
        );
        assert_eq!(Throwables::caught_by(b"java/lang/Throwable"), Throwables::ALL);
        assert_eq!(Throwables::caught_by(b"java/io/IOException"), Throwables::NONE);
    }
}
