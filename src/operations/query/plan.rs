//! Answering without a table, by as few solves as are worth it.

use super::{Answers, Question};
use crate::engine::Solver;
use crate::model::{Board, Error, Result, Ruleset};
use crate::operations::Options;
use crate::tuning::query::MOST_WORK;

/// Something that is to be learned of each question by solving a board that holds it.
pub(super) trait Goal {
    /// The work of a solve, as [`Solver::work`] counts it; infinite if the board cannot be solved.
    fn work(&self, solver: &Solver) -> f64;

    /// A position with the same answer that is no more work, given a solver on the position itself.
    fn simplified(&self, solver: &Solver) -> Board {
        solver.board().clone()
    }

    fn solve(&mut self, solver: &Solver, group: &[Question], answers: &mut Answers) -> Result<()>;
}

pub(super) struct Planner<'a, G> {
    pub game: &'a Ruleset,
    pub options: &'a Options,
    pub goal: G,
    pub answers: &'a mut Answers,
}

impl<G: Goal> Planner<'_, G> {
    /// Whether a formula is to be preferred to solving a position.
    pub fn is_large(&self, position: &[u64]) -> bool {
        let rows = self.filled(position);
        !self.solver(rows).is_ok_and(|solver| solver.board().has_packing())
            || self.work(rows) > MOST_WORK
    }

    /// Positions with equally many rows share one solve, unless that is more work than one each.
    pub fn answer(&mut self, mut questions: Vec<Question>) -> Result<()> {
        for question in &mut questions {
            question.solved_as = self.filled(&question.position).into();
            let is_plain = question.solved_as.len() <= 4 && question.solved_as[0] < 1 << 12;
            if !is_plain && self.game.is_chomp() {
                let solver = self.solver(&question.solved_as)?;
                let other = solver.transposed();
                question.is_transposed = other.is_some();
                question.solved_as = self.goal.simplified(&other.unwrap_or(solver)).bounds().into();
            }
        }
        let rows = |question: &Question| question.solved_as.len();
        questions.sort_unstable_by(|x, y| (rows(x), &x.solved_as).cmp(&(rows(y), &y.solved_as)));
        questions.chunk_by(|x, y| rows(x) == rows(y)).try_for_each(|group| self.answer_group(group))
    }

    /// A position without the empty rows that the game can do without.
    fn filled<'p>(&self, position: &'p [u64]) -> &'p [u64] {
        let filled = position.partition_point(|&length| length > 0).max(1);
        let rows = (filled..position.len()).find(|&rows| self.game.check_rows(rows).is_ok());
        &position[..rows.unwrap_or(position.len())]
    }

    /// Takes ever smaller halves, in order of size, until each is worth solving at once.
    fn answer_group(&mut self, group: &[Question]) -> Result<()> {
        let mut bounds = group[0].solved_as.clone();
        for question in group {
            for (bound, &length) in bounds.iter_mut().zip(&question.solved_as) {
                *bound = length.max(*bound);
            }
        }
        if group.len() == 1 || self.is_worth_sharing(&bounds, group) {
            let solver = self.solver(&bounds)?;
            match self.goal.solve(&solver, group, self.answers) {
                Err(error @ (Error::Invalid(_) | Error::TooLarge(_) | Error::NoRoom { .. })) => {
                    if let [question] = group {
                        self.answers.set(question, Err(too_large(error)));
                        return Ok(());
                    }
                }
                done => return done,
            }
        }
        let (smaller, larger) = group.split_at(group.len() / 2);
        self.answer_group(smaller)?;
        self.answer_group(larger)
    }

    fn is_worth_sharing(&self, bounds: &[u64], group: &[Question]) -> bool {
        let mut spare = self.work(bounds) - MOST_WORK / 100.0;
        spare.is_finite()
            && group.iter().rev().any(|question| {
                spare -= self.work(&question.solved_as);
                spare <= 0.0
            })
    }

    fn solver(&self, bounds: &[u64]) -> Result<Solver> {
        let mut bounds = bounds.to_vec();
        bounds[0] = bounds[0].max(1);
        self.options.solver(self.game, Board::of_any_shape(&bounds)?)
    }

    fn work(&self, bounds: &[u64]) -> f64 {
        self.solver(bounds).map_or(f64::INFINITY, |solver| self.goal.work(&solver))
    }
}

fn too_large(mut error: Error) -> Error {
    let why = "too large to solve, and no closed form that stands covers it";
    match &mut error {
        Error::NoRoom { job, .. } => {
            *job = format!("{why}: {job}");
            error
        }
        _ => Error::TooLarge(format!("{why}: {error}")),
    }
}
