//! A game whose moves are listed by a Python function, on the thread that asked for its solve.

use std::sync::{Mutex, PoisonError};

use chomptab::{Game, Options, Watch};
use pyo3::prelude::*;

use crate::call::Call;
use crate::errors::Result;
use crate::manners::Manners;

pub struct Moves<'a> {
    /// Gives a list of sorted lists of lengths.
    function: Py<PyAny>,
    call: &'a Call,
    /// With the first exception, after which the function is called no more.
    state: Mutex<(Manners, PyResult<()>)>,
}

impl<'a> Moves<'a> {
    /// Solves with the game, which an exception of the function ends.
    pub fn solve<T>(
        py: Python<'_>,
        function: Py<PyAny>,
        call: &'a Call,
        solve: impl FnOnce(&Self, &Options) -> chomptab::Result<T>,
    ) -> Result<T> {
        let mut options = call.options.clone();
        options.watch = Watch::default();
        let state = Mutex::new((Manners::new(options.watch.clone()), Ok(())));
        let game = Self { function, call, state };
        let solved = solve(&game, &options);
        let (mut manners, raised) = game.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        manners.clear(py);
        raised?;
        manners.warn(py)?;
        Ok(solved?)
    }
}

impl Game for Moves<'_> {
    /// Only the caller's thread gets Ctrl-C, and has the caller's thread-local state.
    const IS_PARALLEL: bool = false;

    fn moves(&self, from: &[u64], mut visit: impl FnMut(&[u64])) {
        let (manners, raised) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if raised.is_err() {
            return;
        }
        *raised = Python::attach(|py| {
            manners.tick(py, self.call)?;
            let moves: Vec<Vec<u64>> = self.function.call1(py, (from,))?.extract(py)?;
            moves.iter().for_each(|to| visit(to));
            Ok(())
        });
        if raised.is_err() {
            manners.watch.cancel();
        }
    }
}
