//! Appends layers to a table file. These are ordinary writes, not a mapping, so that a full disk
//! is an error and not a signal.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use bytemuck::{bytes_of, cast_slice};

use super::codec::{self, Encoded};
use super::format::{END_MAGIC, Footer, IndexEntry, Le32, Le64, header};
use super::{Digest, Table};
use crate::model::{Board, Error, Result, Ruleset};
use crate::stream::{Layers, Monitor, Stream};

pub(super) struct Writer<'a> {
    path: &'a Path,
    out: BufWriter<Place<'a>>,
    index: Vec<IndexEntry>,
    end: u64,
    positions: u64,
    /// Of the layers that this writer has added.
    digests: Vec<Digest>,
}

impl<'a> Writer<'a> {
    /// Starts after the header, which [`Writer::header`] may write before or after the layers.
    pub fn new(path: &'a Path, file: &'a File, header_size: u64) -> Self {
        Self {
            path,
            out: BufWriter::with_capacity(1 << 14, Place { file, offset: header_size }),
            index: Vec::new(),
            end: header_size,
            positions: 0,
            digests: Vec::new(),
        }
    }

    pub fn header(&mut self, game: &Ruleset, board: &Board, complete: bool) -> Result<()> {
        self.write(|this| {
            this.out.flush()?;
            let mut start = Place { offset: 0, ..*this.out.get_ref() };
            start.write_all(&header(game, board, complete))
        })
    }

    /// Takes the whole layers of `old` as the start of this table. The bytes before `in_place`
    /// are in this file already; the rest are copied.
    pub(super) fn adopt(
        &mut self,
        old: &Table,
        in_place: u64,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        const PIECE: u64 = 1 << 20;
        self.out.get_mut().offset = in_place;
        for start in (in_place..old.end).step_by(PIECE as usize) {
            let piece = old
                .storage
                .read(start..old.end.min(start + PIECE))
                .map_err(Error::io("read", &old.path))?;
            self.write(|this| this.out.write_all(&piece))?;
            monitor.advance(start as f64 / old.end as f64, 0);
            monitor.check()?;
        }
        self.index = old.index.clone();
        self.end = old.end;
        self.positions = old.positions;
        Ok(())
    }

    pub fn add_layers(&mut self, layers: &dyn Stream) -> Result<()> {
        layers.fold(|layer| Ok(codec::encode(layer)), |encoded| self.append(encoded))
    }

    fn append(&mut self, layer: Encoded) -> Result<()> {
        self.write(|this| this.out.write_all(&layer.blocks))?;
        self.index.extend(layer.index.iter().map(|&(first, start)| IndexEntry {
            first: Le64::new(first.0),
            offset: Le64::new(self.end + start as u64),
        }));
        self.end += layer.blocks.len() as u64;
        self.positions += layer.positions;
        self.digests.push(layer.digest);
        Ok(())
    }

    /// Writes the index and marks the table complete. `adopted` is the digest of the layers that
    /// [`Writer::adopt`] took, or [`Digest::START`].
    pub fn finish(mut self, game: &Ruleset, board: &Board, adopted: Digest) -> Result<()> {
        let mut footer = Footer {
            index_offset: Le64::new(self.end),
            positions: Le64::new(self.positions),
            digest: self.digests.iter().fold(adopted, |table, &layer| table.then(layer)).0,
            checksum: Le32::new(0),
            magic: END_MAGIC,
        };
        footer.checksum = Le32::new(footer.sum(&self.index));
        self.write(|this| {
            this.out.write_all(cast_slice(&this.index))?;
            this.out.write_all(bytes_of(&footer))
        })?;
        self.header(game, board, true)
    }

    fn write(&mut self, action: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<()> {
        action(self).map_err(Error::io("write", self.path))
    }
}

/// A place in a file. The handle's own is of no use, since a resumed solve reads through it too.
struct Place<'a> {
    file: &'a File,
    offset: u64,
}

impl Write for Place<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.offset))?;
        let written = self.file.write(bytes)?;
        self.offset += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
