//! Arrays and direct buffers. An array never moves, so native code may work on it in place.

use crate::native::Ignored;
use crate::prelude::*;

pub(super) fn new_object_array(
    thread: &Thread,
    length: i32,
    component: Class,
    initial: Option<Object>,
) -> Result<Array> {
    component.element().initialize(thread)?;
    let array = thread.new_array(component.array(thread)?, length)?;
    (0..array.length()).for_each(|index| array.set(index, initial));
    Ok(array)
}

pub(super) fn get_element(thread: &Thread, array: Array, index: i32) -> Result<Option<Object>> {
    Ok(array.get(array.checked_index(thread, index)?).object())
}

pub(super) fn set_element(
    thread: &Thread,
    array: Array,
    index: i32,
    value: Option<Object>,
) -> Result {
    let index = array.checked_index(thread, index)?;
    if let Some(refused) = value.filter(|_| !array.accepts(value)) {
        let (found, element) = (refused.class(), array.class().element());
        let rest = "[]".repeat(FieldType(array.class().name()).dimensions() - 1);
        throw!(
            thread,
            ArrayStoreException,
            "type mismatch: can not store {found} to {element}[{index}]{rest}"
        );
    }
    array.set(index, value);
    Ok(())
}

pub(super) fn elements(_: &Thread, array: Array, is_copy: *mut u8) -> *mut u8 {
    // SAFETY: it is null or valid.
    unsafe { is_copy.as_mut() }.into_iter().for_each(|is_copy| *is_copy = 0);
    array.element_address(0)
}

pub(super) fn release_elements(_: &Thread, _array: Ignored, _elements: Ignored, _mode: i32) {}

/// The address of some elements, and how many bytes they take.
fn region(thread: &Thread, array: Array, start: i32, count: i32) -> Result<(*mut u8, usize)> {
    let (end, length) = (i64::from(start) + i64::from(count), array.length());
    match array.range(start, count) {
        Some(range) => {
            Ok((array.element_address(range.start), range.len() * array.element_kind().bytes()))
        }
        None if count < 0 => {
            throw!(thread, ArrayIndexOutOfBoundsException, "Length {count} is negative")
        }
        None => {
            let message = format!("Array region {start}..{end} out of bounds for length {length}");
            throw!(thread, ArrayIndexOutOfBoundsException, "{message}")
        }
    }
}

pub(super) fn get_region(
    thread: &Thread,
    array: Array,
    start: i32,
    count: i32,
    into: *mut u8,
) -> Result {
    // SAFETY: the region is inside the array, and native code passes room for it.
    region(thread, array, start, count)
        .map(|(elements, bytes)| unsafe { elements.copy_to(into, bytes) })
}

pub(super) fn set_region(
    thread: &Thread,
    array: Array,
    start: i32,
    count: i32,
    from: *mut u8,
) -> Result {
    // SAFETY: as for `get_region`.
    region(thread, array, start, count)
        .map(|(elements, bytes)| unsafe { elements.copy_from(from, bytes) })
}

fn direct_buffer_field(
    thread: &Thread,
    buffer: Option<Object>,
    field: &jdk::KnownField,
) -> Result<Option<Value>> {
    let direct = jdk::direct_buffer::CLASS.get(thread)?;
    Ok(buffer.filter(|it| it.is_instance_of(direct)).map(|it| field.get(it)))
}

pub(super) fn direct_buffer_address(
    thread: &Thread,
    buffer: Option<Object>,
) -> Result<Option<Value>> {
    direct_buffer_field(thread, buffer, &jdk::buffer::ADDRESS)
}

pub(super) fn direct_buffer_capacity(thread: &Thread, buffer: Option<Object>) -> Result<i64> {
    Ok(direct_buffer_field(thread, buffer, &jdk::buffer::CAPACITY)?.map_or(-1, Value::long))
}
