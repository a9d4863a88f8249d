//! New objects. Each is rooted in the thread that makes it.

use parentage_heap::{Budget, SizeClass};

use super::SoftPolicy;
use crate::prelude::*;
use crate::wording;

impl Thread {
    /// An instance, if the thread has a cell at hand. It is not rooted.
    #[inline]
    pub(crate) fn try_allocate(&self, class: Class) -> Option<Object> {
        Some(Object::new(self.allocator.try_allocate(class.size_class?)?, Some(class)))
    }

    /// The same for an array.
    #[inline]
    pub(crate) fn try_new_array(&self, class: Class, length: i32) -> Option<Array> {
        let cell = self.allocator.try_allocate(SizeClass::of(array_bytes(class, length))?)?;
        Some(Array::with_length(Object::new(cell, Some(class)), length))
    }

    /// An instance with every field zero, whatever state its class is in.
    pub(crate) fn allocate(&self, class: Class) -> Result<Object> {
        self.allocate_cell(Some(class), class.instance_bytes as usize)
    }

    /// An instance of a class, which is initialized first.
    pub(crate) fn new_instance(&self, class: Class) -> Result<Object> {
        if class.flags().is_abstract() {
            return Err(self.error("java/lang/InstantiationException", Some(&class.to_string())));
        }
        if class.role == crate::class::Role::Mirror {
            throw!(self, IllegalAccessException, "{class}");
        }
        class.initialize(self)?;
        self.allocate(class)
    }

    pub(crate) fn construct(
        &self,
        class: Class,
        descriptor: &str,
        arguments: &[Value],
    ) -> Result<Object> {
        self.construct_with(class, class.required_method(self, "<init>", descriptor)?, arguments)
    }

    pub(crate) fn construct_with(
        &self,
        class: Class,
        constructor: Method,
        arguments: &[Value],
    ) -> Result<Object> {
        let object = self.new_instance(class)?;
        self.call(constructor, &[values![object], arguments].concat())?;
        Ok(object)
    }

    /// `class` is that of the array.
    pub(crate) fn new_array(&self, class: Class, length: i32) -> Result<Array> {
        const MAX_LENGTH: i32 = i32::MAX - 2;
        match length {
            ..0 => Err(wording::negative_length(self, length)),
            0..=MAX_LENGTH => {
                let object = self.allocate_cell(Some(class), array_bytes(class, length))?;
                Ok(Array::with_length(object, length))
            }
            _ => Err(self.out_of_memory("Requested array size exceeds VM limit")),
        }
    }

    pub(crate) fn new_multi_array(&self, class: Class, lengths: &[i32]) -> Result<Array> {
        if let Some(&length) = lengths.iter().find(|&&length| length < 0) {
            return Err(wording::negative_length(self, length));
        }
        let array = self.new_array(class, lengths[0])?;
        if let Some(component) = class.component.filter(|_| lengths.len() > 1) {
            for index in 0..array.length() {
                let mark = self.roots_mark();
                array.set(index, self.new_multi_array(component, &lengths[1..])?);
                self.release_roots(mark);
            }
        }
        Ok(array)
    }

    /// An array of values that are already alive.
    pub(crate) fn array_of<T: Into<Value> + Copy>(
        &self,
        component: Class,
        elements: &[T],
    ) -> Result<Array> {
        let array = self.new_array(component.array(self)?, length_of(elements))?;
        elements.iter().enumerate().for_each(|(index, &element)| array.set(index, element));
        Ok(array)
    }

    /// An array of a boot class, whose elements are made one by one.
    pub(crate) fn collect<T: Into<Value> + Copy>(
        &self,
        component: &jdk::KnownClass,
        elements: impl IntoIterator<Item = Result<T>>,
    ) -> Result<Array> {
        self.array_of(component.get(self)?, &elements.into_iter().collect::<Result<Vec<_>>>()?)
    }

    pub(crate) fn new_bytes(&self, bytes: &[u8]) -> Result<Array> {
        let array = self.new_array(Class::primitive(Kind::Byte).array(self)?, length_of(bytes))?;
        // SAFETY: the array is new, and has this many bytes.
        unsafe { array.element_address(0).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(array)
    }

    pub(crate) fn allocate_cell(&self, class: Option<Class>, bytes: usize) -> Result<Object> {
        let at_hand = SizeClass::of(bytes).and_then(|size| self.allocator.try_allocate(size));
        let cell = at_hand.or_else(|| self.find_room(bytes));
        let object = Object::new(cell.ok_or_else(|| self.out_of_memory("Java heap space"))?, class);
        self.root(Some(object));
        Ok(object)
    }

    fn find_room(&self, bytes: usize) -> Option<std::ptr::NonNull<u8>> {
        let (heap, collector) = (&vm().heap, &vm().collector);
        let attempt = |budget| self.allocator.allocate(heap, bytes, budget);
        let after_collecting = |policy, since| {
            collector.collect(self, policy, since);
            attempt(Budget::Maximum)
        };
        if self.may_use_reserve.get() {
            return attempt(Budget::Reserve);
        }
        let is_stressed = collector.apply_stress(self);
        let count = collector.count();
        let cell = attempt(Budget::Allowance)
            .or_else(|| after_collecting(SoftPolicy::KeepRecent, Some(count)))
            .or_else(|| after_collecting(SoftPolicy::ClearAll, None));
        if is_stressed {
            // So that the next allocation comes here too.
            self.allocator.reset();
        }
        cell
    }
}

/// A negative length gives a size that no small cell has.
#[inline]
fn array_bytes(class: Class, length: i32) -> usize {
    Array::FIRST_ELEMENT + length as u32 as usize * class.element_kind.bytes()
}

fn length_of<T>(elements: &[T]) -> i32 {
    elements.len().try_into().unwrap_or(i32::MAX)
}
