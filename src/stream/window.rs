//! The sink behind `fold`, in which mapped layers wait for their turn to merge.

use std::sync::{Condvar, Mutex};

use ahash::AHashMap;

use super::{Layer, Monitor, Sink, lock};
use crate::model::{Error, Result};

pub(super) struct Window<T, M, G> {
    map: M,
    merge: Mutex<G>,
    queue: Mutex<Queue<T>>,
    moved: Condvar,
}

struct Queue<T> {
    /// The layer to merge next.
    next: u64,
    ready: AHashMap<u64, T>,
    closed: Option<Error>,
}

impl<T, M, G> Window<T, M, G> {
    pub fn new(first_layer: u64, map: M, merge: G) -> Self {
        let queue = Queue { next: first_layer, ready: AHashMap::new(), closed: None };
        Self { map, merge: Mutex::new(merge), queue: Mutex::new(queue), moved: Condvar::new() }
    }

    pub fn cause_of_closing(&self) -> Option<Error> {
        lock(&self.queue).closed.take()
    }
}

impl<T: Send, M: Sync, G: Send> Monitor for Window<T, M, G> {
    fn check(&self) -> Result<()> {
        if lock(&self.queue).closed.is_some() { Err(Error::Stopped) } else { Ok(()) }
    }

    fn advance(&self, _: f64, _: u64) {}
}

impl<T, M, G> Sink for Window<T, M, G>
where
    T: Send,
    M: Fn(Layer<'_>) -> Result<T> + Sync,
    G: FnMut(T) -> Result<()> + Send,
{
    fn deliver(&self, layer: Layer<'_>, window: u64) -> Result<()> {
        let too_early =
            |queue: &mut Queue<T>| queue.closed.is_none() && layer.a >= queue.next + window;
        let waited = self.moved.wait_while(lock(&self.queue), too_early);
        if waited.map_or(true, |queue| queue.closed.is_some()) {
            return Err(Error::Stopped);
        }
        let mapped = (self.map)(layer)?;

        // `next` moves only after a merge, so whoever takes a result out merges alone.
        let mut queue = lock(&self.queue);
        queue.ready.insert(layer.a, mapped);
        while let Some(due) = queue.take_due() {
            drop(queue);
            lock(&self.merge)(due)?;
            queue = lock(&self.queue);
            queue.next += 1;
            self.moved.notify_all();
        }
        Ok(())
    }

    fn close(&self, cause: Error) {
        // The worker at fault may report after those that it stopped.
        let closed = &mut lock(&self.queue).closed;
        if matches!(closed, None | Some(Error::Stopped)) {
            *closed = Some(cause);
        }
        self.moved.notify_all();
    }
}

impl<T> Queue<T> {
    fn take_due(&mut self) -> Option<T> {
        self.ready.remove(&self.next)
    }
}
