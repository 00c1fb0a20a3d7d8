//! The winning first moves of Chomp's rectangles.

use super::source::Found;
use super::{Options, Source};
use crate::model::{Bite, Board, Result, Ruleset};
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
    let (task, part) = match which {
        Rectangles::Tallest => ("openings", source.board.clipped(widest(&source.board))),
        Rectangles::All => ("all openings", source.board.clone()),
    };
    let (found, is_transposed) = source.either_way(task, &part, options)?;
    let solved = if is_transposed { part.transposed() } else { None }.unwrap_or(part);
    let tallest = source.board.rows();
    let is_wanted = |rows: usize, columns: u64| {
        let height = if is_transposed { columns as usize } else { rows };
        which == Rectangles::All || height == tallest
    };

    let comes_sorted = which == Rectangles::Tallest && !is_transposed;
    let mut waiting = Vec::new();
    each_rectangle(
        source.game(),
        found,
        &solved,
        is_wanted,
        |opening @ Opening { rows, columns, bite }| {
            if comes_sorted {
                return take(opening);
            }
            let turned =
                Opening { rows: columns as usize, columns: rows as u64, bite: bite.transposed() };
            waiting.push(if is_transposed { turned } else { opening });
            Ok(())
        },
    )?;
    waiting.sort_unstable();
    waiting.into_iter().try_for_each(take)
}

/// Gives the openings of the wanted rectangles on `board`, by columns and then by rows.
fn each_rectangle(
    game: &Ruleset,
    found: Found,
    board: &Board,
    is_wanted: impl Fn(usize, u64) -> bool + Sync,
    mut take: impl FnMut(Opening) -> Result<()> + Send,
) -> Result<()> {
    let of_width = |columns: u64, is_p: &dyn Fn(&[u64]) -> bool| {
        let heights = 1..=board.bounds().partition_point(|&bound| bound >= columns);
        let of_height = |rows| {
            let bites = openings::openings(game, rows, columns, is_p);
            bites.into_iter().map(move |bite| (rows, bite.row, bite.column))
        };
        heights.filter(|&rows| is_wanted(rows, columns)).flat_map(of_height).collect::<Vec<_>>()
    };
    let mut columns = 0;
    let mut take_next = |bites: Vec<(usize, usize, u64)>| {
        columns += 1;
        let opening = |(rows, row, column)| Opening { rows, columns, bite: Bite { row, column } };
        bites.into_iter().map(opening).try_for_each(&mut take)
    };
    let mut reached = 0;
    let lists = match found {
        Found::Lists(lists) => Some(lists),
        Found::Layers(layers) => {
            layers.fold(
                |layer| of_width(layer.a, &|rows| layer.contains(rows)),
                |bites| {
                    reached += 1;
                    take_next(bites)
                },
            )?;
            None
        }
    };
    let is_listed = |rows: &[u64]| lists.as_ref().is_some_and(|lists| lists.contains(rows));
    (reached + 1..=board.length()).try_for_each(|columns| take_next(of_width(columns, &is_listed)))
}
