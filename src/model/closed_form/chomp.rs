//! Chomp with two rows or two columns, on hooks, and on squares.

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
    let a = rows[0];
    let height = rows.len() as u64;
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
    let a = rows[0];
    let b = rows.get(1).copied().unwrap_or(0);
    if a == b { vec![a, a - 1] } else { vec![b + 1, b] }
}

/// The Grundy value of a position with at most two rows or two columns (Huddleston and Shurman), or
/// of a hook. `None` also if it does not fit a `u64`.
pub fn chomp_grundy(rows: &[u64]) -> Option<Answer<u64>> {
    chomp_is_p(rows)?;
    Some(Standing::Theorem.says(Thin::of(rows)?.grundy().try_into().ok()?))
}

/// A position whose values have formulas.
#[derive(Clone, Copy)]
pub(crate) enum Thin {
    Rows(u64, u64),
    Columns(u64, u64),
    /// The lengths of its first row and first column.
    Hook(u64, u64),
}

impl Thin {
    pub fn of(rows: &[u64]) -> Option<Self> {
        let height = |column| rows.partition_point(|&length| length > column) as u64;
        match (rows[0], height(0), height(1)) {
            (a, ..=2, _) => Some(Self::Rows(a, rows.get(1).copied().unwrap_or(0))),
            (..=2, first, second) => Some(Self::Columns(first, second)),
            (a, first, 1) => Some(Self::Hook(a, first)),
            _ => None,
        }
    }

    pub fn rows(self) -> Vec<u64> {
        match self {
            Self::Rows(a, b) => vec![a, b],
            Self::Columns(first, second) => transposed(&[first, second]),
            Self::Hook(a, height) => [vec![a], vec![1; height as usize - 1]].concat(),
        }
    }

    pub fn grundy(self) -> u128 {
        match self {
            Self::Rows(a, b) | Self::Columns(a, b) => {
                let gap = u128::from(a - b);
                let b = u128::from(b);
                match gap % 2 {
                    0 => gap + (3 * b).div_ceil(2) - 1,
                    _ => (gap + b / 2).min((3 * gap - 1) / 2) - 1,
                }
            }
            Self::Hook(a, height) => ((a - 1) ^ (height - 1)).into(),
        }
    }

    /// The moves to a given Grundy value.
    pub fn moves_to(self, value: u128) -> Vec<Self> {
        let (a, b, make): (_, _, fn(u64, u64) -> Self) = match self {
            Self::Rows(a, b) => (a, b, Self::Rows),
            Self::Columns(a, b) => (a, b, Self::Columns),
            Self::Hook(a, height) => {
                let to = |arm: u64, other: u64| {
                    u64::try_from((value ^ u128::from(other - 1)) + 1).ok().filter(|&to| to < arm)
                };
                let across = to(a, height).map(|a| Self::Hook(a, height));
                return across
                    .into_iter()
                    .chain(to(height, a).map(|height| Self::Hook(a, height)))
                    .collect();
            }
        };
        // Along every other bite in a row, the value only rises or only falls.
        let mut moves = Vec::new();
        let mut search = |lengths: std::ops::Range<u64>, to: &dyn Fn(u64) -> Self| {
            for first in lengths.clone().take(2) {
                let nth = |n: u64| to(first + 2 * n);
                let mut low = 0;
                let mut high = (lengths.end - 1 - first) / 2;
                let rises = nth(low).grundy() < nth(high).grundy();
                while low < high {
                    let middle = low.midpoint(high);
                    let found = nth(middle).grundy();
                    if found != value && (found < value) == rises {
                        low = middle + 1;
                    } else {
                        high = middle;
                    }
                }
                moves.extend(Some(nth(low)).filter(|to| to.grundy() == value));
            }
        };
        search(1..b, &|kept| make(kept, kept));
        search(b.max(1)..a, &|kept| make(kept, b));
        search(0..b, &|kept| make(a, kept));
        moves
    }

    /// The winner's reply is forced, so the loser can only take one square at a time.
    pub fn remoteness(self) -> u128 {
        let is_n = self.grundy() != 0;
        let pairs = match self {
            Self::Rows(a, b) | Self::Columns(a, b) => b.min(a - 1),
            Self::Hook(a, height) => a.min(height) - 1,
        };
        2 * u128::from(pairs) + u128::from(is_n)
    }

    /// The move of best play, if there is a move.
    pub fn best_move(self) -> Option<Self> {
        self.moves_to(0).pop().or(match self {
            Self::Rows(1, _) | Self::Columns(1, _) | Self::Hook(1, _) => None,
            Self::Rows(a, b) => Some(Self::Rows(a - 1, b)),
            Self::Columns(a, b) => Some(Self::Columns(a - 1, b)),
            Self::Hook(a, height) => Some(Self::Hook(a - 1, height)),
        })
    }
}
