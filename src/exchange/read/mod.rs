//! The one reader of people's positions, for queries and for verification alike.
//!
//! This file tells what kind of file it has been given, by content and never by name. Text is cut
//! into `records` and `cells`, by CSV's and JSON's own rules. Only then is anything guessed, each time
//! with a note: which line is the `header`, what its `columns` mean, and what `habits` the numbers have.

mod cells;
mod columns;
mod free;
mod habits;
mod header;
#[cfg(feature = "parquet")]
mod parquet;
mod records;
mod text;

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::Path;

pub(crate) use columns::{Label, check_columns};
use flate2::bufread::GzDecoder;

use crate::model::{Board, Error, Result, Ruleset, invalid};
use crate::table::{MAGIC, Table};

/// What the caller knows of a file.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub name: &'a Path,
    pub game: &'a Ruleset,
    /// Whether it is meant to be all the P-positions of a board. More can be told of such a list
    /// from its content, and it need not be answered line by line.
    pub is_whole: bool,
    pub rows: Option<usize>,
    /// The names of its columns, if the caller has given them. It then has no header.
    pub columns: &'a [String],
}

/// What a file holds, in the order in which it comes.
pub(crate) enum Item<'a> {
    /// What the file says of itself, before any position.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    About(About),
    /// Lengths as they were written, not yet held against any game, with their label.
    Position(Place, &'a mut [u64], Label),
    /// What should have been a position, and why it is not.
    Bad(Place, String),
    /// How the file was read, where that was a choice.
    Note(String),
}

#[derive(Default)]
pub(crate) struct About {
    pub game: Option<Ruleset>,
    pub board: Option<Board>,
    /// The conditions that it was exported with.
    pub filter: Option<String>,
}

pub(crate) type Take<'a> = dyn FnMut(Item<'_>) -> Result<()> + 'a;

/// Where in a file a position stands, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of text.
    Line(u64),
    /// A row of a table of columns.
    Row(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
        }
    }
}

impl Known<'_> {
    pub fn unreadable(&self, cause: impl ToString) -> Error {
        Error::Unreadable { path: self.name.into(), cause: cause.to_string() }
    }

    fn failed(&self, error: io::Error) -> Error {
        match error.kind() {
            ErrorKind::UnexpectedEof => self.unreadable("it is cut short; copy it again"),
            _ => Error::io("read", self.name)(error),
        }
    }
}

pub(super) fn temporary_failed(error: io::Error) -> Error {
    Error::io("use a temporary file in", &std::env::temp_dir())(error)
}

/// The most times that a file may have been compressed.
const MOST_WRAPPERS: usize = 2;

/// The bytes that tell a file's kind, and those that are read at once.
const START: usize = 64;
const BUFFER: usize = 1 << 16;

/// Files that are not read, by how they start.
const FOREIGN: [(&[u8], &str); 14] = [
    (b"PK\x03\x04", "a zip archive, such as a spreadsheet (xlsx) or NumPy's npz"),
    (b"\xd0\xcf\x11\xe0", "an Excel spreadsheet (xls)"),
    (b"\x93NUMPY", "a NumPy array (npy)"),
    (b"\x80\x02", "a Python pickle"),
    (b"\x80\x03", "a Python pickle"),
    (b"\x80\x04", "a Python pickle"),
    (b"\x80\x05", "a Python pickle"),
    (b"ARROW1", "a Feather (Arrow) file"),
    (b"FEA1", "a Feather file"),
    (b"\x89HDF", "an HDF5 file"),
    (b"SQLite f", "an SQLite database"),
    (b"%PDF", "a PDF document"),
    (b"\xfd7zXZ", "an xz archive"),
    (b"BZh", "a bzip2 archive"),
];

/// Gives `take` all that is in a file, or in a folder of Parquet files. A table is returned unread.
pub(crate) fn read_path(known: Known<'_>, take: &mut Take<'_>) -> Result<Option<Table>> {
    #[cfg(feature = "parquet")]
    if known.name.is_dir() {
        return parquet::read_folder(known, take).map(|()| None);
    }
    let failed = Error::io("open", known.name);
    let file = File::open(known.name).map_err(&failed)?;
    let seekable = file.metadata().map_err(&failed)?.is_file().then(|| file.try_clone());
    read(Box::new(file), seekable.transpose().map_err(failed)?, 0, known, take)
}

