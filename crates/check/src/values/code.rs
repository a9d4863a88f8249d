//! A method's typed code, with its symbolic references resolved.

use parentage_base::{Throwable, Throwables, name};
use parentage_classfile::{ClassFile, Constant, DynamicRef, MemberKind, ReferenceKind};
use parentage_dex::{ClassDef, DexFile, FieldIndex, MethodIndex, StringIndex, TypeIndex};
use parentage_ir::{self as ir, ArrayClass, Function, Loadable, Op, Symbol, Trust};
use parentage_link::resolve::{FieldAccess, Invoke, ResolvedClass, resolve_class, resolve_owner};
use parentage_link::select::select_special;

use crate::groovy;
use crate::linkage::Linkage;
use crate::summary::{MemberRef, Reference as DexReference, Resolved, Usage};
use crate::world::{Class, ClassId, Code, LinkError, Linker, MemberId};

/// A longer string is a message or data, and only counts as an object.
const MAX_TEXT_BYTES: usize = 200;
const MAX_PHRASE_BYTES: usize = 32;

/// In `function`, each symbol is an index into `references`.
pub(super) struct MethodCode {
    pub function: Function,
    references: Vec<Reference>,
    texts: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Reference {
    /// One of which nothing is known or needed.
    Other,
    Fails(Throwable),
    Class(ClassId),
    /// A handler's class, and those of the errors of linking that it catches.
    Catches(Option<ClassId>, Throwables),
    /// The class of an array whose elements are followed.
    ArrayOfConstants,
    ArrayOfInts,
    Field(MemberId),
    /// Android's `SDK_INT`, or its `SDK_INT_FULL`.
    ApiLevel {
        is_full: bool,
    },
    /// A method that the call runs whatever its receiver is.
    Method(MemberId),
    VirtualMethod {
        owner: ClassId,
        resolved: MemberId,
    },
    Text(Span),
    /// A string that is not worth keeping.
    LongText,
    Lambda(MemberId),
    /// A string concatenation, with U+0001 for each argument.
    Concatenation(Span),
    CallByName(Span),
}

/// A part of [`MethodCode::texts`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Span(u32, u32);

impl MethodCode {
    #[inline]
    pub(super) fn reference(&self, symbol: Symbol) -> Reference {
        self.references[symbol as usize]
    }

    pub(super) fn text(&self, Span(start, end): Span) -> &str {
        &self.texts[start as usize..end as usize]
    }

    /// Its string constants, in the order of the code.
    pub(super) fn strings(&self) -> impl Iterator<Item = Option<&str>> {
        self.references.iter().filter_map(|it| match *it {
            Reference::Text(span) => Some(Some(self.text(span))),
            Reference::LongText => Some(None),
            _ => None,
        })
    }

    pub(super) fn footprint(&self) -> usize {
        size_of::<Self>()
            + size_of::<ir::Instruction>() * self.function.instructions.capacity()
            + size_of_val(&*self.references)
            + self.texts.len()
    }
}

/// Lowers one method.
pub(super) struct Lowering<'a, 'w> {
    linkage: &'a Linkage<'w>,
    linker: &'a mut Linker<'w>,
    class: Class<'w>,
    code: &'a Code<'w>,
    references: Vec<Reference>,
    texts: String,
}

impl<'a, 'w> Lowering<'a, 'w> {
    pub(super) fn new(
        linkage: &'a Linkage<'w>,
        linker: &'a mut Linker<'w>,
        class: Class<'w>,
        code: &'a Code<'w>,
    ) -> Self {
        Self { linkage, linker, class, code, references: Vec::new(), texts: String::new() }
    }

    /// `None` if the method has no code, or code that cannot be lowered.
    pub(super) fn lower(mut self, method: u32) -> Option<MethodCode> {
        let mut function = match self.code {
            Code::File(parsed) => {
                ir::lower(parsed.file(), parsed.file().methods().get(method as usize)?)
            }
            Code::Dex(class) => ir::lower_dex(*class, class.method(method)?, Trust::Proven),
        }
        .ok()?;
        for instruction in &mut function.instructions {
            self.resolve(&mut instruction.op);
        }
        for class in function.handlers.iter_mut().filter_map(|it| it.catches.as_mut()) {
            let errors = self.class_name(*class).map_or(Throwables::NONE, Throwables::caught_by);
            let resolved = match self.class(*class) {
                Reference::Class(class) => Some(class),
                _ => None,
            };
            self.replace(class, Reference::Catches(resolved, errors));
        }
        Some(MethodCode { function, references: self.references, texts: self.texts })
    }

