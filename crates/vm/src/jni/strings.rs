//! Strings. Native code always gets a copy, as a string may be stored in Latin-1.

use crate::native::{Ignored, Utf, passed};
use crate::prelude::*;

pub(super) fn new(thread: &Thread, units: *mut u16, length: i32) -> Result<Str> {
    Str::from_utf16(thread, passed(units, length))
}

pub(super) fn new_utf(thread: &Thread, text: Option<Utf>) -> Result<Option<Str>> {
    text.map(|text| Str::from_modified_utf8(thread, text.0)).transpose()
}

pub(super) fn chars(thread: &Thread, string: Str, is_copy: *mut u8) -> Result<*mut u16> {
    terminated_copy(thread, &string.units().collect::<Vec<_>>(), is_copy)
}

pub(super) fn utf_chars(thread: &Thread, string: Str, is_copy: *mut u8) -> Result<*mut u8> {
    terminated_copy(thread, &string.to_modified_utf8(), is_copy)
}

fn terminated_copy<T: Copy>(thread: &Thread, items: &[T], is_copy: *mut u8) -> Result<*mut T> {
    // SAFETY: the allocation has room for the items and a zero, and `is_copy` is null or valid.
    unsafe {
        let copy = libc::calloc(items.len() + 1, size_of::<T>()).cast::<T>();
        if copy.is_null() {
            throw!(thread, OutOfMemoryError, "C heap space");
        }
        copy.copy_from_nonoverlapping(items.as_ptr(), items.len());
        is_copy.as_mut().into_iter().for_each(|is_copy| *is_copy = 1);
        Ok(copy)
    }
}

pub(super) fn release(_: &Thread, _string: Ignored, copy: *mut u8) {
    // SAFETY: it came from `terminated_copy`.
    unsafe { libc::free(copy.cast()) }
}

fn units_in(
    thread: &Thread,
    string: Str,
    start: i32,
    count: i32,
) -> Result<impl Iterator<Item = u16>> {
    if start < 0 || count < 0 || start as usize + count as usize > string.units().len() {
        throw!(thread, StringIndexOutOfBoundsException);
    }
    Ok(string.units().skip(start as usize).take(count as usize))
}

pub(super) fn region(
    thread: &Thread,
    string: Str,
    start: i32,
    count: i32,
    into: *mut u16,
) -> Result {
    // SAFETY: native code passes room for them.
    units_in(thread, string, start, count)?
        .enumerate()
        .for_each(|(at, unit)| unsafe { into.add(at).write(unit) });
    Ok(())
}

pub(super) fn utf_region(
    thread: &Thread,
    string: Str,
    start: i32,
    count: i32,
    into: *mut u8,
) -> Result {
    let mut bytes = Str::encode(units_in(thread, string, start, count)?);
    bytes.push(0);
    if !into.is_null() {
        // SAFETY: native code passes room for them, and for the zero that HotSpot adds.
        unsafe { into.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
    Ok(())
}
