//! Row 1's table: the state that passes from layer to layer.

use std::collections::VecDeque;

use super::{Bits, Layout, Sieve};
use crate::model::Position;

/// About how many bytes a slab takes besides its bits.
pub(super) const OVERHEAD: f64 = 256.0;

/// Row 1's table for one b.
pub(super) struct Slab {
    pub b: usize,
    pub bits: Bits,
    size: usize,
    /// Every byte before this one is closed.
    pub start: usize,
}

impl Slab {
    pub fn closed(layout: &Layout, b: usize) -> Self {
        let size = layout.size(0, b);
        Self { b, bits: Bits::closed(size), size, start: 0 }
    }

    /// Fills this slab from the one before it, as the layer a = b - 1 left that.
    pub fn inherit(&mut self, layout: &Layout, before: &Self) {
        self.bits[..before.size].copy_from_slice(&before.bits[..before.size]);
        layout.grow(&mut self.bits, 0, before.b);
    }

    /// Moves `start` past what has closed since the last call, a whole vector at a time.
    pub fn skip_closed(&mut self) {
        let (vectors, _) = self.bits[self.start..self.size.next_multiple_of(32)].as_chunks::<32>();
        self.start += 32 * vectors.iter().take_while(|&vector| *vector == [0; 32]).count();
    }

    /// Whether no later layer has a P-position with this b.
    pub fn is_exhausted(&self) -> bool {
        self.start >= self.size
    }

    /// The first length of row 3 whose sub-block may be open.
    pub fn first_open(&self, layout: &Layout) -> usize {
        layout.sub_block_at(0, self.start)
    }
}

/// The slabs between two layers, in order of b, from the first that is not exhausted.
pub(super) struct Slabs(pub VecDeque<Slab>);

impl Slabs {
    /// The slabs as layer 1 finds them.
    pub fn new(sieve: &Sieve) -> Self {
        let mut first = Slab::closed(&sieve.layout, 0);
        first.bits[0] = 1;
        let mut slabs = Self(VecDeque::from([first]));
        slabs.replay(sieve, 0, &[]);
        slabs
    }

    /// Does to the slabs what solving layer `a` did, from its P-positions alone.
    pub fn replay(&mut self, sieve: &Sieve, a: usize, positions: &[Position]) {
        let first_b = self.0.front().map_or(0, |slab| slab.b);
        for &position in positions {
            let mut rows = sieve.packing.unpack(position).skip(1).map(|length| length as usize);
            let b = rows.next().unwrap_or(0);
            if let Some(slab) = self.0.get_mut(b.wrapping_sub(first_b)) {
                sieve.layout.close(&mut slab.bits, rows);
            }
        }
        if let Some(last) = self.0.back().filter(|_| a < sieve.last_b) {
            let mut next = Slab::closed(&sieve.layout, a + 1);
            next.inherit(&sieve.layout, last);
            self.0.push_back(next);
        }
        let exhausted = |slab: &mut Slab| {
            slab.skip_closed();
            slab.is_exhausted()
        };
        while self.0.front_mut().is_some_and(exhausted) {
            self.0.pop_front();
        }
    }
}
