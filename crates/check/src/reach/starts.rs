//! The order in which the survey enters methods from outside.

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};
use parentage_base::name;
use parentage_link::Class as _;
use petgraph::graph::DiGraph;

use crate::linkage::Linkage;
use crate::summary::Target;
use crate::world::{MemberId, Method};

/// Static initializers are in none of the lists.
#[derive(Default)]
pub(super) struct Starts<'w> {
    /// The methods that no instruction could call, and that are not virtual.
    pub uncalled: Vec<Method<'w>>,
    pub uncalled_virtual: Vec<Method<'w>>,
    /// In an order in which each brings its guards to those after it: the virtual methods, least
    /// surely called first, and then the others, callers first.
    pub called: Vec<Method<'w>>,
}

impl<'w> Starts<'w> {
    /// `methods` is by [`Linkage::method_index`].
    pub(super) fn new(linkage: &Linkage<'w>, methods: &FixedBitSet) -> Self {
        let mut called = FixedBitSet::with_capacity(linkage.method_count());
        let mut dispatched = HashSet::new();
        for target in linkage.classes().flat_map(|(_, linked)| linked.summary.targets()) {
            match target {
                Target::Call(callee) if linkage.of(callee.class).is_some() => {
                    called.insert(linkage.method_index(callee))
                }
                Target::Dispatch { resolved, .. } => {
                    dispatched.insert(resolved);
                }
                _ => {}
            }
        }
        let signature =
            |id: MemberId| Some(linkage.world.class(id.class)?.method(id.index).signature);
        let signatures: HashSet<_> = dispatched.iter().copied().filter_map(signature).collect();

        let (mut starts, mut called_directly) = (Self::default(), Vec::new());
        for method in linkage.classes().flat_map(|(class, _)| class.methods()) {
            let number = linkage.method_index(method.into());
            if !methods.contains(number) || method.signature().name == name::CLINIT {
                continue;
            }
            let is_called = called.contains(number)
                || method.is_virtual()
                    && signatures.contains(&method.class.method(method.index).signature);
            match (is_called, method.is_virtual()) {
                (false, false) => starts.uncalled.push(method),
                (false, true) => starts.uncalled_virtual.push(method),
                (true, false) => called_directly.push(method),
                (true, true) => starts.called.push(method),
            }
        }
        starts.called.sort_by_cached_key(|&method| {
            let mut overridden = method
                .class
                .supertypes()
                .filter_map(|it| Method::declared_in(it, method.signature()));
            overridden.any(|it| dispatched.contains(&MemberId::from(it)))
        });
        starts.called.extend(callers_first(linkage, called_directly));
        starts
    }
}

/// Methods that only call each other have no start among them. Each must then be entered before the
/// helpers that it guards.
fn callers_first<'w>(linkage: &Linkage<'w>, methods: Vec<Method<'w>>) -> Vec<Method<'w>> {
    let mut calls = DiGraph::<Method<'w>, ()>::new();
    let mut nodes = HashMap::new();
    for method in methods {
        nodes.insert(MemberId::from(method), calls.add_node(method));
    }
    for caller in calls.node_indices() {
        let method = calls[caller];
        let Some(linked) = linkage.of(method.class.id()) else { continue };
        for (_, target) in linked.summary.sites(method.index) {
            if let Target::Call(callee) = target
                && let Some(&callee) = nodes.get(&callee)
            {
                calls.add_edge(caller, callee, ());
            }
        }
    }
    let callees_first = petgraph::algo::kosaraju_scc(&calls);
    callees_first.into_iter().rev().flatten().map(|it| calls[it]).collect()
}
