use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::source::{Source, open_table};
use super::{Options, tell};
use crate::closed_form::Standing;
use crate::output::Output;
use crate::position::{Bite, Commas, row_names};
use crate::query::{self, Wins};
use crate::text::{Lines, parse_position, uncommented};
use crate::{Board, Error, Packing, Position, Result, Ruleset, Solver, Table};

/// Say whether positions are P or N, with every winning move
#[derive(clap::Args)]
pub(super) struct Query {
    /// Such as 10,7,5,2 or 4x9 [default: a line each on standard input]
    #[arg(value_name = "POSITION")]
    positions: Vec<String>,
    /// Answer from this table, and solve nothing
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

/// The most lines answered together, and the pause in the input after which fewer are.
const BATCH: usize = 1 << 19;
const PAUSE: Duration = Duration::from_millis(50);

/// The work, as [`Solver::work`] counts it, above which a closed form is preferred: about a second.
const MOST_WORK: f64 = 1e8;

/// A position with its line or argument number, and in time its answer.
struct Question {
    number: u64,
    position: Vec<u64>,
    answer: Result<Answer, String>,
}

#[derive(Default)]
struct Answer {
    wins: Vec<Vec<u64>>,
    formula: Option<Standing>,
}

impl Question {
    fn new(number: u64, position: Result<Vec<u64>, impl ToString>) -> Self {
        match position {
            Ok(position) => Self { number, position, answer: Ok(Answer::default()) },
            Err(error) => Self { number, position: Vec::new(), answer: Err(error.to_string()) },
        }
    }

    fn settle(&mut self, packing: Packing, wins: &Wins) {
        let unpack = |&to| {
            packing.unpack(to).chain(std::iter::repeat(0)).take(self.position.len()).collect()
        };
        self.answer = Ok(Answer { wins: wins.iter().map(unpack).collect(), formula: None });
    }
}

impl Query {
    pub fn run(self, options: &Options) -> Result<bool> {
        let table =
            self.table.as_ref().map(|path| open_table(path, options, |path| Table::open(path)));
        let source = table.transpose()?.map(Source::Table);
        let game = source.as_ref().map_or(options.game(), |source| source.game().clone());
        let (mut out, mut all_well) = (Output::stdout(), true);
        let place = if self.positions.is_empty() { "line" } else { "argument" };

        let mut answer = |mut batch: Vec<Question>| {
            let open = batch.iter_mut().filter(|question| question.answer.is_ok()).collect();
            match &source {
                Some(source @ Source::Table(table)) => from_table(source, table, open, options)?,
                _ => by_solving(open, options)?,
            }
            let lines: Vec<_> = batch
                .par_iter()
                .map(|Question { position, answer, .. }| {
                    answer.as_ref().map(|answer| self.line(&game, position, answer))
                })
                .collect();
            for (question, line) in batch.iter().zip(lines) {
                match line {
                    Ok(line) => out.line(line)?,
                    Err(error) => {
                        out.flush()?;
                        tell(format_args!("error: {place} {}: {error}", question.number));
                        all_well = false;
                    }
                }
            }
            out.flush()
        };

        if self.positions.is_empty() {
            each_batch_of_stdin(game.clone(), answer)?;
        } else {
            let questions = (1..)
                .zip(&self.positions)
                .map(|(number, text)| Question::new(number, parse_position(text, &game)));
            answer(questions.collect())?;
        }
        Ok(all_well)
    }

    fn line(&self, game: &Ruleset, position: &[u64], answer: &Answer) -> String {
        #[derive(Serialize)]
        struct Line<'a> {
            position: &'a [u64],
            outcome: char,
            winning_moves: Vec<Move<'a>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            closed_form: Option<String>,
        }
        #[derive(Serialize)]
        struct Move<'a> {
            #[serde(flatten)]
            bite: Option<Bite>,
            to: &'a [u64],
        }

        let outcome = if answer.wins.is_empty() { 'P' } else { 'N' };
        let moves = answer.wins.iter().map(|to| Move {
            bite: Bite::between(position, to).filter(|_| *game == Ruleset::Chomp),
            to,
        });
        if self.json {
            let closed_form = answer.formula.map(|standing| standing.to_string());
            let line = Line { position, outcome, winning_moves: moves.collect(), closed_form };
            return serde_json::to_string(&line).expect("numbers and text");
        }
        let mut line = format!("{} {outcome}", Commas(position));
        for (index, Move { bite, to }) in moves.enumerate() {
            let bite =
                bite.map_or("move".into(), |bite| format!("bite ({},{})", bite.row, bite.column));
            line += &format!("{} {bite} to {}", if index == 0 { "" } else { ";" }, Commas(to));
        }
        line + match answer.formula {
            Some(Standing::Theorem) => " [closed form: theorem]",
            Some(_) => " [closed form: only checked on a range]",
            None => "",
        }
    }
}

