//! Works out from its first lines how a text file is laid out.

use super::columns;
use crate::Ruleset;
use crate::text::{parse_number, uncommented};

pub(super) struct Layout {
    /// A space stands for any run of white space.
    pub delimiter: u8,
    /// The lines before the first position.
    pub preamble: usize,
    /// The fields in a line, without empty ones at its end.
    pub width: usize,
    pub header: Vec<String>,
    /// The column of each row.
    pub columns: Vec<usize>,
    pub notes: Vec<String>,
}

/// A line as the CSV reader is to see it.
pub(super) fn tidy(line: &[u8], delimiter: u8, out: &mut Vec<u8>) {
    let mut line = uncommented(line);
    if let [b'(' | b'[', inner @ .., b')' | b']'] = line.trim_ascii() {
        line = inner;
    }
    if delimiter == b' ' {
        for word in line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
            out.extend(word.iter().chain(b" "));
        }
    } else {
        out.extend(line);
    }
}

/// A cell without the padding and quotes that the CSV reader leaves.
pub(super) fn bare(cell: &str) -> &str {
    cell.trim_matches(|mark: char| mark.is_whitespace() || mark == '"' || mark == '\'')
}

pub(super) fn parse_cell(cell: &str) -> crate::Result<u64> {
    match bare(cell).split_once(',') {
        // A decimal comma; but `1,000` could be a thousand, and is left to fail.
        Some((whole, fraction)) if fraction.len() != 3 => {
            parse_number(&format!("{whole}.{fraction}"))
        }
        _ => parse_number(bare(cell)),
    }
}

fn fields(line: &[u8], delimiter: u8) -> Vec<String> {
    let mut text = Vec::new();
    tidy(line, delimiter, &mut text);
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(&text[..]);
    let record = reader.byte_records().next().and_then(Result::ok).unwrap_or_default();
    let mut fields: Vec<String> =
        record.iter().map(|cell| bare(&String::from_utf8_lossy(cell)).into()).collect();
    while fields.pop_if(|cell| cell.is_empty()).is_some() {}
    fields
}

/// The first of the usual delimiters that most lines of numbers have.
fn delimiter(lines: &[Vec<u8>]) -> u8 {
    let with_digits: Vec<_> = lines
        .iter()
        .map(|line| uncommented(line).trim_ascii())
        .filter(|line| line.iter().any(u8::is_ascii_digit))
        .collect();
    // Titles come first, so the later half is the surer guide.
    let later = &with_digits[with_digits.len() / 2..];
    let is_common =
        |mark: u8| 2 * later.iter().filter(|line| line.contains(&mark)).count() > later.len();
    let only_pads = |line: &&[u8]| line.windows(2).any(|pair| pair == b",\t" || pair == b";\t");
    match *b";\t|," {
        _ if later.iter().any(only_pads) => {
            *b";,".iter().find(|&&mark| is_common(mark)).unwrap_or(&b' ')
        }
        marks => marks.into_iter().find(|&mark| is_common(mark)).unwrap_or(b' '),
    }
}

fn numbers(fields: &[String]) -> Vec<u64> {
    fields.iter().filter_map(|cell| parse_cell(cell).ok()).collect()
}

fn names_rows(fields: &[String]) -> bool {
    let has = |name: &str| fields.iter().any(|field| field.eq_ignore_ascii_case(name));
    has("a") && (has("b") || fields.len() <= 2) || has("b") && has("c")
}

pub(super) fn sniff(lines: &[Vec<u8>], game: &Ruleset) -> Result<Layout, String> {
    let delimiter = delimiter(lines);
    let rows: Vec<_> = lines.iter().map(|line| fields(line, delimiter)).collect();
    let filled = |row: &[String]| row.iter().filter(|cell| !cell.is_empty()).count();
    // pandas names unnamed columns 0, 1, 2, ..., which no position is.
    let is_numbered =
        |row: &[String]| filled(row) >= 2 && numbers(row).into_iter().eq(0..filled(row) as u64);
    let is_data = |row: &Vec<String>, least| {
        numbers(row).len() >= least && 2 * numbers(row).len() >= filled(row) && !is_numbered(row)
    };
    let first_with = |least| rows.iter().position(|row| is_data(row, least));
    let preamble = first_with(2)
        .or_else(|| first_with(1))
        .ok_or("no positions were found; is it a list of numbers?")?;
    let data: Vec<_> = rows[preamble..].iter().filter(|row| !row.is_empty()).collect();
    let width = data[0].len();

    // numpy writes its header as a comment.
    let in_comment = |line: &Vec<u8>| {
        line.strip_prefix(b"#")
            .map(|line| fields(line, delimiter))
            .filter(|names| names.len() == width)
    };
    let above = rows[..preamble].iter().rev().filter(|row| !row.is_empty());
    let named = above
        .clone()
        .cloned()
        .chain(lines[..preamble].iter().rev().filter_map(in_comment))
        .find(|row| names_rows(row) && row.len() + 1 >= width);
    let mut header = named
        .or_else(|| above.clone().next().filter(|row| row.len() == width).cloned())
        .unwrap_or_default();
    if header.len() + 1 == width
        && data.iter().map(|row| &row[0]).collect::<std::collections::HashSet<_>>().len()
            == data.len()
    {
        // R gives its row names no heading.
        header.insert(0, String::new());
    }

    let mut notes = Vec::new();
    let columns = match columns::by_name(&header)? {
        Some(columns) => {
            notes.extend(columns::passed_over(&header, &columns));
            columns
        }
        None => {
            let is_row = |&column: &usize| {
                data.iter().any(|row| row.get(column).is_some_and(|cell| !cell.is_empty()))
                    && !header.get(column).is_some_and(|name| columns::is_no_row(name))
            };
            by_content((0..width).filter(is_row).collect(), &data, game, &mut notes)
        }
    };
    Ok(Layout { delimiter, preamble, width: width.max(header.len()), header, columns, notes })
}

/// Drops from unnamed columns those that no list of P-positions could have as a row.
fn by_content(
    mut columns: Vec<usize>,
    data: &[&Vec<String>],
    game: &Ruleset,
    notes: &mut Vec<String>,
) -> Vec<usize> {
    let values =
        |column: usize| data.iter().filter_map(move |row| parse_cell(row.get(column)?).ok());
    // With two rows, a itself can count up.
    let counts_up = |column| {
        (0..2).any(|start| values(column).zip(start..).all(|(value, count)| value == count))
    };
    if columns.len() >= 3 && data.len() >= 4 && counts_up(columns[0]) {
        notes.push("took the first column, which counts up, for row numbers".into());
        columns.remove(0);
    }
    if let (Ruleset::Chomp, &[first, _, .., last]) = (game, &columns[..])
        && 2 * values(first).zip(values(last)).filter(|(a, n)| a == n).count() > data.len()
    {
        notes.push("took the last column, which repeats the first, for the paper's n".into());
        columns.pop();
    }
    columns
}
