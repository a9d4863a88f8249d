//! A few classes for the verifier to load, all from one loader.
//!
//! ```text
//! q/Base ── p/T, the class under test      lib/Animal ─┬─ lib/Cat      lib/Api ── lib/SubApi
//!                                                      └─ lib/Dog      lib/Gone is absent
//! ```

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use parentage_base::{AccessFlags, Declaration, JdkRelease, name};
use parentage_classfile::assembler::{Body, ClassWriter};
use parentage_classfile::{ClassFile, Opcode, ParseOptions};
use parentage_link::{Class, Hierarchy, ModuleDenial, Profile};

static LIBRARY: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    let options = ParseOptions { trusted: true, ..ParseOptions::new(JdkRelease(17)) };
    let declare =
        |class: &ClassWriter| ClassFile::parse(&class.finish(), options).unwrap().declaration();
    library().iter().map(declare).collect()
});

fn library() -> Vec<ClassWriter> {
    let protected = AccessFlags::PROTECTED | AccessFlags::NATIVE;
    let mut object = ClassWriter::new("java/lang/Object");
    object.no_superclass().method(protected, "clone", "()Ljava/lang/Object;");

    let mut base = ClassWriter::new("q/Base");
    base.field(AccessFlags::PROTECTED, "guarded", "I");
    base.method(protected, "guarded", "()V");
    let constructor = Body::new(1, 1).ops(&[Opcode::AconstNull, Opcode::Athrow]);
    base.method(AccessFlags::PROTECTED, "<init>", "()V").code(constructor);

    let mut sub_api = ClassWriter::new_interface("lib/SubApi");
    sub_api.interface("lib/Api");

    let mut classes = vec![object, base, sub_api];
    let interfaces = ["lib/Api", "java/lang/Cloneable", "java/io/Serializable"];
    classes.extend(interfaces.map(ClassWriter::new_interface));
    classes.extend(["lib/Animal", "java/lang/Throwable", "java/lang/String"].map(ClassWriter::new));
    for (name, superclass) in [
        ("lib/Cat", "lib/Animal"),
        ("lib/Dog", "lib/Animal"),
        ("java/lang/Exception", "java/lang/Throwable"),
    ] {
        classes.push_mut(ClassWriter::new(name)).superclass(superclass);
    }
    classes
}

#[derive(Clone, Copy)]
pub(crate) struct Loaded<'a>(pub(crate) &'a Declaration);

fn lookup<'a>(name: &[u8]) -> Option<Loaded<'a>> {
    LIBRARY.iter().find(|class| class.name() == name).map(Loaded)
}

impl PartialEq for Loaded<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Loaded<'_> {}

impl Hash for Loaded<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Class for Loaded<'_> {
    type Loader = ();

    fn declaration(&self) -> &Declaration {
        self.0
    }

    fn loader(self) {}

    fn superclass(self) -> Option<Self> {
        lookup(self.0.superclass()?)
    }

    fn interfaces(self) -> impl Iterator<Item = Self> {
        self.0.interfaces().filter_map(lookup)
    }

    /// No interface here is more than two steps away.
    fn all_interfaces(self) -> impl Iterator<Item = Self> {
        self.interfaces().flat_map(|direct| direct.interfaces().chain([direct]))
    }
}

pub(crate) struct World<'a> {
    pub(crate) release: u16,
    /// What the loader finds before it looks in the library.
    pub(crate) own: &'a [Declaration],
    pub(crate) requests: Vec<String>,
}

impl<'a> Hierarchy for World<'a> {
    type Class = Loaded<'a>;
    type Failure = ();

    fn profile(&self) -> Profile {
        Profile::hotspot(JdkRelease(self.release))
    }

    fn find_class(&mut self, (): (), name: &[u8]) -> Result<Loaded<'a>, ()> {
        self.requests.push(name::text(name).into_owned());
        let own = self.own.iter().find(|class| class.name() == name);
        own.map(Loaded).or_else(|| lookup(name)).ok_or(())
    }

    fn check_module_access(&self, (): (), _: &[u8], _: Loaded<'a>) -> Result<(), ModuleDenial> {
        Ok(())
    }

    fn is_in_module_of(&self, (): (), _: &[u8], _: Loaded<'a>) -> bool {
        true
    }
}
