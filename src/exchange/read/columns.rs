//! What the names of a file's columns say: which hold the rows of a position, and which its label.

use std::borrow::Cow;

use crate::model::{MAX_ROWS, Outcome, parse_number, parse_tuple, quote, row_name};

/// What pandas, R and people call a column of row numbers; and the paper's n, which repeats a.
const NO_ROWS: [&str; 9] =
    ["", "index", "idx", "id", "no", "row", "level_0", "__index_level_0__", "n"];

/// The names of a column that holds whole positions.
const POSITIONS: [&str; 5] = ["position", "pos", "state", "partition", "shape"];

/// The names of a column of labels, and what a false or a zero means there.
const LABELS: [(&[&str], Option<Outcome>); 3] = [
    (&["outcome", "label", "type", "class", "status", "result", "p/n", "pn"], None),
    (&["grundy", "nimber", "sg", "is_n", "win", "winning", "is_winning"], Some(Outcome::P)),
    (&["is_p", "p_position", "is_p_position", "losing", "is_losing"], Some(Outcome::N)),
];

/// How the headers of our other reports start. Each could pass for positions.
const REPORTS: [(&[&str], &str); 3] = [
    (&["a", "count"], "a census of layers"),
    (&["n", "row", "column"], "a list of openings"),
    (&["rows", "columns"], "a table of rectangles"),
];

#[derive(Clone)]
pub(super) enum Cell<'a> {
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    Whole(u64),
    /// Text, which is empty if the value is missing.
    Text(Cow<'a, str>),
}

pub(super) struct Columns {
    /// The column of each row; or the one column of whole positions.
    pub rows: Vec<usize>,
    pub has_whole_positions: bool,
    /// Whether the names say nothing, so that the columns are taken in order.
    pub is_guess: bool,
    pub label: Option<(usize, Option<Outcome>)>,
    pub note: Option<String>,
}

/// A cell without its padding and quotes.
pub(super) fn bare(cell: &str) -> &str {
    cell.trim_matches(|mark: char| mark.is_whitespace() || mark == '"' || mark == '\'')
}

pub(super) fn parse_cell(cell: &str) -> Result<u64, String> {
    let number = match bare(cell).split_once(',') {
        // A decimal comma; but `1,000` could be a thousand, and is left to fail.
        Some((whole, fraction)) if fraction.len() != 3 => {
            parse_number(&format!("{whole}.{fraction}"))
        }
        _ => parse_number(bare(cell)),
    };
    number.map_err(|error| error.to_string())
}

pub(super) fn parse_label(word: &str) -> Option<Outcome> {
    match bare(word).to_lowercase().as_str() {
        "p" | "p-position" | "losing" | "lose" | "loss" => Some(Outcome::P),
        "n" | "n-position" | "winning" | "win" => Some(Outcome::N),
        _ => None,
    }
}

pub(super) fn missing(row: usize) -> String {
    format!("{} is missing; write 0 for an empty row", row_name(row))
}

/// Whether these cells are a header beyond doubt.
pub(super) fn names_rows(cells: &[String]) -> bool {
    let has = |name: &str| cells.iter().any(|cell| cell.eq_ignore_ascii_case(name));
    let has_a_alone = has("a") && cells.len() <= 3 && (cells.len() == 1 || has("") || has("n"));
    has_a_alone || has("b") && (has("a") || has("c"))
}

impl Columns {
    pub fn of(header: &[String]) -> Result<Self, String> {
        let names: Vec<_> = header.iter().map(|name| bare(name).to_lowercase()).collect();
        for (start, what) in REPORTS {
            if names.iter().take(start.len()).eq(start) {
                return Err(format!("it is {what}, not a list of positions"));
            }
        }
        let find = |among: &[&str]| names.iter().position(|name| among.contains(&name.as_str()));
        let label = LABELS.iter().find_map(|&(among, zero)| Some((find(among)?, zero)));
        let is_spare = |column: &usize| {
            let name = names[*column].as_str();
            let is_label = label.is_some_and(|label| label.0 == *column);
            // Beside an m, n is a row like it.
            let is_row = name == "n" && find(&["m"]).is_some() && find(&["a"]).is_none();
            is_row || !is_label && !NO_ROWS.contains(&name) && !name.starts_with("unnamed")
        };
        let spare: Vec<_> = (0..names.len()).filter(is_spare).collect();
        let listed = |columns: &[usize]| {
            columns.iter().map(|&column| quote(&header[column])).collect::<Vec<_>>().join(", ")
        };

        let lettered = by_letter(&names)?;
        let whole = find(&POSITIONS).filter(|_| lettered.is_none());
        let named = lettered.or(whole.map(|column| vec![column]));
        let named = named.or_else(|| by_number(&names, &spare));
        let is_guess = named.is_none();
        let (rows, note) = match named {
            Some(rows) => {
                let mut others = spare;
                others.retain(|column| !rows.contains(column));
                let note = format!("passed over the columns {}", listed(&others));
                (rows, (!others.is_empty()).then_some(note))
            }
            None if spare.is_empty() => return Err("no column holds the rows".into()),
            None => {
                let note = format!("took the columns {} for the rows", listed(&spare));
                (spare, Some(note))
            }
        };
        Ok(Self { rows, has_whole_positions: whole.is_some(), is_guess, label, note })
    }

