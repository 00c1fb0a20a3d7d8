//! The outcome and winning moves of positions: from a table, a formula or a solve.

use super::plan::{Goal, Planner};
use super::{Answers, Evaluation, Question};
use crate::engine::Solver;
use crate::model::{Board, Result, Ruleset};
use crate::operations::Options;
use crate::stream::{Layers, Want, map_in_parallel};
use crate::study::wins::{self, Wins};
use crate::table::Table;
use crate::tuning::query::PIECE;

pub(super) fn from_table(
    table: &Table,
    mut questions: Vec<Question>,
    answers: &mut Answers,
    options: &Options,
) -> Result<()> {
    let game = table.game();
    let board = table.board();
    let mut positions = Vec::new();
    questions.retain_mut(|question| match table.pack(&question.position) {
        Ok(position) => {
            positions.push(position);
            question.position.resize(board.rows(), 0);
            true
        }
        Err(error) => {
            answers.set(question, Err(error));
            false
        }
    });
    let solver = Solver::new(game.clone(), board.clone())?;
    let wins = if wins::is_worth_probing(table, &positions) {
        positions
            .iter()
            .map(|&position| wins::by_probing(table, position))
            .collect::<Result<_>>()?
    } else {
        options.check(options.memory(), &solver, wins::memory)?;
        let last = questions.iter().map(|question| question.position[0]).max().unwrap_or(0);
        wins::by_one_pass(
            game,
            &Table::layers(table, 0..=last).watched(&options.watch),
            board,
            &positions,
        )?
    };
    set_packed(answers, &questions, &solver, wins);
    Ok(())
}

pub(super) fn by_solving(
    game: &Ruleset,
    mut questions: Vec<Question>,
    answers: &mut Answers,
    options: &Options,
) -> Result<()> {
    let mut planner = Planner { game, options, goal: Outcomes(options), answers };
    questions.retain(|question| {
        let by_formula = wins::by_formula(game, &question.position).transpose();
        let Some(found) = by_formula.filter(|_| planner.is_large(&question.position)) else {
            return true;
        };
        let evaluation = found.map(|found| Evaluation {
            closed_form: Some(found.standing),
            ..Evaluation::new(game, &question.position, found.value)
        });
        planner.answers.set(question, evaluation);
        false
    });
    planner.answer(questions)
}

struct Outcomes<'a>(&'a Options);

impl Goal for Outcomes<'_> {
    fn work(&self, solver: &Solver) -> f64 {
        solver.check_shape().map_or(f64::INFINITY, |()| solver.work())
    }

    /// Past the first row of every P-position within reach, only bites in that row can win.
    fn simplified(&self, solver: &Solver) -> Board {
        solver.board().clipped(solver.core().board().length().saturating_add(1))
    }

    fn solve(&mut self, solver: &Solver, group: &[Question], answers: &mut Answers) -> Result<()> {
        let game = solver.game();
        let board = solver.board();
        solver.check_shape()?;
        if solver.has_lists() || !board.has_packing() && game.is_chomp() {
            let lists = self.0.lists(solver)?;
            let wins = |question: &Question| wins::by_lists(&lists, &question.solved_as);
            for (question, wins) in group.iter().zip(map_in_parallel(group, PIECE, wins)?) {
                set_wins(answers, question, game, wins);
            }
            return Ok(());
        }
        let layers = self.0.fit(solver, Want::Words, wins::memory)?.watched(&self.0.watch);
        let pack = |question: &Question| board.packing().pack(&question.solved_as);
        let positions: Vec<_> = group.iter().map(pack).collect();
        set_packed(answers, group, solver, wins::by_one_pass(game, &layers, board, &positions)?);
        Ok(())
    }
}

/// Answers a question from the winning moves of what it was solved as.
fn set_wins(answers: &mut Answers, question: &Question, game: &Ruleset, wins: Vec<Vec<u64>>) {
    let wins = wins.into_iter().map(|to| question.as_asked(to)).collect();
    answers.set(question, Ok(Evaluation::new(game, &question.position, wins)));
}

/// Answers several questions, whose winning moves are packed as `solver` has them.
fn set_packed(answers: &mut Answers, questions: &[Question], solver: &Solver, wins: Vec<Wins>) {
    let packing = solver.board().packing();
    for (question, wins) in questions.iter().zip(wins) {
        let wins = wins.into_iter().map(|to| packing.unpack(to).collect()).collect();
        set_wins(answers, question, solver.game(), wins);
    }
}
