//! The type of a register, in one word.
//!
//! Dex constants have no type: `0` serves as a `boolean`, a `float` or a null. So the low bits say
//! what a value can be used as. Then one type is assignable to another if it has all of its bits,
//! and two merge to the bits that they share. An object also has a place in the table of
//! [`types`](super::types), and [`lattice`](super::lattice) relates those.

use parentage_base::limits::MAX_VERIFIER_TYPES;

const AS_BOOLEAN: u32 = 1;
const AS_BYTE: u32 = 1 << 1;
const AS_SHORT: u32 = 1 << 2;
const AS_CHAR: u32 = 1 << 3;
const AS_INT: u32 = 1 << 4;
const AS_FLOAT: u32 = 1 << 5;
const AS_LONG: u32 = 1 << 6;
const AS_DOUBLE: u32 = 1 << 7;
/// How far the bits of a high half are from those of its low half.
const HIGH_HALF: u32 = 2;
const AS_REFERENCE: u32 = 1 << 10;

const UNINITIALIZED: u32 = 1 << 11;
const UNRESOLVED: u32 = 1 << 12;
/// The object is of this very class.
const PRECISE: u32 = 1 << 13;
/// A merge or a cast has lost what else the object is known to be.
const PARTIAL: u32 = 1 << 14;
const PLACE_SHIFT: u32 = 15;

const _: () = assert!(MAX_VERIFIER_TYPES <= 1 << (u32::BITS - PLACE_SHIFT));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RegType(u32);

impl RegType {
    /// Of no use, though it may be copied. Also the type of `void`.
    pub(super) const CONFLICT: Self = Self(0);
    /// Never written, on some path.
    pub(super) const UNDEFINED: Self = Self(UNINITIALIZED);

    pub(super) const BOOLEAN: Self = Self(AS_BOOLEAN | AS_CHAR | Self::BYTE.0);
    pub(super) const BYTE: Self = Self(AS_BYTE | Self::SHORT.0);
    pub(super) const SHORT: Self = Self(AS_SHORT | AS_INT);
    pub(super) const CHAR: Self = Self(AS_CHAR | AS_INT);
    pub(super) const INT: Self = Self(AS_INT);
    pub(super) const FLOAT: Self = Self(AS_FLOAT);
    pub(super) const LONG: Self = Self(AS_LONG);
    pub(super) const DOUBLE: Self = Self(AS_DOUBLE);
    pub(super) const WIDE_CONSTANT: Self = Self(AS_LONG | AS_DOUBLE);

    pub(super) const ZERO: Self = Self::constant(0);
    /// An element of a null array: a reference, and unlike zero nothing else.
    pub(super) const NULL: Self = Self(AS_REFERENCE);
    pub(super) const OBJECT: Self = Self::object(1);

    #[inline]
    pub(super) const fn constant(value: i32) -> Self {
        let narrow = match value {
            0 => Self::BOOLEAN.0 | AS_REFERENCE,
            1 => Self::BOOLEAN.0,
            2..0x80 => AS_BYTE | AS_SHORT | AS_CHAR,
            0x80..0x8000 => AS_SHORT | AS_CHAR,
            0x8000..0x1_0000 => AS_CHAR,
            -0x80..0 => AS_BYTE | AS_SHORT,
            -0x8000..-0x80 => AS_SHORT,
            _ => 0,
        };
        Self(narrow | AS_INT | AS_FLOAT)
    }

    /// The type that a descriptor's letter stands for.
    pub(super) fn primitive(letter: u8) -> Self {
        match letter {
            b'Z' => Self::BOOLEAN,
            b'B' => Self::BYTE,
            b'S' => Self::SHORT,
            b'C' => Self::CHAR,
            b'I' => Self::INT,
            b'F' => Self::FLOAT,
            b'J' => Self::LONG,
            b'D' => Self::DOUBLE,
            _ => Self::CONFLICT,
        }
    }

    /// The letter of a primitive type.
    pub(super) fn letter(self) -> u8 {
        b"ZBSCIFJD".iter().copied().find(|&it| Self::primitive(it) == self).unwrap_or(b'V')
    }

    /// `place` is not 0, which is for the types that are not objects.
    pub(super) const fn object(place: usize) -> Self {
        Self((place as u32) << PLACE_SHIFT | AS_REFERENCE)
    }

    #[inline]
    pub(super) fn place(self) -> usize {
        (self.0 >> PLACE_SHIFT) as usize
    }

    /// Whether this can be used as the primitive type `expected`.
    #[inline]
    pub(super) fn serves_as(self, expected: Self) -> bool {
        self.0 & expected.0 == expected.0
    }

    /// Whether a field or an element of this type is for the instructions that move `value`.
    #[inline]
    pub(super) fn is_moved_as(self, value: Self) -> bool {
        match self {
            Self::FLOAT => value == Self::INT,
            Self::DOUBLE => value == Self::LONG,
            _ if self.is_object() => value == Self::OBJECT,
            _ => value == self,
        }
    }

