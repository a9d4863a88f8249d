//! From what loaders have done to the nearest tree that `check` can model.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hashbrown::{HashMap, HashSet};

use super::journal::{Page, Pages};

pub(super) struct Portrait {
    pub serial: u64,
    pub name: String,
    pub class: String,
    pub parent: String,
    pub is_child_first: bool,
    pub path: Vec<PathBuf>,
    /// How many loaders it stands for.
    pub count: usize,
    /// Where it departs from what the loader did.
    pub notes: Vec<String>,
}

/// Whether loaders that are alike in everything, as after a redeployment, become one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likes {
    Merged,
    Apart,
}

/// The application's loader comes first.
pub(super) fn portraits(pages: &Pages, system: u64, likes: Likes) -> Vec<Portrait> {
    let parents = choose_parents(pages);
    let mut order: Vec<_> = pages.keys().copied().collect();
    order.sort_by_cached_key(|&serial| ancestors(&parents, serial).count());

    let mut names = Names::default();
    let (mut portraits, mut places) = (Vec::<Portrait>::new(), HashMap::<u64, usize>::new());
    let mut by_looks = HashMap::new();
    for serial in order {
        let (page, parent) = (&pages[&serial], parents.get(&serial).copied());
        let parent_name = parent.map_or(page.root.into(), |it| portraits[places[&it]].name.clone());
        let (path, is_child_first) = (page.path(), page.is_child_first(parent));
        let looks = (&page.class, &page.name, parent_name.clone(), path.clone(), is_child_first);
        let place = match likes {
            Likes::Merged if serial != system => *by_looks.entry(looks).or_insert(portraits.len()),
            _ => portraits.len(),
        };
        if place == portraits.len() {
            portraits.push(Portrait {
                serial,
                name: names.unique(&page.name),
                class: page.class.clone(),
                parent: parent_name,
                is_child_first,
                path,
                count: 0,
                notes: Vec::new(),
            });
        }
        portraits[place].count += 1;
        places.insert(serial, place);
    }
    for place in 0..portraits.len() {
        let serial = portraits[place].serial;
        let name_of = |other| places.get(&other).map(|&it| portraits[it].name.clone());
        portraits[place].notes = pages[&serial].notes(serial, &parents, name_of);
    }
    let built_in = pages.iter().find(|(_, page)| page.is_built_in && page.defined > 0);
    let application = built_in.map_or(system, |(&serial, _)| serial);
    portraits.sort_by_key(|it| (it.serial != application, it.serial));
    portraits
}

fn ancestors(parents: &BTreeMap<u64, u64>, serial: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(parents.get(&serial), |it| parents.get(it)).copied()
}

/// A loader's own parent; or its chief lender, if it loses no ancestor by that. No circle is closed.
fn choose_parents(pages: &Pages) -> BTreeMap<u64, u64> {
    let mut parents = BTreeMap::new();
    let adopt = |parents: &mut BTreeMap<u64, u64>, child: u64, parent: u64| {
        if pages.contains_key(&parent)
            && parent != child
            && ancestors(parents, parent).all(|it| it != child)
        {
            parents.insert(child, parent);
        }
    };
    for (&serial, page) in pages {
        page.parent.into_iter().for_each(|parent| adopt(&mut parents, serial, parent));
    }
    for (&serial, page) in pages {
        if let Some((&lender, _)) = page.lenders.iter().max_by_key(|&(_, count)| count)
            && page.parent.is_none_or(|own| ancestors(&parents, lender).any(|it| it == own))
        {
            adopt(&mut parents, serial, lender);
        }
    }
    parents
}

impl Page {
    fn path(&self) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        self.declared.iter().chain(&self.used).filter(|&it| seen.insert(it)).cloned().collect()
    }

    fn times_asked(&self, parent: Option<u64>) -> usize {
        self.asked.get(&parent).copied().unwrap_or(0)
    }

    /// A loader that never calls `findLoadedClass` is not seen to ask anyone.
    fn is_child_first(&self, parent: Option<u64>) -> bool {
        !self.is_built_in && self.defined > 0 && self.times_asked(parent) < self.requested.max(1)
    }

    fn notes(
        &self,
        serial: u64,
        parents: &BTreeMap<u64, u64>,
        name_of: impl Fn(u64) -> Option<String>,
    ) -> Vec<String> {
        let classes = |count| format!("{count} class{}", if count == 1 { "" } else { "es" });
        let (parent, mut notes) = (parents.get(&serial).copied(), Vec::new());
        if self.fileless > 0 {
            notes.push(format!("it defined {} from no file", classes(self.fileless)));
        }
        if self.modular > 0 {
            let count = classes(self.modular);
            notes.push(format!("it defined {count} from the module path; give check the same -p"));
        }
        if self.declared.is_empty() && !self.used.is_empty() {
            notes.push("it does not tell its path, so this has only the files that it used".into());
        }
        if self.is_child_first(parent) && self.times_asked(parent) > 0 {
            notes.push("it asked its parent first for some classes only".into());
        }
        for (&lender, &count) in &self.lenders {
            let outcome = match ancestors(parents, serial).position(|it| it == lender) {
                Some(0) => "which is made its parent here",
                Some(_) => continue,
                None => "which it does not see here",
            };
            let Some(lender) = name_of(lender) else { continue };
            let count = classes(count);
            notes.push(format!("it got {count} from {lender}, not through its parent, {outcome}"));
        }
        notes
    }
}

/// The names that are taken, each with the last number that was tried after it.
struct Names(HashMap<String, usize>);

impl Default for Names {
    fn default() -> Self {
        Self(["boot", "bootstrap", "platform", "extension"].map(|it| (it.into(), 1)).into())
    }
}

impl Names {
    fn unique(&mut self, wanted: &str) -> String {
        let wanted = Some(wanted.trim()).filter(|it| !it.is_empty()).unwrap_or("loader");
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let number = self.0.entry_ref(wanted).and_modify(|it| *it += 1).or_insert(2);
            name = format!("{wanted}-{number}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
