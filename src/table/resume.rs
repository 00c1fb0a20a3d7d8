//! Solving into a table, from nothing or from the layers that an earlier run left.
//!
//! The table grows as `FILE.partial` and takes its name only when it is whole. The finished
//! layers are all that either engine needs to go on, so there is no other checkpoint.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::format::HEADER_SIZE;
use super::{Digest, Table, Writer};
use crate::error::invalid;
use crate::layers::{Layer, Layers, Watched, lock};
use crate::staged::{Staged, beside};
use crate::{Error, Result, Solver};

const SUFFIX: &str = ".partial";

/// What may be done to files that are already there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leave {
    pub overwrite: bool,
    pub resume: bool,
}

pub(crate) fn partial_path(path: &Path) -> PathBuf {
    beside(path, SUFFIX)
}

impl Table {
    /// Solves into a new table at `path`.
    ///
    /// # Errors
    /// If the table, or a partial one, exists; if another run is writing it; or if a write fails,
    /// in which case [`Table::resume`] can go on from the last whole layer.
    pub fn create(path: impl AsRef<Path>, solver: &Solver) -> Result<Self> {
        Self::solve(path.as_ref(), solver, Leave::default())
    }

    /// Finishes an interrupted table at `path`, extends a finished one to a board that only adds
    /// layers, or else starts afresh. The bytes are those that [`Table::create`] writes.
    ///
    /// # Errors
    /// If the table there has another game or board; if another run is writing it; or if a write
    /// fails. No finished layer is lost.
    pub fn resume(path: impl AsRef<Path>, solver: &Solver) -> Result<Self> {
        Self::solve(path.as_ref(), solver, Leave { overwrite: false, resume: true })
    }

    pub(crate) fn solve(path: &Path, solver: &Solver, leave: Leave) -> Result<Self> {
        if let Some(finished) = path.to_str().and_then(|name| name.strip_suffix(SUFFIX)) {
            invalid!("{SUFFIX} marks an unfinished table; name the finished one, {finished}");
        }
        if !leave.overwrite && !leave.resume && path.is_file() {
            return Err(Error::Exists(path.into()));
        }
        let staged = Staged::lock(path, SUFFIX)?;
        let Earlier { finished, partial } = Earlier::find(path, &staged, solver, leave)?;
        let finished = match finished {
            Some(table) if table.is_complete() && table.board == *solver.board() => {
                table.count()?;
                staged.discard();
                return Ok(table);
            }
            other => other,
        };

        let (game, board) = (solver.game(), solver.board());
        let mut writer = Writer::new(staged.path(), staged.file())?;
        let in_place = partial.as_ref().map_or(HEADER_SIZE, |partial| partial.end);
        let (old, in_place) = match finished {
            // A crash while these were being copied left fewer in the partial file.
            Some(old) if partial.as_ref().is_none_or(|new| new.next_layer() < old.next_layer()) => {
                (Some(old), HEADER_SIZE)
            }
            _ => (partial, in_place),
        };
        staged.file().set_len(in_place).map_err(Error::io("write", staged.path()))?;
        writer.header(game, board, false)?;

        let mut adopted = Digest::START;
        if let Some(old) = &old {
            writer.adopt(old, in_place)?;
            let digests = Mutex::new(BTreeMap::new());
            let known = Watched(old, |layer: Layer<'_>| {
                let digest = Digest::of_layer(layer);
                lock(&digests).insert(layer.a, digest);
            });
            staged.syncing(|| writer.add_layers(&solver.after(&known, old.next_layer())))?;
            adopted = lock(&digests).values().fold(adopted, |table, &layer| table.then(layer));
            old.check_totals(old.positions, adopted)?;
        } else {
            staged.syncing(|| writer.add_layers(solver))?;
        }
        writer.finish(game, board, adopted)?;
        drop(old);
        staged.publish()?;
        Self::open(path)
    }
}

/// The tables that a run goes on from.
#[derive(Default)]
struct Earlier {
    finished: Option<Table>,
    partial: Option<Table>,
}

impl Earlier {
    fn find(path: &Path, staged: &Staged, solver: &Solver, leave: Leave) -> Result<Self> {
        if leave.overwrite && !leave.resume {
            return Ok(Self::default());
        }
        let file = File::open(staged.path()).map_err(Error::io("read", staged.path()))?;
        let partial = match staged.size() > HEADER_SIZE {
            true => Some(Table::salvage(staged.path(), file)?),
            false => None,
        };
        if !leave.resume {
            return match (path.exists(), partial) {
                (true, _) => Err(Error::Exists(path.into())),
                (_, Some(_)) => Err(Error::Partial(staged.path().into())),
                _ => Ok(Self::default()),
            };
        }
        let partial = partial.map(|table| extensible(table, solver)).transpose()?;
        let finished = path.exists().then(|| extensible(Table::open_any(path)?, solver));
        let finished = match finished.transpose() {
            // A forced run was interrupted, and this is the file that it was to replace.
            Err(_) if leave.overwrite && partial.is_some() => None,
            other => other?,
        };
        Ok(Self { finished, partial })
    }
}

fn extensible(table: Table, solver: &Solver) -> Result<Table> {
    let (game, board) = (solver.game(), solver.board());
    if table.game != *game || board.clipped(table.board.length()) != table.board {
        invalid!(
            "{} holds {} on {}, which cannot be resumed as {game} on {board}: the board must be \
             the same or only add layers; choose another name, or replace it with --force and no \
             --resume",
            table.path.display(),
            table.game,
            table.board
        );
    }
    Ok(table)
}
