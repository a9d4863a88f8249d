use parentage_base::{Signature, name};

use super::{ResolvedClass, ensure_owner_accessible};
use crate::access::can_access_member;
use crate::constraint::impose_constraints;
use crate::lookup::lookup_field;
use crate::{Class, Field, Hierarchy, LinkError, LinkResult};

/// The instruction that uses a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldAccess {
    GetField,
    GetStatic,
    PutField,
    PutStatic,
}

impl FieldAccess {
    pub fn is_static(self) -> bool {
        matches!(self, Self::GetStatic | Self::PutStatic)
    }

    pub fn is_write(self) -> bool {
        matches!(self, Self::PutField | Self::PutStatic)
    }
}

/// Resolves a field (JVMS 5.4.3.2), with the linking checks of its instruction that hold for
/// the whole class. A write also needs [`ensure_writable_in`].
pub fn resolve_field<H: Hierarchy>(
    hierarchy: &mut H,
    from: H::Class,
    access: FieldAccess,
    owner: ResolvedClass<H::Class>,
    signature: Signature<'_>,
) -> LinkResult<Field<H::Class>, H> {
    let owner = owner.members(from);
    let field = lookup_field(owner, signature).ok_or(LinkError::NoSuchField { owner })?;
    ensure_owner_accessible(hierarchy, from, owner, field.class)?;
    let flags = field.flags();
    if !can_access_member(hierarchy, from, owner, field.class, flags) {
        return Err(LinkError::InaccessibleField(field));
    }
    if flags.is_static() != access.is_static() {
        return Err(LinkError::WrongKindOfField(field));
    }
    if access.is_write() && flags.is_final() && field.class != from {
        return Err(LinkError::FinalFieldWrite(field));
    }
    impose_constraints(hierarchy, signature.descriptor, [from, field.class])?;
    Ok(field)
}

/// From Java 9's class files on, only an initializer may write a final field.
pub fn ensure_writable_in<C: Class, F>(
    method: &[u8],
    field: Field<C>,
) -> Result<(), LinkError<C, F>> {
    const JAVA_9: u16 = 53;
    let flags = field.flags();
    let initializer = if flags.is_static() { name::CLINIT } else { name::INIT };
    if flags.is_final()
        && method != initializer
        && field.class.declaration().major_version() >= JAVA_9
    {
        return Err(LinkError::FinalFieldWrite(field));
    }
    Ok(())
}
