//! Positions in text, as people and their programs write them.

use std::io::{BufReader, Read};

use ahash::AHashSet;

use super::cells::{Splitter, delimiter, is_blank};
use super::columns::{Cell, Columns, Label, is_index, missing, parse_cell};
use super::free::{Parsed, after_number, bracketed, parse_free, parse_object};
use super::habits::{Habits, is_b_file, is_digits};
use super::header::Header;
use super::records::{Record, Records, is_object};
use super::{Item, Known, Place, Take};
use crate::model::{Error, Result, quote};

pub(super) const BINARY: &str = "binary data, or UTF-16 without a byte order mark";

/// The records, not counting blank ones and comments, from which the layout is settled; and the
/// most bytes that they may take.
const SAMPLE: usize = 200;
const SAMPLE_BYTES: usize = 1 << 24;

/// The most notes on lines below the header. Each is given once.
const MOST_NOTES: usize = 20;

pub(super) fn read(
    stream: BufReader<impl Read>,
    known: Known<'_>,
    take: &mut Take<'_>,
) -> Result<()> {
    let failed = |error| known.failed(error);
    let mut records = Records::new(stream);
    let mut parser = Parser::new(known);
    let sample = parser.sample(&mut records)?;
    let first_data = parser.settle_top(&sample, take)?;

    // The sample is read again, now that it is known what a row is.
    records.table = parser.table;
    records.unread.extend(sample.into_iter().skip(first_data));
    let mut record = Record::default();
    let mut rows = Vec::new();
    while !records.unread.is_empty() && records.next_row(&mut record).map_err(failed)? {
        rows.push(record.clone());
    }
    parser.settle_columns(&rows).map_err(|why| known.unreadable(why))?;
    parser.settle_habits(&rows, take)?;
    rows.iter().try_for_each(|row| parser.give(row, take))?;
    while records.next_row(&mut record).map_err(failed)? {
        parser.give(&record, take)?;
        records.table = parser.table;
    }
    Ok(())
}

struct Parser<'a> {
    known: Known<'a>,
    splitter: Splitter,
    header: Option<Header>,
    /// The header's delimiter, if its columns are more than the rows in order.
    table: Option<u8>,
    habits: Habits,
    /// The most labels and values that have been understood in one JSON object.
    labels: usize,
    /// The notes that have been made, and those of them that wait to be given.
    noted: AHashSet<String>,
    notes: Vec<String>,
    /// Room for a plain line's numbers, and for its rows.
    numbers: Vec<u64>,
    rows: Vec<u64>,
}

impl<'a> Parser<'a> {
    fn new(known: Known<'a>) -> Self {
        let (splitter, header, table, habits, labels, noted, notes, numbers, rows) =
            Default::default();
        Self { known, splitter, header, table, habits, labels, noted, notes, numbers, rows }
    }

    fn set_header(&mut self, header: Option<Header>) {
        self.table = header.as_ref().filter(|x| !x.is_plain()).map(|header| header.delimiter);
        self.header = header;
    }

    fn note(&mut self, note: String) {
        let note = match self.noted.len() {
            ..MOST_NOTES => note,
            _ => "there are more such lines, which get no note of their own".into(),
        };
        if self.noted.insert(note.clone()) {
            self.notes.push(note);
        }
    }

    fn sample(&mut self, records: &mut Records<impl Read>) -> Result<Vec<Record>> {
        let known = self.known;
        let mut record = Record::default();
        let mut sample = Vec::new();
        let (mut filled, mut bytes, mut has_data) = (0, 0, false);
        // Whoever asks a question may be waiting for the answer before sending more.
        while filled < SAMPLE
            && bytes < SAMPLE_BYTES
            && (known.is_whole || !has_data || records.is_ready())
            && records.next(&mut record).map_err(|error| known.failed(error))?
        {
            if record.text.contains(&0) {
                return Err(known.unreadable(format!("it is {BINARY}; save it as UTF-8")));
            }
            let text = record.content();
            let has_header = records.table.is_some() || !known.columns.is_empty();
            has_data = has_data
                || has_header && !is_blank(&text)
                || record.fault.is_some()
                || self.splitter.is_data(&text, known);
            if !has_data && let Some(Ok(header)) = self.splitter.header_in(&record) {
                records.table = (!header.is_plain()).then_some(header.delimiter);
                records.finish_row(&mut record).map_err(|error| known.failed(error))?;
            }
            filled += usize::from(!is_blank(&text));
            bytes += record.text.len() + size_of_val(&record);
            sample.push(record.clone());
        }
        Ok(sample)
    }

