//! Wythoff's game: take any number from one pile, or the same number from both.

use super::{Game, Wanted};

/// Play ends once at most `terminal` tokens are left; 0 gives the classical game.
pub(crate) struct Wythoff {
    pub terminal: u64,
}

impl Wythoff {
    pub fn is_over(&self, x: u64, y: u64) -> bool {
        x.checked_add(y).is_some_and(|tokens| tokens <= self.terminal)
    }
}

impl Game for Wythoff {
    const HAS_PREDECESSORS: bool = true;

    fn moves(&self, from: &[u64], mut visit: impl FnMut(&[u64])) {
        let x = from[0];
        let y = from[1];
        if self.is_over(x, y) {
            return;
        }
        for left in 0..x {
            visit(&[left.max(y), left.min(y)]);
        }
        for taken in 1..=y {
            visit(&[x, y - taken]);
            visit(&[x - taken, y - taken]);
        }
    }

    #[inline(always)]
    fn predecessors(&self, to: &[u64], wanted: &Wanted<'_>, mut visit: impl FnMut(&[u64])) {
        let x = to[0];
        let y = to[1];
        let least = *wanted.gain.start();
        let most = *wanted.gain.end();
        // A terminal position has no move, so it precedes nothing.
        let least = least.max(self.terminal.saturating_sub(x + y).saturating_add(1));
        let least = least.max(wanted.first_layer.saturating_sub(x));
        for gain in least..most.min(2 * wanted.bounds[0] - x - y) + 1 {
            visit(&[x + gain, y]);
            visit(&[x.max(y + gain), x.min(y + gain)]);
            if gain % 2 == 0 {
                visit(&[x + gain / 2, y + gain / 2]);
            }
        }
    }

    fn reach(&self, _: &[u64], bounds: &[u64]) -> u64 {
        // Such a board is all P-positions, which would be read again for every cell count.
        if self.is_over(bounds[0], bounds[1]) { 0 } else { u64::MAX }
    }
}
