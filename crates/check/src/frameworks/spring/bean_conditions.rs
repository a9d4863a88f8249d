//! `@ConditionalOnBean`, `@ConditionalOnMissingBean` and `@ConditionalOnSingleCandidate`.

use hashbrown::HashSet;
use parentage_base::{Name, name};

use super::annotations::Annotations;
use super::class_path::ClassPath;
use super::metadata::{Annotation, MethodMetadata};
use super::names;
use super::outcome::Outcome;
use super::registry::{Definition, Registry};

const DISPATCHER_SERVLET_CONDITIONS: &[u8] =
    b"org/springframework/boot/autoconfigure/web/servlet/DispatcherServletAutoConfiguration$";

pub(super) struct BeanSearch<'s, 'a, 'w> {
    pub class_path: &'s ClassPath<'a, 'w>,
    pub registry: &'s Registry,
    /// The `@Bean` method that has the condition.
    pub method: Option<&'s MethodMetadata>,
}

impl<'s> BeanSearch<'s, '_, '_> {
    pub(super) fn evaluate(&self, annotations: &Annotations) -> Outcome {
        let mut outcome = Outcome::Holds;
        for condition in annotations.all(names::ON_BEAN) {
            let matches = self.matches(condition);
            outcome = outcome.and(Outcome::all(matches.iter().map(|it| self.exists(it))));
        }
        for condition in annotations.all(names::ON_MISSING_BEAN) {
            let matches = self.matches(condition);
            outcome = outcome.and(!Outcome::any(matches.iter().map(|it| self.exists(it))));
        }
        for condition in annotations.all(names::ON_SINGLE_CANDIDATE) {
            outcome = outcome.and(self.is_single(&self.matches(condition).concat()));
        }
        outcome
    }

    /// Boot's two conditions that give way to the application's own `DispatcherServlet`. All of
    /// Spring MVC hangs on them. `None` for any other condition.
    pub(super) fn on_dispatcher_servlet(&self, condition: &[u8]) -> Option<Outcome> {
        let has_bean = |name| self.exists(&self.registry.named(name));
        match condition.strip_prefix(DISPATCHER_SERVLET_CONDITIONS)? {
            b"DefaultDispatcherServletCondition" => Some(!has_bean("dispatcherServlet")),
            b"DispatcherServletRegistrationCondition" => {
                let mut others = self.registry.named("dispatcherServlet");
                others.retain(|it| {
                    !it.class
                        .is_some_and(|id| self.class_path.is_subtype(id, names::DISPATCHER_SERVLET))
                });
                Some(!self.exists(&others).or(has_bean("dispatcherServletRegistration")))
            }
            _ => None,
        }
    }

    /// For each type, annotation and name that a condition asks for, the beans that have it.
    fn matches(&self, condition: &Annotation) -> Vec<Vec<&'s Definition>> {
        let containers = condition.classes(&["parameterizedContainer"]);
        let bean_names = condition.texts(&["name"]);
        let annotations = condition.classes(&["annotation"]);
        let mut types = condition.classes(&["value", "type"]);
        types.retain(|it| &**it != name::OBJECT);
        if types.is_empty() && bean_names.is_empty() && annotations.is_empty() {
            types.extend(self.deduced_type(&containers));
        }

        let mut matches: Vec<_> = types.iter().map(|it| self.of_type(it, &containers)).collect();
        matches.extend(annotations.iter().map(|it| self.with_annotation(it)));
        matches.extend(bean_names.iter().map(|it| self.registry.named(it)));

        let mut ignored = HashSet::new();
        for class in condition.classes(&["ignored", "ignoredType"]) {
            ignored.extend(self.of_type(&class, &containers).iter().map(|it| &it.names));
        }
        // The model has one context, with no parent.
        let asks_parents = matches!(condition.text("search"), Some("ANCESTORS" | "PARENTS"));
        for found in &mut matches {
            self.class_path.spend(32 * found.len());
            found.retain(|it| !asks_parents && !ignored.contains(&it.names));
        }
        matches
    }

    /// A condition that names nothing is about what its method returns.
    fn deduced_type(&self, containers: &[Name]) -> Option<Name> {
        let method = self.method?;
        let result = method.result_class()?;
        let id = self.class_path.find(result);
        if id.is_some_and(|id| containers.iter().any(|it| self.class_path.is_subtype(id, it))) {
            return method.result_argument.clone();
        }
        Some(result.into())
    }

    /// Spring takes a type that does not load to have no beans.
    fn of_type(&self, class: &[u8], containers: &[Name]) -> Vec<&'s Definition> {
        let Some(id) = self.class_path.load(class).map(|it| it.id()) else { return Vec::new() };
        let mut found = self.registry.of_type(id);
        for container in containers.iter().filter_map(|it| self.class_path.find(it)) {
            for definition in self.registry.of_type(container) {
                let argument =
                    definition.type_argument.as_ref().and_then(|it| self.class_path.load(it));
                if argument.is_some_and(|it| self.class_path.is_subtype(it.id(), class)) {
                    found.push(definition);
                }
            }
        }
        self.class_path.spend(8 * found.len());
        found
    }

    fn with_annotation(&self, annotation: &[u8]) -> Vec<&'s Definition> {
        let has_it = |it: &&Definition| {
            self.class_path.spend(64);
            it.annotations.has(annotation)
                || it.class.is_some_and(|id| self.class_path.annotations(id).has(annotation))
        };
        self.registry.all().filter(has_it).collect()
    }

    fn exists(&self, found: &[&Definition]) -> Outcome {
        if found.iter().any(|it| it.is_certain) {
            Outcome::Holds
        } else if found.is_empty() && !self.registry.is_incomplete {
            Outcome::Fails
        } else {
            Outcome::Undecided
        }
    }

    fn is_single(&self, found: &[&Definition]) -> Outcome {
        // Definitions with one name replace each other.
        let count = |is_counted: &dyn Fn(&Definition) -> bool| {
            let counted = found.iter().filter(|it| is_counted(it));
            counted.map(|it| it.names.first()).collect::<HashSet<_>>().len()
        };
        let is_primary = |it: &Definition| it.annotations.has(names::PRIMARY);
        if count(&|_| true) <= 1 {
            self.exists(found)
        } else if count(&is_primary) == 1 && count(&|it| is_primary(it) && it.is_certain) == 1 {
            Outcome::Holds
        } else if found.iter().all(|it| it.is_certain) {
            Outcome::Fails
        } else {
            Outcome::Undecided
        }
    }
}
