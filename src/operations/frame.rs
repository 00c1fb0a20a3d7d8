//! Positions and values as columns of numbers, for data frames.

use std::sync::Arc;
use std::time::Instant;

use super::{Options, Source, Valuation, Values, each_value};
use crate::engine::Estimate;
use crate::engine::values::Measure;
use crate::model::{Board, Error, Filter, Game, Packing, Position, Result, row_name};
use crate::stream::{Layers, Monitor, Stream};
use crate::tuning::frames::{BATCH, PATIENCE};

/// Some rows of a frame, column by column.
type Batch = Vec<Vec<i32>>;

/// A row for each of some positions, in lexicographic order, and a column for each of their rows and
/// values. It is made afresh whenever it is read, in bounded memory.
///
/// ```
/// use chomptab::{Frame, Options, Source};
///
/// let options = Options::default();
/// let frame = Frame::positions(Source::open("2x3", &options)?, &[], &options)?;
/// assert_eq!(frame.to_rows(&options)?, [1, 0, 2, 1, 3, 2]);
/// # Ok::<(), chomptab::Error>(())
/// ```
#[derive(Clone)]
pub struct Frame {
    board: Board,
    /// The columns after the rows.
    more: &'static [&'static str],
    filter: Filter,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Positions(Source),
    Values(Source, Values),
    /// The values of a caller's own game: the Grundy values, and then the remoteness if that is a column.
    Valuations(Arc<[Valuation]>),
}

