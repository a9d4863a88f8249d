//! Both verifiers let any object pass as any interface (JVMS 4.10.1.2), and leave the failure to
//! the day that it is called. These are the places where they did.

use hashbrown::HashSet;

use super::names::Names;
use super::types::NameId;

/// An instruction uses a `class` as an `interface`, which it may not implement.
///
/// The use is as the receiver of `invokeinterface`, an argument, a field's new value or a result.
/// `class` may itself be an interface, and the verifier has not loaded it for this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assumption<'a> {
    /// An index into the file's methods.
    pub method: u32,
    /// The first such instruction that the verifier met in the method.
    pub pc: u32,
    pub class: &'a [u8],
    pub interface: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Conversion {
    pub(super) method: u32,
    pub(super) class: NameId,
    pub(super) interface: NameId,
}

#[derive(Debug, Default)]
pub(super) struct Assumptions {
    places: Vec<(Conversion, u32)>,
    seen: HashSet<Conversion>,
}

impl Assumptions {
    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.seen.clear();
    }

    pub(super) fn record(&mut self, conversion: Conversion, pc: u32) {
        if self.seen.insert(conversion) {
            self.places.push((conversion, pc));
        }
    }

    pub(super) fn iter<'a>(&'a self, names: &'a Names) -> impl Iterator<Item = Assumption<'a>> {
        self.places.iter().map(|&(Conversion { method, class, interface }, pc)| Assumption {
            method,
            pc,
            class: names.text(class),
            interface: names.text(interface),
        })
    }
}
