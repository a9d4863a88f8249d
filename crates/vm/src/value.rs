//! The content of a register, and its way to and from memory.

use std::sync::atomic::{AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicU16};

use crate::prelude::*;

/// Any value of Java's, with no tag. Those narrower than 64 bits are extended by their sign.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Value(pub i64);

impl Value {
    pub(crate) const NULL: Self = Self(0);

    #[inline]
    pub(crate) fn int(self) -> i32 {
        self.0 as i32
    }

    #[inline]
    pub(crate) fn long(self) -> i64 {
        self.0
    }

    #[inline]
    pub(crate) fn float(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }

    #[inline]
    pub(crate) fn double(self) -> f64 {
        f64::from_bits(self.0 as u64)
    }

    #[inline]
    pub(crate) fn is_true(self) -> bool {
        self.0 != 0
    }

    #[inline]
    pub(crate) fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    #[inline]
    pub(crate) fn object(self) -> Option<Object> {
        Object::at(self.pointer())
    }

    /// Reads memory that other threads may be writing. On x86-64 this is as good as `volatile`.
    ///
    /// # Safety
    /// `at` must be aligned, and valid for a value of that kind.
    #[inline]
    pub(crate) unsafe fn load(kind: Kind, at: *mut u8) -> Self {
        // SAFETY: the caller's.
        Self(unsafe {
            match kind {
                Kind::Boolean | Kind::Byte => AtomicI8::from_ptr(at.cast()).load(Acquire).into(),
                Kind::Char => AtomicU16::from_ptr(at.cast()).load(Acquire).into(),
                Kind::Short => AtomicI16::from_ptr(at.cast()).load(Acquire).into(),
                Kind::Int | Kind::Float => AtomicI32::from_ptr(at.cast()).load(Acquire).into(),
                _ => AtomicI64::from_ptr(at.cast()).load(Acquire),
            }
        })
    }

    /// Every reference that is stored in the heap passes through here. A `volatile` store is
    /// this and then a fence.
    ///
    /// # Safety
    /// As for [`Self::load`].
    #[inline]
    pub(crate) unsafe fn store(self, kind: Kind, at: *mut u8) {
        let bits = self.0;
        // SAFETY: the caller's.
        unsafe {
            match kind {
                Kind::Boolean => AtomicI8::from_ptr(at.cast()).store(bits as i8 & 1, Release),
                Kind::Byte => AtomicI8::from_ptr(at.cast()).store(bits as i8, Release),
                Kind::Char | Kind::Short => {
                    AtomicI16::from_ptr(at.cast()).store(bits as _, Release)
                }
                Kind::Int | Kind::Float => AtomicI32::from_ptr(at.cast()).store(bits as _, Release),
                _ => AtomicI64::from_ptr(at.cast()).store(bits, Release),
            }
        }
    }
}

macro_rules! into_value {
    ($($type:ty => $bits:expr,)*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Self {
                let bits: fn($type) -> i64 = $bits;
                Self(bits(value))
            }
        }
    )*};
}

into_value! {
    () => |()| 0,
    bool => i64::from,
    i8 => i64::from,
    u16 => i64::from,
    i16 => i64::from,
    i32 => i64::from,
    i64 => |it| it,
    f32 => |it| (it.to_bits() as i32).into(),
    f64 => |it| it.to_bits() as i64,
    Object => |it| Value::from(it.address(0)).0,
    Array => |it| Value::from(*it).0,
    Str => |it| Value::from(*it).0,
    Class => |it| Value::from(it.mirror).0,
    Loader => |it| Value::from(it.object).0,
}

impl<T> From<*mut T> for Value {
    #[inline]
    fn from(pointer: *mut T) -> Self {
        Self(pointer.expose_provenance() as i64)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}

/// The arguments of a call, each converted to a [`Value`].
macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::value::Value::from($value)),*] };
}
pub(crate) use values;
