//! What a job will need, worked out before it starts. Shares and rates here are observed on
//! solved boards and extrapolated, not proved.

use super::sieve::Sieve;
use super::{Engine, Kernel, Solver, retrograde};
use crate::board::tuples;
use crate::{Board, Ruleset};

/// What the program takes before it solves anything, and what each thread adds.
const BASE_MEMORY: f64 = 6e6;
const THREAD_MEMORY: f64 = 0.5e6;

impl Solver {
    /// About how many P-positions there are, erring high.
    pub(crate) fn positions(&self) -> f64 {
        let bounds = self.board.bounds();
        match self.game {
            Ruleset::Chomp => {
                // All rows but the last extend to at most one P-position, and so do all but the
                // first. On a full board, about this share of the former do.
                let shares = [1.0, 1.0, 0.37, 0.22, 0.145, 0.11, 0.08, 0.06, 0.05];
                let share = shares.get(bounds.len() - 1).unwrap_or(&0.04);
                (share * tuples(&bounds[..bounds.len() - 1])).min(tuples(&bounds[1..]))
            }
            Ruleset::Wythoff(k) => {
                let terminal = tuples(&[k.min(bounds[0]), (k / 2).min(bounds[1])]);
                terminal + bounds[1] as f64
            }
            _ => tuples(bounds) / 2.0,
        }
    }

    /// The work, in units of very roughly ten nanoseconds.
    pub(crate) fn work(&self) -> f64 {
        match self.engine {
            Engine::Sieve(_) => 3.0 * self.positions() + 100.0 * self.board.length() as f64,
            Engine::Retrograde => self.board.rows() as f64 * tuples(self.board.bounds()),
        }
    }

    /// About how many P-positions the largest layer has, erring high.
    fn largest_layer(&self) -> f64 {
        // On a slice the layers after the second row's bound only shrink.
        let a = self.board.bounds().get(1).map_or(1, |&b| b.max(1));
        let up_to = |a| self.on(self.board.clipped(a)).positions();
        let added = up_to(a) - up_to(a - 1);
        added.max(self.positions() / self.board.length() as f64)
    }

    /// The memory of a consumer's results as they wait to merge, at `bytes` for each position.
    pub(crate) fn layers_in_flight(&self, bytes: f64) -> f64 {
        let window = match self.engine {
            Engine::Sieve(_) => Sieve::new(&self.board, Kernel::Portable).lanes().max(2),
            Engine::Retrograde => 2,
        };
        let layers = (window * rayon::current_num_threads()) as f64;
        bytes * (layers * self.largest_layer()).min(self.positions())
    }

    /// The peak memory in bytes, on the current rayon pool.
    pub(crate) fn memory(&self) -> f64 {
        let (threads, layer) = (rayon::current_num_threads(), self.largest_layer());
        let engine = match self.engine {
            Engine::Sieve(_) => Sieve::memory(&self.board, threads, layer),
            Engine::Retrograde => {
                retrograde::memory(&self.board, threads, self.positions())
                    + threads as f64 * 8.0 * layer
            }
        };
        BASE_MEMORY + threads as f64 * THREAD_MEMORY + engine
    }
}

/// The sieve's work on the layers up to `a`, in arbitrary units. It visits a line for each
/// choice of all rows but the last; while a is below a row's bound, that row grows with a.
pub(super) fn sieve_work(board: &Board, a: u64) -> f64 {
    let (a, bounds) = (a as f64, board.bounds());
    // Only slabs with b near a are open, so row 2 counts for no more than row 3.
    let rows = (1..bounds.len() - 1).map(|row| (bounds[row.max(2)] as f64).min(a) + row as f64);
    let scan = 1.0 + (bounds[bounds.len() - 1] as f64).min(a) / 4000.0;
    a * rows.product::<f64>() * if bounds.len() > 2 { scan } else { 1.0 }
}
