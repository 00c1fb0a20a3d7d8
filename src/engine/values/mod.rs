//! Grundy values and remoteness: the engines, and the choice between them.
//!
//! Both are functions of the values of a position's moves, and of their order not at all. So
//! Chomp's engines are those for its P-positions, with a *summary* of the values that each row's
//! bites reach in place of a bit.

mod by_moves;
mod by_prefixes;
mod sieve;
mod summary;

pub(crate) use by_moves::ByMoves;
use by_prefixes::ByPrefixes;
use summary::{Best, Set};

use super::{Engine, Kernel, Solver, schedule};
use crate::model::{Board, Error, Game, MAX_ROWS, Result, Ruleset, grouped, tuples, with_rules};
use crate::stream::{Monitor, Solved};

/// What is to be measured of each position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The least number that is the value of no move. Under misere play, 1 if there is no move.
    Grundy,
    /// The moves left when the winner hurries and the loser delays.
    Remoteness,
}

/// The values of some positions.
pub(crate) trait Values: Send + Sync {
    /// The value of one of these positions, given with all its rows.
    fn get(&self, rows: &[u64]) -> u32;
}

/// 0 for a P-position, as with Grundy values, and 1 for any other.
impl Values for Solved {
    fn get(&self, rows: &[u64]) -> u32 {
        u32::from(!self.contains(rows))
    }
}

/// Takes the a of a layer, and values that include those wanted of it.
pub(crate) type TakeLayer<'a> = dyn FnMut(u64, &dyn Values) -> Result<()> + Send + 'a;

/// Whether the positions that start with some a and b are wanted. None means all.
pub(crate) type Wanted<'a> = Option<&'a (dyn Fn(u64, u64) -> bool + Sync)>;

/// Which values a caller needs at once.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    /// A few values of each layer.
    Some,
    Layer,
    /// Every value of the board, for [`Valuer::solve`].
    All,
}

/// One measure of a built-in game on a board of any shape.
pub(crate) struct Valuer {
    game: Ruleset,
    board: Board,
    measure: Measure,
    keep: Keep,
    method: Method,
}

#[derive(Clone, Copy)]
enum Method {
    Sieve(Kernel),
    Prefixes(Kernel),
    Moves,
}

fn cells(board: &Board) -> u64 {
    board.bounds().iter().fold(0, |cells, &bound| bound.saturating_add(cells))
}

impl Solver {
    pub(crate) fn valuer(&self, measure: Measure, keep: Keep) -> Valuer {
        let kernel = match self.chosen {
            Some(Engine::Sieve(kernel) | Engine::Prefixes(kernel)) => kernel,
            _ => self.kernel,
        };
        // A value is less than the number of cells, which so decides whether its field is enough.
        let cells = cells(&self.board);
        let suits_sieve = self.board.trimmed().rows() <= 4
            && keep != Keep::All
            && !matches!(self.chosen, Some(Engine::Prefixes(_)));
        let method = match measure {
            _ if !self.game.is_chomp() || self.chosen == Some(Engine::Retrograde) => Method::Moves,
            Measure::Grundy if suits_sieve && cells <= u16::MAX.into() => Method::Sieve(kernel),
            Measure::Grundy if cells < 64 * 64 => Method::Prefixes(kernel),
            Measure::Remoteness if cells < Best::LIMIT.into() => Method::Prefixes(kernel),
            _ => Method::Moves,
        };
        Valuer { game: self.game.clone(), board: self.board.clone(), measure, keep, method }
    }
}

/// Calls a function of `ByPrefixes` with the narrowest summary that will do.
macro_rules! with_summary {
    ($valuer:expr, $function:ident($($argument:expr),*)) => {
        match ($valuer.measure, cells(&$valuer.board) / 64) {
            (Measure::Remoteness, _) => ByPrefixes::$function::<Best>($($argument),*),
            (_, ..3) => ByPrefixes::$function::<Set<3>>($($argument),*),
            (_, ..5) => ByPrefixes::$function::<Set<5>>($($argument),*),
            (_, ..16) => ByPrefixes::$function::<Set<16>>($($argument),*),
            _ => ByPrefixes::$function::<Set<64>>($($argument),*),
        }
    };
}

impl Valuer {
    /// Refuses a board that its engine cannot take, whatever the memory.
    pub fn check_shape(&self) -> Result<()> {
        let most = if let Method::Moves = self.method { MAX_ROWS } else { schedule::MOST_ROWS };
        let rows = self.board.rows();
        if rows > most {
            let cells = grouped(cells(&self.board));
            return Err(Error::TooLarge(format!(
                "values of {rows} rows and {cells} cells are past the limit of {most} rows"
            )));
        }
        Ok(())
    }

    /// An estimate of the peak memory in bytes.
    pub fn memory(&self, threads: usize) -> f64 {
        match self.method {
            Method::Sieve(_) => sieve::memory(&self.board, threads, self.keep == Keep::Layer),
            Method::Prefixes(_) => with_summary!(self, memory(&self.board, threads)),
            Method::Moves => ByMoves::memory(&self.board),
        }
    }

    /// The work, as [`Solver::work`] counts it.
    pub fn work(&self) -> f64 {
        let cells = cells(&self.board) as f64;
        let for_each = match self.method {
            Method::Sieve(_) => 1.0 + cells / 1000.0,
            Method::Prefixes(_) => 2.0 + cells / 30.0,
            Method::Moves => cells.min(1000.0),
        };
        for_each * tuples(self.board.bounds())
    }

    /// All the values at once, from a valuer that was made for that.
    pub fn solve(&self, monitor: &dyn Monitor) -> Result<Box<dyn Values>> {
        let Self { game, board, measure, method, .. } = self;
        let is_misere = game.is_misere();
        Ok(match *method {
            Method::Sieve(kernel) | Method::Prefixes(kernel) => {
                Box::new(with_summary!(self, solve(board, kernel, is_misere, monitor))?)
            }
            Method::Moves => Box::new(with_rules!(game, rules => {
                ByMoves::solve(&rules, is_misere, board, *measure, monitor)
            })?),
        })
    }

    /// Gives `take` the layers in order.
    pub fn each_layer(
        &self,
        wanted: Wanted<'_>,
        monitor: &dyn Monitor,
        take: &mut TakeLayer<'_>,
    ) -> Result<()> {
        if let Method::Sieve(kernel) = self.method {
            return sieve::run(&self.board, kernel, self.game.is_misere(), wanted, monitor, take);
        }
        let values = self.solve(monitor)?;
        (self.game.first_layer()..=self.board.length()).try_for_each(|a| take(a, &*values))
    }
}
