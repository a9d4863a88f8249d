//! Which flags go together (JVMS 4.1, 4.5, 4.6), and which of them the VM keeps.

use parentage_base::{AccessFlags as Flags, name};

use super::{Checked, Parser, ensure};
use crate::Fault;

macro_rules! flags {
    ($($flag:ident)|+) => { Flags::empty()$(.union(Flags::$flag))+ };
}

const VISIBILITY: Flags = flags!(PUBLIC | PROTECTED | PRIVATE);
pub(super) const OF_CLASS: Flags =
    flags!(PUBLIC | FINAL | SUPER | INTERFACE | ABSTRACT | SYNTHETIC | ANNOTATION | ENUM);
pub(super) const OF_INNER_CLASS: Flags = OF_CLASS.union(flags!(PRIVATE | PROTECTED | STATIC));
const OF_FIELD: Flags =
    VISIBILITY.union(flags!(STATIC | FINAL | VOLATILE | TRANSIENT | SYNTHETIC | ENUM));
const OF_METHOD: Flags = flags!(INTERFACE | ANNOTATION | ENUM | MODULE).complement();

impl Parser<'_> {
    pub(super) fn class_flags(&self, bits: u16, known: Flags) -> Checked<Flags> {
        let flags = Flags::from_bits_retain(bits);
        ensure!(!flags.intersects(self.since(53, Flags::MODULE)), Fault::IsModule);
        let mut flags = flags & known;
        if flags.is_interface() {
            flags |= self.before(50, Flags::ABSTRACT);
        }
        let is_legal = if flags.is_interface() {
            flags.is_abstract()
                && !flags.intersects(Flags::FINAL | self.since(49, flags!(SUPER | ENUM)))
        } else {
            !flags.contains(flags!(ABSTRACT | FINAL))
                && !flags.intersects(self.since(49, Flags::ANNOTATION))
        };
        ensure!(is_legal || !self.strict, Fault::ClassFlags(flags.bits()));
        Ok(flags)
    }

    #[inline]
    pub(super) fn field_flags(&self, bits: u16) -> Checked<Flags> {
        let flags = Flags::from_bits_retain(bits) & OF_FIELD;
        let is_legal = if self.class.flags.is_interface() {
            let barred =
                flags!(PRIVATE | PROTECTED | VOLATILE | TRANSIENT) | self.since(49, Flags::ENUM);
            flags.contains(flags!(PUBLIC | STATIC | FINAL)) && !flags.intersects(barred)
        } else {
            has_one_visibility(flags) && !flags.contains(flags!(FINAL | VOLATILE))
        };
        ensure!(is_legal || !self.strict, Fault::FieldFlags(flags.bits()));
        Ok(flags)
    }

    #[inline]
    pub(super) fn method_flags(&self, bits: u16, name: &[u8]) -> Checked<Flags> {
        let flags = Flags::from_bits_retain(bits);
        if name == name::CLINIT {
            return self.initializer_flags(flags);
        }
        let (in_interface, is_constructor) = (self.class.flags.is_interface(), name == name::INIT);
        let is_legal = if in_interface {
            self.suits_interface_method(flags)
        } else {
            self.suits_class_method(flags, is_constructor)
        };
        ensure!(is_legal || !self.strict, Fault::MethodFlags { name: name.into(), flags: bits });
        let is_misplaced = in_interface && is_constructor && self.release.at_least(9);
        ensure!(!is_misplaced, Fault::InterfaceHasConstructor);
        Ok(flags & OF_METHOD)
    }

    fn initializer_flags(&self, flags: Flags) -> Checked<Flags> {
        if self.version() < 51 {
            return Ok(Flags::STATIC);
        }
        if flags.is_static() {
            return Ok(flags & (Flags::STATIC | self.before(61, Flags::STRICT)));
        }
        // To JDK 8 it is a method that nothing can call.
        ensure!(!self.release.at_least(9), Fault::InitializerNotStatic);
        Ok(flags & OF_METHOD)
    }

    #[inline]
    fn suits_class_method(&self, flags: Flags, is_constructor: bool) -> bool {
        if is_constructor {
            let barred = flags!(STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT);
            return (has_one_visibility(flags) || !self.release.at_least(9))
                && !flags.intersects(barred | self.since(49, Flags::BRIDGE));
        }
        let needs_body = flags!(FINAL | NATIVE | PRIVATE | STATIC)
            | self.since(49, Flags::SYNCHRONIZED | self.before(61, Flags::STRICT));
        has_one_visibility(flags) && !(flags.is_abstract() && flags.intersects(needs_body))
    }

    fn suits_interface_method(&self, flags: Flags) -> bool {
        if self.version() >= 52 {
            let needs_body = flags!(PRIVATE | STATIC) | self.before(61, Flags::STRICT);
            return flags.is_public() != flags.is_private()
                && !flags.intersects(flags!(PROTECTED | FINAL | SYNCHRONIZED | NATIVE))
                && !(flags.is_abstract() && flags.intersects(needs_body));
        }
        let barred =
            flags!(STATIC | FINAL | NATIVE) | self.since(49, flags!(SYNCHRONIZED | STRICT));
        let checks_visibility = self.version() >= 49 && self.release.at_least(9);
        flags.contains(flags!(PUBLIC | ABSTRACT))
            && !flags.intersects(barred)
            && (has_one_visibility(flags) || !checks_visibility)
    }

    /// The flags if the class is of this version or later, or else none.
    #[inline]
    fn since(&self, version: u16, flags: Flags) -> Flags {
        if self.version() >= version { flags } else { Flags::empty() }
    }

    #[inline]
    fn before(&self, version: u16, flags: Flags) -> Flags {
        flags - self.since(version, flags)
    }
}

/// Package access counts as one.
#[inline]
fn has_one_visibility(flags: Flags) -> bool {
    (flags & VISIBILITY).bits().count_ones() <= 1
}
