use std::path::{Path, PathBuf};

use super::Options;
use super::progress::Progress;
use crate::error::invalid;
use crate::import::{self, Expected, Input, List};
use crate::layers::or_stopped;
use crate::output::Output;
use crate::position::Commas;
use crate::table::partial_path;
use crate::text::{grouped, parse_board, parse_number};
use crate::verify::{Audit, Fault, MOST_FAULTS};
use crate::{Board, Digest, Error, Layers, Position, Result, Ruleset, Table};

/// Prove a table, or anyone's CSV or Parquet file, right or wrong from the rules
#[derive(clap::Args)]
pub(super) struct Verify {
    /// A table, or CSV or Parquet, compressed with gzip or zstd or not; - for standard input
    file: PathBuf,
    /// The board that the file is to cover [default: as it says, else inferred]
    #[arg(long)]
    board: Option<String>,
    /// Try every move of every position: the plainest check, for small boards
    #[arg(long)]
    by_moves: bool,
}

type Faults = Vec<(Fault, Position)>;

impl Verify {
    pub fn run(self, options: &Options) -> Result<bool> {
        if !self.file.exists() && partial_path(&self.file).exists() {
            return Err(Error::Partial(partial_path(&self.file)));
        }
        // A bare number has as many rows as the game says, and the file may name the game.
        let shaped = self.board.as_ref().filter(|text| parse_number(text).is_err());
        let expected = Expected {
            name: if self.file == Path::new("-") {
                Path::new("standard input")
            } else {
                &self.file
            },
            game: options.game.as_ref(),
            rows: shaped
                .map(|text| parse_board(text, &options.game()))
                .transpose()?
                .map(|board| board.rows()),
            memory: options.memory(),
        };
        let mut out = Output::stdout();
        let (board, count, faults) = match import::open(&self.file, &expected)? {
            Input::Table(table) => {
                let faults = self.table(&table, expected.name, options)?;
                out.line(format_args!(
                    "board:  {} on {}\nbytes:  intact, digest {}",
                    table.game(),
                    table.board(),
                    table.digest()
                ))?;
                (table.board().clone(), table.positions(), faults)
            }
            Input::List(list) => {
                let (board, origin, faults) = self.list(&list, expected.name, options)?;
                list.notes.iter().for_each(|note| super::tell(format_args!("note: {note}")));
                out.line(format_args!("board:  {} on {board} ({origin})", list.game))?;
                (board, list.positions.len(), faults)
            }
        };

        out.line(match faults.len() {
            0 => format!("values: right; these are exactly the {} P-positions", grouped(count)),
            MOST_FAULTS => format!("values: wrong; the first {MOST_FAULTS} faults:"),
            _ => "values: wrong; all the faults:".into(),
        })?;
        for &(fault, position) in &faults {
            let (kind, why) = match fault {
                Fault::Missing => ("missing", "it has no move to a P-position, and is not listed"),
                Fault::Extra => ("extra", "it is listed, but has a move to a P-position"),
                Fault::Repeated => ("extra", "it is listed more than once"),
                Fault::OffTheBoard => ("extra", "it is no position of the board"),
            };
            let rows: Vec<_> = board.packing().unpack(position).collect();
            out.line(format_args!("  {kind} {}: {why}", Commas(&rows)))?;
        }
        // The verdict stands even if nobody reads it.
        match out.finish() {
            Err(_) if !faults.is_empty() => Ok(false),
            printed => printed.map(|()| faults.is_empty()),
        }
    }

    fn audit(&self, game: &Ruleset, board: &Board, options: &Options) -> Result<Audit> {
        options.memory().check(board, |board| Audit::memory(game, board, self.by_moves))?;
        Ok(Audit::new(game, board, self.by_moves))
    }

    fn table(&self, table: &Table, name: &Path, options: &Options) -> Result<Faults> {
        options.expect_game(table.game(), name.display())?;
        if !table.is_complete() {
            return Err(Error::Partial(name.into()));
        }
        if self
            .board
            .as_ref()
            .map(|text| parse_board(text, table.game()))
            .transpose()?
            .is_some_and(|board| board != *table.board())
        {
            invalid!(
                "{} is a table of the board {}; leave out --board",
                name.display(),
                table.board()
            );
        }
        let (mut audit, progress) =
            (self.audit(table.game(), table.board(), options)?, Progress::new(options, false));
        let (mut count, mut digest, mut auditing) = (0, Digest::START, true);
        let read = table.fold(
            |layer| Ok((layer.positions.to_vec(), Digest::of_layer(layer))),
            |(positions, layer)| {
                (count, digest) = (count + positions.len() as u64, digest.then(layer));
                progress.advance(count as f64 / table.positions() as f64, positions.len() as u64);
                // Wrong values do not end the check of the bytes.
                auditing = auditing && audit.feed(&positions).is_ok();
                Ok(())
            },
        );
        progress.clear();
        read.and_then(|()| table.check_totals(count, digest))?;
        if auditing {
            or_stopped(audit.finish())?;
        }
        Ok(audit.faults)
    }

    fn list(
        &self,
        list: &List,
        name: &Path,
        options: &Options,
    ) -> Result<(Board, &'static str, Faults)> {
        let check = |board: &Board| {
            let (mut audit, progress, mut count) =
                (self.audit(&list.game, board, options)?, Progress::new(options, false), 0);
            let fed = list.positions.replay(|positions| {
                count += positions.len();
                progress
                    .advance(count as f64 / list.positions.len() as f64, positions.len() as u64);
                audit.feed(positions)
            });
            let ended = or_stopped(fed.and_then(|()| audit.finish()));
            progress.clear();
            ended.map(|()| audit.faults)
        };
        let least = list.positions.least_board()?;
        if let Some(text) = &self.board {
            let board = parse_board(text, &list.game)?;
            if board.rows() != least.rows() {
                invalid!(
                    "{} has {1} rows, and the board {board} does not; write {1}x{2}",
                    name.display(),
                    least.rows(),
                    board.length()
                );
            }
            return Ok((board.clone(), "as given", check(&board)?));
        }
        if let Some(board) = &list.board {
            return Ok((board.clone(), "as the file says", check(board)?));
        }
        // A full board that lacks a few positions must not pass for a slice that has them all.
        let full = Board::rectangle(least.rows(), least.length())?;
        let beyond_least = |&(_, position): &(Fault, Position)| {
            !least.holds(&full.packing().unpack(position).collect::<Vec<_>>())
        };
        match check(&full) {
            Ok(faults) if faults.len() < MOST_FAULTS || !faults.iter().all(beyond_least) => {
                Ok((full, "inferred", faults))
            }
            Ok(_) | Err(Error::TooLarge(_)) => Ok((
                least.clone(),
                "inferred: the least slice that holds the positions; --board names another",
                check(&least)?,
            )),
            Err(error) => Err(error),
        }
    }
}
