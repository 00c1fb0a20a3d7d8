//! How a text is laid out, as its first records show.

use super::Known;
use super::columns::{Columns, bare, names_rows, parse_cell, parse_label};
use super::records::{closes, opens};
use crate::model::{Game, Ruleset, is_tuple, parse_tuple};

/// A header, and what it says.
pub(super) struct Header {
    /// A space stands for any run of white space.
    pub delimiter: u8,
    pub names: Vec<String>,
    pub columns: Columns,
}

impl Header {
    pub fn new(delimiter: u8, names: Vec<String>) -> Result<Self, String> {
        Ok(Self { delimiter, columns: Columns::of(&names)?, names })
    }

    /// Whether the columns are just the rows, in order, so that any notation may follow.
    pub fn is_plain(&self) -> bool {
        !self.columns.has_whole_positions
            && self.columns.rows.iter().copied().eq(0..self.names.len())
    }
}

/// What separates the cells of a line.
pub(super) fn delimiter(line: &str) -> u8 {
    let unquoted: String = line.split('"').step_by(2).collect();
    // A tab after another separator only pads.
    let unquoted = unquoted.trim().replace(",\t", ",");
    b";\t|,".iter().copied().find(|mark| unquoted.as_bytes().contains(mark)).unwrap_or(b' ')
}

pub(super) fn is_object(line: &str) -> bool {
    line.trim_start().strip_prefix('{').is_some_and(|rest| rest.contains("\":"))
}

fn counts_up(cells: &[impl AsRef<str>]) -> bool {
    cells.iter().zip(0..).all(|(cell, n)| parse_cell(cell.as_ref()) == Ok(n))
}

/// Splits lines into cells.
#[derive(Default)]
pub(super) struct Splitter {
    /// A CSV reader and its delimiter. It is kept, since making one takes far longer than a line.
    csv: Option<(u8, csv_core::Reader)>,
}

impl Splitter {
    /// The bare cells of a line, without brackets round it or empty cells at its end.
    pub fn cells(&mut self, line: &str, delimiter: u8) -> Vec<String> {
        let line = match line.trim_end_matches([',', ' ']).trim_start().as_bytes() {
            [first, inner @ .., last] if opens(*first) && closes(*last) => inner,
            _ => line.as_bytes(),
        };
        let mut line = line.to_vec();
        if delimiter == b' ' {
            let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            line = words.collect::<Vec<_>>().join(&b' ');
        }
        self.csv.take_if(|(built_for, _)| *built_for != delimiter);
        let build = || (delimiter, csv_core::ReaderBuilder::new().delimiter(delimiter).build());
        let (_, csv) = self.csv.get_or_insert_with(build);
        csv.reset();
        let mut text = vec![0; line.len() + 1];
        let mut ends = vec![0; line.len() + 2];
        let (_, _, written, mut count) = csv.read_record(&line, &mut text, &mut ends);
        count += csv.read_record(&[], &mut text[written..], &mut ends[count..]).3;

        let mut start = 0;
        let mut cell = |&end: &usize| {
            let bytes = &text[std::mem::replace(&mut start, end)..end];
            bare(&String::from_utf8_lossy(bytes)).to_owned()
        };
        let mut cells: Vec<_> = ends[..count].iter().map(&mut cell).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }

    /// The header that a line is beyond doubt, if it is one.
    pub fn named_header(&mut self, line: &str) -> Option<Result<Header, String>> {
        let delimiter = delimiter(line);
        let names = self.cells(line, delimiter);
        let is_report = names.len() > 2 && names[..2] == ["a", "count"];
        // pandas leaves its index unnamed, and numbers the columns that have no names.
        let is_pandas = names.len() > 2 && names[0].is_empty() && counts_up(&names[1..]);
        (names_rows(&names) || is_report || is_pandas).then(|| Header::new(delimiter, names))
    }

