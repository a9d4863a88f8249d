//! The wrappers that turn `fn(&Thread, A, B…) -> R` into a builtin or a C function.
//!
//! A wrapper has no way to be passed its function, so it takes it from its type parameter: a
//! function item or a closure that captures nothing has no data, and can be made from nothing.

use super::{Outcome, Parameter, Raw};
use crate::prelude::*;

/// A method that the runtime implements. It reads its arguments from the frame's registers.
pub(crate) type Builtin = unsafe fn(&Thread, *const Value) -> Result<Value>;

/// The address of a C function.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Entry(pub *const ());

// SAFETY: code never changes.
unsafe impl Sync for Entry {}
// SAFETY: as above.
unsafe impl Send for Entry {}

pub(crate) trait BuiltinFunction<Parameters>: Copy {
    const BUILTIN: Builtin;
    /// How many registers the arguments take, which tells overloads apart.
    const REGISTERS: usize;
}

pub(crate) trait CFunction<Parameters>: Copy {
    const ENTRY: Entry;
}

/// A C function whose first parameter is the `JNIEnv*`, and that leaves any exception pending.
pub(crate) const fn entry<F: CFunction<P>, P>(_: F) -> Entry {
    F::ENTRY
}

#[inline(always)]
fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the type has no bytes, and whoever named it had a value of it.
    unsafe { std::mem::zeroed() }
}

impl Thread {
    /// Serves a call from native code. Only the result stays rooted.
    #[inline]
    fn serve<R: Raw>(&self, work: impl FnOnce() -> Result<Value>) -> R {
        self.running(|| {
            let mark = self.roots_mark();
            let result = work().unwrap_or_else(|thrown| {
                self.pending.set(Some(thrown));
                Value::NULL
            });
            self.release_roots(mark);
            R::from_value(self, result)
        })
    }
}

macro_rules! wrappers {
    ($(($($name:ident: $type:ident),*))*) => {$(
        impl<F, R: Outcome, $($type: Parameter),*> BuiltinFunction<($($type,)*)> for F
        where
            F: Fn(&Thread $(, $type)*) -> R + Copy,
        {
            const REGISTERS: usize = 0 $(+ $type::REGISTERS)*;
            const BUILTIN: Builtin = |thread, _next| {
                $(
                    // SAFETY: the method was matched by how many registers its arguments take.
                    let $name = $type::convert(thread, unsafe { *_next })?;
                    let _next = _next.wrapping_add($type::REGISTERS);
                )*
                conjure::<F>()(thread $(, $name)*).into_value(thread)
            };
        }

        impl<F, R: Outcome, $($type: Parameter),*> CFunction<($($type,)*)> for F
        where
            F: Fn(&Thread $(, $type)*) -> R + Copy,
        {
            const ENTRY: Entry = {
                extern "C" fn wrapper<F, R: Outcome, $($type: Parameter),*>(
                    thread: &Thread $(, $name: $type::C)*
                ) -> R::C
                where
                    F: Fn(&Thread $(, $type)*) -> R + Copy,
                {
                    thread.serve(|| {
                        $(let $name = $type::convert(thread, $name.to_value(thread))?;)*
                        conjure::<F>()(thread $(, $name)*).into_value(thread)
                    })
                }
                Entry(wrapper::<F, R, $($type),*> as *const ())
            };
        }
    )*};
}

wrappers! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, g: G)
    (a: A, b: B, c: C, d: D, e: E, g: G, h: H)
    (a: A, b: B, c: C, d: D, e: E, g: G, h: H, i: I)
}

/// Gives functions the symbols by which the JDK's libraries call them.
macro_rules! export {
    ($($symbol:ident => $function:expr,)*) => {$(
        const _: () = {
            static ENTRY: $crate::native::Entry = $crate::native::entry($function);

            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            extern "C" fn $symbol() {
                std::arch::naked_asm!("jmp [rip + {}]", sym ENTRY)
            }
        };
    )*};
}
pub(crate) use export;

/// Exports functions that only throw an error that names what is not implemented. A library that
/// binds its symbols at once needs each to exist, even if it never calls it.
macro_rules! refuse {
    ($($what:literal: $($symbol:ident),+;)*) => {$(
        const _: () = {
            fn refusal(thread: &Thread) -> Result<i64> {
                Err(thread.unsupported($what))
            }
            $crate::native::export! { $($symbol => refusal,)+ }
        };
    )*};
}
pub(crate) use refuse;
