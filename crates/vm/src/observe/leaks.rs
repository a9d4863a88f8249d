//! Loaders that should be dead, each with the shortest chain of strong references to it.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::Arc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::printable;
use super::record::Journal;
use crate::class::Role;
use crate::machine::print_error;
use crate::prelude::*;

/// How an object is held.
#[derive(Clone, Copy)]
enum Edge {
    Thread(u32),
    Stack(u32),
    Machine(&'static str),
    Field(Object, Field),
    Element(Object, usize),
    /// What the machine holds for an object, a class or a loader.
    Internal(Object, &'static str),
}

pub(super) fn report(thread: &Thread, journal: &Journal) {
    let report = vm().threads.stop_the_world(thread, |threads| {
        let holders = search(threads);
        let mut report = String::new();
        for loader in vm().registry.loaders() {
            let Some(object) = loader.object.filter(|it| holders.contains_key(it)) else {
                continue;
            };
            let fate = match journal.replacement_of(loader) {
                _ if jdk::is_closed(object) => "was closed".to_owned(),
                Some(successor) => format!("was replaced by {successor}"),
                None => continue,
            };
            let _ = writeln!(report, "leak: the loader {loader} {fate}, and is still held by");
            chain_to(object, &holders)
                .iter()
                .rev()
                .for_each(|link| _ = writeln!(report, "  {link}"));
        }
        report
    });
    print_error(format_args!(
        "{}",
        if report.is_empty() { "No loader has leaked.".into() } else { printable(&report) }
    ));
}

/// Breadth first, so the first way to an object is a shortest one. No referent is followed.
fn search(threads: &[Arc<Thread>]) -> HashMap<Object, Edge> {
    let (mut holders, mut queue) = (HashMap::new(), VecDeque::new());
    let mut found: Vec<_> =
        threads.iter().filter_map(|it| Some((it.peer()?, Edge::Thread(it.id)))).collect();
    Loader::boot().trace(|object| found.push((object, Edge::Machine("the bootstrap loader"))));
    vm().globals.trace(|object| found.push((object, Edge::Machine("a global reference of JNI"))));
    threads.iter().for_each(|thread| {
        thread.trace(&mut |object| found.push((object, Edge::Stack(thread.id))))
    });
    loop {
        for (object, edge) in found.drain(..) {
            if let Entry::Vacant(entry) = holders.entry(object) {
                entry.insert(edge);
                queue.push_back(object);
            }
        }
        let Some(object) = queue.pop_front() else { return holders };
        edges_of(object, &mut found);
    }
}

fn edges_of(object: Object, found: &mut Vec<(Object, Edge)>) {
    let class = object.class();
    let mirrored = Class::from_word(object.hidden_word_if(Role::Mirror));
    let own = class
        .ancestry()
        .flat_map(Class::declared_fields)
        .filter(|it| !it.flags.is_static() && class.references.contains(&it.offset));
    let statics =
        mirrored.into_iter().flat_map(Class::declared_fields).filter(|it| it.flags.is_static());
    let fields = own.chain(statics).filter(|field| field.kind == Kind::Reference);
    found.extend(
        fields.filter_map(|field| Some((field.get(object).object()?, Edge::Field(object, field)))),
    );
    if class.role == Role::ObjectArray {
        let elements = 0..Array(object).length();
        found.extend(
            elements.filter_map(|it| {
                Some((Array(object).get(it).object()?, Edge::Element(object, it)))
            }),
        );
    }
    found.push((class.mirror, Edge::Internal(object, "its class")));
    mirrored.into_iter().for_each(|it| {
        it.trace(&mut |held| found.push((held, Edge::Internal(object, "what it links to"))))
    });
    let loader = Loader::from_word(object.hidden_word_if(Role::Loader));
    loader.into_iter().for_each(|it| {
        it.trace(|held| found.push((held, Edge::Internal(object, "what it has loaded"))))
    });
}

/// From the object back to a root.
fn chain_to(object: Object, holders: &HashMap<Object, Edge>) -> Vec<String> {
    let thread_name = |id| vm().threads.with_id(id).map(|it| it.name()).unwrap_or_default();
    let (mut chain, mut next) = (Vec::new(), Some(object));
    while let Some(held) = next {
        let how;
        (how, next) = match holders[&held] {
            Edge::Thread(id) => (format!("the thread \"{}\"", thread_name(id)), None),
            Edge::Stack(id) => (format!("the stack of the thread \"{}\"", thread_name(id)), None),
            Edge::Machine(root) => (root.into(), None),
            Edge::Field(holder, field) => {
                let kind = if field.flags.is_static() { "static " } else { "." };
                (format!("  {kind}{}", name::text(field.name())), Some(holder))
            }
            Edge::Element(holder, index) => (format!("  [{index}]"), Some(holder)),
            Edge::Internal(holder, relation) => (format!("  {relation}"), Some(holder)),
        };
        let what = match Class::from_word(held.hidden_word_if(Role::Mirror)) {
            Some(class) => format!("class {class}"),
            None => FieldType(&held.class().descriptor()).to_string(),
        };
        chain.push(format!("{how}: {what}"));
    }
    chain
}

impl Object {
    fn hidden_word_if(self, role: Role) -> Value {
        if self.class().role == role { self.hidden_word() } else { Value::NULL }
    }
}