    /// Settles the header, and returns where in the sample the data start.
    fn settle_top(&mut self, sample: &[Record], take: &mut Take<'_>) -> Result<usize> {
        let top =
            self.splitter.top(sample, self.known).map_err(|why| self.known.unreadable(why))?;
        for (place, title) in sample[..top.first_data].iter().enumerate() {
            let (line, text) = (title.line, title.content());
            if Some(place) == top.header_place {
                continue;
            } else if is_blank(&text) {
                self.pass_over(title);
            } else {
                take(Item::Note(format!(
                    "took line {line} for a heading: {}",
                    quote(text.trim())
                )))?;
            }
        }
        top.note.into_iter().for_each(|note| self.note(note));
        self.set_header(top.header);
        Ok(top.first_data)
    }

    /// Holds the header's names against the rows below it.
    fn settle_columns(&mut self, rows: &[Record]) -> Result<(), String> {
        let Some(mut header) = self.header.take() else { return Ok(()) };
        let below = rows.iter().filter(|row| !is_blank(&row.content()));
        let text = |row: &Record| match self.table {
            Some(_) => String::from_utf8_lossy(&row.text).into(),
            None => row.content(),
        };
        let below: Vec<_> =
            below.map(|row| self.splitter.cells(&text(row), header.delimiter)).collect();
        let is_one_short = below.iter().all(|cells| cells.len() == header.names.len() + 1);
        let row_names: AHashSet<_> = below.iter().map(|cells| cells.first()).collect();
        let is_guess = self.known.columns.is_empty() && !below.is_empty();
        if is_guess && is_one_short && row_names.len() == below.len() {
            // R gives its row names no heading.
            header.names.insert(0, String::new());
            header = Header::new(header.delimiter, header.names)?;
            self.note(
                "took the first column, which the header does not name, for row names".into(),
            );
        }
        if is_guess {
            header.columns.settle_labels(&header.names, below.iter().map(|cells| cell_of(cells)));
        }
        header.columns.notes.iter().for_each(|note| self.note(note.clone()));
        self.set_header(Some(header));
        Ok(())
    }

    fn settle_habits(&mut self, rows: &[Record], take: &mut Take<'_>) -> Result<()> {
        let known = self.known;
        let parsed: Vec<_> = rows.iter().flat_map(|row| self.parse(row)).flatten().collect();
        let positions: Vec<_> = parsed.iter().map(|(rows, _)| &rows[..]).collect();
        let first_object = rows.iter().find(|row| is_object(&row.text));
        let of_object = first_object.and_then(|row| parse_object(&row.content()).ok());
        let columns = self.header.as_ref().map(|header| &header.columns);
        let columns = columns.or(of_object.as_ref().map(|(columns, ..)| columns));
        if known.is_whole && columns.is_none() {
            let is_spaced = rows.iter().all(|row| !row.content().contains([',', ';']));
            if known.game.is_chomp() && is_spaced && is_b_file(&positions) {
                return Err(Error::BFile(known.name.into()));
            }
            if known.rows != Some(1) && is_digits(&positions) {
                return Err(known.unreadable(
                    "it seems to have one digit to a row, as in 210; put commas between the rows, \
                     as in 2,1,0, and each position on its own line",
                ));
            }
        }
        self.habits = Habits::of(positions, columns, known).map_err(|why| known.unreadable(why))?;
        self.notes.extend(self.habits.notes().map(String::from));
        self.notes.drain(..).try_for_each(|note| take(Item::Note(note)))
    }

