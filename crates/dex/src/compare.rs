//! Compares classes and values across dex files, where the same index names different things.

use parentage_base::limits::MAX_COMPARISON_STEPS;

use crate::{
    BadInstruction, CallSiteIndex, ClassDef, CodeItem, DexFile, EncodedMethod, EncodedValue,
    FieldIndex, HandleMember, IndexKind, Instruction, MethodHandleIndex, MethodIndex, Opcode,
    ProtoIndex, StringIndex, TypeIndex,
};

impl ClassDef<'_> {
    /// Whether the two have the same name, flags, supertypes, members, static values and code.
    /// Debug information and annotations do not count.
    pub fn has_same_definition(self, other: ClassDef<'_>) -> bool {
        let files = Files(self.dex(), other.dex());
        let steps = &mut Steps(MAX_COMPARISON_STEPS);
        self.name() == other.name()
            && self.flags() == other.flags()
            && self.superclass() == other.superclass()
            && self.interfaces().eq(other.interfaces())
            && all_pairs(self.fields(), other.fields(), |a, b| {
                a.flags == b.flags && files.same_field(a.index, b.index)
            })
            && self.static_values().eq(other.static_values())
            && all_pairs(self.methods(), other.methods(), |a, b| files.same_definition(a, b, steps))
    }
}

