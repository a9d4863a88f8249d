//! `java.lang.String`: an array of Latin-1 or of UTF-16, and the table of interned ones.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Deref;

use hashbrown::{DefaultHashBuilder, HashTable};
use parking_lot::Mutex;

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Str(pub Object);

impl Deref for Str {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Str {
    pub(crate) fn new(thread: &Thread, text: &str) -> Result<Self> {
        if text.is_ascii() {
            return Self::from_content(thread, text.as_bytes(), false);
        }
        Self::from_utf16(thread, &text.encode_utf16().collect::<Vec<_>>())
    }

    /// From modified UTF-8, in which a surrogate need not have its partner.
    pub(crate) fn from_modified_utf8(thread: &Thread, mut bytes: &[u8]) -> Result<Self> {
        if bytes.is_ascii() {
            return Self::from_content(thread, bytes, false);
        }
        let low = |byte: u8| u16::from(byte & 0x3F);
        let mut units = Vec::with_capacity(bytes.len());
        while let Some(&first) = bytes.first() {
            let (unit, length) = match *bytes {
                [0xC0..0xE0, b @ 0x80..0xC0, ..] => ((low(first) & 0x1F) << 6 | low(b), 2),
                [0xE0..0xF0, b @ 0x80..0xC0, c @ 0x80..0xC0, ..] => {
                    (low(first) << 12 | low(b) << 6 | low(c), 3)
                }
                _ => (first.into(), 1),
            };
            units.push(unit);
            bytes = &bytes[length..];
        }
        Self::from_utf16(thread, &units)
    }

    pub(crate) fn interned(thread: &Thread, modified_utf8: &[u8]) -> Result<Self> {
        Ok(Self::from_modified_utf8(thread, modified_utf8)?.intern(thread))
    }

    pub(crate) fn from_utf16(thread: &Thread, units: &[u16]) -> Result<Self> {
        match units.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
            Ok(latin1) => Self::from_content(thread, &latin1, false),
            Err(_) => {
                let bytes: Vec<_> = units.iter().flat_map(|unit| unit.to_ne_bytes()).collect();
                Self::from_content(thread, &bytes, true)
            }
        }
    }

    fn from_content(thread: &Thread, bytes: &[u8], is_wide: bool) -> Result<Self> {
        let content = match jdk::string::CODER.exists() {
            true => thread.new_bytes(bytes)?,
            false => {
                let units: Vec<_> = units_of(bytes, is_wide).collect();
                thread.array_of(Class::primitive(Kind::Char), &units)?
            }
        };
        let string = thread.allocate(jdk::string::CLASS.get(thread)?)?;
        jdk::string::VALUE.set(string, content);
        jdk::string::CODER.set(string, is_wide);
        Ok(Self(string))
    }

    /// Its bytes, and whether they are UTF-16.
    #[inline]
    pub(crate) fn content<'a>(self) -> (&'a [u8], bool) {
        let Some(array) = jdk::string::VALUE.get(*self).object().map(Array) else {
            return (&[], false);
        };
        (
            array.bytes(),
            array.element_kind() == Kind::Char || jdk::string::CODER.get(*self).is_true(),
        )
    }

    pub(crate) fn units(self) -> impl ExactSizeIterator<Item = u16> {
        let (bytes, is_wide) = self.content();
        units_of(bytes, is_wide)
    }

    pub(crate) fn to_modified_utf8(self) -> Vec<u8> {
        Self::encode(self.units())
    }

    /// A binary name, `java.lang.Object`, in its internal form.
    pub(crate) fn to_class_name(self) -> Vec<u8> {
        Self::encode(
            self.units().map(|unit| if unit == u16::from(b'.') { b'/'.into() } else { unit }),
        )
    }

    pub(crate) fn encode(units: impl Iterator<Item = u16>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(units.size_hint().0);
        for unit in units {
            let tail = |shift: u16| 0x80 | (unit >> shift) as u8 & 0x3F;
            match unit {
                1..0x80 => bytes.push(unit as u8),
                0 | 0x80..0x800 => bytes.extend([0xC0 | (unit >> 6) as u8, tail(0)]),
                _ => bytes.extend([0xE0 | (unit >> 12) as u8, tail(6), tail(0)]),
            }
        }
        bytes
    }

    pub(crate) fn intern(self, thread: &Thread) -> Self {
        let InternTable { strings, hasher } = &vm().interned;
        let hash = |string: &Self| hasher.hash_one(string.content());
        let is_equal = |other: &Self| other.content() == self.content();
        let canonical = *strings.lock().entry(hash(&self), is_equal, hash).or_insert(self).get();
        thread.root(Some(*canonical));
        canonical
    }
}

fn units_of(bytes: &[u8], is_wide: bool) -> impl ExactSizeIterator<Item = u16> {
    bytes.chunks_exact(1 + usize::from(is_wide)).map(|unit| match *unit {
        [low, high] => u16::from_ne_bytes([low, high]),
        _ => unit[0].into(),
    })
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf16_lossy(&self.units().collect::<Vec<_>>()).fmt(f)
    }
}

/// Holds its strings weakly.
#[derive(Default)]
pub(crate) struct InternTable {
    strings: Mutex<HashTable<Str>>,
    hasher: DefaultHashBuilder,
}

impl InternTable {
    pub(crate) fn retain(&self, is_alive: impl Fn(Object) -> bool) {
        self.strings.lock().retain(|string| is_alive(**string));
    }
}
