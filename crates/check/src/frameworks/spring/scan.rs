//! `@ComponentScan`: the classes in some packages that pass its filters.

use parentage_base::{Name, name};

use super::class_path::ClassPath;
use super::environment::Environment;
use super::metadata::Annotation;
use super::names;
use super::outcome::Outcome;
use crate::world::ClassId;

const TYPE_EXCLUDE_FILTER: &[u8] = b"org/springframework/boot/context/TypeExcludeFilter";
const AUTO_CONFIGURATION_EXCLUDE_FILTER: &[u8] =
    b"org/springframework/boot/autoconfigure/AutoConfigurationExcludeFilter";

/// The classes that could be beans, in the packages that a scan on `declaring` names.
pub(super) fn candidates(
    class_path: &ClassPath<'_, '_>,
    environment: &Environment<'_, '_, '_>,
    scan: &Annotation,
    declaring: ClassId,
) -> Vec<ClassId> {
    let mut packages = Vec::new();
    for text in scan.texts(&["value", "basePackages"]) {
        let text = environment.resolve(text).unwrap_or_else(|| text.to_owned());
        let listed = text.split([',', ';', ' ', '\t', '\n']).filter(|it| !it.is_empty());
        packages.extend(listed.map(Name::from_dotted));
    }
    for class in scan.classes(&["basePackageClasses"]) {
        packages.push(name::package_of(&class).into());
    }
    if packages.is_empty() {
        packages.push(name::package_of(class_path.world.entry(declaring).name).into());
    }

    let mut found = Vec::new();
    for package in packages {
        // Only the packages above the first wildcard can be looked up.
        let fixed = match package.iter().position(|&it| it == b'*') {
            Some(star) => name::package_of(&package[..star]),
            None => &package,
        };
        let pattern = [&*package, b"/*"].concat();
        for &id in class_path.classes_under(fixed) {
            let class = class_path.world.entry(id).name;
            if (fixed.len() == package.len() || name::matches(&pattern, class))
                && class_path.find(class) == Some(id)
                && id != declaring
                && class_path.metadata(id).is_some_and(|it| it.is_concrete() && it.is_independent)
            {
                found.push(id);
            }
        }
    }
    found
}

pub(super) struct Filters<'s, 'a, 'w> {
    pub class_path: &'s ClassPath<'a, 'w>,
    pub scan: &'s Annotation,
    pub auto_configurations: &'s [Name],
}

impl Filters<'_, '_, '_> {
    pub(super) fn accept(&self, id: ClassId) -> Outcome {
        let is_default =
            self.scan.boolean("useDefaultFilters").unwrap_or(true) && self.is_component(id);
        let any = |element| Outcome::any(self.scan.nested(element).map(|it| self.matches(it, id)));
        match Outcome::from(is_default).or(any("includeFilters")) {
            Outcome::Fails => Outcome::Fails,
            included => included.and(!any("excludeFilters")),
        }
    }

    fn is_component(&self, id: ClassId) -> bool {
        let is_sign = |it: &Annotation| {
            matches!(&*it.class, names::COMPONENT | b"jakarta/inject/Named" | b"javax/inject/Named")
        };
        self.class_path.annotations(id).iter().any(is_sign)
    }

    fn matches(&self, filter: &Annotation, id: ClassId) -> Outcome {
        let class_path = self.class_path;
        class_path.spend(filter.size());
        let classes = filter.classes(&["value", "classes"]);
        match filter.text("type").unwrap_or("ANNOTATION") {
            "ANNOTATION" => classes.iter().any(|it| class_path.annotations(id).has(it)).into(),
            "ASSIGNABLE_TYPE" => {
                let own = class_path.world.entry(id).name;
                classes.iter().any(|it| &**it == own || class_path.is_subtype(id, it)).into()
            }
            "CUSTOM" => Outcome::any(classes.iter().map(|it| self.matches_custom(it, id))),
            _ => Outcome::Undecided,
        }
    }

    fn matches_custom(&self, filter: &[u8], id: ClassId) -> Outcome {
        match filter {
            // It asks the filters that tests register.
            TYPE_EXCLUDE_FILTER => Outcome::Fails,
            AUTO_CONFIGURATION_EXCLUDE_FILTER => {
                let annotations = self.class_path.annotations(id);
                let class = self.class_path.world.entry(id).name;
                let is_listed =
                    || self.auto_configurations.binary_search_by(|it| (**it).cmp(class)).is_ok();
                (annotations.has(names::CONFIGURATION)
                    && (annotations.has(names::AUTO_CONFIGURATION) || is_listed()))
                .into()
            }
            _ => Outcome::Undecided,
        }
    }
}
