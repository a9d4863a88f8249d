//! Files in the format of `java.util.Properties`, as far as lists of names and paths need it.

/// The keys and values, in order. Of the escapes, only a continued line is understood.
pub fn properties(text: &str) -> Vec<(String, String)> {
    let text = text.replace("\r\n", "\n");
    let mut lines = text.split(['\n', '\r']).map(str::trim);
    let mut pairs = Vec::new();
    while let Some(first) = lines.find(|it| !it.is_empty() && !it.starts_with(['#', '!'])) {
        let mut line = first.to_owned();
        while line.ends_with('\\') {
            line.pop();
            line.push_str(lines.next().unwrap_or_default());
        }
        let (key, rest) = line.split_at(line.find(['=', ':', ' ', '\t']).unwrap_or(line.len()));
        let rest = rest.trim_start();
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest);
        pairs.push((key.to_owned(), value.trim().to_owned()));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::properties;

    #[test]
    fn lines_continue_and_comments_are_skipped() {
        let pairs = properties("# a=b\r\n\r\nk = one,\\\r\n   two \r\nbare\nc:d\\");
        let pairs: Vec<_> = pairs.iter().map(|(key, value)| (&**key, &**value)).collect();
        assert_eq!(pairs, [("k", "one,two"), ("bare", ""), ("c", "d")]);
    }
}
