//! The engines, which know nothing of files or terminals, and the choice between them.

mod estimate;
mod retrograde;
mod sieve;

use std::fmt;
use std::sync::Arc;

pub use retrograde::Retrograde;
pub use sieve::Kernel;
use sieve::Sieve;

use crate::error::invalid;
use crate::game::with_rules;
use crate::layers::{Layer, Sink, Stream, Watched};
use crate::{Board, Result, Ruleset};

/// A way to solve. The two share no solving code, and give the same positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// A bit sieve in lexicographic order, for Chomp alone. It stores no positions.
    Sieve(Kernel),
    /// Backward induction in order of cell count, for any game.
    Retrograde,
}

/// A built-in game on a board. It solves afresh whenever its [`Layers`](crate::Layers) are
/// asked for.
#[derive(Clone)]
pub struct Solver {
    game: Ruleset,
    board: Board,
    engine: Engine,
    progress: Arc<dyn Fn(f64, u64) + Send + Sync>,
}

impl Solver {
    /// A solver with the game's best engine: the sieve for Chomp, else the retrograde engine.
    ///
    /// # Errors
    /// If the game cannot be played with the board's number of rows.
    pub fn new(game: Ruleset, board: Board) -> Result<Self> {
        game.check_rows(board.rows())?;
        let engine = match game {
            Ruleset::Chomp => Engine::Sieve(Kernel::Auto),
            _ => Engine::Retrograde,
        };
        Ok(Self { game, board, engine, progress: Arc::new(|_, _| ()) })
    }

    /// Chooses the engine.
    ///
    /// # Errors
    /// If the sieve is asked for another game than Chomp.
    pub fn with_engine(self, engine: Engine) -> Result<Self> {
        if engine != Engine::Retrograde && self.game != Ruleset::Chomp {
            invalid!("the sieve solves only Chomp; use --engine retrograde for {}", self.game);
        }
        Ok(Self { engine, ..self })
    }

    /// The game.
    pub fn game(&self) -> &Ruleset {
        &self.game
    }

    /// The board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Has `progress` told, now and then and from any thread, the share of the work done and
    /// the number of P-positions found since.
    pub(crate) fn with_progress(self, progress: impl Fn(f64, u64) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(progress), ..self }
    }

    /// The same job on another board with as many rows.
    pub(crate) fn on(&self, board: Board) -> Self {
        Self { board, ..self.clone() }
    }

    /// The layers from `first` on, given all the earlier ones, which are not solved again.
    pub(crate) fn after<'a>(&'a self, known: &'a dyn Stream, first: u64) -> impl Stream + 'a {
        Solving { solver: self, known: Some(known), first }
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Solver({} on {}, {:?})", self.game, self.board, self.engine)
    }
}

impl Stream for Solver {
    fn first_layer(&self) -> u64 {
        self.game.first_layer()
    }

    fn stream(&self, sink: &dyn Sink) -> Result<()> {
        Solving { solver: self, known: None, first: self.first_layer() }.stream(sink)
    }
}

struct Solving<'a> {
    solver: &'a Solver,
    known: Option<&'a dyn Stream>,
    first: u64,
}

impl Stream for Solving<'_> {
    fn first_layer(&self) -> u64 {
        self.first
    }

    fn stream(&self, sink: &dyn Sink) -> Result<()> {
        let Solver { game, board, engine, progress } = self.solver;
        match *engine {
            Engine::Sieve(kernel) => {
                let work = |a| estimate::sieve_work(board, a);
                let (before, all) = (work(self.first - 1), work(board.length()));
                let report = |layer: Layer<'_>| {
                    progress(
                        (work(layer.a) - before) / (all - before),
                        layer.positions.len() as u64,
                    )
                };
                Sieve::new(board, kernel).solve(self.known, self.first, &Watched(sink, report))
            }
            Engine::Retrograde => with_rules!(game, rules => {
                Retrograde::new(rules, board.clone()).solve(self.known, self.first, &**progress, sink)
            }),
        }
    }
}
