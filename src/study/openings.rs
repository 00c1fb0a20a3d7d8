//! Winning first moves.

use crate::model::{Bite, Board};
use crate::stream::Layer;

/// The winning first moves of the rectangle with n columns lead into layer n, except for a bite
/// in row 1. That leaves a smaller rectangle, which is P only if it is the poisoned square
/// alone (Gale's strategy stealing), and so wins only on a single row.
pub(crate) fn openings(layer: Layer<'_>) -> Vec<Bite> {
    let (rows, a) = (layer.packing.rows(), layer.a);
    if rows == 1 {
        return Vec::from_iter((a > 1).then_some(Bite { row: 1, column: 2 }));
    }
    let (mut bites, mut to) = (Vec::new(), vec![a; rows]);
    for row in (1..rows).rev() {
        for kept in 0..a {
            to[row..].fill(kept);
            let position = layer.packing.pack(&to);
            if layer.positions.binary_search(&position).is_ok() {
                bites.push(Bite { row: row + 1, column: kept + 1 });
            }
        }
    }
    bites.sort_unstable();
    bites
}

/// The most columns of a rectangle that fits on `board`.
pub(crate) fn widest(board: &Board) -> u64 {
    board.bounds()[board.rows() - 1]
}