impl PartialEq for EncodedValue<'_> {
    fn eq(&self, other: &Self) -> bool {
        use EncodedValue::*;
        match (self, other) {
            (Boolean(a), Boolean(b)) => a == b,
            (Byte(a), Byte(b)) => a == b,
            (Short(a), Short(b)) => a == b,
            (Char(a), Char(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            (Long(a), Long(b)) => a == b,
            (Float(a), Float(b)) => a.to_bits() == b.to_bits(),
            (Double(a), Double(b)) => a.to_bits() == b.to_bits(),
            (Null, Null) => true,
            (String(a), String(b)) | (Type(a), Type(b)) => a == b,
            (MethodType(a), MethodType(b)) => a == b,
            (&MethodHandle(x, a), &MethodHandle(y, b)) => Files(x, y).same_handle(a, b),
            (&Field(x, a), &Field(y, b)) | (&Enum(x, a), &Enum(y, b)) => {
                Files(x, y).same_field(a, b)
            }
            (&Method(x, a), &Method(y, b)) => Files(x, y).same_method(a, b),
            (Array(a), Array(b)) => a.clone().eq(b.clone()),
            (Annotation(a), Annotation(b)) => {
                a.descriptor == b.descriptor && a.elements().eq(b.elements())
            }
            _ => false,
        }
    }
}

impl Eq for EncodedValue<'_> {}

/// In each method, `a` is from the first file and `b` from the second.
#[derive(Clone, Copy)]
struct Files<'a>(&'a DexFile, &'a DexFile);

impl Files<'_> {
    fn same_definition(
        self,
        a: EncodedMethod<'_>,
        b: EncodedMethod<'_>,
        steps: &mut Steps,
    ) -> bool {
        a.flags == b.flags
            && a.is_declared_synchronized == b.is_declared_synchronized
            && self.same_method(a.index, b.index)
            && all_pairs(a.code, b.code, |a, b| self.same_code(a, b, steps))
    }

    /// In a file with many strings a `const-string` may need its longer form, which moves all that
    /// follows. So places in the code are compared by how many instructions come before them.
    fn same_code(self, a: CodeItem<'_>, b: CodeItem<'_>, steps: &mut Steps) -> bool {
        if (a.registers, a.ins, a.outs) != (b.registers, b.ins, b.outs)
            || !steps.take(a.len().max(b.len()))
        {
            return false;
        }
        let (Ok(x), Ok(y)) = (operations(a), operations(b)) else { return a.bytes() == b.bytes() };
        let place = |code: &[Instruction<'_>], pc| code.partition_point(|it| it.pc < pc);
        let mut same_place = |a, b| steps.take(1) && place(&x, a) == place(&y, b);
        all_pairs(&x, &y, |&a, &b| {
            self.same_operation(a, b) && all_pairs(a.targets(), b.targets(), &mut same_place)
        }) && all_pairs(a.tries(), b.tries(), |a, b| {
            same_place(a.start, b.start)
                && same_place(a.end, b.end)
                && all_pairs(a.handlers(), b.handlers(), |a, b| {
                    same_place(a.target, b.target)
                        && all_pairs(a.catch_type, b.catch_type, |a, b| self.same_type(a, b))
                })
        })
    }

    /// Compares all but where they jump to.
    fn same_operation(self, a: Instruction<'_>, b: Instruction<'_>) -> bool {
        let operands = |it: Instruction<'_>| (it.a(), it.b(), it.c(), it.literal());
        shortest_form(a.opcode) == shortest_form(b.opcode)
            && operands(a) == operands(b)
            && a.arguments().eq(b.arguments())
            && all_pairs(a.index(), b.index(), |x, y| self.same_index(a.opcode, x, y))
            && all_pairs(a.proto_index(), b.proto_index(), |a, b| self.same_proto(a, b))
            && all_pairs(a.switch_payload(), b.switch_payload(), |a, b| a.keys().eq(b.keys()))
            && a.array_payload() == b.array_payload()
    }

    fn same_index(self, opcode: Opcode, a: u32, b: u32) -> bool {
        match opcode.index_kind() {
            IndexKind::String => self.0.string(StringIndex(a)) == self.1.string(StringIndex(b)),
            IndexKind::Type => self.same_type(TypeIndex(a), TypeIndex(b)),
            IndexKind::Proto => self.same_proto(ProtoIndex(a), ProtoIndex(b)),
            IndexKind::Field => self.same_field(FieldIndex(a), FieldIndex(b)),
            IndexKind::Method | IndexKind::MethodAndProto => {
                self.same_method(MethodIndex(a), MethodIndex(b))
            }
            IndexKind::MethodHandle => self.same_handle(MethodHandleIndex(a), MethodHandleIndex(b)),
            IndexKind::CallSite => all_pairs(
                self.0.call_site_values(CallSiteIndex(a)),
                self.1.call_site_values(CallSiteIndex(b)),
                Iterator::eq,
            ),
            IndexKind::None | IndexKind::FieldOffset | IndexKind::VtableOffset => a == b,
        }
    }

    fn same_type(self, a: TypeIndex, b: TypeIndex) -> bool {
        self.0.type_descriptor(a) == self.1.type_descriptor(b)
    }

    fn same_proto(self, a: ProtoIndex, b: ProtoIndex) -> bool {
        self.0.proto(a) == self.1.proto(b)
    }

    fn same_field(self, a: FieldIndex, b: FieldIndex) -> bool {
        all_pairs(self.0.field(a), self.1.field(b), |a, b| {
            (a.name, a.descriptor) == (b.name, b.descriptor) && self.same_type(a.class, b.class)
        })
    }

    fn same_method(self, a: MethodIndex, b: MethodIndex) -> bool {
        all_pairs(self.0.method(a), self.1.method(b), |a, b| {
            (a.name, a.descriptor) == (b.name, b.descriptor) && self.same_type(a.class, b.class)
        })
    }

    fn same_handle(self, a: MethodHandleIndex, b: MethodHandleIndex) -> bool {
        all_pairs(self.0.method_handle(a), self.1.method_handle(b), |a, b| {
            a.kind == b.kind
                && match (a.member, b.member) {
                    (HandleMember::Field(a), HandleMember::Field(b)) => self.same_field(a, b),
                    (HandleMember::Method(a), HandleMember::Method(b)) => self.same_method(a, b),
                    _ => false,
                }
        })
    }
}

/// The instructions, without payloads and the padding before them.
fn operations(code: CodeItem<'_>) -> Result<Vec<Instruction<'_>>, BadInstruction> {
    code.instructions().filter(|it| !it.is_ok_and(|it| it.opcode == Opcode::Nop)).collect()
}

fn shortest_form(opcode: Opcode) -> Opcode {
    match opcode {
        Opcode::ConstStringJumbo => Opcode::ConstString,
        Opcode::Goto16 | Opcode::Goto32 => Opcode::Goto,
        _ => opcode,
    }
}

/// The work that is left. Code, tables and handlers can be shared, so a file's size is no bound.
struct Steps(u32);

impl Steps {
    fn take(&mut self, count: u32) -> bool {
        self.0 = self.0.saturating_sub(count);
        self.0 > 0
    }
}

/// Whether the two are equally long, and the same item by item.
fn all_pairs<A, B>(
    a: impl IntoIterator<Item = A>,
    b: impl IntoIterator<Item = B>,
    mut same: impl FnMut(A, B) -> bool,
) -> bool {
    let mut b = b.into_iter();
    a.into_iter().all(|a| b.next().is_some_and(|b| same(a, b))) && b.next().is_none()
}
