//! The files in `META-INF/services`.

use hashbrown::HashSet;
use unicode_general_category::{GeneralCategory as Category, get_general_category};

/// A line that makes `ServiceLoader` throw `ServiceConfigurationError`, in its words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ServiceFileError {
    #[error("line {line}: Illegal configuration-file syntax")]
    Syntax { line: usize, text: String },
    #[error("line {line}: Illegal provider-class name: {name}")]
    ProviderName { line: usize, name: String },
}

/// The providers that a file names, in order, each once, with dots.
pub fn service_providers(bytes: &[u8]) -> Result<Vec<String>, ServiceFileError> {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let mut seen = HashSet::new();
    let mut providers = Vec::new();
    for (line, content) in (1..).zip(text.split(['\n', '\r'])) {
        let name = content.split_once('#').map_or(content, |(before, _)| before);
        let name = name.trim_matches(|c| c <= ' ');
        if name.is_empty() {
            continue;
        }
        if name.contains([' ', '\t']) {
            return Err(ServiceFileError::Syntax { line, text: name.to_owned() });
        }
        if !name.starts_with(starts_identifier) || !name.chars().all(continues_name) {
            return Err(ServiceFileError::ProviderName { line, name: name.to_owned() });
        }
        if seen.insert(name) {
            providers.push(name.to_owned());
        }
    }
    Ok(providers)
}

/// A "Java letter" (JLS 3.8).
fn starts_identifier(c: char) -> bool {
    matches!(
        get_general_category(c),
        Category::UppercaseLetter
            | Category::LowercaseLetter
            | Category::TitlecaseLetter
            | Category::ModifierLetter
            | Category::OtherLetter
            | Category::LetterNumber
            | Category::CurrencySymbol
            | Category::ConnectorPunctuation
    )
}

/// A dot, or a "Java letter-or-digit" (JLS 3.8), which takes in the ignorable characters.
fn continues_name(c: char) -> bool {
    starts_identifier(c)
        || matches!(c, '.' | '\0'..='\x08' | '\x0E'..='\x1B' | '\x7F'..='\u{9F}')
        || matches!(
            get_general_category(c),
            Category::DecimalNumber
                | Category::SpacingMark
                | Category::NonspacingMark
                | Category::Format
        )
}
