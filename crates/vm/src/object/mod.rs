//! Objects on the heap: a class, a lock word, and then fields or a length and elements.

mod array;
mod boxing;
mod string;

use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

pub(crate) use array::Array;
pub(crate) use boxing::{boxed, unboxed, widened};
pub(crate) use string::{InternTable, Str};

use crate::prelude::*;

pub(crate) const HEADER_BYTES: u32 = 12;
const LOCK_WORD: usize = 8;

/// Where the classes that [`jdk::has_hidden_word`] names keep a pointer of the runtime's.
pub(crate) const HIDDEN_WORD: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Object(NonNull<u8>);

// SAFETY: all access to an object is atomic, or races only as Java's own memory model allows.
unsafe impl Send for Object {}
// SAFETY: as above.
unsafe impl Sync for Object {}

impl Object {
    #[inline]
    pub(crate) fn at(address: *mut u8) -> Option<Self> {
        NonNull::new(address).map(Self)
    }

    /// Makes an object of a zeroed cell. Only the first mirrors have no class yet.
    #[inline]
    pub(crate) fn new(cell: NonNull<u8>, class: Option<Class>) -> Self {
        Self(cell).set_class(class);
        Self(cell)
    }

    #[inline]
    pub(crate) fn set_class(self, class: Option<Class>) {
        // SAFETY: every cell starts with this word, and no other thread can see the object yet.
        unsafe { self.0.cast().write(class) }
    }

    #[inline]
    pub(crate) fn cell(self) -> NonNull<u8> {
        self.0
    }

    #[inline]
    pub(crate) fn address(self, offset: usize) -> *mut u8 {
        self.0.as_ptr().wrapping_add(offset)
    }

    #[inline]
    pub(crate) fn class(self) -> Class {
        // SAFETY: a live object's first word is its class, and never changes.
        unsafe { self.0.cast().read() }
    }

    #[inline]
    pub(crate) fn is_instance_of(self, class: Class) -> bool {
        self.class().is_assignable_to(class)
    }

    #[inline]
    pub(crate) fn lock_word(&self) -> &AtomicU32 {
        // SAFETY: the word is in every header, is aligned, and is only used atomically.
        unsafe { AtomicU32::from_ptr(self.address(LOCK_WORD).cast()) }
    }

    /// Reads at an offset that the layout of its class gave for that kind.
    #[inline]
    pub(crate) fn load(self, kind: Kind, offset: usize) -> Value {
        // SAFETY: layouts align each field to its size, inside the cell.
        unsafe { Value::load(kind, self.address(offset)) }
    }

    #[inline]
    pub(crate) fn store(self, kind: Kind, offset: usize, value: Value) {
        // SAFETY: as for `load`.
        unsafe { value.store(kind, self.address(offset)) }
    }

    #[inline]
    pub(crate) fn hidden_word(self) -> Value {
        self.load(Kind::Long, HIDDEN_WORD as usize)
    }

    pub(crate) fn set_hidden_word(self, word: impl Into<Value>) {
        self.store(Kind::Long, HIDDEN_WORD as usize, word.into());
    }

    /// Objects do not move, so their place gives a hash and no header need keep one.
    #[inline]
    pub(crate) fn identity_hash(self) -> i32 {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let hash = (vm().heap.identity(self.0) as u64).wrapping_mul(GOLDEN_RATIO) >> 33;
        hash.max(1) as i32
    }

    /// `Object.clone`.
    pub(crate) fn duplicate(self, thread: &Thread) -> Result<Self> {
        let class = self.class();
        if let Some(array) = Array::of(self) {
            let copy = thread.new_array(class, array.length() as i32)?;
            array.copy_to(0, copy, 0, array.length());
            return Ok(*copy);
        }
        if !class.is_assignable_to(jdk::cloneable::CLASS.get(thread)?) || class.role.is_traced() {
            throw!(thread, CloneNotSupportedException, "{class}");
        }
        let copy = thread.allocate(class)?;
        copy.store(Kind::Int, 12, self.load(Kind::Int, 12));
        for offset in (16..class.instance_bytes as usize).step_by(8) {
            copy.store(Kind::Long, offset, self.load(Kind::Long, offset));
        }
        copy.register_finalizer(thread)?;
        Ok(copy)
    }

    pub(crate) fn register_finalizer(self, thread: &Thread) -> Result {
        if self.class().has_finalizer {
            jdk::finalizer::REGISTER.call(thread, values![self])?;
        }
        Ok(())
    }
}
