//! Writes class files, for tests.
