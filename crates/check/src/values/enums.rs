//! The numbers that the constants of an enum hold, such as a version.

use hashbrown::HashMap;
use parentage_base::AccessFlags;
use parentage_base::descriptor::FieldType;
use parentage_link::Class as _;

use super::{Arguments, Evaluator, Shape, Value};
use crate::world::{ClassId, Field, Method};

/// By its class and ordinal, the constructor that makes a constant, and its arguments.
pub(super) type Constructions<'w> = HashMap<(ClassId, i32), (Method<'w>, Arguments)>;

/// Whether each constant of an enum has a number of its own in this field.
pub(super) fn is_number_of_constant(field: Field<'_>) -> bool {
    field.class.flags().contains(AccessFlags::ENUM)
        && field.flags().is_final()
        && !field.flags().is_static()
        && matches!(FieldType(field.signature().descriptor).tag(), b'I' | b'F')
}

impl<'w> Evaluator<'_, 'w> {
    pub(super) fn note_enum_constant(
        &mut self,
        ordinal: i32,
        constructor: Method<'w>,
        arguments: &[Value],
    ) {
        let given = arguments.iter().skip(1).map(|it| it.firm().outside_method());
        let known = std::iter::once(Value::UNKNOWN).chain(given).collect();
        self.enum_constants.insert((constructor.class.id(), ordinal), (constructor, known));
    }

    pub(super) fn number_of_constant(&mut self, field: Field<'w>, object: Shape) -> Option<Shape> {
        let Shape::EnumConstant { class, ordinal } = object else { return None };
        let (constructor, arguments) = self.enum_constants.get(&(class, ordinal))?.clone();
        if constructor.class != field.class {
            return None;
        }
        let id = self.special(constructor, &arguments, true)?;
        Some(self.evaluation(id).stored(field.index)?.firm().shape)
    }
}
