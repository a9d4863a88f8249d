//! Marking. An object marks its class, a class its loader, and a loader its classes.

use parentage_heap::Collection;

use crate::class::{Role, Strength};
use crate::prelude::*;

pub(super) struct Tracer<'h> {
    collection: Collection<'h>,
    unscanned: Vec<Object>,
    /// The references whose referents have not been followed. `None` once all are followed.
    discovered: Option<Vec<(Strength, Object)>>,
    /// A soft reference is strong if it has been used since this time.
    oldest_kept: i64,
}

impl<'h> Tracer<'h> {
    pub(super) fn new(collection: Collection<'h>, oldest_kept: i64) -> Self {
        Self { collection, unscanned: Vec::new(), discovered: Some(Vec::new()), oldest_kept }
    }

    #[inline]
    pub(super) fn visit(&mut self, object: Option<Object>) {
        // SAFETY: an object that is reachable now was reachable at each earlier collection.
        if let Some(object) = object.filter(|it| unsafe { self.collection.mark(it.cell()) }) {
            self.unscanned.push(object);
        }
    }

    #[inline]
    pub(super) fn is_marked(&self, object: Object) -> bool {
        // SAFETY: weak tables drop an object at the collection that frees it.
        unsafe { self.collection.is_marked(object.cell()) }
    }

    pub(super) fn drain(&mut self) {
        while let Some(object) = self.unscanned.pop() {
            let class = object.class();
            self.visit(Some(class.mirror));
            self.visit_fields(object, class.references.iter().map(|&offset| offset as usize));
            match class.role {
                Role::Plain => {}
                Role::ObjectArray => {
                    let elements = 0..Array(object).length();
                    self.visit_fields(object, elements.map(|it| Array::FIRST_ELEMENT + 8 * it));
                }
                Role::Mirror => Class::from_word(object.hidden_word())
                    .into_iter()
                    .for_each(|it| self.scan_class(it)),
                Role::Loader => {
                    let loader = Loader::from_word(object.hidden_word());
                    loader.into_iter().for_each(|it| it.trace(|object| self.visit(Some(object))));
                }
                Role::Reference(strength) => self.discover(strength, object),
            }
        }
    }

    #[inline]
    fn visit_fields(&mut self, object: Object, offsets: impl Iterator<Item = usize>) {
        offsets.for_each(|offset| self.visit(object.load(Kind::Reference, offset).object()));
    }

    fn scan_class(&mut self, class: Class) {
        let statics = class.static_references.clone().step_by(8);
        self.visit_fields(class.mirror, statics.map(|offset| offset as usize));
        class.trace(&mut |object| self.visit(Some(object)));
    }

    fn discover(&mut self, strength: Strength, reference: Object) {
        let Some(referent) = jdk::reference::REFERENT.get(reference).object() else { return };
        let is_strong = match strength {
            Strength::Soft => {
                jdk::soft_reference::TIMESTAMP.get(reference).long() >= self.oldest_kept
            }
            Strength::Final => jdk::reference::NEXT.get(reference) != Value::NULL,
            Strength::Weak | Strength::Phantom => false,
        };
        match &mut self.discovered {
            Some(discovered) if !is_strong => discovered.push((strength, reference)),
            _ => self.visit(Some(referent)),
        }
    }

    pub(super) fn end_discovery(&mut self) -> Vec<(Strength, Object)> {
        self.discovered.take().unwrap_or_default()
    }

    pub(super) fn finish(self) -> Collection<'h> {
        self.collection
    }
}
