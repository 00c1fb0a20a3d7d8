//! Conditions such as `a=10..20,d=0`: a range for each row.

use std::fmt;
use std::ops::RangeInclusive;

use crate::model::{Board, Result, invalid, parse_number, quote, row_name};

const ANY: RangeInclusive<u64> = 0..=u64::MAX;

#[derive(Clone)]
pub(crate) struct Filter {
    /// The names of the rows, and then of any further columns.
    names: Vec<String>,
    ranges: Vec<RangeInclusive<u64>>,
}

impl Filter {
    /// Reads conditions on the rows alone.
    #[cfg(feature = "lists")]
    pub fn parse(conditions: &[String], rows: usize) -> Result<Self> {
        Self::parse_with(conditions, rows, &[])
    }

    /// Reads conditions such as `a=10..20`, `d=0`, `c=5..` or `b=..9`, all of which must hold. They
    /// may also be about `more` columns after the rows.
    pub fn parse_with(conditions: &[String], rows: usize, more: &[&str]) -> Result<Self> {
        let names: Vec<_> =
            (0..rows).map(row_name).chain(more.iter().map(|&name| name.into())).collect();
        let mut ranges = vec![ANY; names.len()];
        for condition in conditions.iter().flat_map(|list| list.split(',')) {
            let (name, range) = condition.split_once('=').unwrap_or_default();
            let Some(row) = names.iter().position(|known| name.trim().eq_ignore_ascii_case(known))
            else {
                invalid!(
                    "the condition {}: write a row from a to {}{}, then a value or a range, as in a=10..20,b=0",
                    quote(condition),
                    row_name(rows - 1),
                    more.iter().map(|name| format!(" or {name}")).collect::<String>()
                );
            };
            let bound = |text: &str, open| {
                if text.trim().is_empty() { Ok(open) } else { parse_number(text) }
            };
            let (low, high) = match range.split_once("..") {
                Some((low, high)) => {
                    (bound(low, 0)?, bound(high.trim_start_matches('='), u64::MAX)?)
                }
                None => (parse_number(range)?, parse_number(range)?),
            };
            if low > high {
                invalid!(
                    "the condition {}: the range is empty; write the lower end first",
                    quote(condition)
                );
            }
            ranges[row] = low.max(*ranges[row].start())..=high.min(*ranges[row].end());
        }
        Ok(Self { names, ranges })
    }

    pub fn layers(&self) -> RangeInclusive<u64> {
        self.ranges[0].clone()
    }

    /// The least part of `board` that holds everything which passes.
    pub fn narrow(&self, board: &Board) -> Board {
        let bounds =
            board.bounds().iter().zip(&self.ranges).scan(u64::MAX, |above, (&bound, range)| {
                *above = bound.min(*range.end()).min(*above);
                Some(*above)
            });
        Board::of_any_shape(&bounds.collect::<Vec<_>>()).unwrap_or_else(|_| board.clipped(1))
    }

    /// The lengths that each row of `board` has in the positions which pass.
    #[cfg(feature = "report")]
    pub fn ranges_on(&self, board: &Board) -> Vec<RangeInclusive<u64>> {
        let rows = board.rows();
        let least = |row: usize| self.ranges[row..rows].iter().map(|range| *range.start()).max();
        let narrow = self.narrow(board);
        let most = |row: usize| narrow.bounds()[row].min(*self.ranges[0].end());
        (0..rows).map(|row| least(row).unwrap_or(0)..=most(row)).collect()
    }

    /// Whether the conditions contradict each other, or the order of the rows.
    pub fn is_nothing(&self, rows: usize) -> bool {
        let rises = |row: usize| {
            self.ranges[..row].iter().any(|above| above.end() < self.ranges[row].start())
        };
        self.ranges.iter().any(RangeInclusive::is_empty) || (0..rows).any(rises)
    }

    /// Says where `board` ends, if the conditions want one of its rows longer than it can be.
    /// `wanted` picks a length from a row's range.
    pub fn past(
        &self,
        board: &Board,
        wanted: impl Fn(&RangeInclusive<u64>) -> u64,
    ) -> Option<String> {
        let is_past = |&row: &usize| {
            (board.bounds()[row].saturating_add(1)..u64::MAX).contains(&wanted(&self.ranges[row]))
        };
        let row = (0..board.rows()).find(is_past)?;
        Some(format!("the board {board} ends at {} = {}", self.names[row], board.bounds()[row]))
    }

    pub fn is_everything(&self) -> bool {
        self.ranges.iter().all(|range| *range == ANY)
    }

    pub fn passes(&self, rows: impl IntoIterator<Item = u64>) -> bool {
        rows.into_iter().zip(&self.ranges).all(|(length, range)| range.contains(&length))
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conditions = self.ranges.iter().enumerate().filter(|(_, range)| **range != ANY);
        let conditions = conditions
            .map(|(row, range)| format!("{}={}..{}", self.names[row], range.start(), range.end()));
        f.write_str(&conditions.collect::<Vec<_>>().join(","))
    }
}
