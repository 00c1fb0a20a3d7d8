//! What the numbers of a list show of how it was written, once its columns are known.

use ahash::AHashMap;

use super::Known;
use super::columns::Columns;
use crate::model::{Game, Ruleset, to_position};

/// The most cells in a position that is solved to tell two readings apart, and the most piles.
const MOST_CELLS: u64 = 24;
const MOST_PILES: usize = 8;

/// Whether some lengths are a P-position, from the rules; or `None` if they are too large to tell.
pub(super) fn is_p(game: &Ruleset, rows: &[u64]) -> Option<bool> {
    fn solve(game: &Ruleset, from: &[u64], known: &mut AHashMap<Vec<u64>, bool>) -> bool {
        if let Some(&is_p) = known.get(from) {
            return is_p;
        }
        let mut is_p = !(game.is_misere() && game.is_terminal(from));
        game.moves(from, |to| is_p = is_p && !solve(game, to, known));
        known.insert(from.into(), is_p);
        is_p
    }
    let Ok(rows) = to_position(rows.into(), game) else { return Some(false) };
    let cells = rows.iter().fold(0, |cells, &row| row.saturating_add(cells));
    let is_small = cells <= MOST_CELLS && rows.iter().filter(|&&row| row > 0).count() <= MOST_PILES;
    is_small.then(|| solve(game, &rows, &mut AHashMap::new()))
}

/// What must be undone in every line, as told from the numbers alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    pub has_index: bool,
    pub repeats_a: bool,
    pub is_reversed: bool,
}

pub(super) fn rises(rows: &[u64]) -> bool {
    !rows.iter().rev().is_sorted()
}

impl Habits {
    /// Columns are dropped only where they have no names, and no whole list could have them as a
    /// row. Questions may be any positions, so theirs are dropped only if they make rows rise.
    pub fn of(
        mut lines: Vec<&[u64]>,
        columns: Option<&Columns>,
        known: Known<'_>,
    ) -> Result<Self, String> {
        let mut habits = Self::default();
        if !known.columns.is_empty() {
            return Ok(habits);
        }
        let is_chomp = known.game.is_chomp();
        let is_guess = columns.is_none_or(|columns| columns.is_guess);
        let may_drop = |lines: &[&[u64]]| {
            (is_guess || columns.is_some_and(|columns| columns.has_whole_positions))
                && lines.iter().all(|rows| rows.len() > known.rows.unwrap_or(2))
                && (known.is_whole && is_guess || is_chomp && lines.iter().any(|rows| rises(rows)))
        };
        let counts_up = |start| lines.iter().zip(start..).all(|(rows, n)| rows[0] == n);
        if lines.len() >= 2 && may_drop(&lines) && (0..2).any(counts_up) {
            // A first row can count up too. The reading with more P-positions is the one meant.
            let both = |rows: &&[u64]| is_p(known.game, rows).zip(is_p(known.game, &rows[1..]));
            let solved: Vec<_> = lines.iter().take(8).filter_map(both).collect();
            let with = solved.iter().filter(|(with, _)| *with).count();
            let without = solved.iter().filter(|(_, without)| *without).count();
            if known.is_whole && with == without && with > 0 {
                return Err("its first column counts up, and could be row numbers or a row; say \
                            which in a header, or with --columns, as in _,a,b or a,b,c"
                    .into());
            }
            habits.has_index =
                if lines.len() >= 4 { with <= without } else { known.is_whole && with < without };
        }
        if habits.has_index {
            lines.iter_mut().for_each(|rows| *rows = &rows[1..]);
        }
        if is_chomp && may_drop(&lines) {
            let repeats = lines.iter().filter(|rows| rows.first() == rows.last()).count();
            habits.repeats_a = 2 * repeats > lines.len() && (known.is_whole || lines.len() > 1);
        }
        if habits.repeats_a {
            lines.iter_mut().for_each(|rows| *rows = &rows[..rows.len() - 1]);
        }
        // A lone line that rises is more likely a slip.
        habits.is_reversed = is_chomp
            && lines.iter().all(|rows| rows.is_sorted())
            && lines.iter().filter(|rows| rises(rows)).count() >= 2;
        Ok(habits)
    }

    pub fn notes(self) -> impl Iterator<Item = &'static str> {
        let notes = [
            (self.has_index, "took the first column, which counts up, for row numbers"),
            (self.repeats_a, "took the last column, which repeats the first, for the paper's n"),
            (self.is_reversed, "the rows are written shortest first, and were read in reverse"),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))
    }

    pub fn undo(self, rows: &mut [u64]) -> Result<&mut [u64], String> {
        let start = usize::from(self.has_index);
        let end = rows.len() - usize::from(self.repeats_a);
        if start >= end || self.repeats_a && !rises(&rows[start..]) && rows[end] != rows[start] {
            return Err("it does not have the columns of the lines above".into());
        }
        let rows = &mut rows[start..end];
        if self.is_reversed {
            if !rows.is_sorted() {
                return Err("its rows fall, and those above were written shortest first".into());
            }
            rows.reverse();
        }
        Ok(rows)
    }
}

/// Whether these lines of Chomp are the index and term of a sequence. Two-row P-positions count up
/// too, but have a = b + 1.
pub(super) fn is_b_file(lines: &[&[u64]]) -> bool {
    let is_term = |(rows, n): (&&[u64], u64)| rows.len() == 2 && rows[0] == n;
    let like_chomp = lines.iter().filter(|rows| rows.len() == 2 && rows[0].abs_diff(rows[1]) == 1);
    lines.len() >= 3
        && (0..2).any(|start| lines.iter().zip(start..).all(is_term))
        && 4 * like_chomp.count() < 3 * lines.len()
}

/// Whether these are positions with one digit to a row, such as 210 for 2,1,0.
pub(super) fn is_digits(lines: &[&[u64]]) -> bool {
    let numbers = lines.concat();
    let is_monotone = |number: &u64| {
        let digits = number.to_string().into_bytes();
        digits.is_sorted() || digits.iter().rev().is_sorted()
    };
    (numbers.len() == lines.len() || lines.len() == 1 && rises(&numbers))
        && numbers.iter().filter(|&&number| number >= 10).count() >= 2.max(numbers.len() * 2 / 3)
        && numbers.iter().all(is_monotone)
}
