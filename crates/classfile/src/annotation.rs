//! Annotations (JVMS 4.7.16). The VM does not check them, so reading just stops at nonsense.

use parentage_base::descriptor::FieldType;
use smallvec::{SmallVec, smallvec};

use crate::reader::Reader;
use crate::{Attributes, ClassFile};

impl<'a> ClassFile<'a> {
    /// The classes of the runtime-visible annotations on the class, its fields and its methods,
    /// once for each use. Annotations that are values of others are not listed.
    pub fn annotation_types(&self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::once(self.attributes)
            .chain(self.fields.iter().map(|field| field.attributes))
            .chain(self.methods.iter().map(|method| method.attributes))
            .flat_map(|attributes| self.annotation_types_in(attributes))
    }

    /// Those on the class or on one member.
    pub fn annotation_types_in(&self, of: Attributes<'a>) -> impl Iterator<Item = &'a [u8]> {
        (of.find(&self.pool, "RuntimeVisibleAnnotations").filter(|_| self.major_version >= 49))
            .into_iter()
            .flat_map(type_indices)
            .filter_map(|index| FieldType(self.pool.utf8(index)?).element_class())
    }
}

fn type_indices(attribute: &[u8]) -> impl Iterator<Item = u16> {
    let mut reader = Reader(attribute);
    let count = reader.u16().unwrap_or(0);
    (0..count).map_while(move |_| {
        let type_index = reader.u16().ok()?;
        skip_elements(&mut reader).map(|()| type_index)
    })
}

/// Skips one annotation's `element_value_pairs`. Values nest to any depth, so this keeps a stack.
fn skip_elements(reader: &mut Reader<'_>) -> Option<()> {
    struct List {
        left: u16,
        has_names: bool,
    }
    let mut open: SmallVec<[List; 8]> =
        smallvec![List { left: reader.u16().ok()?, has_names: true }];
    while let Some(list) = open.last_mut() {
        let Some(left) = list.left.checked_sub(1) else {
            open.pop();
            continue;
        };
        list.left = left;
        if list.has_names {
            reader.u16().ok()?;
        }
        match (reader.u8().ok()?, reader.u16().ok()?) {
            (b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c', _) => {}
            (b'e', _) => _ = reader.u16().ok()?,
            (b'[', left) => open.push(List { left, has_names: false }),
            (b'@', _) => open.push(List { left: reader.u16().ok()?, has_names: true }),
            _ => return None,
        }
    }
    Some(())
}
