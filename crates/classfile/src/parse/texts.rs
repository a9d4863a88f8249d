//! Checks the pool's texts for the uses that they are put to, once for each text and use.

use parentage_base::name;

use super::grammar::{Flaw, Grammar};
use super::scan::Text;
use super::{Checked, Parser, ensure, fail};
use crate::{AttributeKind, Described, Fault};

/// What has been found out about one constant.
#[derive(Clone, Copy, Default)]
pub(super) struct Memo {
    /// The nearest earlier constant of the same kind, or 0.
    pub(super) previous: u16,
    legal_uses: u8,
    /// Of a method descriptor. Saturates.
    parameter_slots: u16,
    attribute: Option<Option<AttributeKind>>,
}

const CLASS_NAME: u8 = 1;
const FIELD_NAME: u8 = 2;
const METHOD_NAME: u8 = 4;
const FIELD_DESCRIPTOR: u8 = 8;
const METHOD_DESCRIPTOR: u8 = 16;

/// The text to check is always known to be a `Utf8`.
impl Parser<'_> {
    #[inline]
    pub(super) fn check_class_name(&mut self, index: u16) -> Checked {
        self.once(index, CLASS_NAME, |parser, text| {
            let checked = parser.grammar().class_name(text);
            checked.or_else(|flaw| refuse(flaw, Fault::IllegalClassName(text.bytes().into())))
        })
    }

    #[inline]
    pub(super) fn check_field_name(&mut self, index: u16) -> Checked {
        self.once(index, FIELD_NAME, |parser, text| {
            ensure!(
                parser.grammar().is_field_name(text),
                Fault::IllegalFieldName(text.bytes().into())
            );
            Ok(())
        })
    }

    #[inline]
    pub(super) fn check_method_name(&mut self, index: u16) -> Checked {
        self.once(index, METHOD_NAME, |parser, text| {
            ensure!(
                parser.grammar().is_method_name(text),
                Fault::IllegalMethodName(text.bytes().into())
            );
            Ok(())
        })
    }

    #[inline]
    pub(super) fn check_field_descriptor(&mut self, name: u16, index: u16) -> Checked {
        self.once(index, FIELD_DESCRIPTOR, |parser, text| {
            let checked = parser.grammar().field_descriptor(text);
            checked.or_else(|flaw| refuse(flaw, parser.illegal(Described::Field, name, index)))
        })
    }

    /// Returns how many local variables the parameters take; 0 in a trusted class.
    #[inline]
    pub(super) fn check_method_descriptor(&mut self, name: u16, index: u16) -> Checked<u16> {
        self.once(index, METHOD_DESCRIPTOR, |parser, text| {
            let slots = (parser.grammar().method_descriptor(text))
                .or_else(|flaw| refuse(flaw, parser.illegal(Described::Method, name, index)))?;
            parser.memos[usize::from(index)].parameter_slots = slots.try_into().unwrap_or(u16::MAX);
            Ok(())
        })?;
        Ok(self.memos[usize::from(index)].parameter_slots)
    }

    /// `<init>` and `<clinit>` return nothing, and `<clinit>` has come to take nothing (JVMS 2.9).
    #[inline]
    pub(super) fn check_initializer_descriptor(&self, name: u16, index: u16) -> Checked {
        let text = self.text(name);
        if self.strict && text.starts_with(b"<") {
            let is_bare = text == name::CLINIT && self.version() >= 51 && self.release.at_least(9);
            let descriptor = self.text(index);
            let is_legal = if is_bare { descriptor == b"()V" } else { descriptor.ends_with(b"V") };
            ensure!(is_legal, self.illegal(Described::Method, name, index));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn attribute_kind(&mut self, index: u16) -> Option<AttributeKind> {
        let (pool, version) = (&self.class.pool, self.class.major_version);
        let kind = || AttributeKind::named(pool.utf8(index)?, version);
        *self.memos[usize::from(index)].attribute.get_or_insert_with(kind)
    }

    #[cold]
    pub(super) fn illegal(&self, of: Described, name: u16, descriptor: u16) -> Fault {
        // A `MethodType` has no name, and passes index 0.
        let name = self.class.pool.utf8(name).unwrap_or(b"type");
        Fault::IllegalDescriptor { of, name: name.into(), descriptor: self.text(descriptor).into() }
    }

    #[inline(always)]
    fn once(
        &mut self,
        index: u16,
        used_as: u8,
        check: impl FnOnce(&mut Self, Text<'_>) -> Checked,
    ) -> Checked {
        let index = usize::from(index);
        if self.memos[index].legal_uses & used_as == 0 && self.strict {
            let (file, entry) = (self.class.pool.file, self.class.pool.entries[index]);
            check(self, Text::new(&file[entry.second as usize..], entry.first.into()))?;
            self.memos[index].legal_uses |= used_as;
        }
        Ok(())
    }

    #[inline]
    fn grammar(&self) -> Grammar {
        Grammar { release: self.release, major_version: self.version() }
    }
}

#[cold]
fn refuse<T>(flaw: Flaw, malformed: Fault) -> Checked<T> {
    fail(match flaw {
        Flaw::Malformed => malformed,
        Flaw::ClassName => Fault::IllegalClassInDescriptor,
        Flaw::Dimensions => Fault::TooManyDimensions,
    })
}