    fn resolve(&mut self, op: &mut Op) {
        let (reference, symbol) = match op {
            Op::Load { what, symbol, .. } => (self.constant(*what, *symbol), symbol),
            Op::New { class, .. } => (self.initializing(*class), class),
            Op::InstanceOf { class, .. }
            | Op::CheckCast { class, .. }
            | Op::NewMultiArray { class, .. } => (self.class(*class), class),
            Op::NewArray { class: ArrayClass::OfElement(class), .. } => {
                (self.array(*class, b""), class)
            }
            Op::NewArray { class: ArrayClass::Named(class), .. } => {
                (self.array(*class, b"["), class)
            }
            Op::GetField { field, .. } => (self.field(*field, FieldAccess::GetField), field),
            Op::PutField { field, .. } => (self.field(*field, FieldAccess::PutField), field),
            Op::GetStatic { field, .. } => (self.field(*field, FieldAccess::GetStatic), field),
            Op::PutStatic { field, .. } => (self.field(*field, FieldAccess::PutStatic), field),
            Op::Call(call) => (self.callee(call.invoke, call.symbol), &mut call.symbol),
            _ => return,
        };
        self.replace(symbol, reference);
    }

    fn replace(&mut self, symbol: &mut Symbol, reference: Reference) {
        *symbol = self.references.len() as Symbol;
        self.references.push(reference);
    }

    fn keep_text(&mut self, text: &[u8], make: fn(Span) -> Reference) -> Reference {
        let limit = if text.contains(&b' ') { MAX_PHRASE_BYTES } else { MAX_TEXT_BYTES };
        match std::str::from_utf8(text) {
            // In ASCII, Java's and Rust's indices into a string agree.
            Ok(text) if text.len() <= limit && text.is_ascii() => {
                let start = self.texts.len() as u32;
                self.texts.push_str(text);
                make(Span(start, self.texts.len() as u32))
            }
            _ => Reference::LongText,
        }
    }

    fn constant(&mut self, what: Loadable, symbol: Symbol) -> Reference {
        let text = match (self.code, what) {
            (Code::File(parsed), _) => match parsed.file().pool().get(symbol as u16) {
                Some(Constant::Class(_)) => return self.class(symbol),
                Some(Constant::String(text)) => Some(text),
                _ => None,
            },
            (Code::Dex(_), Loadable::Class) => return self.class(symbol),
            (Code::Dex(class), Loadable::String) => class.dex().string(StringIndex(symbol)),
            _ => None,
        };
        text.map_or(Reference::Other, |text| self.keep_text(text, Reference::Text))
    }

    fn class_name(&self, symbol: Symbol) -> Option<&'a [u8]> {
        match self.code {
            Code::File(parsed) => parsed.file().pool().class_name(symbol as u16),
            Code::Dex(class) => class.dex().class_name(TypeIndex(symbol)),
        }
    }

    fn class(&mut self, symbol: Symbol) -> Reference {
        let Some(name) = self.class_name(symbol) else { return Reference::Other };
        match resolve_class(self.linker, self.class, name) {
            Ok(ResolvedClass::Class(class)) => Reference::Class(class.id()),
            Ok(ResolvedClass::Array(_)) => Reference::Other,
            Err(error) => self.failure(&error),
        }
    }

    /// `prefix` is what the symbol has before the name of the elements.
    fn array(&mut self, symbol: Symbol, prefix: &[u8]) -> Reference {
        match self.class_name(symbol).and_then(|it| it.strip_prefix(prefix)) {
            Some(name::STRING | name::CLASS | b"Ljava/lang/String;" | b"Ljava/lang/Class;") => {
                Reference::ArrayOfConstants
            }
            Some(b"I") if !prefix.is_empty() => Reference::ArrayOfInts,
            _ => self.class(symbol),
        }
    }

    /// A class that an instruction initializes must also link.
    fn initializing(&mut self, symbol: Symbol) -> Reference {
        match self.class(symbol) {
            linked @ Reference::Class(class) => self.unless_unlinkable(class, linked),
            other => other,
        }
    }

    fn unless_unlinkable(&self, class: ClassId, reference: Reference) -> Reference {
        match self.linkage.culprit(class) {
            Some(culprit) => Reference::Fails(self.linkage.throws(culprit)),
            None => reference,
        }
    }

    fn failure(&self, error: &LinkError<'w>) -> Reference {
        let world = self.linker.world;
        if world.is_guess(error) {
            return Reference::Other;
        }
        Reference::Fails(world.link_error_throws(error))
    }

    fn field(&mut self, symbol: Symbol, access: FieldAccess) -> Reference {
        self.member(symbol, Usage::Field(access))
    }

