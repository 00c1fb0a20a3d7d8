//! Winning first moves.

use std::collections::BTreeSet;

use crate::model::{Bite, Board, Game, Ruleset};
use crate::stream::{Draft, Form};

/// The winning first moves of a rectangle, in order. `is_p` is asked only about positions with its
/// whole first row, and whose last row has one of the `lengths`.
///
/// A bite in row 1 leaves a narrower rectangle. By Gale's strategy stealing, that is P only if it
/// is the poisoned square alone; or under misere play, if it is that and one more.
pub(crate) fn openings(
    game: &Ruleset,
    rows: usize,
    columns: u64,
    lengths: impl Iterator<Item = u64> + Clone,
    is_p: impl Fn(&[u64]) -> bool,
) -> Vec<Bite> {
    let cells = if game.is_misere() { 2 } else { 1 };
    let kept = (rows <= cells).then(|| (cells / rows) as u64).filter(|&kept| kept < columns);
    let mut bites = Vec::from_iter(kept.map(|kept| Bite { row: 1, column: kept + 1 }));
    let mut to = vec![columns; rows];
    for row in (1..rows).rev() {
        for kept in lengths.clone() {
            to[row..].fill(kept);
            if is_p(&to) {
                bites.push(Bite { row: row + 1, column: kept + 1 });
            }
        }
    }
    bites.sort_unstable();
    bites
}

/// The winning first moves of the rectangle that is as wide as a layer, and has so many rows.
pub(crate) fn of_layer(game: &Ruleset, rows: usize, layer: Draft<'_>) -> Vec<Bite> {
    let Draft { a, packing, .. } = layer;
    let is_p = |to: &[u64]| layer.contains(to);
    match layer.form {
        // With few positions, it is quicker to look at each than to look up every bite.
        Form::Words(positions) if rows > 1 && positions.len() as u64 <= 8 * a => {
            let ends = positions
                .iter()
                .map(|&position| [1, rows - 1].map(|row| packing.row(position, row)));
            let bitten = ends.filter(|&[b, last]| last < a && (b == a || b == last));
            let lengths: BTreeSet<_> = bitten.map(|[_, last]| last).collect();
            openings(game, rows, a, lengths.iter().copied(), is_p)
        }
        _ => openings(game, rows, a, 0..a, is_p),
    }
}

/// The most columns of a rectangle that fits on `board` and has all its rows.
pub(crate) fn widest(board: &Board) -> u64 {
    board.bounds()[board.rows() - 1]
}