    fn give(&mut self, record: &Record, take: &mut Take<'_>) -> Result<()> {
        let place = Place::Line(record.line);
        let habits = self.habits;
        let mut give = |parsed: Result<(&mut [u64], Label), String>| match parsed
            .and_then(|(rows, label)| Ok((habits.undo(rows)?, label)))
        {
            Ok((rows, label)) => take(Item::Position(place, rows, label)),
            Err(cause) => take(Item::Bad(place, cause)),
        };
        if record.fault.is_none() && self.parse_plain(&record.text).is_some() {
            return give(Ok((&mut self.rows, Label::default())));
        }
        for parsed in self.parse(record) {
            match parsed {
                Ok((mut rows, label)) => give(Ok((&mut rows, label)))?,
                Err(_) if self.follow_header(record) => (),
                Err(cause) => give(Err(cause))?,
            }
        }
        self.notes.drain(..).try_for_each(|note| take(Item::Note(note)))
    }

    /// Whether a line is another header, as where files were joined. It then holds from here on.
    fn follow_header(&mut self, record: &Record) -> bool {
        if !self.known.columns.is_empty() || record.fault.is_some() {
            return false;
        }
        if let Some(header) = &self.header {
            let names = self.splitter.cells(&record.content(), header.delimiter);
            let filled = |name: &&String| !name.is_empty();
            if names.iter().filter(filled).eq(header.names.iter().filter(filled)) {
                return true;
            }
        }
        let Some(Ok(header)) = self.splitter.header_in(record) else { return false };
        self.note(format!("took line {} for another header", record.line));
        header.columns.notes.iter().for_each(|note| self.note(note.clone()));
        self.set_header(Some(header));
        true
    }

    /// The quick way for the commonest line: short numbers between commas, and nothing else.
    fn parse_plain(&mut self, line: &[u8]) -> Option<()> {
        self.numbers.clear();
        for cell in line.split(|&mark| mark == b',') {
            let is_short = matches!(cell, [b'0'] | [b'1'..=b'9', ..]) && cell.len() < 19;
            let digit = |number: u64, mark: &u8| {
                mark.is_ascii_digit().then(|| 10 * number + u64::from(mark - b'0'))
            };
            self.numbers.push(is_short.then_some(cell)?.iter().try_fold(0, digit)?);
        }
        self.rows.clear();
        match &self.header {
            None => self.rows.extend(&self.numbers),
            Some(Header { names, columns, delimiter })
                if names.len() == self.numbers.len()
                    && *delimiter == b','
                    && columns.labels().next().is_none() =>
            {
                self.rows.extend(columns.rows.iter().map(|&column| self.numbers[column]));
            }
            Some(_) => return None,
        }
        Some(())
    }

    /// The positions in a record: nearly always one.
    fn parse(&mut self, record: &Record) -> Vec<Parsed> {
        if let Some(fault) = &record.fault {
            return vec![Err(fault.clone())];
        }
        let (whole, line) = (String::from_utf8_lossy(&record.text), record.content());
        let parsed = if is_object(&record.text) && self.table.is_none() {
            vec![self.parse_keys(&line)]
        } else if let Some(row) = self.parse_row(&whole, &line) {
            let first = record.line;
            if row.is_ok() && record.more_lines > 0 {
                let last = first + record.more_lines;
                self.note(format!("took lines {first} to {last} for one row, as their quotes say"));
            } else if row.is_ok() && is_blank(&line) {
                self.note(format!("took line {first} for a row, not for a comment"));
            }
            vec![row]
        } else if is_blank(&line) {
            self.pass_over(record);
            return Vec::new();
        } else {
            self.parse_line(&line)
        };
        if parsed.iter().any(Result::is_ok) && has_point_and_three_zeros(&line) {
            self.note("read numbers such as 2.000 as 2, and not as thousands".into());
        }
        parsed
    }

    /// A JSON object. Once another's labels have been understood, this one's must be too.
    fn parse_keys(&mut self, object: &str) -> Parsed {
        let (mut columns, names, cells) = parse_object(object)?;
        let strict = by_columns(&columns, &cells, self.known);
        let named = columns.labels().count();
        columns.settle_labels(&names, [&cells].into_iter().map(|cells| cell_of(cells)));
        if columns.labels().count() < self.labels.min(named) {
            return strict;
        }
        self.labels = self.labels.max(columns.labels().count());
        columns.notes.iter().for_each(|note| self.note(note.clone()));
        by_columns(&columns, &cells, self.known)
    }

