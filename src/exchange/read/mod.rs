//! The one reader of people's positions, for queries and for verification alike.
//!
//! This file tells what kind of file it has been given, by content and never by name. Text is cut
//! into `records`, its `layout` is settled from the first of them, and `columns` says what a
//! header means, in text and in Parquet.

mod columns;
mod layout;
#[cfg(feature = "parquet")]
mod parquet;
mod records;
mod text;

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::Path;

use crate::model::{Board, Error, Outcome, Result, Ruleset};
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
}

/// What a file holds, in the order in which it comes.
pub(crate) enum Item<'a> {
    /// What the file says of itself, before any position.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    About(About),
    /// Lengths as they were written, not yet held against any game, with their label.
    Position(Place, &'a mut [u64], Option<Outcome>),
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
    stream: Box<dyn Read + '_>,
    file: Option<File>,
    wrappers: usize,
    known: Known<'_>,
    take: &mut Take<'_>,
) -> Result<Option<Table>> {
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    let start = stream.fill_buf().map_err(|error| known.failed(error))?;
    let start = start[..start.len().min(64)].to_vec();
    // A table with a damaged start is still better called a table than bad text.
    let like_magic = start.iter().zip(MAGIC).filter(|&(&byte, magic)| byte == magic).count();
    if like_magic >= 7 && start.contains(&0) || start.len() > 3 && MAGIC.starts_with(&start) {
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
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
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
