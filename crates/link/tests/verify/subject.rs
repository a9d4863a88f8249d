//! Writes the class under test, and verifies it.

use parentage_base::{AccessFlags, JdkRelease};
use parentage_classfile::assembler::{Body, ClassWriter, table, words};
use parentage_classfile::{ClassFile, ParseOptions};
use parentage_link::verify::{Verifier, VerifyCause, VerifyFailure};

use crate::world::{Loaded, World};

/// A version that only inference verifies, and one that only type checking does.
pub(crate) const OLD: u16 = 49;
pub(crate) const NEW: u16 = 52;
pub(crate) const BOTH: [u16; 2] = [OLD, NEW];

/// `p/T`, which extends `q/Base`, implements `lib/SubApi` and has a field `own`.
pub(crate) struct Subject {
    pub(crate) class: ClassWriter,
    /// Classes of its own loader, which hide the library's.
    pub(crate) neighbours: Vec<ClassWriter>,
}

/// One instance method, with room for 4 operands and 6 locals.
pub(crate) fn method(
    version: u16,
    descriptor: &str,
    code: impl FnOnce(&ClassWriter, Body) -> Body,
) -> Subject {
    Subject::new(version).with("run", descriptor, code)
}

pub(crate) fn constructor(version: u16, code: impl FnOnce(&ClassWriter, Body) -> Body) -> Subject {
    Subject::new(version).with("<init>", "()V", code)
}

impl Subject {
    pub(crate) fn new(version: u16) -> Self {
        let mut class = ClassWriter::new("p/T");
        class.version(version).superclass("q/Base").interface("lib/SubApi");
        class.field(AccessFlags::PUBLIC, "own", "Ljava/lang/Object;");
        Self { class, neighbours: Vec::new() }
    }

    pub(crate) fn with(
        mut self,
        name: &str,
        descriptor: &str,
        code: impl FnOnce(&ClassWriter, Body) -> Body,
    ) -> Self {
        let body = code(&self.class, Body::new(4, 6));
        self.class.method(AccessFlags::PUBLIC, name, descriptor).code(body);
        self
    }

    pub(crate) fn verify(&self) -> Verdict {
        self.verify_on(17)
    }

    pub(crate) fn verify_on(&self, release: u16) -> Verdict {
        let files: Vec<_> =
            [&self.class].into_iter().chain(&self.neighbours).map(ClassWriter::finish).collect();
        verify(&mut Verifier::default(), &files, release).expect("the parser accepts the class")
    }
}

/// Verifies the first of `files`; `None` if one cannot be parsed.
pub(crate) fn verify(verifier: &mut Verifier, files: &[Vec<u8>], release: u16) -> Option<Verdict> {
    let parse = |bytes| ClassFile::parse(bytes, ParseOptions::new(JdkRelease(release))).ok();
    let files: Vec<_> = files.iter().map(|bytes| parse(bytes)).collect::<Option<_>>()?;
    let own: Vec<_> = files.iter().map(ClassFile::declaration).collect();
    let mut world = World { release, own: &own, requests: Vec::new() };
    let failure = verifier.verify_class(&mut world, Loaded(&own[0]), &files[0]).err();
    let assumptions = verifier.assumptions().map(|it| {
        let (class, interface) = (it.class.escape_ascii(), it.interface.escape_ascii());
        format!("{}@{}: {class} as {interface}", it.method, it.pc)
    });
    Some(Verdict { failure, loaded: world.requests, assumptions: assumptions.collect() })
}

#[derive(Debug, PartialEq)]
pub(crate) struct Verdict {
    pub(crate) failure: Option<Box<VerifyFailure<()>>>,
    pub(crate) loaded: Vec<String>,
    pub(crate) assumptions: Vec<String>,
}

impl Verdict {
    /// `ok`, `absent lib/Gone`, or `VerifyError: …`.
    pub(crate) fn summary(&self) -> String {
        match self.failure.as_ref().map(|failure| &failure.cause) {
            None => "ok".to_owned(),
            Some(VerifyCause::Unloadable { class, .. }) => format!("absent {class}"),
            Some(VerifyCause::Rejected(it)) => format!("{}: {it}", it.throws().simple_name()),
        }
    }

    /// Asserts how the summary starts.
    #[track_caller]
    pub(crate) fn is(self, expected: &str) -> Self {
        let summary = self.summary();
        assert!(summary.starts_with(expected), "expected {expected:?}, found {summary:?}");
        self
    }

    /// Asserts what was asked of the loader and in which order, apart from `Object`.
    #[track_caller]
    pub(crate) fn loads(self, expected: &[&str]) {
        let loaded: Vec<_> =
            self.loaded.iter().filter(|name| *name != "java/lang/Object").collect();
        assert_eq!(loaded, expected);
    }
}

/// Items of a stack map frame.
pub(crate) const TOP: &[u8] = &[0];
pub(crate) const INT: &[u8] = &[1];
pub(crate) const LONG: &[u8] = &[4];
pub(crate) const UNINITIALIZED_THIS: &[u8] = &[6];

pub(crate) fn object(class: &ClassWriter, name: &str) -> Vec<u8> {
    [vec![7], words(&[class.class(name)])].concat()
}

pub(crate) fn full_frame(delta: u16, locals: &[&[u8]], stack: &[&[u8]]) -> Vec<u8> {
    [vec![255], words(&[delta]), table(locals), table(stack)].concat()
}

pub(crate) trait Frames {
    fn frames(self, frames: &[&[u8]]) -> Self;
}

impl Frames for Body {
    fn frames(self, frames: &[&[u8]]) -> Self {
        self.attribute("StackMapTable", table(frames))
    }
}
