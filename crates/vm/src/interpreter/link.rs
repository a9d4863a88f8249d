//! What an instruction does the first time: it resolves its reference, initializes the class if
//! it is one of the four that do (JVMS 5.5), and rewrites itself to a form that does neither.

use parentage_dex::{IndexKind, TypeIndex};
use parentage_link::LinkError;
use parentage_link::resolve::{FieldAccess, Invoke, ensure_instantiable};
use parentage_link::select::select_special;

use super::Op;
use super::code::{Code, Instruction, Origin};
use super::handles::Intrinsic;
use crate::loading::Linker;
use crate::prelude::*;
use crate::resolve::Site;
use crate::{builtin, native, wording};

/// How the interpreter goes on.
pub(super) enum Step {
    /// With the same instruction, now rewritten.
    Again,
    Next,
    Call(Method),
}

/// The instruction at which the top frame stands.
pub(super) struct Linking<'t> {
    thread: &'t Thread,
    method: Method,
    registers: *mut Value,
    instruction: &'t Instruction,
    origin: Origin,
}

impl<'t> Linking<'t> {
    pub(super) fn new(thread: &'t Thread) -> Self {
        let frame = thread.stack.top_frame();
        let (method, (code, place)) = frame.method.zip(frame.place()).expect("it is running code");
        let (instruction, origin) = (&code.instructions[place as usize], code.origin(place));
        Self { thread, method, registers: frame.registers, instruction, origin }
    }

    #[cold]
    pub(super) fn link(&self) -> Result<Step> {
        let (thread, class, symbol) = (self.thread, self.method.class, self.origin.symbol);
        let Instruction { a, b, c, kind, .. } = *self.instruction;
        let named = || class.resolve_class(thread, symbol);
        let offset = |field: Field| Value::from(field.offset as i32);
        match self.instruction.op() {
            Op::LoadConstant => {
                self.rewrite(Op::Const, class.resolve_constant(thread, symbol as u16)?.1)
            }
            Op::LoadString => self.link_dex_constant(IndexKind::String),
            Op::LoadMethodType => self.link_dex_constant(IndexKind::Proto),
            Op::LoadMethodHandle => self.link_dex_constant(IndexKind::MethodHandle),
            Op::LoadClass => self.rewrite(Op::Const, named()?.into()),
            Op::NewNamedArray => self.rewrite(Op::NewArrayLinked, named()?.to_word()),
            Op::FillArray => {
                let dex = class.dex().expect("only dex lowers to this");
                dex.fill_array(thread, self.method, self.origin.pc, self.read(a).object())
                    .map(|()| Step::Next)
            }
            Op::Guard if self.read(a) == Value::NULL => Ok(Step::Next),
            Op::Guard => self.link_guard(),
            Op::GuardThrowable => {
                self.rewrite(Op::CheckCastLinked, jdk::throwable::CLASS.get(thread)?.to_word())
            }
            Op::New => self.link_new(),
            Op::NewArray => self.rewrite(Op::NewArrayLinked, named()?.array(thread)?.to_word()),
            Op::NewPrimitiveArray => {
                let element = Class::primitive(Kind::PRIMITIVES[symbol as usize]);
                self.rewrite(Op::NewArrayLinked, element.array(thread)?.to_word())
            }
            Op::NewMultiArray => {
                let lengths: Vec<_> =
                    (b..b + c).map(|register| self.read(register).int()).collect();
                self.produce(thread.new_multi_array(named()?, &lengths)?.into())
            }
            // Neither resolves its class for `null`.
            Op::CheckCast if self.read(a) == Value::NULL => Ok(Step::Next),
            Op::InstanceOf if self.read(b) == Value::NULL => self.produce(false.into()),
            Op::CheckCast => self.rewrite(Op::CheckCastLinked, named()?.to_word()),
            Op::InstanceOf => self.rewrite(Op::InstanceOfLinked, named()?.to_word()),
            Op::GetField => {
                let op = match kind.bytes() {
                    1 => Op::GetFieldByte,
                    4 => Op::GetField32,
                    8 => Op::GetField64,
                    _ => Op::GetFieldAny,
                };
                self.rewrite(op, offset(self.field(FieldAccess::GetField)?))
            }
            Op::PutField => {
                let field = self.field(FieldAccess::PutField)?;
                let op = match kind.bytes() {
                    _ if field.is_volatile() => Op::PutFieldVolatile,
                    4 => Op::PutField32,
                    8 => Op::PutField64,
                    _ => Op::PutFieldAny,
                };
                self.rewrite(op, offset(field))
            }
            Op::GetStatic => {
                let op = if kind.bytes() == 8 { Op::GetStatic64 } else { Op::GetStaticAny };
                let field = self.static_field(FieldAccess::GetStatic, op)?;
                self.produce(field.get(field.statics))
            }
            Op::PutStatic => {
                let field = self.static_field(FieldAccess::PutStatic, Op::PutStaticAny)?;
                field.set(field.statics, self.read(a));
                Ok(Step::Next)
            }
            Op::InvokeStatic => self.link_static(),
            Op::InvokeSpecial => self.link_special(Invoke::Special),
            Op::InvokeDirect => self.link_special(Invoke::Direct),
            Op::InvokeSuper => self.link_special(Invoke::Super),
            Op::InvokePolymorphic => self.link_dex_polymorphic(),
            Op::InvokeDynamic if class.dex.is_some() => {
                self.rewrite_to_site(Op::CallInvoker, class.link_custom(thread, symbol)?)
            }
            Op::InvokeVirtual => self.link_virtual(),
            Op::InvokeInterface => self.link_through_site(Invoke::Interface),
            Op::InvokeDynamic => self.rewrite_to_site(
                Op::CallInvoker,
                self.method.link_call_site(thread, self.origin.pc, symbol as u16)?,
            ),
            // Another thread has just rewritten it.
            _ => Ok(Step::Again),
        }
    }