    /// Reads the position in one line of cells.
    pub fn position<'a>(
        &self,
        cell: impl Fn(usize) -> Cell<'a>,
        rows: &mut Vec<u64>,
    ) -> Result<(), String> {
        for (row, &column) in self.rows.iter().enumerate() {
            match cell(column) {
                Cell::Whole(length) => rows.push(length),
                Cell::Text(text) if bare(&text).is_empty() => return Err(missing(row)),
                Cell::Text(text) if self.has_whole_positions => {
                    rows.extend(parse_tuple(&text).map_err(|error| error.to_string())?);
                }
                Cell::Text(text) => rows.push(parse_cell(&text)?),
            }
        }
        Ok(())
    }

    /// Passes over the column of labels after all, if none in a sample of lines is understood.
    pub fn settle_label<'a>(
        &mut self,
        names: &[String],
        mut sample: impl Iterator<Item = impl Fn(usize) -> Cell<'a>>,
    ) {
        if let Some((column, _)) = self.label
            && !sample.any(|line| self.outcome(line).is_ok())
        {
            self.label = None;
            self.note.get_or_insert_with(|| {
                format!("passed over the columns {}", quote(&names[column]))
            });
        }
    }

    /// Reads the label in one line of cells.
    pub fn outcome<'a>(&self, cell: impl Fn(usize) -> Cell<'a>) -> Result<Option<Outcome>, String> {
        let Some((column, zero)) = self.label else { return Ok(None) };
        let text = match cell(column) {
            Cell::Whole(number) => number.to_string(),
            Cell::Text(text) => bare(&text).to_lowercase(),
        };
        let is_zero = match text.as_str() {
            "false" | "no" => Some(true),
            "true" | "yes" => Some(false),
            _ => parse_cell(&text).ok().map(|number| number == 0),
        };
        let by_value =
            zero.zip(is_zero).map(|(zero, is_zero)| Outcome::of(is_zero == (zero == Outcome::P)));
        match parse_label(&text).or(by_value) {
            None => Err(format!("the label {} is not understood; write P or N", quote(&text))),
            outcome => Ok(outcome),
        }
    }
}

/// The columns named a, b, c, ..., in that order, if any is named a.
fn by_letter(names: &[String]) -> Result<Option<Vec<usize>>, String> {
    let mut columns = Vec::new();
    for row in 0..=MAX_ROWS {
        let name = row_name(row);
        let next = row_name(row + 1);
        match (0..names.len()).filter(|&column| names[column] == name).collect::<Vec<_>>()[..] {
            [column] => columns.push(column),
            [] if names.contains(&next) && next != "n" => {
                return Err(format!("there is a column {next} but none named {name}; add it"));
            }
            [] => break,
            _ => return Err(format!("two columns are named {name}; remove one")),
        }
    }
    Ok((!columns.is_empty()).then_some(columns))
}

/// The columns named like row1, row2, ... or 0, 1, ..., in that order.
fn by_number(names: &[String], among: &[usize]) -> Option<Vec<usize>> {
    let split = |&column: &usize| {
        let stem = names[column].trim_end_matches(|mark: char| mark.is_ascii_digit());
        Some((stem, names[column][stem.len()..].parse::<u64>().ok()?, column))
    };
    let mut numbered: Vec<_> = among.iter().filter_map(split).collect();
    numbered.sort_unstable_by_key(|&(_, number, _)| number);
    let count_up = numbered.is_sorted_by(|x, y| x.0 == y.0 && y.1 - x.1 == 1);
    (count_up && 2 * numbered.len() > among.len())
        .then(|| numbered.into_iter().map(|(.., column)| column).collect())
}
