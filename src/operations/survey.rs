//! The operations that take one pass over a source and keep little.

use std::io::Write;

use super::{Options, Source};
use crate::model::{Error, Result, invalid};
use crate::stream::{Draft, Want};
use crate::study::census::{Census, Line};
use crate::study::periods::{Families, Family};

/// The number of P-positions, found by going through them all.
///
/// # Errors
/// If the job would not fit, or the source fails.
pub fn count(source: &Source, options: &Options) -> Result<u64> {
    let source = &source.under(options)?;
    let (solver, _) = source.upright_solver(&source.board, options)?;
    if let Some(lists) = source.lists(&solver, options)? {
        return Ok(lists.count());
    }
    let mut total = 0;
    let count = |layer: Draft<'_>| layer.count;
    source.survey(("count", Want::Edges), (&source.board, &solver), options, count, |count| {
        total += count;
        Ok(())
    })?;
    Ok(total)
}

/// As [`count`], of those that meet some conditions, such as `a=b,d=0`.
///
/// # Errors
/// As for [`count`], and if a condition makes no sense.
pub fn count_where(source: &Source, conditions: &[String], options: &Options) -> Result<u64> {
    let source = &source.under(options)?;
    let filter = source.filter(conditions, &[], options)?;
    if filter.is_everything() {
        return count(source, options);
    }
    let part = filter.narrow(&source.board);
    let (task, solver) = (format!("count where {filter}"), source.solver(&part, options)?);
    let mut total = 0;
    let count = |layer: Draft<'_>| layer.unpack(&mut Vec::new()).filtered(&filter).len() as u64;
    source.survey((&task, Want::Words), (&part, &solver), options, count, |count| {
        total += count;
        Ok(())
    })?;
    Ok(total)
}

/// Gives `take` the census of each layer, as that layer ends.
///
/// # Errors
/// If the job would not fit, or the source or `take` fails.
pub fn each_census(
    source: &Source,
    options: &Options,
    mut take: impl FnMut(Census) -> Result<()> + Send,
) -> Result<()> {
    let source = &source.under(options)?;
    let board = &source.board;
    let solver = source.solver(board, options)?;
    let of_layer = |layer: Draft<'_>| Line(Census::of(source.game(), board, layer));
    source.survey(("layers", Want::All), (board, &solver), options, of_layer, |line| take(line.0))
}

/// Writes [`each_census`] as CSV, a line as each layer ends.
///
/// # Errors
/// If the job would not fit, or the source or a write fails.
pub fn census(source: &Source, options: &Options, mut out: impl Write + Send) -> Result<()> {
    let mut is_first = true;
    each_census(source, options, |census| {
        let header = if std::mem::take(&mut is_first) { census.header() + "\n" } else { "".into() };
        writeln!(out, "{header}{census}").and_then(|()| out.flush()).map_err(Error::writing)
    })
}

/// Gives `take` each choice of Chomp's lower rows in order, with whether its P-positions run out,
/// or how a - b repeats as b grows, and whether that is proved.
///
/// # Errors
/// Unless it is Chomp with two rows or more; if the job would not fit, or the source or `take` fails.
pub fn each_period(
    source: &Source,
    options: &Options,
    mut take: impl FnMut(Family) -> Result<()>,
) -> Result<()> {
    let source = &source.for_short_run(options)?;
    source.expect_chomp("periods")?;
    if source.board.rows() < 2 {
        invalid!("`periods` follows a - b, so it needs a board of at least two rows");
    }
    let layers = source.layers(options, Families::memory)?;
    Families::gather(&layers, &source.board)?.each(options.watch.begin(), &mut take)
}

/// Writes [`each_period`] as CSV.
///
/// # Errors
/// As for [`each_period`], and if a write fails.
pub fn periods(source: &Source, options: &Options, mut out: impl Write) -> Result<()> {
    let mut is_first = true;
    each_period(source, options, |family| {
        let header = if std::mem::take(&mut is_first) { family.header() + "\n" } else { "".into() };
        writeln!(out, "{header}{family}").map_err(Error::writing)
    })
}
