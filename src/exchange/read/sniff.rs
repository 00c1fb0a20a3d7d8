//! Works out from its first lines how a text file is laid out.

use std::collections::HashSet;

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

/// What the caller has said of the positions.
#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    pub game: &'a Ruleset,
    pub rows: Option<usize>,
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

fn filled(fields: &[String]) -> usize {
    fields.iter().filter(|cell| !cell.is_empty()).count()
}

fn names_rows(fields: &[String]) -> bool {
    let has = |name: &str| fields.iter().any(|field| field.eq_ignore_ascii_case(name));
    has("a") && (has("b") || fields.len() <= 2) || has("b") && has("c")
}

/// pandas names unnamed columns 0, 1, 2, ...
fn is_numbered(row: &[String]) -> bool {
    filled(row) >= 2 && numbers(row).into_iter().eq(0..filled(row) as u64)
}

/// The first line that looks like a position. A title may hold numbers too, so the search starts
/// at a header that names the rows, unless a line of numbers alone comes before it.
fn first_position(rows: &[Vec<String>]) -> Option<usize> {
    let has_words = |row: &&Vec<String>| filled(row) < 2 || numbers(row).len() < filled(row);
    let start = rows.iter().take_while(has_words).position(|row| names_rows(row)).unwrap_or(0);
    let first_with = |least| {
        (start..rows.len()).find(|&line| {
            let (row, numbers) = (&rows[line], numbers(&rows[line]).len());
            numbers >= least && 2 * numbers >= filled(row) && !is_numbered(row)
        })
    };
    first_with(2).or_else(|| first_with(1))
}

/// The last of these lines that names the rows of `width` fields, and its names.
fn named_header(lines: &[Vec<u8>], delimiter: u8, width: usize) -> Option<(usize, Vec<String>)> {
    let last_first = || lines.iter().enumerate().rev();
    let plain = last_first().map(|(number, line)| (number, fields(line, delimiter)));
    // numpy writes its header as a comment.
    let comments = last_first()
        .filter_map(|(number, line)| Some((number, fields(line.strip_prefix(b"#")?, delimiter))))
        .filter(|(_, names)| names.len() == width);
    plain.chain(comments).find(|(_, names)| names_rows(names) && names.len() + 1 >= width)
}

pub(super) fn sniff(lines: &[Vec<u8>], known: Known<'_>) -> Result<Layout, String> {
    let delimiter = delimiter(lines);
    let rows: Vec<_> = lines.iter().map(|line| fields(line, delimiter)).collect();
    let first = first_position(&rows).ok_or("no positions were found; is it a list of numbers?")?;
    let (width, has_number) = (rows[first].len(), |&line: &usize| !numbers(&rows[line]).is_empty());

    let mut notes = Vec::new();
    let (preamble, mut header) = match named_header(&lines[..first], delimiter, width) {
        // Below the header, a line with a number is a position or an error, never a title.
        Some((line, names)) => ((line + 1..first).find(has_number).unwrap_or(first), names),
        None => {
            let above = rows[..first].iter().rfind(|row| !row.is_empty());
            let titles = (0..first).filter(has_number);
            notes.extend(titles.map(|line| format!("took line {} for a heading", line + 1)));
            (first, above.filter(|row| row.len() == width).cloned().unwrap_or_default())
        }
    };
    let data: Vec<_> = rows[preamble..].iter().filter(|row| !row.is_empty()).collect();
    if !header.is_empty()
        && header.len() + 1 == width
        && data.iter().map(|row| &row[0]).collect::<HashSet<_>>().len() == data.len()
    {
        // R gives its row names no heading.
        header.insert(0, String::new());
    }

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
            by_content((0..width).filter(is_row).collect(), &data, known, &mut notes)
        }
    };
    Ok(Layout { delimiter, preamble, width: width.max(header.len()), header, columns, notes })
}

/// Drops from unnamed columns those that no list of P-positions could have as a row.
fn by_content(
    mut columns: Vec<usize>,
    data: &[&Vec<String>],
    known: Known<'_>,
    notes: &mut Vec<String>,
) -> Vec<usize> {
    let values =
        |column: usize| data.iter().filter_map(move |row| parse_cell(row.get(column)?).ok());
    let pairs = |x: usize, y: usize| values(x).zip(values(y));
    let is_chomp = *known.game == Ruleset::Chomp;
    let has_spare = |columns: &[usize]| columns.len() > known.rows.unwrap_or(2);
    let ends_in_n = |columns: &[usize]| {
        let same = pairs(columns[0], columns[columns.len() - 1]).filter(|(a, n)| a == n);
        is_chomp && 2 * same.count() > data.len()
    };
    let starts_with_index = |columns: &[usize]| {
        let counts_up = |start| values(columns[0]).zip(start..).all(|(value, n)| value == n);
        // With only two rows filled, Chomp's a itself counts up, one ahead of b.
        let is_a =
            is_chomp && pairs(columns[0], columns[1]).all(|(a, b)| a.checked_sub(1) == Some(b));
        data.len() >= 4 && (0..2).any(counts_up) && !is_a
    };
    if has_spare(&columns) && starts_with_index(&columns) {
        notes.push("took the first column, which counts up, for row numbers".into());
        columns.remove(0);
    }
    if has_spare(&columns) && ends_in_n(&columns) {
        notes.push("took the last column, which repeats the first, for the paper's n".into());
        columns.pop();
    }
    columns
}
