//! A layer's P-positions in one tile, as they wait for the rest of the layer.
//!
//! They stay in the order found, at 4 bytes each. A band that has any adds 16 bytes, the count in
//! each slab, and then each slab's *lines*: `(c << 16 | d) + 1`, which is never 0.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::vector::{self, Task, Vector};
use super::{Face, SIDE, Words};
use crate::engine::Kernel;
use crate::model::Position;

const COUNTS: usize = SIDE / size_of::<u32>();

/// What each line of a face adds to the first one's c, in the place of c.
const SKEW: [u32; SIDE * SIDE] = {
    let mut skew = [0; SIDE * SIDE];
    let mut line = 0;
    while line < skew.len() {
        skew[line] = ((line / SIDE + line % SIDE) as u32) << 16;
        line += 1;
    }
    skew
};

/// Clears a band's marks, and gives them as lines, with 0 for none.
#[inline(always)]
pub(super) fn take(marks: &mut Face, band: usize) -> Face {
    let mut lines = [Words::CLOSED; SIDE];
    let first_c = ((SIDE * band) as u32).wrapping_sub(SIDE as u32 - 1) << 16;
    let places = cast_slice_mut::<_, u32>(&mut lines).iter_mut().zip(&SKEW);
    for ((line, skew), mark) in places.zip(cast_slice_mut::<_, u32>(marks)) {
        // A float's exponent is 127 more than the place of its bit.
        let d = (*mark & 0xffff) + (*mark >> 23 & 0xff);
        let rows = first_c.wrapping_add(skew + d).wrapping_sub(127);
        *line = if std::mem::take(mark) == 0 { 0 } else { rows.wrapping_add(1) };
    }
    lines
}

/// The c and d of a line.
pub(super) fn rows(line: u32) -> Option<(usize, usize)> {
    line.checked_sub(1).map(|rows| (rows as usize >> 16, rows as usize & 0xffff))
}

#[inline(always)]
pub(super) fn append(lines: &Face, found: &mut Vec<u32>) {
    if cast_slice::<_, u32>(lines).iter().fold(0, |any, line| any | line) == 0 {
        return;
    }
    // Half the lines are empty, too many for a branch: each is written, and then perhaps kept.
    let mut kept = [0; SIDE * SIDE];
    let mut counts = [0; SIDE];
    let mut total = 0;
    for (count, lane) in counts.iter_mut().zip((0..SIDE).rev()) {
        let before = total;
        for words in lines {
            kept[total % kept.len()] = words.0[lane];
            total += usize::from(words.0[lane] != 0);
        }
        *count = (total - before) as u8;
    }
    found.extend(cast::<_, [u32; COUNTS]>(counts));
    found.extend(&kept[..total]);
}

/// Empties `found` into a vector that just leaves room for [`unpack`] to read past the last line.
pub(super) fn finish(found: &mut Vec<u32>) -> Vec<u32> {
    let finished = if found.is_empty() { Vec::new() } else { [found, &[0; SIDE][..]].concat() };
    found.clear();
    finished
}

/// Writes the positions in order, and counts them. `first` has the tile's a and first b, and `out`
/// is at least as long as `found`.
pub(in super::super) fn unpack(
    kernel: Kernel,
    found: &[u32],
    first: u64,
    out: &mut [Position],
) -> usize {
    struct Unpack<'a>(&'a [u32], u64, &'a mut [Position]);
    impl Task for Unpack<'_> {
        type Output = usize;

        #[inline(always)]
        fn run<V: Vector>(self) -> usize {
            // They were written long ago, and each band's place depends on the one before.
            self.0.chunks(SIDE).for_each(V::prefetch);
            in_order(self.0, self.1, self.2)
        }
    }
    vector::run(kernel, Unpack(found, first, out))
}

#[inline(always)]
fn in_order(found: &[u32], first: u64, out: &mut [Position]) -> usize {
    let mut bands = Vec::new();
    let mut next = 0;
    while next + SIDE < found.len() {
        let counts: &[u8] = cast_slice(&found[next..][..COUNTS]);
        bands.push((counts, next + COUNTS));
        next += COUNTS + counts.iter().map(|&count| usize::from(count)).sum::<usize>();
    }
    let mut filled = 0;
    for slab in 0..SIDE {
        let prefix = first + ((slab as u64) << 32) - 1;
        for (counts, start) in &mut bands {
            // Copying all 16 places is quicker than counting them out.
            let lines: &[u32; SIDE] = found[*start..].first_chunk().expect("room after the last");
            let positions = lines.map(|line| Position(prefix.wrapping_add(line.into())));
            out[filled..][..SIDE].copy_from_slice(&positions);
            *start += usize::from(counts[slab]);
            filled += usize::from(counts[slab]);
        }
    }
    filled
}
