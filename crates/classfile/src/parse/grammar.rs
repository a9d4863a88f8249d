//! Which names (JVMS 4.2) and descriptors (4.3) are legal.

use parentage_base::{JdkRelease, name};
use unicode_general_category::{GeneralCategory, get_general_category};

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
    pub(super) fn is_field_name(self, text: &[u8]) -> bool {
        self.is_unqualified_name(text, BARRED_IN_FIELD)
    }

    #[inline]
    pub(super) fn is_method_name(self, text: &[u8]) -> bool {
        self.is_unqualified_name(text, BARRED_IN_METHOD)
            || matches!(text, name::INIT | name::CLINIT)
    }

    #[inline]
    fn is_unqualified_name(self, text: &[u8], barred: u8) -> bool {
        if self.wants_identifiers() {
            return !text.contains(&b'/') && after_identifiers(text) == Some(&[]);
        }
        let kinds = text.iter().fold(0, |kinds, &byte| kinds | BYTE_KINDS[usize::from(byte)]);
        !text.is_empty() && kinds & barred == 0
    }

    /// The name in a `Class` constant, which may be an array's descriptor.
    #[inline]
    pub(super) fn class_name(self, text: &[u8]) -> Result<(), Flaw> {
        if name::is_array(text) {
            return self.field_descriptor(text);
        }
        let is_legal = if self.wants_identifiers() {
            after_identifiers(text) == Some(&[])
        } else if self.release.at_least(9) {
            is_binary_name(text)
        } else {
            !text.is_empty() && memchr::memchr3(b'.', b';', b'[', text).is_none()
        };
        if is_legal { Ok(()) } else { Err(Flaw::Malformed) }
    }

    #[inline]
    pub(super) fn field_descriptor(self, text: &[u8]) -> Result<(), Flaw> {
        if self.after_type(text)?.is_empty() { Ok(()) } else { Err(Flaw::Malformed) }
    }

    /// How many local variables the parameters take.
    #[inline]
    pub(super) fn method_descriptor(self, text: &[u8]) -> Result<usize, Flaw> {
        let mut rest = text.strip_prefix(b"(").ok_or(Flaw::Malformed)?;
        let mut slots = 0;
        loop {
            slots += match rest {
                b")V" => return Ok(slots),
                [b')', result @ ..] => return self.field_descriptor(result).map(|()| slots),
                [b'J' | b'D', ..] => 2,
                _ => 1,
            };
            rest = self.after_type(rest)?;
        }
    }

    /// What follows the field type that the text starts with.
    #[inline]
    fn after_type(self, text: &[u8]) -> Result<&[u8], Flaw> {
        let dimensions = text.iter().take_while(|&&byte| byte == b'[').count();
        match &text[dimensions..] {
            _ if dimensions > 255 => Err(Flaw::Dimensions),
            [b'L', rest @ ..] => self.after_class_and_semicolon(rest),
            [b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z', rest @ ..] => Ok(rest),
            _ => Err(Flaw::Malformed),
        }
    }

    #[inline]
    fn after_class_and_semicolon(self, text: &[u8]) -> Result<&[u8], Flaw> {
        if self.wants_identifiers() {
            return after_identifiers(text)
                .and_then(|it| it.strip_prefix(b";"))
                .ok_or(Flaw::Malformed);
        }
        if !self.release.at_least(9) {
            let end = memchr::memchr2(b';', b'.', text).ok_or(Flaw::Malformed)?;
            return text[end..].strip_prefix(b";").ok_or(Flaw::ClassName);
        }
        let end = memchr::memchr(b';', text).ok_or(Flaw::Malformed)?;
        if is_binary_name(&text[..end]) { Ok(&text[end + 1..]) } else { Err(Flaw::ClassName) }
    }
}

/// Unqualified names with single slashes between them (JVMS 4.2.1).
#[inline]
fn is_binary_name(text: &[u8]) -> bool {
    let is_bad = |byte: u8, next: u8| {
        (byte == b'.') | (byte == b';') | (byte == b'[') | ((byte == b'/') & (next == b'/'))
    };
    // Without branches and of a fixed size, so that it compiles to a few vector instructions.
    let has_bad =
        |window: &[u8; 17]| (0..16).fold(false, |any, at| any | is_bad(window[at], window[at + 1]));
    let [first, ..] = *text else { return false };
    let inside = match text.last_chunk() {
        Some(last) => has_bad(last) || text.array_windows().step_by(16).any(has_bad),
        None => text.array_windows().any(|&[byte, next]| is_bad(byte, next)),
    };
    !inside && first != b'/' && !is_bad(text[text.len() - 1], b'/')
}

const BARRED_IN_FIELD: u8 = 1;
const BARRED_IN_METHOD: u8 = 2;

const BYTE_KINDS: [u8; 256] = {
    let mut kinds = [0; 256];
    let mut byte = 0;
    while byte < kinds.len() {
        kinds[byte] = match byte as u8 {
            b'.' | b';' | b'[' | b'/' => BARRED_IN_FIELD | BARRED_IN_METHOD,
            b'<' | b'>' => BARRED_IN_METHOD,
            _ => 0,
        };
        byte += 1;
    }
    kinds
};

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
