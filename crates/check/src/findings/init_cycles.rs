//! Cycles of initializers that two threads can enter at different classes, and so deadlock.

use hashbrown::HashMap;
use parentage_link::Class as _;
use parentage_link::initialize::{lookup_initializer, prerequisites};
use petgraph::graph::{DiGraph, NodeIndex};

use super::Findings;
use crate::reach::Path;
use crate::report::{Kind, Phase, Severity};
use crate::summary::Target;
use crate::world::{Class, Method};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'w> {
    /// The initialization of a class.
    Class(Class<'w>),
    Method(Method<'w>),
}

impl<'w> Findings<'_, 'w> {
    pub(super) fn add_init_cycles(&mut self) {
        let cycles = self.initializer_cycles();
        let cycle_of: HashMap<_, _> = cycles
            .iter()
            .enumerate()
            .flat_map(|(at, nodes)| nodes.iter().map(move |&it| (it, at)))
            .collect();
        let mut entrances = vec![Vec::new(); cycles.len()];
        for (class, _) in self.linkage.classes().filter(|_| !cycles.is_empty()) {
            for method in
                class.methods().filter(|&it| self.reach.method(it.into()).exposure.is_possible())
            {
                let own =
                    [Node::Class(class), Node::Method(method)].map(|it| cycle_of.get(&it).copied());
                for triggered in self.successors(Node::Method(method)).filter_map(Node::class) {
                    let entered = triggered
                        .ancestry()
                        .find_map(|it| Some((it, *cycle_of.get(&Node::Class(it))?)));
                    if let Some((entered, cycle)) =
                        entered.filter(|&(_, cycle)| !own.contains(&Some(cycle)))
                        && entrances[cycle].len() < 2
                        && !entrances[cycle].iter().any(|&(known, _)| known == entered)
                    {
                        entrances[cycle].push((entered, method));
                    }
                }
            }
        }
        for (nodes, entrances) in cycles.iter().zip(entrances) {
            let mut classes: Vec<_> = nodes.iter().filter_map(|it| it.class()).collect();
            classes.sort_by_key(|it| (it.declared().name(), it.id()));
            if let [(one, from_one), (other, from_other), ..] = entrances[..] {
                self.add(Severity::Warning, Path::default(), |this| {
                    let [from_one, from_other] = [from_one, from_other].map(crate::wording::method);
                    let message = format!(
                        "the initializers of {one} and {other} need each other, so two threads can deadlock: one in {from_one}, one in {from_other}"
                    );
                    let cause = format!("{} has initializers that can deadlock", this.library(classes[0].id()));
                    this.about(classes[0].id(), Kind::InitCycle, Phase::Initialize, message, cause)
                });
            }
        }
    }

    /// The strongly connected components that hold at least two classes.
    fn initializer_cycles(&self) -> Vec<Vec<Node<'w>>> {
        let mut graph = DiGraph::<Node<'w>, ()>::new();
        let mut indices = HashMap::new();
        let is_initialized =
            |class: &Class<'w>| self.reach.class(class.id()).initialized.exposure.is_possible();
        for class in self.linkage.classes().map(|(class, _)| class).filter(is_initialized) {
            indices.insert(Node::Class(class), graph.add_node(Node::Class(class)));
        }
        let mut next = 0;
        while let Some(&node) = graph.node_weight(NodeIndex::new(next)) {
            for successor in self.successors(node) {
                let to = *indices.entry(successor).or_insert_with(|| graph.add_node(successor));
                graph.add_edge(NodeIndex::new(next), to, ());
            }
            next += 1;
        }
        let has_two_classes = |component: &Vec<NodeIndex>| {
            component.iter().filter_map(|&it| graph[it].class()).nth(1).is_some()
        };
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(has_two_classes);
        components.map(|component| component.into_iter().map(|it| graph[it]).collect()).collect()
    }

    /// What surely follows from a node: initializations, and calls that need no selection.
    fn successors(&self, node: Node<'w>) -> impl Iterator<Item = Node<'w>> {
        let (world, linkage) = (self.world, self.linkage);
        let of_class = node.class().into_iter().flat_map(|class| {
            let prerequisites = prerequisites(class).into_iter().filter(|it| !it.is_platform());
            prerequisites.map(Node::Class).chain(lookup_initializer(class).map(Node::Method))
        });
        let method = if let Node::Method(method) = node {
            linkage.of(method.class.id()).map(|it| (method, it))
        } else {
            None
        };
        let of_method = method.into_iter().flat_map(move |(method, linked)| {
            linked.summary.sites(method.index).flat_map(move |(_, target)| {
                let (triggered, callee) = match target {
                    Target::Initialize(id) => (world.class(id), None),
                    Target::Instantiate(id) => {
                        (world.class(id).filter(|it| !it.is_interface()), None)
                    }
                    Target::Call(id) => {
                        let callee = world.method(id);
                        (callee.filter(|it| it.flags().is_static()).map(|it| it.class), callee)
                    }
                    _ => (None, None),
                };
                // Code runs only once its own class and superclasses have begun to initialize.
                let triggered = triggered.filter(|&it| !method.class.is_subclass_of(it));
                triggered.map(Node::Class).into_iter().chain(callee.map(Node::Method))
            })
        });
        of_class.chain(of_method)
    }
}

impl<'w> Node<'w> {
    fn class(self) -> Option<Class<'w>> {
        if let Self::Class(class) = self { Some(class) } else { None }
    }
}
