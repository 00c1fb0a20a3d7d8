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
    halves: Vec<u32>,
    records: Vec<u64>,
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
        for half in [0, 32] {
            self.halves.resize(records.len(), 0);
            for (slot, record) in self.halves.iter_mut().zip(records.clone()) {
                *slot = (record >> half) as u32;
                all |= record;
            }
            while planes < (half + 32).min(64 - all.leading_zeros()).div_ceil(8) {
                let shift = 8 * (planes % 4);
                self.bytes.extend(self.halves.iter().map(move |half| (half >> shift) as u8));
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
        self.records.clear();
        self.records.resize(records, 0);
        for (plane, bytes) in self.bytes.chunks(records.max(1)).enumerate() {
            for (record, &byte) in self.records.iter_mut().zip(bytes) {
                *record |= u64::from(byte) << (8 * plane);
            }
        }
        let ((bits, low), mask) = (widths(packing), packing.field());
        let mut upper = first.0 >> bits;
        let mut last = first.0;
        out.push(first);
        out.extend(self.records.iter().map(move |&record| {
            upper = upper.wrapping_add(record >> low);
            last = last.wrapping_add(record.wrapping_sub(BIAS));
            Position(upper << bits | last & mask)
        }));
    }
}
