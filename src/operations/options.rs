//! What every operation can be told.

use std::path::PathBuf;
use std::time::Duration;

use crate::engine::values::{Keep, Measure, Valuer};
use crate::engine::{Engine, Estimate, Kernel, Lists, Solver};
use crate::model::{Board, Filter, Result, Ruleset, invalid, tuples};
use crate::stream::{Cluster, Watch};

/// The options that all operations share. Start from [`Options::default`].
///
/// An operation honours each option that bears on it, or else refuses to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The game: Chomp by default. A source, table or file knows its own, and refuses another.
    pub game: Option<Ruleset>,
    /// Whether play is misere: the player who cannot move wins. A board is then solved under misere
    /// play, and a table of normal play is refused.
    pub misere: bool,
    /// The engine that solves a board: by default the quickest for the game and board.
    pub engine: Option<Engine>,
    /// The inner loop of an engine that is chosen by default.
    pub kernel: Kernel,
    /// Whether to run even if the estimates say that memory or disk will not suffice.
    pub ignore_limits: bool,
    /// The most bytes of memory that the job may take on each machine, if that is less than is free.
    pub memory: Option<u64>,
    /// A folder where the four-row sieve may keep what does not fit in memory. Other engines need none.
    pub scratch: Option<PathBuf>,
    /// Where progress is shown, and a run is cancelled.
    pub watch: Watch,
    /// Whether a partial table serves, as the smaller board of its whole layers.
    pub partial: bool,
    /// A folder in which `count`, `census`, `openings` and `solve` save the sieve's state now and
    /// then, at the end, and when [suspended](Watch::suspend). They go on from what it holds.
    pub checkpoint: Option<PathBuf>,
    /// The time between saves: by default ten minutes, or fifty times what the last one took.
    pub checkpoint_every: Option<Duration>,
    /// The ranks among which those four operations share their work: by default this process alone.
    pub cluster: Cluster,
}

impl Options {
    /// The game, or else Chomp, under misere play if that is asked for.
    pub fn game(&self) -> Ruleset {
        self.game_or(&Ruleset::Chomp)
    }

    pub(super) fn game_or(&self, usual: &Ruleset) -> Ruleset {
        let game = self.game.as_ref().unwrap_or(usual);
        if self.misere { game.misere() } else { game.clone() }
    }

    /// Refuses to be about another game than `holder` is.
    pub(super) fn expect_game(&self, holds: &Ruleset, holder: &str) -> Result<()> {
        holds.expect(&self.game_or(holds), holder)
    }

    /// Whether the options ask for a checkpoint, or for several ranks.
    pub(super) fn is_long_run(&self) -> bool {
        self.checkpoint.is_some() || self.checkpoint_every.is_some() || self.cluster.ranks() > 1
    }

    /// Refuses checkpoints and ranks, for an operation that has neither.
    pub(super) fn expect_short_run(&self) -> Result<()> {
        if self.is_long_run() {
            invalid!("only count, layers, openings and solve have checkpoints and ranks");
        }
        Ok(())
    }

    /// Notes conditions that leave a list empty or short, which must not pass for a finding.
    pub(super) fn note_filter(&self, filter: &Filter, board: &Board) {
        if filter.is_nothing(board.rows()) {
            let why = "no position can meet these conditions, since all of them must hold";
            self.watch.note(format!("{why}; write several values as a range, as in a=50..60"));
        } else if let Some(end) = filter.past(board, |range| *range.start()) {
            self.watch.note(format!("the conditions leave nothing, since {end}"));
        } else if let Some(end) = filter.past(board, |range| *range.end()) {
            self.watch.note(format!("the conditions reach further than the list, since {end}"));
        }
    }

    /// A solver as the options ask, not yet checked against the limits.
    pub(super) fn solver(&self, game: &Ruleset, board: Board) -> Result<Solver> {
        let solver = Solver::with_kernel(game.clone(), board, self.kernel)?;
        match self.engine {
            Some(engine) => solver.with_engine(engine),
            None => Ok(solver),
        }
    }

    /// Solves into lists, if they fit.
    pub(super) fn lists(&self, solver: &Solver) -> Result<Lists> {
        self.check(self.memory(), solver, Estimate::memory_of_lists)?;
        self.forecast(solver, 1);
        solver.lists(self.watch.begin())
    }

    /// An engine for values, if it fits in memory beside `extra` bytes for each position.
    pub(super) fn valuer(
        &self,
        game: &Ruleset,
        board: &Board,
        measure: Measure,
        keep: Keep,
        extra: f64,
    ) -> Result<Valuer> {
        let solver = self.solver(game, board.clone())?;
        let on = |board: &Board| solver.on(board.clone()).valuer(measure, keep);
        on(board).check_shape()?;
        let need =
            |board: &Board, threads| on(board).memory(threads) + extra * tuples(board.bounds());
        self.memory().check(board, &need)?;
        self.forecast_values(&solver, measure, keep);
        Ok(on(board))
    }
}
