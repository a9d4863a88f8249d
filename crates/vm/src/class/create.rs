//! Preparation (JVMS 5.4.2): the metadata and the mirror of a new class, an array class (5.3.3)
//! or a primitive type. A class's static fields hold their default values from then on.

use std::ptr::NonNull;
use std::sync::OnceLock;

use parentage_base::{Declaration, DeclarationBuilder};
use parentage_classfile::Opcode;
use parentage_heap::SizeClass;
use parentage_link::load::Supertypes;
use parentage_link::prepare::FieldLayout;

use super::member::{FieldData, MethodData};
use super::{ClassData, OwnedFile, Role, Strength};
use crate::dex::DexClass;
use crate::object::{HEADER_BYTES, HIDDEN_WORD};
use crate::prelude::*;
use crate::resolve::Resolutions;

/// What its definer says of a class, beside its bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub protection_domain: Option<Object>,
    pub is_hidden: bool,
}

pub(crate) enum Origin {
    File(Box<OwnedFile>),
    Dex(Box<DexClass>),
}

/// What is known of a class before it has an address.
struct Plan {
    declaration: Declaration,
    file: Option<OwnedFile>,
    dex: Option<Box<DexClass>>,
    loader: Loader,
    supertypes: Supertypes<Class>,
    traits: Traits,
    kind: Kind,
    component: Option<Class>,
}

/// The size of a `java.lang.Class` without static fields, known before that class is.
static MIRROR_BYTES: OnceLock<u32> = OnceLock::new();
static PRIMITIVES: OnceLock<Vec<Class>> = OnceLock::new();

impl Class {
    /// Loads `Object` and `Class`, whose mirrors need each other, and makes the primitive types.
    pub(crate) fn create_first_classes(thread: &Thread) -> Result {
        let declaration = vm().boot_path.declaration_of(jdk::class::CLASS.name());
        let end = FieldLayout::new(&declaration, HIDDEN_WORD + 8).instance.end;
        MIRROR_BYTES.get_or_init(|| end.next_multiple_of(8));
        let mirrors = jdk::class::CLASS.get(thread)?;
        vm().registry.classes().iter().for_each(|class| class.mirror.set_class(Some(mirrors)));

        let primitive = |kind: Kind| {
            let name = FieldType(&[kind.tag()]).to_string();
            let supertypes =
                Supertypes { superclass: None, interfaces: vec![], all_interfaces: vec![] };
            Plan { kind, ..Plan::synthetic(name.as_bytes(), AccessFlags::PUBLIC, supertypes) }
                .create(thread)
        };
        let primitives = Kind::PRIMITIVES.into_iter().map(primitive).collect::<Result<Vec<_>>>()?;
        primitives.iter().for_each(|&class| Loader::boot().keep(class));
        PRIMITIVES.get_or_init(|| primitives);
        Ok(())
    }

    /// The type of that kind, which must not be `Reference`.
    #[inline]
    pub(crate) fn primitive(kind: Kind) -> Self {
        PRIMITIVES.get().expect("the primitive types come first")[kind as usize]
    }

    /// The new class is rooted, and no loader knows of it yet.
    pub(crate) fn create(
        thread: &Thread,
        loader: Loader,
        origin: Origin,
        declaration: Declaration,
        supertypes: Supertypes<Class>,
        traits: Traits,
    ) -> Result<Self> {
        /// Roughly how much memory a class takes for each of its members.
        const BYTES_FOR_A_MEMBER: usize = 1 << 10;
        let members = 1 + declaration.fields().len() + declaration.methods().len();
        vm().heap.add_pressure(if loader.is_boot() { 0 } else { BYTES_FOR_A_MEMBER * members });
        let (file, dex) = match origin {
            Origin::File(file) => (Some(*file), None),
            Origin::Dex(dex) => (None, Some(dex)),
        };
        let (kind, component) = (Kind::Reference, None);
        Plan { declaration, file, dex, loader, supertypes, traits, kind, component }.create(thread)
    }

    /// The class of the arrays whose components are of this class.
    #[inline]
    pub(crate) fn array(self, thread: &Thread) -> Result<Self> {
        self.array_class.get().map_or_else(|| self.create_array(thread), |&array| Ok(array))
    }

    fn create_array(self, thread: &Thread) -> Result<Self> {
        let interfaces =
            vec![jdk::cloneable::CLASS.get(thread)?, jdk::serializable::CLASS.get(thread)?];
        let superclass = Some(jdk::object::CLASS.get(thread)?);
        let supertypes = Supertypes { superclass, all_interfaces: interfaces.clone(), interfaces };
        let name = [b"[", &self.descriptor()[..]].concat();
        let plan = Plan::synthetic(&name, self.flags() & AccessFlags::PUBLIC, supertypes);
        let traits = Traits { is_hidden: false, ..self.traits };
        let array =
            Plan { loader: self.loader, traits, component: Some(self), ..plan }.create(thread)?;
        Ok(*self.array_class.get_or_init(|| array))
    }

