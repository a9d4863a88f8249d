use std::cmp::Reverse;
use std::ops::Range;

use parentage_base::Declaration;
use parentage_base::descriptor::FieldType;

const REFERENCE_BYTES: u32 = 8;

/// The fields that one class adds to an instance, or its static fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// The class's own references, side by side so that a collector scans one run for each class.
    pub references: Range<u32>,
    /// The first free byte, where a subclass goes on.
    pub end: u32,
}

/// Where each field of a class lives. Every field is aligned to its size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldLayout {
    /// By the field's index: its offset in an instance or, if it is static, among the statics.
    pub offsets: Box<[u32]>,
    pub instance: Region,
    pub statics: Region,
}

impl FieldLayout {
    /// `inherited_end` is the end of the superclass's instance fields, or of the object header.
    pub fn new(class: &Declaration, inherited_end: u32) -> Self {
        let mut offsets = vec![0; class.fields().len()].into_boxed_slice();
        let mut place = |is_static: bool, start: u32| {
            let fields =
                class.fields().enumerate().filter(|(_, it)| it.flags.is_static() == is_static);
            let types = fields.map(|(index, field)| (index, FieldType(field.signature.descriptor)));
            place_fields(types.collect(), start, &mut offsets)
        };
        let (instance, statics) = (place(false, inherited_end), place(true, 0));
        Self { offsets, instance, statics }
    }
}

/// Largest first, but for the small fields that fill the gap which the superclass left.
fn place_fields(
    mut fields: Vec<(usize, FieldType<'_>)>,
    start: u32,
    offsets: &mut [u32],
) -> Region {
    fields.sort_by_key(|&(_, field)| Reverse((field.is_reference(), size_of(field))));
    let mut end = start;
    while !end.is_multiple_of(REFERENCE_BYTES)
        && let Some(filler) = fields.iter().position(|&(_, it)| end.is_multiple_of(size_of(it)))
    {
        let (index, field) = fields.remove(filler);
        offsets[index] = end;
        end += size_of(field);
    }
    let first_reference = end.next_multiple_of(REFERENCE_BYTES);
    let mut references = first_reference..first_reference;
    for (index, field) in fields {
        offsets[index] = end.next_multiple_of(size_of(field));
        end = offsets[index] + size_of(field);
        if field.is_reference() {
            references.end = end;
        }
    }
    Region { references, end }
}

fn size_of(field: FieldType<'_>) -> u32 {
    match field.tag() {
        b'B' | b'Z' => 1,
        b'C' | b'S' => 2,
        b'F' | b'I' => 4,
        b'D' | b'J' => 8,
        _ => REFERENCE_BYTES,
    }
}

#[cfg(test)]
mod tests {
    use parentage_base::{AccessFlags, DeclarationBuilder};
    use proptest::prelude::*;

    use super::*;

    fn declare(fields: &[(&str, bool)]) -> Declaration {
        let mut builder = DeclarationBuilder::new(b"A", AccessFlags::PUBLIC, 52);
        for (index, &(descriptor, is_static)) in fields.iter().enumerate() {
            let name = builder.text(format!("f{index}").as_bytes());
            let descriptor = builder.text(descriptor.as_bytes());
            let flags = if is_static { AccessFlags::STATIC } else { AccessFlags::empty() };
            builder.field(name, descriptor, flags);
        }
        builder.finish()
    }

    #[test]
    fn small_fields_fill_the_inherited_gap() {
        let class =
            declare(&[("J", false), ("LA;", false), ("I", false), ("Z", false), ("I", true)]);
        let layout = FieldLayout::new(&class, 12);
        assert_eq!(*layout.offsets, [24, 16, 12, 32, 0]);
        assert_eq!(layout.instance, Region { references: 16..24, end: 33 });
        assert_eq!(layout.statics, Region { references: 0..0, end: 4 });
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn fields_are_aligned_and_apart(
            types in prop::collection::vec(prop::sample::select(&["B", "S", "I", "J", "[I"][..]), 0..12),
            start in 8..24u32,
        ) {
            let fields: Vec<_> = types.iter().map(|&it| (it, false)).collect();
            let layout = FieldLayout::new(&declare(&fields), start);
            let mut placed: Vec<_> = layout.offsets.iter().copied().zip(types).collect();
            placed.sort();
            let mut free = start;
            for (offset, descriptor) in placed {
                let field = FieldType(descriptor.as_bytes());
                prop_assert!(offset >= free && offset.is_multiple_of(size_of(field)));
                prop_assert_eq!(layout.instance.references.contains(&offset), field.is_reference());
                free = offset + size_of(field);
            }
            prop_assert_eq!(layout.instance.end, free);
        }
    }
}
