//! What every operation can be told.

use std::path::Path;

use crate::engine::values::{Keep, Measure, Valuer};
use crate::engine::{Engine, Estimate, Kernel, Lists, Solver};
use crate::model::{Board, Result, Ruleset, tuples};
use crate::stream::Watch;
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
        self.memory().check(board, need)?;
        Ok(on(board))
    }

    pub(super) fn memory(&self) -> Room {
        if self.ignore_limits { Room::UNLIMITED } else { Room::memory() }
    }

    /// Refuses a solve that would not fit in memory beside the `extra` bytes of its consumer.
    pub(super) fn check_memory(
        &self,
        solver: &Solver,
        extra: impl Fn(&Estimate) -> f64,
    ) -> Result<()> {
        check(self.memory(), solver, |job| job.memory() + extra(job))
    }

    /// The room for `file`, which has `reused` bytes already.
    pub(super) fn disk(&self, file: &Path, reused: u64) -> Room {
        if self.ignore_limits { Room::UNLIMITED } else { Room::disk(file, reused) }
    }
}

pub(super) fn check(room: Room, solver: &Solver, need: impl Fn(&Estimate) -> f64) -> Result<()> {
    room.check(solver.board(), |board, threads| need(&solver.on(board.clone()).estimate(threads)))
}
