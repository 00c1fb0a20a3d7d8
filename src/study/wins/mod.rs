//! The winning moves of positions. A position is P exactly when it has none.

mod bites;
mod formula;

use crate::engine::Lists;
use crate::model::{Board, Chomp, Game, NO_ROWS, Packing, Position, Result, Ruleset};
use crate::stream::{Solved, Stream, in_order, map_in_parallel};
use crate::table::{Cursor, Table};
use crate::tuning::query::PIECE;
pub(crate) use formula::by_formula;

/// The P-positions that one move reaches, ascending.
pub(crate) type Wins = Vec<Position>;

fn moves(
    game: &Ruleset,
    packing: Packing,
    from: Position,
    mut keep: impl FnMut(&[u64]) -> bool,
) -> Vec<Position> {
    let mut moves = Vec::new();
    game.moves(packing.unpack_into(from, &mut NO_ROWS.clone()), |to| {
        if keep(to) {
            moves.push(packing.pack(to));
        }
    });
    moves.sort_unstable();
    moves.dedup();
    moves
}

/// Whether looking up each move costs less than one pass over the table. A look-up in each
/// earlier layer decodes about a block there, and a pass does more with each position.
pub(crate) fn is_worth_probing(table: &Table, positions: &[Position]) -> bool {
    let blocks: u64 =
        positions.iter().map(|&position| table.board().packing().row(position, 0)).sum();
    blocks <= 4 * table.blocks()
}

/// Looks every move up in the table.
pub(crate) fn by_probing(table: &Table, position: Position) -> Result<Wins> {
    let moves = moves(table.game(), table.board().packing(), position, |_| true);
    let probe = |moves: &[Position]| {
        let mut cursor = Cursor::new(table);
        let mut wins = Wins::new();
        for &to in moves {
            wins.extend(cursor.contains(to)?.then_some(to));
        }
        Ok(wins)
    };
    let mut wins = Wins::new();
    // Each piece starts by decoding a block, so there are only a few for each thread.
    let piece = PIECE.max(moves.len() / (8 * rayon::current_num_threads()));
    in_order(moves.chunks(piece), probe, |found| wins.extend(found))?;
    Ok(wins)
}

/// Looks every bite up in the lists of a board that holds the position.
pub(crate) fn by_lists(lists: &Lists, from: &[u64]) -> Vec<Vec<u64>> {
    let mut wins = Vec::new();
    Chomp.moves(from, |to| wins.extend(lists.contains(to).then(|| to.to_vec())));
    wins
}

/// Answers any number of positions in one pass over the layers of a board that holds them.
pub(crate) fn by_one_pass(
    game: &Ruleset,
    layers: &dyn Stream,
    board: &Board,
    positions: &[Position],
) -> Result<Vec<Wins>> {
    let packing = board.packing();
    if is_by_runs(game, board) {
        return bites::winning_bites(layers, packing, positions);
    }
    let solved = Solved::gather(layers, board)?;
    map_in_parallel(positions, PIECE, |&from| moves(game, packing, from, |to| solved.contains(to)))
}

/// The memory that [`by_one_pass`] needs besides that of the positions asked about.
pub(crate) fn memory(job: &crate::engine::Estimate) -> f64 {
    if is_by_runs(job.solver.game(), job.board()) {
        return 0.0;
    }
    Solved::memory(job.positions, job.board().length())
}

fn is_by_runs(game: &Ruleset, board: &Board) -> bool {
    game.is_chomp() && !board.packing().is_path()
}