    #[inline]
    pub(super) fn is_integral(self) -> bool {
        self.has(AS_INT)
    }

    /// A primitive that takes one register.
    #[inline]
    pub(super) fn is_narrow(self) -> bool {
        self.has(AS_INT | AS_FLOAT)
    }

    /// The low half of a primitive that takes two.
    #[inline]
    pub(super) const fn is_wide(self) -> bool {
        self.has(Self::WIDE_CONSTANT.0)
    }

    #[inline]
    pub(super) fn is_high_half(self) -> bool {
        self.has(Self::WIDE_CONSTANT.0 << HIGH_HALF)
    }

    /// What goes with this low half.
    #[inline]
    pub(super) fn high_half(self) -> Self {
        Self(self.0 << HIGH_HALF)
    }

    /// An object or a null.
    #[inline]
    pub(super) fn is_reference(self) -> bool {
        self.has(AS_REFERENCE)
    }

    #[inline]
    pub(super) fn is_object(self) -> bool {
        self.place() != 0
    }

    #[inline]
    pub(super) fn is_null(self) -> bool {
        self.is_reference() && !self.is_object()
    }

    #[inline]
    pub(super) fn is_uninitialized(self) -> bool {
        self.has(UNINITIALIZED) && self.is_object()
    }

    /// Whether a class that this type needs did not load.
    #[inline]
    pub(super) fn is_unresolved(self) -> bool {
        self.has(UNRESOLVED)
    }

    pub(super) fn is_precise(self) -> bool {
        self.has(PRECISE)
    }

    pub(super) fn is_partial(self) -> bool {
        self.has(PARTIAL)
    }

    /// `Object`, but not the result of `new Object()`.
    #[inline]
    pub(super) fn is_any_object(self) -> bool {
        self.0 & !PARTIAL == Self::OBJECT.0
    }

    pub(super) fn uninitialized(self) -> Self {
        Self(self.0 | UNINITIALIZED)
    }

    pub(super) fn unresolved_if(self, condition: bool) -> Self {
        self.with(UNRESOLVED, condition)
    }

    pub(super) fn precise_if(self, condition: bool) -> Self {
        self.with(PRECISE, condition && !self.is_unresolved())
    }

    pub(super) fn partial_if(self, condition: bool) -> Self {
        self.with(PARTIAL, condition && self.is_object())
    }

    /// Merges two types that are not objects, or two that have one place.
    pub(super) fn intersection(self, other: Self) -> Self {
        let shared = Self(self.0 & other.0);
        // Of the variables, only a `boolean` is both a `short` and a `char`.
        if shared.has(AS_SHORT) && !shared.has(AS_FLOAT | AS_BOOLEAN) {
            return Self(shared.0 & !AS_CHAR);
        }
        shared
    }

    /// ART's name for a type that is not an object. It knows a constant by the end of its range.
    pub(super) fn name(self) -> &'static str {
        const NAMES: &[(RegType, &str)] = &[
            (RegType::UNDEFINED, "Undefined"),
            (RegType::NULL, "null"),
            (RegType::BOOLEAN, "Boolean"),
            (RegType::BYTE, "Byte"),
            (RegType::SHORT, "Short"),
            (RegType::CHAR, "Char"),
            (RegType::INT, "Integer"),
            (RegType::FLOAT, "Float"),
            (RegType::LONG, "Long (Low Half)"),
            (RegType(AS_LONG << HIGH_HALF), "Long (High Half)"),
            (RegType::DOUBLE, "Double (Low Half)"),
            (RegType(AS_DOUBLE << HIGH_HALF), "Double (High Half)"),
            (RegType::WIDE_CONSTANT, "Low-half Constant"),
            (RegType(RegType::WIDE_CONSTANT.0 << HIGH_HALF), "High-half Constant"),
            (RegType::ZERO, "Zero/null"),
            (RegType::constant(1), "Precise Constant: 1"),
            (RegType::constant(127), "Imprecise Constant: 127"),
            (RegType::constant(32767), "Imprecise Constant: 32767"),
            (RegType::constant(0xffff), "Imprecise Constant: 0xffff"),
            (RegType::constant(-128), "Imprecise Constant: -128"),
            (RegType::constant(-32768), "Imprecise Constant: -32768"),
            (RegType::constant(i32::MAX), "Imprecise Constant: 0x7fffffff"),
        ];
        NAMES.iter().find(|it| it.0 == self).map_or("Conflict", |it| it.1)
    }

    #[inline]
    const fn has(self, any_of: u32) -> bool {
        self.0 & any_of != 0
    }

    #[inline]
    fn with(self, bit: u32, condition: bool) -> Self {
        Self(if condition { self.0 | bit } else { self.0 })
    }
}
