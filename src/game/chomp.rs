//! Chomp: a bite takes a square and everything below and to the right of it.

use super::{Game, Wanted};
use crate::position::Rows;

pub(crate) struct Chomp;

impl Game for Chomp {
    const HAS_PREDECESSORS: bool = true;

    fn moves(&self, from: &[u64], mut visit: impl FnMut(&[u64])) {
        let mut room = Rows::default();
        let to = &mut room[..from.len()];
        for row in 0..from.len() {
            to.copy_from_slice(from);
            // The poisoned square is never bitten.
            for kept in (u64::from(row == 0)..from[row]).rev() {
                to[row..].iter_mut().for_each(|length| *length = kept.min(*length));
                visit(to);
            }
        }
    }

    #[inline(always)]
    fn predecessors(&self, to: &[u64], wanted: &Wanted<'_>, mut visit: impl FnMut(&[u64])) {
        let (least, most) = (*wanted.gain.start(), *wanted.gain.end());
        let mut room = Rows::default();
        let from = &mut room[..to.len()];
        from.copy_from_slice(to);
        for row in 0..to.len() {
            let least = match row {
                0 => least.max(wanted.first_layer.saturating_sub(to[0])),
                _ if to[0] < wanted.first_layer => return,
                _ => least,
            };
            let longest = wanted.bounds[row].min(if row == 0 { u64::MAX } else { to[row - 1] });
            if to.get(row + 1) != Some(&to[row]) {
                for length in to[row] + least..longest.min(to[row] + most) + 1 {
                    from[row] = length;
                    visit(from);
                }
                from[row] = to[row];
            } else if longest > to[row] {
                let end = row + to[row..].iter().take_while(|&&length| length == to[row]).count();
                regrow(from, row..end, longest, (least, most), wanted.bounds, &mut visit);
            }
        }
    }

    fn has_empty_position(&self) -> bool {
        false
    }
}

/// Undoes a bite that left the rows `tied` equal: any of them may have been longer. Visits each
/// way to give them `least` to `most` cells in all.
fn regrow(
    from: &mut [u64],
    tied: std::ops::Range<usize>,
    longest: u64,
    (least, most): (u64, u64),
    bounds: &[u64],
    visit: &mut impl FnMut(&[u64]),
) {
    let (row, kept) = (tied.start, from[tied.start]);
    let room = longest.min(bounds[row]) - kept;
    for gain in least.div_ceil(tied.len() as u64)..most.min(room) + 1 {
        from[row] = kept + gain;
        if tied.len() == 1 || gain == 0 {
            visit(from);
        } else {
            let left = (least.saturating_sub(gain), most - gain);
            regrow(from, row + 1..tied.end, kept + gain, left, bounds, visit);
        }
    }
    from[row] = kept;
}
