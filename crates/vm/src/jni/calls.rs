//! Calling methods and using fields.

use smallvec::SmallVec;

use super::Handle;
use crate::native::{As, Ignored, Parameter, Raw, VaList};
use crate::prelude::*;

/// The first of an array of `jvalue`s.
#[repr(transparent)]
pub(super) struct ValueArray(Value);

pub(super) trait Arguments: Parameter {
    /// # Safety
    /// Native code must have passed a value of each kind.
    unsafe fn read(self, kinds: impl Iterator<Item = Kind>, found: impl FnMut(Kind, Value));

    fn after(
        self,
        thread: &Thread,
        receiver: Option<Object>,
        method: Method,
    ) -> SmallVec<[Value; 8]> {
        let mut values: SmallVec<_> = receiver.into_iter().map(Value::from).collect();
        let push = |kind, value: Value| {
            values.push(match kind {
                Kind::Reference => Handle::from_word(value).object(thread).into(),
                Kind::Boolean => (value.long() as u8 != 0).into(),
                _ => kind.narrow(value.long()).into(),
            })
        };
        // SAFETY: JNI requires the arguments that the descriptor has.
        unsafe { self.read(method.descriptor().parameters().map(Kind::of), push) };
        values
    }
}

impl Arguments for *mut VaList {
    unsafe fn read(self, kinds: impl Iterator<Item = Kind>, mut found: impl FnMut(Kind, Value)) {
        // SAFETY: the caller's. The list is copied, as native code may use its own again.
        unsafe {
            let mut list = *self;
            kinds.for_each(|kind| found(kind, list.next(kind)));
        }
    }
}

impl Arguments for *mut ValueArray {
    unsafe fn read(self, kinds: impl Iterator<Item = Kind>, mut found: impl FnMut(Kind, Value)) {
        // SAFETY: the caller's. Only as much of a `jvalue` is read as its kind fills.
        kinds
            .enumerate()
            .for_each(|(at, kind)| found(kind, unsafe { Value::load(kind, self.add(at).cast()) }));
    }
}

pub(super) fn new_object<A: Arguments>(
    thread: &Thread,
    class: Class,
    constructor: Method,
    arguments: A,
) -> Result<Object> {
    thread.construct_with(class, constructor, &arguments.after(thread, None, constructor))
}

pub(super) fn call_virtual<C: Raw, A: Arguments>(
    thread: &Thread,
    receiver: Object,
    method: Method,
    arguments: A,
) -> Result<As<C>> {
    thread.dispatch(method, &arguments.after(thread, Some(receiver), method)).map(As::from)
}

pub(super) fn call_nonvirtual<C: Raw, A: Arguments>(
    thread: &Thread,
    receiver: Object,
    _class: Ignored,
    method: Method,
    arguments: A,
) -> Result<As<C>> {
    thread.call(method, &arguments.after(thread, Some(receiver), method)).map(As::from)
}

pub(super) fn call_static<C: Raw, A: Arguments>(
    thread: &Thread,
    _class: Ignored,
    method: Method,
    arguments: A,
) -> Result<As<C>> {
    thread.dispatch(method, &arguments.after(thread, None, method)).map(As::from)
}

pub(super) fn get_field<C: Raw>(_: &Thread, object: Object, field: Field) -> As<C> {
    field.get(object).into()
}

pub(super) fn set_field<C: Raw>(_: &Thread, object: Object, field: Field, value: As<C>) {
    field.set(object, value.0);
}

pub(super) fn get_static<C: Raw>(_: &Thread, _class: Ignored, field: Field) -> As<C> {
    field.get(field.statics).into()
}

pub(super) fn set_static<C: Raw>(_: &Thread, _class: Ignored, field: Field, value: As<C>) {
    field.set(field.statics, value.0);
}
