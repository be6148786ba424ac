//! Work on several cores, with results in order.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};

/// Analysis and translation recurse over a kernel's structure.
const STACK_BYTES: usize = 16 << 20;

/// How many threads work, and how far each may get ahead of the oldest unfinished item, which bounds memory.
#[derive(Clone, Copy)]
pub struct Workers {
    /// `None` is one for each core.
    pub count: Option<NonZeroUsize>,
    pub lead: usize,
}

impl Workers {
    /// Hands each result to `take` as soon as those before it are done. An error from `take` ends the work.
    pub fn in_order<T: Send, R: Send, E: From<std::io::Error>>(
        self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
        mut take: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let count = self.count.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let (sender, tasks) = mpsc::channel::<(T, mpsc::SyncSender<R>)>();
        let tasks = Mutex::new(tasks);
        let next = || tasks.lock().ok()?.recv().ok();
        let serve = || while next().is_some_and(|(item, result)| result.send(work(item)).is_ok()) {};
        std::thread::scope(|scope| {
            // Moved in, so that the threads stop on every way out.
            let sender = sender;
            for _ in 0..count {
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve)?;
            }
            let mut started = items.into_iter().map_while(|item| {
                let (result, awaited) = mpsc::sync_channel(1);
                sender.send((item, result)).ok().map(|()| awaited)
            });
            let mut pending: VecDeque<_> = started.by_ref().take(count * self.lead).collect();
            // A result is missing only if its thread panicked, which the scope passes on.
            while let Some(Ok(result)) = pending.pop_front().map(|awaited| awaited.recv()) {
                take(result)?;
                pending.extend(started.next());
            }
            Ok(())
        })
    }
}
