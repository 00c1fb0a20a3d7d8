//! What a thread is doing that can end in a signal or a panic, for the process's handlers to ask.

use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hazard {
    /// Reading a table's mapping, which raises SIGBUS if another program has cut the file.
    MappedTable,
    /// Calling the parquet crate, which panics on some damaged files. The reader catches that.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    Parquet,
}

thread_local! {
    static CURRENT: Cell<Option<Hazard>> = const { Cell::new(None) };
}

impl Hazard {
    /// Runs `work`, which must not unwind, with this thread marked.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        CURRENT.set(Some(self));
        // The mark is for a signal handler, which the compiler does not know to be reading it.
        compiler_fence(SeqCst);
        let result = work();
        compiler_fence(SeqCst);
        CURRENT.set(None);
        result
    }

    #[cfg(feature = "cli")]
    pub fn is_under_way(self) -> bool {
        CURRENT.get() == Some(self)
    }
}
