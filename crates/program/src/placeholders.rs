//! `${key}` and `${key:default}` in the settings of Spring Boot's launcher and of Tomcat.

use parentage_base::limits::{MAX_DESCRIPTION_BYTES, MAX_PLACEHOLDER_DEPTH, MAX_PLACEHOLDERS};

use crate::ProgramError;

/// Replaces each placeholder with its value, which may hold more. An unknown one stays as it is.
pub(crate) fn resolve(
    text: &str,
    lookup: &dyn Fn(&str) -> Option<String>,
) -> Result<String, ProgramError> {
    let mut resolver = Resolver { lookup, replaced: 0 };
    resolver.resolve(text, 0).ok_or_else(|| ProgramError::EndlessPlaceholders { text: text.into() })
}

struct Resolver<'a> {
    lookup: &'a dyn Fn(&str) -> Option<String>,
    replaced: usize,
}

impl Resolver<'_> {
    /// `None` past a limit.
    fn resolve(&mut self, mut text: &str, depth: usize) -> Option<String> {
        let mut resolved = String::new();
        while let Some((before, inside, after)) = first_placeholder(text) {
            self.replaced += 1;
            if depth >= MAX_PLACEHOLDER_DEPTH
                || self.replaced > MAX_PLACEHOLDERS
                || resolved.len() as u64 > MAX_DESCRIPTION_BYTES
            {
                return None;
            }
            resolved.push_str(before);
            let key = self.resolve(inside, depth + 1)?;
            match self.value_of(&key) {
                Some(value) => resolved.push_str(&self.resolve(&value, depth + 1)?),
                None => resolved.push_str(&format!("${{{inside}}}")),
            }
            text = after;
        }
        Some(resolved + text)
    }

    fn value_of(&self, key: &str) -> Option<String> {
        if let Some(value) = (self.lookup)(key) {
            return Some(value);
        }
        let (key, default) = key.split_once(':')?;
        Some((self.lookup)(key).unwrap_or_else(|| default.to_owned()))
    }
}

/// The text before the first placeholder, between its braces, and after it.
fn first_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let mut nested = 0;
    for (at, c) in rest.char_indices() {
        match c {
            '{' => nested += 1,
            '}' if nested > 0 => nested -= 1,
            '}' => return Some((before, &rest[..at], &rest[at + 1..])),
            _ => {}
        }
    }
    None
}
