//! What every operation can be told.

use std::path::Path;

use crate::engine::values::{Keep, Measure, Valuer};
use crate::engine::{Engine, Estimate, Kernel, Lists, Solver};
use crate::model::{Board, Result, Ruleset, tuples};
use crate::stream::{Cluster, Watch};
use crate::system::Room;

/// The options that all operations share. Start from [`Options::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The game: Chomp by default. A table or file knows its own, and refuses another.
    pub game: Option<Ruleset>,
    /// Whether play is misere: the player who cannot move wins.
    pub misere: bool,
    /// The engine: by default the quickest for the game and board.
    pub engine: Option<Engine>,
    /// The inner loop of an engine that is chosen by default.
    pub kernel: Kernel,
    /// Whether to run even if the estimates say that memory or disk will not suffice.
    pub ignore_limits: bool,
    /// Where progress is shown, and a run is cancelled.
    pub watch: Watch,
    /// Whether a partial table serves, as the smaller board of its whole layers.
    pub partial: bool,
    /// A folder in which `count`, `census`, `openings` and `solve` save the sieve's state now and
    /// then, at the end, and when [suspended](Watch::suspend). They go on from what it holds.
    #[cfg(feature = "long-runs")]
    pub checkpoint: Option<std::path::PathBuf>,
    /// The time between saves: by default ten minutes, or fifty times what the last one took.
    #[cfg(feature = "long-runs")]
    pub checkpoint_every: Option<std::time::Duration>,
    /// The ranks among which the same four share their work: by default this process alone.
    pub cluster: Cluster,
}

impl Options {
    /// The game, or else Chomp, under misere play if that is asked for.
    pub fn game(&self) -> Ruleset {
        self.game_or(&Ruleset::Chomp)
    }

    fn game_or(&self, usual: &Ruleset) -> Ruleset {
        let game = self.game.as_ref().unwrap_or(usual);
        if self.misere { game.misere() } else { game.clone() }
    }

    /// Refuses to be about another game than `holder` is.
    pub(super) fn expect_game(&self, holds: &Ruleset, holder: &str) -> Result<()> {
        holds.expect(&self.game_or(holds), holder)
    }

    /// A solver as the options ask, not yet checked against the limits.
    pub(super) fn solver(&self, game: &Ruleset, board: Board) -> Result<Solver> {
        let solver = Solver::with_kernel(game.clone(), board, self.kernel)?;
        match self.engine {
            Some(engine) => solver.with_engine(engine),
            None => Ok(solver),
        }
    }

    /// The same on a board of any shape or on its transpose, whichever is quicker; and whether it
    /// is the transpose.
    pub(super) fn oriented_solver(&self, game: &Ruleset, board: &Board) -> Result<(Solver, bool)> {
        let solver = self.solver(game, board.clone())?;
        let (solver, is_transposed) =
            solver.transposed().map_or((solver, false), |other| (other, true));
        solver.check_shape()?;
        Ok((solver, is_transposed))
    }

    /// Solves into lists, if they fit.
    pub(super) fn lists(&self, solver: &Solver) -> Result<Lists> {
        check(self.memory(), solver, Estimate::memory_of_lists)?;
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

    pub(super) fn memory(&self) -> Room {
        if self.ignore_limits { Room::UNLIMITED } else { Room::memory(self.cluster.ranks_here()) }
    }

    /// Refuses a solve that would not fit in memory beside the `extra` bytes of its consumer, and
    /// forecasts the time of one that would.
    pub(super) fn check_memory(
        &self,
        solver: &Solver,
        extra: impl Fn(&Estimate) -> f64,
    ) -> Result<()> {
        check(self.memory(), solver, |job| job.memory() + extra(job))?;
        self.forecast(solver, 1);
        Ok(())
    }

    /// The same refusal for this rank's part of a long run.
    #[cfg(feature = "long-runs")]
    pub(super) fn check_room(
        &self,
        solver: &Solver,
        extra: impl Fn(&Estimate) -> f64,
    ) -> Result<()> {
        self.memory().check(solver.board(), &|board, threads| {
            let job = solver.on(board.clone()).estimate(threads);
            let job = Estimate { ranks: self.cluster.ranks(), ..job };
            job.memory() + extra(&job)
        })
    }

    pub(super) fn is_long_run(&self) -> bool {
        #[cfg(feature = "long-runs")]
        if self.checkpoint.is_some() {
            return true;
        }
        self.cluster.ranks() > 1
    }

    /// The room for `file`, which has `reused` bytes already.
    pub(super) fn disk(&self, file: &Path, reused: u64) -> Room {
        if self.ignore_limits { Room::UNLIMITED } else { Room::disk(file, reused) }
    }
}

pub(super) fn check(room: Room, solver: &Solver, need: impl Fn(&Estimate) -> f64) -> Result<()> {
    room.check(solver.board(), &|board, threads| need(&solver.on(board.clone()).estimate(threads)))
}
