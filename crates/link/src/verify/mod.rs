//! Verification (JVMS 4.10).
