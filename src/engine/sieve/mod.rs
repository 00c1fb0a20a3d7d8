//! The sieve: Chomp with any number of rows.
//!
//! Shortening the last row is a move, so the other rows extend to at most one P-position: the
//! least last row from which no move reaches one. The sieve walks the positions in lexicographic
//! order and keeps, for each row, a table of bits that says which choices of the rows below it
//! are still *open*: no bite in that row reaches a P-position. A position is P when it is open in
//! every table, and it then closes its own bit in each.
//!
//! A bite can also shorten lower rows, so a P-position (.., v, v, rest) closes every
//! (.., x, y, rest) with x >= y >= v. No work is spent on that: when a row passes from v to
//! v + 1, its table *grows* by a copy of its last part ([`Layout::grow`]), and inherits just
//! those bits.
//!
//! Row 1's table lasts the whole run and is cut into a [`Slab`] for each b. Step (a, b) solves
//! one slab for one layer, and needs only steps (a, b - 1) and (a - 1, b).

mod blocks;
mod kernel;
mod layout;
mod pipeline;
mod planes;
mod slab;

pub use kernel::Kernel;
use layout::{Bits, Layout};
use slab::{Slab, Slabs};

use crate::model::{Board, Packing, Position, Result, tuples};
use crate::stream::{Layers, Sink, Stream};
use crate::tuning::sieve::{LANES, LINE_LANES, TILE};

pub(super) struct Sieve {
    packing: Packing,
    last_a: usize,
    last_b: usize,
    layout: Layout,
    kernel: kernel::Chosen,
    is_misere: bool,
}

/// A layer under way.
struct Lane {
    a: usize,
    /// Row 2's table.
    row2: Bits,
    /// No last row above this is open in `row2`. It only shortens the scans.
    cap: usize,
    positions: Vec<Position>,
}

impl Sieve {
    pub fn new(board: &Board, kernel: Kernel, is_misere: bool) -> Self {
        // One or two rows are a slice of three whose lower rows are empty.
        let mut bounds: Vec<_> = board.bounds().iter().map(|&bound| bound as usize).collect();
        bounds.resize(bounds.len().max(3), 0);
        Self {
            packing: board.packing(),
            last_a: bounds[0],
            last_b: bounds[1],
            layout: Layout::new(&bounds[2..]),
            kernel: kernel.choose(),
            is_misere,
        }
    }

    /// Delivers the layers from `first` on. `known` holds the earlier ones, if there are any.
    pub fn solve(&self, known: Option<&dyn Stream>, first: u64, sink: &dyn Sink) -> Result<()> {
        let mut slabs = Slabs::new(self);
        if let Some(known) = known {
            known.fold(
                |layer| Ok((layer.a as usize, layer.positions.to_vec())),
                |(a, positions)| {
                    slabs.replay(self, a, &positions);
                    Ok(())
                },
            )?;
        }
        pipeline::run(self, slabs, first as usize, sink)
    }

    /// How many layers a thread takes through the slabs together. With five rows or more, a
    /// layer's own tables are too large to keep several.
    pub fn lanes(&self) -> usize {
        match self.layout.dimensions() {
            1 => LINE_LANES,
            2 => LANES,
            _ => 1,
        }
    }

    /// Under misere play the poisoned square alone is N, and so closes nothing.
    fn skips(&self, a: usize, b: usize) -> bool {
        self.is_misere && (a, b) == (1, 0)
    }

    /// The first two rows of a position, packed.
    fn prefix(&self, a: usize, b: usize) -> u64 {
        self.packing.pack(&[a as u64, b as u64][..self.packing.rows().min(2)]).0
    }

    /// An estimate of the peak memory in bytes, given the P-positions of the largest layer.
    pub fn memory(board: &Board, threads: usize, layer: f64) -> f64 {
        let sieve = Self::new(board, Kernel::Portable, false);
        let slab = |b| sieve.layout.size(0, b) as f64 + slab::OVERHEAD;
        // Exhausted slabs are freed. Observed: those with b < 0.4 a up to four rows, and on a
        // slice those for which a - b is well above the number of cells in the lower rows.
        let lower_cells = board.bounds().iter().skip(2).sum::<u64>() as usize;
        let mut first = sieve.last_b.saturating_sub(2 * lower_cells + 64);
        if board.rows() <= 4 {
            first = first.max(sieve.last_b / 5 * 2);
        }
        let row1: f64 = (first..=sieve.last_b).map(slab).sum();

        let lanes = sieve.lanes() as f64;
        let tables = match sieve.layout.dimensions() {
            1 => 0.0,
            2 => lanes * TILE as f64 * 4.2 * tuples(&board.bounds()[2..3]),
            _ => blocks::Blocks::memory(&sieve),
        };
        let busy = threads.min(sieve.last_a.div_ceil(sieve.lanes())) as f64;
        row1 + busy * (tables + lanes * (slab(sieve.last_b) + 12.0 * layer))
    }
}
