//! Method tables. Selection (JVMS 5.4.6) is done for a method and a receiver's class when a call
//! first needs it, and is an index from then on. A table only points to supertypes' methods, so
//! it needs no rule for unloading.

use parentage_link::select::{select_interface, select_virtual};

use crate::prelude::*;
use crate::wording;

impl Class {
    /// What an instance runs for the method with this slot, if that is known.
    #[inline]
    pub(crate) fn selected(self, slot: u32) -> Option<Method> {
        Method::from_word(self.selected.get(slot as usize)?.load(Acquire).into())
    }

    /// The same for a method that a call names through the interface `owner`.
    #[inline]
    pub(crate) fn selected_through(self, owner: Self, resolved: Method) -> Option<Method> {
        let selected = self.selected(self.interface_slot(resolved)?)?;
        (owner == resolved.class || self.is_assignable_to(owner)).then_some(selected)
    }

    #[inline]
    fn interface_slot(self, method: Method) -> Option<u32> {
        let &(_, first) = self.all_interfaces.iter().find(|(it, _)| *it == method.class)?;
        Some(first + method.index)
    }

    /// What an instance runs for a call to `resolved` that names `owner`. If that is an interface,
    /// the call is an `invokeinterface`.
    pub(crate) fn select(self, thread: &Thread, owner: Self, resolved: Method) -> Result<Method> {
        if owner.is_interface() && !self.is_assignable_to(owner) {
            return Err(wording::unimplemented_interface(thread, self, owner, resolved));
        }
        let is_of_interface = resolved.class.is_interface();
        let slot =
            if is_of_interface { self.interface_slot(resolved) } else { Some(resolved.slot) };
        if let Some(selected) = slot.and_then(|slot| self.selected(slot)) {
            return Ok(selected);
        }
        let (profile, method) = (self.profile(), resolved.to_link());
        let as_virtual = select_virtual(profile, self, method);
        let as_interface = is_of_interface.then(|| select_interface(profile, self, method));
        let selection = as_interface.filter(|_| owner.is_interface()).unwrap_or(as_virtual);
        let selected = Method::from(
            selection
                .map_err(|error| wording::select_error(thread, Some(self), resolved, error))?,
        );
        // The two instructions share the entry, so it is kept only where they agree.
        if as_interface.is_none_or(|it| it == as_virtual)
            && let Some(entry) = slot.and_then(|slot| self.selected.get(slot as usize))
        {
            entry.store(selected.to_word().pointer(), Release);
        }
        Ok(selected)
    }
}
