//! Chomp on all positions with up to so many squares, whatever their shape.
//!
//! These are the partitions of each n. They are numbered in lexicographic order, and solved in order
//! of n.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::model::Result;
use crate::stream::{Monitor, in_order, in_parallel};

/// The most squares. A value, which is less, then fits a byte.
pub(crate) const MOST_SQUARES: u64 = 256;

pub(crate) struct Partitions {
    /// At n and x: the partitions of n whose parts are all below x.
    below: Vec<Vec<usize>>,
}

impl Partitions {
    pub fn new(squares: u64) -> Self {
        let most = squares as usize;
        let mut below = vec![vec![1; most + 2]];
        for n in 1..=most {
            let mut counts = vec![0, 0];
            for part in 1..=most {
                counts.push(
                    counts[part] + n.checked_sub(part).map_or(0, |rest| below[rest][part + 1]),
                );
            }
            below.push(counts);
        }
        Self { below }
    }

    fn most(&self) -> usize {
        self.below.len() - 1
    }

    fn count(&self, n: usize) -> usize {
        self.below[n][n + 1]
    }

    /// How many there are in all.
    pub fn total(&self) -> f64 {
        (1..=self.most()).map(|n| self.count(n) as f64).sum()
    }

    /// The number of squares, and the rank among those with as many, of some rows, shortest first.
    fn rank(&self, rows: impl Iterator<Item = usize>) -> (usize, usize) {
        rows.filter(|&row| row > 0)
            .fold((0, 0), |(n, rank), row| (n + row, rank + self.below[n + row][row]))
    }

    fn unrank(&self, mut n: usize, mut rank: usize, rows: &mut Vec<usize>) {
        rows.clear();
        while n > 0 {
            let row = self.below[n].partition_point(|&before| before <= rank) - 1;
            rank -= self.below[n][row];
            n -= row;
            rows.push(row);
        }
    }

    /// Gives `take`, for each n from 1, the P-positions with n squares and the winning moves from all
    /// positions with n squares. It keeps a bit for each position, and strikes out what has a move
    /// to a P-position.
    pub fn outcomes(
        &self,
        monitor: &dyn Monitor,
        mut take: impl FnMut(u64, u64) -> Result<()>,
    ) -> Result<()> {
        let zeros = |count: usize| Vec::from_iter((0..count).map(|_| AtomicU64::new(0)));
        let struck: Vec<_> = (0..=self.most()).map(|n| zeros(self.count(n).div_ceil(64))).collect();
        let mut wins = vec![0; self.most() + 1];
        let mut done = 0.0;
        for n in 1..=self.most() {
            let unstruck =
                |&rank: &usize| struck[n][rank / 64].load(Relaxed) >> (rank % 64) & 1 == 0;
            let losing: Vec<_> = (0..self.count(n)).filter(unstruck).collect();
            take(losing.len() as u64, wins[n])?;
            let strike = |ranks: &[usize]| {
                monitor.check()?;
                let mut wins = vec![0; self.most() + 1];
                let mut rows = Vec::new();
                for &rank in ranks {
                    self.unrank(n, rank, &mut rows);
                    each_predecessor(&mut rows, self.most() - n, &mut |from| {
                        let (n, rank) = self.rank(from.iter().rev().copied());
                        struck[n][rank / 64].fetch_or(1 << (rank % 64), Relaxed);
                        wins[n] += 1;
                    });
                }
                Ok(wins)
            };
            in_order(losing.chunks(1024), strike, |more| {
                wins.iter_mut().zip(more).for_each(|(wins, more)| *wins += more);
            })?;
            done += self.count(n) as f64;
            monitor.advance(done / self.total(), losing.len() as u64);
        }
        Ok(())
    }

    /// Gives `take`, for each n from 1, how many positions with n squares have each Grundy value
    /// below n. It keeps a byte for each position, and tries every move.
    pub fn values(
        &self,
        monitor: &dyn Monitor,
        mut take: impl FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let mut values: Vec<Vec<u8>> = vec![Vec::new()];
        let mut done = 0.0;
        for n in 1..=self.most() {
            let value = |rows: &mut Vec<usize>, rank| {
                self.unrank(n, rank, rows);
                let mut is_reached = [false; MOST_SQUARES as usize + 1];
                for (row, &length) in rows.iter().enumerate() {
                    for kept in usize::from(row == 0)..length {
                        let lower = rows[row..].iter().map(|&length| length.min(kept));
                        let (n, rank) = self.rank(rows[..row].iter().copied().chain(lower).rev());
                        is_reached[usize::from(values[n][rank])] = true;
                    }
                }
                is_reached.iter().take_while(|&&is_reached| is_reached).count() as u8
            };
            let mut level = vec![0; self.count(n)];
            in_parallel(level.chunks_mut(1024).enumerate(), |(piece, slots)| {
                let mut rows = Vec::new();
                (1024 * piece..).zip(slots).for_each(|(rank, slot)| *slot = value(&mut rows, rank));
                monitor.check()
            })?;
            let mut counts = vec![0; n];
            level.iter().for_each(|&value| counts[usize::from(value)] += 1);
            take(&counts)?;
            done += level.len() as f64;
            monitor.advance(done / self.total(), level.len() as u64);
            values.push(level);
        }
        Ok(())
    }
}

/// Visits the positions with a bite to `rows` and at most `spare` more squares. A bite leaves a run
/// of rows equal, perhaps the empty ones at the bottom, and the first of the run was longer.
fn each_predecessor(rows: &mut Vec<usize>, spare: usize, visit: &mut impl FnMut(&[usize])) {
    fn lengthen(
        rows: &mut Vec<usize>,
        row: usize,
        kept: usize,
        spare: usize,
        visit: &mut impl FnMut(&[usize]),
    ) {
        let is_new = row == rows.len();
        if rows.get(row).copied().unwrap_or(0) != kept {
            return;
        }
        rows.extend(is_new.then_some(0));
        let longest = if row == 0 { usize::MAX } else { rows[row - 1] };
        for length in kept + 1..=longest.min(kept + spare) {
            rows[row] = length;
            visit(rows);
            lengthen(rows, row + 1, kept, spare - (length - kept), visit);
        }
        rows[row] = kept;
        rows.truncate(rows.len() - usize::from(is_new));
    }
    for row in 0..=rows.len() {
        lengthen(rows, row, rows.get(row).copied().unwrap_or(0), spare, visit);
    }
}
