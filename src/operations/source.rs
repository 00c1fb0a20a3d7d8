//! Where a command's layers come from: a table, or a board solved on the fly.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Options;
use super::progress::Progress;
use crate::error::invalid;
use crate::layers::{Layer, Sink, Stream, Watched};
use crate::table::partial_path;
use crate::text::{is_tuple, parse_board};
use crate::{Board, Result, Ruleset, Solver, Table};

pub(super) enum Source {
    Table(Table),
    Board(Solver),
}

impl Source {
    /// What is written like a board is one, even if a file has that name.
    pub fn open(name: &Path, options: &Options) -> Result<Self> {
        Self::open_with(name, options, |path| Table::open(path))
    }

    pub fn open_with(
        name: &Path,
        options: &Options,
        open: fn(&Path) -> Result<Table>,
    ) -> Result<Self> {
        let text = name.to_string_lossy();
        let board = parse_board(&text, &options.game());
        if is_tuple(&text) {
            return Ok(Self::Board(options.solver(board?)?));
        }
        if let (Err(why), false) =
            (board, name.exists() || partial_path(name).exists() || looks_like_a_path(&text))
        {
            invalid!("no file has this name, and it is no board: {why}");
        }
        open_table(name, options, open).map(Self::Table)
    }

    pub fn game(&self) -> &Ruleset {
        match self {
            Self::Table(table) => table.game(),
            Self::Board(solver) => solver.game(),
        }
    }

    pub fn board(&self) -> &Board {
        match self {
            Self::Table(table) => table.board(),
            Self::Board(solver) => solver.board(),
        }
    }

    /// Solves no more than `board`, a part of this one's, if solving is needed.
    pub fn narrowed(self, board: Board) -> Self {
        match self {
            Self::Board(solver) => Self::Board(solver.on(board)),
            table => table,
        }
    }

    pub fn expect_chomp(&self, command: &str) -> Result<()> {
        match self.game() {
            Ruleset::Chomp => Ok(()),
            game => invalid!(
                "`{command}` is about Chomp, not {game}; give it a board or table of Chomp"
            ),
        }
    }

    /// The layers, with progress shown, if they fit in memory beside `extra` bytes.
    pub fn layers(
        &self,
        options: &Options,
        prints_meanwhile: bool,
        extra: impl Fn(&Solver) -> f64,
    ) -> Result<Shown<'_>> {
        match self {
            Self::Board(solver) => options.check_memory(solver, extra)?,
            Self::Table(table) => {
                let solver = Solver::new(table.game().clone(), table.board().clone())?;
                options.memory().check(table.board(), |board| extra(&solver.on(board.clone())))?;
            }
        }
        Ok(Shown {
            source: self,
            range: 0..=u64::MAX,
            progress: Progress::new(options, prints_meanwhile),
        })
    }
}

fn looks_like_a_path(text: &str) -> bool {
    text.contains(std::path::is_separator)
        || text.contains('.') && text.ends_with(char::is_alphabetic)
}

/// Opens a table, or else the partial one that is to become it, and holds `--game` against it.
pub(super) fn open_table(
    path: &Path,
    options: &Options,
    open: fn(&Path) -> Result<Table>,
) -> Result<Table> {
    let partial = partial_path(path);
    let table = open(if !path.exists() && partial.exists() { &partial } else { path })?;
    options.expect_game(table.game(), path.display())?;
    Ok(table)
}

/// The layers of a source, with progress shown while they stream.
pub(super) struct Shown<'a> {
    source: &'a Source,
    range: RangeInclusive<u64>,
    progress: Progress,
}

impl Shown<'_> {
    /// Lets a table skip the layers outside `range`.
    pub fn only(self, range: RangeInclusive<u64>) -> Self {
        Self { range, ..self }
    }
}

impl Stream for Shown<'_> {
    fn first_layer(&self) -> u64 {
        match self.source {
            Source::Table(table) => table.layers(self.range.clone()).first_layer(),
            Source::Board(solver) => solver.first_layer(),
        }
    }

    fn stream(&self, sink: &dyn Sink) -> Result<()> {
        let streamed = match self.source {
            Source::Board(solver) => self.progress.follow(solver).stream(sink),
            Source::Table(table) => {
                let (all, read) = (table.positions_about(self.range.clone()), AtomicU64::new(0));
                let watch = |layer: Layer<'_>| {
                    let count = layer.positions.len() as u64;
                    let read = read.fetch_add(count, Ordering::Relaxed) + count;
                    self.progress.advance((read as f64 / all).min(1.0), count);
                };
                Watched(&table.layers(self.range.clone()), watch).stream(sink)
            }
        };
        self.progress.clear();
        streamed
    }
}