    /// Frees the metadata of a class.
    ///
    /// # Safety
    /// Its mirror must be dead, so that nothing uses the class again.
    pub(crate) unsafe fn unload(self) {
        // SAFETY: `Plan::create` leaked this box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl Plan {
    fn synthetic(name: &[u8], access: AccessFlags, supertypes: Supertypes<Class>) -> Self {
        let flags = access | AccessFlags::FINAL | AccessFlags::ABSTRACT;
        Self {
            declaration: DeclarationBuilder::new(name, flags, 0).finish(),
            file: None,
            dex: None,
            loader: Loader::boot(),
            supertypes,
            traits: Traits::default(),
            kind: Kind::Reference,
            component: None,
        }
    }

    fn create(self, thread: &Thread) -> Result<Class> {
        let inherited_end = match self.supertypes.superclass {
            _ if jdk::has_hidden_word(self.loader, self.declaration.name()) => HIDDEN_WORD + 8,
            Some(superclass) => superclass.instance_bytes,
            None => HEADER_BYTES,
        };
        let layout = FieldLayout::new(&self.declaration, inherited_end);
        let statics = *MIRROR_BYTES.get().expect("`create_first_classes` runs first");
        let mirrors = Loader::boot().lookup(jdk::class::CLASS.name());
        let mirror = thread.allocate_cell(mirrors, (statics + layout.statics.end) as usize)?;

        let place = Box::leak(Box::<ClassData>::new_uninit());
        let class = super::Class(NonNull::from(&mut *place).cast());
        let data = self.into_data(class, mirror, &layout, statics);
        // SAFETY: this is the box above, and nothing has read through `class` yet.
        unsafe { class.0.write(data) };
        mirror.set_hidden_word(class.to_word());
        vm().registry.add_class(class);
        if mirrors.is_some() {
            jdk::fill_in_mirror(class);
        }
        Ok(class)
    }

    fn into_data(
        self,
        class: Class,
        mirror: Object,
        layout: &FieldLayout,
        statics: u32,
    ) -> ClassData {
        let (role, has_finalizer) = (self.role(), self.has_finalizer());
        let Self { declaration, file, dex, loader, supertypes, traits, kind, component } = self;
        let Supertypes { superclass, interfaces, all_interfaces } = supertypes;

        let field = |(index, member): (u32, parentage_base::Member<'_>)| FieldData {
            class,
            index,
            offset: layout.offsets[index as usize]
                + if member.flags.is_static() { statics } else { 0 },
            kind: Kind::of(FieldType(member.signature.descriptor)),
            flags: member.flags,
            statics: mirror,
        };
        let first_slot = superclass.map_or(0, |it| it.method_count);
        let method = |(index, member)| MethodData::new(class, index, first_slot + index, member);
        let method_count = first_slot + declaration.methods().len() as u32;
        let mut slots = method_count;
        let place_methods = |interface: Class| {
            let first = slots;
            slots += interface.methods.len() as u32;
            (interface, first)
        };
        let all_interfaces = all_interfaces.into_iter().map(place_methods).collect();
        let has_instances = component.is_some() || !declaration.flags().is_abstract();

        let inherited = superclass.iter().flat_map(|it| it.data().references.iter().copied());
        let referent = matches!(role, Role::Reference(_)).then(|| jdk::reference::REFERENT.field());
        let referent = referent.flatten().map(|field| field.offset);
        let references = inherited.chain(layout.instance.references.clone().step_by(8));
        let superclasses = superclass.iter().flat_map(|it| it.data().superclasses.iter().copied());
        let own = &layout.statics.references;
        ClassData {
            fields: (0..).zip(declaration.fields()).map(field).collect(),
            methods: (0..).zip(declaration.methods()).map(method).collect(),
            selected: (0..if has_instances { slots } else { 0 })
                .map(|_| Default::default())
                .collect(),
            superclasses: superclasses.chain([class]).collect(),
            references: references.filter(|&offset| Some(offset) != referent).collect(),
            static_references: statics + own.start..statics + own.end,
            instance_bytes: layout.instance.end,
            size_class: SizeClass::of(layout.instance.end as usize),
            element_kind: component.map_or(Kind::Void, |it| it.kind),
            resolutions: Resolutions::new(file.as_ref().map_or(0, |it| it.get().pool().len())),
            lifecycle: super::Lifecycle::new(file.is_some() || dex.is_some()),
            interfaces: interfaces.into(),
            array_class: OnceLock::new(),
            nest_host: OnceLock::new(),
            signers: Default::default(),
            declaration,
            file,
            dex,
            loader,
            mirror,
            traits,
            role,
            superclass,
            all_interfaces,
            method_count,
            has_finalizer,
            kind,
            component,
        }
    }

    fn role(&self) -> Role {
        let roles = [
            (&jdk::class::CLASS, Role::Mirror),
            (&jdk::class_loader::CLASS, Role::Loader),
            (&jdk::soft_reference::CLASS, Role::Reference(Strength::Soft)),
            (&jdk::weak_reference::CLASS, Role::Reference(Strength::Weak)),
            (&jdk::final_reference::CLASS, Role::Reference(Strength::Final)),
            (&jdk::phantom_reference::CLASS, Role::Reference(Strength::Phantom)),
        ];
        match roles.iter().find(|(class, _)| class.is_named(self.loader, self.declaration.name())) {
            Some(&(_, role)) => role,
            None if self.component.is_some_and(|it| !it.is_primitive()) => Role::ObjectArray,
            None => self.supertypes.superclass.map_or(Role::Plain, |it| it.role),
        }
    }

    /// A `finalize` that only returns is as good as none.
    fn has_finalizer(&self) -> bool {
        let own = self.declaration.lookup_method(Signature::new(b"finalize", b"()V"));
        let code = |index: u32| self.file.as_ref()?.get().methods()[index as usize].code;
        match own {
            Some(index) => code(index).is_none_or(|code| code.bytes != [Opcode::Return as u8]),
            None => self.supertypes.superclass.is_some_and(|it| it.has_finalizer),
        }
    }
}