    /// A row of the table, if there is one. A `#` in it is text, unless the row makes no sense so, or
    /// it stands apart before a row number.
    fn parse_row(&mut self, whole: &str, uncommented: &str) -> Option<Parsed> {
        let header = self.header.as_ref().filter(|_| self.table.is_some() && !is_blank(whole))?;
        if whole.starts_with("# ") && is_index(&header.names[0]) {
            return None;
        }
        let mut parse = |line: &str| {
            let has_ours = line.as_bytes().contains(&header.delimiter);
            let cells = self
                .splitter
                .cells(line, if has_ours { header.delimiter } else { delimiter(line) });
            let is_full =
                cells.len() == header.names.len() && cells.iter().any(|x| parse_cell(x).is_ok());
            match cells.len() > header.names.len() {
                true => (Err(too_many(header.names.len())), is_full),
                false => (by_columns(&header.columns, &cells, self.known), is_full),
            }
        };
        let (row, is_full) = parse(whole);
        if row.is_ok() || whole == uncommented {
            return Some(row);
        }
        if is_blank(uncommented) {
            let starts_with_text = !header.columns.rows.contains(&0);
            return (is_full && starts_with_text && !whole.starts_with("# ")).then_some(row);
        }
        Some(parse(uncommented).0.or(row))
    }

    /// A line with no header above it, or with one that only names the rows in order.
    fn parse_line(&mut self, line: &str) -> Vec<Parsed> {
        let is_whole = self.known.is_whole;
        // A rectangle or a sum has no columns to count.
        let has_columns = |_: &_| !line.replace("e+", "").contains(['x', 'X', '×', '^', '+']);
        let width = self.header.as_ref().filter(has_columns).map(|header| header.names.len());
        let to_width = |(rows, label): (Vec<u64>, _)| match width {
            Some(width) if rows.len() < width && is_whole => Err(missing(rows.len())),
            Some(width) if rows.iter().skip(width).any(|&length| length > 0 || is_whole) => {
                Err(too_many(width))
            }
            _ => Ok((rows, label)),
        };
        let parse = |text| {
            let item = after_number(text).inspect(|_| {
                self.note("took the number that starts a line, as in `12.`, for an item's".into());
            });
            parse_free(item.unwrap_or(text), &mut self.splitter).and_then(to_width)
        };
        bracketed(line).into_iter().map(parse).collect()
    }

    /// Notes a comment that would be a position without its `#`.
    fn pass_over(&mut self, record: &Record) {
        let whole = String::from_utf8_lossy(&record.text);
        let Some((_, comment)) = whole.split_once('#') else { return };
        let is_row = self.parse_row(comment, comment).is_some_and(|row| row.is_ok());
        if is_row || parse_free(comment, &mut self.splitter).is_ok_and(|(rows, _)| rows.len() > 1) {
            self.note(format!("took line {} for a comment: {}", record.line, quote(whole.trim())));
        }
    }
}

fn cell_of<'a>(cells: &'a [String]) -> impl Fn(usize) -> Cell<'a> {
    |column| Cell::Text(cells.get(column).map_or("", String::as_str).into())
}

fn by_columns(columns: &Columns, cells: &[String], known: Known<'_>) -> Parsed {
    let mut rows = Vec::new();
    columns.position(cell_of(cells), &mut rows)?;
    // A question's label is beside the point.
    Ok((rows, if known.is_whole { columns.label(cell_of(cells))? } else { Label::default() }))
}

fn too_many(width: usize) -> String {
    format!(
        "there are more than the {width} fields of the header; if numbers have thousands \
         separators, remove them"
    )
}

/// Whether a line has a number that is a whole number in some countries, and thousands in others.
fn has_point_and_three_zeros(line: &str) -> bool {
    let numbers = line.split(|mark: char| !mark.is_ascii_alphanumeric() && mark != '.');
    numbers
        .filter_map(|number| number.strip_suffix(".000")?.parse().ok())
        .any(|x: u16| (1..1000).contains(&x))
}
