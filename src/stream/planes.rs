//! The compact form of a block's positions, which is both compressed and digested.
//!
//! Each position after the first becomes a *record*: in the low bytes, the change in its last
//! row plus 128; above them, the change in its other rows taken as one number. Both changes are
//! mostly small, so the records are split into byte *planes*, of which few hold any noise. A
//! path has no field for its last row, so its record is the change in the whole number.

use crate::model::{Packing, Position};

/// The most positions in a block. Like the rest of this file, it is part of every digest.
pub(crate) const BLOCK: usize = 16_384;

/// Centres a small change of either sign in the lowest byte.
const BIAS: u64 = 128;

#[derive(Default)]
pub(crate) struct Planes {
    /// Room for each half of the records.
    halves: [Vec<u32>; 2],
    /// The planes end to end, least significant first, without those above that are all zero.
    pub bytes: Vec<u8>,
}

/// The bits of the last row in a position, and in a record.
fn widths(packing: Packing) -> (u32, u32) {
    (packing.bits(), packing.bits().next_multiple_of(8))
}

impl Planes {
    /// Fills `bytes` from the positions of a block, and returns the number of planes.
    pub fn split(&mut self, packing: Packing, positions: &[Position]) -> u8 {
        let ((bits, low), last) = (widths(packing), packing.field());
        let record = move |(before, this): (&Position, &Position)| {
            let change = ((this.0 & last) + BIAS).wrapping_sub(before.0 & last);
            ((this.0 >> bits) - (before.0 >> bits)) << low | change & ((1 << low) - 1)
        };
        let records = positions.iter().zip(positions.get(1..).unwrap_or_default()).map(record);
        // Half a record at a time: 32-bit lanes vectorise far better, and one half mostly does.
        let mut planes = 0;
        let mut all = 0;
        self.bytes.clear();
        let [halves, _] = &mut self.halves;
        for half in [0, 32] {
            halves.resize(records.len(), 0);
            for (slot, record) in halves.iter_mut().zip(records.clone()) {
                *slot = (record >> half) as u32;
                all |= record;
            }
            while planes < (half + 32).min(64 - all.leading_zeros()).div_ceil(8) {
                let shift = 8 * (planes % 4);
                self.bytes.extend(halves.iter().map(move |half| (half >> shift) as u8));
                planes += 1;
            }
            if all >> 32 == 0 {
                break;
            }
        }
        planes as u8
    }

    /// Appends the `count` positions that start at `first` and go on as `bytes` says.
    pub fn join(
        &mut self,
        packing: Packing,
        first: Position,
        count: usize,
        out: &mut Vec<Position>,
    ) {
        let Some(records) = count.checked_sub(1) else { return };
        let ((bits, low), mask) = (widths(packing), packing.field());
        let mut upper = first.0 >> bits;
        let mut last = first.0;
        let next = move |record: u64| {
            upper = upper.wrapping_add(record >> low);
            last = last.wrapping_add(record.wrapping_sub(BIAS));
            Position(upper << bits | last & mask)
        };
        // The planes that are left out are zero.
        let has_higher = self.bytes.len() > 4 * records;
        self.bytes.resize(if has_higher { 8 } else { 4 } * records, 0);
        let [lower, higher] = &mut self.halves;
        out.push(first);
        weave(&self.bytes[..4 * records], lower);
        if has_higher {
            weave(&self.bytes[4 * records..], higher);
            let whole =
                |(&lower, &higher): (&u32, &u32)| u64::from(higher) << 32 | u64::from(lower);
            out.extend(lower.iter().zip(&*higher).map(whole).map(next));
        } else {
            out.extend(lower.iter().map(|&half| half.into()).map(next));
        }
    }
}

/// Makes words of four planes.
fn weave(planes: &[u8], words: &mut Vec<u32>) {
    let [w, x, y, z] =
        [0, 1, 2, 3].map(|plane| &planes[plane * planes.len() / 4..][..planes.len() / 4]);
    let pairs = |low: u8, high: u8| u32::from(u16::from(low) | u16::from(high) << 8);
    words.clear();
    words.extend(
        w.iter().zip(x).zip(y).zip(z).map(|(((&w, &x), &y), &z)| pairs(w, x) | pairs(y, z) << 16),
    );
}
