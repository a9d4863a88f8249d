//! The types that instructions name through the constant pool, and the static constraints on those
//! operands (JVMS 4.9.1). Each entry is decoded once, when first used.

use parentage_base::descriptor::{FieldType, MethodDescriptor};
use parentage_base::limits::MAX_VERIFIER_SLOTS;
use parentage_base::{Signature, name};
use parentage_classfile::{Code, Constant, ConstantPool, Instruction, MemberKind, Opcode, Tag};

use super::Strategy;
use super::context::{Context, Outcome};
use super::rejection::{Fault, Flaw};
use super::types::{MAX_DIMENSIONS, Type};
use crate::{Class, Field, Hierarchy};

/// The class-file version from which `ldc` takes a class.
const CLASS_LITERAL_VERSION: u16 = 49;
/// The class-file version from which interfaces have static and default methods.
const INTERFACE_CODE_VERSION: u16 = 52;

#[derive(Debug, Default)]
pub(super) struct Constants {
    entries: Vec<Decoded>,
    parameters: Vec<Type>,
}

#[derive(Clone, Copy, Debug)]
enum Decoded {
    Pending,
    Class(Type),
    FieldDescriptor(Type),
    MethodDescriptor(Prototype),
    Member(Member),
}

/// The types of a method descriptor.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Prototype {
    start: u32,
    end: u32,
    pub(super) result: Type,
}

impl Prototype {
    pub(super) fn arity(self) -> usize {
        (self.end - self.start) as usize
    }
}

/// A field or method that an instruction names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) owner: Type,
    pub(super) kind: MemberKind,
    pub(super) descriptor: u16,
    pub(super) is_constructor: bool,
    /// Whether the name starts with `<`.
    is_internal: bool,
    index: u16,
}

impl Constants {
    pub(super) fn reset(&mut self, pool: &ConstantPool<'_>) {
        self.entries.clear();
        self.entries.resize(pool.len(), Decoded::Pending);
        self.parameters.clear();
    }

    #[inline]
    pub(super) fn parameters(&self, prototype: Prototype) -> &[Type] {
        &self.parameters[prototype.start as usize..prototype.end as usize]
    }

    #[inline]
    fn get(&self, index: u16) -> Option<&Decoded> {
        self.entries.get(usize::from(index))
    }

    fn set(&mut self, index: u16, decoded: Decoded) {
        self.entries[usize::from(index)] = decoded;
    }
}

/// The operand of an instruction that is known to name a constant.
#[inline(always)]
fn pool_index(instruction: &Instruction<'_>) -> u16 {
    match *instruction.bytes() {
        [_, high, low, ..] => u16::from_be_bytes([high, low]),
        [_, index] => index.into(),
        _ => 0,
    }
}

#[cold]
fn bad_constant(instruction: &Instruction<'_>) -> Fault {
    Fault::Constant(instruction.opcode, pool_index(instruction))
}

impl<'a, H: Hierarchy> Context<'a, H> {
    /// The type of a `Class` constant; `None` if `index` holds none.
    #[inline]
    pub(super) fn class_at(&mut self, index: u16) -> Outcome<Option<Type>, H> {
        if let Some(&Decoded::Class(class)) = self.constants.get(index) {
            return Ok(Some(class));
        }
        let Some(name) = self.file.pool().class_name(index) else { return Ok(None) };
        let class = self.decode_class(name)?;
        self.constants.set(index, Decoded::Class(class));
        Ok(Some(class))
    }

    #[inline]
    pub(super) fn field_type_at(&mut self, index: u16) -> Outcome<Type, H> {
        if let Some(&Decoded::FieldDescriptor(field)) = self.constants.get(index) {
            return Ok(field);
        }
        let descriptor = self.file.pool().utf8(index).ok_or(Fault::Descriptor)?;
        let field = self.decode_declared(FieldType(descriptor))?;
        self.constants.set(index, Decoded::FieldDescriptor(field));
        Ok(field)
    }

