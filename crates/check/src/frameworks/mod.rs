//! The classes that frameworks make because a file or an annotation tells them to.

mod marks;
mod web;

use hashbrown::HashMap;
use parentage_base::{Name, name};
use parentage_link::Class as _;
use parentage_program::LoaderId;
use parentage_source::Source;

pub(crate) use marks::{Mark, Marks, is_of_framework};
pub(crate) use web::add_web_components;

use crate::linkage::Linkage;
use crate::world::{Class, ClassId};

const COMPONENT: &[u8] = b"org/springframework/stereotype/Component";
const COMPONENT_SCAN: &[u8] = b"org/springframework/context/annotation/ComponentScan";
const IMPORT: &[u8] = b"org/springframework/context/annotation/Import";
const ENABLE_AUTO_CONFIGURATION: &[u8] =
    b"org/springframework/boot/autoconfigure/EnableAutoConfiguration";
const AUTO_CONFIGURATION: &[u8] = b"org/springframework/boot/autoconfigure/AutoConfiguration";

pub(crate) struct Frameworks<'a, 'w> {
    linkage: &'a Linkage<'w>,
    pub marks: Marks<'a, 'w>,
    /// The components in Sisu's and Plexus's indexes, by each type that they can be asked for as.
    by_role: HashMap<ClassId, Vec<ClassId>>,
    /// Spring's components, sorted by name.
    components: Vec<Class<'w>>,
}

impl<'a, 'w> Frameworks<'a, 'w> {
    pub(crate) fn new(linkage: &'a Linkage<'w>) -> Self {
        let (world, marks) = (linkage.world, Marks(linkage));
        let mut by_role = HashMap::<_, Vec<_>>::new();
        for (loader, spec) in (0..).map(LoaderId).zip(&world.program.loaders) {
            let own =
                spec.path.iter().filter(|it| it.origin != parentage_program::EntryOrigin::Platform);
            for name in own.flat_map(|it| indexed_components(world.program.source(it.source))) {
                let found = world.catalog.find(loader, &Name::from_dotted(&name));
                let Some(class) = found.and_then(|id| world.class(id)) else { continue };
                for role in class.supertypes().filter(|it| !it.is_platform()) {
                    by_role.entry(role.id()).or_default().push(class.id());
                }
            }
        }
        let classes = linkage.classes().map(|(class, _)| class);
        let mut components: Vec<_> = classes
            .filter(|&it| it.is_concrete() && marks.find(it, COMPONENT).next().is_some())
            .collect();
        components.sort_by_key(|it| it.declared().name());
        Self { linkage, marks, by_role, components }
    }

    pub(crate) fn with_role(&self, role: ClassId) -> Vec<ClassId> {
        self.by_role.get(&role).cloned().unwrap_or_default()
    }

    /// What Spring goes on to from a configuration: its imports, its nested configurations, the
    /// components that it scans for, and auto-configurations.
    pub(crate) fn brought_in_by(
        &self,
        class: Class<'w>,
        services: &crate::services::Services<'w>,
    ) -> Vec<ClassId> {
        let catalog = self.linkage.world.catalog;
        let find = |name: &Name| catalog.find(class.loader(), name);
        let imports = self.marks.find(class, IMPORT).flat_map(|it| &it.values);
        let mut brought: Vec<_> = imports.filter_map(find).collect();
        brought.extend(self.components_under([class.declared().name(), b"$"].concat()));
        if self.marks.find(class, COMPONENT_SCAN).next().is_some() {
            // An annotation that stands for a scan, such as `SpringBootApplication`, has its packages.
            let own = self.marks.on(class, None).filter(|it| {
                &*it.class == COMPONENT_SCAN || it.class.ends_with(b"/SpringBootApplication")
            });
            let mut packages: Vec<&[u8]> = own
                .flat_map(|it| &it.values)
                .filter(|it| find(it).is_none())
                .map(|it| &**it)
                .collect();
            if packages.is_empty() {
                packages.push(name::package_of(class.declared().name()));
            }
            brought.extend(
                packages.into_iter().flat_map(|it| self.components_under([it, b"/"].concat())),
            );
        }
        if self.marks.find(class, ENABLE_AUTO_CONFIGURATION).next().is_some() {
            let listed =
                [ENABLE_AUTO_CONFIGURATION, AUTO_CONFIGURATION].map(|it| services.factories(it));
            let excluded: Vec<_> = self.marks.on(class, None).flat_map(|it| &it.values).collect();
            brought.extend(
                listed.into_iter().flatten().filter(|it| !excluded.contains(it)).filter_map(find),
            );
        }
        brought
    }

    fn components_under(&self, prefix: Vec<u8>) -> impl Iterator<Item = ClassId> {
        let first = self.components.partition_point(|it| it.declared().name() < &prefix[..]);
        self.components[first..]
            .iter()
            .take_while(move |it| it.name().starts_with(&prefix))
            .map(|it| it.id())
    }
}

fn indexed_components(source: &Source) -> Vec<String> {
    let sisu = source.text("META-INF/sisu/javax.inject.Named").unwrap_or_default();
    let mut names: Vec<_> = sisu.lines().map(|it| it.trim().to_owned()).collect();
    let plexus = source.text("META-INF/plexus/components.xml");
    names.extend(
        plexus
            .and_then(|xml| elements(&xml, &["implementation"]).ok())
            .into_iter()
            .flatten()
            .map(|(_, name)| name),
    );
    names
}

/// The name and the text of each element that has one of these names.
fn elements(
    xml: &str,
    names: &[&'static str],
) -> Result<Vec<(&'static str, String)>, roxmltree::Error> {
    let document = crate::xml::parse(xml)?;
    let wanted = |node: roxmltree::Node<'_, '_>| {
        let name = names.iter().find(|&&it| node.tag_name().name() == it)?;
        Some((*name, crate::xml::text(node)))
    };
    Ok(document.descendants().filter_map(wanted).collect())
}
