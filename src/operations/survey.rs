//! The operations that take one pass over a source and keep little.

use std::io::Write;

use super::source::Found;
use super::{Options, Source};
use crate::model::{Error, Result, invalid};
use crate::study::census;
use crate::study::periods::Differences;

/// The number of P-positions, found by going through them all.
///
/// # Errors
/// If the job would not fit, or the source fails.
pub fn count(source: &Source, options: &Options) -> Result<u64> {
    let layers = match source.either_way("count", &source.board, options)?.0 {
        Found::Layers(layers) => layers,
        Found::Lists(lists) => return Ok(lists.count()),
    };
    let mut total = 0;
    layers.fold(
        |layer| layer.positions.len() as u64,
        |count| {
            total += count;
            Ok(())
        },
    )?;
    Ok(total)
}

/// Writes a line of CSV as each layer ends: its count, medians, winning openings and digest.
///
/// # Errors
/// If the job would not fit, or the source or a write fails.
pub fn census(source: &Source, options: &Options, mut out: impl Write + Send) -> Result<()> {
    let layers = source.pass("layers", &source.board, options)?;
    let game = source.game();
    let board = &source.board;
    let mut write =
        |line: String| writeln!(out, "{line}").and_then(|()| out.flush()).map_err(Error::writing);
    if options.cluster.rank() == 0 {
        write(census::header(game, board))?;
    }
    layers.fold(|layer| census::line(game, board, layer), write)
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
