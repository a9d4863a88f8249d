//! The annotations by which frameworks know classes and methods.

use parentage_base::{Name, name};
use parentage_classfile::Annotation;
use parentage_link::Class as _;

use crate::linkage::Linkage;
use crate::world::Class;

/// How many annotations may stand between a class and one that it has through them.
const META_LEVELS: usize = 4;

const CONDITIONAL: &[u8] = b"org/springframework/context/annotation/Conditional";

/// An annotation of a framework, on a class or a method.
pub(crate) struct Mark {
    pub method: Option<u32>,
    pub class: Name,
    /// Its strings and classes, as internal names.
    pub values: Vec<Name>,
}

impl From<Annotation<'_>> for Mark {
    fn from(Annotation { method, class, values }: Annotation<'_>) -> Self {
        let values = values.into_iter().map(|it| Name::from_dotted(&name::text(it))).collect();
        Self { method, class: class.into(), values }
    }
}

pub(crate) fn is_of_framework(annotation: &[u8]) -> bool {
    let standard =
        annotation.strip_prefix(b"jakarta/").or_else(|| annotation.strip_prefix(b"javax/"));
    let is_under =
        |name: &[u8], prefixes: &[&str]| prefixes.iter().any(|it| name.starts_with(it.as_bytes()));
    match standard {
        Some(rest) => is_under(
            rest,
            &[
                "inject/Inject",
                "annotation/PostConstruct",
                "annotation/PreDestroy",
                "servlet/",
                "websocket/",
            ],
        ),
        None => {
            is_under(
                annotation,
                &["org/springframework/", "com/google/inject/Inject", "com/google/inject/Provides"],
            ) && !annotation.starts_with(b"org/springframework/lang/")
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Marks<'a, 'w>(pub &'a Linkage<'w>);

impl<'a, 'w> Marks<'a, 'w> {
    /// Those on a method of the class, or with `None` on the class itself.
    pub(crate) fn on(
        self,
        class: Class<'w>,
        method: Option<u32>,
    ) -> impl Iterator<Item = &'a Mark> + use<'a, 'w> {
        let marks = self.0.of(class.id()).map_or(&[][..], |it| &it.summary.marks);
        marks.iter().filter(move |it| it.method == method)
    }

    fn with_meta(self, class: Class<'w>, mut marks: Vec<&'a Mark>) -> Vec<&'a Mark> {
        let (world, mut done) = (self.0.world, 0);
        for _ in 0..META_LEVELS {
            let level = std::mem::replace(&mut done, marks.len())..marks.len();
            let mut types: Vec<_> = marks[level]
                .iter()
                .filter_map(|it| world.catalog.find(class.loader(), &it.class))
                .collect();
            types.sort();
            types.dedup();
            marks.extend(
                types.into_iter().filter_map(|id| world.class(id)).flat_map(|it| self.on(it, None)),
            );
        }
        marks
    }

    /// For a class that is made outside any application that the model of Spring knows. Only the
    /// conditions on classes can be decided there, and any other is taken to fail.
    pub(crate) fn conditions_hold(self, class: Class<'w>, method: Option<u32>) -> bool {
        let is_there = |name: &Name| self.0.world.catalog.find(class.loader(), name).is_some();
        self.on(class, method).all(|mark| match name::simple_name(&mark.class) {
            b"ConditionalOnClass" => mark.values.iter().all(is_there),
            b"ConditionalOnMissingClass" => !mark.values.iter().any(is_there),
            simple => {
                !simple.starts_with(b"Conditional")
                    && self.with_meta(class, vec![mark]).iter().all(|it| &*it.class != CONDITIONAL)
            }
        })
    }
}
