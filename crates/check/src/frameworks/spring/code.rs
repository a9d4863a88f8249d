//! What a method's code mentions. That is all that the model knows of code which it cannot run.

use parentage_base::{Name, name};
use parentage_classfile::{Constant, MemberKind, Opcode};

use super::class_path::ClassPath;
use crate::world::ClassId;

#[derive(Default)]
pub(super) struct Mentions {
    pub method: Name,
    pub strings: Vec<String>,
    pub literals: Vec<Name>,
    /// The class and the name of each static field that it reads.
    pub constants: Vec<(Name, Name)>,
    /// The class and the name of each method that it calls.
    pub calls: Vec<(Name, Name)>,
    pub has_branches: bool,
}

impl Mentions {
    /// One for each method of the class that has code.
    pub(super) fn of_class(class_path: &ClassPath<'_, '_>, id: ClassId) -> Vec<Self> {
        let Some(parsed) = class_path.file(id) else { return Vec::new() };
        let copy = |bytes: &[u8]| {
            class_path.world.account(id).keep(size_of::<Name>() + bytes.len());
            Name::from(bytes)
        };
        let mut all = Vec::new();
        for method in parsed.file().methods() {
            let Some(code) = method.code else { continue };
            let mut mentions = Self { method: copy(method.name), ..Self::default() };
            for instruction in code.instructions().map_while(Result::ok) {
                mentions.has_branches |= instruction.targets().next().is_some();
                let constant = instruction.pool_index().and_then(|it| parsed.file().pool().get(it));
                match (instruction.opcode, constant) {
                    (_, Some(Constant::String(text))) => {
                        mentions.strings.push(name::text(&copy(text)).into_owned())
                    }
                    (Opcode::Ldc | Opcode::LdcW, Some(Constant::Class(class))) => {
                        mentions.literals.push(copy(class))
                    }
                    (Opcode::Getstatic, Some(Constant::Member(field))) => {
                        mentions.constants.push((copy(field.class), copy(field.name)))
                    }
                    (_, Some(Constant::Member(callee))) if callee.kind != MemberKind::Field => {
                        mentions.calls.push((copy(callee.class), copy(callee.name)))
                    }
                    _ => {}
                }
            }
            all.push(mentions);
        }
        all
    }

    /// The classes that it names, in literals or in strings, and that are found.
    pub(super) fn classes(&self, class_path: &ClassPath<'_, '_>) -> Vec<ClassId> {
        let spelled = self.strings.iter().map(|it| Name::from_dotted(it));
        let names = self.literals.iter().cloned().chain(spelled);
        names.filter_map(|it| class_path.find(&it)).collect()
    }
}