    /// What a `CallVirtual` runs on a class that its table does not know yet.
    #[cold]
    pub(super) fn select_virtual(&self, receiver: Class) -> Result<Method> {
        let (owner, method) = self.resolve(Invoke::Virtual)?;
        receiver.select(self.thread, owner, method)
    }

    fn link_new(&self) -> Result<Step> {
        let class = self.method.class.resolve_class(self.thread, self.origin.symbol)?;
        ensure_instantiable(class)
            .map_err(|error| wording::class_error(self.thread, self.method.class, error))?;
        if class.role == crate::class::Role::Mirror {
            throw!(self.thread, IllegalAccessError, "{class}");
        }
        self.initialize(class, Op::NewLinked, class.to_word())?;
        self.produce(self.thread.allocate(class)?.into())
    }

    fn field(&self, access: FieldAccess) -> Result<Field> {
        self.method.resolve_field(self.thread, self.origin.symbol, access)
    }

    fn static_field(&self, access: FieldAccess, linked: Op) -> Result<Field> {
        let field =
            Field::from_word(self.instruction.x()).map_or_else(|| self.field(access), Ok)?;
        self.initialize(field.class, linked, field.to_word()).map(|()| field)
    }

    /// While the initializer is still running, other threads must go on waiting for it. So the
    /// instruction only keeps what it resolved, and comes here again.
    fn initialize(&self, class: Class, linked: Op, resolved: Value) -> Result {
        self.instruction.set_x(resolved);
        class.initialize(self.thread)?;
        if class.lifecycle.is_initialized() {
            self.instruction.rewrite(linked, resolved);
        }
        Ok(())
    }

    fn resolve(&self, invoke: Invoke) -> Result<(Class, Method)> {
        self.method.class.resolve_method(self.thread, self.origin.symbol, invoke)
    }

    fn link_static(&self) -> Result<Step> {
        let (_, method) = self.resolve(Invoke::Static)?;
        if let Some(intrinsic) = Intrinsic::of(method) {
            return self.rewrite_to_intrinsic(intrinsic);
        }
        self.initialize(method.class, Op::CallStatic, method.to_word())?;
        Ok(Step::Call(method))
    }

    fn link_dex_constant(&self, kind: IndexKind) -> Result<Step> {
        self.rewrite(
            Op::Const,
            self.method.class.resolve_dex_constant(self.thread, kind, self.origin.symbol)?,
        )
    }

    fn link_guard(&self) -> Result<Step> {
        let class = self.method.class;
        let name = class.dex().and_then(|dex| dex.file().class_name(TypeIndex(self.origin.symbol)));
        match Linker::new(self.thread, class).load(class.loader, name.unwrap_or(name::OBJECT))? {
            // The verifier lets anything pass for an interface, and calls check for themselves.
            required if required.element().is_interface() && required.component.is_none() => {
                self.rewrite(Op::Nop, Value::NULL)
            }
            required => self.rewrite(Op::CheckCastLinked, required.to_word()),
        }
    }

