//! Chomp: a bite takes a square and everything below and to the right of it.

use std::ops::Range;

use super::{Game, Wanted};
use crate::model::NO_ROWS;

pub(crate) struct Chomp;

impl Game for Chomp {
    const HAS_PREDECESSORS: bool = true;
    const KEEPS_TO_BOUNDS: bool = true;

    fn moves(&self, from: &[u64], mut visit: impl FnMut(&[u64])) {
        let to = &mut from.to_vec()[..];
        for row in 0..from.len() {
            to.copy_from_slice(from);
            // The poisoned square is never bitten.
            for kept in (u64::from(row == 0)..from[row]).rev() {
                to[row..].iter_mut().for_each(|length| *length = kept.min(*length));
                visit(to);
            }
        }
    }

    /// A bite leaves a run of rows equal, and any of them may have been longer. This counts
    /// through the ways to give such a run the cells that are wanted.
    #[inline(always)]
    fn predecessors(&self, to: &[u64], wanted: &Wanted<'_>, mut visit: impl FnMut(&[u64])) {
        let mut least = *wanted.gain.start();
        let most = *wanted.gain.end();
        // If the first row is too short to be wanted, it is the one that must grow.
        let short = wanted.first_layer.saturating_sub(to[0]);
        least = least.max(short);
        let mut room = NO_ROWS;
        let mut first = 0;
        let from = &mut room[..to.len()];
        from.copy_from_slice(to);
        let longest = |from: &[u64], row: usize| match row {
            0 => wanted.bounds[0],
            _ => wanted.bounds[row].min(from[row - 1]),
        };

        if short == 0 && to.is_sorted_by(|above, below| above > below) {
            for row in 0..to.len() {
                each_length(
                    to,
                    row,
                    to[row] + least..longest(to, row).min(to[row] + most) + 1,
                    &mut visit,
                );
            }
            return;
        }
        while first < if short > 0 { 1 } else { to.len() } {
            let kept = to[first];
            let mut last = first;
            while to.get(last + 1) == Some(&kept) {
                last += 1;
            }
            let mut row = first;
            let mut given = 0;
            'run: loop {
                let needed = least.saturating_sub(given);
                let limit = longest(from, row).min(kept + most - given);
                if row == last {
                    each_length(from, row, kept + needed..limit + 1, &mut visit);
                } else if let gain = needed.div_ceil((last + 1 - row) as u64)
                    && kept + gain <= limit
                {
                    from[row] = kept + gain;
                    given += gain;
                    row += 1;
                    continue;
                }
                // Back up to the last row that can take one more cell.
                loop {
                    if row == first {
                        break 'run;
                    }
                    if from[row - 1] < longest(from, row - 1) && given < most {
                        from[row - 1] += 1;
                        given += 1;
                        break;
                    }
                    row -= 1;
                    given -= from[row] - kept;
                    from[row] = kept;
                }
            }
            first = last + 1;
        }
    }

    fn reach(&self, to: &[u64], bounds: &[u64]) -> u64 {
        let mut above = u64::MAX;
        let runs = to.chunk_by(|x, y| x == y).map(|run| {
            let longest = bounds[0].min(std::mem::replace(&mut above, run[0]));
            (longest - run[0]) * run.len() as u64
        });
        runs.max().unwrap_or(0)
    }

    fn has_empty_position(&self) -> bool {
        false
    }
}

/// Visits `rows` with each of `lengths` in one row.
#[inline(always)]
fn each_length(rows: &[u64], row: usize, lengths: Range<u64>, visit: &mut impl FnMut(&[u64])) {
    #[inline(always)]
    fn in_row(rows: &[u64], row: usize, lengths: Range<u64>, visit: &mut impl FnMut(&[u64])) {
        let mut room = NO_ROWS;
        let changed = &mut room[..rows.len()];
        for length in lengths {
            for (i, slot) in changed.iter_mut().enumerate() {
                *slot = if i == row { length } else { rows[i] };
            }
            visit(changed);
        }
    }
    // With the row a constant, the position stays in registers, and whatever `visit` works out
    // from the other rows leaves the loop.
    match row {
        _ if lengths.is_empty() => (),
        0 => in_row(rows, 0, lengths, visit),
        1 => in_row(rows, 1, lengths, visit),
        2 => in_row(rows, 2, lengths, visit),
        3 => in_row(rows, 3, lengths, visit),
        _ => in_row(rows, row, lengths, visit),
    }
}
