//! Numbers the positions of one cell count 0, 1, 2, ... in lexicographic order, so that a bitmap
//! of them has no gaps.

/// The ways to finish a position from some row down with a given number of cells.
pub(super) struct Ways {
    /// The least length that the row can have.
    shortest: u64,
    /// At i, the number of ways in which the row is shorter than `shortest + i`.
    shorter: Vec<usize>,
}

impl Ways {
    fn shorter_than(&self, length: u64) -> usize {
        self.shorter[(length.saturating_sub(self.shortest) as usize).min(self.shorter.len() - 1)]
    }
}

pub(super) struct Ranks<'a> {
    bounds: &'a [u64],
    /// By row and then by cells, for the rows between the first and the last two. The first
    /// row's are made for one cell count at a time, and the last two rows need no table.
    ways: Vec<Vec<Ways>>,
}

/// The positions with one cell count.
pub(super) struct Level {
    pub cells: u64,
    first_row: Option<Ways>,
}

impl<'a> Ranks<'a> {
    pub fn new(bounds: &'a [u64]) -> Self {
        let mut ranks = Self { bounds, ways: bounds.iter().map(|_| Vec::new()).collect() };
        for row in (1..bounds.len().saturating_sub(2)).rev() {
            let most: u64 = bounds[row..].iter().sum();
            ranks.ways[row] = (0..=most).map(|cells| ranks.tabulate(row, cells)).collect();
        }
        ranks
    }

    pub fn level(&self, cells: u64) -> Level {
        Level { cells, first_row: (self.bounds.len() > 2).then(|| self.tabulate(0, cells)) }
    }

    /// How many positions of a level have a first row shorter than `length`.
    pub fn shorter_than(&self, level: &Level, length: u64) -> usize {
        match &level.first_row {
            Some(ways) => ways.shorter_than(length),
            None => self.count(0, level.cells, length),
        }
    }

    #[inline(always)]
    pub fn rank(&self, level: &Level, rows: &[u64]) -> usize {
        let [.., c, d] = *rows else { return 0 };
        let mut rank = (c - self.shortest_of_two(c + d)) as usize;
        let mut cells = c + d;
        for row in (1..rows.len().saturating_sub(2)).rev() {
            cells += rows[row];
            let ways = &self.ways[row][cells as usize];
            rank += ways.shorter[(rows[row] - ways.shortest) as usize];
        }
        match &level.first_row {
            Some(ways) => rank + ways.shorter[(rows[0] - ways.shortest) as usize],
            None => rank,
        }
    }

    pub fn unrank(&self, level: &Level, mut rank: usize, rows: &mut [u64]) {
        let mut cells = level.cells;
        for row in 0..rows.len() {
            rows[row] = match rows.len() - row {
                1 => cells,
                2 => self.shortest_of_two(cells) + rank as u64,
                _ => {
                    let first_row = level.first_row.as_ref().filter(|_| row == 0);
                    let ways = first_row.unwrap_or_else(|| &self.ways[row][cells as usize]);
                    let index = ways.shorter.partition_point(|&before| before <= rank) - 1;
                    rank -= ways.shorter[index];
                    ways.shortest + index as u64
                }
            };
            cells -= rows[row];
        }
    }

    /// The least length of the last row but one, when the last two have `cells` between them.
    #[inline(always)]
    fn shortest_of_two(&self, cells: u64) -> u64 {
        cells - (cells / 2).min(self.bounds[self.bounds.len() - 1])
    }

    /// The ways to finish from `row` down with `cells`, that row being shorter than `length`.
    fn count(&self, row: usize, cells: u64, length: u64) -> usize {
        let length = length.min(self.bounds[row] + 1).min(cells + 1);
        match self.bounds.len() - row {
            1 => usize::from(cells < length),
            2 => length.saturating_sub(self.shortest_of_two(cells)) as usize,
            _ => self.ways[row].get(cells as usize).map_or(0, |ways| ways.shorter_than(length)),
        }
    }

    fn tabulate(&self, row: usize, cells: u64) -> Ways {
        let below: u64 = self.bounds[row + 1..].iter().sum();
        let rows = (self.bounds.len() - row) as u64;
        let shortest = cells.div_ceil(rows).max(cells.saturating_sub(below));
        let lengths = shortest..=cells.min(self.bounds[row]);
        let totals = lengths.scan(0, |total, length| {
            *total += self.count(row + 1, cells - length, length + 1);
            Some(*total)
        });
        Ways { shortest, shorter: [0].into_iter().chain(totals).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Board;

    #[test]
    fn ranks_count_up_in_lexicographic_order() {
        for bounds in [&[6][..], &[9, 4], &[7, 7, 7], &[12, 9, 3, 2], &[4; 7], &[5, 5, 0, 0]] {
            let ranks = Ranks::new(bounds);
            let mut seen = vec![0; bounds.iter().sum::<u64>() as usize + 1];
            for a in 0..=bounds[0] {
                Board::new(bounds).unwrap().each_in_layer(a, |rows| {
                    let level = ranks.level(rows.iter().sum());
                    let rank = &mut seen[level.cells as usize];
                    let mut unranked = vec![0; rows.len()];
                    ranks.unrank(&level, *rank, &mut unranked);
                    assert_eq!((ranks.rank(&level, rows), &unranked[..]), (*rank, rows));
                    *rank += 1;
                });
            }
            for (cells, count) in (0..).zip(seen) {
                assert_eq!(ranks.shorter_than(&ranks.level(cells), u64::MAX), count);
            }
        }
    }
}
