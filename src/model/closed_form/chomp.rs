//! Chomp with two rows or two columns, on hooks, and on squares. All are in Gale's paper of 1974.

use super::{Answer, Standing};
use crate::model::transposed;

/// Whether a position is P, if it has at most two rows or two columns, or is a hook or a square.
pub fn chomp_is_p(rows: &[u64]) -> Option<Answer<bool>> {
    let is_position = rows.first().is_some_and(|&a| a > 0) && rows.iter().rev().is_sorted();
    let wins = is_position.then(|| winning_moves(rows))??;
    Some(Standing::Theorem.says(wins.is_empty()))
}

/// The P-positions that one bite reaches, with as many rows as `from`. There is at most one.
pub(crate) fn winning_moves(from: &[u64]) -> Option<Vec<Vec<u64>>> {
    let rows = &from[..from.partition_point(|&length| length > 0)];
    let (a, height) = (rows[0], rows.len() as u64);
    let hook = |arm: u64| [vec![arm], vec![1; arm as usize - 1]].concat();
    let mut to = if height <= 2 {
        two_rows(rows)
    } else if a <= 2 {
        transposed(&two_rows(&transposed(rows)))
    } else if rows[1] == 1 {
        // The arms are two heaps of Nim.
        hook(a.min(height))
    } else if a == height && rows[rows.len() - 1] == a {
        // Any other bite leaves this one to the opponent, or leaves a rectangle, which is N.
        hook(a)
    } else {
        return None;
    };
    to.resize(from.len(), 0);
    Some(Vec::from_iter((to != from).then_some(to)))
}

/// The P-position with a = b + 1 that is this one, or a bite away.
fn two_rows(rows: &[u64]) -> Vec<u64> {
    let (a, b) = (rows[0], rows.get(1).copied().unwrap_or(0));
    if a == b { vec![a, a - 1] } else { vec![b + 1, b] }
}
