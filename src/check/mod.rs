//! Whether a list of positions is right, from the rules. Nothing here uses the engines.
//!
//! A list is the set of P-positions exactly when no move joins two listed positions, and every
//! unlisted position has a move to a listed one. Both say: a position is listed exactly when it
//! has no move to a listed one. Moves lead to lexicographically earlier positions, so a checker
//! goes through the board in that order and names the positions that must be listed.
//!
//! After a fault the checker goes on from the corrected list, so every fault reported is real,
//! and not a consequence of an earlier one.

mod by_lines;
mod by_moves;
#[cfg(test)]
mod tests;
mod wythoff;

use std::collections::VecDeque;

use crate::board::tuples;
use crate::{Board, Error, Position, Result, Ruleset};

/// The audit stops once it has this many faults.
pub(crate) const MOST_FAULTS: usize = 10;

trait Checker: Send {
    /// Visits, in order, each position of layer `a` with no move to one visited before it.
    fn must_list(&mut self, a: u64, visit: &mut dyn FnMut(&[u64]));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// A P-position that is not listed.
    Missing,
    /// A listed position that is not P.
    Extra,
    Repeated,
    OffTheBoard,
}

/// Holds a list, fed in ascending order, against a checker.
pub(crate) struct Audit {
    board: Board,
    checker: Box<dyn Checker>,
    has_empty_position: bool,
    next_layer: u64,
    /// The positions that must come next.
    due: VecDeque<Position>,
    last: Option<Position>,
    pub faults: Vec<(Fault, Position)>,
}

impl Audit {
    /// `by_moves` asks for the plainest checker even where the game has a quicker one.
    pub fn new(game: &Ruleset, board: &Board, by_moves: bool) -> Self {
        let checker: Box<dyn Checker> = match game {
            Ruleset::Chomp if !by_moves => Box::new(by_lines::ByLines::new(board)),
            Ruleset::Wythoff(k) if !by_moves => Box::new(wythoff::ByRanks::new(*k, board)),
            _ => Box::new(by_moves::ByMoves::new(game, board)),
        };
        let (next_layer, due) = (game.first_layer(), VecDeque::new());
        Self {
            board: board.clone(),
            checker,
            has_empty_position: next_layer == 0,
            next_layer,
            due,
            last: None,
            faults: Vec::new(),
        }
    }

    /// An estimate of the checker's memory in bytes.
    pub fn memory(game: &Ruleset, board: &Board, by_moves: bool) -> f64 {
        let bounds = board.bounds();
        match game {
            Ruleset::Chomp if !by_moves => by_lines::ByLines::memory(board),
            Ruleset::Wythoff(_) if !by_moves => 10.0 * board.length() as f64,
            Ruleset::Chomp | Ruleset::Wythoff(_) => 24.0 * tuples(&bounds[..bounds.len() - 1]),
            _ => 12.0 * tuples(bounds),
        }
    }

    /// Takes the next listed positions. Gives [`Error::Stopped`] once it has enough faults.
    pub fn feed(&mut self, listed: &[Position]) -> Result<()> {
        for &position in listed {
            if self.due.front() == Some(&position) {
                self.due.pop_front();
            } else {
                self.find(position)?;
            }
            self.last = Some(position);
        }
        Ok(())
    }

    /// Says that the list has ended.
    pub fn finish(&mut self) -> Result<()> {
        while let Some(due) = self.next_due(u64::MAX) {
            self.due.pop_front();
            self.fault(Fault::Missing, due)?;
        }
        Ok(())
    }

    fn find(&mut self, listed: Position) -> Result<()> {
        let rows: Vec<_> = self.board.packing().unpack(listed).collect();
        if self.last == Some(listed) {
            return self.fault(Fault::Repeated, listed);
        }
        while let Some(due) = self.next_due(rows[0]).filter(|&due| due <= listed) {
            self.due.pop_front();
            if due == listed {
                return Ok(());
            }
            self.fault(Fault::Missing, due)?;
        }
        let on_board = self.board.holds(&rows) && (rows[0] > 0 || self.has_empty_position);
        self.fault(if on_board { Fault::Extra } else { Fault::OffTheBoard }, listed)
    }

    /// The next position that must be listed, looking no further than layer `last`.
    fn next_due(&mut self, last: u64) -> Option<Position> {
        let packing = self.board.packing();
        while self.due.is_empty() && self.next_layer <= last.min(self.board.length()) {
            self.checker.must_list(self.next_layer, &mut |rows| {
                self.due.push_back(packing.pack(&rows[..packing.rows()]))
            });
            self.next_layer += 1;
        }
        self.due.front().copied()
    }

    fn fault(&mut self, fault: Fault, position: Position) -> Result<()> {
        self.faults.push((fault, position));
        if self.faults.len() < MOST_FAULTS { Ok(()) } else { Err(Error::Stopped) }
    }
}