/// As [`read_path`]. Each position is given as soon as it has arrived, unless the list is whole.
pub(crate) fn read_stream(
    stream: impl Read,
    known: Known<'_>,
    take: &mut Take<'_>,
) -> Result<Option<Table>> {
    read(Box::new(stream), None, 0, known, take)
}

/// `file` holds the same bytes as `stream`, for the formats that are not read from front to back.
fn read(
    mut stream: Box<dyn Read + '_>,
    file: Option<File>,
    wrappers: usize,
    known: Known<'_>,
    take: &mut Take<'_>,
) -> Result<Option<Table>> {
    let first = first_bytes(&mut stream).map_err(|error| known.failed(error))?;
    let start = first[..first.len().min(START)].to_vec();
    let stream = BufReader::with_capacity(BUFFER, io::Cursor::new(first).chain(stream));
    // A table with a damaged start is still better called a table than bad text.
    let like_magic = start.iter().zip(MAGIC).filter(|&(&byte, magic)| byte == magic).count();
    if like_magic >= 7 && start.contains(&0) || start.len() > 3 && MAGIC.starts_with(&start) {
        if !known.columns.is_empty() {
            invalid!("--columns is for a list, and this is a table");
        }
        return Table::from_file(known.name, seekable(stream, file, known)?).map(Some);
    }
    let refusal = |what| known.unreadable(format!("it is {what}; save it as CSV or Parquet"));
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(refusal(*what));
    }
    let unpacked: Box<dyn Read> = match start[..] {
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', ..] => {
            return parquet::read_file(seekable(stream, file, known)?, known, take).map(|()| None);
        }
        #[cfg(not(feature = "parquet"))]
        [b'P', b'A', b'R', b'1', ..] => return Err(known.unreadable(super::NO_PARQUET)),
        [0x1f, 0x8b, ..] => Box::new(Gzip(Some(GzDecoder::new(stream)))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let failed = |error| known.failed(error);
            let mut decoder = zstd::Decoder::with_buffer(stream).map_err(failed)?;
            // A file made with `zstd --long=31` needs this large a window.
            decoder.window_log_max(31).map_err(failed)?;
            Box::new(decoder)
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            let decoded = BufReader::new(encoding_rs_io::DecodeReaderBytes::new(stream));
            return text::read(decoded, known, take).map(|()| None);
        }
        _ if start.contains(&0) => return Err(refusal(text::BINARY)),
        _ => return text::read(stream, known, take).map(|()| None),
    };
    if wrappers == MOST_WRAPPERS {
        return Err(known.unreadable("it is compressed over and over; unpack it first"));
    }
    read(unpacked, None, wrappers + 1, known, take)
}

/// Enough of a stream to tell its kind, though a pipe may give a byte at a time. A whole line is
/// enough, since whoever typed it may be waiting.
fn first_bytes(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; BUFFER];
    let mut length = 0;
    while length < START && !bytes[..length].iter().skip(1).any(|mark| b"\r\n".contains(mark)) {
        match stream.read(&mut bytes[length..]) {
            Ok(0) => break,
            Err(error) if error.kind() == ErrorKind::Interrupted => (),
            more => length += more?,
        }
    }
    bytes.truncate(length);
    Ok(bytes)
}

/// The members of a gzip file. Tapes and `dd` pad one with zeros, which flate2 takes for a member.
struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                self.0 = Some(member);
                return Ok(length);
            }
            let mut rest = member.into_inner();
            while rest.fill_buf()?.starts_with(&[0]) {
                rest.consume(1);
            }
            self.0 = (!rest.fill_buf()?.is_empty()).then(|| GzDecoder::new(rest));
        }
        Ok(0)
    }
}

/// `file`, or else a temporary copy of `stream`.
fn seekable(mut stream: impl BufRead, file: Option<File>, known: Known<'_>) -> Result<File> {
    if let Some(file) = file {
        return Ok(file);
    }
    let mut copy = tempfile::tempfile().map_err(temporary_failed)?;
    // `io::copy` would not say which side has failed.
    while let bytes @ [_, ..] = stream.fill_buf().map_err(|error| known.failed(error))? {
        copy.write_all(bytes).map_err(temporary_failed)?;
        let copied = bytes.len();
        stream.consume(copied);
    }
    copy.rewind().map_err(temporary_failed)?;
    Ok(copy)
}
