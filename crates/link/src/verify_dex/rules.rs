//! What the verifier asks of each opcode. Opcodes that differ only in their format share a rule.

use parentage_dex::{Format, Opcode};

use super::reg_type::RegType;
use super::types::Root;

const BOOLEAN: RegType = RegType::BOOLEAN;
const INT: RegType = RegType::INT;
const LONG: RegType = RegType::LONG;
const FLOAT: RegType = RegType::FLOAT;
const DOUBLE: RegType = RegType::DOUBLE;

/// What a `move` or a `return` is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Category {
    Narrow,
    Wide,
    Reference,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Call {
    Virtual,
    Super,
    Direct,
    Static,
    Interface,
    Polymorphic,
}

/// How an instruction uses a field or an array's element.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) is_put: bool,
    /// `INT` also stands for `float`, `LONG` for `double`, and `OBJECT` for any reference.
    pub(super) value: RegType,
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Nop,
    Move(Category),
    MoveResult(Category),
    MoveException,
    ReturnVoid,
    Return(Category),
    Const,
    ConstWide,
    ConstObject(Root),
    ConstClass,
    MonitorEnter,
    MonitorExit,
    CheckCast,
    InstanceOf,
    ArrayLength,
    NewInstance,
    NewArray,
    FilledNewArray,
    FillArrayData,
    Throw,
    Goto,
    Switch,
    IfEqual,
    IfOrdered,
    IfZero,
    IfSign,
    Element(Access),
    InstanceField(Access),
    StaticField(Access),
    Invoke(Call),
    InvokeCustom,
    /// The result, then the operand. Also for an operation with a literal.
    Unary(RegType, RegType),
    /// The result, then the operands.
    Binary(RegType, RegType, RegType),
    /// `and`, `or` and `xor` on `int`s, which keep `boolean`s `boolean`.
    Bitwise,
    /// Only ART itself may write these.
    Quickened,
    Unused,
}

/// The rule, and how many registers the operands A, B and C each stand for.
#[inline]
pub(super) fn rule_of(opcode: Opcode) -> &'static (Rule, [u8; 3]) {
    static RULES: [(Rule, [u8; 3]); 256] = {
        let mut rules = [(Rule::Unused, [0; 3]); 256];
        let mut byte = 0;
        while byte < rules.len() {
            let opcode = Opcode::from_byte(byte as u8);
            rules[byte] = (rule(opcode), widths(opcode, rule(opcode)));
            byte += 1;
        }
        rules
    };
    &RULES[opcode as usize]
}

