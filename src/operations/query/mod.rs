//! Who wins a position, and how.

mod evaluation;
mod list;
mod plan;

pub use evaluation::{Evaluation, Move};
pub use list::{Reply, query_list};

use super::Options;
use crate::engine::Solver;
use crate::model::{Position, Result, Ruleset, printable, to_position, transposed};
use crate::stream::Layers;
use crate::study::wins;
use crate::table::Table;

/// How to answer. Start from [`Query::default`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Query<'a> {
    /// A table to answer from. Without one, what is needed is solved; or, where that would take
    /// more than about a second, a closed form is used if one that stands covers the position.
    pub table: Option<&'a Table>,
}

impl Query<'_> {
    /// The game that positions are taken to be of.
    ///
    /// # Errors
    /// If the options do not suit the table, or name an engine that does not suit the game.
    pub fn game(&self, options: &Options) -> Result<Ruleset> {
        if let Some(table) = self.table {
            options.expect_game(table.game(), &printable(table.path()))?;
            return Ok(table.game().clone());
        }
        let game = options.game();
        options.engine.map_or(Ok(()), |engine| engine.expect_game(&game))?;
        Ok(game)
    }
}

/// Evaluates each position, with every winning move. Missing rows are zero, and the piles of games
/// other than Chomp may come in any order. Many positions at once cost little more than one.
///
/// # Errors
/// A position that is none, is not in the table or is too large has an error of its own, and the
/// rest are answered. The whole call fails if the options or the table are at fault.
pub fn query(
    positions: &[impl AsRef<[u64]>],
    how: &Query<'_>,
    options: &Options,
) -> Result<Vec<Result<Evaluation>>> {
    let game = how.game(options)?;
    let mut answers = Answers::default();
    answers.0.resize_with(positions.len(), || None);
    let mut questions = Vec::new();
    for (index, rows) in positions.iter().enumerate() {
        match to_position(rows.as_ref().to_vec(), &game) {
            Ok(position) => questions.push(Question {
                index,
                solved_as: position.clone(),
                position,
                is_transposed: false,
            }),
            Err(error) => answers.0[index] = Some(Err(error)),
        }
    }
    match how.table {
        Some(table) => from_table(table, questions, &mut answers, options)?,
        None => plan::Planner::new(&game, options, &mut answers).answer(questions)?,
    }
    Ok(answers.0.into_iter().map(|answer| answer.expect("an answer to each question")).collect())
}

struct Question {
    /// Among all that were asked together.
    index: usize,
    position: Vec<u64>,
    /// A position with the same winning moves, once those are transposed back if need be.
    solved_as: Vec<u64>,
    is_transposed: bool,
}

#[derive(Default)]
struct Answers(Vec<Option<Result<Evaluation>>>);

impl Answers {
    fn set(&mut self, question: &Question, answer: Result<Evaluation>) {
        self.0[question.index] = Some(answer);
    }

    /// Answers a question from the winning moves of what it was solved as.
    fn set_wins(&mut self, question: &Question, game: &Ruleset, mut wins: Vec<Vec<u64>>) {
        if question.is_transposed {
            wins.iter_mut().for_each(|to| *to = transposed(to));
        }
        self.set(question, Ok(Evaluation::new(game, &question.position, wins)));
    }

    /// The same for several, whose moves are packed as `solver` has them.
    fn set_all(&mut self, questions: &[Question], solver: &Solver, wins: Vec<wins::Wins>) {
        let packing = solver.board().packing();
        for (question, wins) in questions.iter().zip(wins) {
            let wins = wins.into_iter().map(|to| packing.unpack(to).collect()).collect();
            self.set_wins(question, solver.game(), wins);
        }
    }
}

fn from_table(
    table: &Table,
    mut questions: Vec<Question>,
    answers: &mut Answers,
    options: &Options,
) -> Result<()> {
    let (game, board) = (table.game(), table.board());
    let mut positions: Vec<Position> = Vec::new();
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
        super::options::check(options.memory(), &solver, wins::memory)?;
        let last = questions.iter().map(|question| question.position[0]).max().unwrap_or(0);
        wins::by_one_pass(game, &table.layers(0..=last).watched(&options.watch), board, &positions)?
    };
    answers.set_all(&questions, &solver, wins);
    Ok(())
}
