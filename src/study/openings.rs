//! Winning first moves.

use crate::model::{Bite, Board};
use crate::stream::Layer;

/// The winning first moves of a rectangle that keep its first row whole, in order. `is_p` is asked
/// only about positions with that first row.
pub(crate) fn lower_openings(
    rows: usize,
    columns: u64,
    is_p: impl Fn(&[u64]) -> bool,
) -> Vec<Bite> {
    let mut bites = Vec::new();
    let mut to = vec![columns; rows];
    for row in (1..rows).rev() {
        for kept in 0..columns {
            to[row..].fill(kept);
            if is_p(&to) {
                bites.push(Bite { row: row + 1, column: kept + 1 });
            }
        }
    }
    bites.sort_unstable();
    bites
}

/// The winning first moves of the rectangle that is as wide as a layer, and has all its rows.
///
/// A bite in row 1 leaves a smaller rectangle, which is P only if it is the poisoned square alone
/// (Gale's strategy stealing), and so wins only on a single row.
pub(crate) fn openings(layer: Layer<'_>) -> Vec<Bite> {
    match layer.packing.rows() {
        1 => Vec::from_iter((layer.a > 1).then_some(Bite { row: 1, column: 2 })),
        rows => lower_openings(rows, layer.a, |to| layer.contains(to)),
    }
}

/// The most columns of a rectangle that fits on `board` and has all its rows.
pub(crate) fn widest(board: &Board) -> u64 {
    board.bounds()[board.rows() - 1]
}
