use std::ops::{Deref, Range};

use super::HEADER_BYTES;
use crate::prelude::*;
use crate::wording::unless_classic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Array(pub Object);

impl Deref for Array {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Array {
    pub(crate) const FIRST_ELEMENT: usize = 16;

    pub(crate) fn of(object: Object) -> Option<Self> {
        object.class().component.map(|_| Self(object))
    }

    #[inline]
    pub(crate) fn with_length(object: Object, length: i32) -> Self {
        object.store(Kind::Int, HEADER_BYTES as usize, length.into());
        Self(object)
    }

    #[inline]
    pub(crate) fn length(self) -> usize {
        // SAFETY: an array has its length here, which never changes once it can be seen.
        unsafe { self.address(HEADER_BYTES as usize).cast::<u32>().read() as usize }
    }

    #[inline]
    pub(crate) fn element_kind(self) -> Kind {
        self.class().element_kind
    }

    pub(crate) fn element_address(self, index: usize) -> *mut u8 {
        self.address(Self::FIRST_ELEMENT + index * self.element_kind().bytes())
    }

    fn offset_of(self, index: usize) -> usize {
        assert!(index < self.length());
        Self::FIRST_ELEMENT + index * self.element_kind().bytes()
    }

    pub(crate) fn get(self, index: usize) -> Value {
        self.load(self.element_kind(), self.offset_of(index))
    }

    pub(crate) fn set(self, index: usize, value: impl Into<Value>) {
        self.store(self.element_kind(), self.offset_of(index), value.into());
    }

    pub(crate) fn objects(self, thread: &Thread) -> impl ExactSizeIterator<Item = Option<Object>> {
        (0..self.length()).map(move |index| thread.root(self.get(index).object()))
    }

    /// The memory of an array that no other thread is writing, such as a string's.
    #[inline]
    pub(crate) fn bytes<'a>(self) -> &'a [u8] {
        let length = self.length() * self.element_kind().bytes();
        // SAFETY: these are the elements of a live array.
        unsafe { std::slice::from_raw_parts(self.address(Self::FIRST_ELEMENT), length) }
    }

    /// The indices from `start` on, if the array has `count` of them.
    #[inline]
    pub(crate) fn range(self, start: i32, count: i32) -> Option<Range<usize>> {
        let (start, count) = (usize::try_from(start).ok()?, usize::try_from(count).ok()?);
        (start + count <= self.length()).then_some(start..start + count)
    }

    pub(crate) fn checked_index(self, thread: &Thread, index: i32) -> Result<usize> {
        self.range(index, 1)
            .map(|range| range.start)
            .ok_or_else(|| self.out_of_bounds(thread, index))
    }

    #[cold]
    pub(crate) fn out_of_bounds(self, thread: &Thread, index: i32) -> Thrown {
        let message = match crate::wording::is_in_dex(thread) {
            true => format!("length={}; index={index}", self.length()),
            false if jdk::release().is_classic() => index.to_string(),
            false => format!("Index {index} out of bounds for length {}", self.length()),
        };
        thread.error("java/lang/ArrayIndexOutOfBoundsException", Some(&message))
    }

    #[inline]
    pub(crate) fn accepts(self, element: Option<Object>) -> bool {
        element.zip(self.class().component).is_none_or(|(it, class)| it.is_instance_of(class))
    }

    /// Copies between arrays of one kind, within their bounds.
    #[inline]
    pub(crate) fn copy_to(self, from: usize, target: Self, to: usize, count: usize) {
        let kind = self.element_kind();
        assert!(kind == target.element_kind());
        assert!(from + count <= self.length() && to + count <= target.length());
        let (source, target) = (self.element_address(from), target.element_address(to));
        // SAFETY: the kinds and the bounds have just been checked.
        unsafe {
            if kind != Kind::Reference {
                return source.copy_to(target, count * kind.bytes());
            }
            // Word by word, so that a racing thread never sees half a reference.
            let copy = |at| Value::load(kind, source.add(8 * at)).store(kind, target.add(8 * at));
            if target < source {
                (0..count).for_each(copy)
            } else {
                (0..count).rev().for_each(copy)
            }
        }
    }

    /// `System.arraycopy`.
    pub(crate) fn copy(
        thread: &Thread,
        source: Object,
        from: i32,
        target: Object,
        to: i32,
        count: i32,
    ) -> Result {
        let arrays = Self::of(source).zip(Self::of(target));
        let Some((source, target)) = arrays.filter(|(a, b)| a.element_kind() == b.element_kind())
        else {
            return Err(mismatch(thread, source, target));
        };
        let (Some(read), Some(written)) = (source.range(from, count), target.range(to, count))
        else {
            return Err(overrun(thread, [(source, from), (target, to)], count));
        };
        if source.is_instance_of(target.class()) {
            source.copy_to(read.start, target, written.start, read.len());
            return Ok(());
        }
        for (from, to) in read.zip(written) {
            let element = source.get(from).object();
            if !target.accepts(element) {
                return Err(mismatch(thread, *source, *target));
            }
            target.set(to, element);
        }
        Ok(())
    }

    fn element_name(self) -> String {
        match self.class().component {
            Some(primitive) if self.element_kind() != Kind::Reference => primitive.to_string(),
            _ => "object array".into(),
        }
    }
}

#[cold]
fn mismatch(thread: &Thread, source: Object, target: Object) -> Thrown {
    let message = match (source.class().component, target.class().component) {
        (None, _) => format!("source type {} is not an array", source.class()),
        (_, None) => format!("destination type {} is not an array", target.class()),
        _ if source.class().element_kind != target.class().element_kind => {
            let [from, to] = [source, target].map(|it| Array(it).element_name());
            format!("type mismatch: can not copy {from}[] into {to}[]")
        }
        (Some(from), Some(to)) if to.is_assignable_to(from) => format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of \
             the destination array, {to}"
        ),
        (Some(from), Some(to)) => format!("type mismatch: can not copy {from}[] into {to}[]"),
    };
    thread.error("java/lang/ArrayStoreException", unless_classic(&format!("arraycopy: {message}")))
}

#[cold]
fn overrun(thread: &Thread, [source, target]: [(Array, i32); 2], count: i32) -> Thrown {
    let describe = |role, array: Array, index: i64| {
        format!(
            "{role} index {index} out of bounds for {}[{}]",
            array.element_name(),
            array.length()
        )
    };
    let end = |start: i32| i64::from(start) + i64::from(count);
    let message = if source.1 < 0 {
        describe("source", source.0, source.1.into())
    } else if target.1 < 0 {
        describe("destination", target.0, target.1.into())
    } else if count < 0 {
        format!("length {count} is negative")
    } else if source.0.range(source.1, count).is_none() {
        describe("last source", source.0, end(source.1))
    } else {
        describe("last destination", target.0, end(target.1))
    };
    thread.error(
        "java/lang/ArrayIndexOutOfBoundsException",
        unless_classic(&format!("arraycopy: {message}")),
    )
}