    fn callee(&mut self, invoke: ir::Invoke, symbol: Symbol) -> Reference {
        let invoke = match (invoke, self.code) {
            (ir::Invoke::Virtual, _) => Invoke::Virtual,
            (ir::Invoke::Interface, _) => Invoke::Interface,
            (ir::Invoke::Static, _) => Invoke::Static,
            (ir::Invoke::Special, _) => Invoke::Special,
            (ir::Invoke::Direct, _) => Invoke::Direct,
            (ir::Invoke::Super, _) => Invoke::Super,
            (ir::Invoke::Dynamic, Code::File(parsed)) => {
                let Some(Constant::InvokeDynamic(site)) = parsed.file().pool().get(symbol as u16)
                else {
                    return Reference::Other;
                };
                return self.call_site(parsed.file(), site).unwrap_or(Reference::Other);
            }
            (ir::Invoke::Dynamic | ir::Invoke::Polymorphic, _) => return Reference::Other,
        };
        self.member(symbol, Usage::Method { invoke, names_interface: false })
    }

    fn call_site(&mut self, file: &ClassFile<'_>, site: DynamicRef<'_>) -> Option<Reference> {
        let (pool, bootstrap) = (file.pool(), file.bootstrap_method(site.bootstrap)?);
        let Constant::MethodHandle { reference, .. } = pool.get(bootstrap.handle)? else {
            return None;
        };
        let first_text = bootstrap.arguments().next().and_then(|it| pool.string(it));
        match pool.member_ref(reference)?.class {
            b"java/lang/invoke/LambdaMetafactory" => {
                let Constant::MethodHandle { kind, reference } =
                    pool.get(bootstrap.arguments().nth(1)?)?
                else {
                    return None;
                };
                let invoke = match kind {
                    ReferenceKind::InvokeStatic => Invoke::Static,
                    ReferenceKind::InvokeVirtual => Invoke::Virtual,
                    ReferenceKind::InvokeInterface => Invoke::Interface,
                    _ => Invoke::Special,
                };
                let usage = Usage::Method { invoke, names_interface: false };
                Some(match self.member(reference.into(), usage) {
                    Reference::Method(body) | Reference::VirtualMethod { resolved: body, .. } => {
                        Reference::Lambda(body)
                    }
                    other => other,
                })
            }
            b"java/lang/invoke/StringConcatFactory" => {
                Some(self.keep_text(first_text?, Reference::Concatenation))
            }
            factory if groovy::is_call_site_factory(factory) => {
                let called = groovy::called_name(site.name, first_text?)?;
                Some(self.keep_text(called, Reference::CallByName))
            }
            _ => None,
        }
    }

    fn member(&mut self, symbol: Symbol, usage: Usage) -> Reference {
        let member = match self.code {
            Code::File(parsed) => member_of_file(parsed.file(), symbol, usage),
            Code::Dex(class) => member_of_dex(ClassDef::dex(*class), symbol, usage),
        };
        member.map_or(Reference::Other, |it| self.resolve_member(it))
    }

    fn resolve_member(&mut self, member: MemberRef<'_>) -> Reference {
        if member.is_api_level() && self.linker.world.is_android() {
            return Reference::ApiLevel { is_full: member.name != b"SDK_INT" };
        }
        let resolved = resolve_owner(self.linker, self.class, member.class)
            .and_then(|owner| member.resolve(self.linker, self.class, owner));
        self.linker.constraints.clear();
        match resolved {
            Ok(Resolved::Field(access, field)) if access.is_static() => {
                self.unless_unlinkable(field.class.id(), Reference::Field(field.into()))
            }
            Ok(Resolved::Field(_, field)) => Reference::Field(field.into()),
            Ok(Resolved::Method(_, ResolvedClass::Array(_), method)) => {
                Reference::Method(method.into())
            }
            Ok(Resolved::Method(invoke, ResolvedClass::Class(owner), method)) => match invoke {
                Invoke::Static => {
                    self.unless_unlinkable(method.class.id(), Reference::Method(method.into()))
                }
                Invoke::Special | Invoke::Super => {
                    select_special(self.linker.world.profile, self.class, owner, method)
                        .map_or(Reference::Other, |it| Reference::Method(it.into()))
                }
                _ if !method.is_virtual() || method.flags().is_final() => {
                    Reference::Method(method.into())
                }
                _ => Reference::VirtualMethod { owner: owner.id(), resolved: method.into() },
            },
            Err(error) => self.failure(&error),
        }
    }
}

fn member_of_file<'f>(file: &ClassFile<'f>, symbol: Symbol, usage: Usage) -> Option<MemberRef<'f>> {
    let member = file.pool().member_ref(symbol as u16)?;
    let usage = match usage {
        Usage::Method { invoke, .. } => {
            Usage::Method { invoke, names_interface: member.kind == MemberKind::InterfaceMethod }
        }
        field => field,
    };
    Some(MemberRef { class: member.class, name: member.name, descriptor: member.descriptor, usage })
}

fn member_of_dex(dex: &DexFile, symbol: Symbol, usage: Usage) -> Option<MemberRef<'_>> {
    match usage {
        Usage::Field(access) => DexReference::Field(access, FieldIndex(symbol)).member(dex),
        Usage::Method { invoke, .. } => {
            DexReference::Method(invoke, MethodIndex(symbol)).member(dex)
        }
    }
}
