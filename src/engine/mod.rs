//! The engines, which know nothing of files or terminals, and the choice between them.

mod estimate;
mod retrograde;
mod sieve;

use std::fmt;

pub(crate) use estimate::Estimate;
pub use retrograde::Retrograde;
pub use sieve::Kernel;
use sieve::Sieve;

use crate::model::{Board, Packing, Result, Ruleset, invalid, with_rules};
use crate::stream::{FromFn, Layer, Relay, Sink, Stream};

/// A way to solve. The two share no solving code, and give the same positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// A bit sieve in lexicographic order, for Chomp alone. It stores no positions.
    Sieve(Kernel),
    /// Backward induction in order of cell count, for any game.
    Retrograde,
}

impl Engine {
    pub(crate) fn expect_game(self, game: &Ruleset) -> Result<()> {
        if self != Self::Retrograde && *game != Ruleset::Chomp {
            invalid!("this engine solves only Chomp; {game} needs the retrograde engine");
        }
        Ok(())
    }
}

/// A built-in game on a board. It solves afresh whenever its [`Layers`](crate::Layers) are
/// asked for.
#[derive(Clone)]
pub struct Solver {
    game: Ruleset,
    board: Board,
    engine: Engine,
}

impl Solver {
    /// A solver with the game's best engine: the sieve for Chomp, else the retrograde engine.
    ///
    /// # Errors
    /// If the game cannot be played with the board's number of rows.
    pub fn new(game: Ruleset, board: Board) -> Result<Self> {
        Self::with_kernel(game, board, Kernel::Auto)
    }

    pub(crate) fn with_kernel(game: Ruleset, board: Board, kernel: Kernel) -> Result<Self> {
        game.check_rows(board.rows())?;
        let engine = match game {
            Ruleset::Chomp => Engine::Sieve(kernel),
            _ => Engine::Retrograde,
        };
        Ok(Self { game, board, engine })
    }

    /// Chooses the engine.
    ///
    /// # Errors
    /// If the sieve is asked for another game than Chomp.
    pub fn with_engine(self, engine: Engine) -> Result<Self> {
        engine.expect_game(&self.game)?;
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

    /// The same job on another board with as many rows.
    pub(crate) fn on(&self, board: Board) -> Self {
        Self { board, ..self.clone() }
    }

    /// The part of the board that can hold P-positions, and without its empty rows where the game
    /// ignores them. It has the same P-positions, and may be far smaller.
    pub(crate) fn core(&self) -> Self {
        if self.game != Ruleset::Chomp {
            return self.clone();
        }
        // With the lower rows fixed, each a below that of the P-position wins by a bite in them.
        // No two win by the same bite, which would make P-positions that differ only in a.
        let lower = &self.board.bounds()[1..];
        let longest = lower.first().unwrap_or(&0) + lower.iter().sum::<u64>() + 2;
        self.on(self.board.trimmed().clipped(longest))
    }

    /// Delivers the layers from `first` on. `known` holds the earlier ones, if there are any,
    /// and they are not solved again.
    pub(crate) fn solve(
        &self,
        known: Option<&dyn Stream>,
        first: u64,
        sink: &dyn Sink,
    ) -> Result<()> {
        let core = self.core();
        let packing = self.board.packing();
        let known = known.map(|known| {
            FromFn(known.first_layer(), |sink: &dyn Sink| {
                known.stream(&repacking(sink, core.board.packing()))
            })
        });
        let known = known.as_ref().map(|known| known as &dyn Stream);
        core.run_engine(known, first, &repacking(sink, packing))?;
        for a in first.max(core.board.length() + 1)..=self.board.length() {
            sink.deliver(Layer { a, packing, positions: &[] }, 1)?;
        }
        Ok(())
    }

    fn run_engine(&self, known: Option<&dyn Stream>, first: u64, sink: &dyn Sink) -> Result<()> {
        let board = &self.board;
        match self.engine {
            Engine::Sieve(kernel) => {
                let work = |a| estimate::sieve_work(board, a);
                let before = work(first - 1);
                let report = Relay::new(sink, |layer, window| {
                    let done = (work(layer.a) - before) / (work(board.length()) - before);
                    sink.advance(done, layer.positions.len() as u64);
                    sink.deliver(layer, window)
                });
                Sieve::new(board, kernel).solve(known, first, &report)
            }
            Engine::Retrograde => with_rules!(&self.game, rules => {
                Retrograde::new(rules, board.clone()).solve(known, first, sink)
            }),
        }
    }
}

/// Passes layers on to `sink` in another packing.
fn repacking(sink: &dyn Sink, packing: Packing) -> impl Sink {
    Relay::new(sink, move |layer, window| {
        if layer.packing == packing {
            return sink.deliver(layer, window);
        }
        let positions = layer.packing.repack(layer.positions, packing);
        sink.deliver(Layer { a: layer.a, packing, positions: &positions }, window)
    })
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
        self.solve(None, self.first_layer(), sink)
    }
}
