//! The format of manifests and signature files, as `java.util.jar.Manifest` reads it.

use std::ops::Range;

use hashbrown::HashMap;
use parentage_base::JdkRelease;

/// The longest line that the JDK reads, with its line break. The specification allows 72.
const MAX_LINE_BYTES: usize = 512;
const MAX_NAME_BYTES: usize = 70;

/// A well-formed manifest.
#[derive(Debug)]
pub struct Manifest {
    bytes: Vec<u8>,
    main: Section,
    /// A name may head several sections, and then has the attributes of them all.
    sections: HashMap<String, Vec<Section>>,
}

#[derive(Debug)]
pub(crate) struct Section {
    /// With the blank line that ends it.
    span: Range<usize>,
    attributes: Vec<(String, String)>,
}

/// A manifest that the JDK cannot read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the manifest {syntax}")]
pub struct ManifestError {
    pub line: usize,
    pub syntax: ManifestSyntax,
    /// Whether a loader meets the fault on opening the jar, and so skips all of it. Otherwise it
    /// does on defining a package: the jar's classes in packages fail, and hide later copies.
    pub skips_jar: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ManifestSyntax {
    #[error("starts with a byte-order mark")]
    ByteOrderMark,
    #[error("is longer than {} bytes", MAX_LINE_BYTES - 1)]
    LineTooLong,
    #[error("starts with a space, but continues nothing")]
    MisplacedContinuation,
    #[error("lacks a colon and a space after the attribute's name")]
    MissingSeparator,
    #[error("has an invalid attribute name, {0:?}")]
    InvalidName(String),
    #[error("follows a blank line, but does not start with \"Name: \"")]
    UnnamedSection,
}

impl Manifest {
    pub fn parse(bytes: Vec<u8>, release: JdkRelease) -> Result<Self, ManifestError> {
        let mut lines = Lines { bytes: &bytes, at: 0, number: 0 };
        let error = |lines: &Lines, syntax, in_main: bool| {
            // On opening a jar, a loader parses only if it sees one of these.
            let skips_jar = mentions(&bytes, b"class-path: ")
                || in_main && release.at_least(9) && mentions(&bytes, b"multi-release: true");
            ManifestError { line: lines.number, syntax, skips_jar }
        };
        let main = lines.section(0).map_err(|syntax| error(&lines, syntax, true))?;
        let sections = lines.named_sections().map_err(|syntax| error(&lines, syntax, false))?;
        Ok(Self { bytes, main, sections })
    }

    /// An attribute of the main section. Names ignore case.
    pub fn main_attribute(&self, name: &str) -> Option<&str> {
        self.main.attribute(name)
    }

    /// An attribute of the section for an entry (`p/A.class`) or a package (`p/`).
    pub fn attribute(&self, section: &str, name: &str) -> Option<&str> {
        self.sections.get(section)?.iter().rev().find_map(|section| section.attribute(name))
    }

    pub fn is_multi_release(&self) -> bool {
        // The JDK first searches the bytes, so a wrapped value does not count.
        self.main_attribute("Multi-Release").is_some_and(is_true)
            && mentions(&self.bytes, b"multi-release: true")
    }

    pub(crate) fn seals(&self, package: &str) -> bool {
        let own = self.attribute(&format!("{package}/"), "Sealed");
        own.or_else(|| self.main_attribute("Sealed")).is_some_and(is_true)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn main_section(&self) -> &[Section] {
        std::slice::from_ref(&self.main)
    }

    pub(crate) fn sections(&self, name: &str) -> Option<&[Section]> {
        self.sections.get(name).map(Vec::as_slice)
    }

    /// In the order of the file.
    pub(crate) fn section_names(&self) -> Vec<&str> {
        let mut named: Vec<_> = self.sections.iter().collect();
        named.sort_by_key(|(_, sections)| sections[0].span.start);
        named.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    /// Sections as they are written, which is what signatures cover.
    pub(crate) fn text_of(&self, sections: &[Section]) -> Vec<u8> {
        sections.iter().flat_map(|section| &self.bytes[section.span.clone()]).copied().collect()
    }
}

impl Section {
    pub(crate) fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }
}

fn is_true(value: &str) -> bool {
    value.eq_ignore_ascii_case("true")
}

fn mentions(bytes: &[u8], text: &[u8]) -> bool {
    bytes.windows(text.len()).any(|window| window.eq_ignore_ascii_case(text))
}

struct Lines<'a> {
    bytes: &'a [u8],
    at: usize,
    number: usize,
}

impl<'a> Lines<'a> {
    fn named_sections(&mut self) -> Result<HashMap<String, Vec<Section>>, ManifestSyntax> {
        let mut sections = HashMap::<_, Vec<_>>::new();
        loop {
            let start = self.at;
            let name = match self.next()?.map(|line| (line, line.split_at_checked(6))) {
                None => return Ok(sections),
                Some(([], _)) => continue,
                Some((_, Some((key, name)))) if key.eq_ignore_ascii_case(b"name: ") => name,
                Some(_) => return Err(ManifestSyntax::UnnamedSection),
            };
            if let Some(name) = self.unwrap(name)? {
                sections.entry(name).or_default().push(self.section(start)?);
            }
        }
    }

    fn section(&mut self, start: usize) -> Result<Section, ManifestSyntax> {
        let mut attributes = Vec::new();
        while let Some(line) = self.next()?.filter(|line| !line.is_empty()) {
            let (name, value) = split_attribute(line)?;
            if let Some(value) = self.unwrap(value)? {
                attributes.push((name, value));
            }
        }
        Ok(Section { span: start..self.at, attributes })
    }

    /// Joins a value with its continuation lines. It is lost if the last of them is.
    fn unwrap(&mut self, first: &[u8]) -> Result<Option<String>, ManifestSyntax> {
        let mut value = first.to_vec();
        while self.bytes.get(self.at) == Some(&b' ') {
            let Some(line) = self.next()? else { return Ok(None) };
            value.extend_from_slice(&line[1..]);
        }
        Ok(Some(String::from_utf8_lossy(&value).into_owned()))
    }

    /// The next line. One that no line break ends is dropped.
    fn next(&mut self) -> Result<Option<&'a [u8]>, ManifestSyntax> {
        let rest = &self.bytes[self.at..];
        let end = memchr::memchr2(b'\r', b'\n', rest);
        self.number += 1;
        if end.unwrap_or(rest.len()) >= MAX_LINE_BYTES {
            return Err(ManifestSyntax::LineTooLong);
        }
        self.at += match end {
            Some(end) if rest[end..].starts_with(b"\r\n") && end + 2 <= MAX_LINE_BYTES => end + 2,
            Some(end) => end + 1,
            None => rest.len(),
        };
        Ok(end.map(|end| &rest[..end]))
    }
}

fn split_attribute(line: &[u8]) -> Result<(String, &[u8]), ManifestSyntax> {
    if line.starts_with(b" ") {
        return Err(ManifestSyntax::MisplacedContinuation);
    }
    if line.starts_with("\u{FEFF}".as_bytes()) {
        return Err(ManifestSyntax::ByteOrderMark);
    }
    let (name, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
    let value = rest.strip_prefix(b": ").ok_or(ManifestSyntax::MissingSeparator)?;
    let valid = (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    let name = String::from_utf8_lossy(name).into_owned();
    if valid { Ok((name, value)) } else { Err(ManifestSyntax::InvalidName(name)) }
}
