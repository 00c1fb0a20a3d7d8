//! The operations that take one pass over a source and keep little.

use std::io::Write;

use super::{Options, Source};
use crate::model::{Bite, Error, Result, invalid};
use crate::stream::Layers;
use crate::study::openings::widest;
use crate::study::periods::Differences;
use crate::study::{census, openings};

/// The number of P-positions, found by going through them all.
///
/// # Errors
/// If the job would not fit, or the source fails.
pub fn count(source: &Source, options: &Options) -> Result<u64> {
    let part = match source.table {
        Some(_) => source.board.clone(),
        None => source.solver(&source.board, options)?.core().board().clone(),
    };
    source.layers_of(&part, 0, options, |_| 0.0)?.count()
}

/// Writes a line of CSV as each layer ends: its count, medians, winning openings and digest.
///
/// # Errors
/// If the job would not fit, or the source or a write fails.
pub fn census(source: &Source, options: &Options, mut out: impl Write + Send) -> Result<()> {
    let layers = source.layers(options, |_| 0.0)?;
    let (game, board) = (source.game(), &source.board);
    let mut write =
        |line: String| writeln!(out, "{line}").and_then(|()| out.flush()).map_err(Error::writing);
    write(census::header(game, board))?;
    layers.fold(|layer| Ok(census::line(game, board, layer)), write)
}

/// A winning first move of a rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Opening {
    /// The rectangle's rows.
    pub rows: usize,
    /// The rectangle's columns.
    pub columns: u64,
    /// The move.
    pub bite: Bite,
}

/// Gives `take`, in order and as they are found, the winning first moves of each rectangle of
/// Chomp that has all the board's rows.
///
/// # Errors
/// If the game is not Chomp, the job would not fit, or the source or `take` fails.
pub fn openings(
    source: &Source,
    options: &Options,
    mut take: impl FnMut(Opening) -> Result<()> + Send,
) -> Result<()> {
    source.expect_chomp("openings")?;
    let rows = source.board.rows();
    let widest = widest(&source.board);
    source.layers_of(&source.board.clipped(widest), 0, options, |_| 0.0)?.fold(
        |layer| Ok((layer.a, openings::openings(layer))),
        |(columns, bites)| {
            let mut bites = bites.into_iter().filter(|_| columns <= widest);
            bites.try_for_each(|bite| take(Opening { rows, columns, bite }))
        },
    )
}

/// Writes a line of CSV for each choice of Chomp's lower rows: whether its P-positions run out, or
/// how a - b is seen to repeat as b grows.
///
/// # Errors
/// Unless it is Chomp with two rows or more; if the job would not fit, or the source or a write
/// fails.
pub fn periods(source: &Source, options: &Options, mut out: impl Write) -> Result<()> {
    source.expect_chomp("periods")?;
    if source.board.rows() < 2 {
        invalid!("`periods` follows a - b, so it needs a board of at least two rows");
    }
    let layers = source.layers(options, Differences::memory)?;
    Differences::gather(&layers, &source.board)?.write(&mut out, options.watch.begin())
}
