//! The winning first moves of Chomp's rectangles.

use std::io::Write;

use super::{Options, Source};
use crate::model::{Bite, Error, Result};
use crate::stream::{Draft, Want};
use crate::study::openings::{self, widest};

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

/// Which rectangles of a board are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rectangles {
    /// The rectangles that have all the board's rows.
    Tallest,
    /// All the rectangles that fit inside the board.
    All,
}

/// Writes the [`openings`] as CSV: `n,row,column`, or for all rectangles `rows,columns,row,column`.
///
/// # Errors
/// As for [`openings`], and if a write fails.
pub fn write_openings(
    source: &Source,
    which: Rectangles,
    options: &Options,
    mut out: impl Write + Send,
) -> Result<()> {
    let has_rows = which == Rectangles::All;
    // Nothing is written for a job that is refused.
    let mut header = if has_rows { "rows,columns,row,column\n" } else { "n,row,column\n" };
    openings(source, which, options, |Opening { rows, columns, bite }| {
        let header = std::mem::take(&mut header);
        let rows = if has_rows { format!("{rows},") } else { String::new() };
        let written = writeln!(out, "{header}{rows}{columns},{},{}", bite.row, bite.column);
        written.and_then(|()| out.flush()).map_err(Error::writing)
    })?;
    out.write_all(header.as_bytes()).map_err(Error::writing)
}

/// Gives `take` every winning first move of some rectangles of Chomp, in order, and as soon as the
/// order allows. The board may have any shape.
///
/// # Errors
/// If the game is not Chomp, the job would not fit, or the source or `take` fails.
pub fn openings(
    source: &Source,
    which: Rectangles,
    options: &Options,
    mut take: impl FnMut(Opening) -> Result<()> + Send,
) -> Result<()> {
    let source = &source.under(options)?;
    source.expect_chomp("openings")?;
    let (task, part) = match which {
        Rectangles::Tallest => ("openings", source.board.clipped(widest(&source.board))),
        Rectangles::All => ("all openings", source.board.clone()),
    };
    let (solver, is_transposed) = source.upright_solver(&part, options)?;
    let upright = if is_transposed { part.transposed() } else { None }.unwrap_or(part.clone());
    let is_wanted = |rows: usize, columns: u64| {
        let height = if is_transposed { columns as usize } else { rows };
        which == Rectangles::All || height == source.board.rows()
    };
    // A checkpoint keeps these tuples: a rectangle's rows, and the row and column of a bite.
    let of_width = |columns: u64, bites: &dyn Fn(usize) -> Vec<Bite>| {
        let heights = 1..=upright.bounds().partition_point(|&bound| bound >= columns);
        let of_height =
            |rows| bites(rows).into_iter().map(move |bite| (rows, bite.row, bite.column));
        heights.filter(|&rows| is_wanted(rows, columns)).flat_map(of_height).collect::<Vec<_>>()
    };

    let comes_sorted = which == Rectangles::Tallest && !is_transposed;
    let mut waiting = Vec::new();
    let mut take_width = |columns: u64, bites: Vec<(usize, usize, u64)>| {
        for (rows, row, column) in bites {
            let bite = Bite { row, column };
            if is_transposed {
                let bite = bite.transposed();
                waiting.push(Opening { rows: columns as usize, columns: rows as u64, bite });
            } else if comes_sorted {
                take(Opening { rows, columns, bite })?;
            } else {
                waiting.push(Opening { rows, columns, bite });
            }
        }
        Ok(())
    };
    let mut reached = 0;
    let lists = source.lists(&solver, options)?;
    if lists.is_none() {
        let of_layer = |layer: Draft<'_>| {
            of_width(layer.a, &|rows| openings::of_layer(source.game(), rows, layer))
        };
        source.survey((task, Want::Edges), (&part, &solver), options, of_layer, |bites| {
            reached += 1;
            take_width(reached, bites)
        })?;
    }
    // The layers stop short of the board where no later one has a position.
    let is_listed = |rows: &[u64]| lists.as_ref().is_some_and(|lists| lists.contains(rows));
    for a in reached + 1..=upright.length() {
        take_width(
            a,
            of_width(a, &|rows| openings::openings(source.game(), rows, a, 0..a, is_listed)),
        )?;
    }
    waiting.sort_unstable();
    waiting.into_iter().try_for_each(take)
}
