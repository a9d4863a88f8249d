//! The `encoded_value`: initial values of static fields, and the arguments of call sites.

use parentage_base::limits::MAX_VALUE_DEPTH;

use crate::reader::Reader;
use crate::{
    DexFile, FieldIndex, MethodHandleIndex, MethodIndex, Proto, ProtoIndex, StringIndex, TypeIndex,
};

/// The low five bits of a value's first byte.
pub mod tag {
    pub const BYTE: u8 = 0x00;
    pub const SHORT: u8 = 0x02;
    pub const CHAR: u8 = 0x03;
    pub const INT: u8 = 0x04;
    pub const LONG: u8 = 0x06;
    pub const FLOAT: u8 = 0x10;
    pub const DOUBLE: u8 = 0x11;
    pub const METHOD_TYPE: u8 = 0x15;
    pub const METHOD_HANDLE: u8 = 0x16;
    pub const STRING: u8 = 0x17;
    pub const TYPE: u8 = 0x18;
    pub const FIELD: u8 = 0x19;
    pub const METHOD: u8 = 0x1a;
    pub const ENUM: u8 = 0x1b;
    pub const ARRAY: u8 = 0x1c;
    pub const ANNOTATION: u8 = 0x1d;
    pub const NULL: u8 = 0x1e;
    pub const BOOLEAN: u8 = 0x1f;
}

/// A constant. Two are equal if they mean the same, whichever files they are from; floating-point
/// numbers are compared by their bits.
#[derive(Clone, Debug)]
pub enum EncodedValue<'a> {
    Boolean(bool),
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Null,
    String(&'a [u8]),
    /// A type's descriptor.
    Type(&'a [u8]),
    MethodType(Proto<'a>),
    MethodHandle(&'a DexFile, MethodHandleIndex),
    Field(&'a DexFile, FieldIndex),
    Method(&'a DexFile, MethodIndex),
    Enum(&'a DexFile, FieldIndex),
    Array(EncodedArray<'a>),
    Annotation(EncodedAnnotation<'a>),
}

impl<'a> EncodedValue<'a> {
    /// What a field of this type holds until it is given a value.
    pub fn default_for(descriptor: &[u8]) -> Self {
        match descriptor {
            b"Z" => Self::Boolean(false),
            b"B" => Self::Byte(0),
            b"S" => Self::Short(0),
            b"C" => Self::Char(0),
            b"I" => Self::Int(0),
            b"J" => Self::Long(0),
            b"F" => Self::Float(0.0),
            b"D" => Self::Double(0.0),
            _ => Self::Null,
        }
    }

    fn read(dex: &'a DexFile, reader: &mut Reader<'a>) -> Option<Self> {
        let mut contents = *reader;
        skip_value(reader, 0)?;
        let first = contents.u8()?;
        let (tag, argument) = (first & 0x1f, first >> 5);
        let bits = if tag < tag::ARRAY { read_bits(&mut contents, argument)? } else { 0 };
        // Integers leave out their high bytes, and floating-point numbers their low ones.
        let omitted = 56 - 8 * u32::from(argument);
        let left_aligned = bits << omitted;
        let signed = left_aligned as i64 >> omitted;
        let index = bits as u32;
        Some(match tag {
            tag::BYTE => Self::Byte(signed as i8),
            tag::SHORT => Self::Short(signed as i16),
            tag::CHAR => Self::Char(bits as u16),
            tag::INT => Self::Int(signed as i32),
            tag::LONG => Self::Long(signed),
            tag::FLOAT => Self::Float(f32::from_bits((left_aligned >> 32) as u32)),
            tag::DOUBLE => Self::Double(f64::from_bits(left_aligned)),
            tag::METHOD_TYPE => Self::MethodType(dex.proto(ProtoIndex(index))?),
            tag::METHOD_HANDLE => Self::MethodHandle(dex, MethodHandleIndex(index)),
            tag::STRING => Self::String(dex.string(StringIndex(index))?),
            tag::TYPE => Self::Type(dex.type_descriptor(TypeIndex(index))?),
            tag::FIELD => Self::Field(dex, FieldIndex(index)),
            tag::METHOD => Self::Method(dex, MethodIndex(index)),
            tag::ENUM => Self::Enum(dex, FieldIndex(index)),
            tag::ARRAY => Self::Array(EncodedArray::new(dex, contents)),
            tag::ANNOTATION => Self::Annotation(EncodedAnnotation::read(dex, contents)?),
            tag::NULL => Self::Null,
            tag::BOOLEAN => Self::Boolean(argument != 0),
            _ => return None,
        })
    }
}

/// Reads the `argument + 1` bytes of a number or an index.
#[inline]
pub(crate) fn read_bits(reader: &mut Reader<'_>, argument: u8) -> Option<u64> {
    let bytes = reader.bytes(usize::from(argument) + 1)?;
    Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}

fn skip_value(reader: &mut Reader<'_>, depth: u32) -> Option<()> {
    let first = reader.u8()?;
    match first & 0x1f {
        tag::NULL | tag::BOOLEAN => {}
        tag::ARRAY | tag::ANNOTATION if depth == MAX_VALUE_DEPTH => return None,
        tag::ARRAY => {
            for _ in 0..reader.unsigned()? {
                skip_value(reader, depth + 1)?;
            }
        }
        tag::ANNOTATION => {
            let _type = reader.unsigned()?;
            for _ in 0..reader.unsigned()? {
                let _name = reader.unsigned()?;
                skip_value(reader, depth + 1)?;
            }
        }
        _ => {
            read_bits(reader, first >> 5)?;
        }
    }
    Some(())
}

/// The values of an `encoded_array`.
#[derive(Clone, Debug)]
pub struct EncodedArray<'a> {
    dex: &'a DexFile,
    reader: Reader<'a>,
    remaining: u32,
}

impl<'a> EncodedArray<'a> {
    fn new(dex: &'a DexFile, mut reader: Reader<'a>) -> Self {
        Self { dex, remaining: reader.unsigned().unwrap_or(0), reader }
    }
}

impl<'a> Iterator for EncodedArray<'a> {
    type Item = EncodedValue<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        let value = EncodedValue::read(self.dex, &mut self.reader);
        if value.is_none() {
            self.remaining = 0;
        }
        value
    }
}

#[derive(Clone, Debug)]
pub struct EncodedAnnotation<'a> {
    /// The descriptor of the annotation's type.
    pub descriptor: &'a [u8],
    /// Each value comes after its name.
    elements: EncodedArray<'a>,
}

impl<'a> EncodedAnnotation<'a> {
    pub(crate) fn read(dex: &'a DexFile, mut reader: Reader<'a>) -> Option<Self> {
        let descriptor = dex.type_descriptor(TypeIndex(reader.unsigned()?))?;
        Some(Self { descriptor, elements: EncodedArray::new(dex, reader) })
    }

    /// The elements' names and values.
    pub fn elements(&self) -> impl Iterator<Item = (&'a [u8], EncodedValue<'a>)> + use<'a> {
        let mut elements = self.elements.clone();
        std::iter::from_fn(move || {
            let name = StringIndex(elements.reader.unsigned()?);
            let value = elements.next()?;
            Some((elements.dex.string(name)?, value))
        })
    }
}

impl DexFile {
    pub(crate) fn encoded_array(&self, offset: u32) -> EncodedArray<'_> {
        EncodedArray::new(self, self.item(offset))
    }
}
