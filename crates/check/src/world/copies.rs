//! What a copy of a class has, whether or not it is the copy that loads.

use parentage_base::{Declaration, Member};
use parentage_link::{Class as _, Hierarchy as _};

use parentage_source::{EntryId, Reader, Source};

use super::{ClassId, Linker, World};

impl<'w> Linker<'w> {
    /// The fields and methods of one name that a copy declares or inherits, with their classes.
    pub(crate) fn find_members(&mut self, id: ClassId, name: &[u8]) -> Vec<(&'w [u8], Member<'w>)> {
        let world = self.world;
        let Some(own) = world.declaration(id, &mut self.reader) else { return Vec::new() };
        let mut classes: Vec<&Declaration> = vec![own];
        let direct = own
            .superclass()
            .into_iter()
            .chain(own.interfaces())
            .filter(|_| !name.starts_with(b"<"));
        for supertype in direct.filter_map(|it| self.find_class(world.entry(id).loader, it).ok()) {
            classes.extend(supertype.supertypes().map(|it| it.declared()));
        }
        let mut members: Vec<(&[u8], Member<'_>)> = Vec::new();
        for class in classes {
            for member in
                class.fields().chain(class.methods()).filter(|it| it.signature.name == name)
            {
                if members.iter().all(|(_, nearer)| nearer.signature != member.signature) {
                    members.push((class.name(), member));
                }
            }
        }
        members
    }
}

impl World<'_> {
    pub(crate) fn has_same_bytes(&self, one: ClassId, other: ClassId, reader: &mut Reader) -> bool {
        let [one, other] = [one, other].map(|id| (self.source(id), self.entry(id).entry));
        same_bytes(one, other, reader)
    }
}

/// An entry that cannot be read is like no other.
pub(crate) fn same_bytes(
    one: (&Source, EntryId),
    other: (&Source, EntryId),
    reader: &mut Reader,
) -> bool {
    one.0.size(one.1) == other.0.size(other.1)
        && matches!((one.0.read(one.1, reader), other.0.read(other.1, reader)), (Ok(one), Ok(other)) if one == other)
}
