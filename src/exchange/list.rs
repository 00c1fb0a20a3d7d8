//! Someone's list of positions, to be read back in ascending order once its board is known.
//!
//! Until the list ends its number of rows is unknown, and so is its packing. So the lengths go as
//! they are to compressed temporary files: one for those that come sorted, so that a sorted list of
//! any size needs no memory, and one for the *strays*, which are then sorted in memory.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use rayon::prelude::*;

use super::read::{About, Item, Known, Place, temporary_failed};
use crate::model::{
    Board, Commas, MAX_ROWS, NO_ROWS, Outcome, Packing, Position, Result, Ruleset, sort_rows,
};
use crate::stream::Monitor;
use crate::system::Room;

/// How a position was written, besides its lengths. The same piles in two orders are one position,
/// and no repeat. Only two of the orders are told apart.
const LABELLED_N: u8 = 4;
const ASCENDING: u8 = 1;
const UNORDERED: u8 = 2;

pub(crate) struct List {
    pub game: Ruleset,
    pub about: About,
    pub notes: Vec<String>,
    /// The least board that holds all the positions.
    pub least_board: Board,
    pub is_ragged: bool,
    /// The entries that are labelled N.
    pub labelled_n: u64,
    sorted: Spool,
    strays: Spool,
}

pub(crate) struct ListBuilder<'a> {
    known: Known<'a>,
    monitor: &'a dyn Monitor,
    about: About,
    notes: Vec<String>,
    /// The greatest length seen in each row.
    longest: Vec<u64>,
    fewest_rows: usize,
    labelled_n: u64,
    /// The last of the sorted entries, without empty rows.
    last: (Vec<u64>, u8),
    /// The files of the sorted entries and of the strays, each made when it is first needed.
    writers: [Option<SpoolWriter>; 2],
}

impl<'a> ListBuilder<'a> {
    pub fn new(known: Known<'a>, monitor: &'a dyn Monitor) -> Self {
        Self {
            known,
            monitor,
            about: About::default(),
            notes: Vec::new(),
            longest: Vec::new(),
            fewest_rows: usize::MAX,
            labelled_n: 0,
            last: (Vec::new(), 0),
            writers: [None, None],
        }
    }

    pub fn take(&mut self, item: Item<'_>) -> Result<()> {
        match item {
            Item::About(about) => self.about = about,
            Item::Note(note) => self.notes.push(note),
            Item::Bad(place, cause) => {
                return Err(self.known.unreadable(format!("{place}: {cause}")));
            }
            Item::Position(place, rows, label) => self.push(place, rows, label)?,
        }
        Ok(())
    }

    fn game(&self) -> &Ruleset {
        self.about.game.as_ref().unwrap_or(self.known.game)
    }

