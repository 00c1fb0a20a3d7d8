//! Slow A-Nim on n stacks, where k = min A.

use std::collections::BTreeSet;

use super::{Answer, Standing, odd_piles};

/// The reduced position, which has the same outcome: the stacks without the tokens that can
/// never be played when every move takes from at least `k` stacks.
pub fn slow_nim_reduced(k: usize, stacks: &[u64]) -> Answer<Vec<u64>> {
    let k = k as u128;
    let mut stacks = stacks.to_vec();
    while stacks.iter().any(|&stack| k * u128::from(stack) > sum(&stacks)) {
        let cap = (sum(&stacks) / k) as u64;
        stacks.iter_mut().for_each(|stack| *stack = cap.min(*stack));
    }
    Standing::Theorem.says(stacks)
}

/// Whether a position is P, if the set A is {n-1}, {n-1, n}, {1, n} or {k, ..., n}. Empty stacks
/// count towards n.
pub fn slow_nim_is_p(set: &BTreeSet<usize>, stacks: &[u64]) -> Option<Answer<bool>> {
    let family = Family::all_of(set, stacks.len()).next()?;
    Some(family.standing().says(family.is_p(stacks)))
}

#[derive(Clone, Copy)]
pub(crate) enum Family {
    AllButOne,
    AllButOneOrAll,
    OneOrAll,
    AtLeast(usize),
}

impl Family {
    /// The families that `set` belongs to, the best established first.
    pub fn all_of(set: &BTreeSet<usize>, n: usize) -> impl Iterator<Item = Self> {
        let k = set.first().copied().filter(|&k| k > 0);
        let families = k.map(|k| {
            [
                (Self::AllButOne, set.len() == 1 && k + 1 == n),
                (Self::AllButOneOrAll, set.iter().eq(&[k, n]) && k + 1 == n),
                (Self::OneOrAll, set.iter().eq(&[1, n])),
                (Self::AtLeast(k), set.iter().copied().eq(k..=n)),
            ]
        });
        families.into_iter().flatten().filter_map(|(family, fits)| fits.then_some(family))
    }

    pub fn standing(self) -> Standing {
        if matches!(self, Self::AtLeast(_)) { Standing::Checked } else { Standing::Theorem }
    }

    pub fn is_p(self, stacks: &[u64]) -> bool {
        let n = stacks.len();
        match self {
            Self::AllButOne => {
                let residues = Residues::of(n - 1, stacks);
                residues.has_few_odd_stacks() || residues.sum == n - 2
            }
            Self::AllButOneOrAll => Residues::of(n - 1, stacks).has_few_odd_stacks(),
            Self::AtLeast(k) => Residues::of(k, stacks).has_few_odd_stacks(),
            Self::OneOrAll => {
                odd_piles(stacks).is_multiple_of(2)
                    && (n % 2 == 1 || stacks.iter().min().is_some_and(|least| least % 2 == 0))
            }
        }
    }
}

/// What the formulas need of the reduced position.
pub(crate) struct Residues {
    k: usize,
    /// The number of tokens, modulo 2k.
    pub sum: usize,
    /// The number of odd stacks.
    pub odd: usize,
}

impl Residues {
    pub fn of(k: usize, stacks: &[u64]) -> Self {
        let reduced = slow_nim_reduced(k, stacks).value;
        Self { k, sum: (sum(&reduced) % (2 * k as u128)) as usize, odd: odd_piles(&reduced) }
    }

    /// Condition T of `docs/games.md`.
    pub fn has_few_odd_stacks(&self) -> bool {
        self.odd <= self.sum && self.odd + self.sum + 2 <= 2 * self.k
    }
}

fn sum(stacks: &[u64]) -> u128 {
    stacks.iter().map(|&stack| u128::from(stack)).sum()
}
