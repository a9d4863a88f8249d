//! Lets a plain Rust function, with Rust's types, serve as a builtin or as a C function.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use crate::jni::Handle;
use crate::prelude::*;

/// A type of C's that stands for a value of Java's.
pub(crate) trait Raw: Copy + 'static {
    fn to_value(self, thread: &Thread) -> Value;

    /// A reference becomes a new local one.
    fn from_value(thread: &Thread, value: Value) -> Self;
}

macro_rules! raw {
    ($($type:ty: |$raw:pat_param| $to:expr, |$value:pat_param| $from:expr;)*) => {$(
        impl Raw for $type {
            #[inline]
            fn to_value(self, _: &Thread) -> Value {
                let $raw = self;
                $to.into()
            }

            #[inline]
            fn from_value(_: &Thread, $value: Value) -> Self {
                $from
            }
        }
    )*};
}

raw! {
    (): |()| (), |_| ();
    u8: |it| it != 0, |it| it.long() as u8;
    i8: |it| it, |it| it.long() as i8;
    u16: |it| it, |it| it.long() as u16;
    i16: |it| it, |it| it.long() as i16;
    i32: |it| it, |it| it.int();
    i64: |it| it, |it| it.long();
    f32: |it| it, |it| it.float();
    f64: |it| it, |it| it.double();
}

impl Raw for Handle {
    #[inline]
    fn to_value(self, thread: &Thread) -> Value {
        self.object(thread).into()
    }

    #[inline]
    fn from_value(thread: &Thread, value: Value) -> Self {
        Self::local(thread.root(value.object()))
    }
}

pub(crate) trait Parameter: Sized {
    type C: Raw;
    const REGISTERS: usize = 1;

    fn convert(thread: &Thread, value: Value) -> Result<Self>;
}

pub(crate) trait Outcome {
    type C: Raw;

    fn into_value(self, thread: &Thread) -> Result<Value>;
}

/// A parameter of any integer or pointer type that is not looked at.
pub(crate) struct Ignored;

/// A C string in modified UTF-8, which is valid for the call.
#[derive(Clone, Copy)]
pub(crate) struct Utf(pub &'static [u8]);

/// The items at a pointer that native code has passed with their count. It may be null for none.
pub(crate) fn passed<'a, T>(items: *mut T, count: i32) -> &'a [T] {
    if count <= 0 {
        return &[];
    }
    // SAFETY: JNI requires that there are that many, for the time of the call.
    unsafe { std::slice::from_raw_parts(items, count as usize) }
}

/// Any value, which C sees as the type `C`.
pub(crate) struct As<C>(pub Value, PhantomData<C>);

impl<C> From<Value> for As<C> {
    fn from(value: Value) -> Self {
        Self(value, PhantomData)
    }
}

impl<C: Raw> Parameter for As<C> {
    type C = C;

    fn convert(_: &Thread, value: Value) -> Result<Self> {
        Ok(value.into())
    }
}

impl<C: Raw> Outcome for As<C> {
    type C = C;

    fn into_value(self, _: &Thread) -> Result<Value> {
        Ok(self.0)
    }
}

macro_rules! parameters {
    ($($type:ty as $c:ty $(; $registers:literal)?: |$thread:pat_param, $value:pat_param| $convert:expr,)*) => {$(
        impl Parameter for $type {
            type C = $c;
            $(const REGISTERS: usize = $registers;)?

            #[inline]
            fn convert($thread: &Thread, $value: Value) -> Result<Self> {
                Ok($convert)
            }
        }
    )*};
}

parameters! {
    Ignored as i64: |_, _| Ignored,
    bool as u8: |_, it| it.is_true(),
    i8 as i8: |_, it| it.long() as i8,
    u16 as u16: |_, it| it.long() as u16,
    i16 as i16: |_, it| it.long() as i16,
    i32 as i32: |_, it| it.int(),
    i64 as i64; 2: |_, it| it.long(),
    f32 as f32: |_, it| it.float(),
    f64 as f64; 2: |_, it| it.double(),
    Handle as i64: |_, it| Handle::from_word(it),
    Object as Handle: |thread, it| it.object().ok_or_else(|| thread.null_pointer())?,
    Array as Handle: |thread, it| Array(Object::convert(thread, it)?),
    Str as Handle: |thread, it| Str(Object::convert(thread, it)?),
    Class as Handle: |thread, it| Class::of_mirror(Object::convert(thread, it)?),
    Loader as Handle: |_, it| Loader::of(it.object()),
    Method as i64: |thread, it| Method::from_word(it).ok_or_else(|| thread.null_pointer())?,
    Field as i64: |thread, it| Field::from_word(it).ok_or_else(|| thread.null_pointer())?,
    Utf as i64: |thread, it| match it.pointer::<c_char>() {
        text if text.is_null() => return Err(thread.null_pointer()),
        // SAFETY: native code passes a terminated string, as JNI requires.
        text => Utf(unsafe { CStr::from_ptr(text) }.to_bytes()),
    },
}

impl<T> Parameter for *mut T {
    type C = i64;
    const REGISTERS: usize = 2;

    #[inline]
    fn convert(_: &Thread, value: Value) -> Result<Self> {
        Ok(value.pointer())
    }
}

impl<T: Parameter> Parameter for Option<T> {
    type C = T::C;

    #[inline]
    fn convert(thread: &Thread, value: Value) -> Result<Self> {
        (value != Value::NULL).then(|| T::convert(thread, value)).transpose()
    }
}

macro_rules! outcomes {
    ($($type:ty as $c:ty $(: |$thread:pat_param, $value:pat_param| $convert:expr)?,)*) => {$(
        impl Outcome for $type {
            type C = $c;

            outcomes!(@method $($thread, $value, $convert)?);
        }
    )*};
    (@method) => { outcomes!(@method _, it, it); };
    (@method $thread:pat_param, $value:pat_param, $convert:expr) => {
        #[inline]
        fn into_value(self, $thread: &Thread) -> Result<Value> {
            let $value = self;
            Ok($convert.into())
        }
    };
}

outcomes! {
    () as (),
    bool as u8,
    i8 as i8,
    u16 as u16,
    i16 as i16,
    i32 as i32,
    i64 as i64,
    f32 as f32,
    f64 as f64,
    Value as i64,
    Object as Handle,
    Array as Handle,
    Str as Handle,
    Class as Handle,
    Loader as Handle,
    Handle as i64: |_, it| it.to_word(),
    Method as i64: |_, it| it.to_word(),
    Field as i64: |_, it| it.to_word(),
    String as Handle: |thread, it| Str::new(thread, &it)?,
    Vec<Class> as Handle: |thread, it| thread.array_of(jdk::class::CLASS.get(thread)?, &it)?,
    Vec<String> as Handle: |thread, it| {
        thread.collect(&jdk::string::CLASS, it.iter().map(|text| Str::new(thread, text)))?
    },
}

impl<T> Outcome for *mut T {
    type C = i64;

    fn into_value(self, _: &Thread) -> Result<Value> {
        Ok(self.into())
    }
}

impl<T: Outcome> Outcome for Option<T> {
    type C = T::C;

    #[inline]
    fn into_value(self, thread: &Thread) -> Result<Value> {
        self.map_or(Ok(Value::NULL), |it| it.into_value(thread))
    }
}

impl<T: Outcome> Outcome for Result<T> {
    type C = T::C;

    #[inline]
    fn into_value(self, thread: &Thread) -> Result<Value> {
        self?.into_value(thread)
    }
}
