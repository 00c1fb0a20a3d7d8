//! The solver as a player, which solves once and then only looks moves up.

use super::{Move, Options, moves};
use crate::engine::values::{Keep, Measure};
use crate::model::{Board, Game, Result, Ruleset, tuples};
use crate::operations::Source;
use crate::operations::query::most_bytes;
use crate::stream::Solved;
use crate::tuning::query::PLAY_WORK;

/// Whether a position is P, and how long a game from it lasts.
type Judge = dyn Fn(&[u64]) -> (bool, u64);

pub(super) struct Player<'a> {
    game: &'a Ruleset,
    judge: Box<Judge>,
}

impl<'a> Player<'a> {
    /// It goes by remoteness. Where that would take long to solve, it goes by the cells that are left.
    pub fn new(game: &'a Ruleset, start: &[u64], options: &Options) -> Result<Self> {
        options.memory().check_job("listing the moves", most_bytes(game, start) / 4.0)?;
        moves(game, start)?;
        let board = Board::of_any_shape(&[&[start[0].max(1)], &start[1..]].concat())?;
        let solver = options.solver(game, board.clone())?;
        let cells = |rows: &[u64]| rows.iter().sum();
        // The engines' own figure is for rows of a few thousand cells at most.
        let all_moves = tuples(board.bounds()) * start.iter().map(|&row| row as f64).sum::<f64>();
        let work = solver.valuer(Measure::Remoteness, Keep::All).work().max(all_moves / 10.0);
        let judge: Box<Judge> = if work <= PLAY_WORK {
            let valuer = options.valuer(game, &board, Measure::Remoteness, Keep::All, 0.0)?;
            let (values, is_misere) = (valuer.solve(options.watch.begin())?, game.is_misere());
            Box::new(move |rows| {
                ((values.get(rows) % 2 == 1) == is_misere, values.get(rows).into())
            })
        } else if solver.has_lists() || !board.has_packing() && game.is_chomp() {
            solver.check_shape()?;
            let lists = options.lists(&solver)?;
            Box::new(move |rows| (lists.contains(rows), cells(rows)))
        } else {
            let source = Source::new(game.clone(), board.clone());
            let layers = source
                .layers(options, |job| Solved::memory(job.positions, job.board().length()))?;
            let solved = Solved::gather(&layers, &board)?;
            Box::new(move |rows| (solved.contains(rows), cells(rows)))
        };
        Ok(Self { game, judge })
    }

    pub fn is_lost(&self, position: &[u64]) -> bool {
        (self.judge)(position).0
    }

    /// The quickest win, or else the slowest loss; or nothing if the game is over.
    pub fn best_move(&self, from: &[u64]) -> Result<Option<Move>> {
        let cost = |candidate: &Move| match (self.judge)(&candidate.to) {
            (true, length) => (false, length),
            (false, length) => (true, u64::MAX - length),
        };
        Ok(moves(self.game, from)?.into_iter().min_by_key(cost))
    }
}
