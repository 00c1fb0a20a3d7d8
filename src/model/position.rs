//! A position packed into one `u64`.

use std::fmt;

/// The most rows (or piles) that a position may have.
pub(crate) const MAX_ROWS: usize = 16;

/// Room to unpack any position on the stack.
pub(crate) type Rows = [u64; MAX_ROWS];
pub(crate) const NO_ROWS: Rows = [0; MAX_ROWS];

/// Non-increasing row lengths in one `u64`. Integer order is lexicographic order.
///
/// Each row has a field of min(32, 64 / rows) bits, the last row in the lowest:
///
/// ```text
/// 63      48 47      32 31      16 15       0
/// |    a    |    b     |    c     |    d    |     10,7,5,2 = 0x000a_0007_0005_0002
/// ```
///
/// The number of rows is not stored; a [`Packing`] supplies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Position(pub(crate) u64);

impl From<Position> for u64 {
    fn from(position: Position) -> u64 {
        position.0
    }
}

/// How the positions of a [`Board`](crate::Board) are packed. It depends only on the row count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing {
    rows: usize,
    bits: u32,
}

impl Packing {
    pub(crate) fn new(rows: usize) -> Self {
        assert!((1..=MAX_ROWS).contains(&rows));
        Self { rows, bits: (64 / rows as u32).min(32) }
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.rows
    }

    /// The length of one row, counted from 0.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(self, position: Position, row: usize) -> u64 {
        assert!(row < self.rows, "no such row");
        position.0 >> self.shift(row) & self.longest()
    }

    /// The lengths of all rows, longest first.
    #[inline]
    pub fn unpack(self, position: Position) -> impl Iterator<Item = u64> + Clone {
        (0..self.rows).map(move |row| self.row(position, row))
    }

    /// Packs lengths that fit their fields. Missing rows are zero.
    #[inline]
    pub(crate) fn pack(self, rows: &[u64]) -> Position {
        debug_assert!(rows.iter().all(|&length| length <= self.longest()));
        Position(rows.iter().enumerate().map(|(row, length)| length << self.shift(row)).sum())
    }

    #[inline]
    pub(crate) fn unpack_into(self, position: Position, room: &mut Rows) -> &[u64] {
        room.iter_mut().zip(self.unpack(position)).for_each(|(slot, length)| *slot = length);
        &room[..self.rows]
    }

    /// The same positions in another packing, which has room for their non-empty rows.
    pub(crate) fn repack(self, positions: &[Position], other: Self) -> Vec<Position> {
        let rows = self.rows.min(other.rows);
        let mut room = NO_ROWS;
        let repack = |&position| other.pack(&self.unpack_into(position, &mut room)[..rows]);
        positions.iter().map(repack).collect()
    }

    /// The width of a field.
    pub(crate) fn bits(self) -> u32 {
        self.bits
    }

    /// The longest row that a field holds.
    pub(crate) fn longest(self) -> u64 {
        (1 << self.bits) - 1
    }

    /// The lowest bit of a row's field.
    #[inline]
    pub(crate) fn shift(self, row: usize) -> u32 {
        (self.rows - 1 - row) as u32 * self.bits
    }
}

/// The name of a row: a, b, ..., z, aa, ab, ...
pub(crate) fn row_name(row: usize) -> String {
    let mut name = if row < 26 { String::new() } else { row_name(row / 26 - 1) };
    name.push(char::from(b'a' + (row % 26) as u8));
    name
}

/// The names of some rows, as a CSV header.
pub(crate) fn row_names(rows: std::ops::Range<usize>) -> String {
    rows.map(row_name).collect::<Vec<_>>().join(",")
}

/// Shows lengths as people write them: `10,7,5,2`.
pub(crate) struct Commas<'a>(pub &'a [u64]);

impl fmt::Display for Commas<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (row, length) in self.0.iter().enumerate() {
            write!(f, "{}{length}", if row == 0 { "" } else { "," })?;
        }
        Ok(())
    }
}

/// Who wins a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// The previous player: whoever is to move loses.
    P,
    /// The next player.
    N,
}

impl Outcome {
    pub(crate) fn of(is_p: bool) -> Self {
        if is_p { Self::P } else { Self::N }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A move of Chomp, named by the square that it bites.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bite {
    /// Counted from 1, the poisoned square's row.
    pub row: usize,
    /// Counted from 1, the poisoned square's column.
    pub column: u64,
}

impl Bite {
    /// The bite that takes `from` to `to`, if there is one.
    pub(crate) fn between(from: &[u64], to: &[u64]) -> Option<Self> {
        let row = from.iter().zip(to).position(|(before, after)| before != after)?;
        let mut lower = from[row..].iter().zip(&to[row..]);
        lower
            .all(|(&before, &after)| after == before.min(to[row]))
            .then(|| Self { row: row + 1, column: to[row] + 1 })
    }
}
