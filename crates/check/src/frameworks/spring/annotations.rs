//! The annotations that a class or a method has, itself and through its other annotations.

use std::collections::VecDeque;

use hashbrown::HashSet;
use parentage_base::Name;

use super::class_path::ClassPath;
use super::metadata::{Annotation, ClassMetadata, Value, size_of_values};
use super::names;

/// The nearest come first, and `@AliasFor` has been applied.
#[derive(Default)]
pub(super) struct Annotations(Vec<Annotation>);

/// A value that an annotation gives to an element of one of its meta-annotations.
#[derive(Clone)]
struct Alias {
    annotation: Name,
    element: Name,
    values: Vec<Value>,
}

impl Annotations {
    pub(super) fn merge(class_path: &ClassPath<'_, '_>, declared: &[Annotation]) -> Self {
        let mut merged = Vec::new();
        for root in declared {
            let mut expanded = HashSet::new();
            let mut pending = VecDeque::from([(root.clone(), Vec::<Alias>::new())]);
            while let Some((mut annotation, mut aliases)) = pending.pop_front() {
                // Spring passes over an annotation whose class is absent.
                let Some(class) = class_path.metadata_of(&annotation.class) else { continue };
                for alias in aliases.iter().filter(|it| it.annotation == annotation.class) {
                    annotation.elements.retain(|(name, _)| *name != alias.element);
                    annotation.elements.push((alias.element.clone(), alias.values.clone()));
                }
                if !class.annotations.is_empty() && expanded.insert(class.id) {
                    // The annotation that is nearest to the user has the last word.
                    aliases.splice(0..0, aliases_of(class_path, &class, &annotation));
                    let size: usize =
                        aliases.iter().map(|it| 64 + size_of_values(&it.values)).sum();
                    for meta in &class.annotations {
                        class_path.spend(size + meta.size());
                        pending.push_back((meta.clone(), aliases.clone()));
                    }
                }
                merged.push(annotation);
            }
        }
        Self(merged)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Annotation> {
        self.0.iter()
    }

    pub(super) fn all(&self, class: &[u8]) -> impl Iterator<Item = &Annotation> {
        self.0.iter().filter(move |it| &*it.class == class)
    }

    /// Those of a repeatable annotation, with those in its container.
    pub(super) fn repeated(&self, class: &[u8], container: &[u8]) -> Vec<&Annotation> {
        let contained = self.0.iter().filter(|it| &*it.class == container);
        let single = self.0.iter().filter(|it| &*it.class == class);
        single.chain(contained.flat_map(|it| it.nested("value"))).collect()
    }

    pub(super) fn first(&self, class: &[u8]) -> Option<&Annotation> {
        self.0.iter().find(|it| &*it.class == class)
    }

    pub(super) fn has(&self, class: &[u8]) -> bool {
        self.first(class).is_some()
    }

    /// The classes in these elements, of every annotation of one type.
    pub(super) fn classes(&self, class: &[u8], elements: &[&str]) -> Vec<Name> {
        self.all(class).flat_map(|it| it.classes(elements)).collect()
    }
}

fn aliases_of(
    class_path: &ClassPath<'_, '_>,
    class: &ClassMetadata,
    annotation: &Annotation,
) -> Vec<Alias> {
    let mut aliases = Vec::new();
    for method in &class.methods {
        class_path.spend(4 + annotation.elements.len() + method.annotations.len());
        let alias = method.annotations.iter().find(|it| &*it.class == names::ALIAS_FOR);
        let Some(alias) = alias else { continue };
        let Some(target) = alias.classes(&["annotation"]).pop() else { continue };
        let given = annotation.elements.iter().find(|(name, _)| *name == method.name);
        let values = given.map_or(&method.default, |(_, values)| values);
        if values.is_empty() {
            continue;
        }
        let element = match alias.texts(&["value", "attribute"]).first() {
            Some(element) => element.as_bytes().into(),
            None => method.name.clone(),
        };
        class_path.spend(size_of_values(values));
        aliases.push(Alias { annotation: target, element, values: values.clone() });
    }
    aliases
}
