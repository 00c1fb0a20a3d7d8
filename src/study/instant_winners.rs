//! Chomp's *instant winners*, in Friedman and Landsberg's word: the positions of a selection that
//! have a winning bite in one of its fixed rows. They are found backwards, from the P-positions.

use std::ops::RangeInclusive;

use crate::model::{NO_ROWS, sort_rows, tuples};
use crate::stream::Layer;

/// The lengths that each row of some positions can have. A row with just one is *fixed*.
pub(crate) struct Selection {
    pub ranges: Vec<RangeInclusive<u64>>,
    /// The rows that are not fixed, of which there are two or three.
    pub free: Vec<usize>,
}

/// A position, as the lengths of its free rows.
type Point = [u32; 3];

impl Selection {
    /// The selected positions that a bite in a fixed row takes into this layer, with repeats.
    pub fn winners(&self, layer: Layer<'_>) -> Vec<Point> {
        let mut found = Vec::new();
        let [mut room, mut from] = [NO_ROWS; 2];
        for &position in layer.positions {
            let to = layer.packing.unpack_into(position, &mut room);
            for (row, range) in self.ranges.iter().enumerate() {
                if range.start() == range.end() && to[row] < *range.start() {
                    self.give_back(to, to[row], row, &mut from, &mut found);
                }
                if !range.contains(&to[row]) {
                    break;
                }
                from[row] = to[row];
            }
        }
        found
    }

    /// Chooses the rows from `row` down. One that a bite left `kept` long may have been longer.
    fn give_back(
        &self,
        to: &[u64],
        kept: u64,
        row: usize,
        from: &mut [u64],
        found: &mut Vec<Point>,
    ) {
        let Some(range) = self.ranges.get(row) else {
            found
                .push(std::array::from_fn(|i| self.free.get(i).map_or(0, |&row| from[row] as u32)));
            return;
        };
        let above = row.checked_sub(1).map_or(u64::MAX, |above| from[above]);
        let longest = if to[row] == kept { above } else { to[row] };
        for length in to[row].max(*range.start())..=longest.min(*range.end()) {
            from[row] = length;
            self.give_back(to, kept, row + 1, from, found);
        }
    }

    /// The least length of a free row, and how many it has below a free row of length `above`.
    fn span(&self, free: usize, above: u64) -> (u64, usize) {
        let (low, high) =
            self.free.get(free).map_or((0, 0), |&row| self.ranges[row].clone().into_inner());
        (low, (high.min(above) + 1).saturating_sub(low) as usize)
    }

    pub fn memory(&self) -> f64 {
        let spans = self.free.iter().map(|&row| self.ranges[row].end() - self.ranges[row].start());
        let mut spans: Vec<_> = spans.collect();
        sort_rows(&mut spans);
        tuples(&spans) / 2.0 + 32.0 * spans[0] as f64
    }
}

/// A bit for each position of a selection.
pub(crate) struct Winners<'a> {
    selection: &'a Selection,
    /// A sheet of bits for each length of the first free row, by the second and then the third.
    sheets: Vec<Vec<u64>>,
}

impl<'a> Winners<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        Self { selection, sheets: vec![Vec::new(); selection.span(0, u64::MAX).1] }
    }

    pub fn add(&mut self, [x, y, z]: Point) {
        let (first_y, height) = self.selection.span(1, x.into());
        let (first_z, depth) = self.selection.span(2, x.into());
        let sheet = &mut self.sheets[(u64::from(x) - self.selection.span(0, 0).0) as usize];
        sheet.resize((height * depth).div_ceil(64), 0);
        let bit = (u64::from(y) - first_y) as usize * depth + (u64::from(z) - first_z) as usize;
        sheet[bit / 64] |= 1 << (bit % 64);
    }

    /// For each choice of the first two free rows: how many of its positions are winners, and how
    /// many it has.
    pub fn shares(&self) -> impl Iterator<Item = ([u64; 2], u64, u64)> {
        let selection = self.selection;
        (selection.span(0, 0).0..).zip(&self.sheets).flat_map(move |(x, sheet)| {
            let (first_y, height) = selection.span(1, x);
            let depth = selection.span(2, x).1;
            (first_y..).zip(0..height).map(move |(y, line)| {
                let bits = line * depth..line * depth + selection.span(2, y).1;
                let is_set = |bit: &usize| {
                    sheet.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 != 0)
                };
                ([x, y], bits.clone().filter(is_set).count() as u64, bits.len() as u64)
            })
        })
    }
}
