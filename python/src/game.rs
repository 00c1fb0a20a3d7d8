//! A game whose moves are listed by a Python function.

use std::sync::{Mutex, PoisonError};

use chomptab::{Game, Options};
use pyo3::prelude::*;

use crate::errors::{Failure, Result};

pub struct Moves<'a> {
    /// Gives a list of lists of lengths.
    function: Py<PyAny>,
    options: &'a Options,
    raised: Mutex<Option<PyErr>>,
}

impl<'a> Moves<'a> {
    /// Solves with the game, which an exception of the function ends.
    pub fn solve<T>(
        function: Py<PyAny>,
        options: &'a Options,
        solve: impl FnOnce(&Self) -> chomptab::Result<T>,
    ) -> Result<T> {
        let game = Self { function, options, raised: Mutex::new(None) };
        let solved = solve(&game);
        match game.raised.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(raised) => Err(Failure::Python(raised)),
            None => Ok(solved?),
        }
    }
}

impl Game for Moves<'_> {
    fn moves(&self, from: &[u64], mut visit: impl FnMut(&[u64])) {
        // One call at a time, so that none follows an exception or Ctrl-C.
        let mut raised = self.raised.lock().unwrap_or_else(PoisonError::into_inner);
        if self.options.watch.is_cancelled() {
            return;
        }
        let listed =
            Python::attach(|py| self.function.call1(py, (from,))?.extract::<Vec<Vec<u64>>>(py));
        match listed {
            Err(error) => {
                *raised = Some(error);
                self.options.watch.cancel();
            }
            Ok(moves) => moves.into_iter().for_each(|mut to| {
                to.resize(to.len().max(from.len()), 0);
                // A move that lengthens a row is left as it is, for the library to name.
                if to.iter().zip(from).all(|(after, before)| after <= before) {
                    to.sort_unstable_by(|x, y| y.cmp(x));
                }
                visit(&to);
            }),
        }
    }
}
