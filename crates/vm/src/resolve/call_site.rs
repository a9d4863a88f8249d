//! `invokedynamic` and signature-polymorphic calls. For each the library supplies an invoker, a
//! static method, and usually an appendix, which is one more argument.

use parentage_classfile::{Constant, ReferenceKind};
use parentage_dex::IndexKind;

use super::{Key, Outcome, Site};
use crate::prelude::*;

/// What the library needs to run a bootstrap method.
pub(crate) struct Bootstrap {
    pub caller: Class,
    pub index: u32,
    pub handle: Value,
    pub name: Str,
    pub type_: Value,
    pub arguments: Array,
}

impl Bootstrap {
    pub(crate) fn link_call_site(&self, thread: &Thread, descriptor: &[u8]) -> Result<Site> {
        invoker(thread, MethodDescriptor(descriptor).parameter_slots(), |appendix| {
            jdk::link_call_site(thread, self, appendix)
        })
    }
}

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
            return Err(class.bad_constant(thread, index.into()));
        };
        let link = || {
            let bootstrap = class.bootstrap(thread, index, dynamic, || {
                class.method_type(thread, dynamic.descriptor)
            })?;
            bootstrap.link_call_site(thread, dynamic.descriptor).map(Outcome::Site)
        };
        let link = || link().map_err(|thrown| jdk::classic::call_site_failure(thread, thrown));
        class.remember(thread, Key::Instruction { method: self.index, pc }, link).map(Outcome::site)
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
        let link = || self.link_invoker(thread, method, self.member_reference(index).descriptor);
        self.remember_site(thread, IndexKind::Method, index.into(), link)
    }

    pub(crate) fn link_invoker(
        self,
        thread: &Thread,
        method: Method,
        descriptor: &[u8],
    ) -> Result<Site> {
        let (name, type_) =
            (Str::interned(thread, method.name())?, self.method_type(thread, descriptor)?);
        let kind = ReferenceKind::InvokeVirtual as i32;
        invoker(thread, 1 + MethodDescriptor(descriptor).parameter_slots(), |appendix| {
            jdk::method_handle_natives::LINK_METHOD
                .call(thread, values![self, kind, method.class, name, type_, appendix])
        })
    }
}

/// `link` is given an array to put the appendix in, and returns the invoker's `MemberName`.
fn invoker(
    thread: &Thread,
    registers: usize,
    link: impl FnOnce(Value) -> Result<Value>,
) -> Result<Site> {
    let holder = thread.array_of(jdk::object::CLASS.get(thread)?, &[Value::NULL])?;
    let member = link(holder.into())?.object();
    let Some(method) = member.and_then(|member| Method::from_word(member.hidden_word())) else {
        throw!(thread, LinkageError, "bad value from MethodHandleNatives");
    };
    method.class.initialize(thread)?;
    Ok(Site { owner: method.class, method, appendix: holder.get(0).object(), registers })
}
