//! Other people's lists of positions: what kind of file each is, and its rows in ascending order.

mod columns;
mod csv;
mod parquet;
mod sniff;
mod spool;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

pub(crate) use spool::Spool;

use crate::limits::Room;
use crate::table::MAGIC;
use crate::{Board, Error, Result, Ruleset, Table};

pub(crate) enum Input {
    Table(Table),
    List(List),
}

pub(crate) struct List {
    pub game: Ruleset,
    /// The board that the file itself names.
    pub board: Option<Board>,
    pub positions: Spool,
    /// How the file was read, where that was a choice.
    pub notes: Vec<String>,
}

/// What the caller knows of a file.
pub(crate) struct Expected<'a> {
    pub name: &'a Path,
    pub game: Option<&'a Ruleset>,
    pub rows: Option<usize>,
    pub memory: Room,
}

impl Expected<'_> {
    fn unreadable(&self, cause: impl ToString) -> Error {
        Error::Unreadable { path: self.name.into(), cause: cause.to_string() }
    }
}

/// The most times that a file may have been compressed.
const MOST_WRAPPERS: usize = 2;

/// Reads `path`, or standard input for `-`. The content decides the format, not the name.
pub(crate) fn open(path: &Path, expected: &Expected<'_>) -> Result<Input> {
    if path == "-" {
        return read(Box::new(io::stdin()), None, expected, 0);
    }
    let failed = Error::io("open", path);
    let file = File::open(path).map_err(&failed)?;
    let seekable = file.metadata().map_err(&failed)?.is_file().then(|| file.try_clone());
    read(Box::new(file), seekable.transpose().map_err(failed)?, expected, 0)
}

/// `file` holds the same bytes as `stream`, for the formats that are not read from front to back.
pub(crate) fn read(
    mut stream: Box<dyn Read + '_>,
    file: Option<File>,
    expected: &Expected<'_>,
    wrappers: usize,
) -> Result<Input> {
    let failed = Error::io("read", expected.name);
    let mut start = Vec::new();
    stream.by_ref().take(16).read_to_end(&mut start).map_err(&failed)?;
    let mut stream = start.chain(stream);
    let seekable = |stream: &mut dyn Read| {
        let copy = || {
            let mut copy = tempfile::tempfile()?;
            io::copy(stream, &mut copy)?;
            copy.rewind().map(|()| copy)
        };
        file.map_or_else(copy, Ok).map_err(&failed)
    };
    let unpack = |stream| match wrappers < MOST_WRAPPERS {
        true => read(stream, None, expected, wrappers + 1),
        false => Err(expected.unreadable("it is compressed over and over; unpack it first")),
    };
    // A table with a damaged start is still better called a table than bad CSV.
    let like_table = start.iter().zip(MAGIC).filter(|&(&byte, magic)| byte == magic).count() >= 7
        && start.contains(&0);
    match start[..] {
        _ if like_table || start.len() > 3 && MAGIC.starts_with(&start) => {
            Table::from_file(expected.name, seekable(&mut stream)?).map(Input::Table)
        }
        [b'P', b'A', b'R', b'1', ..] => {
            parquet::read(seekable(&mut stream)?, expected).map(Input::List)
        }
        [0x1f, 0x8b, ..] => unpack(Box::new(flate2::read::MultiGzDecoder::new(stream))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            unpack(Box::new(zstd::Decoder::new(stream).map_err(&failed)?))
        }
        [b'P', b'K', 3, 4, ..] | [0xfd, b'7', b'z', ..] | [b'B', b'Z', b'h', ..] => Err(expected
            .unreadable(
                "it is a zip, xz or bzip2 archive, or a spreadsheet; unpack it, or save it as CSV",
            )),
        _ => csv::read(stream, expected).map(Input::List),
    }
}
