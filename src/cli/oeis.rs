use super::Options;
use super::source::Source;
use crate::error::invalid;
use crate::oeis::{SEQUENCES, Sequence};
use crate::output::Output;
use crate::text::{grouped, parse_board, parse_number};
use crate::{Board, Error, Packing, Result, Ruleset, Solver};

/// Regenerate an OEIS sequence as a b-file, or list those known
#[derive(clap::Args)]
pub(super) struct Oeis {
    /// Such as A395126
    id: Option<String>,
    /// Print this many terms [default: 100]
    #[arg(long, value_name = "T", value_parser = parse_number, requires = "id")]
    terms: Option<u64>,
    /// Print every term that this board settles; a bare number has the sequence's own rows
    #[arg(long, conflicts_with = "terms", requires = "id")]
    board: Option<String>,
}

impl Oeis {
    pub fn run(self, options: &Options) -> Result<()> {
        let mut out = Output::stdout();
        let Some(id) = &self.id else {
            for Sequence { id, rows, offset, meaning, .. } in &SEQUENCES {
                out.line(format_args!("{id}  {rows} rows, offset {offset}: {meaning}"))?;
            }
            return out.finish();
        };
        let sequence = Sequence::find(id)?;
        options.expect_game(&Ruleset::Chomp, sequence.id)?;
        let mut write = |board, skip, limit| {
            let source = Source::Board(options.solver(board)?);
            let layers =
                source.layers(options, true, |solver: &Solver| solver.layers_in_flight(16.0))?;
            sequence.write(&layers, skip, limit, &mut out)
        };

        if let Some(text) = &self.board {
            let board = match parse_number(text) {
                Ok(length) => Board::rectangle(sequence.rows, length)?,
                Err(_) => parse_board(text, &Ruleset::Chomp)?,
            };
            if board.rows() != sequence.rows || !board.is_full() {
                invalid!(
                    "{} needs a full board of {1} rows, such as {1}x{2}",
                    sequence.id,
                    sequence.rows,
                    board.length()
                );
            }
            write(board, 0, u64::MAX)?;
        } else {
            let (terms, longest) =
                (self.terms.unwrap_or(100), Packing::new(sequence.rows).longest());
            if terms == 0 {
                invalid!("--terms is zero; ask for at least 1");
            }
            // The first length nearly always suffices; a larger board repeats the terms so far.
            let (mut length, mut written) = (sequence.length_for(terms), 0);
            while written < terms {
                if length > longest {
                    return Err(Error::TooLarge(format!(
                        "{} terms of {} need an estimated board of {}x{length}, past the limit of {} for a row; ask for fewer",
                        grouped(terms),
                        sequence.id,
                        sequence.rows,
                        grouped(longest)
                    )));
                }
                written = write(Board::rectangle(sequence.rows, length)?, written, terms)?;
                length += length / 4;
            }
        }
        out.finish()
    }
}
