//! Fields and methods. Given its class, a member always resolves alike, so none is remembered.

use parentage_classfile::{MemberKind, MemberRef};
use parentage_link::resolve::{
    self, FieldAccess, Invoke, MethodReference, ResolvedClass, ensure_writable_in,
};

use super::{Outcome, Site};
use crate::loading::Linker;
use crate::prelude::*;
use crate::wording::{self, Use};

impl Class {
    /// The index is one that a verified instruction or a checked constant holds.
    pub(crate) fn member_reference(self, index: u16) -> MemberRef<'static> {
        self.pool().member_ref(index).expect("it has been checked to name a member")
    }

    fn as_resolved(self) -> ResolvedClass<Self> {
        match self.component {
            Some(_) => ResolvedClass::Array(Some(self.element()).filter(|it| !it.is_primitive())),
            None => ResolvedClass::Class(self),
        }
    }

    /// Resolves a method reference of this class, and gives the class that it names too.
    pub(crate) fn resolve_method(
        self,
        thread: &Thread,
        index: u16,
        invoke: Invoke,
    ) -> Result<(Self, Method)> {
        let member = self.member_reference(index);
        let owner = self.resolve_class(thread, member.class_index)?;
        let signature = Signature::new(member.name, member.descriptor);
        let names_interface = member.kind == MemberKind::InterfaceMethod;
        Ok((owner, self.resolve_method_in(thread, owner, signature, invoke, names_interface)?))
    }

    pub(crate) fn resolve_method_in(
        self,
        thread: &Thread,
        owner: Self,
        signature: Signature<'_>,
        invoke: Invoke,
        names_interface: bool,
    ) -> Result<Method> {
        let reference = MethodReference { owner: owner.as_resolved(), signature, names_interface };
        let how = Use::Call(invoke);
        resolve::resolve_method(&mut Linker::new(thread, self), self, invoke, reference)
            .map(Method::from)
            .map_err(|error| wording::member_error(thread, self, owner, signature, how, error))
    }

    /// A call that selects by the receiver's interfaces.
    pub(crate) fn link_interface_call(
        self,
        thread: &Thread,
        index: u16,
        invoke: Invoke,
    ) -> Result<&'static Site> {
        // Outside `remember`, as another instruction may use this reference in another way.
        let (owner, method) = self.resolve_method(thread, index, invoke)?;
        let site = Site { owner, method, appendix: None, registers: 0 };
        Ok(self.remember(thread, index, || Ok(Outcome::Site(site)))?.site())
    }
}

impl Outcome {
    pub(super) fn site(&self) -> &Site {
        match self {
            Self::Site(site) => site,
            _ => unreachable!("a method or a call site only resolves to a site"),
        }
    }
}

impl Method {
    /// Resolves a field for an instruction of this method.
    pub(crate) fn resolve_field(
        self,
        thread: &Thread,
        index: u16,
        access: FieldAccess,
    ) -> Result<Field> {
        let (class, member) = (self.class, self.class.member_reference(index));
        let owner = class.resolve_class(thread, member.class_index)?;
        let signature = Signature::new(member.name, member.descriptor);
        let mut linker = Linker::new(thread, class);
        let field =
            resolve::resolve_field(&mut linker, class, access, owner.as_resolved(), signature);
        field
            .and_then(|field| match access.is_write() {
                true => ensure_writable_in(self.name(), field).map(|()| field.into()),
                false => Ok(field.into()),
            })
            .map_err(|error| {
                wording::member_error(
                    thread,
                    class,
                    owner,
                    signature,
                    Use::Field(access, self),
                    error,
                )
            })
    }

    /// Whether it takes any descriptor (JVMS 2.9.3).
    pub(crate) fn is_signature_polymorphic(self) -> bool {
        self.flags.contains(AccessFlags::NATIVE | AccessFlags::VARARGS)
            && self.class.loader.is_boot()
            && matches!(self.class.name(), name::METHOD_HANDLE | name::VAR_HANDLE)
    }
}
