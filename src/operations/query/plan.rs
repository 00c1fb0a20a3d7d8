//! Answering without a table: by formula, or by as few solves as are worth it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Answers, Evaluation, Question};
use crate::engine::Solver;
use crate::model::{Board, Error, Result, Ruleset};
use crate::operations::Options;
use crate::stream::Layers;
use crate::study::wins;
use crate::tuning::query::MOST_WORK;

pub(super) struct Planner<'a> {
    game: &'a Ruleset,
    options: &'a Options,
    answers: &'a mut Answers,
}

impl<'a> Planner<'a> {
    pub fn new(game: &'a Ruleset, options: &'a Options, answers: &'a mut Answers) -> Self {
        Self { game, options, answers }
    }

    /// Positions with equally many rows share one solve, unless that is more work than one each.
    pub fn answer(&mut self, questions: Vec<Question>) -> Result<()> {
        let least_rows = (1..).find(|&rows| self.game.check_rows(rows).is_ok());
        let least_rows = least_rows.expect("a game that can be played");
        let mut groups = BTreeMap::<usize, Vec<Question>>::new();
        for mut question in questions {
            let position = &question.position;
            let rows = position.partition_point(|&length| length > 0).max(least_rows);
            let by_formula = wins::by_formula(self.game, position).transpose();
            match by_formula.filter(|_| self.is_large(&position[..rows])) {
                Some(found) => {
                    let evaluation = found.map(|found| Evaluation {
                        closed_form: Some(found.standing),
                        ..Evaluation::new(self.game, position, found.value)
                    });
                    self.answers.set(&question, evaluation);
                }
                None => {
                    question.solved_as.truncate(rows);
                    self.simplify(&mut question);
                    groups.entry(question.solved_as.len()).or_default().push(question);
                }
            }
        }
        for (rows, mut group) in groups {
            group.sort_unstable_by(|x, y| x.solved_as.cmp(&y.solved_as));
            self.answer_group(rows, &group)?;
        }
        Ok(())
    }

    /// Transposes a bar where that is less work. Also cuts down a first row that is longer than
    /// that of any P-position within reach, since only bites in it can then win.
    fn simplify(&self, question: &mut Question) {
        let position = &mut question.solved_as;
        let is_plain = position.len() <= 4 && position[0] < 1 << 12;
        let Some(solver) = (!is_plain).then(|| self.solver(position).ok()).flatten() else {
            return;
        };
        let other = solver.transposed();
        question.is_transposed = other.is_some();
        let solver = other.unwrap_or(solver);
        if self.game.is_chomp() {
            *position = solver.board().clipped(solver.core().board().length() + 1).bounds().into();
        }
    }

    /// Takes ever smaller halves, in order of size, until each is worth solving at once.
    fn answer_group(&mut self, rows: usize, group: &[Question]) -> Result<()> {
        let mut bounds = vec![0; rows];
        for question in group {
            for (bound, &length) in bounds.iter_mut().zip(&question.solved_as) {
                *bound = length.max(*bound);
            }
        }
        if group.len() == 1 || self.is_worth_sharing(&bounds, group) {
            match self.solve(&bounds, group) {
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
        self.answer_group(rows, smaller)?;
        self.answer_group(rows, larger)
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

    fn is_large(&self, rows: &[u64]) -> bool {
        let is_unpacked = !self.solver(rows).is_ok_and(|solver| solver.board().has_packing());
        is_unpacked || self.work(rows) > MOST_WORK
    }

    fn work(&self, bounds: &[u64]) -> f64 {
        let solver = self.solver(bounds).ok().filter(|solver| solver.check_shape().is_ok());
        solver.map_or(f64::INFINITY, |solver| solver.work())
    }

    fn solve(&mut self, bounds: &[u64], group: &[Question]) -> Result<()> {
        let solver = self.solver(bounds)?;
        solver.check_shape()?;
        if solver.has_lists() || !solver.board().has_packing() && self.game.is_chomp() {
            let lists = self.options.lists(&solver)?;
            let wins = group.par_iter().map(|question| wins::by_lists(&lists, &question.solved_as));
            for (question, wins) in group.iter().zip(wins.collect::<Vec<_>>()) {
                self.answers.set_wins(question, self.game, wins);
            }
            return Ok(());
        }
        self.options.check_memory(&solver, wins::memory)?;
        let board = solver.board();
        let pack = |question: &Question| board.packing().pack(&question.solved_as);
        let positions: Vec<_> = group.iter().map(pack).collect();
        let layers = solver.clone().watched(&self.options.watch);
        self.answers.set_all(
            group,
            &solver,
            wins::by_one_pass(self.game, &layers, board, &positions)?,
        );
        Ok(())
    }
}

pub(super) fn too_large(mut error: Error) -> Error {
    let why = "too large to solve, and no closed form that stands covers it";
    match &mut error {
        Error::NoRoom { job, .. } => {
            *job = format!("{why}: {job}");
            error
        }
        _ => Error::TooLarge(format!("{why}: {error}")),
    }
}
