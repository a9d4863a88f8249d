//! A Java virtual machine that runs the installed JDK's class library and native libraries. The
//! executable stands in for `libjvm.so`, so this crate is tested through it.
//!
//! # What keeps a pointer valid
//!
//! Objects never move, so an `Object` is a plain address, and so is a `Class`. One rule keeps them
//! alive: whatever gives the runtime an object also *roots* it in the thread, until the builtin,
//! JNI function or instruction that is running ends. The few accessors that do not take the
//! thread do not root, and their results must not be held across anything that does take it.
//! A class lives as long as its mirror, its instances, its loader or a loader that has found it.
//! `PARENTAGE_GC_STRESS=N` collects at every Nth allocation, to find breaches of this rule.
//!
//! The types of values are those that the verifier has proved, or that a native method declares.
//! Native code and `Unsafe` are trusted, as in any JVM.
//!
//! No Rust lock is held across a call that may run Java or collect.
//!
//! Internal to `parentage`: nothing here is a stable interface.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod backtrace;
mod builtin;
mod class;
mod dex;
mod exception;
mod interpreter;
mod jdk;
mod jni;
mod jvm;
mod launcher;
mod loading;
mod machine;
mod memory;
mod native;
mod object;
mod observe;
mod resolve;
mod thread;
mod value;
mod wording;

pub use launcher::{StartError, launch};
pub use observe::{Definition, Exception, Explainer, Incident, LiveLoader, Place, Twin};

/// What nearly every module needs.
mod prelude {
    pub(crate) use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

    pub(crate) use parentage_base::descriptor::{FieldType, MethodDescriptor};
    pub(crate) use parentage_base::{AccessFlags, Name, Signature, name};
    pub(crate) use parentage_ir::Kind;
    pub(crate) use parentage_link::Class as _;

    pub(crate) use crate::class::{Class, Field, Method};
    pub(crate) use crate::exception::{Result, Thrown, throw};
    pub(crate) use crate::jdk;
    pub(crate) use crate::loading::Loader;
    pub(crate) use crate::machine::vm;
    pub(crate) use crate::object::{Array, Object, Str};
    pub(crate) use crate::thread::Thread;
    pub(crate) use crate::value::{Value, values};
}
