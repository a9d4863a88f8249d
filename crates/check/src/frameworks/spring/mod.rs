//! A model of what Spring and Spring Boot do when an application starts.
//!
//! It goes through Spring's own steps, on class files alone:
//!
//! 1. `launch` finds the classes that the program gives to Spring, and `environment` reads the
//!    properties.
//! 2. `parser` follows nested classes, scans (`scan`), imports and auto-configurations
//!    (`auto_configuration`) to an ordered list of configuration classes.
//! 3. `registration` goes down that list, and adds each bean whose conditions hold to the `registry`.
//!    The order is what lets `conditions` decide a condition on beans.
//! 4. `lifecycle` and `binding` say which methods Spring calls on each bean, and `introspection`
//!    which classes its reflection loads.
//!
//! A condition holds, fails or is undecided. What lies behind an undecided one is still listed, with
//! the [`Choice`] that it hangs on.

mod annotations;
mod auto_configuration;
mod bean_conditions;
mod binding;
mod class_path;
mod code;
mod conditions;
mod environment;
mod introspection;
mod launch;
mod lifecycle;
mod metadata;
mod names;
mod outcome;
mod parser;
mod profiles;
mod registration;
mod registry;
mod scan;
mod selectors;
mod yaml;

use std::sync::Arc;

use parentage_base::Name;
use parentage_program::LoaderId;

use crate::entry::EntryPoints;
use crate::linkage::Linkage;
use crate::services::Services;
use crate::world::{ClassId, MemberId};
use class_path::ClassPath;
use conditions::Conditions;
use environment::Environment;
use launch::Launch;
pub(crate) use names::is_of_spring;

/// What must be so for something to happen, worded to follow "only if".
pub(crate) type Choice = Arc<str>;

/// What Spring does, in order.
#[derive(Default)]
pub(crate) struct Model {
    pub beans: Vec<Bean>,
    pub introspections: Vec<Introspection>,
    pub absences: Vec<Absence>,
    /// Files that could not be used, and limits that were met.
    pub notices: Vec<String>,
}

/// An object that Spring makes or is given. Its class need not load or link.
pub(crate) struct Bean {
    pub class: ClassId,
    pub role: Role,
    pub calls: Vec<Call>,
    pub undecided: Option<Choice>,
    pub brought_in_by: Option<ClassId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A configuration, a component or a holder of properties. Spring makes it.
    Component,
    /// What a `@Bean` method or a getter says that it returns. That method makes it.
    Result,
    /// A selector, a registrar or a condition. Spring makes it and calls it, and it is no bean.
    Helper,
}

pub(crate) struct Call {
    pub method: MemberId,
    /// Includes the bean's own choice.
    pub undecided: Option<Choice>,
}

/// Spring lists the members of a class. That links it, and loads each class in their signatures.
pub(crate) struct Introspection {
    pub class: ClassId,
    pub loads: Vec<ClassId>,
    pub undecided: Option<Choice>,
}

/// A class that Spring asks for, and that is not found.
pub(crate) struct Absence {
    pub holder: ClassId,
    pub need: Need,
    pub name: Name,
    pub undecided: Option<Choice>,
    pub brought_in_by: Option<ClassId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Need {
    /// The signature of the holder's method or constructor with this index names it.
    Method(u32),
    Field(u32),
    Import,
    AutoConfiguration,
}

impl Model {
    /// The applications that the entry points start: one for each loader that sees Spring.
    pub(crate) fn of_program<'w>(
        linkage: &Linkage<'w>,
        services: &Services<'w>,
        entries: &EntryPoints,
    ) -> Self {
        let mut model = Self::default();
        for loader in (0..linkage.world.program.loaders.len()).map(|it| LoaderId(it as _)) {
            if linkage.world.catalog.find(loader, names::COMPONENT).is_some() {
                let class_path = ClassPath::new(linkage, services, loader);
                model.start(&class_path, Launch::of_entries(&class_path, entries));
            }
        }
        model
    }

    /// A configuration that no entry point plainly gives to Spring. Unless it enables
    /// auto-configuration, it joins an application of which nothing else is known.
    pub(crate) fn of_configuration<'w>(
        linkage: &Linkage<'w>,
        services: &Services<'w>,
        class: ClassId,
    ) -> Self {
        let class_path = ClassPath::new(linkage, services, linkage.world.entry(class).loader);
        let mut model = Self::default();
        let is_whole = class_path.annotations(class).has(names::ENABLE_AUTO_CONFIGURATION);
        model.start(&class_path, Launch { sources: vec![class], is_whole, ..Launch::default() });
        model
    }

    fn start(&mut self, class_path: &ClassPath<'_, '_>, launch: Launch) {
        if launch.sources.is_empty() {
            return;
        }
        let environment = Environment::new(class_path, &launch);
        let mut conditions = Conditions::new(class_path, environment, &launch);
        let parsed = parser::parse(&mut conditions, &launch);
        let mut beans = parsed.helpers;
        beans.extend(registration::register(
            &mut conditions,
            &parsed.configurations,
            &mut self.absences,
        ));
        beans.append(&mut conditions.consulted);
        self.absences.extend(parsed.absences);
        introspection::add(self, class_path, &beans);
        self.beans.append(&mut beans);
        self.notices.append(&mut class_path.take_notices());
    }
}

/// Whether the classes that Spring's files list under this key are the model's to bring in.
pub(crate) fn lists_auto_configurations(key: &[u8]) -> bool {
    matches!(key, names::ENABLE_AUTO_CONFIGURATION | names::AUTO_CONFIGURATION)
}

/// Whether an annotation is one that makes a class a configuration.
pub(crate) fn marks_configuration(annotation: &[u8]) -> bool {
    matches!(annotation, names::CONFIGURATION | names::IMPORT | names::COMPONENT_SCAN)
}

/// Whether an annotation is one that makes a class a whole application.
pub(crate) fn marks_application(annotation: &[u8]) -> bool {
    annotation == names::ENABLE_AUTO_CONFIGURATION
        || annotation.ends_with(b"/SpringBootApplication")
}
