//! The lines of a log, whatever wrote it down.

use std::borrow::Cow;
use std::sync::LazyLock;

use parentage_base::limits::MAX_LOG_LINE_BYTES;
use regex::Regex;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| crate::wording::regex(r"\x1B\[[0-9;?]*[A-Za-z]"));

/// How JSON and syslog write the characters of a trace that they keep on one line.
const ESCAPES: [(&str, &str); 7] = [
    (r"\r", ""),
    (r"\n", "\n"),
    (r"\t", "\t"),
    (r#"\""#, "\""),
    (r"\/", "/"),
    ("#012", "\n"),
    ("#011", "\t"),
];

/// Calls `visit` with the number and the text of each line. A line ends in LF, CRLF or CR.
pub(crate) fn for_each(text: &str, mut visit: impl FnMut(usize, &str)) {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    for (number, line) in (1..).zip(lines) {
        let line = &line[..line.floor_char_boundary(MAX_LOG_LINE_BYTES)];
        let mut line = COLOUR.replace_all(line, "");
        // A trace that is copied from a web page has these for spaces.
        if line.contains('\u{A0}') {
            line = Cow::Owned(line.replace('\u{A0}', " "));
        }
        if line.contains(r"\tat ") || line.contains("#011at ") {
            let unescape = |line: String, (from, to): &(&str, &str)| line.replace(from, to);
            line = Cow::Owned(ESCAPES.iter().fold(line.into_owned(), unescape));
        }
        line.split('\n')
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .for_each(|it| visit(number, it));
    }
}