impl Frame {
    fn new(
        board: &Board,
        conditions: &[String],
        more: &'static [&'static str],
        content: Content,
    ) -> Result<Self> {
        let filter = Filter::parse_with(conditions, board.rows(), more)?;
        if filter.narrow(board).length() > i32::MAX as u64 {
            return Err(Error::TooLarge(format!(
                "{board} has rows past a column's limit of 2^31 - 1"
            )));
        }
        Ok(Self { board: board.clone(), more, filter, content })
    }

    /// The P-positions that meet some conditions, such as `a=10..20,d=0`. The board is solved
    /// only when the frame is read, though smaller ones may be solved now to estimate it.
    ///
    /// # Errors
    /// If a condition does not suit the board, or the job would not fit.
    pub fn positions(source: Source, conditions: &[String], options: &Options) -> Result<Self> {
        let source = source.for_short_run(options)?;
        source.filter(conditions, &[], options)?;
        let frame = Self::new(&source.board, conditions, &[], Content::Positions(source.clone()))?;
        frame.layers(&source, options)?;
        Ok(frame)
    }

    /// Every position with its values. The board is solved only when the frame is read.
    ///
    /// # Errors
    /// As for [`Frame::positions`].
    pub fn values(source: Source, what: &Values, options: &Options) -> Result<Self> {
        let source = source.for_short_run(options)?;
        super::values::check(&source, what, options)?;
        Self::new(
            &source.board,
            &what.conditions,
            what.columns(),
            Content::Values(source.clone(), what.clone()),
        )
    }

    /// As [`Frame::positions`] for a game of your own, which is solved at once by a [`Valuation`].
    ///
    /// # Errors
    /// As for [`Valuation::new`], and if a condition does not suit the board.
    pub fn positions_of(
        game: &impl Game,
        board: &Board,
        conditions: &[String],
        options: &Options,
    ) -> Result<Self> {
        Self::of_game(game, board, conditions, &[], options)
    }

    /// As [`Frame::values`] for a game of your own, which is solved at once.
    ///
    /// # Errors
    /// As for [`Frame::positions_of`].
    pub fn values_of(
        game: &impl Game,
        board: &Board,
        what: &Values,
        options: &Options,
    ) -> Result<Self> {
        Self::of_game(game, board, &what.conditions, what.columns(), options)
    }

    fn of_game(
        game: &impl Game,
        board: &Board,
        conditions: &[String],
        more: &'static [&'static str],
        options: &Options,
    ) -> Result<Self> {
        let frame = Self::new(board, conditions, more, Content::Valuations([].into()))?;
        options.note_filter(&frame.filter, board);
        let part = frame.filter.narrow(board);
        let measures = [Measure::Grundy, Measure::Remoteness].into_iter().take(more.len().max(1));
        let all = measures.map(|measure| Valuation::new(game, &part, measure, options));
        Ok(Self { content: Content::Valuations(all.collect::<Result<_>>()?), ..frame })
    }

    /// The names of the columns.
    pub fn columns(&self) -> Vec<String> {
        (0..self.board.rows())
            .map(row_name)
            .chain(self.more.iter().map(|&name| name.into()))
            .collect()
    }

    fn layers(&self, source: &Source, options: &Options) -> Result<impl Stream + use<>> {
        let source = source.for_short_run(options)?;
        let waiting = |job: &Estimate| job.layers_in_flight(4.0 * self.board.rows() as f64);
        source.layers_of(
            &self.filter.narrow(&self.board),
            *self.filter.layers().start(),
            options,
            waiting,
        )
    }

    /// Gives `take` the rows in batches, each as its columns. Where they are cut may vary from run to run.
    ///
    /// # Errors
    /// If the job would not fit by now, or the source or `take` fails.
    pub fn each_batch(
        &self,
        options: &Options,
        mut take: impl FnMut(Vec<Vec<i32>>) -> Result<()> + Send,
    ) -> Result<()> {
        let width = self.columns().len();
        let mut waiting = vec![Vec::new(); width];
        let mut due = Instant::now() + PATIENCE;
        let mut pass_on = |waiting: &mut Batch, least: usize| match waiting[0].len() >= least {
            true => take(std::mem::replace(waiting, vec![Vec::new(); width])),
            false => Ok(()),
        };
        let mut push = |line: &[u64]| {
            waiting.iter_mut().zip(line).for_each(|(column, &cell)| column.push(cell as i32));
            pass_on(&mut waiting, BATCH)
        };
        match &self.content {
            Content::Values(source, what) => each_value(source, what, options, push)?,
            Content::Valuations(valuations) => {
                self.each_line(valuations, &options.watch, &mut push)?
            }
            Content::Positions(source) => self.layers(source, options)?.fold(
                |layer| Ok(columns(layer.packing, &layer.filtered(&self.filter))),
                |layer| {
                    if waiting[0].is_empty() {
                        waiting = layer;
                    } else {
                        waiting
                            .iter_mut()
                            .zip(layer)
                            .for_each(|(column, more)| column.extend(more));
                    }
                    if Instant::now() < due {
                        return pass_on(&mut waiting, BATCH);
                    }
                    pass_on(&mut waiting, 1)?;
                    due = Instant::now() + PATIENCE;
                    Ok(())
                },
            )?,
        }
        pass_on(&mut waiting, 1)
    }

    fn each_line(
        &self,
        valuations: &[Valuation],
        monitor: &dyn Monitor,
        take: &mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let part = self.filter.narrow(&self.board);
        let mut line = Vec::new();
        (0..=part.length()).try_for_each(|a| {
            monitor.check()?;
            part.try_each_in_layer(a, |rows| {
                rows.clone_into(&mut line);
                line.extend(
                    valuations.iter().filter_map(|valuation| valuation.get(rows)).map(u64::from),
                );
                let is_wanted = line
                    .get(rows.len())
                    .is_some_and(|&grundy| grundy == 0 || !self.more.is_empty());
                if is_wanted && self.filter.passes(line.iter().copied()) {
                    take(&line)
                } else {
                    Ok(())
                }
            })
        })
    }

    /// The number of rows, found by going through them all.
    ///
    /// # Errors
    /// As for [`Frame::each_batch`].
    pub fn count(&self, options: &Options) -> Result<u64> {
        let mut rows = 0;
        self.each_batch(options, |batch| {
            rows += batch[0].len() as u64;
            Ok(())
        })?;
        Ok(rows)
    }

    /// All the rows, end to end.
    ///
    /// # Errors
    /// As for [`Frame::each_batch`], and if they would not fit in memory.
    pub fn to_rows(&self, options: &Options) -> Result<Vec<i32>> {
        let width = self.columns().len();
        let room = options.memory();
        let check = |rows: f64| room.check_job("an array of these rows", 4.0 * width as f64 * rows);
        // How much a filter lets through is unknown until it has.
        match &self.content {
            _ if !self.filter.is_everything() => (),
            Content::Positions(source) => {
                check(source.solver(&self.board, options)?.estimate(1, 1).positions)?
            }
            _ => check(crate::model::tuples(self.board.bounds()))?,
        }
        let mut cells = Vec::new();
        self.each_batch(options, |batch| {
            let start = cells.len();
            let more = width * batch[0].len();
            check(1.25 * ((start + more) / width) as f64)?;
            if cells.capacity() < start + more {
                cells.reserve_exact(more + start / 4);
            }
            cells.resize(start + more, 0);
            for (place, column) in batch.iter().enumerate() {
                cells[start + place..]
                    .iter_mut()
                    .step_by(width)
                    .zip(column)
                    .for_each(|(cell, &x)| *cell = x);
            }
            Ok(())
        })?;
        Ok(cells)
    }
}

fn columns(packing: Packing, positions: &[Position]) -> Batch {
    let column = |row| match packing.is_path() {
        true => positions.iter().map(|&position| packing.row(position, row) as i32).collect(),
        false => {
            let shift = packing.shift(row);
            let field = packing.field();
            positions.iter().map(|position| (position.0 >> shift & field) as i32).collect()
        }
    };
    (0..packing.rows()).map(column).collect()
}
