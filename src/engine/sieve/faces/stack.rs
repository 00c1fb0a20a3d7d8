//! Row 1's table for 16 slabs.

use super::cell::{Cell, Spares};
use super::{BITS, SIDE};
use crate::engine::sieve::{Shape, Tile};
use crate::engine::vector::Portable;
use crate::model::{Position, Result};
use crate::tuning::sieve::TIDY_EVERY;

pub(in super::super) struct Stack {
    pub(super) first_b: usize,
    /// The cells, by band and then by word. Closed cells at the end of a band are left out.
    pub(super) bands: Vec<Vec<Cell>>,
    /// The last batch that has come to this stack.
    pub(super) batch: u16,
}

impl Stack {
    pub fn new(first_b: usize) -> Self {
        Self { first_b, bands: Vec::new(), batch: 0 }
    }

    pub fn is_exhausted(&self) -> bool {
        self.bands.iter().all(Vec::is_empty)
    }

    /// The lane of slab b, and the beat of its line c, counted through all the bands.
    #[inline]
    pub(super) fn place(&self, b: usize, c: usize) -> (usize, usize) {
        (self.first_b + SIDE - 1 - b, c + b - self.first_b)
    }

    #[inline(always)]
    fn close(&mut self, spares: &Spares, [b, c, d]: [usize; 3]) {
        let (lane, beat) = self.place(b, c);
        let cell = self.bands.get_mut(beat / SIDE).and_then(|band| band.get_mut(d / BITS));
        if let Some(cell) = cell.filter(|cell| cell.open() >> (d % BITS) & 1 != 0) {
            cell.beats_mut(spares)[beat % SIDE].0[lane] &= !(1 << (d % BITS));
            cell.use_in(self.batch);
        }
    }

    /// Closes a P-position with a = b in the slabs after its own.
    pub(super) fn bequeath(&mut self, spares: &Spares, [b, c, d]: [usize; 3]) {
        for later in b + 1..self.first_b + SIDE {
            for c in c..=if c == b { later } else { c } {
                self.close(spares, [later, c, d]);
            }
        }
    }

    /// Closes the P-positions that each layer of a tile is known to have.
    pub fn replay(&mut self, shape: &Shape, tile: &Tile, layers: &[&[Position]]) -> Result<()> {
        self.batch = tile.batch as u16;
        let rows = |position: &Position| {
            [32, 16, 0].map(|shift| usize::from((position.0 >> shift) as u16))
        };
        for (a, positions) in tile.layers.clone().zip(layers) {
            for [b, c, d] in positions.iter().map(rows) {
                self.recall(shape, [self.place(b, c).1 / SIDE, d / BITS])?;
                self.close(&shape.spares, [b, c, d]);
            }
            for rows in positions.iter().rev().map(rows).take_while(|&[b, ..]| b == a) {
                self.bequeath(&shape.spares, rows);
            }
        }
        // Finding the faces that have closed means reading them all.
        if (tile.layers.end + self.first_b).is_multiple_of(TIDY_EVERY) {
            for band in 0..self.bands.len() {
                self.bands[band].iter_mut().for_each(|cell| cell.redraw::<Portable>(&shape.spares));
                self.trim(band);
            }
        }
        self.shelve(shape)
    }

    /// Leaves out the closed cells at the end of a band.
    #[inline(always)]
    pub(super) fn trim(&mut self, band: usize) {
        let cells = &mut self.bands[band];
        while cells.pop_if(|cell| matches!(cell, Cell::Closed)).is_some() {}
        if cells.len() < cells.capacity() / 2 + usize::from(cells.is_empty()) {
            cells.shrink_to_fit();
        }
    }
}
