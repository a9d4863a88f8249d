//! The lines of a stack trace. Each is searched for, not matched whole, so any prefix may precede it.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::wording::{self, regex};

/// One exception of a chain of causes.
#[derive(Clone, Debug, Default)]
pub struct Thrown {
    /// `java.lang.NoSuchMethodError`.
    pub class: String,
    pub message: String,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frame {
    pub class: String,
    pub method: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?:^|[^\w.$/])((?:[a-z_][\w$]*\.)+[\w$]*(?:Error|Exception|Throwable))(?::\s*|$)")
});

/// The launcher and Maven report an absent class without the name of any exception.
static ABSENCE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?:Could not find or load main class|A required class was missing while executing \S+:) (\S+)",
    )
});

/// HotSpot may put a loader and a module before the class. ART's own log has the result's type
/// there, and the place after the parameters.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"\bat (?:[\w.$\[\]]+ )?(?:[^\s(/]*/){0,2}([^\s(/]+)\.([^\s(.]+) ?\(([^)]*)\)(?: \(([^)]*)\))?",
    )
});

/// What HotSpot keeps of the exception that failed an initializer, from JDK 17 on.
static KEPT: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^Exception ([\w.$]+)(?:: (.*))? \[in thread ""#));

const PLATFORM_PACKAGES: [&str; 6] =
    ["java.", "jdk.", "sun.", "dalvik.", "libcore.", "com.android.internal."];
const LOADING_METHODS: [&str; 4] = ["loadClass", "findClass", "defineClass", "forName"];

impl Thrown {
    /// The exceptions that a line names, outermost first, and whether the first is a cause.
    pub(crate) fn all_in(line: &str) -> Option<(Vec<Self>, bool)> {
        let mut found = Vec::new();
        let mut rest = line;
        while let Some(header) = HEADER.captures(rest) {
            rest = &rest[header.get_match().end()..];
            let message = rest.split("; nested exception is").next().unwrap_or(rest);
            found.push(Self::new(&header[1], message));
            // The message of a loading error may end in the name of an exception's class.
            if wording::is_known(&header[1]) || found.len() == crate::log::CAUSES_KEPT {
                break;
            }
        }
        if found.is_empty() {
            found.push(Self::new("java.lang.ClassNotFoundException", &ABSENCE.captures(line)?[1]));
        }
        Some((found, line.contains("Caused by: ")))
    }

    fn new(class: &str, message: &str) -> Self {
        Self { class: class.to_owned(), message: message.to_owned(), frames: Vec::new() }
    }

    /// The exception that this one only stands for.
    pub(crate) fn kept(&self) -> Option<Self> {
        let kept = KEPT.captures(&self.message)?;
        let message = kept.get(2).map_or("", |it| it.as_str());
        Some(Self { frames: self.frames.clone(), ..Self::new(&kept[1], message) })
    }
}

impl Frame {
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let frame = FRAME.captures(line)?;
        let place = frame.get(4).or(frame.get(3))?.as_str();
        let place = place.rsplit('/').next().unwrap_or(place);
        let (file, line) = place.split_once(':').unwrap_or((place, ""));
        let file = file.contains('.').then(|| file.to_owned());
        Some(Self {
            class: frame[1].to_owned(),
            method: frame[2].to_owned(),
            file,
            line: line.parse().ok(),
        })
    }

    pub(crate) fn is_initializer(&self) -> bool {
        self.method == "<clinit>"
    }

    /// Whether it is the program's own work, and not the loading that the work set off.
    pub(crate) fn is_of_program(&self) -> bool {
        !PLATFORM_PACKAGES.iter().any(|it| self.class.starts_with(it))
            && !LOADING_METHODS.iter().any(|it| self.method.starts_with(it))
            && !self.class.ends_with("ClassLoader")
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.method)?;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            (Some(file), None) => write!(f, " ({file})"),
            (None, _) => Ok(()),
        }
    }
}
