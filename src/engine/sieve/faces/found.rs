//! A layer's P-positions in one tile, as they wait for the rest of the layer.
//!
//! They stay in the order found, in words of 16 bits. A band that has any adds its number, their
//! count, for each slab a bit for each beat that has one, and then each slab's values of d.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{Face, SIDE, Words};
use crate::engine::vector::{Kernel, Task, Vector};
use crate::model::Position;

/// The words of a band before its values of d.
const HEAD: usize = 2 + SIDE;

/// The beats that one byte stands for.
const HALF: usize = SIDE / 2;

/// For each byte, the places of its bits, and their count.
const PLACES: [([u8; HALF], u8); 256] = {
    let mut all = [([0; HALF], 0); 256];
    let mut index = 0;
    while index < 256 * HALF {
        let (byte, place) = (index / HALF, index % HALF);
        let (places, count) = &mut all[byte];
        if byte >> place & 1 != 0 {
            places[*count as usize] = place as u8;
            *count += 1;
        }
        index += 1;
    }
    all
};

/// Clears a band's marks, and gives for each line `1 << 16 | d`, or 0 if it has no P-position.
#[inline(always)]
pub(super) fn take(marks: &mut Face) -> Face {
    let mut lines = [Words::CLOSED; SIDE];
    let places = cast_slice_mut::<_, u32>(&mut lines).iter_mut();
    for (line, mark) in places.zip(cast_slice_mut::<_, u32>(marks)) {
        // A float's exponent is 127 more than the place of its bit.
        let found = (*mark & 0xffff) + (*mark >> 23 & 0xff) + ((1 << 16) - 127);
        *line = if std::mem::take(mark) == 0 { 0 } else { found };
    }
    lines
}

/// The c and d of the P-positions in one slab, counted from the stack's first.
pub(super) fn in_slab(lines: &Face, band: usize, slab: usize) -> impl Iterator<Item = [usize; 2]> {
    let lines = lines.iter().map(move |words| words.0[SIDE - 1 - slab] as usize);
    let found = (SIDE * band..).zip(lines).filter(|&(_, line)| line != 0);
    found.map(move |(beat, line)| [beat - slab, line & 0xffff])
}

#[inline(always)]
pub(super) fn append<V: Vector>(lines: &Face, band: usize, found: &mut Vec<u16>) {
    let mut beats = Words::CLOSED;
    for lane in (0..SIDE).step_by(V::LANES) {
        let mut bits = V::splat(0);
        for (beat, words) in lines.iter().enumerate() {
            bits = bits | V::splat(1 << beat) & !V::load(&words.0[lane..]).is_zero();
        }
        bits.store(&mut beats.0[lane..]);
    }
    if beats.any() == 0 {
        return;
    }
    // Half the lines are empty, too many for a branch: each is written, and then perhaps kept.
    let mut kept = [0; SIDE * SIDE];
    let mut total = 0;
    for lane in (0..SIDE).rev() {
        for words in lines {
            kept[total % kept.len()] = words.0[lane] as u16;
            total += usize::from(words.0[lane] != 0);
        }
    }
    found.extend([band as u16, total as u16]);
    found.extend(beats.0.iter().rev().map(|&beats| beats as u16));
    found.extend(&kept[..total]);
}

/// Empties `found` into a vector that just leaves room for [`unpack`] to read past the last line.
pub(super) fn finish(found: &mut Vec<u16>) -> Vec<u32> {
    if !found.is_empty() {
        found.resize((found.len() + HALF).next_multiple_of(2), 0);
    }
    let finished = bytemuck::pod_collect_to_vec(found);
    found.clear();
    finished
}

/// Writes the positions in order, and counts them. `first` has the tile's a and first b, and `out`
/// is at least twice as long as `found`.
pub(in super::super) fn unpack(
    kernel: Kernel,
    found: &[u32],
    first: u64,
    out: &mut [Position],
) -> usize {
    struct Unpack<'a>(&'a [u32], u64, &'a mut [Position]);
    impl Task for Unpack<'_> {
        type Output = usize;
        const TAKES_AVX512: bool = true;

        #[inline(always)]
        fn run<V: Vector>(self) -> usize {
            // They were written long ago, and each band's place depends on the one before.
            self.0.chunks(SIDE).for_each(V::prefetch);
            in_order(cast_slice(self.0), self.1, self.2)
        }
    }
    kernel.call(Unpack(found, first, out))
}

#[inline(always)]
fn in_order(found: &[u16], first: u64, out: &mut [Position]) -> usize {
    let mut bands = Vec::new();
    let mut next = 0;
    while let Some([band, count, beats @ ..]) = found[next..].first_chunk::<HEAD>() {
        bands.push((SIDE * usize::from(*band), beats, next + HEAD));
        next += HEAD + usize::from(*count);
    }
    let mut filled = 0;
    for slab in 0..SIDE {
        let prefix = first + ((slab as u64) << 32) - ((slab as u64) << 16);
        for (first_beat, beats, start) in &mut bands {
            for (half, byte) in beats[slab].to_le_bytes().into_iter().enumerate() {
                let prefix = prefix + (((*first_beat + HALF * half) as u64) << 16);
                let (places, count) = &PLACES[usize::from(byte)];
                // Copying all 8 places is quicker than counting them out.
                let ds: &[u16; HALF] = found[*start..].first_chunk().expect("room after the last");
                let position = |index: usize| {
                    Position(prefix + (u64::from(places[index]) << 16 | u64::from(ds[index])))
                };
                let positions: [Position; HALF] = std::array::from_fn(position);
                out[filled..][..HALF].copy_from_slice(&positions);
                *start += usize::from(*count);
                filled += usize::from(*count);
            }
        }
    }
    filled
}
