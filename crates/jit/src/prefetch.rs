//! Translates on idle cores the kernels that are likely to be needed next.
//!
//! A program uses most kernels of its own modules, and very few of each of a library's. So once it has needed a good
//! share of a module, the rest are translated in the module's order. Instances of templates are left out: they are
//! alternatives, such as one for each type, of which a program picks one or two.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use redden_device::Image;
use redden_sass::FunctionId;

/// Guesses never come to more than so many times the code that was needed of their module.
const MOST_WASTE: u64 = 4;
const MOST_THREADS: usize = 4;

/// By the digest of its image.
type Kernel = (Vec<u8>, FunctionId);

#[derive(Default)]
pub(crate) struct Prefetcher {
    state: Mutex<State>,
    finished: Condvar,
}

#[derive(Default)]
struct State {
    /// For each image, the kernels that were needed, or `None` once all the others have been queued.
    needed: HashMap<Vec<u8>, Option<HashSet<FunctionId>>>,
    queue: VecDeque<(Arc<Image>, FunctionId)>,
    running: HashSet<Kernel>,
    threads: usize,
}

impl Prefetcher {
    /// Notes that the cache lacks a kernel that is needed now, and waits if that is being translated already. `fill`
    /// puts a kernel into the cache, and says whether it could.
    pub fn note_miss(
        self: &Arc<Self>,
        image: &Arc<Image>,
        id: FunctionId,
        fill: impl Fn(&Image, &str) -> bool + Clone + Send + 'static,
    ) {
        let mut state = self.lock();
        state.queue.retain(|(other, queued)| *queued != id || other.digest() != image.digest());
        let guesses = state.guesses(image, id);
        state.queue.extend(guesses.into_iter().map(|guess| (Arc::clone(image), guess)));

        let idle_cores = std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        while state.threads < idle_cores.min(MOST_THREADS).min(state.queue.len()) {
            let (prefetcher, fill) = (Arc::clone(self), fill.clone());
            if std::thread::Builder::new().spawn(move || prefetcher.work(fill)).is_err() {
                break;
            }
            state.threads += 1;
        }
        let kernel = (image.digest().to_vec(), id);
        drop(self.finished.wait_while(state, |state| state.running.contains(&kernel)));
    }

    fn work(&self, fill: impl Fn(&Image, &str) -> bool) {
        let mut state = self.lock();
        while let Some((image, id)) = state.queue.pop_front() {
            let kernel = (image.digest().to_vec(), id);
            state.running.insert(kernel.clone());
            drop(state);
            // Whatever is wrong comes to light if the kernel is needed.
            let job = std::panic::AssertUnwindSafe(|| fill(&image, &image.module().function(id).name));
            let is_cached = std::panic::catch_unwind(job).unwrap_or(false);
            state = self.lock();
            state.running.remove(&kernel);
            // If it is the cache that fails, more guesses are of no use.
            state.queue.retain(|(other, _)| is_cached || !Arc::ptr_eq(other, &image));
            self.finished.notify_all();
        }
        state.threads -= 1;
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn guesses(&mut self, image: &Image, id: FunctionId) -> Vec<FunctionId> {
        let entry = self.needed.entry(image.digest().to_vec()).or_insert_with(|| Some(HashSet::new()));
        let Some(needed) = entry else { return Vec::new() };
        needed.insert(id);
        let (had, rest): (Vec<_>, Vec<_>) =
            image.module().kernels().partition(|kernel| needed.contains(kernel));
        let size = |kernels: &[_]| {
            kernels.iter().map(|&id| u64::from(image.module().function(id).size)).sum::<u64>()
        };
        if size(&rest) > MOST_WASTE * size(&had) {
            return Vec::new();
        }
        *entry = None;
        rest.into_iter().filter(|&id| !image.module().function(id).demangled_name().contains('<')).collect()
    }
}
