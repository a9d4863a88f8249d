//! Loadable constants (JVMS 5.4.3.5 and 5.4.3.6). The library makes the objects.

use parentage_classfile::{Constant, DynamicRef, MemberKind, ReferenceKind};

use super::Outcome;
use crate::object::{boxed, unboxed};
use crate::prelude::*;

impl Class {
    /// The value of a loadable constant of this class.
    pub(crate) fn resolve_constant(self, thread: &Thread, index: u16) -> Result<(Kind, Value)> {
        let object = |object: Value| Outcome::Constant(Kind::Reference, object);
        let constant = self.pool().get(index).ok_or_else(|| self.bad_constant(thread, index))?;
        let resolve = || match constant {
            Constant::String(text) => Ok(object(Str::interned(thread, text)?.into())),
            Constant::MethodType(descriptor) => self.method_type(thread, descriptor).map(object),
            Constant::MethodHandle { kind, reference } => {
                self.method_handle(thread, kind, reference).map(object)
            }
            Constant::Dynamic(dynamic) => self.dynamic_constant(thread, index, dynamic),
            _ => Err(self.bad_constant(thread, index)),
        };
        Ok(match constant {
            Constant::Integer(value) => (Kind::Int, value.into()),
            Constant::Float(value) => (Kind::Float, value.into()),
            Constant::Long(value) => (Kind::Long, value.into()),
            Constant::Double(value) => (Kind::Double, value.into()),
            Constant::Class(_) => (Kind::Reference, self.resolve_class(thread, index)?.into()),
            _ => match *self.remember(thread, index, resolve)? {
                Outcome::Constant(kind, value) => (kind, value),
                _ => return Err(self.bad_constant(thread, index)),
            },
        })
    }

    fn resolve_type(self, thread: &Thread, field: FieldType<'_>) -> Result<Self> {
        match field.class_name() {
            Some(name) => self.resolve_name(thread, name),
            None => Ok(Self::primitive(Kind::of(field))),
        }
    }

    pub(super) fn method_type(self, thread: &Thread, descriptor: &[u8]) -> Result<Value> {
        let descriptor = MethodDescriptor(descriptor);
        let parameters = descriptor.parameters().map(|it| self.resolve_type(thread, it));
        let parameters = thread.collect(&jdk::class::CLASS, parameters)?;
        let result = self.resolve_type(thread, descriptor.result())?;
        jdk::method_handle_natives::FIND_TYPE.call(thread, values![result, parameters])
    }

    fn method_handle(self, thread: &Thread, kind: ReferenceKind, reference: u16) -> Result<Value> {
        let member = self.member_reference(reference);
        let owner = self.resolve_class(thread, member.class_index)?;
        let type_ = match member.kind {
            MemberKind::Field => self.resolve_type(thread, FieldType(member.descriptor))?.into(),
            _ if owner.is_interface() != (member.kind == MemberKind::InterfaceMethod) => {
                return Err(crate::wording::inconsistent_handle(thread, self, reference, owner));
            }
            _ => self.method_type(thread, member.descriptor)?,
        };
        let name = Str::interned(thread, member.name)?;
        jdk::method_handle_natives::LINK_HANDLE
            .call(thread, values![self, kind as i32, owner, name, type_])
    }

    fn dynamic_constant(
        self,
        thread: &Thread,
        index: u16,
        dynamic: DynamicRef<'_>,
    ) -> Result<Outcome> {
        // A constant may be among its own arguments.
        thread.check_native_stack()?;
        let field = FieldType(dynamic.descriptor);
        let arguments = self.bootstrap(thread, index, dynamic, || {
            self.resolve_type(thread, field).map(Value::from)
        })?;
        let result = jdk::method_handle_natives::LINK_CONSTANT.call(thread, &arguments)?;
        Ok(match Kind::of(field) {
            Kind::Reference => Outcome::Constant(Kind::Reference, result),
            kind => {
                Outcome::Constant(kind, result.object().and_then(unboxed).unwrap_or_default().1)
            }
        })
    }

    /// What the library needs to run a bootstrap method, resolved in the order of the JVMS.
    pub(super) fn bootstrap(
        self,
        thread: &Thread,
        index: u16,
        dynamic: DynamicRef<'_>,
        resolve_type: impl FnOnce() -> Result<Value>,
    ) -> Result<[Value; 6]> {
        let bootstrap = self.file().and_then(|file| file.bootstrap_method(dynamic.bootstrap));
        let bootstrap = bootstrap.ok_or_else(|| self.bad_constant(thread, index))?;
        let (_, handle) = self.resolve_constant(thread, bootstrap.handle)?;
        let (name, type_) = (Str::interned(thread, dynamic.name)?, resolve_type()?);
        let argument = |index| {
            self.resolve_constant(thread, index).and_then(|(kind, it)| boxed(thread, kind, it))
        };
        let arguments = thread.collect(&jdk::object::CLASS, bootstrap.arguments().map(argument))?;
        Ok(*values![self, i32::from(index), handle, name, type_, arguments])
    }
}
