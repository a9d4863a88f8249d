//! What a class declares, in a form that does not depend on the file format or borrow from it.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::{AccessFlags, name};

/// A member's name and descriptor, hashed once for a search through many classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    hash: u32,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

impl<'a> Signature<'a> {
    #[inline]
    pub fn new(name: &'a [u8], descriptor: &'a [u8]) -> Self {
        let hash = FixedState::default().hash_one((name, descriptor)) as u32;
        Self { hash, name, descriptor }
    }
}

impl std::hash::Hash for Signature<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.hash);
    }
}

/// A name or descriptor stored in a [`Declaration`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Text {
    start: u32,
    end: u32,
}

/// A field or a method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub signature: Signature<'a>,
    pub flags: AccessFlags,
}

#[derive(Clone, Copy, Debug)]
struct StoredMember {
    hash: u32,
    name: Text,
    descriptor: Text,
    flags: AccessFlags,
}

/// Everything that other classes link against. Members keep the order of the file.
#[derive(Debug, Default)]
pub struct Declaration {
    text: Vec<u8>,
    name: Text,
    flags: AccessFlags,
    major_version: u16,
    superclass: Option<Text>,
    interfaces: Vec<Text>,
    fields: Members,
    methods: Members,
    has_final_methods: bool,
    has_concrete_instance_methods: bool,
    nest_host: Option<Text>,
    nest_members: Vec<Text>,
    permitted_subclasses: Option<Vec<Text>>,
}

impl Declaration {
    #[inline]
    pub fn name(&self) -> &[u8] {
        self.text(self.name)
    }

    pub fn package(&self) -> &[u8] {
        name::package_of(self.name())
    }

    #[inline]
    pub fn flags(&self) -> AccessFlags {
        self.flags
    }

    /// The class file's major version, on which some rules of linking depend.
    pub fn major_version(&self) -> u16 {
        self.major_version
    }

    pub fn superclass(&self) -> Option<&[u8]> {
        self.superclass.map(|name| self.text(name))
    }

    pub fn interfaces(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.texts(&self.interfaces)
    }

    /// Whether any method that a subclass inherits is final.
    pub fn has_final_methods(&self) -> bool {
        self.has_final_methods
    }

    /// Whether any method is neither abstract nor static, as an interface's default is.
    pub fn has_concrete_instance_methods(&self) -> bool {
        self.has_concrete_instance_methods
    }

    pub fn nest_host(&self) -> Option<&[u8]> {
        self.nest_host.map(|name| self.text(name))
    }

    pub fn nest_members(&self) -> impl Iterator<Item = &[u8]> {
        self.texts(&self.nest_members)
    }

    /// `None` unless the class is sealed.
    pub fn permitted_subclasses(&self) -> Option<impl Iterator<Item = &[u8]>> {
        self.permitted_subclasses.as_deref().map(|names| self.texts(names))
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Member<'_>> {
        self.fields.list.iter().map(|stored| self.member(stored))
    }

    pub fn methods(&self) -> impl ExactSizeIterator<Item = Member<'_>> {
        self.methods.list.iter().map(|stored| self.member(stored))
    }

    #[inline]
    pub fn field(&self, index: u32) -> Member<'_> {
        self.member(&self.fields.list[index as usize])
    }

    #[inline]
    pub fn method(&self, index: u32) -> Member<'_> {
        self.member(&self.methods.list[index as usize])
    }

    /// The index of the field that this class itself declares.
    #[inline]
    pub fn lookup_field(&self, signature: Signature<'_>) -> Option<u32> {
        self.lookup(&self.fields, signature)
    }

    /// The index of the method that this class itself declares.
    #[inline]
    pub fn lookup_method(&self, signature: Signature<'_>) -> Option<u32> {
        self.lookup(&self.methods, signature)
    }

    #[inline]
    fn lookup(&self, members: &Members, signature: Signature<'_>) -> Option<u32> {
        (members.filter & filter_bit(signature.hash) != 0)
            .then(|| self.search(members, signature))?
    }

    fn search(&self, members: &Members, signature: Signature<'_>) -> Option<u32> {
        let matches = |stored: &StoredMember| {
            stored.hash == signature.hash && self.member(stored).signature == signature
        };
        if members.list.len() <= Members::SCANNED {
            return members.list.iter().position(matches).map(|index| index as u32);
        }
        let at = |&index: &u32| matches(&members.list[index as usize]);
        members.index.find(spread(signature.hash), at).copied()
    }

    #[inline]
    fn member(&self, stored: &StoredMember) -> Member<'_> {
        let (name, descriptor) = (self.text(stored.name), self.text(stored.descriptor));
        Member { signature: Signature { hash: stored.hash, name, descriptor }, flags: stored.flags }
    }

    #[inline]
    fn text(&self, text: Text) -> &[u8] {
        &self.text[text.start as usize..text.end as usize]
    }

    fn texts<'a>(&'a self, texts: &'a [Text]) -> impl ExactSizeIterator<Item = &'a [u8]> {
        texts.iter().map(|&text| self.text(text))
    }
}

