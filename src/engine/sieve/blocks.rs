//! A tile of a board with three rows, or five and more: one step at a time, one row at a time.
//!
//! Going down a row, the tables of all the rows above are merged into one block. So each depth
//! works on just two, however many rows there are, and a merged block with nothing open is
//! skipped whole. What closes in the merged block is then closed in the two that it came from.

use super::kernel::{self, Progress, Run};
use super::{Bits, Lane, Sieve, Slab};
use crate::model::Position;

pub(super) struct Blocks {
    /// For each depth from 1 down to the plane: the merged block, and the table of the row above.
    depths: Vec<[Bits; 2]>,
    progress: Option<Progress>,
}

impl Blocks {
    fn sizes(sieve: &Sieve) -> impl Iterator<Item = usize> {
        (1..sieve.layout.dimensions() - 1).map(|depth| sieve.layout.size(depth, sieve.last_b))
    }

    pub fn memory(sieve: &Sieve) -> f64 {
        Self::sizes(sieve).map(|size| 2.0 * size as f64).sum()
    }

    pub fn new(sieve: &Sieve) -> Self {
        let plane = sieve.layout.dimensions().checked_sub(2);
        Self {
            depths: Self::sizes(sieve).map(|size| [size; 2].map(Bits::closed)).collect(),
            progress: plane.map(|depth| Progress::new(&sieve.layout, depth, sieve.last_b)),
        }
    }

    pub fn solve(&mut self, sieve: &Sieve, lanes: &mut [Lane], tile: &mut [Slab]) {
        let layout = &sieve.layout;
        for column in 0..tile.len() {
            let (slab, later) = tile[column..].split_first_mut().expect("a slab in each column");
            let b = slab.b;
            for lane in lanes.iter_mut().filter(|lane| b <= lane.a) {
                let prefix = sieve.prefix(lane.a, b);
                let tables = [&mut *slab.bits, &mut *lane.row2];
                if sieve.skips(lane.a, b) {
                    // Nothing closes, but the tables still grow.
                } else if let Some(progress) = &mut self.progress {
                    let mut walk = Walk { sieve, progress, positions: &mut lane.positions };
                    walk.block(tables, &mut self.depths, 0, b, prefix);
                } else if let Some(c) =
                    sieve.kernel.take_first(tables, slab.start, layout.top(0, b))
                {
                    lane.positions.push(Position(prefix | c as u64));
                }
                layout.grow(&mut lane.row2, 0, b);
                if let (true, Some(next)) = (b == lane.a, later.first_mut()) {
                    next.inherit(layout, slab);
                }
            }
        }
    }
}

struct Walk<'a> {
    sieve: &'a Sieve,
    progress: &'a mut Progress,
    positions: &'a mut Vec<Position>,
}

impl Walk<'_> {
    /// Finds the P-positions that start with `prefix`, and closes them in both tables.
    fn block(
        &mut self,
        [upper, own]: [&mut [u8]; 2],
        depths: &mut [[Bits; 2]],
        depth: usize,
        limit: usize,
        prefix: u64,
    ) {
        let Some(([merged, next], deeper)) = depths.split_first_mut() else {
            return self.plane([upper, own], depth, limit, prefix);
        };
        let Sieve { layout, packing, .. } = self.sieve;
        let starts = layout.starts(depth);
        let top = layout.top(depth, limit);
        let mut started = false;
        for length in 0..top + 1 {
            let start = starts[length];
            let size = starts[length + 1] - starts[length];
            let upper = &mut upper[start..];
            let own = &mut own[start..];
            if merge(merged, upper, own, size) {
                if !std::mem::replace(&mut started, true) {
                    next[..size].fill(!0);
                }
                let before = self.positions.len();
                let prefix = prefix | (length as u64) << packing.shift(depth + 2);
                self.block([merged, next], deeper, depth + 1, length, prefix);
                if self.positions.len() > before {
                    unmerge(merged, upper, own, size);
                }
            }
            if started && length < top {
                layout.grow(next, depth + 1, length);
            }
        }
    }

    fn plane(&mut self, planes: [&mut [u8]; 2], depth: usize, limit: usize, prefix: u64) {
        let Sieve { layout, packing, kernel, .. } = self.sieve;
        let starts = layout.starts(depth);
        let end = layout.top(depth, limit) + 1;
        let cap = layout.top(depth + 1, limit);
        let position = |c: usize, d: usize| Position(prefix | (c << packing.bits() | d) as u64);
        if cap < 64 {
            kernel::sweep_narrow(planes, &starts[..end], cap, |c, d| {
                self.positions.push(position(c, d))
            });
        } else {
            self.progress.restart(cap);
            // The shortest lines are the first to close for good.
            let closed = planes[0][..starts[end]]
                .as_chunks::<8>()
                .0
                .iter()
                .take_while(|&word| *word == [0; 8]);
            let from = layout.sub_block_at(depth, 8 * closed.count());
            kernel.sweep(Run { planes, starts, lines: from..end, progress: self.progress });
            let found = self.progress.found().iter();
            self.positions
                .extend(found.map(|&cd| position(cd as usize >> 16, cd as usize & 0xffff)));
        }
    }
}

/// Sets the first `size` bytes of `merged` to what is open in both tables, and says if any is.
fn merge(merged: &mut [u8], upper: &[u8], own: &[u8], size: usize) -> bool {
    let mut any = 0;
    for ((merged, upper), own) in merged[..size].iter_mut().zip(upper).zip(own) {
        *merged = upper & own;
        any |= *merged;
    }
    any != 0
}

/// Closes in both tables what has closed in `merged` since [`merge`].
fn unmerge(merged: &[u8], upper: &mut [u8], own: &mut [u8], size: usize) {
    for ((merged, upper), own) in merged[..size].iter().zip(upper).zip(own) {
        let closed = *upper & *own & !merged;
        *upper ^= closed;
        *own ^= closed;
    }
}
