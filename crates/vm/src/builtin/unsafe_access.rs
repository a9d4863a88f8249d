//! `jdk.internal.misc.Unsafe`. Its callers answer for every address, as they do on HotSpot.

use std::sync::atomic::{AtomicI32, AtomicI64, fence};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Builtins, Methods};
use crate::loading::Definition;
use crate::native::{Ignored, Outcome, Parameter};
use crate::prelude::*;

type This = Ignored;

pub(super) fn register(builtins: &mut Builtins) {
    builtins
        .class("jdk/internal/misc/ScopedMemoryAccess")
        .add("registerNatives", |_: &Thread| ())
        .add("closeScope0", |thread: &Thread, _: This, _: Ignored| await_scoped_accesses(thread))
        .add("closeScope0", |thread: &Thread, _: This, _: Ignored, _: Ignored| {
            await_scoped_accesses(thread)
        });
    let methods = &mut builtins.class("jdk/internal/misc/Unsafe");
    add_common(methods, "Reference", "0");
    add_exchanges::<i32>(methods, "Int");
    add_exchanges::<i64>(methods, "Long");
    add_exchanges::<Option<Object>>(methods, "Reference");
    methods.add("copySwapMemory0", copy_swapped).add("objectFieldOffset1", offset_by_name);
}

/// What JDK 8 has too. There a reference is an `Object`, and no name has a suffix.
pub(crate) fn add_common(methods: &mut Methods<'_>, reference: &str, suffix: &str) {
    add_accessors::<bool>(methods, "Boolean");
    add_accessors::<i8>(methods, "Byte");
    add_accessors::<u16>(methods, "Char");
    add_accessors::<i16>(methods, "Short");
    add_accessors::<i32>(methods, "Int");
    add_accessors::<i64>(methods, "Long");
    add_accessors::<f32>(methods, "Float");
    add_accessors::<f64>(methods, "Double");
    add_accessors::<Option<Object>>(methods, reference);
    let inner = |name: &str| [name, suffix].concat();
    methods
        .add("registerNatives", |_: &Thread| ())
        .replace("loadFence", |_: &Thread, _: This| fence(Acquire))
        .replace("storeFence", |_: &Thread, _: This| fence(Release))
        .add("fullFence", |_: &Thread, _: This| fence(SeqCst))
        .add(&inner("allocateMemory"), |thread: &Thread, _: This, bytes: i64| {
            reallocate(thread, Ignored, std::ptr::null_mut(), bytes)
        })
        .add(&inner("reallocateMemory"), reallocate)
        .add(&inner("freeMemory"), free)
        .add(&inner("setMemory"), fill)
        .add(&inner("copyMemory"), copy)
        .add(&inner("objectFieldOffset"), offset_of)
        .add(&inner("staticFieldOffset"), offset_of)
        .add(&inner("staticFieldBase"), |_: &Thread, _: This, field: Object| {
            Field::of_reflected(field).map(|it| it.statics)
        })
        .add(&inner("arrayBaseOffset"), |thread: &Thread, _: This, class: Class| {
            element_bytes(thread, Ignored, class).map(|_| Array::FIRST_ELEMENT as i32)
        })
        .add(&inner("arrayIndexScale"), element_bytes)
        .add(&inner("shouldBeInitialized"), |_: &Thread, _: This, class: Class| {
            !class.lifecycle.is_initialized()
        })
        .add(&inner("ensureClassInitialized"), |thread: &Thread, _: This, class: Class| {
            class.initialize(thread)
        })
        .add("allocateInstance", |thread: &Thread, _: This, class: Class| {
            thread.new_instance(class)
        })
        .add(&inner("defineClass"), define_class)
        .add("throwException", |_: &Thread, _: This, exception: Object| {
            Err::<(), _>(Thrown(exception))
        })
        .add("park", park)
        .add("unpark", |_: &Thread, _: This, peer: Option<Object>| {
            peer.and_then(|it| vm().threads.of_peer(it)).map(|thread| thread.unpark())
        })
        .add(&inner("getLoadAverage"), load_average);
}

