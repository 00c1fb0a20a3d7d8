//! Generalized OOOOOOB. Empty piles play no part.

use super::{Answer, Standing, odd_piles};
use crate::model::Version;
use crate::model::sort_rows;

/// Whether a position is P, where a formula that has not been refuted says: in every version
/// with at most two piles, in version A always, and in version C with at most five piles.
pub fn oooooob_is_p(version: Version, piles: &[u64]) -> Option<Answer<bool>> {
    let checked = || (version == Version::A).then(|| Standing::Checked.says(all_even(piles)));
    let proved = two_piles(piles).or_else(|| five_piles(piles).filter(|_| version == Version::C));
    proved.map(|is_p| Standing::Theorem.says(is_p)).or_else(checked)
}

/// What Conjecture 2.1 says of a position of version B, if it has k >= 3 piles, each above
/// ceil(k / 3). The conjecture is false: it fails with 12 piles.
pub fn oooooob_parity_pattern(piles: &[u64]) -> Option<Answer<bool>> {
    let k = non_empty(piles).count();
    (k >= 3 && non_empty(piles).all(|pile| pile > k.div_ceil(3) as u64))
        .then(|| Standing::Refuted.says(parity_pattern(piles)))
}

pub(crate) fn non_empty(piles: &[u64]) -> impl Iterator<Item = u64> {
    piles.iter().copied().filter(|&pile| pile > 0)
}

pub(crate) fn all_even(piles: &[u64]) -> bool {
    odd_piles(piles) == 0
}

pub(crate) fn two_piles(piles: &[u64]) -> Option<bool> {
    (non_empty(piles).count() <= 2).then(|| all_even(piles))
}

/// Version C, by the parities of five piles, largest first. Fewer piles are five with empty ones.
pub(crate) fn five_piles(piles: &[u64]) -> Option<bool> {
    let mut piles: Vec<_> = non_empty(piles).collect();
    sort_rows(&mut piles);
    let parities = [0, 1, 2, 3, 4].map(|pile| piles.get(pile).map_or(0, |tokens| tokens % 2));
    (piles.len() <= 5).then_some(matches!(
        parities,
        [0, 0, 0, 0, 0] | [1, 1, 1, 0, 0] | [1, 0, 0, 1, 1] | [0, 1, 1, 1, 1]
    ))
}

/// The pattern itself, with no threshold on the piles.
pub(crate) fn parity_pattern(piles: &[u64]) -> bool {
    let k = non_empty(piles).count();
    let odd = odd_piles(piles);
    match (k % 2, odd % 2) {
        (1, parity) => parity == 0,
        (_, 0) => 2 * odd < k,
        _ => 2 * odd > k,
    }
}