    fn link_dex_polymorphic(&self) -> Result<Step> {
        let (class, symbol) = (self.method.class, self.origin.symbol);
        let (_, method) = class.resolve_method(self.thread, symbol & 0xFFFF, Invoke::Virtual)?;
        if !method.is_signature_polymorphic() || Intrinsic::of(method).is_some() {
            let method = wording::method(method.class, method.signature());
            throw!(
                self.thread,
                IncompatibleClassChangeError,
                "'{method}' is not signature-polymorphic"
            );
        }
        self.rewrite_to_site(
            Op::CallInvoker,
            class.link_dex_polymorphic(self.thread, symbol, method)?,
        )
    }

    fn link_special(&self, invoke: Invoke) -> Result<Step> {
        let (class, (owner, resolved)) = (self.method.class, self.resolve(invoke)?);
        if invoke == Invoke::Super && !class.is_assignable_to(owner) {
            let (how, error) = (wording::Use::Call(invoke), LinkError::NoSuchMethod { owner });
            return Err(wording::member_error(
                self.thread,
                class,
                owner,
                resolved.signature(),
                how,
                error,
            ));
        }
        let selected = match invoke {
            Invoke::Direct => resolved,
            _ => select_special(class.profile(), class, owner, resolved.to_link())
                .map_err(|error| wording::select_error(self.thread, None, resolved, error))?
                .into(),
        };
        let is_first = selected.is_constructor() && selected.class.superclass.is_none();
        self.rewrite(if is_first { Op::CallObjectInit } else { Op::CallDirect }, selected.to_word())
    }

    fn link_virtual(&self) -> Result<Step> {
        let (_, method) = self.resolve(Invoke::Virtual)?;
        if let Some(intrinsic) = Intrinsic::of(method) {
            self.rewrite_to_intrinsic(intrinsic)
        } else if method.is_signature_polymorphic() && self.method.class.dex.is_none() {
            let site = self.method.class.link_polymorphic(
                self.thread,
                self.origin.symbol as u16,
                method,
            )?;
            self.rewrite_to_site(Op::CallInvoker, site)
        } else if method.class.is_interface() {
            self.link_through_site(Invoke::Virtual)
        } else if method.is_final() {
            self.rewrite(Op::CallDirect, method.to_word())
        } else {
            self.rewrite(Op::CallVirtual, (method.slot as i32).into())
        }
    }

    fn link_through_site(&self, invoke: Invoke) -> Result<Step> {
        let site =
            self.method.class.link_interface_call(self.thread, self.origin.symbol, invoke)?;
        self.rewrite_to_site(Op::CallInterface, site)
    }

    fn rewrite_to_intrinsic(&self, intrinsic: Intrinsic) -> Result<Step> {
        let reference = self.method.class.member_reference(self.origin.symbol as u16);
        let registers = MethodDescriptor(reference.descriptor).parameter_slots();
        self.rewrite(Op::CallIntrinsic, intrinsic.encode(registers))
    }

    fn rewrite_to_site(&self, op: Op, site: &Site) -> Result<Step> {
        self.rewrite(op, std::ptr::from_ref(site).cast_mut().into())
    }

    fn rewrite(&self, op: Op, x: Value) -> Result<Step> {
        self.instruction.rewrite(op, x);
        Ok(Step::Again)
    }

    fn read(&self, register: u16) -> Value {
        // SAFETY: the instruction names only registers of its frame.
        unsafe { *self.registers.add(register.into()) }
    }

    fn produce(&self, result: Value) -> Result<Step> {
        // SAFETY: as for `read`.
        unsafe { *self.registers.add(self.instruction.a.into()) = result };
        Ok(Step::Next)
    }
}

/// Makes a method ready at its first call, and returns where calls start from now on.
#[cold]
pub(super) fn prepare(thread: &Thread, method: Method) -> Result<*const Instruction> {
    method.class.link(thread)?;
    let entry = if let Some(builtin) = builtin::find(method) {
        method.function.store(builtin as *mut (), Release);
        Instruction::BUILTIN.as_ptr()
    } else if method.flags.is_native() {
        native::bind(thread, method)?;
        Instruction::NATIVE.as_ptr()
    } else if method.flags.is_abstract() {
        throw!(
            thread,
            AbstractMethodError,
            "{}",
            wording::quoted_method(method.class, method.signature())
        );
    } else {
        match method.code.get_or_try_init(|| Code::new(method).map(Box::new)) {
            Ok(code) => code.instructions.as_ptr().cast_mut(),
            Err(why) => {
                let method = wording::method(method.class, method.signature());
                throw!(thread, InternalError, "parentage cannot run '{method}': {why}");
            }
        }
    };
    method.entry.store(entry, Release);
    Ok(entry)
}