/// A shared arena has been marked as closed. Its memory is freed once this returns, so no other
/// thread may still be between testing that mark and using the memory.
fn await_scoped_accesses(thread: &Thread) -> bool {
    let is_accessing = |other: &Thread| {
        let is_access = |it: Method| {
            jdk::scoped_memory_access::CLASS.is(it.class) && !it.name().starts_with(b"closeScope")
        };
        other.frames().any(|frame| is_access(frame.method))
    };
    while vm().threads.stop_the_world(thread, |all| all.iter().any(|it| is_accessing(it))) {
        thread.blocking(std::thread::yield_now);
    }
    true
}

pub(crate) trait Accessed: Parameter + Outcome + Into<Value> + Copy {
    const KIND: Kind;
}

macro_rules! accessed {
    ($($type:ty: $kind:ident),*) => { $(impl Accessed for $type { const KIND: Kind = Kind::$kind; })* };
}

accessed!(bool: Boolean, i8: Byte, u16: Char, i16: Short, i32: Int, i64: Long, f32: Float, f64: Double);
accessed!(Option<Object>: Reference);

fn add_accessors<T: Accessed>(methods: &mut Methods<'_>, name: &str) {
    // On x86-64 only a volatile store needs more than a plain one.
    for mode in ["", "Volatile", "Acquire", "Opaque", "Unaligned"] {
        methods.replace(&format!("get{name}{mode}"), get::<T>);
    }
    for mode in ["", "Release", "Opaque", "Unaligned"] {
        methods.replace(&format!("put{name}{mode}"), put::<T>);
    }
    methods.add(
        &format!("put{name}Volatile"),
        |thread: &Thread, _: This, base: Option<Object>, offset: i64, value: T| {
            put(thread, Ignored, base, offset, value);
            fence(SeqCst);
        },
    );
}

fn add_exchanges<T: Accessed>(methods: &mut Methods<'_>, name: &str) {
    methods
        .add(&format!("compareAndSet{name}"), compare_and_set::<T>)
        .replace(&format!("weakCompareAndSet{name}"), compare_and_set::<T>)
        .add(
            &format!("compareAndExchange{name}"),
            |_: &Thread, _: This, base: Option<Object>, offset: i64, expected: T, value: T| {
                exchange(address(base, offset), expected, value)
            },
        );
}

#[inline]
pub(crate) fn compare_and_set<T: Accessed>(
    _: &Thread,
    _: This,
    base: Option<Object>,
    offset: i64,
    expected: T,
    value: T,
) -> bool {
    exchange(address(base, offset), expected, value) == expected.into()
}

#[inline]
fn address(base: Option<Object>, offset: i64) -> *mut u8 {
    Value(Value::from(base).long().wrapping_add(offset)).pointer()
}

#[inline]
pub(crate) fn get<T: Accessed>(_: &Thread, _: This, base: Option<Object>, offset: i64) -> Value {
    let (at, mut aligned) = (address(base, offset), 0i64);
    // SAFETY: Java's caller answers for the address.
    let value = unsafe {
        if at.addr().is_multiple_of(T::KIND.bytes()) {
            Value::load(T::KIND, at)
        } else {
            at.copy_to_nonoverlapping((&raw mut aligned).cast(), T::KIND.bytes());
            T::KIND.narrow(aligned).into()
        }
    };
    if T::KIND == Kind::Boolean { value.is_true().into() } else { value }
}

#[inline]
pub(crate) fn put<T: Accessed>(_: &Thread, _: This, base: Option<Object>, offset: i64, value: T) {
    let (at, value): (_, Value) = (address(base, offset), value.into());
    // SAFETY: as for `get`.
    unsafe {
        if at.addr().is_multiple_of(T::KIND.bytes()) {
            value.store(T::KIND, at);
        } else {
            at.copy_from_nonoverlapping((&raw const value).cast(), T::KIND.bytes());
        }
    }
}

/// Returns what was there.
#[inline]
fn exchange<T: Accessed>(at: *mut u8, expected: T, value: T) -> Value {
    let [expected, value]: [Value; 2] = [expected.into(), value.into()];
    // SAFETY: as for `get`. These accesses must be aligned.
    unsafe {
        if T::KIND == Kind::Int {
            let found = AtomicI32::from_ptr(at.cast()).compare_exchange(
                expected.int(),
                value.int(),
                SeqCst,
                SeqCst,
            );
            found.unwrap_or_else(|found| found).into()
        } else {
            let found = AtomicI64::from_ptr(at.cast()).compare_exchange(
                expected.long(),
                value.long(),
                SeqCst,
                SeqCst,
            );
            found.unwrap_or_else(|found| found).into()
        }
    }
}