    #[inline]
    pub(super) fn prototype_at(&mut self, index: u16) -> Outcome<Prototype, H> {
        if let Some(&Decoded::MethodDescriptor(prototype)) = self.constants.get(index) {
            return Ok(prototype);
        }
        let descriptor = self.file.pool().utf8(index).ok_or(Fault::Descriptor)?;
        let prototype = self.decode_prototype(descriptor)?;
        self.constants.set(index, Decoded::MethodDescriptor(prototype));
        Ok(prototype)
    }

    /// The class that `checkcast` or the like names.
    #[inline]
    pub(super) fn class_operand(&mut self, instruction: &Instruction<'_>) -> Outcome<Type, H> {
        Ok(self.class_at(pool_index(instruction))?.ok_or_else(|| bad_constant(instruction))?)
    }

    /// The class of the object or array that an instruction creates.
    pub(super) fn created_type(&mut self, instruction: &Instruction<'_>) -> Outcome<Type, H> {
        let bad_operands = Fault::Operands(instruction.opcode);
        let last_byte = instruction.bytes().last().copied().unwrap_or(0);
        if instruction.opcode == Opcode::Newarray {
            // JVMS table 6.5.newarray-A numbers them from 4.
            let element = b"ZCFDBSIJ".get(usize::from(last_byte.wrapping_sub(4)));
            return self.decode(FieldType(&[b'[', *element.ok_or(bad_operands)?]));
        }
        let class = self.class_operand(instruction)?;
        match instruction.opcode {
            Opcode::Anewarray => {
                let is_limited = self.strategy == Strategy::Inference
                    || self.profile.limits_anewarray_dimensions();
                if is_limited && class.dimensions() >= MAX_DIMENSIONS {
                    return Err(Fault::TooManyDimensions.into());
                }
                Ok(class.array())
            }
            Opcode::Multianewarray if (1..=class.dimensions()).contains(&last_byte.into()) => {
                Ok(class)
            }
            Opcode::New if !class.is_array() => Ok(class),
            _ => Err(bad_operands.into()),
        }
    }

    /// The class that the `new` at `pc` names.
    pub(super) fn class_created_at(&mut self, code: &Code<'_>, pc: u32) -> Outcome<Type, H> {
        let creation = code.instruction_at(pc).map_err(|bad| Fault::Instruction(bad.cause))?;
        self.class_operand(&creation)
    }

    /// The type that one of the `ldc` instructions pushes.
    pub(super) fn constant_operand(&mut self, instruction: &Instruction<'_>) -> Outcome<Type, H> {
        let (pool, index) = (self.file.pool(), pool_index(instruction));
        let constant = match pool.tag(index) {
            Some(Tag::Integer) => Type::INT,
            Some(Tag::Float) => Type::FLOAT,
            Some(Tag::Long) => Type::LONG,
            Some(Tag::Double) => Type::DOUBLE,
            Some(Tag::String) => Type::STRING,
            Some(Tag::Class) if self.file.major_version() >= CLASS_LITERAL_VERSION => {
                self.decode_class(name::CLASS)?
            }
            Some(Tag::MethodType) => self.decode_class(name::METHOD_TYPE)?,
            Some(Tag::MethodHandle) => self.decode_class(name::METHOD_HANDLE)?,
            _ => match pool.get(index) {
                Some(Constant::Dynamic(dynamic)) => {
                    self.decode_declared(FieldType(dynamic.descriptor))?
                }
                _ => return Err(bad_constant(instruction).into()),
            },
        };
        if constant.second_half().is_some() != (instruction.opcode == Opcode::Ldc2W) {
            return Err(bad_constant(instruction).into());
        }
        Ok(constant)
    }

    #[inline(always)]
    pub(super) fn field_operand(&mut self, instruction: &Instruction<'_>) -> Outcome<Member, H> {
        let field = self.member_at(pool_index(instruction))?;
        let field = field.filter(|member| member.kind == MemberKind::Field);
        Ok(field.ok_or_else(|| bad_constant(instruction))?)
    }

