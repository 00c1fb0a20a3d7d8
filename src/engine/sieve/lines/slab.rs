//! Row 1's table for one b.

use super::{Bits, Layout};
use crate::stream::Words;

/// About how many bytes a slab takes besides its bits.
pub(super) const OVERHEAD: f64 = 256.0;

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

    /// The slab for b = 0, before the first layer.
    pub fn origin(layout: &Layout) -> Self {
        let mut slab = Self::closed(layout, 0);
        slab.bits[0] = 1;
        slab
    }

    /// The slab after b, from that one's bits as the layer a = b left them.
    pub fn after(layout: &Layout, b: usize, before: &[Words]) -> Self {
        let mut slab = Self::closed(layout, b + 1);
        slab.bits.0[..before.len()].copy_from_slice(before);
        layout.grow(&mut slab.bits, 0, b);
        slab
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
}
