//! A picture of positions over two axes, laid out from a [`Grid`].

mod grid;

use grid::Cell;
pub(crate) use grid::Grid;

use super::canvas::{Canvas, GAP, Lettering, Rectangle, TEXT, width_of};
use super::chart::{Run, round_numbers, runs};
use super::colour::{BLACK, Colour, SHADES, shade};

/// About the pixels along a side of the frame. A cell has a whole number of them.
const SIDE: usize = 1200;
/// A mark that stands alone is drawn at least this large.
const LEAST_MARK: usize = 4;
/// The most runs of like cells, which keeps a file under 2 MB.
const MOST_RUNS: usize = 135_000;
const GREYS: u64 = 8;

pub(crate) struct Labels {
    pub title: String,
    pub axes: [String; 2],
    /// What the marks' values are, if they have any.
    pub colour: Option<String>,
    /// What the shading is.
    pub shading: Option<&'static str>,
}

/// A plot, to be written as PNG or SVG.
pub struct Picture(Canvas);

/// How the numbers along one side become pixels from its start.
struct Axis {
    /// The first cell shown, and how many are.
    first: usize,
    cells: usize,
    pixels_each: usize,
    origin: u64,
    shift: u32,
}

impl Axis {
    fn new(grid: &Grid, axis: usize) -> Self {
        let places = || grid.cells().map(|(place, _)| place[axis]);
        let first = places().min().unwrap_or(0);
        let cells = places().max().unwrap_or(0) + 1 - first;
        let pixels_each = (SIDE + cells / 2) / cells;
        Self { first, cells, pixels_each, origin: grid.origin[axis], shift: grid.shifts[axis] }
    }

    fn length(&self) -> usize {
        self.cells * self.pixels_each
    }

    fn ticks(&self) -> Vec<(String, usize)> {
        let [low, end] = [self.first, self.first + self.cells]
            .map(|cell| self.origin + ((cell as u64) << self.shift));
        let pixel = |x: u64| ((x - low) as f64 + 0.5) / (end - low) as f64 * self.length() as f64;
        let most = self.length() / (width_of(&end.to_string()) + 4 * GAP).max(130);
        whole_numbers(low, end - 1, most).map(|x| (x.to_string(), pixel(x) as usize)).collect()
    }
}

/// Round whole numbers from `low` to `high`, with at most so many steps between them.
fn whole_numbers(low: u64, high: u64, most: usize) -> impl Iterator<Item = u64> {
    let high_enough = high.max(low + most as u64) as f64;
    round_numbers(low as f64, high_enough, most).map(|x| x as u64).filter(move |&x| x <= high)
}

fn grey(shaded: u64, positions: u64) -> Colour {
    [(255 - 9 * (GREYS * shaded).div_ceil(positions)) as u8; 3]
}

fn mean(cell: &Cell) -> Option<f64> {
    (cell.marks > 0).then(|| cell.sum / cell.marks as f64)
}

impl Picture {
    /// The file of a PNG image.
    pub fn to_png(&self) -> Vec<u8> {
        self.0.png()
    }

    /// The file of an SVG image, which needs no fonts.
    pub fn to_svg(&self) -> String {
        self.0.svg(Lettering::Outlines)
    }

    pub(crate) fn new(mut grid: Grid, labels: &Labels) -> Self {
        let means = || grid.cells().filter_map(|(_, cell)| mean(cell));
        let low =
            means().reduce(f64::min).map(|low| low as u64).filter(|_| labels.colour.is_some());
        let range = low.map(|low| [low, (means().fold(0.0, f64::max).ceil() as u64).max(low + 1)]);
        let colour = |value: f64| match range {
            Some([low, high]) => shade((value - low as f64) / (high - low) as f64),
            None => shade(1.0),
        };
        let marks = runs(grid.cells().filter_map(|(at, cell)| Some((at, colour(mean(cell)?)))));
        let shaded = grid.cells().filter(|(_, cell)| cell.shaded > 0);
        let shading = runs(shaded.map(|(at, cell)| (at, grey(cell.shaded, cell.positions))));
        if marks.len() + shading.len() > MOST_RUNS {
            (0..2).for_each(|axis| grid.coarsen(axis));
            return Self::new(grid, labels);
        }

        let mut layout = Layout::new(&grid);
        let is_sparse = marks.len() < 8 * (layout.across.cells + layout.up.cells);
        layout.draw_cells("shading", &shading, 1);
        layout.draw_cells("marks", &marks, if is_sparse { LEAST_MARK } else { 1 });
        let Layout { left, top, right, bottom, .. } = layout;
        let ticks = [layout.across.ticks(), layout.up.ticks()];
        layout.canvas.axes([left, top, right, bottom], [&labels.axes[0], &labels.axes[1]], ticks);
        layout.canvas.text(&labels.title, GAP, TEXT);
        if let (Some(name), Some(range)) = (&labels.colour, range) {
            let is_pooled = grid.cells().any(|(_, cell)| cell.marks > 1);
            layout
                .draw_colour_bar(format!("{}{name}", if is_pooled { "mean " } else { "" }), range);
        }
        layout.draw_key(&grid, labels);
        Self(layout.canvas)
    }
}

