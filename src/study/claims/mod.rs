//! Published formulas and conjectures, tested against a solved board.

mod catalogue;

pub(crate) use catalogue::{PARITY_PATTERN, claims};
use rayon::prelude::*;

use crate::Board;
use crate::closed_form::Standing;
use crate::closed_form::oooooob::{non_empty, parity_pattern};
use crate::position::MAX_ROWS;
use crate::solved::Solved;

/// Says whether a position is P, or nothing if the claim is not about it. Some claims relate a
/// position to a smaller one, and look that up.
type Prediction = Box<dyn Fn(&[u64], &Solved) -> Option<bool> + Sync>;

pub(crate) struct Claim {
    pub name: &'static str,
    pub source: &'static str,
    pub standing: Standing,
    predict: Prediction,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub checked: u64,
    pub counterexample_count: u64,
    /// The first of them, each with whether it is in truth P.
    pub counterexamples: Vec<(Vec<u64>, bool)>,
}

impl Claim {
    /// Tries the claim on every position from layer `first` on, keeping `keep` counterexamples.
    pub fn test(&self, board: &Board, first: u64, solved: &Solved, keep: usize) -> Findings {
        let test_layer = |a| {
            let mut found = Findings::default();
            board.each_in_layer(a, |rows| {
                let Some(predicted) = (self.predict)(rows, solved) else { return };
                found.checked += 1;
                if predicted != solved.contains(rows) {
                    found.counterexample_count += 1;
                    if found.counterexamples.len() < keep {
                        found.counterexamples.push((rows.to_vec(), !predicted));
                    }
                }
            });
            found
        };
        (first..=board.length()).into_par_iter().map(test_layer).reduce(
            Findings::default,
            |mut all, more| {
                all.checked += more.checked;
                all.counterexample_count += more.counterexample_count;
                all.counterexamples.extend(more.counterexamples);
                all.counterexamples.truncate(keep);
                all
            },
        )
    }
}

/// For OOOOOOB B and each number of piles from 3 on: the least m such that, on this board, the
/// parity pattern is exact when every pile exceeds m.
pub(crate) fn least_thresholds(board: &Board, solved: &Solved) -> Vec<(usize, u64)> {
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