    /// The descriptor of the field that an instruction names, without a look at its class.
    pub(super) fn field_descriptor_operand(
        &self,
        instruction: &Instruction<'_>,
    ) -> Outcome<u16, H> {
        let field = self.file.pool().member_ref(pool_index(instruction));
        let field = field.filter(|reference| reference.kind == MemberKind::Field);
        Ok(field.ok_or_else(|| bad_constant(instruction))?.descriptor_index)
    }

    /// The method that any `invoke` but `invokedynamic` names.
    #[inline(always)]
    pub(super) fn method_operand(&mut self, instruction: &Instruction<'_>) -> Outcome<Member, H> {
        let opcode = instruction.opcode;
        let has_interface_code = self.file.major_version() >= INTERFACE_CODE_VERSION;
        let method = self.member_at(pool_index(instruction))?.filter(|member| match member.kind {
            MemberKind::Field => false,
            MemberKind::Method => opcode != Opcode::Invokeinterface,
            MemberKind::InterfaceMethod => {
                opcode == Opcode::Invokeinterface
                    || has_interface_code && opcode != Opcode::Invokevirtual
            }
        });
        let method = method.ok_or_else(|| bad_constant(instruction))?;
        if method.is_internal && !(method.is_constructor && opcode == Opcode::Invokespecial) {
            return Err(Fault::InternalMethod.into());
        }
        if opcode == Opcode::Invokeinterface {
            let slots = 1 + self.parameter_slots(method.descriptor)?;
            if !matches!(*instruction.bytes(), [.., count, 0] if usize::from(count) == slots) {
                return Err(Fault::Operands(opcode).into());
            }
        }
        Ok(method)
    }

    /// Inference must not meet the names in a descriptor until the call is reached.
    fn parameter_slots(&mut self, descriptor: u16) -> Outcome<usize, H> {
        if self.strategy == Strategy::Inference {
            let descriptor = self.file.pool().utf8(descriptor).unwrap_or_default();
            self.spend(descriptor.len())?;
            return Ok(MethodDescriptor(descriptor).parameter_slots());
        }
        let prototype = self.prototype_at(descriptor)?;
        let parameters = self.constants.parameters(prototype);
        Ok(parameters.iter().map(|parameter| parameter.slots().count()).sum())
    }

    /// The type of the call site that an `invokedynamic` names.
    pub(super) fn call_site_operand(
        &mut self,
        instruction: &Instruction<'_>,
    ) -> Outcome<Prototype, H> {
        let index = pool_index(instruction);
        let Some(Constant::InvokeDynamic(site)) = self.file.pool().get(index) else {
            return Err(bad_constant(instruction).into());
        };
        if !instruction.bytes().ends_with(&[0, 0]) {
            return Err(Fault::Operands(instruction.opcode).into());
        }
        if site.name.starts_with(b"<") {
            return Err(Fault::InternalMethod.into());
        }
        if let Some(&Decoded::MethodDescriptor(prototype)) = self.constants.get(index) {
            return Ok(prototype);
        }
        let prototype = self.decode_prototype(site.descriptor)?;
        self.constants.set(index, Decoded::MethodDescriptor(prototype));
        Ok(prototype)
    }

