//! Shared libraries, and finding a native method in those of its class's loader.

use std::ffi::{CStr, CString, c_void};
use std::fmt::Write;
use std::os::unix::ffi::OsStringExt;

use parentage_program::Jdk;

use crate::prelude::*;
use crate::wording;

/// A handle from `dlopen`. The JDK decides when a library is closed, so this does not.
#[derive(Clone, Copy)]
pub(crate) struct Library(pub *mut c_void);

// SAFETY: the dynamic linker's handles are good on any thread.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

impl Library {
    /// The error is the dynamic linker's message.
    pub(crate) fn open(path: &CStr) -> Result<Self, String> {
        // SAFETY: the program has asked for this library, and so for its initializers to run.
        unsafe {
            match libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) {
                handle if handle.is_null() => {
                    Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into())
                }
                handle => Ok(Self(handle)),
            }
        }
    }

    pub(crate) fn of_jdk(jdk: &Jdk, file: &str) -> Result<Self, String> {
        let path = jdk.native_lib().join(file).into_os_string().into_vec();
        Self::open(&CString::new(path).unwrap_or_default())
    }

    pub(crate) fn symbol(self, name: &CStr) -> *mut c_void {
        // SAFETY: the library is open.
        unsafe { libc::dlsym(self.0, name.as_ptr()) }
    }
}

/// The C function of a native method (JVMS 5.6).
#[inline]
pub(crate) fn bind(thread: &Thread, method: Method) -> Result<*mut ()> {
    match method.function.load(Acquire) {
        unbound if unbound.is_null() => search(thread, method),
        function => Ok(function),
    }
}

#[cold]
fn search(thread: &Thread, method: Method) -> Result<*mut ()> {
    let (class, signature) = (method.class, method.signature());
    let short = format!("Java_{}_{}", mangle(class.name()), mangle(signature.name));
    let parameters: Vec<u8> =
        method.descriptor().parameters().flat_map(|it| it.0).copied().collect();
    let names = [short.clone(), format!("{short}__{}", mangle(&parameters))];

    let in_libjava =
        |name: &String| Some(vm().libjava.symbol(&CString::new(&**name).ok()?).cast::<()>());
    let mut found = names
        .iter()
        .filter(|_| class.loader.is_boot())
        .filter_map(in_libjava)
        .find(|it| !it.is_null());
    for name in &names {
        if found.is_none() {
            found = Some(jdk::find_native(thread, method, name)?).filter(|it| !it.is_null());
        }
    }
    let Some(function) = found else {
        throw!(thread, UnsatisfiedLinkError, "{}", wording::quoted_method(class, signature));
    };
    method.function.store(function, Release);
    Ok(function)
}

/// A name as part of a C identifier, by the JNI specification's "Resolving Native Method Names".
fn mangle(text: &[u8]) -> String {
    let mut mangled = String::new();
    for unit in name::text(text).encode_utf16() {
        let _ = match u8::try_from(unit) {
            Ok(b'/') => mangled.write_str("_"),
            Ok(b'_') => mangled.write_str("_1"),
            Ok(b';') => mangled.write_str("_2"),
            Ok(b'[') => mangled.write_str("_3"),
            Ok(byte) if byte.is_ascii_alphanumeric() => mangled.write_char(byte.into()),
            _ => write!(mangled, "_0{unit:04x}"),
        };
    }
    mangled
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_what_an_identifier_cannot_hold() {
        assert_eq!(super::mangle("[La/B_c$é;".as_bytes()), "_3La_B_1c_00024_000e9_2");
    }
}
