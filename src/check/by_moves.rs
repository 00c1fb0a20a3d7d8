//! The checker for any game: try every move of every position.

use ahash::AHashSet;

use super::Checker;
use crate::model::{Board, Game, Position, Ruleset};

pub(super) struct ByMoves {
    game: Ruleset,
    board: Board,
    listed: AHashSet<Position>,
}

impl ByMoves {
    pub fn new(game: &Ruleset, board: &Board) -> Self {
        Self { game: game.clone(), board: board.clone(), listed: AHashSet::new() }
    }
}

impl Checker for ByMoves {
    fn must_list(&mut self, a: u64, visit: &mut dyn FnMut(&[u64])) {
        let packing = self.board.packing();
        self.board.each_in_layer(a, |from| {
            let mut reaches_listed = false;
            let mut has_move = false;
            self.game.moves(from, |to| {
                has_move = true;
                reaches_listed = reaches_listed || self.listed.contains(&packing.pack(to))
            });
            if !reaches_listed && (has_move || !self.game.is_misere()) {
                self.listed.insert(packing.pack(from));
                visit(from);
            }
        });
    }
}