struct Layout {
    canvas: Canvas,
    across: Axis,
    up: Axis,
    /// The edges of the cells.
    left: usize,
    top: usize,
    bottom: usize,
    right: usize,
}

impl Layout {
    fn new(grid: &Grid) -> Self {
        let across = Axis::new(grid, 0);
        let up = Axis::new(grid, 1);
        let widest = up.ticks().iter().map(|(text, _)| width_of(text)).max().unwrap_or(0);
        let left = widest + 4 * GAP;
        let top = 4 * TEXT;
        let canvas = Canvas::default();
        let right = left + across.length();
        Self { canvas, left, top, bottom: top + up.length(), right, across, up }
    }

    fn draw_cells(&mut self, name: &'static str, runs: &[Run], least: usize) {
        let Self { across, up, left, bottom, .. } = &*self;
        let [wider, higher] =
            [across, up].map(|axis| least.saturating_sub(axis.pixels_each).div_ceil(2));
        let rectangle = |&([column, row], cells, colour): &Run| Rectangle {
            x: left + (column - across.first) * across.pixels_each - wider,
            y: bottom - (row + 1 - up.first) * up.pixels_each - higher,
            width: cells * across.pixels_each + 2 * wider,
            height: up.pixels_each + 2 * higher,
            colour,
        };
        let rectangles = runs.iter().map(rectangle).collect();
        self.canvas.layers.push((name, rectangles));
    }

    fn draw_colour_bar(&mut self, name: String, [low, high]: [u64; 2]) {
        let x = self.right + 3 * GAP;
        let step = self.up.length() / SHADES;
        let foot = self.top + SHADES * step;
        for level in 0..SHADES {
            self.canvas.rule(
                [x, foot - (level + 1) * step],
                [2 * GAP, step],
                shade(level as f64 / (SHADES - 1) as f64),
            );
        }
        for value in whole_numbers(low, high, 6) {
            let height = (value - low) as f64 / (high - low) as f64 * ((SHADES - 1) * step) as f64;
            let y = foot - step / 2 - height as usize;
            self.canvas.rule([x + 2 * GAP, y], [10, 2], BLACK);
            self.canvas.text(value.to_string(), x + 3 * GAP, y);
        }
        self.canvas.text(name, x, self.top - TEXT - GAP);
    }

    fn draw_key(&mut self, grid: &Grid, labels: &Labels) {
        let mut y = self.bottom + 4 * TEXT;
        if let Some(meaning) = labels.shading {
            let is_share = grid.cells().any(|(_, cell)| cell.positions > 1);
            let greys = if is_share { 1..=GREYS } else { GREYS..=GREYS };
            let mut x = GAP;
            for level in greys {
                self.canvas.rule([x, y - GAP], [2 * GAP, 2 * GAP], grey(level, GREYS));
                x += 2 * GAP;
            }
            let share = if is_share { "the share, in eighths, with " } else { "" };
            self.canvas.text(format!("{share}{meaning}"), x + GAP, y);
            y += TEXT + GAP / 2;
        }
        if grid.shifts != [0; 2] {
            let [wide, high] = grid.shifts.map(|shift| 1u64 << shift);
            self.canvas.text(format!("pooled in cells of {wide} × {high}"), GAP, y);
        }
    }
}
