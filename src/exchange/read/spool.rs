//! Positions in any order, to be read back in ascending order once their board is known.
//!
//! While they come sorted they go, compressed, to a temporary file, so a sorted list of any size
//! needs no memory. Those that come out of order are held in memory, and merged in on the way back.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use rayon::prelude::*;

use super::Expected;
use crate::limits::Room;
use crate::position::{Commas, MAX_ROWS};
use crate::{Board, Error, Packing, Position, Result, Ruleset};

const PIECE: usize = 1 << 14;

pub(crate) struct Spool {
    file: File,
    /// Takes the difference from each sorted position to the next.
    writer: Option<BufWriter<zstd::Encoder<'static, File>>>,
    sorted: u64,
    last: u64,
    strays: Vec<Position>,
    packing: Packing,
    is_chomp: bool,
    memory: Room,
    /// The greatest length seen in each row.
    longest: Vec<u64>,
}

fn failed(error: io::Error) -> Error {
    Error::io("use a temporary file in", Path::new(&std::env::temp_dir()))(error)
}

impl Spool {
    pub(super) fn new(game: &Ruleset, rows: usize, expected: &Expected<'_>) -> Result<Self> {
        if !(1..=MAX_ROWS).contains(&rows) {
            return Err(expected.unreadable(format!(
                "it has {rows} columns of lengths, and the limit is 1 to {MAX_ROWS}"
            )));
        }
        if let Some(wanted) = expected.rows.filter(|&wanted| wanted != rows) {
            return Err(expected.unreadable(format!("it has {rows} columns of lengths, but the board has {wanted} rows; correct --board, or name the columns a, b, c, ...")));
        }
        game.check_rows(rows).map_err(|error| expected.unreadable(error))?;
        let file = tempfile::tempfile().map_err(failed)?;
        let writer =
            file.try_clone().and_then(|file| zstd::Encoder::new(file, 1)).map_err(failed)?;
        Ok(Self {
            file,
            writer: Some(BufWriter::new(writer)),
            sorted: 0,
            last: 0,
            strays: Vec::new(),
            packing: Packing::new(rows),
            is_chomp: *game == Ruleset::Chomp,
            memory: expected.memory,
            longest: vec![0; rows],
        })
    }

    /// Adds a position. `blame` says where in the file it is, if it is no position.
    pub(super) fn push(&mut self, rows: &mut [u64], blame: impl Fn(String) -> Error) -> Result<()> {
        if !self.is_chomp {
            rows.sort_unstable_by(|x, y| y.cmp(x));
        } else if !rows.iter().rev().is_sorted() {
            return Err(blame(format!(
                "the rows of {} rise; if the columns are in another order or include others, name them a, b, c, ... in a header",
                Commas(rows)
            )));
        }
        if rows[0] > self.packing.longest() {
            return Err(blame(format!(
                "{} exceeds the limit of {} for {} rows",
                rows[0],
                self.packing.longest(),
                rows.len()
            )));
        }
        self.longest
            .iter_mut()
            .zip(&*rows)
            .for_each(|(longest, &length)| *longest = length.max(*longest));
        let position = self.packing.pack(rows);
        if let (Some(step), Some(writer)) = (position.0.checked_sub(self.last), &mut self.writer) {
            (self.last, self.sorted) = (position.0, self.sorted + 1);
            return writer.write_all(&step.to_le_bytes()).map_err(failed);
        }
        let need = 3.0 * size_of_val(&self.strays[..]) as f64;
        if self.strays.len() == self.strays.capacity() && !self.memory.holds(need) {
            return Err(self.memory.refusal(
                "sorting this file",
                need,
                "sort it first, and it is streamed",
            ));
        }
        self.strays.push(position);
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Self> {
        if let Some(writer) = self.writer.take() {
            writer
                .into_inner()
                .map_err(io::Error::from)
                .and_then(zstd::Encoder::finish)
                .map_err(failed)?;
        }
        self.strays.par_sort_unstable();
        Ok(self)
    }

    pub fn len(&self) -> u64 {
        self.sorted + self.strays.len() as u64
    }

    /// The least board that holds all the positions.
    pub fn least_board(&self) -> Result<Board> {
        Board::new(&[&[self.longest[0].max(1)], &self.longest[1..]].concat())
    }

    /// Gives `take` all the positions, a piece at a time.
    pub fn replay(&self, mut take: impl FnMut(&[Position]) -> Result<()>) -> Result<()> {
        (&self.file).rewind().map_err(failed)?;
        let mut reader = zstd::Decoder::new(&self.file).map_err(failed)?;
        let (mut steps, mut piece) = (vec![[0; 8]; PIECE], Vec::new());
        let (mut left, mut last, mut strays) = (self.sorted, 0, &self.strays[..]);
        while left > 0 {
            let steps = &mut steps[..left.min(PIECE as u64) as usize];
            reader.read_exact(steps.as_flattened_mut()).map_err(failed)?;
            left -= steps.len() as u64;
            for step in steps {
                last += u64::from_le_bytes(*step);
                let before = strays.iter().take_while(|stray| stray.0 < last).count();
                if before > 0 {
                    take(&piece)?;
                    piece.clear();
                    strays[..before].chunks(PIECE).try_for_each(&mut take)?;
                    strays = &strays[before..];
                }
                piece.push(Position(last));
            }
            take(&piece)?;
            piece.clear();
        }
        Ok(())
    }
}
