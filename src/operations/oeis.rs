//! Regenerating OEIS sequences.

use std::io::Write;

use super::{Options, Source};
use crate::model::{Board, Error, Packing, Result, Ruleset, grouped, invalid, parse_number};
use crate::stream::or_stopped;
use crate::study::oeis::{Sequence, TakeTerms};

/// How much of a sequence is wanted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Extent {
    /// So many terms, solving as far as they need.
    Terms(u64),
    /// Every term that a full board with the sequence's rows settles.
    Board(Board),
}

impl Sequence {
    /// Reads a board for this sequence. A bare number has the sequence's own rows.
    ///
    /// # Errors
    /// If it is no board.
    pub fn parse_board(&self, text: &str) -> Result<Board> {
        match parse_number(text) {
            Ok(length) => Board::rectangle(self.rows, length),
            Err(_) => Ruleset::Chomp.parse_board(text),
        }
    }
}

/// The first terms of a sequence.
///
/// # Errors
/// If the extent does not suit the sequence, or the job would not fit.
pub fn oeis(sequence: &Sequence, extent: &Extent, options: &Options) -> Result<Vec<u64>> {
    let mut all = Vec::new();
    generate(sequence, extent, options, &mut |terms| {
        all.extend(terms);
        Ok(())
    })?;
    Ok(all)
}

/// Writes the same as a b-file, an index and a term on each line, as they are found.
///
/// # Errors
/// As for [`oeis`], and if a write fails.
pub fn write_b_file(
    sequence: &Sequence,
    extent: &Extent,
    options: &Options,
    mut out: impl Write + Send,
) -> Result<()> {
    let mut index = sequence.offset();
    let mut digits = itoa::Buffer::new();
    let mut text = Vec::new();
    generate(sequence, extent, options, &mut |terms| {
        text.clear();
        for &term in terms {
            text.extend(digits.format(index).bytes().chain(*b" "));
            text.extend(digits.format(term).bytes().chain(*b"\n"));
            index += 1;
        }
        out.write_all(&text).map_err(Error::writing)
    })
}

fn generate(
    sequence: &Sequence,
    extent: &Extent,
    options: &Options,
    take: &mut TakeTerms<'_>,
) -> Result<()> {
    let (id, rows) = (sequence.id(), sequence.rows);
    options.expect_game(&Ruleset::Chomp, id)?;
    let solve = |board: Board, take: &mut TakeTerms<'_>| {
        let source = Source::new(Ruleset::Chomp, board);
        sequence.terms_of(&source.layers(options, |job| job.layers_in_flight(16.0))?, take)
    };
    let wanted = match *extent {
        Extent::Terms(0) => invalid!("the number of terms is zero; ask for at least 1"),
        Extent::Terms(wanted) => wanted,
        Extent::Board(ref board) if board.rows() == rows && board.is_full() => {
            return solve(board.clone(), take);
        }
        Extent::Board(ref board) => {
            invalid!("{id} needs a full board of {rows} rows, such as {rows}x{}", board.length())
        }
    };
    // The first length nearly always suffices; a larger board repeats the terms so far.
    let mut length = sequence.length_for(wanted);
    let mut given = 0;
    while given < wanted {
        let longest = Packing::fields(rows).longest();
        if length > longest {
            return Err(Error::TooLarge(format!(
                "{} terms of {id} need an estimated board of {rows}x{length}, past the limit of \
                 {} for a row; ask for fewer",
                grouped(wanted),
                grouped(longest)
            )));
        }
        let mut seen = 0;
        or_stopped(solve(Board::rectangle(rows, length)?, &mut |terms| {
            let place = |count: u64| count.saturating_sub(seen).min(terms.len() as u64) as usize;
            let fresh = &terms[place(given)..place(wanted)];
            seen += terms.len() as u64;
            given += fresh.len() as u64;
            take(fresh)?;
            if given < wanted { Ok(()) } else { Err(Error::Stopped) }
        }))?;
        length += length / 4;
    }
    Ok(())
}
