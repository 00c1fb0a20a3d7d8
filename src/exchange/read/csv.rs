//! Delimited text, as people and their programs save it.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::sniff::{Known, Layout, bare, parse_cell, sniff, tidy};
use super::{Expected, List, Spool};
use crate::position::{Rows, row_name};
use crate::text::Lines;
use crate::{Error, Result};

/// The lines, not counting blank ones and comments, from which the layout is worked out; and the
/// most bytes that they may take.
const SAMPLE: usize = 200;
const SAMPLE_BYTES: usize = 1 << 24;

pub(super) fn read(stream: impl Read, expected: &Expected<'_>) -> Result<List> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::InvalidData => expected.unreadable(error),
        io::ErrorKind::UnexpectedEof => expected.unreadable("it is cut short; copy it again"),
        _ => Error::io("read", expected.name)(error),
    };
    let (mut lines, mut sample, mut filled, mut bytes) = (Lines::new(stream), Vec::new(), 0, 0);
    while filled < SAMPLE
        && bytes < SAMPLE_BYTES
        && let Some(line) = next_line(&mut lines, |line| line.to_vec()).map_err(failed)?
    {
        if line.contains(&0) {
            return Err(expected.unreadable(
                "it is not a table, Parquet or text; if it is UTF-16, save it as UTF-8",
            ));
        }
        filled += usize::from(line.trim_ascii().first().is_some_and(|&mark| mark != b'#'));
        bytes += line.len() + size_of_val(&line);
        sample.push(line);
    }
    let game = expected.game.cloned().unwrap_or_default();
    let layout = sniff(&sample, Known { game: &game, rows: expected.rows })
        .map_err(|cause| expected.unreadable(cause))?;
    let mut positions = Spool::new(&game, layout.columns.len(), expected)?;

    let mut tidied = Tidied { lines, delimiter: layout.delimiter, text: Vec::new(), read: 0 };
    sample[layout.preamble..]
        .iter()
        .for_each(|line| push_line(line, layout.delimiter, &mut tidied.text));
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(layout.delimiter)
        .from_reader(tidied);
    let (mut record, mut room) = (ByteRecord::new(), Rows::default());
    let mut number = layout.preamble;
    while reader.read_byte_record(&mut record).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => failed(error),
        other => expected.unreadable(format!("{other:?}")),
    })? {
        number += 1;
        let rows = &mut room[..layout.columns.len()];
        let at_line = |cause| expected.unreadable(format!("line {number}: {cause}"));
        if parse_record(&record, &layout, rows).map_err(at_line)? {
            positions.push(rows, at_line)?;
        }
    }
    Ok(List { game, board: None, positions: positions.finish()?, notes: layout.notes })
}

/// Fills `rows`, and says whether the record is a position at all.
fn parse_record(record: &ByteRecord, layout: &Layout, rows: &mut [u64]) -> Result<bool, String> {
    let cells = || record.iter().map(|cell| bare(&String::from_utf8_lossy(cell)).to_owned());
    let is_filled = |cell: &[u8]| !cell.trim_ascii().is_empty();
    if record.iter().skip(layout.width).any(is_filled) {
        return Err(format!(
            "there are more than the {} fields of the first position; if numbers have thousands separators, remove them",
            layout.width
        ));
    }
    for (row, (length, &column)) in rows.iter_mut().zip(&layout.columns).enumerate() {
        let cell = record.get(column).unwrap_or_default();
        if (1..10).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit) {
            *length = cell.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
            continue;
        }
        *length = match parse_cell(&String::from_utf8_lossy(cell)) {
            Ok(length) => length,
            // A blank row, or the header again where files were joined.
            Err(_) if cells().all(|cell| cell.is_empty()) => return Ok(false),
            Err(_)
                if cells().filter(|cell| !cell.is_empty()).eq(layout
                    .header
                    .iter()
                    .filter(|name| !name.is_empty())
                    .cloned()) =>
            {
                return Ok(false);
            }
            Err(_) if !is_filled(cell) => {
                return Err(format!("{} is missing; write 0 for an empty row", row_name(row)));
            }
            Err(error) => return Err(error.to_string()),
        };
    }
    Ok(true)
}

fn next_line<T>(
    lines: &mut Lines<impl Read>,
    take: impl FnOnce(&[u8]) -> T,
) -> io::Result<Option<T>> {
    let line = lines.next()?.map(|line| line.map(take)).transpose();
    line.map_err(|too_long| {
        io::Error::new(io::ErrorKind::InvalidData, format!("line {}: {too_long}", lines.number))
    })
}

/// Appends exactly one record, so that records and lines are numbered alike: the CSV reader
/// would pass over an empty line, and read on without limit after an unclosed quote.
fn push_line(line: &[u8], delimiter: u8, text: &mut Vec<u8>) {
    let start = text.len();
    tidy(line, delimiter, text);
    let line = &mut text[start..];
    if memchr::memchr(b'"', line).is_some() {
        // Quotes are kept only if they come in pairs, each of which starts a cell.
        let quotes: Vec<_> = memchr::memchr_iter(b'"', line).collect();
        let starts_cell = |pair: &[usize]| {
            pair.len() == 2 && (pair[0] == 0 || [delimiter, b'"'].contains(&line[pair[0] - 1]))
        };
        if !quotes.chunks(2).all(starts_cell) {
            quotes.into_iter().for_each(|quote| line[quote] = b'\'');
        }
    }
    text.extend([delimiter, b'\n']);
}

/// The lines of a file, tidied for the CSV reader.
struct Tidied<R> {
    lines: Lines<R>,
    delimiter: u8,
    text: Vec<u8>,
    read: usize,
}

impl<R: Read> Read for Tidied<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.read == self.text.len() {
            self.text.clear();
            self.read = 0;
            while self.text.len() < buffer.len()
                && next_line(&mut self.lines, |line| {
                    push_line(line, self.delimiter, &mut self.text)
                })?
                .is_some()
            {}
        }
        let count = (&self.text[self.read..]).read(buffer)?;
        self.read += count;
        Ok(count)
    }
}
