//! `invokedynamic` and signature-polymorphic calls. For each the library supplies an invoker, a
//! static method, and usually an appendix, which is one more argument.

use once_cell::race::OnceBox;
use parentage_classfile::{Constant, ReferenceKind};

use super::{Outcome, Site, remember};
use crate::prelude::*;

impl Method {
    /// Links the `invokedynamic` at `pc` (JVMS 6.5).
    pub(crate) fn link_call_site(
        self,
        thread: &Thread,
        pc: u32,
        index: u16,
    ) -> Result<&'static Site> {
        let class = self.class;
        let Some(Constant::InvokeDynamic(dynamic)) = class.pool().get(index) else {
            return Err(class.bad_constant(thread, index));
        };
        let slot: *const OnceBox<_> =
            &**class.resolutions.call_sites.lock().entry((self.index, pc)).or_default();
        let link = || {
            let arguments = class.bootstrap(thread, index, dynamic, || {
                class.method_type(thread, dynamic.descriptor)
            })?;
            let registers = MethodDescriptor(dynamic.descriptor).parameter_slots();
            invoker(thread, registers, |appendix| {
                jdk::method_handle_natives::LINK_CALL_SITE
                    .call(thread, &[&arguments[..], &[appendix]].concat())
            })
        };
        // SAFETY: the slot is boxed, and stays in the table as long as the class lives.
        remember(thread, unsafe { &*slot }, link).map(Outcome::site)
    }
}

impl Class {
    /// Links a reference of this class to `MethodHandle.invoke` or one of its kin.
    pub(crate) fn link_polymorphic(
        self,
        thread: &Thread,
        index: u16,
        method: Method,
    ) -> Result<&'static Site> {
        let link = || {
            let member = self.member_reference(index);
            let (name, type_) =
                (Str::interned(thread, member.name)?, self.method_type(thread, member.descriptor)?);
            let kind = ReferenceKind::InvokeVirtual as i32;
            invoker(thread, 1 + MethodDescriptor(member.descriptor).parameter_slots(), |appendix| {
                let arguments = values![self, kind, method.class, name, type_, appendix];
                jdk::method_handle_natives::LINK_METHOD.call(thread, arguments)
            })
        };
        self.remember(thread, index, link).map(Outcome::site)
    }
}

/// `link` is given an array to put the appendix in, and returns the invoker's `MemberName`.
fn invoker(
    thread: &Thread,
    registers: usize,
    link: impl FnOnce(Value) -> Result<Value>,
) -> Result<Outcome> {
    let holder = thread.array_of(jdk::object::CLASS.get(thread)?, &[Value::NULL])?;
    let member = link(holder.into())?.object();
    let Some(method) = member.and_then(|member| Method::from_word(member.hidden_word())) else {
        throw!(thread, LinkageError, "bad value from MethodHandleNatives");
    };
    method.class.initialize(thread)?;
    Ok(Outcome::Site(Site {
        owner: method.class,
        method,
        appendix: holder.get(0).object(),
        registers,
    }))
}
