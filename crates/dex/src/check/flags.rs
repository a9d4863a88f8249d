//! Which access flags a field or method may have.

use parentage_base::{AccessFlags as Flags, name};

use crate::MemberProblem::{self, *};
use crate::Proto;
use crate::class::{CONSTRUCTOR, DECLARED_SYNCHRONIZED, RawMember};

const VISIBILITY: Flags = Flags::PUBLIC.union(Flags::PROTECTED).union(Flags::PRIVATE);

/// The class that defines a member.
#[derive(Clone, Copy)]
pub(super) struct Definer {
    pub(super) is_interface: bool,
    /// False in version 035, where ART only warns of some faults.
    pub(super) is_strict: bool,
}

pub(super) fn field_problem(field: RawMember, definer: Definer) -> Option<MemberProblem> {
    let flags = Flags::from_bits_retain(field.flags as u16);
    if field.flags > 0xffff {
        Some(UnknownFlags)
    } else if flags.is_static() != field.is_in_first_list {
        Some(WrongList)
    } else if (flags & VISIBILITY).bits().count_ones() > 1 {
        Some(Visibility)
    } else if definer.is_interface {
        let is_constant = flags.contains(Flags::PUBLIC | Flags::STATIC | Flags::FINAL)
            && !flags.intersects(Flags::VOLATILE | Flags::TRANSIENT | Flags::ENUM);
        (definer.is_strict && !is_constant).then_some(InterfaceFlags)
    } else {
        flags.contains(Flags::VOLATILE | Flags::FINAL).then_some(VolatileAndFinal)
    }
}

pub(super) struct Method<'a> {
    pub(super) member: RawMember,
    pub(super) name: &'a [u8],
    pub(super) proto: Proto<'a>,
    pub(super) definer: Definer,
}

impl Method<'_> {
    pub(super) fn problem(&self) -> Option<MemberProblem> {
        let (flags, all_flags) = (self.flags(), self.member.flags);
        let is_constructor = self.name.starts_with(b"<");
        let is_direct = is_constructor || flags.intersects(Flags::STATIC | Flags::PRIVATE);
        let needs_code = !flags.intersects(Flags::ABSTRACT | Flags::NATIVE);
        let never_abstract = Flags::PRIVATE
            | Flags::STATIC
            | Flags::FINAL
            | Flags::NATIVE
            | Flags::STRICT
            | Flags::SYNCHRONIZED;
        if all_flags & !(0xffff | CONSTRUCTOR | DECLARED_SYNCHRONIZED) != 0 {
            Some(UnknownFlags)
        } else if (flags & VISIBILITY).bits().count_ones() > 1 {
            Some(Visibility)
        } else if all_flags & CONSTRUCTOR != 0 && !is_constructor {
            Some(NotConstructor)
        } else if is_direct != self.member.is_in_first_list {
            Some(WrongList)
        } else if needs_code != self.has_code() {
            Some(if needs_code { MissingCode } else { UnexpectedCode })
        } else if flags.is_abstract() && flags.intersects(never_abstract) {
            Some(AbstractFlags)
        } else if self.definer.is_interface && self.definer.is_strict && !self.suits_interface() {
            Some(InterfaceFlags)
        } else if is_constructor {
            self.constructor_problem()
        } else {
            None
        }
    }

    fn suits_interface(&self) -> bool {
        if self.has_code() {
            self.flags().intersects(Flags::PUBLIC | Flags::STATIC | Flags::PRIVATE)
        } else {
            self.flags().contains(Flags::PUBLIC | Flags::ABSTRACT)
        }
    }

    fn constructor_problem(&self) -> Option<MemberProblem> {
        let is_static = self.name == name::CLINIT;
        let is_usual = self.has_code() && self.flags().is_static() == is_static;
        let never_on_init = Flags::STATIC | Flags::FINAL | Flags::SYNCHRONIZED | Flags::BRIDGE;
        if !is_static && self.name != name::INIT {
            Some(ReservedName)
        } else if (self.definer.is_strict && !is_usual)
            || (!is_static && self.has_code() && self.flags().intersects(never_on_init))
        {
            Some(ConstructorFlags)
        } else {
            let fits =
                matches!(self.proto.shorty(), [b'V', rest @ ..] if !is_static || rest.is_empty());
            (!fits).then_some(ConstructorDescriptor)
        }
    }

    fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.member.flags as u16)
    }

    fn has_code(&self) -> bool {
        self.member.code_offset != 0
    }
}