const fn rule(opcode: Opcode) -> Rule {
    use Category::*;
    use Opcode::*;
    use Rule::{Binary, Unary};
    match opcode {
        Nop => Rule::Nop,
        Move | MoveFrom16 | Move16 => Rule::Move(Narrow),
        MoveWide | MoveWideFrom16 | MoveWide16 => Rule::Move(Wide),
        MoveObject | MoveObjectFrom16 | MoveObject16 => Rule::Move(Reference),
        MoveResult => Rule::MoveResult(Narrow),
        MoveResultWide => Rule::MoveResult(Wide),
        MoveResultObject => Rule::MoveResult(Reference),
        MoveException => Rule::MoveException,
        ReturnVoid | ReturnVoidNoBarrier => Rule::ReturnVoid,
        Return => Rule::Return(Narrow),
        ReturnWide => Rule::Return(Wide),
        ReturnObject => Rule::Return(Reference),
        Const4 | Const16 | Const | ConstHigh16 => Rule::Const,
        ConstWide16 | ConstWide32 | ConstWide | ConstWideHigh16 => Rule::ConstWide,
        ConstString | ConstStringJumbo => Rule::ConstObject(Root::String),
        ConstMethodHandle => Rule::ConstObject(Root::MethodHandle),
        ConstMethodType => Rule::ConstObject(Root::MethodType),
        ConstClass => Rule::ConstClass,
        MonitorEnter => Rule::MonitorEnter,
        MonitorExit => Rule::MonitorExit,
        CheckCast => Rule::CheckCast,
        InstanceOf => Rule::InstanceOf,
        ArrayLength => Rule::ArrayLength,
        NewInstance => Rule::NewInstance,
        NewArray => Rule::NewArray,
        FilledNewArray | FilledNewArrayRange => Rule::FilledNewArray,
        FillArrayData => Rule::FillArrayData,
        Throw => Rule::Throw,
        Goto | Goto16 | Goto32 => Rule::Goto,
        PackedSwitch | SparseSwitch => Rule::Switch,
        CmplFloat | CmpgFloat => Binary(INT, FLOAT, FLOAT),
        CmplDouble | CmpgDouble => Binary(INT, DOUBLE, DOUBLE),
        CmpLong => Binary(INT, LONG, LONG),
        IfEq | IfNe => Rule::IfEqual,
        IfLt | IfGe | IfGt | IfLe => Rule::IfOrdered,
        IfEqz | IfNez => Rule::IfZero,
        IfLtz | IfGez | IfGtz | IfLez => Rule::IfSign,
        _ if is_within(opcode, Aget, AputShort) => Rule::Element(access(opcode, Aget)),
        _ if is_within(opcode, Iget, IputShort) => Rule::InstanceField(access(opcode, Iget)),
        _ if is_within(opcode, Sget, SputShort) => Rule::StaticField(access(opcode, Sget)),
        InvokeVirtual | InvokeVirtualRange => Rule::Invoke(Call::Virtual),
        InvokeSuper | InvokeSuperRange => Rule::Invoke(Call::Super),
        InvokeDirect | InvokeDirectRange => Rule::Invoke(Call::Direct),
        InvokeStatic | InvokeStaticRange => Rule::Invoke(Call::Static),
        InvokeInterface | InvokeInterfaceRange => Rule::Invoke(Call::Interface),
        InvokePolymorphic | InvokePolymorphicRange => Rule::Invoke(Call::Polymorphic),
        InvokeCustom | InvokeCustomRange => Rule::InvokeCustom,
        NegInt | NotInt => Unary(INT, INT),
        NegLong | NotLong => Unary(LONG, LONG),
        NegFloat => Unary(FLOAT, FLOAT),
        NegDouble => Unary(DOUBLE, DOUBLE),
        IntToLong => Unary(LONG, INT),
        IntToFloat => Unary(FLOAT, INT),
        IntToDouble => Unary(DOUBLE, INT),
        LongToInt => Unary(INT, LONG),
        LongToFloat => Unary(FLOAT, LONG),
        LongToDouble => Unary(DOUBLE, LONG),
        FloatToInt => Unary(INT, FLOAT),
        FloatToLong => Unary(LONG, FLOAT),
        FloatToDouble => Unary(DOUBLE, FLOAT),
        DoubleToInt => Unary(INT, DOUBLE),
        DoubleToLong => Unary(LONG, DOUBLE),
        DoubleToFloat => Unary(FLOAT, DOUBLE),
        IntToByte => Unary(RegType::BYTE, INT),
        IntToChar => Unary(RegType::CHAR, INT),
        IntToShort => Unary(RegType::SHORT, INT),
        AndInt | OrInt | XorInt | AndInt2Addr | OrInt2Addr | XorInt2Addr => Rule::Bitwise,
        AndIntLit16 | OrIntLit16 | XorIntLit16 | AndIntLit8 | OrIntLit8 | XorIntLit8 => {
            Rule::Bitwise
        }
        _ if is_within(opcode, AddInt2Addr, RemDouble2Addr) => {
            rule(Opcode::from_byte(opcode as u8 - AddInt2Addr as u8 + AddInt as u8))
        }
        _ if is_within(opcode, AddInt, UshrInt) => Binary(INT, INT, INT),
        _ if is_within(opcode, AddLong, XorLong) => Binary(LONG, LONG, LONG),
        ShlLong | ShrLong | UshrLong => Binary(LONG, LONG, INT),
        _ if is_within(opcode, AddFloat, RemFloat) => Binary(FLOAT, FLOAT, FLOAT),
        _ if is_within(opcode, AddDouble, RemDouble) => Binary(DOUBLE, DOUBLE, DOUBLE),
        _ if is_within(opcode, AddIntLit16, UshrIntLit8) => Unary(INT, INT),
        _ if opcode.is_quickened() => Rule::Quickened,
        _ => Rule::Unused,
    }
}

const fn is_within(opcode: Opcode, first: Opcode, last: Opcode) -> bool {
    first as u8 <= opcode as u8 && opcode as u8 <= last as u8
}

/// Each family has its gets and then its puts, in one order.
const fn access(opcode: Opcode, first: Opcode) -> Access {
    const VALUES: [RegType; 7] =
        [INT, LONG, RegType::OBJECT, BOOLEAN, RegType::BYTE, RegType::CHAR, RegType::SHORT];
    let place = opcode as usize - first as usize;
    Access { is_put: place >= VALUES.len(), value: VALUES[place % VALUES.len()] }
}

const fn widths(opcode: Opcode, rule: Rule) -> [u8; 3] {
    use Format::*;
    use Opcode::{IgetWideQuick, IputWideQuick};
    let [a, b, c] = match rule {
        Rule::Move(Category::Wide) => [LONG, LONG, INT],
        Rule::MoveResult(Category::Wide) | Rule::Return(Category::Wide) | Rule::ConstWide => {
            [LONG, INT, INT]
        }
        Rule::Quickened if matches!(opcode, IgetWideQuick | IputWideQuick) => [LONG, INT, INT],
        Rule::Element(it) | Rule::InstanceField(it) | Rule::StaticField(it) => [it.value, INT, INT],
        Rule::Unary(result, operand) => [result, operand, INT],
        Rule::Binary(result, _, right) if matches!(opcode.format(), F12x) => [result, right, INT],
        Rule::Binary(result, left, right) => [result, left, right],
        _ => [INT; 3],
    };
    let [a, b, c] = [1 + a.is_wide() as u8, 1 + b.is_wide() as u8, 1 + c.is_wide() as u8];
    match opcode.format() {
        F10x | F10t | F20t | F30t | F35c | F3rc | F45cc | F4rcc => [0; 3],
        F11n | F11x | F21t | F21s | F21h | F21c | F31t | F31i | F31c | F51l => [a, 0, 0],
        F12x | F22x | F22b | F22t | F22s | F22c | F32x => [a, b, 0],
        F23x => [a, b, c],
    }
}
