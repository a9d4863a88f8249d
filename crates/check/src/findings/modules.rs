//! What keeps the boot layer from being built, and what one module may not use of another.

use parentage_base::name;
use parentage_link::ModuleDenial;
use parentage_program::{LoaderId, LoaderKind};

use super::Findings;
use crate::reach::Path;
use crate::report::{Finding, Kind, Phase, Severity};
use crate::wording;
use crate::world::{Class, ClassId};

impl<'w> Findings<'_, 'w> {
    /// These stop `java` before any code runs, so they are errors whatever is reached.
    pub(super) fn add_layer_faults(&mut self) {
        let (program, catalog) = (self.world.program, self.world.catalog);
        let loaders = (0..).map(LoaderId).zip(&program.loaders);
        let Some((loader, _)) =
            loaders.into_iter().find(|(_, it)| it.kind == LoaderKind::Application)
        else {
            return;
        };
        for module in catalog.modules.resolved.iter().filter(|it| !it.is_of_jdk) {
            for absent in module
                .requires()
                .filter(|it| !it.is_static && catalog.modules.named(&it.name).is_none())
            {
                self.add(Severity::Error, Path::default(), |this| {
                    let message = format!(
                        "the module {} requires {}, which is not found",
                        module.name, absent.name
                    );
                    let cause = format!("no input supplies the module {}", absent.name);
                    let place = (loader, module.source(), "module-info".to_owned());
                    Finding {
                        throws: Some("java.lang.module.FindException"),
                        ..this.about_name(place, Kind::MissingModule, Phase::Load, message, cause)
                    }
                });
            }
        }
        for &(package, sources) in &catalog.modules.split {
            let classes = sources
                .iter()
                .flat_map(|&it| program.source(it).classes().map(move |(_, class)| (class, it)));
            let Some((first, source)) =
                classes.filter(|(it, _)| name::package_of(it) == package).min()
            else {
                continue;
            };
            let [one, other] = sources.map(|it| wording::module_name(program, it));
            let throws = match self.is_exported_twice(package, sources) {
                true => "java.lang.module.ResolutionException",
                false => "java.lang.LayerInstantiationException",
            };
            self.add(Severity::Error, Path::default(), |this| {
                let message = format!("the package {} is in two modules", name::dotted(package));
                let cause = format!("the modules {one} and {other} share packages");
                Finding {
                    throws: Some(throws),
                    ..this.about_name(
                        (loader, source, name::dotted(first)),
                        Kind::SplitPackage,
                        Phase::Load,
                        message,
                        cause,
                    )
                }
            });
        }
    }

    /// The module that the one of `user` requires, that is not there, and that is named for a class.
    pub(super) fn absent_module_for(&self, user: ClassId, class: &[u8]) -> Option<String> {
        let (modules, class) = (&self.world.catalog.modules, name::dotted(class));
        let required = modules.of(self.world.entry(user).source)?.requires();
        let is_named =
            |module: &str| class.strip_prefix(module).is_some_and(|it| it.starts_with('.'));
        let mut absent = required.filter(|it| !it.is_static && modules.named(&it.name).is_none());
        absent.find(|it| is_named(&it.name)).map(|it| it.name.clone())
    }

    /// Whether some module gets a package from both sources, which the resolver sees before the layer does.
    fn is_exported_twice(&self, package: &[u8], sources: [parentage_program::SourceId; 2]) -> bool {
        let (modules, package) = (&self.world.catalog.modules, name::dotted(package));
        modules.resolved.iter().filter(|it| !it.is_of_jdk).any(|reader| {
            sources.iter().filter_map(|&it| modules.of(it)).all(|holder| {
                let is_seen = |it: &parentage_classfile::PackageGrant| {
                    it.package == package && (it.to.is_empty() || it.to.contains(&reader.name))
                };
                holder.name == reader.name
                    || modules.reads(reader.source(), holder.source())
                        && holder
                            .descriptor
                            .as_ref()
                            .is_none_or(|it| it.exports.iter().any(is_seen))
            })
        })
    }

    /// The message and the cause when the module of `user` may not use a public class.
    pub(super) fn denial(
        &self,
        user: ClassId,
        class: Class<'w>,
        denial: ModuleDenial,
    ) -> (String, String) {
        let modules = &self.world.catalog.modules;
        let [from, to] = [self.world.entry(user).source, class.source()].map(|it| modules.of(it));
        let owner = to.map_or("the class path", |it| &it.name);
        match (denial, from) {
            (ModuleDenial::NotRead, Some(from)) => (
                format!("{class} belongs to {owner}"),
                format!("the module {} does not read {owner}", from.name),
            ),
            _ => (
                format!(
                    "{class} is internal to {}",
                    if class.is_platform() { "the JDK" } else { "its module" }
                ),
                format!("{owner} does not export {}", name::dotted(class.declared().package())),
            ),
        }
    }
}
