//! Calling a native method, by the System V ABI for x86-64.

use smallvec::SmallVec;

use super::bind;
use crate::jni::Handle;
use crate::prelude::*;

/// Such a structure comes back in `rax` and `xmm0`, and so catches a result of any type.
#[repr(C)]
struct Returned(i64, f64);

/// Such a structure goes on the stack, just where arguments go once the registers are full.
#[repr(C)]
struct Spilled([i64; 256]);

/// A function ignores the registers and the stack that it has no parameters for.
type Function<Rest> = unsafe extern "C" fn(
    i64,
    i64,
    i64,
    i64,
    i64,
    i64,
    f64,
    f64,
    f64,
    f64,
    f64,
    f64,
    f64,
    f64,
    Rest,
) -> Returned;

#[derive(Default)]
struct Arguments {
    integers: SmallVec<[i64; 6]>,
    floats: SmallVec<[f64; 8]>,
    spilled: Vec<i64>,
}

impl Arguments {
    fn push(&mut self, kind: Kind, value: Value) {
        match kind {
            Kind::Float | Kind::Double if self.floats.len() < 8 => self.floats.push(value.double()),
            Kind::Float | Kind::Double => self.spilled.push(value.long()),
            _ if self.integers.len() < 6 => self.integers.push(value.long()),
            _ => self.spilled.push(value.long()),
        }
    }

    /// # Safety
    /// `function` must be a C function that takes these arguments.
    unsafe fn pass_to<Rest>(&self, function: *mut (), rest: Rest) -> Returned {
        let i = |number: usize| self.integers.get(number).copied().unwrap_or(0);
        let f = |number: usize| self.floats.get(number).copied().unwrap_or(0.0);
        // SAFETY: the caller's.
        unsafe {
            let function = std::mem::transmute::<*mut (), Function<Rest>>(function);
            function(
                i(0),
                i(1),
                i(2),
                i(3),
                i(4),
                i(5),
                f(0),
                f(1),
                f(2),
                f(3),
                f(4),
                f(5),
                f(6),
                f(7),
                rest,
            )
        }
    }
}

/// # Safety
/// `registers` must be those of the method's frame, which keeps the arguments alive.
#[inline(never)]
pub(crate) unsafe fn call(
    thread: &Thread,
    method: Method,
    registers: *const Value,
) -> Result<Value> {
    let function = bind(thread, method)?;
    let mut arguments = Arguments::default();
    arguments.push(Kind::Long, std::ptr::from_ref(thread).cast_mut().into());
    if method.flags.is_static() {
        arguments.push(Kind::Reference, method.class.into());
    }
    // A local reference is the object's address, so no argument needs converting.
    method.arguments().fold(registers, |register, kind| {
        // SAFETY: the caller's.
        arguments.push(kind, unsafe { *register });
        register.wrapping_add(kind.registers())
    });
    let run = || run(thread, function, &arguments, method.result());
    match Value(arguments.integers[1]).object() {
        Some(lock) if method.flags.contains(AccessFlags::SYNCHRONIZED) => {
            thread.synchronized(lock, run)
        }
        _ => run(),
    }
}

fn run(thread: &Thread, function: *mut (), arguments: &Arguments, result: Kind) -> Result<Value> {
    thread.check_native_stack()?;
    let outer = thread.root(thread.pending.take().map(|it| it.0)).map(Thrown);
    let depth = thread.local_frames.borrow().len();
    thread.local_frames.borrow_mut().push(thread.roots_mark());
    // SAFETY: the function was found by this method's name, or registered for it.
    let Returned(integer, float) = thread.blocking(|| unsafe {
        if arguments.spilled.is_empty() {
            return arguments.pass_to(function, 0);
        }
        let mut spilled = Spilled([0; 256]);
        spilled.0[..arguments.spilled.len()].copy_from_slice(&arguments.spilled);
        arguments.pass_to(function, spilled)
    });
    thread.local_frames.borrow_mut().truncate(depth);
    if let Some(thrown) = thread.pending.replace(outer) {
        thread.root(Some(thrown.0));
        return Err(thrown);
    }
    Ok(match result {
        Kind::Reference => Handle::from_word(integer.into()).object(thread).into(),
        Kind::Boolean => (integer as u8 != 0).into(),
        Kind::Float | Kind::Double => result.narrow(float.to_bits() as i64).into(),
        _ => result.narrow(integer).into(),
    })
}
