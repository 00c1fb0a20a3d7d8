//! Winning first moves.

use crate::model::{Bite, Board, Game, Ruleset};
use crate::stream::Draft;

/// The winning first moves of a rectangle, in order. `is_p` is asked only about positions with its
/// whole first row.
///
/// A bite in row 1 leaves a narrower rectangle. By Gale's strategy stealing, that is P only if it
/// is the poisoned square alone; or under misere play, if it is that and one more.
pub(crate) fn openings(
    game: &Ruleset,
    rows: usize,
    columns: u64,
    is_p: impl Fn(&[u64]) -> bool,
) -> Vec<Bite> {
    let cells = if game.is_misere() { 2 } else { 1 };
    let kept = (rows <= cells).then(|| (cells / rows) as u64).filter(|&kept| kept < columns);
    let mut bites = Vec::from_iter(kept.map(|kept| Bite { row: 1, column: kept + 1 }));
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
pub(crate) fn of_layer(game: &Ruleset, layer: Draft<'_>) -> Vec<Bite> {
    openings(game, layer.packing.rows(), layer.a, |to| layer.contains(to))
}

/// The most columns of a rectangle that fits on `board` and has all its rows.
pub(crate) fn widest(board: &Board) -> u64 {
    board.bounds()[board.rows() - 1]
}
