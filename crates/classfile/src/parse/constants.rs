//! The constant pool (JVMS 4.4): its entries, then their indices, then their texts.

use parentage_base::name;

use super::texts::Memo;
use super::{Checked, Parser, ensure, fail, utf8};
use crate::pool::Entry;
use crate::{Described, Fault, IndexRole, ReferenceKind, Tag};

impl Parser<'_> {
    /// Indexes the pool. Returns the first tag that only a module may have.
    pub(super) fn read_constants(&mut self) -> Checked<Option<Tag>> {
        let (mut reader, file) = (self.reader, self.class.pool.file);
        // Offsets are 32 bits, as is the length of the array that a class is defined from.
        ensure!(i32::try_from(file.len()).is_ok(), Fault::ExtraBytes);
        reader.require(3)?;
        let count = usize::from(reader.u16()?);
        ensure!(count > 0, Fault::EmptyPool);

        let mut entries = vec![Entry::default(); count];
        let mut module_tag = None;
        let mut index = 1;
        while index < count {
            let tag = self.tag(reader.u8()?)?;
            let offset = (file.len() - reader.remaining()) as u32;
            let entry = &mut entries[index];
            let (first, second) = match tag {
                Tag::Utf8 => {
                    let length = reader.u16()?;
                    let text = reader.bytes(length.into())?;
                    reader.require(1)?;
                    ensure!(
                        !self.strict || utf8::is_legal(text, self.version()),
                        Fault::IllegalUtf8
                    );
                    (length, offset + 2)
                }
                Tag::Integer | Tag::Float => reader.bytes(4).map(|_| (0, offset))?,
                Tag::Long | Tag::Double => {
                    ensure!(index + 1 < count, Fault::HalfConstant(index as u16));
                    index += 1;
                    reader.bytes(8).map(|_| (0, offset))?
                }
                Tag::Class | Tag::String | Tag::MethodType => (reader.u16()?, 0),
                Tag::Module | Tag::Package => {
                    module_tag.get_or_insert(tag);
                    (reader.u16()?, 0)
                }
                Tag::MethodHandle => (reader.u8()?.into(), reader.u16()?.into()),
                Tag::Fieldref
                | Tag::Methodref
                | Tag::InterfaceMethodref
                | Tag::NameAndType
                | Tag::Dynamic
                | Tag::InvokeDynamic => {
                    reader.words().map(|[first, second]| (first, second.into()))?
                }
            };
            *entry = Entry { tag: Some(tag), first, second };
            index += 1;
        }
        reader.require(1)?;
        self.reader = reader;
        self.memos = vec![Memo::default(); count];
        self.class.pool.entries = entries;
        Ok(module_tag)
    }

    #[inline]
    fn tag(&self, byte: u8) -> Checked<Tag> {
        match Tag::from_byte(byte) {
            Some(tag) if tag.since() <= self.version() => Ok(tag),
            None | Some(Tag::Module | Tag::Package) => fail(Fault::UnknownTag(byte)),
            Some(tag) if tag.since() > self.release.class_version() => {
                fail(Fault::UnknownTag(byte))
            }
            Some(_) => fail(Fault::TagTooNew(byte)),
        }
    }

    pub(super) fn check_constants(&mut self) -> Checked {
        let count = self.class.pool.len() as u16;
        (1..count).try_for_each(|index| self.check_indices(index))?;
        if self.strict {
            (1..count).try_for_each(|index| self.check_texts(index))?;
        }
        Ok(())
    }

    #[inline]
    fn constant(&self, index: u16) -> (Option<Tag>, (u16, u16)) {
        let entry = self.class.pool.entries[usize::from(index)];
        (entry.tag, entry.operands())
    }

    #[inline]
    fn check_indices(&mut self, index: u16) -> Checked {
        let (Some(tag), (first, second)) = self.constant(index) else { return Ok(()) };
        let expect = |index, tag| self.expect(index, tag, IndexRole::Operand);
        match tag {
            Tag::Class | Tag::String | Tag::MethodType => expect(first, Tag::Utf8),
            Tag::NameAndType => expect(first, Tag::Utf8).and_then(|()| expect(second, Tag::Utf8)),
            Tag::Fieldref | Tag::Methodref | Tag::InterfaceMethodref => {
                expect(first, Tag::Class).and_then(|()| expect(second, Tag::NameAndType))
            }
            Tag::MethodHandle => self.check_handle_target(index, first, second),
            Tag::Dynamic | Tag::InvokeDynamic => {
                expect(second, Tag::NameAndType)?;
                self.bootstrap_methods_needed =
                    self.bootstrap_methods_needed.max(u32::from(first) + 1);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn check_handle_target(&self, handle: u16, kind: u16, index: u16) -> Checked {
        use ReferenceKind::*;
        let pool = &self.class.pool;
        let is_in_range = (1..pool.len()).contains(&index.into());
        ensure!(is_in_range, Fault::BadIndex { index, role: IndexRole::Operand });
        let (tag, role) = match ReferenceKind::from_number(kind) {
            Some(GetField | GetStatic | PutField | PutStatic) => {
                (Tag::Fieldref, IndexRole::HandleField)
            }
            Some(InvokeStatic | InvokeSpecial)
                if self.version() >= 52 && pool.tag(index) == Some(Tag::InterfaceMethodref) =>
            {
                return Ok(());
            }
            Some(InvokeVirtual | InvokeStatic | InvokeSpecial | NewInvokeSpecial) => {
                (Tag::Methodref, IndexRole::HandleMethod)
            }
            Some(InvokeInterface) => (Tag::InterfaceMethodref, IndexRole::HandleInterfaceMethod),
            None => return fail(Fault::BadHandleKind(handle)),
        };
        self.expect(index, tag, role)
    }

    #[inline]
    fn check_texts(&mut self, index: u16) -> Checked {
        let (Some(tag), (first, second)) = self.constant(index) else { return Ok(()) };
        match tag {
            Tag::Class => self.check_class_name(first),
            Tag::MethodType => self.check_method_descriptor(0, first).map(drop),
            Tag::NameAndType => self.check_name_and_type(first, second),
            Tag::Fieldref => self.check_use(tag, Described::Field, second),
            Tag::Dynamic => self.check_use(tag, Described::DynamicConstant, second),
            Tag::Methodref | Tag::InterfaceMethodref | Tag::InvokeDynamic => {
                self.check_use(tag, Described::Method, second)
            }
            Tag::MethodHandle => self.check_handle_name(first, second),
            _ => Ok(()),
        }
    }

    /// JDK 8 leaves the name to whatever uses the constant, and before version 51 the type too.
    #[inline]
    fn check_name_and_type(&mut self, name: u16, descriptor: u16) -> Checked {
        let checks_name = self.release.at_least(9);
        if !checks_name && self.version() < 51 {
            return Ok(());
        }
        let Some(&start) = self.text(descriptor).first() else {
            return fail(Fault::EmptyText(descriptor));
        };
        if checks_name {
            ensure!(!self.text(name).is_empty(), Fault::EmptyText(name));
            self.check_member_name(start == b'(', name)?;
        }
        self.check_member_descriptor(start == b'(', name, descriptor)
    }

    /// Checks that a `NameAndType` suits the constant that points to it.
    #[inline]
    fn check_use(&mut self, tag: Tag, used_as: Described, name_and_type: u16) -> Checked {
        let (_, (name, descriptor)) = self.constant(name_and_type);
        let is_method = used_as == Described::Method;
        if !self.release.at_least(9) {
            self.check_member_name(is_method, name)?;
            if self.version() < 51 {
                self.check_member_descriptor(is_method, name, descriptor)?;
            }
        }
        let is_suited = self.text(descriptor).starts_with(b"(") == is_method;
        ensure!(is_suited, self.illegal(used_as, name, descriptor));
        if tag == Tag::Methodref && self.text(name).starts_with(b"<") {
            ensure!(self.text(name) == name::INIT, Fault::BadMethodName(name));
            if self.release.at_least(18) {
                self.check_initializer_descriptor(name, descriptor)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_member_name(&mut self, is_method: bool, name: u16) -> Checked {
        if is_method { self.check_method_name(name) } else { self.check_field_name(name) }
    }

    #[inline]
    fn check_member_descriptor(&mut self, is_method: bool, name: u16, descriptor: u16) -> Checked {
        if !is_method {
            return self.check_field_descriptor(name, descriptor);
        }
        self.check_method_descriptor(name, descriptor)?;
        // Later releases ask this only of a `Methodref`.
        if !self.release.at_least(18) {
            self.check_initializer_descriptor(name, descriptor)?;
        }
        Ok(())
    }

    fn check_handle_name(&self, kind: u16, reference: u16) -> Checked {
        use ReferenceKind::*;
        let (_, (_, name_and_type)) = self.constant(reference);
        let (_, (name, _)) = self.constant(name_and_type);
        match (ReferenceKind::from_number(kind), self.text(name) == name::INIT) {
            (Some(NewInvokeSpecial), false) => fail(Fault::BadConstructorName(name)),
            (Some(InvokeVirtual | InvokeStatic | InvokeSpecial), true) => {
                fail(Fault::BadMethodName(name))
            }
            _ => Ok(()),
        }
    }
}
