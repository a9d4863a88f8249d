//! Records where each reference that resolves leads: the [`Target`]s that `reach` follows.

use parentage_base::{Signature, name};
use parentage_link::resolve::{
    Dependency, FieldAccess, Invoke, ResolvedClass, ensure_instantiable,
};
use parentage_link::select::select_special;
use parentage_link::{Class as _, Hierarchy as _};

use super::loaders::{is_finding_loader, makes_loader};
use super::questions::{asks_for_extension, is_followed, is_question};
use super::recorder::{ClassUse, Recorder, Role};
use super::{MemberRef, Problem, Resolved, ResourceLookup, Target};
use crate::groovy;
use crate::levels::is_backported;
use crate::world::{Class, Field, LinkError, Method};

impl<'w> Recorder<'_, 'w> {
    /// The JDK's own code is taken to work, so uses of it lead nowhere.
    #[inline]
    fn add_if_user(&mut self, class: Class<'w>, target: Target) {
        if !class.is_platform() {
            self.add(target);
        }
    }

    #[inline]
    pub(super) fn add(&mut self, target: Target) {
        self.scratch.targets.push(target);
    }

    pub(super) fn use_class(
        &mut self,
        resolved: ResolvedClass<Class<'w>>,
        usage: ClassUse,
    ) -> Result<(), LinkError<'w>> {
        let Some(class) = resolved.element() else { return Ok(()) };
        let world = self.linker.world;
        if world.uses_api_history()
            && (usage == ClassUse::Instantiate || !world.has_api_stub(class))
        {
            self.date_class(class);
        }
        if usage == ClassUse::Instantiate {
            ensure_instantiable(class)?;
            self.add_if_user(class, Target::Instantiate(class.id()));
            if is_finding_loader(class) {
                self.add(Target::MakesLoader);
            }
            return Ok(());
        }
        let target = if usage == ClassUse::Literal { Target::Literal } else { Target::Load };
        self.add_if_user(class, target(class.id()));
        if usage == ClassUse::Literal && self.services.is_service(class.name()) {
            self.add(Target::Service(class.id()));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn use_member(
        &mut self,
        member: MemberRef<'_>,
        resolved: Result<Resolved<'w>, LinkError<'w>>,
    ) {
        // Any number of references may share one long name.
        self.class.account().spend((member.name.len() + member.descriptor.len()) / 8);
        let world = self.linker.world;
        if world.is_android_library() && is_backported(member.class, member.name) {
            return;
        }
        if world.uses_api_history()
            && let Ok(resolved) = resolved
        {
            self.date_member(member, resolved);
        }
        match resolved {
            Ok(Resolved::Field(..)) if member.is_api_level() => self.role = Role::AsksPlatform,
            Ok(Resolved::Field(access, field)) => {
                self.keep_constraints(field.class, || Some(member.into()));
                self.use_field(field, access);
            }
            Ok(Resolved::Method(invoke, owner, method)) => {
                self.keep_constraints(method.class, || Some(member.into()));
                self.call(invoke, owner, method);
            }
            Err(error) => self.fail(error, Some(member.into()), std::convert::identity),
        }
    }

    fn use_field(&mut self, field: Field<'w>, access: FieldAccess) {
        if field.class.is_platform() {
            return;
        }
        if field.class != self.class && access.is_static() {
            self.add(Target::Initialize(field.class.id()));
        }
        let descriptor = field.signature().descriptor;
        if !is_followed(access.is_static(), descriptor) {
            return;
        }
        if access.is_write() {
            if !field.flags().is_final() {
                self.add(Target::Write(field.into()));
            }
        } else if access.is_static() || matches!(descriptor, b"Z" | b"Ljava/lang/Class;") {
            self.add(Target::Read(field.into()));
        }
    }

    fn call(&mut self, invoke: Invoke, owner: ResolvedClass<Class<'w>>, resolved: Method<'w>) {
        let ResolvedClass::Class(owner) = owner else { return };
        let (is_platform, flags) = (resolved.class.is_platform(), resolved.flags());
        if is_platform {
            self.role = role_of(resolved);
            self.seeks_resources |=
                ResourceLookup::by(resolved.class.name(), resolved.signature().name).is_some();
            self.call_jdk_loader(resolved);
            if makes_loader(resolved) {
                self.add(Target::MakesLoader);
            }
        } else if flags.is_static()
            && groovy::leads_to_call_sites(resolved.class.name(), resolved.signature().name)
        {
            self.role = Role::AsksPlatform;
        }
        let callee = match invoke {
            Invoke::Static | Invoke::Direct => resolved,
            Invoke::Special | Invoke::Super => {
                match select_special(self.linker.world.profile, self.class, owner, resolved) {
                    Ok(selected) => selected,
                    Err(_) if self.linker.world.may_implement_unseen(owner, resolved) => return,
                    Err(error) => {
                        return self.add_fault(Problem::Unselected { resolved, error }, None);
                    }
                }
            }
            _ if flags.is_private() || flags.is_final() => resolved,
            // A concrete method of a JDK class can always be selected, and what overrides it
            // counts as called once its class has an instance.
            _ if is_platform && !resolved.class.is_interface() && !flags.is_abstract() => return,
            _ => {
                return self.add(Target::Dispatch { owner: owner.id(), resolved: resolved.into() });
            }
        };
        self.add_if_user(callee.class, Target::Call(callee.into()));
    }

    fn call_jdk_loader(&mut self, method: Method<'w>) {
        for service in self.services.loaded_by(method) {
            if let Ok(service) = self.linker.find_class(self.class.loader(), service) {
                self.add(Target::JdkService(service.id()));
            }
        }
    }

    /// Records the first abstract method of an interface that a lambda leaves without a body.
    pub(super) fn lambda(&mut self, interface: &[u8], implements: impl Fn(Signature<'_>) -> bool) {
        let world = self.linker.world;
        let Ok(interface) = self.linker.find_class(self.class.loader(), interface) else { return };
        if !interface.is_interface() {
            return;
        }
        let methods =
            [interface].into_iter().chain(interface.all_interfaces()).flat_map(Class::methods);
        let of_object = |it: &Method<'w>| {
            interface
                .superclass()
                .is_some_and(|object| Method::declared_in(object, it.signature()).is_some())
        };
        let mut open = methods
            .filter(|it| it.flags().is_abstract() && !implements(it.signature()) && !of_object(it));
        if let Some(method) = open.find(|&it| world.select(interface, interface, it).is_err()) {
            self.add_fault(Problem::IncompleteLambda { interface, method }, None);
        }
    }

    /// A method handle counts as called where it is made, and a call site as making its `result`.
    pub(super) fn depend_on(&mut self, dependency: Dependency<Class<'w>>, result: Option<&[u8]>) {
        if let Dependency::Class(class) = dependency {
            self.date_class(class);
        }
        match dependency {
            Dependency::Class(class) if class.is_interface() && result == Some(class.name()) => {
                self.add_if_user(class, Target::Instantiate(class.id()));
            }
            Dependency::Class(class) => self.add_if_user(class, Target::Load(class.id())),
            Dependency::Field(field) if field.flags().is_static() => {
                self.add_if_user(field.class, Target::Initialize(field.class.id()));
            }
            Dependency::Field(_) => {}
            Dependency::Method { invoke, owner, method } => {
                if method.signature().name == name::INIT {
                    self.add_if_user(method.class, Target::Instantiate(method.class.id()));
                }
                if !method.class.is_platform() {
                    self.keep_constraints(method.class, || None);
                }
                self.call(invoke, owner, method);
            }
        }
    }

    pub(super) fn string(&mut self, text: &[u8]) {
        if text.iter().any(|byte| matches!(byte, b' ' | b'/')) {
            return;
        }
        let internal = &mut self.scratch.internal_name;
        internal.clear();
        internal.extend(text.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }));
        let catalog = self.linker.world.catalog;
        let named = catalog.find(self.class.loader(), internal);
        if named.is_none() && name::looks_like_class_name(text) {
            self.absent_names.push(internal[..].into());
        }
        if let Some(id) = named
            && id != self.class.id()
            && !catalog.entry(id).is_platform()
        {
            self.add(Target::Name(id));
        }
    }
}

fn role_of(method: Method<'_>) -> Role {
    match (method.class.name(), method.signature().name) {
        (b"java/util/ServiceLoader", b"load" | b"loadInstalled") => Role::LoadsServices,
        (b"java/util/Iterator", b"next" | b"hasNext") => Role::Iterates,
        (class, method) if is_question(class, method) || asks_for_extension(class, method) => {
            Role::AsksPlatform
        }
        _ => Role::Plain,
    }
}
