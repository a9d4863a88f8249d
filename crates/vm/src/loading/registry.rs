//! Every class and loader that exists, so that the dead ones can be unloaded (JLS 12.7).

use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;

use crate::machine::print;
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct Registry {
    classes: Mutex<Vec<Class>>,
    loaders: Mutex<Vec<Loader>>,
    unloaded: AtomicUsize,
}

impl Registry {
    pub(crate) fn add_class(&self, class: Class) {
        self.classes.lock().push(class);
    }

    pub(super) fn add_loader(&self, object: Object) -> Loader {
        let mut loaders = self.loaders.lock();
        Loader::from_word(object.hidden_word()).unwrap_or_else(|| {
            let loader = Loader::new(Some(object));
            object.set_hidden_word(loader.to_word());
            loaders.push(loader);
            loader
        })
    }

    /// How many classes and interfaces have ever been loaded.
    pub(crate) fn loaded_count(&self) -> usize {
        self.classes.lock().iter().filter(|class| class.is_defined()).count()
            + self.unloaded_count()
    }

    pub(crate) fn unloaded_count(&self) -> usize {
        self.unloaded.load(Relaxed)
    }

    /// They are not rooted.
    pub(crate) fn loaders(&self) -> Vec<Loader> {
        self.loaders.lock().clone()
    }

    /// They are not rooted.
    pub(crate) fn classes(&self) -> Vec<Class> {
        self.classes.lock().clone()
    }

    /// Frees the classes whose mirrors are dead, and the loaders whose objects are.
    ///
    /// # Safety
    /// The world must be stopped, and `is_alive` be the verdict of a complete trace.
    pub(crate) unsafe fn unload(&self, thread: &Thread, is_alive: impl Fn(Object) -> bool) {
        vm().constraints.retain(&is_alive);
        let dead: Vec<_> = self.classes.lock().extract_if(.., |it| !is_alive(it.mirror)).collect();
        self.unloaded.fetch_add(dead.iter().filter(|class| class.is_defined()).count(), Relaxed);
        dead.iter()
            .filter(|class| class.is_defined())
            .for_each(|&class| crate::observe::unloading(thread, class));
        if vm().launch.verbose_class {
            for class in dead.iter().filter(|class| class.is_defined()) {
                print(format_args!("{}", crate::wording::log_unload(*class)));
            }
        }
        // SAFETY: a class or loader is only reached through its object, and that is dead.
        unsafe {
            dead.into_iter().for_each(|class| class.unload());
            let is_dead = |loader: &mut Loader| !loader.object.is_none_or(&is_alive);
            self.loaders.lock().extract_if(.., is_dead).for_each(|loader| {
                crate::observe::unloading_loader(loader);
                loader.unload()
            });
        }
    }
}
