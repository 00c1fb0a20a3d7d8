//! Where an operation's layers come from: a table, or a board solved on the fly.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::Options;
use super::options::check;
use super::pass::Pass;
use crate::engine::{Estimate, Lists, Solver};
use crate::model::{Board, Result, Ruleset, invalid, is_tuple, printable};
use crate::stream::{Layers, Sink, Stream, Watched};
use crate::table::{Table, partial_path};

/// A table, or a game on a board, which is solved on the fly and needs no disk.
#[derive(Clone, Debug)]
pub struct Source {
    game: Ruleset,
    pub(super) board: Board,
    pub(super) table: Option<Arc<Table>>,
}

impl Source {
    /// A game on a board.
    pub fn new(game: Ruleset, board: Board) -> Self {
        Self { game, board, table: None }
    }

    /// A board of the options' game if `name` is written like one, even if a file has that name;
    /// else the table there.
    ///
    /// # Errors
    /// If it is neither, or the table cannot be opened or is of another game.
    pub fn open(name: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let name = name.as_ref();
        let text = name.to_string_lossy();
        let game = options.game();
        let board = game.parse_shape(&text);
        if is_tuple(&text) {
            return Ok(Self::new(game, board?));
        }
        let is_file = name.exists() || partial_path(name).exists() || looks_like_a_path(&text);
        if let (Err(why), false) = (board, is_file) {
            invalid!("no file has this name, and it is no board: {why}");
        }
        Ok(open_table(name, options)?.into())
    }

    /// A table that is open already.
    ///
    /// # Errors
    /// If it is of another game than the options'.
    pub fn of_table(table: Arc<Table>, options: &Options) -> Result<Self> {
        options.expect_game(table.game(), &printable(table.path()))?;
        Ok(table.into())
    }

    /// The game.
    pub fn game(&self) -> &Ruleset {
        &self.game
    }

    /// The greatest length of each row.
    pub fn bounds(&self) -> &[u64] {
        self.board.bounds()
    }

    pub(super) fn expect_chomp(&self, what: &str) -> Result<()> {
        let game = &self.game;
        if !game.is_chomp() {
            invalid!("`{what}` is about Chomp, not {game}; give it a board or table of Chomp");
        }
        Ok(())
    }

    /// Refuses to write over this source's own table.
    pub(super) fn expect_other_file(&self, path: &Path) -> Result<()> {
        // Comparing two files opens them, which on a pipe would wait for the other end.
        if let Some(table) = self.table.as_ref().filter(|_| path.is_file())
            && same_file::is_same_file(table.path(), path).unwrap_or(false)
        {
            invalid!("{} is the table being exported; choose another name", printable(path));
        }
        Ok(())
    }

    /// The engine that would solve `board`, a part of this one's.
    pub(super) fn solver(&self, board: &Board, options: &Options) -> Result<Solver> {
        self.game.check_packing(board)?;
        match self.table {
            Some(_) => Solver::new(self.game.clone(), board.clone()),
            None => options.solver(&self.game, board.clone()),
        }
    }

    /// The quickest way to the P-positions of `part` of the board, for a `task` that can take them
    /// in either orientation. It also says whether they are transposed.
    pub(super) fn either_way(
        &self,
        task: &str,
        part: &Board,
        options: &Options,
    ) -> Result<(Found, bool)> {
        if self.table.is_some() {
            return Ok((Found::Layers(self.pass(task, part, options)?), false));
        }
        let (solver, is_transposed) = options.oriented_solver(&self.game, part)?;
        let found = if solver.has_lists() && !options.is_long_run() {
            Found::Lists(options.lists(&solver)?)
        } else {
            Found::Layers(Pass::solving(task, part, solver.core(), options)?)
        };
        Ok((found, is_transposed))
    }

    /// The layers of `part` of the board, for a `task` that keeps little of each.
    pub(super) fn pass(&self, task: &str, part: &Board, options: &Options) -> Result<Pass> {
        if self.table.is_none() {
            return Pass::solving(task, part, self.solver(part, options)?, options);
        }
        if options.is_long_run() {
            invalid!("checkpoints and ranks are for solving a board, and this is a table");
        }
        Ok(Pass::Plain(self.layers_of(part, 0, options, |_| 0.0)?))
    }

    /// All the layers, if they fit in memory beside the `extra` bytes of their consumer.
    pub(super) fn layers(
        &self,
        options: &Options,
        extra: impl Fn(&Estimate) -> f64,
    ) -> Result<Watched<Part>> {
        self.layers_of(&self.board, 0, options, extra)
    }

    /// The same for a consumer that wants only `part` of the board, from layer `first` on. It may
    /// be given more.
    pub(super) fn layers_of(
        &self,
        part: &Board,
        first: u64,
        options: &Options,
        extra: impl Fn(&Estimate) -> f64,
    ) -> Result<Watched<Part>> {
        let solver = self.solver(part, options)?;
        let part = match &self.table {
            Some(table) => {
                check(options.memory(), &solver, extra)?;
                Part::Table(table.clone(), first..=part.length())
            }
            None => {
                options.check_memory(&solver, extra)?;
                Part::Solver(solver)
            }
        };
        Ok(part.watched(&options.watch))
    }
}

impl From<Table> for Source {
    fn from(table: Table) -> Self {
        Arc::new(table).into()
    }
}

impl From<Arc<Table>> for Source {
    fn from(table: Arc<Table>) -> Self {
        Self { game: table.game().clone(), board: table.board().clone(), table: Some(table) }
    }
}

/// The layers of a source, to fold or to pull, once they are known to fit in memory.
///
/// # Errors
/// If they would not fit, or the engine does not suit the game.
pub fn layers(source: &Source, options: &Options) -> Result<impl Layers + Send + use<>> {
    source.layers(options, |job| job.layers_in_flight(8.0))
}

/// As [`Table::open`], but it also holds the table against the options' game, and tells a table
/// that is still partial from one that does not exist. With [`Options::partial`], it opens that too.
///
/// # Errors
/// As for [`Table::open`], and if the table is of another game.
pub fn open_table(path: impl AsRef<Path>, options: &Options) -> Result<Table> {
    match options.partial {
        true => open_table_with(path.as_ref(), options, Table::open_any)?.into_whole_layers(),
        false => open_table_with(path.as_ref(), options, |path| Table::open(path)),
    }
}

/// Opens a table, or else the partial one that is to become it.
pub(super) fn open_table_with(
    path: &Path,
    options: &Options,
    open: fn(&Path) -> Result<Table>,
) -> Result<Table> {
    let partial = partial_path(path);
    let table = open(if !path.exists() && partial.exists() { &partial } else { path })?;
    options.expect_game(table.game(), &printable(path))?;
    Ok(table)
}

fn looks_like_a_path(text: &str) -> bool {
    text.contains(std::path::is_separator)
        || text.contains('.') && text.ends_with(char::is_alphabetic)
}

pub(super) enum Found {
    /// They may stop short of the board, where no later layer has a position.
    Layers(Pass),
    Lists(Lists),
}

pub(super) enum Part {
    Table(Arc<Table>, RangeInclusive<u64>),
    Solver(Solver),
}

impl Stream for Part {
    fn first_layer(&self) -> u64 {
        match self {
            Self::Table(table, range) => table.layers(range.clone()).first_layer(),
            Self::Solver(solver) => solver.first_layer(),
        }
    }

    fn stream(&self, sink: &dyn Sink) -> Result<()> {
        match self {
            Self::Table(table, range) => table.layers(range.clone()).stream(sink),
            Self::Solver(solver) => solver.stream(sink),
        }
    }
}
