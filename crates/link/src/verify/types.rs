//! Verification types (JVMS 4.10.1.2), each in one word.

use parentage_base::limits::MAX_VERIFIER_NAMES;

/// A class's place in the table of [`Names`](super::names::Names).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NameId(pub(super) u32);

/// What a local variable or one slot of the operand stack holds.
///
/// From the low bits up: a tag, the number of array dimensions, and a name or an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Type(u32);

const DIMENSIONS_SHIFT: u32 = 5;
const PAYLOAD_SHIFT: u32 = 14;
const DIMENSIONS_MASK: u32 = (1 << PAYLOAD_SHIFT) - (1 << DIMENSIONS_SHIFT);
/// The tag and the dimensions.
const SHAPE_MASK: u32 = (1 << PAYLOAD_SHIFT) - 1;

const _: () = assert!(MAX_VERIFIER_NAMES <= 1 << (u32::BITS - PAYLOAD_SHIFT));

/// The most dimensions of an array type (JVMS 4.4.1).
pub(super) const MAX_DIMENSIONS: u32 = 255;

impl Type {
    /// A slot that nothing may read.
    pub(super) const TOP: Self = Self(0);
    pub(super) const INT: Self = Self(1);
    pub(super) const FLOAT: Self = Self(2);
    pub(super) const LONG: Self = Self(3);
    pub(super) const DOUBLE: Self = Self(4);
    const LONG_SECOND: Self = Self(5);
    const DOUBLE_SECOND: Self = Self(6);
    pub(super) const VOID: Self = Self(7);

    // Only as the elements of an array.
    pub(super) const BOOLEAN: Self = Self(8);
    pub(super) const BYTE: Self = Self(9);
    pub(super) const CHAR: Self = Self(10);
    pub(super) const SHORT: Self = Self(11);

    /// One slot of any primitive type, for an analysis that does not tell them apart.
    pub(super) const WORD: Self = Self(12);

    // The order from here on makes each family of references a range.
    const RETURN_ADDRESS: u32 = 13;
    pub(super) const UNINITIALIZED_THIS: Self = Self(14);
    const UNINITIALIZED: u32 = 15;
    pub(super) const NULL: Self = Self(16);
    const CLASS: u32 = 17;

    // `Names` starts with these, in this order.
    pub(super) const OBJECT: Self = Self::class(NameId(0));
    pub(super) const THROWABLE: Self = Self::class(NameId(1));
    pub(super) const STRING: Self = Self::class(NameId(2));
    pub(super) const CLONEABLE: Self = Self::class(NameId(3));
    pub(super) const SERIALIZABLE: Self = Self::class(NameId(4));

    pub(super) const fn class(name: NameId) -> Self {
        Self(Self::CLASS | name.0 << PAYLOAD_SHIFT)
    }

    /// What the `new` at `pc` made, until its constructor has run.
    pub(super) fn uninitialized(pc: u32) -> Self {
        Self(Self::UNINITIALIZED | pc << PAYLOAD_SHIFT)
    }

    /// Where the subroutine that starts at `pc` returns to.
    pub(super) fn return_address(pc: u32) -> Self {
        Self(Self::RETURN_ADDRESS | pc << PAYLOAD_SHIFT)
    }

    /// The name of a class or interface; `None` for an array too.
    #[inline]
    pub(super) fn name(self) -> Option<NameId> {
        self.payload_if(Self::CLASS).map(NameId)
    }

    /// The offset of the `new` that made an uninitialized object.
    #[inline]
    pub(super) fn creation(self) -> Option<u32> {
        self.payload_if(Self::UNINITIALIZED)
    }

    /// The offset of the subroutine that a return address leaves.
    #[inline]
    pub(super) fn subroutine(self) -> Option<u32> {
        self.payload_if(Self::RETURN_ADDRESS)
    }

    #[inline]
    fn payload_if(self, tag: u32) -> Option<u32> {
        (self.0 & SHAPE_MASK == tag).then_some(self.0 >> PAYLOAD_SHIFT)
    }

    /// `null`, an initialized object or an array.
    #[inline]
    pub(super) fn is_reference(self) -> bool {
        self.0 & SHAPE_MASK >= Self::NULL.0
    }

    #[inline]
    pub(super) fn is_reference_or_uninitialized(self) -> bool {
        self.0 & SHAPE_MASK >= Self::UNINITIALIZED_THIS.0
    }

    /// Whether this is one of the two interfaces of every array.
    pub(super) fn is_array_interface(self) -> bool {
        self == Self::CLONEABLE || self == Self::SERIALIZABLE
    }

    /// What the next slot holds, if this is a `long` or a `double`.
    #[inline]
    pub(super) fn second_half(self) -> Option<Self> {
        match self {
            Self::LONG => Some(Self::LONG_SECOND),
            Self::DOUBLE => Some(Self::DOUBLE_SECOND),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn is_second_half(self) -> bool {
        matches!(self, Self::LONG_SECOND | Self::DOUBLE_SECOND)
    }

    /// The slots that a value of this type fills.
    #[inline]
    pub(super) fn slots(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.second_half())
    }

    #[inline]
    pub(super) fn is_array(self) -> bool {
        self.0 & DIMENSIONS_MASK != 0
    }

    #[inline]
    pub(super) fn dimensions(self) -> u32 {
        (self.0 & DIMENSIONS_MASK) >> DIMENSIONS_SHIFT
    }

    #[inline]
    pub(super) const fn with_dimensions(self, dimensions: u32) -> Self {
        Self(self.0 & !DIMENSIONS_MASK | (dimensions << DIMENSIONS_SHIFT) & DIMENSIONS_MASK)
    }

    /// This type without its dimensions.
    #[inline]
    pub(super) fn element(self) -> Self {
        self.with_dimensions(0)
    }

    #[inline]
    pub(super) fn array(self) -> Self {
        self.with_dimensions(self.dimensions() + 1)
    }

    #[inline]
    pub(super) fn component(self) -> Option<Self> {
        Some(self.with_dimensions(self.dimensions().checked_sub(1)?))
    }

    /// The type that the operand stack gives a value of this type.
    #[inline]
    pub(super) fn widened(self) -> Self {
        if (Self::BOOLEAN.0..=Self::SHORT.0).contains(&self.0) { Self::INT } else { self }
    }

    /// A word for any type that is no class and no array.
    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::INT => "int",
            Self::FLOAT => "float",
            Self::LONG | Self::LONG_SECOND => "long",
            Self::DOUBLE | Self::DOUBLE_SECOND => "double",
            Self::VOID => "void",
            Self::BOOLEAN => "boolean",
            Self::BYTE => "byte",
            Self::CHAR => "char",
            Self::SHORT => "short",
            Self::NULL => "null",
            Self::UNINITIALIZED_THIS => "uninitialized this",
            _ if self.creation().is_some() => "an uninitialized object",
            _ if self.subroutine().is_some() => "a return address",
            _ => "an unset or conflicting value",
        }
    }
}
