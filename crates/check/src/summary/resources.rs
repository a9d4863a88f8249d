//! The JDK's methods that find a resource by its name.

/// A way to ask for the first copy of a resource.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResourceLookup {
    Class,
    Loader,
    Bundle,
}

impl ResourceLookup {
    pub(crate) fn by(class: &[u8], method: &[u8]) -> Option<Self> {
        match (class, method) {
            (b"java/lang/Class", b"getResource" | b"getResourceAsStream") => Some(Self::Class),
            (
                b"java/lang/ClassLoader",
                b"getResource"
                | b"getResourceAsStream"
                | b"getSystemResource"
                | b"getSystemResourceAsStream",
            ) => Some(Self::Loader),
            (b"java/util/ResourceBundle", b"getBundle") => Some(Self::Bundle),
            _ => None,
        }
    }

    /// The path in a jar that a class of `package` asks for with `text`.
    pub(crate) fn resource(self, package: &[u8], text: &[u8]) -> Vec<u8> {
        match (self, text.strip_prefix(b"/")) {
            (Self::Class, Some(absolute)) => absolute.to_vec(),
            (Self::Class, None) if !package.is_empty() => [package, b"/", text].concat(),
            (Self::Class | Self::Loader, _) => text.to_vec(),
            (Self::Bundle, _) => {
                let path = text.iter().map(|&it| if it == b'.' { b'/' } else { it });
                path.chain(*b".properties").collect()
            }
        }
    }
}