    /// What to look for in `owner` and its superclasses. Counts the cost of that search.
    pub(super) fn signature_to_seek(
        &mut self,
        member: Member,
        owner: H::Class,
    ) -> Result<Signature<'a>, Flaw> {
        let reference = self.file.pool().member_ref(member.index);
        let (name, descriptor) = reference.map(|it| (it.name, it.descriptor)).unwrap_or_default();
        self.spend(name.len() + descriptor.len() + owner.ancestry().count())?;
        Ok(Signature::new(name, descriptor))
    }

    pub(super) fn owner_name(&self, member: Member) -> &'a [u8] {
        self.file.pool().member_ref(member.index).map_or(&[], |reference| reference.class)
    }

    /// Whether `field` names this class, and this class itself declares it.
    pub(super) fn is_own_field(&mut self, field: Member) -> Result<bool, Flaw> {
        let signature = self.signature_to_seek(field, self.class)?;
        Ok(field.owner == self.this && Field::declared_in(self.class, signature).is_some())
    }

    /// Whether this is `Object.clone` on an array, where it is public (JLS 10.7).
    pub(super) fn is_array_clone(&self, method: Member, receiver: Type) -> bool {
        receiver.is_array()
            && method.owner == Type::OBJECT
            && method.kind != MemberKind::Field
            && self.file.pool().member_ref(method.index).is_some_and(|it| it.name == b"clone")
    }

    #[inline(always)]
    fn member_at(&mut self, index: u16) -> Outcome<Option<Member>, H> {
        match self.constants.get(index) {
            Some(&Decoded::Member(member)) => Ok(Some(member)),
            _ => self.decode_member(index),
        }
    }

    fn decode_member(&mut self, index: u16) -> Outcome<Option<Member>, H> {
        let Some(reference) = self.file.pool().member_ref(index) else { return Ok(None) };
        let Some(owner) = self.class_at(reference.class_index)? else { return Ok(None) };
        let member = Member {
            owner,
            kind: reference.kind,
            descriptor: reference.descriptor_index,
            is_constructor: reference.name == name::INIT,
            is_internal: reference.name.starts_with(b"<"),
            index,
        };
        self.constants.set(index, Decoded::Member(member));
        Ok(Some(member))
    }

    fn decode_prototype(&mut self, descriptor: &[u8]) -> Outcome<Prototype, H> {
        self.spend(descriptor.len())?;
        if self.constants.parameters.len() > MAX_VERIFIER_SLOTS {
            return Err(Fault::TooManySlots.into());
        }
        let start = self.constants.parameters.len() as u32;
        let mut parameters = MethodDescriptor(descriptor).parameters();
        for parameter in parameters.by_ref() {
            let parameter = self.decode_declared(parameter)?;
            self.constants.parameters.push(parameter);
        }
        let result = self.decode_declared(parameters.result())?;
        Ok(Prototype { start, end: self.constants.parameters.len() as u32, result })
    }

    fn decode_class(&mut self, class: &[u8]) -> Outcome<Type, H> {
        if name::is_array(class) {
            self.decode(FieldType(class))
        } else {
            self.find_name(class).map(Type::class)
        }
    }

    /// The type of a field, a parameter or a result, as the operand stack holds it.
    #[inline]
    fn decode_declared(&mut self, declared: FieldType<'_>) -> Outcome<Type, H> {
        if self.profile.checks_names_in_descriptors()
            && self.strategy == Strategy::Checking
            && declared.0[declared.dimensions()..].iter().any(|byte| b".[".contains(byte))
        {
            return Err(Fault::Descriptor.into());
        }
        self.decode(declared).map(Type::widened)
    }

    #[inline]
    fn decode(&mut self, descriptor: FieldType<'_>) -> Outcome<Type, H> {
        let dimensions = descriptor.dimensions();
        let element = match &descriptor.0[dimensions..] {
            [b'L', class @ .., b';'] => Type::class(self.find_name(class)?),
            b"Z" if self.strategy == Strategy::Inference
                && self.profile.infers_boolean_arrays_as_byte_arrays() =>
            {
                Type::BYTE
            }
            b"Z" => Type::BOOLEAN,
            b"B" => Type::BYTE,
            b"C" => Type::CHAR,
            b"S" => Type::SHORT,
            b"I" => Type::INT,
            b"J" => Type::LONG,
            b"F" => Type::FLOAT,
            b"D" => Type::DOUBLE,
            b"V" => Type::VOID,
            _ => return Err(Fault::Descriptor.into()),
        };
        if dimensions > MAX_DIMENSIONS as usize {
            return Err(Fault::TooManyDimensions.into());
        }
        Ok(element.with_dimensions(dimensions as u32))
    }
}
