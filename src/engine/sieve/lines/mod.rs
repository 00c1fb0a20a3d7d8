//! The tiles of a board with three rows, or five and more: one step at a time, one line at a time.

mod blocks;
mod layout;
mod slab;
mod sweep;

use std::io::Read;
use std::ops::Range;

use blocks::Blocks;
use layout::Bits;
pub(super) use layout::Layout;
use slab::Slab;

use super::{Found, Link, Packet, Shape, Tile};
use crate::model::{Position, Result};
use crate::stream::Put;

/// The slabs of a stack, as far as the layers have come.
#[derive(Default)]
pub(super) struct Stack(Vec<Slab>);

/// The bytes of a stack, and of the tables of a batch as they leave it.
pub(super) fn sizes(shape: &Shape, first_b: usize) -> [f64; 2] {
    let slab = |b| shape.side() as f64 * (shape.layout.size(0, b) as f64 + slab::OVERHEAD);
    [slab(first_b), slab(shape.bounds[1]) + Blocks::memory(&shape.layout, first_b)]
}

/// The positions in a tile's list, which has each as two halves.
pub(super) fn read(list: &[u32]) -> impl Iterator<Item = Position> {
    list.as_chunks().0.iter().map(|&[low, high]| Position(u64::from(high) << 32 | u64::from(low)))
}

impl Stack {
    pub fn is_exhausted(&self) -> bool {
        self.0.iter().all(Slab::is_exhausted)
    }

    pub fn seed(&self, _: &Shape, b: usize) -> Packet {
        self.0[b - self.0[0].b].bits.0.clone()
    }

    /// Makes the slab after b from its seed. Before the first layer there is none.
    pub fn sow(&mut self, shape: &Shape, b: usize, seed: &Packet) {
        let layout = &shape.layout;
        self.0.push(if seed.is_empty() {
            Slab::origin(layout)
        } else {
            Slab::after(layout, b, seed)
        });
    }

    /// Makes the slab for the next layer, if that is in the tile.
    fn end_layer(&mut self, shape: &Shape, tile: &Tile, a: usize) {
        if tile.is_diagonal() && tile.layers.contains(&(a + 1)) && a < shape.bounds[1] {
            let last = &self.0[self.0.len() - 1];
            self.0.push(Slab::after(&shape.layout, a, &last.bits.0));
        }
    }

    /// Row 2's tables are a packet for each layer.
    pub fn solve(&mut self, shape: &Shape, tile: &Tile, link: &Link) -> Result<Found> {
        let layout = &shape.layout;
        let first_b = self.0[0].b;
        let mut blocks = Blocks::new(layout, first_b);
        let mut found = Vec::new();
        for a in tile.layers.clone() {
            let mut row2 = Bits(link.receive()?);
            if row2.is_empty() {
                row2 = Bits::closed(layout.size(0, shape.bounds[1]));
                row2[..layout.size(0, first_b)].fill(!0);
            }
            let mut positions = Vec::new();
            for slab in &mut self.0 {
                if !slab.is_exhausted() && !shape.skips(a, slab.b) {
                    blocks.step(shape, a, slab, &mut row2, &mut positions);
                }
                layout.grow(&mut row2, 0, slab.b);
            }
            self.end_layer(shape, tile, a);
            link.send(row2.0);
            found.push(positions.iter().flat_map(|p| [p.0 as u32, (p.0 >> 32) as u32]).collect());
        }
        self.0.iter_mut().for_each(Slab::skip_closed);
        Ok(found)
    }

    pub fn replay(&mut self, shape: &Shape, tile: &Tile, layers: &[&[Position]]) -> Result<()> {
        let first_b = self.0[0].b;
        for (a, positions) in tile.layers.clone().zip(layers) {
            for &position in *positions {
                let mut rows = shape.packing.unpack(position).skip(1).map(|length| length as usize);
                let b = rows.next().unwrap_or(0);
                shape.layout.close(&mut self.0[b - first_b].bits, rows);
            }
            self.end_layer(shape, tile, a);
        }
        self.0.iter_mut().for_each(Slab::skip_closed);
        Ok(())
    }

    /// The stack's bytes in a checkpoint, as `docs/format.md` specifies them.
    pub fn save(&self, shape: &Shape, put: &mut Put<'_>) -> Result<()> {
        let mut saved = Vec::new();
        for slab in &self.0 {
            shape.layout.each_line(0, slab.b, 0, &mut |line| saved.extend(&slab.bits[line]));
        }
        put(&saved)
    }

    pub fn load(shape: &Shape, slabs: Range<usize>, saved: &mut dyn Read) -> Option<Self> {
        let load = |b| {
            let mut slab = Slab::closed(&shape.layout, b);
            let mut is_whole = true;
            shape.layout.each_line(0, b, 0, &mut |line| {
                is_whole &= saved.read_exact(&mut slab.bits[line]).is_ok();
            });
            is_whole.then_some(slab)
        };
        slabs.map(load).collect::<Option<_>>().map(Self)
    }
}
