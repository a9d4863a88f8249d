//! Makes the executable pass for `libjvm.so`. The JDK's libraries then bind to it, and the dynamic
//! linker never looks for HotSpot.

use std::path::PathBuf;
use std::{env, fs, io};

/// The JDK's libraries ask for their symbols in this version.
const EXPORTS: &str = "SUNWprivate_1.1 { global: JVM_*; JNI_*; jio_*; local: *; };";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let target =
        ["OS", "ARCH"].map(|it| env::var(format!("CARGO_CFG_TARGET_{it}")).unwrap_or_default());
    if target == ["linux", "x86_64"] {
        let script = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("libjvm.map");
        fs::write(&script, EXPORTS)?;
        println!("cargo::rustc-link-arg-bins=-Wl,-soname,libjvm.so");
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic");
        println!("cargo::rustc-link-arg-bins=-Wl,--version-script={}", script.display());
    }
    Ok(())
}
