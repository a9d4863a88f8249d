use std::fmt;

/// Why there is no answer: an input cannot be read, or the description does not hold together. Its
/// text names the file and the cause. A class that is at fault is a [`Finding`](crate::Finding).
///
/// ```
/// use parentage::{Loader, Program};
///
/// let error = Program::builder(Loader::new("app").path("absent.jar")).open().unwrap_err();
/// assert!(error.to_string().contains("absent.jar"));
/// ```
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    pub(super) fn of(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