/// JDK 8 leaves these checks to the machine.
fn reallocate(thread: &Thread, _: This, memory: *mut u8, bytes: i64) -> Result<*mut u8> {
    let Ok(size) = usize::try_from(bytes) else { throw!(thread, IllegalArgumentException) };
    // SAFETY: it is null, or came from here.
    let moved = unsafe { libc::realloc(memory.cast(), size) };
    if moved.is_null() && size > 0 {
        throw!(thread, OutOfMemoryError, "Unable to allocate {size} bytes");
    }
    Ok(moved.cast())
}

fn free(_: &Thread, _: This, memory: *mut u8) {
    // SAFETY: it came from `reallocate`.
    unsafe { libc::free(memory.cast()) }
}

fn fill(_: &Thread, _: This, base: Option<Object>, offset: i64, bytes: i64, value: i8) {
    // SAFETY: as for `get`.
    unsafe { address(base, offset).write_bytes(value as u8, bytes as usize) }
}

fn copy(
    _: &Thread,
    _: This,
    source: Option<Object>,
    from: i64,
    target: Option<Object>,
    to: i64,
    bytes: i64,
) {
    // SAFETY: as for `get`.
    unsafe { address(source, from).copy_to(address(target, to), bytes as usize) }
}

#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
pub(crate) fn copy_swapped(
    thread: &Thread,
    _: This,
    source: Option<Object>,
    from: i64,
    target: Option<Object>,
    to: i64,
    bytes: i64,
    size: i64,
) {
    if bytes == 0 {
        return;
    }
    copy(thread, Ignored, source, from, target, to, bytes);
    // SAFETY: as for `get`. With something to copy, the address is not null.
    let copied = unsafe { std::slice::from_raw_parts_mut(address(target, to), bytes as usize) };
    copied.chunks_mut(size as usize).for_each(<[u8]>::reverse);
}

fn offset_of(_: &Thread, _: This, field: Object) -> Option<i64> {
    Field::of_reflected(field).map(|field| field.offset.into())
}

fn offset_by_name(thread: &Thread, _: This, class: Class, name: Str) -> Result<i64> {
    match class.field_named(&name.to_modified_utf8()) {
        Some(field) => Ok(field.offset.into()),
        None => throw!(thread, InternalError, "{name}"),
    }
}

fn element_bytes(thread: &Thread, _: This, class: Class) -> Result<i32> {
    match class.component {
        Some(component) => Ok(component.kind.bytes() as i32),
        None => throw!(thread, IllegalArgumentException, "{class} is not an array class"),
    }
}

#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn define_class(
    thread: &Thread,
    _: This,
    name: Option<Str>,
    bytes: Array,
    start: i32,
    length: i32,
    loader: Loader,
    protection_domain: Option<Object>,
) -> Result<Class> {
    let range = bytes.range(start, length).ok_or_else(|| bytes.out_of_bounds(thread, start))?;
    let (name, bytes) = (name.map(Str::to_class_name), bytes.bytes()[range].to_vec());
    Definition {
        loader,
        name: name.as_deref(),
        bytes,
        protection_domain,
        source: "__JVM_DefineClass__",
    }
    .define(thread)
}

/// `time` is a deadline in milliseconds, or a span in nanoseconds where 0 is for ever.
fn park(thread: &Thread, _: This, is_absolute: bool, time: i64) {
    let span = time.max(0) as u64;
    thread.park(match (is_absolute, time) {
        (false, 0) => None,
        (false, _) => Some(Duration::from_nanos(span)),
        (true, _) => Some(
            (UNIX_EPOCH + Duration::from_millis(span))
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        ),
    });
}

fn load_average(_: &Thread, _: This, into: Array, count: i32) -> i32 {
    let count = count.clamp(0, into.length() as i32);
    // SAFETY: the array holds that many doubles.
    unsafe { libc::getloadavg(into.element_address(0).cast(), count) }
}
