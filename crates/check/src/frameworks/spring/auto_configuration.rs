//! Which auto-configurations Boot imports, and in which order.

use hashbrown::{HashMap, HashSet};
use parentage_base::Name;

use super::class_path::ClassPath;
use super::names;
use crate::world::ClassId;

/// All that the files on the class path list, sorted by name.
pub(super) fn listed(class_path: &ClassPath<'_, '_>) -> Vec<Name> {
    let mut listed = Vec::new();
    if class_path.find(names::SINCE_BOOT_3).is_none() {
        let factories = class_path.services.factories(names::ENABLE_AUTO_CONFIGURATION);
        // A name that only another loader finds is from a file that only that loader sees.
        let is_foreign = |it: &Name| {
            class_path.find(it).is_none() && class_path.world.catalog.copies(it).next().is_some()
        };
        listed.extend(factories.iter().filter(|it| !it.is_empty() && !is_foreign(it)).cloned());
    }
    if class_path.find(names::SINCE_BOOT_2_7).is_some() {
        listed.extend(class_path.imports(names::AUTO_CONFIGURATION));
    }
    listed.sort();
    listed.dedup();
    listed
}

/// By name, then by `@AutoConfigureOrder`, and then each is put after those that must precede it.
pub(super) fn sort(class_path: &ClassPath<'_, '_>, mut classes: Vec<ClassId>) -> Vec<ClassId> {
    classes.sort_by_cached_key(|&id| {
        let annotations = class_path.annotations(id);
        let order = annotations.first(names::AUTO_CONFIGURE_ORDER).and_then(|it| it.int("value"));
        (order.unwrap_or(0), class_path.world.entry(id).name)
    });
    classes.dedup();
    let wanted = classes.len();
    let predecessors = add_predecessors(class_path, &mut classes);

    let mut sorted = Vec::new();
    let mut seen = HashSet::new();
    for first in 0..wanted {
        if !seen.insert(first) {
            continue;
        }
        let mut stack = vec![(first, predecessors[first].iter())];
        while let Some((current, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|&&it| seen.insert(it)) {
                stack.push((next, predecessors[next].iter()));
                continue;
            }
            if *current < wanted {
                sorted.push(classes[*current]);
            }
            stack.pop();
        }
    }
    sorted
}

/// For each class, the indices of those that must precede it. A class that is only referred to still
/// passes an order on, so it is added to `classes`.
fn add_predecessors(class_path: &ClassPath<'_, '_>, classes: &mut Vec<ClassId>) -> Vec<Vec<usize>> {
    let mut places: HashMap<ClassId, usize> = classes.iter().copied().zip(0..).collect();
    let mut edges = Vec::new();
    let mut current = 0;
    while current < classes.len() {
        let annotations = class_path.annotations(classes[current]);
        for relation in [names::AUTO_CONFIGURE_AFTER, names::AUTO_CONFIGURE_BEFORE] {
            for other in annotations.classes(relation, &["value", "name"]) {
                let Some(other) = class_path.find(&other) else { continue };
                let other = *places.entry(other).or_insert_with(|| {
                    classes.push(other);
                    classes.len() - 1
                });
                let is_after = relation == names::AUTO_CONFIGURE_AFTER;
                edges.push(if is_after { (current, other) } else { (other, current) });
            }
        }
        current += 1;
    }
    edges.sort_unstable();
    let mut predecessors = vec![Vec::new(); classes.len()];
    for (later, earlier) in edges {
        predecessors[later].push(earlier);
    }
    predecessors
}
