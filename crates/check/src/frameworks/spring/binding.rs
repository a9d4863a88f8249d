//! `@ConfigurationProperties`: Spring calls a setter or a getter only if its property is set.

use parentage_base::descriptor::MethodDescriptor;
use parentage_base::limits::MAX_SPRING_DEPTH;
use parentage_base::name;
use parentage_link::Class as _;

use super::class_path::ClassPath;
use super::environment::Environment;
use super::{Bean, Role};
use crate::world::Class;

/// Adds the calls to `bean`, and returns the objects inside it that are filled too.
pub(super) fn bind<'a, 'w>(
    class_path: &ClassPath<'a, 'w>,
    environment: &Environment<'_, 'a, 'w>,
    bean: &mut Bean,
    prefix: &str,
) -> Vec<Bean> {
    let mut binder = Binder { class_path, environment, nested: Vec::new() };
    binder.bind(bean, prefix, 0);
    binder.nested
}

struct Binder<'b, 'c, 'a, 'w> {
    class_path: &'b ClassPath<'a, 'w>,
    environment: &'b Environment<'c, 'a, 'w>,
    nested: Vec<Bean>,
}

impl Binder<'_, '_, '_, '_> {
    fn bind(&mut self, bean: &mut Bean, prefix: &str, depth: usize) {
        let Some(class) = self.class_path.world.class(bean.class) else { return };
        if depth > MAX_SPRING_DEPTH || !prefix.is_empty() && !self.environment.has_under(prefix) {
            return;
        }
        for method in class.ancestry().filter(|it| !it.is_platform()).flat_map(Class::methods) {
            let (signature, flags) = (method.signature(), method.flags());
            let descriptor = MethodDescriptor(signature.descriptor);
            let property =
                match (signature.name.split_at_checked(3), descriptor.parameters().count()) {
                    (Some((b"get", property)), 0) | (Some((b"set", property)), 1) => {
                        name::text(property)
                    }
                    _ => continue,
                };
            let key = if prefix.is_empty() {
                property.into_owned()
            } else {
                format!("{prefix}.{property}")
            };
            if flags.is_static()
                || flags.is_private()
                || flags.is_abstract()
                || !self.environment.has_under(&key)
            {
                continue;
            }
            bean.call(method.into());
            let inner = descriptor.result().class_name().and_then(|it| self.class_path.load(it));
            if let Some(inner) =
                inner.filter(|it| signature.name.starts_with(b"get") && !it.is_platform())
            {
                let mut inner = Bean {
                    class: inner.id(),
                    role: Role::Result,
                    calls: Vec::new(),
                    undecided: bean.undecided.clone(),
                    brought_in_by: Some(bean.class),
                };
                self.bind(&mut inner, &key, depth + 1);
                // One that takes no property of its own is converted from text.
                if !inner.calls.is_empty() {
                    self.nested.push(inner);
                }
            }
        }
    }
}
