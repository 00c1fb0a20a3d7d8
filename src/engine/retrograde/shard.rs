//! The P-positions of one cell count, in hash sets.
//!
//! A shard is cut into sets that are just full, which takes a third less memory than one set. Each
//! then covers a narrow range of a, which lets a layer be read out without sorting everything.

use std::hash::Hash;
use std::ops::RangeInclusive;

use ahash::AHashSet;

use crate::model::{Packing, Position};
use crate::tuning::retrograde::PIECE;

/// A position without its last row, which the cell count implies: `u32` where that fits.
pub(super) trait Key: Copy + Ord + Hash + Send + Sync + Into<u64> {
    fn narrow(key: u64) -> Self;
}

impl Key for u32 {
    fn narrow(key: u64) -> Self {
        key as u32
    }
}

impl Key for u64 {
    fn narrow(key: u64) -> Self {
        key
    }
}

/// Turns positions into keys and back. Fields are as narrow as the board allows.
/// Where even those are too wide, `bits` is 0 and a key is a path, as in [`Packing`].
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub bits: u32,
    pub packing: Packing,
}

impl Keys {
    pub fn pack<K: Key>(self, rows: &[u64]) -> K {
        if self.bits == 0 {
            return K::narrow(self.packing.pack(rows).0);
        }
        K::narrow(rows[..rows.len() - 1].iter().fold(0, |key, length| key << self.bits | length))
    }

    #[inline(always)]
    pub fn unpack<K: Key>(self, key: K, mut cells: u64, rows: &mut [u64]) {
        let mut key = key.into();
        let last = rows.len() - 1;
        // Testing the rows first lets the compiler drop this where they are few and constant.
        if last > 8 && self.bits == 0 {
            rows.iter_mut().zip(self.packing.unpack(Position(key))).for_each(|(row, x)| *row = x);
            return;
        }
        for length in rows[..last].iter_mut().rev() {
            *length = key & ((1 << self.bits) - 1);
            key >>= self.bits;
            cells -= *length;
        }
        rows[last] = cells;
    }
}

pub(super) struct Shard<K>(pub Box<[Piece<K>]>);

pub(super) struct Piece<K> {
    pub keys: AHashSet<K>,
    pub layers: RangeInclusive<u64>,
    /// The most cells that a predecessor of any of them has.
    pub reach: u64,
    greatest: K,
}

impl<K: Key> Shard<K> {
    /// `describe` gives a key's layer, and the most cells that a predecessor of it has.
    pub fn new(ascending: &[K], mut describe: impl FnMut(K) -> (u64, u64)) -> Self {
        let piece = |keys: &[K]| Piece {
            keys: keys.iter().copied().collect(),
            layers: describe(keys[0]).0..=describe(keys[keys.len() - 1]).0,
            reach: keys.iter().map(|&key| describe(key).1).max().unwrap_or(0),
            greatest: keys[keys.len() - 1],
        };
        Self(ascending.chunks(PIECE).map(piece).collect())
    }

    pub fn contains(&self, key: K) -> bool {
        let piece = self.0.partition_point(|piece| piece.greatest < key);
        self.0.get(piece).is_some_and(|piece| piece.keys.contains(&key))
    }
}