    /// Whether a line above the data is meant for a position, right or wrong, and is no title.
    pub fn is_data(&mut self, line: &str, known: Known<'_>) -> bool {
        let delimiter = delimiter(line);
        let cells = self.cells(line, delimiter);
        let filled: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        // pandas names unnamed columns 0, 1, 2, ..., which as piles could also be a question.
        let could_be_asked = !known.is_whole && !known.game.is_chomp();
        if filled.len() >= 2 && counts_up(&filled) && (!could_be_asked || cells[0].is_empty()) {
            return false;
        }
        let is_number = |cell: &str| {
            let is_lost =
                ["nan", "inf", "infinity", "na", "n/a", "null"].contains(&&*cell.to_lowercase());
            is_lost || cell.starts_with(|mark: char| mark.is_ascii_digit())
        };
        let is_word = |cell: &str| cell.starts_with(char::is_alphabetic) && cell.len() > 2;
        let mut unlabelled = filled.iter().filter(|cell| parse_label(cell).is_none());
        let Some(first) = unlabelled.next() else { return false };
        let first = first.trim_start_matches(['(', '[', '{', '-', '+', ' ']);
        let is_date = first.matches(['-', '/', '.']).count() > 1 && !is_tuple(first);
        let is_prose = delimiter == b' ' && unlabelled.any(|cell| is_word(cell));
        let numbers = filled.iter().filter(|cell| parse_cell(cell).is_ok()).count();
        let are_ordinals = filled
            .iter()
            .all(|cell| ["st", "nd", "rd", "th"].iter().any(|end| cell.ends_with(end)));
        is_object(line)
            || is_number(first) && !are_ordinals && !is_date && !is_prose
            || 2 * numbers > filled.len() && (delimiter != b' ' || !is_word(first) && !is_prose)
    }
}

/// What must be undone in every line, as told from the numbers alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    pub has_index: bool,
    pub repeats_a: bool,
    pub is_reversed: bool,
}

fn rises(rows: &[u64]) -> bool {
    !rows.iter().rev().is_sorted()
}

impl Habits {
    /// Columns are dropped only where they have no names, and no whole list could have them as a
    /// row. Questions may be any positions, so theirs are dropped only if they make rows rise.
    pub fn of(mut lines: Vec<&[u64]>, has_names: bool, known: Known<'_>) -> Self {
        let is_chomp = known.game.is_chomp();
        let may_drop = |lines: &[&[u64]]| {
            !has_names
                && lines.iter().all(|rows| rows.len() > known.rows.unwrap_or(2))
                && (known.is_whole || is_chomp && lines.iter().any(|rows| rises(rows)))
        };
        let mut habits = Self::default();
        if lines.len() >= 4 && may_drop(&lines) {
            let counts_up = |start| lines.iter().zip(start..).all(|(rows, n)| rows[0] == n);
            // With only two rows filled, Chomp's a itself counts up, one ahead of b.
            let is_a = is_chomp && lines.iter().all(|rows| rows[0].checked_sub(1) == Some(rows[1]));
            habits.has_index = (0..2).any(counts_up) && !is_a;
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
        habits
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

/// Whether the first line of a whole list gives its board or its size, as `4x9`, `38` or `38 4` does.
pub(super) fn is_size(first: &str, rest: &[&str], game: &Ruleset) -> bool {
    let Ok(numbers) = parse_tuple(first) else { return false };
    let is_rectangle = |line: &str| line.contains(['x', 'X', '×']);
    let widths: Vec<_> =
        rest.iter().filter_map(|line| Some(parse_tuple(line).ok()?.len())).collect();
    let is_narrower = widths.iter().all(|&width| width == widths[0] && width > numbers.len());
    // Only one position of Chomp with a single row is P.
    let is_no_p_position =
        game.is_chomp() && numbers.len() == 1 && widths.iter().any(|&width| width > 1);
    let could_be_p = game.is_chomp() && numbers == [1 + u64::from(game.is_misere())];
    is_rectangle(first) && !rest.iter().any(|line| is_rectangle(line))
        || !widths.is_empty() && (is_narrower || is_no_p_position) && !could_be_p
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
