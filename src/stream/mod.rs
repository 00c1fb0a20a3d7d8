//! The stream that joins every producer of P-positions to every consumer.
//!
//! A layer of a large board is itself large, so it is never queued. A consumer maps each layer
//! on the thread that made it, and only the results wait, in a bounded window, to merge in order.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Error, Packing, Position, Result};

/// All P-positions with one length of the first row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Layer<'a> {
    /// The length of the first row.
    pub a: u64,
    /// How to unpack the positions.
    pub packing: Packing,
    /// The positions, in ascending order. There may be none.
    pub positions: &'a [Position],
}

/// A source of layers: a [`Solver`](crate::Solver), a [`Retrograde`](crate::Retrograde) engine
/// or a [`Table`](crate::Table). The work runs on the current rayon pool.
pub trait Layers: Stream {
    /// Calls `map` on every layer, in parallel, and `merge` on the results in ascending order
    /// of a.
    ///
    /// # Errors
    /// The first error of the source or of either function, which ends the run.
    fn fold<T: Send>(
        &self,
        map: impl Fn(Layer<'_>) -> Result<T> + Sync,
        merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let queue = Queue { next: self.first_layer(), ready: BTreeMap::new(), closed: None };
        let window = Window {
            map,
            merge: Mutex::new(merge),
            queue: Mutex::new(queue),
            moved: Condvar::new(),
        };
        let streamed = self.stream(&window);
        let closed = lock(&window.queue).closed.take();
        closed.map_or(streamed, Err)
    }

    /// The number of P-positions, found by going through them all.
    ///
    /// # Errors
    /// If the source fails.
    fn count(&self) -> Result<u64> {
        let mut total = 0;
        self.fold(
            |layer| Ok(layer.positions.len() as u64),
            |count| {
                total += count;
                Ok(())
            },
        )?;
        Ok(total)
    }
}

impl<S: Stream + ?Sized> Layers for S {}

/// The producer's side of [`Layers`]. It is not exported, which seals that trait.
pub trait Stream: Sync {
    /// The a of the first layer delivered.
    #[doc(hidden)]
    fn first_layer(&self) -> u64;

    /// Delivers every layer once. Each thread claims its layers in ascending order, so the one
    /// that the sink waits for is always under way.
    #[doc(hidden)]
    fn stream(&self, sink: &dyn Sink) -> Result<()>;
}

/// Where a [`Stream`] delivers.
pub trait Sink: Sync {
    /// Takes a layer, first waiting until fewer than `window` earlier ones are unmerged.
    fn deliver(&self, layer: Layer<'_>, window: u64) -> Result<()>;

    /// Ends the run: every delivery, waiting or yet to come, fails with [`Error::Stopped`].
    fn close(&self, cause: Error);
}

/// Runs `work` once on every thread of the pool. These are not rayon tasks, which would deadlock
/// when they wait on each other. A worker's error or panic closes the sink, and so wakes the rest.
pub(crate) fn on_every_thread(sink: &dyn Sink, work: impl Fn() -> Result<()> + Sync) {
    struct CloseOnPanic<'a>(&'a dyn Sink);
    impl Drop for CloseOnPanic<'_> {
        fn drop(&mut self) {
            if std::thread::panicking() {
                self.0.close(Error::Stopped);
            }
        }
    }
    rayon::broadcast(|_| {
        let _guard = CloseOnPanic(sink);
        work().unwrap_or_else(|error| sink.close(error));
    });
}

/// Streams layers that do not depend on each other. `filler` makes each thread's function that
/// puts a layer's positions in an empty vector.
pub(crate) fn stream_independent<F: FnMut(u64, &mut Vec<Position>) -> Result<()>>(
    sink: &dyn Sink,
    packing: Packing,
    layers: RangeInclusive<u64>,
    most_threads: usize,
    filler: impl Fn() -> F + Sync,
) {
    let next = AtomicU64::new(*layers.start());
    let window = 2 * rayon::current_num_threads().min(most_threads) as u64;
    on_every_thread(sink, || {
        if rayon::current_thread_index() >= Some(most_threads) {
            return Ok(());
        }
        let (mut fill, mut positions) = (filler(), Vec::new());
        loop {
            let a = next.fetch_add(1, Ordering::Relaxed);
            if a > *layers.end() {
                return Ok(());
            }
            positions.clear();
            fill(a, &mut positions)?;
            sink.deliver(Layer { a, packing, positions: &positions }, window)?;
        }
    });
}

/// A stream that shows each layer to `watch`, in any order, on the way to its consumer.
pub(crate) struct Watched<'a, S: ?Sized, F>(pub &'a S, pub F);

impl<S: Stream + ?Sized, F: Fn(Layer<'_>) + Sync> Stream for Watched<'_, S, F> {
    fn first_layer(&self) -> u64 {
        self.0.first_layer()
    }

    fn stream(&self, sink: &dyn Sink) -> Result<()> {
        self.0.stream(&Watched(sink, &self.1))
    }
}

impl<F: Fn(Layer<'_>) + Sync> Sink for Watched<'_, dyn Sink + '_, F> {
    fn deliver(&self, layer: Layer<'_>, window: u64) -> Result<()> {
        (self.1)(layer);
        self.0.deliver(layer, window)
    }

    fn close(&self, cause: Error) {
        self.0.close(cause);
    }
}

/// Takes a consumer's own [`Error::Stopped`] as success.
pub(crate) fn or_stopped(result: Result<()>) -> Result<()> {
    match result {
        Err(Error::Stopped) => Ok(()),
        other => other,
    }
}

/// Locks without regard to poison: a panic is already ending the run, and must not start another.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Window<T, M, G> {
    map: M,
    merge: Mutex<G>,
    queue: Mutex<Queue<T>>,
    moved: Condvar,
}

struct Queue<T> {
    /// The layer to merge next.
    next: u64,
    ready: BTreeMap<u64, T>,
    closed: Option<Error>,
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
