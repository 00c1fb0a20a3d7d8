//! What the names of a file's columns say: which hold the rows of a position, and which its label.

use std::borrow::Cow;

use crate::model::{MAX_ROWS, Outcome, invalid, parse_number, parse_tuple, quote, row_name};

/// What pandas, R and people call a column of row numbers; and the paper's n, which repeats a.
const NO_ROWS: [&str; 10] =
    ["", "_", "index", "idx", "id", "no", "row", "level_0", "__index_level_0__", "n"];

/// The names of a column that holds whole positions.
const POSITIONS: [&str; 5] = ["position", "pos", "state", "partition", "shape"];

/// The names of a column of labels, and what a false or a zero means there.
const LABELS: [(&[&str], Option<Outcome>); 3] = [
    (&["outcome", "label", "type", "class", "status", "result", "p/n", "pn"], None),
    (&["is_n", "win", "winning", "is_winning"], Some(Outcome::P)),
    (&["is_p", "p_position", "is_p_position", "losing", "is_losing"], Some(Outcome::N)),
];

/// The names of a column of Grundy values, and of one of remoteness.
const VALUES: [&[&str]; 2] = [&["grundy", "nimber", "sg"], &["remoteness"]];

/// What a line says of its position.
#[derive(Clone, Copy, Default)]
pub(crate) struct Label {
    pub outcome: Option<Outcome>,
    /// Its Grundy value and its remoteness.
    pub values: [Option<u64>; 2],
}

/// Refuses names for a list's columns that do not say what each one holds.
pub(crate) fn check_columns(names: &[String]) -> crate::model::Result<&[String]> {
    let why = match Columns::of(names) {
        Err(why) if !names.is_empty() => why,
        Ok(columns) if columns.is_guess => "no column is named a".into(),
        Ok(Columns { notes, .. }) if !notes.is_empty() => "a name is not understood".into(),
        _ => return Ok(names),
    };
    let names = quote(&names.join(","));
    invalid!(
        "the columns {names}: {why}; write a, b, c, ..., outcome, grundy, or _ to pass one over"
    )
}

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
    /// The columns that may hold labels, of which the first is read.
    outcomes: Vec<(usize, Option<Outcome>)>,
    values: [Option<usize>; 2],
    pub notes: Vec<String>,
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

/// Whether a column's name says that it holds no row, and no text of anyone's own.
pub(super) fn is_index(name: &str) -> bool {
    let name = name.to_lowercase();
    NO_ROWS.contains(&&name[..]) || name.starts_with("unnamed")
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
        let of_kind = |&(among, zero): &(&'static [&str], _)| {
            let columns = names.iter().enumerate().filter(|(_, name)| among.contains(&&name[..]));
            columns.map(move |(column, _)| (column, zero))
        };
        let outcomes: Vec<_> = LABELS.iter().flat_map(of_kind).collect();
        let values = VALUES.map(find);
        let is_spare = |column: &usize| {
            let name = names[*column].as_str();
            let is_label =
                outcomes.iter().any(|label| label.0 == *column) || values.contains(&Some(*column));
            // Beside an m, n is a row like it.
            let is_row = name == "n" && find(&["m"]).is_some() && find(&["a"]).is_none();
            is_row || !is_label && !is_index(name)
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
        Ok(Self {
            rows,
            has_whole_positions: whole.is_some(),
            is_guess,
            outcomes,
            values,
            notes: Vec::from_iter(note),
        })
    }

    /// The columns that say something of a position.
    pub fn labels(&self) -> impl Iterator<Item = usize> {
        self.outcomes
            .first()
            .map(|label| label.0)
            .into_iter()
            .chain(self.values.into_iter().flatten())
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

    /// Keeps the first column of labels, and the columns of values, in which any cell of a sample is
    /// understood.
    pub fn settle_labels<'a>(
        &mut self,
        names: &[String],
        sample: impl Iterator<Item = impl Fn(usize) -> Cell<'a>> + Clone,
    ) {
        let is_empty =
            |column: &mut usize| sample.clone().all(|line| value(line(*column)).is_err());
        let [grundy, remoteness] = self.values.each_mut().map(|column| column.take_if(is_empty));
        // Truth values in place of Grundy values still say which are zero.
        self.outcomes.extend(grundy.map(|column| (column, Some(Outcome::P))));
        let is_understood = |&(column, zero): &(usize, _)| {
            sample.clone().any(|line| outcome(line(column), zero).is_ok())
        };
        let kept = self.outcomes.iter().copied().find(is_understood);
        let others = std::mem::replace(&mut self.outcomes, Vec::from_iter(kept));
        let others = others.into_iter().filter(|&label| Some(label) != kept).map(|label| label.0);
        // The paper's n says nothing new only as long as it repeats a.
        let n = names.iter().position(|name| name == "n").filter(|&n| {
            !self.rows.contains(&n)
                && sample.clone().any(|line| value(line(n)) != value(line(self.rows[0])))
        });
        let note = |column: usize| format!("passed over the columns {}", quote(&names[column]));
        self.notes.extend(others.chain(remoteness).chain(n).map(note));
    }

    /// Reads what one line of cells says of its position. Beside a label, a value may be left out.
    pub fn label<'a>(&self, cell: impl Fn(usize) -> Cell<'a>) -> Result<Label, String> {
        let label = self.outcomes.first().map(|&(column, zero)| outcome(cell(column), zero));
        let outcome = label.transpose()?;
        let is_given = |cell: &Cell<'_>| {
            outcome.is_none()
                || !matches!(cell, Cell::Text(text) if ["", "null"].contains(&bare(text)))
        };
        let [grundy, remoteness] =
            self.values.map(|column| column.map(&cell).filter(is_given).map(value).transpose());
        Ok(Label { outcome, values: [grundy?, remoteness?] })
    }
}

/// Reads a label. `zero` is what a false or a zero means, if anything.
fn outcome(cell: Cell<'_>, zero: Option<Outcome>) -> Result<Outcome, String> {
    let text = match cell {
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
    let not_understood = || format!("the label {} is not understood; write P or N", quote(&text));
    parse_label(&text).or(by_value).ok_or_else(not_understood)
}

fn value(cell: Cell<'_>) -> Result<u64, String> {
    match cell {
        Cell::Whole(value) => Ok(value),
        Cell::Text(text) => parse_cell(&text),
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