    fn push(&mut self, place: Place, rows: &mut [u64], label: Option<Outcome>) -> Result<()> {
        let mut form = if label == Some(Outcome::N) { LABELLED_N } else { 0 };
        if !rows.iter().rev().is_sorted() {
            if self.game().is_chomp() {
                return self.take(Item::Bad(place, format!(
                    "the rows of {} rise; if the columns are in another order or include others, \
                     name them a, b, c, ... in a header",
                    Commas(rows)
                )));
            }
            form |= if rows.is_sorted() { ASCENDING } else { UNORDERED };
            sort_rows(rows);
        }
        if rows.len() > self.longest.len() || rows[0] > self.longest[0] {
            self.longest.resize(self.longest.len().max(rows.len()), 0);
            if let Err(limit) =
                Board::rectangle(self.longest.len(), rows[0].max(self.longest[0]).max(1))
            {
                return self.take(Item::Bad(place, limit.to_string()));
            }
        }
        for (longest, &length) in self.longest.iter_mut().zip(&*rows) {
            *longest = length.max(*longest);
        }
        self.fewest_rows = self.fewest_rows.min(rows.len());
        self.labelled_n += u64::from(form & LABELLED_N != 0);

        let rows = &rows[..rows.partition_point(|&length| length > 0)];
        let is_stray = (rows, form) < (&self.last.0[..], self.last.1);
        if !is_stray {
            rows.clone_into(&mut self.last.0);
            self.last.1 = form;
        }
        let writer = match &mut self.writers[usize::from(is_stray)] {
            Some(writer) => writer,
            none => none.insert(SpoolWriter::new().map_err(temporary_failed)?),
        };
        writer.push(rows, form).map_err(temporary_failed)?;
        if writer.entries % PIECE as u64 == 0 {
            self.monitor.advance(0.0, PIECE as u64);
            self.monitor.check()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<List> {
        let Some(first_row) = self.longest.first_mut() else {
            return Err(self.known.unreadable("no positions were found; is it a list of numbers?"));
        };
        *first_row = 1.max(*first_row);
        let game = self.game().clone();
        let finish = |writer: Option<SpoolWriter>| {
            writer.map_or_else(SpoolWriter::new, Ok).and_then(SpoolWriter::finish)
        };
        let [sorted, strays] = self.writers.map(finish);
        Ok(List {
            game,
            about: self.about,
            notes: self.notes,
            least_board: Board::new(&self.longest)?,
            is_ragged: self.fewest_rows < self.longest.len(),
            labelled_n: self.labelled_n,
            sorted: sorted.map_err(temporary_failed)?,
            strays: strays.map_err(temporary_failed)?,
        })
    }
}

/// The entries between two reports of progress.
const PIECE: usize = 1 << 14;

impl List {
    /// The entries, counting any repeats.
    pub fn len(&self) -> u64 {
        self.sorted.entries + self.strays.entries
    }

    /// Gives `take` each position with its label, in ascending order.
    pub fn replay(
        &self,
        packing: Packing,
        memory: Room,
        monitor: &dyn Monitor,
        mut take: impl FnMut(Position, Outcome) -> Result<()>,
    ) -> Result<()> {
        let bytes = self.strays.entries as f64 * size_of::<(Position, u8)>() as f64;
        memory.check_job("sorting this file, which could be streamed if it were sorted,", bytes)?;
        let mut strays = Vec::with_capacity(self.strays.entries as usize);
        self.strays.each(packing, |entry| {
            strays.push(entry);
            Ok(())
        })?;
        strays.par_sort_unstable();

        let mut before = None;
        let mut given = 0;
        let mut give = |(position, form): (Position, u8)| {
            given += 1;
            if given % PIECE == 0 {
                monitor.advance(given as f64 / self.len() as f64, PIECE as u64);
                monitor.check()?;
            }
            let is_mirror = before.replace((position, form)).is_some_and(|(other, other_form)| {
                other == position
                    && other_form & LABELLED_N == form & LABELLED_N
                    && (other_form != form || form & UNORDERED != 0)
            });
            if is_mirror { Ok(()) } else { take(position, Outcome::of(form & LABELLED_N == 0)) }
        };
        let mut strays = strays.into_iter().peekable();
        self.sorted.each(packing, |entry| {
            while let Some(stray) = strays.next_if(|stray| *stray < entry) {
                give(stray)?;
            }
            give(entry)
        })?;
        strays.try_for_each(give)
    }
}

/// Entries in a temporary file: a number of rows, a form, and each length in four bytes.
struct Spool {
    file: File,
    entries: u64,
}

struct SpoolWriter {
    out: BufWriter<zstd::Encoder<'static, File>>,
    entries: u64,
}

impl SpoolWriter {
    fn new() -> io::Result<Self> {
        let out = BufWriter::new(zstd::Encoder::new(tempfile::tempfile()?, -1)?);
        Ok(Self { out, entries: 0 })
    }

    fn push(&mut self, rows: &[u64], form: u8) -> io::Result<()> {
        self.entries += 1;
        self.out.write_all(&[rows.len() as u8, form])?;
        rows.iter().try_for_each(|&length| self.out.write_all(&(length as u32).to_ne_bytes()))
    }

    fn finish(self) -> io::Result<Spool> {
        Ok(Spool { file: self.out.into_inner()?.finish()?, entries: self.entries })
    }
}

impl Spool {
    fn each(
        &self,
        packing: Packing,
        mut visit: impl FnMut((Position, u8)) -> Result<()>,
    ) -> Result<()> {
        (&self.file).rewind().map_err(temporary_failed)?;
        let mut reader = BufReader::new(zstd::Decoder::new(&self.file).map_err(temporary_failed)?);
        let mut stored = [0u32; MAX_ROWS];
        let mut rows = NO_ROWS;
        for _ in 0..self.entries {
            let mut head = [0; 2];
            reader.read_exact(&mut head).map_err(temporary_failed)?;
            let stored = &mut stored[..head[0].into()];
            reader.read_exact(bytemuck::cast_slice_mut(stored)).map_err(temporary_failed)?;
            rows.iter_mut().zip(&*stored).for_each(|(row, &length)| *row = length.into());
            visit((packing.pack(&rows[..stored.len()]), head[1]))?;
        }
        Ok(())
    }
}
