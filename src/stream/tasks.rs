//! Parallel loops on the current rayon pool.
//!
//! Threads take tasks from an iterator as they become free, so a task should last some microseconds.
//! Every loop shares one copy of rayon's code, where each parallel iterator would compile its own.

use std::sync::Mutex;

use rayon::prelude::*;

use super::{Ordered, lock};
use crate::model::Result;

/// Does each task. An error ends the loop, and is returned.
pub(crate) fn in_parallel<T>(
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let most = tasks.size_hint().1.unwrap_or(usize::MAX);
    let tasks = Mutex::new(Some(tasks));
    let next = || lock(&tasks).as_mut()?.next();
    on_pool(most, &|| {
        std::iter::from_fn(next).try_for_each(&work).inspect_err(|_| *lock(&tasks) = None)
    })
}

/// Does each task, and gives `merge` the results in the order of their tasks.
pub(crate) fn in_order<T, U: Send>(
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<U> + Sync,
    mut merge: impl FnMut(U) + Send,
) -> Result<()> {
    let results = Ordered::new(0, |result| {
        merge(result);
        Ok(())
    });
    in_parallel(tasks.enumerate(), |(index, task)| results.put(index as u64, work(task)?))
}

/// Maps some items, a `piece` of them in each task.
pub(crate) fn map_in_parallel<T: Sync, U: Send>(
    items: &[T],
    piece: usize,
    map: impl Fn(&T) -> U + Sync,
) -> Result<Vec<U>> {
    let mut all = Vec::with_capacity(items.len());
    let work = |items: &[T]| Ok(Vec::from_iter(items.iter().map(&map)));
    in_order(items.chunks(piece), work, |mapped| all.extend(mapped))?;
    Ok(all)
}

/// Runs `work` once for each thread, or `most` times if that is fewer.
fn on_pool(most: usize, work: &(dyn Fn() -> Result<()> + Sync)) -> Result<()> {
    let workers = 0..rayon::current_num_threads().min(most);
    workers.into_par_iter().with_max_len(1).try_for_each(|_| work())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::Error;

    #[test]
    fn results_merge_in_order_and_an_error_ends_the_loop() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let mut merged = Vec::new();
        let work = |task: u64| {
            std::thread::sleep(Duration::from_micros(task * 37 % 11 * 50));
            if task == 200 { Err(Error::Stopped) } else { Ok(task) }
        };
        let ended = pool.install(|| in_order(0.., work, |task| merged.push(task)));
        assert!(matches!(ended, Err(Error::Stopped)));
        assert_eq!(merged, Vec::from_iter(0..200));
    }
}
