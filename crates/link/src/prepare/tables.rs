use hashbrown::HashMap;
use parentage_base::Signature;

use crate::select::{Selection, lookup_overrider, select_interface, select_virtual};
use crate::{Class, Method, Profile};

/// Selection worked out ahead for one class, so that a call is an index into a table.
#[derive(Clone, Debug)]
pub struct MethodTables<C> {
    /// Starts with the superclass's slots, in their order.
    slots: Vec<Slot<C>>,
    /// The slot of each method of this class, and of each interface method that it inherits.
    slot_of: HashMap<Method<C>, u32>,
    interfaces: Vec<(C, InterfaceTable<C>)>,
}

/// By the index of an interface's method; `None` for one that is not virtual.
type InterfaceTable<C> = Box<[Option<Selection<C>>]>;

#[derive(Clone, Debug)]
struct Slot<C> {
    /// The method for which the slot was made.
    origin: Method<C>,
    selected: Selection<C>,
}

impl<C: Class> MethodTables<C> {
    pub fn new(profile: Profile, class: C, superclass: Option<&Self>) -> Self {
        let mut origins: Vec<_> =
            superclass.iter().flat_map(|it| &it.slots).map(|it| it.origin).collect();
        let mut slot_of = HashMap::new();
        // A public or protected override takes over a slot; a package-private one needs its own
        // as well, since what overrides the inherited method need not override it.
        for (slot, &origin) in (0..).zip(&origins) {
            let holder = lookup_overrider(class, origin);
            if holder.class == class && !holder.flags().is_package_private() {
                slot_of.insert(holder, slot);
            }
        }
        let interface_methods: Vec<_> = class.all_interfaces().flat_map(Class::methods).collect();
        let inherited = origins.clone();
        let mut by_signature: HashMap<Signature<'_>, u32> = (0..)
            .zip(&inherited)
            .filter(|(_, origin)| origin.class.is_interface())
            .map(|(slot, origin)| (origin.signature(), slot))
            .collect();
        let mut add_slot = |origin| {
            origins.push(origin);
            origins.len() as u32 - 1
        };
        for method in class.methods().filter(|method| method.is_virtual()) {
            slot_of.entry(method).or_insert_with(|| add_slot(method));
        }
        for method in interface_methods.iter().filter(|method| method.is_virtual()) {
            if class.ancestry().all(|it| Method::declared_in(it, method.signature()).is_none()) {
                let slot =
                    by_signature.entry(method.signature()).or_insert_with(|| add_slot(*method));
                slot_of.insert(*method, *slot);
            }
        }
        let select = |origin| Slot { origin, selected: select_virtual(profile, class, origin) };
        let table = |interface: C| {
            let select =
                |it: Method<C>| it.is_virtual().then(|| select_interface(profile, class, it));
            (interface, interface.methods().map(select).collect())
        };
        let slots = origins.into_iter().map(select).collect();
        Self { slots, slot_of, interfaces: class.all_interfaces().map(table).collect() }
    }

    /// The slot that `invokevirtual` uses for a method of this class, or for an interface's method
    /// that a reference to this class resolved to. It holds in every subclass.
    pub fn slot_of(&self, resolved: Method<C>) -> Option<u32> {
        self.slot_of.get(&resolved).copied()
    }

    pub fn select_virtual(&self, slot: u32) -> Selection<C> {
        self.slots[slot as usize].selected
    }

    /// `None` if this class does not implement the method's interface.
    pub fn select_interface(&self, resolved: Method<C>) -> Option<Selection<C>> {
        let (_, table) = self.interfaces.iter().find(|(it, _)| *it == resolved.class)?;
        table[resolved.index as usize]
    }
}
