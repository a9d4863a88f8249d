//! Providers that `ServiceLoader` cannot make.

use hashbrown::HashSet;
use parentage_base::{Throwable, name};
use parentage_link::{Class as _, Hierarchy as _};

use super::{Findings, severity};
use crate::reach::Path;
use crate::report::{Finding, Kind, Phase, Severity};
use crate::services::{Provider, ProviderFault, Services};
use crate::wording;
use crate::world::Class;

impl<'w> Findings<'_, 'w> {
    pub(super) fn add_broken_providers(&mut self, services: &Services<'w>) {
        let mut uses: Vec<_> =
            self.reach.services.iter().map(|it| (it.loader, it.service, it.path)).collect();
        uses.sort_by_key(|(_, _, path)| {
            !path.exposure.lets_through(Throwable::ServiceConfiguration)
        });
        for file in &services.files {
            uses.extend(
                self.linker
                    .find_class(file.loader, &file.service)
                    .map(|it| (file.loader, it, Path::default())),
            );
        }
        let (mut examined, mut reported) = (HashSet::new(), HashSet::new());
        for (loader, service, path) in
            uses.into_iter().filter(|&(loader, service, _)| examined.insert((loader, service)))
        {
            for provider in services.find_providers(&mut self.linker, loader, service) {
                let unreached = match provider.constructor {
                    // A class that cannot load has its own finding.
                    Ok(_) | Err(ProviderFault::Broken(_)) => continue,
                    Err(ProviderFault::Absent) => Severity::Note,
                    Err(_) => Severity::Warning,
                };
                if reported.insert((provider.file, provider.name.clone())) {
                    let severity =
                        severity(path.exposure, Throwable::ServiceConfiguration, unreached);
                    self.add(severity, path, |this| {
                        this.broken_provider(services, service, provider)
                    });
                }
            }
        }
    }

    fn broken_provider(
        &self,
        services: &Services<'w>,
        service: Class<'w>,
        provider: Provider<'w>,
    ) -> Finding {
        let (file, name) = (&services.files[provider.file], &provider.name);
        let mut cause = format!(
            "{} declares providers that cannot be used",
            wording::source_name(self.world.program, file.source)
        );
        let message = match provider.constructor {
            Err(ProviderFault::BadFile(why)) => format!("{}: {why}", name::text(file.path)),
            Err(ProviderFault::NotSubtype(class)) => {
                match class.supertypes().find(|it| it.name() == service.name()) {
                    Some(twin) => {
                        cause = self.twinning([twin.id(), service.id()]);
                        format!("the provider {name} implements another loader's {service}")
                    }
                    None => format!("the provider {name} is not a subtype of {service}"),
                }
            }
            Err(ProviderFault::NotInstantiable(_)) => {
                format!(
                    "the provider {name} of {service} is not a public class with a public constructor that takes nothing"
                )
            }
            _ => format!("the provider {name} of {service} is not found"),
        };
        self.about_name(
            (file.loader, file.source, provider.name),
            Kind::BrokenService,
            Phase::Use,
            message,
            cause,
        )
        .on_class(service.name())
        .throwing(Throwable::ServiceConfiguration)
    }
}
