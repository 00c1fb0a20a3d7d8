//! What the search asks of a game. Only this is compiled afresh for each game.

use super::Retrograde;
use super::shard::{Key, Piece, Shards};
use super::window::{Striker, Stripe, strike};
use crate::model::Game;

pub(super) trait Rules<K>: Sync {
    fn has_predecessors(&self) -> bool;

    /// As [`Game::reach`].
    fn reach(&self, rows: &[u64]) -> u64;

    /// Strikes the predecessors of some P-positions in one stripe's bitmaps.
    fn strike(
        &self,
        striker: &Striker<'_, K>,
        pieces: &[(u64, &Piece<K>)],
        stripe: &Stripe,
        struck: &mut [u64],
    );

    /// Whether a position that has not been struck is P.
    fn is_p(&self, rows: &[u64], shards: &Shards<'_, K>) -> bool;
}

impl<G: Game, K: Key> Rules<K> for Retrograde<G> {
    fn has_predecessors(&self) -> bool {
        G::HAS_PREDECESSORS
    }

    fn reach(&self, rows: &[u64]) -> u64 {
        self.game.reach(rows, self.board.bounds())
    }

    fn strike(
        &self,
        striker: &Striker<'_, K>,
        pieces: &[(u64, &Piece<K>)],
        stripe: &Stripe,
        struck: &mut [u64],
    ) {
        // With the row count a constant, the compiler unrolls every loop over rows.
        let strike = match self.board.rows() {
            2 => strike::<2, G, K>,
            4 => strike::<4, G, K>,
            _ => strike::<0, G, K>,
        };
        strike(&self.game, striker, striker.ranks, pieces, stripe, &stripe.starts, struck);
    }

    fn is_p(&self, rows: &[u64], shards: &Shards<'_, K>) -> bool {
        let mut may_lose = !self.is_misere;
        if self.is_misere {
            self.game.moves(rows, |_| may_lose = true);
        }
        may_lose && (G::HAS_PREDECESSORS || !self.has_winning_move(rows, shards))
    }
}

impl<G: Game> Retrograde<G> {
    fn has_winning_move<K: Key>(&self, from: &[u64], shards: &Shards<'_, K>) -> bool {
        let mut wins = false;
        self.game.moves(from, |to| {
            if !wins {
                let shard = shards.by_cells.get(to.iter().sum::<u64>() as usize);
                assert!(
                    self.board.holds(to),
                    "the move from {from:?} to {to:?} is not sorted or adds cells"
                );
                wins = shard.expect("a move removes a cell").contains(shards.keys.pack(to));
            }
        });
        wins
    }
}
