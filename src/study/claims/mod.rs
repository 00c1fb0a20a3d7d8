//! Published formulas and conjectures, tested against a solved board.

mod catalogue;
mod finding;

pub(crate) use catalogue::claims;
pub use finding::{Counterexample, Finding};
use rayon::prelude::*;

use crate::model::closed_form::Standing;
use crate::model::closed_form::oooooob::{non_empty, parity_pattern};
use crate::model::{Board, MAX_ROWS, Outcome, Result, tuples};
use crate::stream::{Monitor, Solved};

/// Says whether a position is P, or nothing if the claim is not about it. Some claims relate a
/// position to a smaller one, and look that up.
type Prediction = Box<dyn Fn(&[u64], &Solved) -> Option<bool> + Sync>;

type InLayer = fn(u64) -> Vec<Vec<u64>>;

pub(crate) struct Claim {
    name: &'static str,
    source: &'static str,
    standing: Standing,
    /// Where it is known to fail.
    refuted_by: Option<&'static str>,
    /// The part of the board that it is about, if not all. Nothing more need be solved.
    pub part: Option<Board>,
    /// The positions of a layer that it is about, where they are too few to search for.
    only: Option<InLayer>,
    predict: Prediction,
}

#[derive(Default)]
struct Tally {
    checked: u64,
    failed: u64,
    kept: Vec<Counterexample>,
}

impl Claim {
    /// Tries the claim on every position from layer `first` on, keeping `keep` counterexamples.
    pub fn test(
        &self,
        board: &Board,
        first: u64,
        solved: &Solved,
        keep: usize,
        monitor: &dyn Monitor,
    ) -> Result<Finding> {
        let all = tuples(board.bounds());
        let visited = std::sync::atomic::AtomicU64::new(0);
        let test_layer = |a| {
            monitor.check()?;
            let mut tally = Tally::default();
            let mut positions = 0;
            let mut test = |rows: &[u64]| {
                positions += 1;
                let Some(predicted) = (self.predict)(rows, solved) else { return };
                tally.checked += 1;
                if predicted != solved.contains(rows) {
                    tally.failed += 1;
                    if tally.kept.len() < keep {
                        let outcome = Outcome::of(!predicted);
                        tally.kept.push(Counterexample { position: rows.to_vec(), outcome });
                    }
                }
            };
            match self.only {
                Some(in_layer) => in_layer(a).iter().for_each(|rows| test(rows)),
                None => board.each_in_layer(a, test),
            }
            let before = visited.fetch_add(positions, std::sync::atomic::Ordering::Relaxed);
            monitor.advance((before + positions) as f64 / all, positions);
            Ok(tally)
        };
        let join = |mut all: Tally, more: Tally| {
            all.checked += more.checked;
            all.failed += more.failed;
            all.kept.extend(more.kept);
            all.kept.truncate(keep);
            Result::<_>::Ok(all)
        };
        let layers = (first..=board.length()).into_par_iter();
        let tally = layers.map(test_layer).try_reduce(Tally::default, join)?;
        let has_thresholds = self.name == catalogue::PARITY_PATTERN;
        Ok(Finding {
            name: self.name,
            source: self.source,
            standing: self.standing,
            refuted_by: self.refuted_by,
            checked: tally.checked,
            counterexample_count: tally.failed,
            counterexamples: tally.kept,
            least_thresholds: if has_thresholds {
                least_thresholds(board, solved)
            } else {
                Vec::new()
            },
        })
    }
}

/// See [`Finding::least_thresholds`].
fn least_thresholds(board: &Board, solved: &Solved) -> Vec<(usize, u64)> {
    let mut thresholds = [0; MAX_ROWS + 1];
    for a in 1..=board.length() {
        board.each_in_layer(a, |rows| {
            if parity_pattern(rows) != solved.contains(rows) {
                let piles = non_empty(rows).count();
                thresholds[piles] = thresholds[piles].max(rows[piles - 1]);
            }
        });
    }
    (3..=non_empty(board.bounds()).count()).map(|piles| (piles, thresholds[piles])).collect()
}
