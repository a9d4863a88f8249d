//! Virtual calls that can select only one method, whatever the program instantiates.

use std::cell::OnceCell;

use hashbrown::HashMap;
use parentage_link::Class as _;

use crate::linkage::Linkage;
use crate::world::{Class, ClassId, MemberId, Method};

/// A class with more subclasses than this is taken to have one that overrides.
const MAX_SUBCLASSES: usize = 64;

pub(super) struct Overrides<'a, 'w> {
    linkage: &'a Linkage<'w>,
    direct_subclasses: OnceCell<HashMap<ClassId, Vec<Class<'w>>>>,
    known: HashMap<(ClassId, MemberId), bool>,
}

impl<'a, 'w> Overrides<'a, 'w> {
    pub(super) fn new(linkage: &'a Linkage<'w>) -> Self {
        Self { linkage, direct_subclasses: OnceCell::new(), known: HashMap::new() }
    }

    /// Whether a call of `resolved` through `owner` always runs that very method. Behind an
    /// interface there may always be a lambda or a proxy.
    pub(super) fn is_only_target(&mut self, owner: Class<'w>, resolved: Method<'w>) -> bool {
        if owner.is_interface() || owner.is_platform() || resolved.flags().is_abstract() {
            return false;
        }
        let subclasses = self.direct_subclasses.get_or_init(|| {
            let mut subclasses = HashMap::<_, Vec<_>>::new();
            for (class, _) in self.linkage.classes() {
                if let Some(superclass) = class.superclass().filter(|it| !it.is_platform()) {
                    subclasses.entry(superclass.id()).or_default().push(class);
                }
            }
            subclasses
        });
        if !subclasses.contains_key(&owner.id()) {
            return true;
        }
        *self.known.entry((owner.id(), resolved.into())).or_insert_with(|| {
            let (mut pending, mut seen) = (vec![owner], 0);
            while let Some(class) = pending.pop() {
                for &subclass in subclasses.get(&class.id()).into_iter().flatten() {
                    seen += 1;
                    if seen > MAX_SUBCLASSES
                        || Method::declared_in(subclass, resolved.signature()).is_some()
                    {
                        return false;
                    }
                    pending.push(subclass);
                }
            }
            true
        })
    }
}