/// Reads ahead on another thread, so that a file is answered in large batches and a person or a
/// program that waits for each answer gets it.
fn each_batch_of_stdin(
    game: Ruleset,
    mut answer: impl FnMut(Vec<Question>) -> Result<()>,
) -> Result<()> {
    let (sender, receiver) = sync_channel(1 << 16);
    let failed = Error::io("read", Path::new("standard input"));
    let reader = std::thread::Builder::new().spawn(move || {
        let (mut lines, mut is_first) = (Lines::new(io::stdin()), true);
        while let Some(line) = lines.next()? {
            let position = match line.map(|line| String::from_utf8_lossy(uncommented(line))) {
                Ok(text)
                    if text.chars().all(|mark| mark.is_whitespace() || ",;".contains(mark)) =>
                {
                    continue;
                }
                Ok(text) if std::mem::take(&mut is_first) && is_header(&text) => continue,
                Ok(text) => parse_position(&text, &game).map_err(|error| error.to_string()),
                Err(too_long) => Err(too_long.to_string()),
            };
            if sender.send(Question::new(lines.number, position)).is_err() {
                break;
            }
        }
        Ok(())
    });
    let reader = reader.map_err(&failed)?;
    while let Ok(first) = receiver.recv() {
        let waiting = std::iter::from_fn(|| {
            receiver.try_recv().or_else(|_| receiver.recv_timeout(PAUSE)).ok()
        });
        answer([first].into_iter().chain(waiting).take(BATCH).collect())?;
    }
    reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(failed)
}

/// Whether a line is the header that `export` writes.
fn is_header(text: &str) -> bool {
    let names: Vec<_> =
        text.split(|mark: char| !mark.is_alphanumeric()).filter(|name| !name.is_empty()).collect();
    (2..=crate::position::MAX_ROWS).contains(&names.len())
        && names.join(",").eq_ignore_ascii_case(&row_names(0..names.len()))
}

fn from_table(
    source: &Source,
    table: &Table,
    mut questions: Vec<&mut Question>,
    options: &Options,
) -> Result<()> {
    let (packing, mut positions) = (table.board().packing(), Vec::new());
    questions.retain_mut(|question| {
        match table.pack(&question.position) {
            Ok(position) => positions.push(position),
            Err(error) => question.answer = Err(error.to_string()),
        }
        question.position.resize(packing.rows(), 0);
        question.answer.is_ok()
    });
    let wins = if query::is_worth_probing(table, &positions) {
        positions
            .iter()
            .map(|&position| query::by_probing(table, position))
            .collect::<Result<_>>()?
    } else {
        in_one_pass(source, &positions, options)?
    };
    questions.iter_mut().zip(&wins).for_each(|(question, wins)| question.settle(packing, wins));
    Ok(())
}

fn in_one_pass(source: &Source, positions: &[Position], options: &Options) -> Result<Vec<Wins>> {
    let packing = source.board().packing();
    let last = positions.iter().max().map_or(0, |&position| packing.row(position, 0));
    let layers = source.layers(options, false, query::memory)?.only(0..=last);
    query::by_one_pass(source.game(), &layers, packing, positions)
}

/// Positions with equally many rows share one solve, unless that is more work than one each.
fn by_solving(questions: Vec<&mut Question>, options: &Options) -> Result<()> {
    let game = options.game();
    let least_rows =
        (1..).find(|&rows| game.check_rows(rows).is_ok()).expect("a game that can be played");
    let solver_for = |bounds: &[u64]| {
        let mut bounds = bounds.to_vec();
        bounds[0] = bounds[0].max(1);
        options.solver(Board::new(&bounds)?)
    };

    let mut groups = BTreeMap::<usize, Vec<&mut Question>>::new();
    for question in questions {
        let rows =
            question.position.iter().take_while(|&&length| length > 0).count().max(least_rows);
        let position = &question.position;
        let is_large =
            || !solver_for(&position[..rows]).is_ok_and(|solver| solver.work() <= MOST_WORK);
        match query::by_formula(&game, position).transpose().filter(|_| is_large()) {
            Some(Ok(found)) => {
                question.answer = Ok(Answer { wins: found.value, formula: Some(found.standing) })
            }
            Some(Err(error)) => question.answer = Err(error.to_string()),
            None => groups.entry(rows).or_default().push(question),
        }
    }

    let solve = |solver: Solver, group: &mut [&mut Question]| {
        let packing = solver.board().packing();
        let positions: Vec<_> = group
            .iter()
            .map(|question| packing.pack(&question.position[..packing.rows()]))
            .collect();
        let wins = in_one_pass(&Source::Board(solver), &positions, options)?;
        group.iter_mut().zip(&wins).for_each(|(question, wins)| question.settle(packing, wins));
        Result::<()>::Ok(())
    };
    for (rows, mut group) in groups {
        // Ever smaller halves, in order of size, until each is worth solving at once.
        group.sort_unstable_by(|x, y| x.position.cmp(&y.position));
        let mut parts = vec![&mut group[..]];
        while let Some(part) = parts.pop() {
            let longest = |row: usize| {
                part.iter().fold(0, |longest, question| u64::max(question.position[row], longest))
            };
            let shared = solver_for(&(0..rows).map(longest).collect::<Vec<_>>());
            let is_worth_it = |shared: &Solver| {
                let mut spare = shared.work() - MOST_WORK / 100.0;
                part.iter().rev().any(|question| {
                    spare -=
                        solver_for(&question.position[..rows]).map_or(0.0, |alone| alone.work());
                    spare <= 0.0
                })
            };
            let solved = match shared {
                Ok(shared) if part.len() > 1 && !is_worth_it(&shared) => None,
                shared => Some(shared.and_then(|shared| solve(shared, part))),
            };
            match solved {
                Some(Ok(())) => (),
                Some(Err(error)) if part.len() == 1 => {
                    part[0].answer = Err(format!(
                        "too large to solve, and no closed form that stands covers it: {error}"
                    ))
                }
                _ => parts.extend(<[_; 2]>::from(part.split_at_mut(part.len() / 2))),
            }
        }
    }
    Ok(())
}
