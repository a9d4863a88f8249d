//! The attributes of the class itself (JVMS 4.7).

use super::attributes::{Header, Walk};
use super::{Checked, Parser, ensure};
use crate::AttributeKind::{self, *};
use crate::reader::Reader;
use crate::{BootstrapMethod, Fault, IndexRole, Place, Tag};

/// These are skipped at first, and read in this order after all the others.
const READ_LAST: [AttributeKind; 4] = [InnerClasses, NestMembers, Record, PermittedSubclasses];

impl<'a> Parser<'a> {
    pub(super) fn class_attributes(&mut self) -> Checked {
        let mut postponed: [Option<(Header, Reader<'a>)>; READ_LAST.len()] = Default::default();
        let count = self.reader.u16()?;
        let mut walk = self.walk(Place::Class, count);
        while let Some(header) = self.next_attribute(&mut walk)? {
            self.check_compatible(header.kind, &walk)?;
            if let Some(turn) = READ_LAST.iter().position(|&kind| kind == header.kind) {
                postponed[turn] = Some((header, self.reader));
                self.content(header)?;
            } else {
                self.class_attribute(header)?;
            }
        }
        self.class.attributes = self.walked(&walk);

        let end = self.reader;
        for (header, content) in postponed.into_iter().flatten() {
            self.reader = content;
            self.class_attribute(header)?;
        }
        self.reader = end;
        let is_needed = self.bootstrap_methods_needed > 0;
        ensure!(!is_needed || walk.has_seen(BootstrapMethods), Fault::AbsentBootstrapMethods);
        Ok(())
    }

    fn check_compatible(&self, kind: AttributeKind, walk: &Walk<'_>) -> Checked {
        for (first, second) in [(NestHost, NestMembers), (NestMembers, NestHost)] {
            let conflicts = kind == second && walk.has_seen(first);
            ensure!(!conflicts, Fault::ConflictingAttributes { first, second });
        }
        ensure!(kind != PermittedSubclasses || !self.class.flags.is_final(), Fault::SealedAndFinal);
        Ok(())
    }

    fn class_attribute(&mut self, header: Header) -> Checked {
        match header.kind {
            SourceFile => {
                let index = self.sole_index(header)?;
                self.class.source_file = Some(self.utf8(index, IndexRole::SourceFile)?);
            }
            NestHost => {
                let index = self.sole_index(header)?;
                self.class.nest_host = Some(self.class_name(index, IndexRole::NestHost)?);
            }
            NestMembers => {
                self.class.nest_members = self.class_list(header, IndexRole::NestMember)?;
            }
            PermittedSubclasses => {
                let subclasses = self.class_list(header, IndexRole::PermittedSubclass)?;
                self.class.permitted_subclasses = Some(subclasses);
            }
            InnerClasses => self.inner_classes(header)?,
            EnclosingMethod => self.enclosing_method(header)?,
            BootstrapMethods => self.bootstrap_methods(header)?,
            Record => self.record(header)?,
            _ => self.shared_attribute(header)?,
        }
        Ok(())
    }

    /// JVMS 4.7.7.
    fn enclosing_method(&mut self, header: Header) -> Checked {
        if self.release.at_least(9) {
            header.expect_length(4)?;
        }
        let [class, method] = self.reader.words()?;
        self.expect(class, Tag::Class, IndexRole::EnclosingClass)?;
        self.expect_optional(method, Tag::NameAndType, IndexRole::EnclosingMethod)
    }

    /// JVMS 4.7.23.
    fn bootstrap_methods(&mut self, header: Header) -> Checked {
        let (start, length) = (self.reader, header.length as usize);
        if length < 2 {
            return header.wrong_length();
        }
        self.reader.require(length)?;
        let count = self.reader.u16()?;
        ensure!(self.bootstrap_methods_needed <= count.into(), Fault::TooFewBootstrapMethods);
        self.class.bootstrap_methods.reserve_exact(usize::from(count).min(length / 4));
        for _ in 0..count {
            let [handle, argument_count] = self.reader.words()?;
            self.expect(handle, Tag::MethodHandle, IndexRole::BootstrapMethod)?;
            let end = self.reader.since(start).len() + 2 * usize::from(argument_count);
            ensure!(end <= length, Fault::BootstrapMethodOverruns);
            let arguments = self.reader.rows(argument_count)?;
            for index in arguments.values() {
                let is_loadable = self.class.pool.tag(index).is_some_and(Tag::is_loadable);
                ensure!(is_loadable, Fault::BadIndex { index, role: IndexRole::BootstrapArgument });
            }
            self.class.bootstrap_methods.push(BootstrapMethod { handle, arguments });
        }
        header.expect_length(self.reader.since(start).len())
    }

    /// JVMS 4.7.30.
    fn record(&mut self, header: Header) -> Checked {
        let start = self.reader;
        for _ in 0..self.reader.u16()? {
            let [name, descriptor, attribute_count] = self.reader.words()?;
            self.name_and_field_type(Place::RecordComponent, name, descriptor)?;
            let mut walk = self.walk(Place::RecordComponent, attribute_count);
            while let Some(header) = self.next_attribute(&mut walk)? {
                self.shared_attribute(header)?;
            }
        }
        header.expect_length(self.reader.since(start).len())
    }
}
