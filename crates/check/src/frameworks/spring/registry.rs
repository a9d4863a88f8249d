//! The beans that are defined so far, which is what a condition on beans looks at.

use std::rc::Rc;

use hashbrown::HashMap;
use parentage_base::Name;
use parentage_base::descriptor::MethodDescriptor;
use parentage_link::Class as _;

use super::annotations::Annotations;
use super::class_path::ClassPath;
use super::names;
use crate::world::{Class, ClassId};

#[derive(Default)]
pub(super) struct Registry {
    definitions: Vec<Definition>,
    by_type: HashMap<ClassId, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
    /// Whether there may be beans that the model knows nothing of.
    pub is_incomplete: bool,
}

pub(super) struct Definition {
    /// Its name, then its aliases.
    pub names: Vec<String>,
    pub class: Option<ClassId>,
    /// `Foo`, if it is declared as a `Holder<Foo>`.
    pub type_argument: Option<Name>,
    /// Those of its `@Bean` method, or else of its class.
    pub annotations: Rc<Annotations>,
    pub is_certain: bool,
    pub is_removed: bool,
}

impl Definition {
    pub(super) fn of_class(
        class_path: &ClassPath<'_, '_>,
        id: ClassId,
        name: String,
        is_certain: bool,
    ) -> Self {
        Self {
            names: vec![name],
            class: Some(id),
            type_argument: None,
            annotations: class_path.annotations(id),
            is_certain,
            is_removed: false,
        }
    }
}

impl Registry {
    /// Returns the definition's index.
    pub(super) fn define(
        &mut self,
        class_path: &ClassPath<'_, '_>,
        definition: Definition,
    ) -> usize {
        let index = self.definitions.len();
        let class = definition.class.and_then(|it| class_path.world.class(it));
        let product = class.and_then(|it| product_of(class_path, it, &definition));
        for supertype in class.into_iter().chain(product).flat_map(Class::supertypes) {
            class_path.spend(32);
            self.by_type.entry(supertype.id()).or_default().push(index);
        }
        for name in &definition.names {
            self.by_name.entry(name.clone()).or_default().push(index);
        }
        self.definitions.push(definition);
        index
    }

    pub(super) fn get_mut(&mut self, index: usize) -> &mut Definition {
        &mut self.definitions[index]
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|it| !it.is_removed)
    }

    pub(super) fn of_type(&self, class: ClassId) -> Vec<&Definition> {
        self.at(self.by_type.get(&class))
    }

    pub(super) fn named(&self, name: &str) -> Vec<&Definition> {
        self.at(self.by_name.get(name))
    }

    fn at(&self, indices: Option<&Vec<usize>>) -> Vec<&Definition> {
        let definitions = indices.into_iter().flatten().map(|&it| &self.definitions[it]);
        definitions.filter(|it| !it.is_removed).collect()
    }
}

/// What a `FactoryBean` makes, as far as its declaration says.
fn product_of<'w>(
    class_path: &ClassPath<'_, 'w>,
    class: Class<'w>,
    definition: &Definition,
) -> Option<Class<'w>> {
    if !class_path.is_subtype(class.id(), names::FACTORY_BEAN) {
        return None;
    }
    for method in class.ancestry().flat_map(Class::methods) {
        let signature = method.signature();
        if signature.name == b"getObject"
            && let Some(result) = MethodDescriptor(signature.descriptor).result().class_name()
            && result != parentage_base::name::OBJECT
        {
            return class_path.load(result);
        }
    }
    class_path.load(definition.type_argument.as_ref()?)
}
