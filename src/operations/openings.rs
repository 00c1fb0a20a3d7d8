//! The winning first moves of Chomp's rectangles.

use super::source::Found;
use super::{Options, Source};
use crate::model::{Bite, Board, Result};
use crate::stream::Layers;
use crate::study::openings::{lower_openings, widest};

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
    /// Those that have all its rows.
    Tallest,
    /// All that fit inside it.
    All,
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
    source.expect_chomp("openings")?;
    let part = match which {
        Rectangles::Tallest => source.board.clipped(widest(&source.board)),
        Rectangles::All => source.board.clone(),
    };
    let (found, is_transposed) = source.either_way(&part, options)?;
    let solved = if is_transposed { part.transposed() } else { None }.unwrap_or(part);
    let tallest = source.board.rows();
    let is_wanted = |rows: usize, columns: u64| {
        let height = if is_transposed { columns as usize } else { rows };
        which == Rectangles::All || height == tallest
    };

    let comes_sorted = which == Rectangles::Tallest && !is_transposed;
    let mut waiting = Vec::new();
    each_rectangle(&found, &solved, is_wanted, |opening @ Opening { rows, columns, bite }| {
        if comes_sorted {
            return take(opening);
        }
        let turned =
            Opening { rows: columns as usize, columns: rows as u64, bite: bite.transposed() };
        waiting.push(if is_transposed { turned } else { opening });
        Ok(())
    })?;
    waiting.sort_unstable();
    waiting.into_iter().try_for_each(take)
}

/// Gives the openings of the wanted rectangles on `board`, by columns and then by rows.
fn each_rectangle(
    found: &Found,
    board: &Board,
    is_wanted: impl Fn(usize, u64) -> bool + Sync,
    mut take: impl FnMut(Opening) -> Result<()> + Send,
) -> Result<()> {
    // For each height: whether the rectangle is itself P, and its winning bites below row 1.
    let study = |columns: u64, is_p: &dyn Fn(&[u64]) -> bool| {
        let of_height = |rows| {
            let bites = is_wanted(rows, columns).then(|| lower_openings(rows, columns, is_p));
            (is_p(&vec![columns; rows]), bites.unwrap_or_default())
        };
        (1..=board.bounds().partition_point(|&bound| bound >= columns)).map(of_height).collect()
    };
    // A bite in row 1 leaves a narrower rectangle. Of each height, at most one is P.
    let mut losing_width = vec![None; board.rows()];
    let mut next = 1;
    let mut merge = |heights: Vec<(bool, Vec<Bite>)>| {
        let columns = next;
        next += 1;
        for ((rows, (is_p, bites)), losing) in (1..).zip(heights).zip(&mut losing_width) {
            let in_row_1 = losing.map(|width: u64| Bite { row: 1, column: width + 1 });
            for bite in in_row_1.filter(|_| is_wanted(rows, columns)).into_iter().chain(bites) {
                take(Opening { rows, columns, bite })?;
            }
            *losing = losing.or(is_p.then_some(columns));
        }
        Result::<u64>::Ok(next)
    };
    let mut reached = 1;
    if let Found::Layers(layers) = found {
        layers.fold(
            |layer| Ok(study(layer.a, &|rows| layer.contains(rows))),
            |heights| merge(heights).map(|next| reached = next),
        )?;
    }
    for columns in reached..=board.length() {
        merge(study(
            columns,
            &|rows| matches!(found, Found::Lists(lists) if lists.contains(rows)),
        ))?;
    }
    Ok(())
}
