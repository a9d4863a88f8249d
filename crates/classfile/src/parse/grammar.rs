//! Which names (JVMS 4.2) and descriptors (4.3) are legal.

use parentage_base::{JdkRelease, name};
use unicode_general_category::{GeneralCategory, get_general_category};
use wide::u8x16;

use super::scan::{Lanes, Text};
use super::utf8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Malformed,
    ClassName,
    Dimensions,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Grammar {
    pub(super) release: JdkRelease,
    pub(super) major_version: u16,
}

impl Grammar {
    /// Before version 49, names are Java identifiers. From then on, few characters are barred.
    #[inline]
    fn wants_identifiers(self) -> bool {
        self.major_version < 49
    }

    #[inline]
    pub(super) fn is_field_name(self, text: Text<'_>) -> bool {
        self.is_unqualified_name(text, |byte| is_punctuation(byte) | byte.is(b'/'))
    }

    #[inline]
    pub(super) fn is_method_name(self, text: Text<'_>) -> bool {
        let is_barred =
            |byte: Lanes| is_punctuation(byte) | byte.is(b'/') | byte.is(b'<') | byte.is(b'>');
        self.is_unqualified_name(text, is_barred)
            || matches!(text.bytes(), name::INIT | name::CLINIT)
    }

    #[inline(always)]
    fn is_unqualified_name(self, text: Text<'_>, is_barred: impl Fn(Lanes) -> u8x16) -> bool {
        let bytes = text.bytes();
        !bytes.is_empty()
            && text.position(is_barred).is_none()
            && (!self.wants_identifiers() || after_identifiers(bytes) == Some(&[]))
    }

    /// The name in a `Class` constant, which may be an array's descriptor.
    #[inline]
    pub(super) fn class_name(self, text: Text<'_>) -> Result<(), Flaw> {
        let is_legal = match text.bytes() {
            [b'[', ..] => return self.field_descriptor(text),
            [] => false,
            [.., b'/'] if self.release.at_least(21) => false,
            bytes if self.wants_identifiers() => after_identifiers(bytes) == Some(&[]),
            _ if !self.release.at_least(9) => text.position(is_punctuation).is_none(),
            [b'/', ..] | [.., b'/'] => false,
            _ => text.position(ends_binary_name).is_none(),
        };
        if is_legal { Ok(()) } else { Err(Flaw::Malformed) }
    }

    #[inline]
    pub(super) fn field_descriptor(self, text: Text<'_>) -> Result<(), Flaw> {
        if self.after_type(text)?.bytes().is_empty() { Ok(()) } else { Err(Flaw::Malformed) }
    }

    /// How many local variables the parameters take.
    #[inline]
    pub(super) fn method_descriptor(self, text: Text<'_>) -> Result<usize, Flaw> {
        let [b'(', ..] = text.bytes() else { return Err(Flaw::Malformed) };
        let (mut rest, mut slots) = (text.skip(1), 0);
        loop {
            slots += match rest.bytes() {
                b")V" => return Ok(slots),
                [b')', ..] => return self.field_descriptor(rest.skip(1)).map(|()| slots),
                [b'J' | b'D', ..] => 2,
                _ => 1,
            };
            rest = self.after_type(rest)?;
        }
    }

    /// What follows the field type that the text starts with.
    #[inline(always)]
    fn after_type(self, text: Text<'_>) -> Result<Text<'_>, Flaw> {
        let dimensions = text.bytes().iter().take_while(|&&byte| byte == b'[').count();
        let length = match text.bytes().get(dimensions) {
            _ if dimensions > 255 => return Err(Flaw::Dimensions),
            Some(b'L') => 2 + self.class_before_semicolon(text.skip(dimensions + 1))?,
            Some(b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z') => 1,
            _ => return Err(Flaw::Malformed),
        };
        Ok(text.skip(dimensions + length))
    }

    /// The length of the class name that the text starts with.
    #[inline(always)]
    fn class_before_semicolon(self, text: Text<'_>) -> Result<usize, Flaw> {
        let bytes = text.bytes();
        if self.wants_identifiers() {
            let rest = after_identifiers(bytes).filter(|rest| rest.starts_with(b";"));
            return rest.map(|rest| bytes.len() - rest.len()).ok_or(Flaw::Malformed);
        }
        if !self.release.at_least(9) {
            let end = text.position(|byte| byte.is(b';') | byte.is(b'.')).ok_or(Flaw::Malformed)?;
            return if bytes[end] == b';' { Ok(end) } else { Err(Flaw::ClassName) };
        }
        match text.position(ends_binary_name).map(|end| &bytes[..=end]) {
            Some(name @ [first, .., last, b';']) if *first != b'/' && *last != b'/' => {
                Ok(name.len() - 1)
            }
            Some([only, b';']) if *only != b'/' => Ok(1),
            _ if bytes.contains(&b';') => Err(Flaw::ClassName),
            _ => Err(Flaw::Malformed),
        }
    }
}

/// What no name may hold.
#[inline(always)]
fn is_punctuation(byte: Lanes) -> u8x16 {
    byte.is(b'.') | byte.is(b';') | byte.is(b'[')
}

/// A binary name is unqualified names with single slashes between them (JVMS 4.2.1).
#[inline(always)]
fn ends_binary_name(byte: Lanes) -> u8x16 {
    is_punctuation(byte) | (byte.is(b'/') & byte.precedes(b'/'))
}

/// What follows a run of identifier characters and slashes. `None` if the run is empty or has two
/// slashes together. Only its very first character must be able to start an identifier.
fn after_identifiers(text: &[u8]) -> Option<&[u8]> {
    let mut rest = text;
    loop {
        let is_first = rest.len() == text.len();
        rest = match rest {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', rest @ ..] => rest,
            [b'0'..=b'9', rest @ ..] if !is_first => rest,
            [b'/', b'/', ..] => return None,
            [b'/', rest @ ..] => rest,
            [0x80..=0xFF, ..] => match utf8::split_char(rest) {
                Some((character, rest)) if is_in_identifier(character, is_first) => rest,
                _ => return (!is_first).then_some(rest),
            },
            _ => return (!is_first).then_some(rest),
        };
    }
}

/// `Character.isJavaIdentifierStart` or `isJavaIdentifierPart`.
fn is_in_identifier(character: char, is_first: bool) -> bool {
    use GeneralCategory::*;
    match get_general_category(character) {
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
        | LetterNumber | CurrencySymbol | ConnectorPunctuation => true,
        DecimalNumber | SpacingMark | NonspacingMark | Format => !is_first,
        Control => !is_first && !matches!(character, '\t'..='\r' | '\x1C'..='\x1F'),
        _ => false,
    }
}