#[derive(Debug, Default)]
struct Members {
    /// One bit of each member's hash. Most searches fail, and this spares them a cache miss.
    filter: u128,
    list: Vec<StoredMember>,
    index: HashTable<u32>,
}

impl Members {
    /// Up to this many members, a scan beats a table.
    const SCANNED: usize = 8;

    fn finish(&mut self) {
        self.list.shrink_to_fit();
        self.filter = self.list.iter().fold(0, |filter, member| filter | filter_bit(member.hash));
        if self.list.len() > Self::SCANNED {
            let hash = |&index: &u32| spread(self.list[index as usize].hash);
            self.index.reserve(self.list.len(), hash);
            for index in 0..self.list.len() as u32 {
                self.index.insert_unique(hash(&index), index, hash);
            }
        }
    }
}

fn filter_bit(hash: u32) -> u128 {
    1 << (hash >> 16 & 127)
}

/// The table takes its tags from the top bits and its buckets from the bottom ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Builds a [`Declaration`]. Store a text once and use it for every member that shares it.
#[derive(Debug)]
pub struct DeclarationBuilder(Declaration);

impl DeclarationBuilder {
    pub fn new(name: &[u8], flags: AccessFlags, major_version: u16) -> Self {
        let mut builder = Self(Declaration { flags, major_version, ..Declaration::default() });
        builder.0.name = builder.text(name);
        builder
    }

    pub fn reserve(&mut self, text_bytes: usize, fields: usize, methods: usize) {
        self.0.text.reserve_exact(text_bytes);
        self.0.fields.list.reserve_exact(fields);
        self.0.methods.list.reserve_exact(methods);
    }

    pub fn text(&mut self, bytes: &[u8]) -> Text {
        let start = self.0.text.len() as u32;
        self.0.text.extend_from_slice(bytes);
        Text { start, end: self.0.text.len() as u32 }
    }

    pub fn superclass(&mut self, name: &[u8]) {
        self.0.superclass = Some(self.text(name));
    }

    pub fn interface(&mut self, name: &[u8]) {
        let name = self.text(name);
        self.0.interfaces.push(name);
    }

    pub fn field(&mut self, name: Text, descriptor: Text, flags: AccessFlags) {
        let field = self.member(name, descriptor, flags);
        self.0.fields.list.push(field);
    }

    pub fn method(&mut self, name: Text, descriptor: Text, flags: AccessFlags) {
        let method = self.member(name, descriptor, flags);
        self.0.methods.list.push(method);
        self.0.has_final_methods |= flags.is_final() && !flags.is_static() && !flags.is_private();
        self.0.has_concrete_instance_methods |= !flags.is_abstract() && !flags.is_static();
    }

    pub fn nest_host(&mut self, name: &[u8]) {
        self.0.nest_host = Some(self.text(name));
    }

    pub fn nest_members<'a>(&mut self, names: impl Iterator<Item = &'a [u8]>) {
        self.0.nest_members = names.map(|name| self.text(name)).collect();
    }

    /// Seals the class.
    pub fn permitted_subclasses<'a>(&mut self, names: impl Iterator<Item = &'a [u8]>) {
        self.0.permitted_subclasses = Some(names.map(|name| self.text(name)).collect());
    }

    pub fn finish(mut self) -> Declaration {
        self.0.text.shrink_to_fit();
        self.0.fields.finish();
        self.0.methods.finish();
        self.0
    }

    fn member(&self, name: Text, descriptor: Text, flags: AccessFlags) -> StoredMember {
        let hash = Signature::new(self.0.text(name), self.0.text(descriptor)).hash;
        StoredMember { hash, name, descriptor, flags }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_members_in_small_and_large_classes() {
        for count in [3, 300] {
            let mut builder = DeclarationBuilder::new(b"p/A", AccessFlags::PUBLIC, 52);
            let descriptor = builder.text(b"()V");
            for number in 0..count {
                let name = builder.text(format!("m{number}").as_bytes());
                builder.method(name, descriptor, AccessFlags::STATIC);
            }
            let class = builder.finish();
            assert_eq!(class.lookup_method(Signature::new(b"m2", b"()V")), Some(2));
            assert_eq!(class.lookup_method(Signature::new(b"m2", b"()I")), None);
            assert_eq!(class.lookup_field(Signature::new(b"m2", b"()V")), None);
        }
    }
}
