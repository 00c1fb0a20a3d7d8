//! The bounds of a job.

use std::fmt;

use crate::model::{Commas, MAX_ROWS, NO_ROWS, Packing, Position, Result, invalid};

/// Every position that fits inside some row lengths: a full board such as 4 x 500, or a slice
/// with short lower rows such as `3000,3000,60,60`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board(Vec<u64>);

impl Board {
    /// A board with these row lengths.
    ///
    /// # Errors
    /// Unless there are 1 to 16 rows, non-increasing, not all zero, that fit a [`Position`].
    pub fn new(bounds: &[u64]) -> Result<Self> {
        let packing = packing_for(bounds.len())?;
        if !bounds.iter().rev().is_sorted() {
            invalid!("the rows of the board {} rise; write the longest first", Commas(bounds));
        }
        if bounds[0] == 0 {
            invalid!("the board is zero; its first row must be at least 1");
        }
        if bounds[0] > packing.longest() {
            invalid!(
                "a row of {} exceeds the limit of {} for {} rows, which share 64 bits; \
                 use a smaller board",
                bounds[0],
                packing.longest(),
                bounds.len()
            );
        }
        Ok(Self(bounds.to_vec()))
    }

    /// The full board `rows` x `length`.
    ///
    /// # Errors
    /// As for [`Board::new`].
    pub fn rectangle(rows: usize, length: u64) -> Result<Self> {
        Self::new(&vec![length; packing_for(rows)?.rows()])
    }

    /// The greatest length of each row.
    pub fn bounds(&self) -> &[u64] {
        &self.0
    }

    /// How this board's positions are packed.
    pub fn packing(&self) -> Packing {
        Packing::new(self.rows())
    }

    /// Packs a position, or gives `None` if it is not on this board. Missing rows are zero.
    pub fn pack(&self, rows: &[u64]) -> Option<Position> {
        let (ours, beyond) = rows.split_at(rows.len().min(self.rows()));
        (self.holds(ours) && beyond.iter().all(|&length| length == 0))
            .then(|| self.packing().pack(ours))
    }

    pub(crate) fn holds(&self, rows: &[u64]) -> bool {
        rows.iter().rev().is_sorted() && rows.iter().zip(&self.0).all(|(x, bound)| x <= bound)
    }

    pub(crate) fn rows(&self) -> usize {
        self.0.len()
    }

    /// The bound on a, which is also the last layer.
    pub(crate) fn length(&self) -> u64 {
        self.0[0]
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0[self.rows() - 1] == self.length()
    }

    /// This board's layers up to `a` (and at least up to 1).
    pub(crate) fn clipped(&self, a: u64) -> Self {
        Self(self.0.iter().map(|&bound| bound.min(a.max(1))).collect())
    }

    /// This board without its empty rows.
    pub(crate) fn trimmed(&self) -> Self {
        Self(self.0.iter().copied().take_while(|&bound| bound > 0).collect())
    }

    /// Visits every position with first row `a`, in lexicographic order.
    pub(crate) fn each_in_layer(&self, a: u64, mut visit: impl FnMut(&[u64])) {
        let mut room = NO_ROWS;
        let rows = &mut room[..self.rows()];
        rows[0] = a;
        loop {
            visit(rows);
            let can_grow = |&row: &usize| rows[row] < rows[row - 1].min(self.0[row]);
            let Some(row) = (1..rows.len()).rfind(can_grow) else { return };
            rows[row] += 1;
            rows[row + 1..].fill(0);
        }
    }
}

fn packing_for(rows: usize) -> Result<Packing> {
    if !(1..=MAX_ROWS).contains(&rows) {
        invalid!("a board has 1 to {MAX_ROWS} rows or piles, not {rows}");
    }
    Ok(Packing::new(rows))
}

/// How many non-increasing tuples fit inside `bounds`, which do not rise. For estimates.
pub(crate) fn tuples(bounds: &[u64]) -> f64 {
    match *bounds {
        [] => 1.0,
        [a] => a as f64 + 1.0,
        [a, b] => (b as f64 + 1.0) * (a as f64 + 1.0 - b as f64 / 2.0),
        [a, b, ref lower @ ..] => {
            // tails[i] counts the tuples of lower[i..] whose first row is at most x.
            let mut tails = vec![0.0; lower.len()];
            tails.push(1.0);
            let mut total = 0.0;
            for x in 0..=b {
                for row in (0..lower.len()).rev().filter(|&row| x <= lower[row]) {
                    tails[row] += tails[row + 1];
                }
                total += (a - x + 1) as f64 * tails[0];
            }
            total
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_full() {
            true => write!(f, "{}x{}", self.rows(), self.length()),
            false => Commas(&self.0).fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tuples_counts_what_the_walk_visits() {
        for bounds in [&[7][..], &[9, 4], &[6, 6, 6], &[9, 7, 3, 3, 1], &[5, 5, 0, 0]] {
            let board = Board::new(bounds).unwrap();
            let mut visited = 0.0;
            (0..=bounds[0]).for_each(|a| board.each_in_layer(a, |_| visited += 1.0));
            assert_eq!(tuples(bounds), visited, "{board}");
        }
        // The paper's 21,084,250 triples, and the empty one.
        assert_eq!(tuples(&[500; 3]), 21_084_251.0);
    }

    #[test]
    fn four_rows_take_sixteen_bits_each() {
        let board = Board::rectangle(4, 10).unwrap();
        assert_eq!(board.pack(&[10, 7, 5, 2]).map(u64::from), Some(0x000a_0007_0005_0002));
        assert_eq!(board.pack(&[10, 7]), board.pack(&[10, 7, 0, 0, 0]));
        for outside in [&[11, 0][..], &[3, 4], &[1, 1, 1, 1, 1]] {
            assert_eq!(board.pack(outside), None);
        }
    }
}
