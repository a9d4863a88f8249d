//! Modified UTF-8 (JVMS 4.4.7). Unlike a decoder, HotSpot lets surrogates go unpaired.

use super::scan::Text;

/// Before version 48, a character may take more bytes than it needs.
#[inline(always)]
pub(super) fn is_legal(text: Text<'_>, major_version: u16) -> bool {
    let unusual = text.position(|byte| byte.is_zero_or_not_ascii());
    unusual.is_none_or(|at| is_legal_in_full(&text.bytes()[at..], major_version < 48))
}

#[cold]
fn is_legal_in_full(mut text: &[u8], allows_overlong: bool) -> bool {
    while let Some((unit, rest)) = split_unit(text) {
        let shortest = match unit {
            0x01..0x80 => 1,
            0 | 0x80..0x800 => 2,
            _ => 3,
        };
        if text.len() - rest.len() != shortest && !allows_overlong {
            return false;
        }
        text = rest;
    }
    text.is_empty()
}

/// Splits off one UTF-16 code unit.
fn split_unit(text: &[u8]) -> Option<(u16, &[u8])> {
    let bits = |byte: u8, mask: u8, shift: u32| u16::from(byte & mask) << shift;
    match *text {
        [a @ 0x01..0x80, ref rest @ ..] => Some((a.into(), rest)),
        [a @ 0xC0..0xE0, b @ 0x80..0xC0, ref rest @ ..] => {
            Some((bits(a, 0x1F, 6) | bits(b, 0x3F, 0), rest))
        }
        [a @ 0xE0..0xF0, b @ 0x80..0xC0, c @ 0x80..0xC0, ref rest @ ..] => {
            Some((bits(a, 0x0F, 12) | bits(b, 0x3F, 6) | bits(c, 0x3F, 0), rest))
        }
        _ => None,
    }
}

/// Splits off one character, unless the text starts with an unpaired surrogate.
pub(super) fn split_char(text: &[u8]) -> Option<(char, &[u8])> {
    let (first, after_first) = split_unit(text)?;
    let (second, after_second) = split_unit(after_first).unwrap_or_default();
    let character = char::decode_utf16([first, second]).next()?.ok()?;
    Some((character, if character.len_utf16() == 1 { after_first } else { after_second }))
}
