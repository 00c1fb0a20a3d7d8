//! The AVX2 kernel, for lines that are whole vectors.
//!
//! Along c, stretches where nearly every line holds a P-position alternate with long stretches
//! where none does. So the lines go in *batches*, and after an empty one the next is first checked
//! as a whole.
//!
//! Each line depends on the one before it through the step's own line, and waiting for that takes
//! several times as long as scanning. So a *group* of lines is scanned against the own line as it
//! stood before the group. Bits only ever close, so no line has its answer before the word found
//! for it, and most have it there. The lines are then settled in order.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::{OVERREAD, Progress, Run};
use crate::tuning::sieve::{BATCH, GROUP};

/// The bytes in a vector, and the vectors that one comparison covers.
pub(super) const VECTOR: usize = 32;
const SCAN: usize = 4;
const _: () = assert!(SCAN * VECTOR <= OVERREAD);

/// Proof that the processor has the instructions used here.
#[derive(Clone, Copy)]
pub(in super::super) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1")).then_some(Self(()))
    }

    pub(super) fn sweep(self, run: Run<'_>) {
        // SAFETY: `self` proves that the processor has the features.
        unsafe { sweep(run) }
    }

    pub(super) fn first_open(self, lines: [&[u8]; 2], start: usize, top: usize) -> usize {
        // SAFETY: `self` proves that the processor has the features.
        unsafe { first_open(lines, start, top) }
    }
}

#[target_feature(enable = "avx2,bmi1")]
fn sweep(run: Run<'_>) {
    run.each_stretch(8 * VECTOR, |planes, first, width, progress| {
        sweep_stretch(planes, first, width, progress);
    });
}

/// Lines of `width` bytes each, from line `first` on.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
pub(super) fn sweep_stretch(
    [upper, own]: [&mut [u8]; 2],
    first: usize,
    width: usize,
    progress: &mut Progress,
) {
    let planes = [cast_slice_mut(upper), cast_slice_mut(own)];
    match first.min(progress.cap) / (8 * VECTOR) + 1 {
        1 => sweep_lines::<1>(planes, first, width / VECTOR, progress),
        2 => sweep_lines::<2>(planes, first, width / VECTOR, progress),
        3 => sweep_lines::<3>(planes, first, width / VECTOR, progress),
        4 => sweep_lines::<4>(planes, first, width / VECTOR, progress),
        _ => sweep_lines::<0>(planes, first, width / VECTOR, progress),
    }
}

/// Lines of `width` vectors each, from line `c` on. Only the first `VECTORS` of each have open
/// bits; 0 stands for more than one comparison covers.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
fn sweep_lines<const VECTORS: usize>(
    [upper, own]: [&mut [__m256i]; 2],
    mut c: usize,
    width: usize,
    progress: &mut Progress,
) {
    let vectors = if VECTORS == 0 { c.min(progress.cap) / (8 * VECTOR) + 1 } else { VECTORS };
    let mut is_busy = progress.is_busy(c);
    let Progress { line, cap, found, count } = progress;
    let end = c + upper.len() / width;
    assert!(vectors <= width && upper.len() == own.len());

    // Bounds checks here cost about a sixth of the time, so the loop goes by pointers.
    let line = cast_slice_mut::<_, __m256i>(line)[..vectors].as_mut_ptr();
    let (room, mut added) = (found[*count..][..end - c].as_mut_ptr(), 0);
    let (mut upper, mut own) = (upper.as_mut_ptr(), own.as_mut_ptr());
    // SAFETY: `upper` and `own` stay at line c, and only lines before `end` are touched. Each of
    // those has `vectors` vectors or more, as has `line`, and adds at most one entry to `room`.
    unsafe {
        while c < end {
            let (batch, before) = (BATCH.min(end - c), added);
            let open = |[upper, own]: [*mut __m256i; 2], ahead: usize, i: usize| {
                let both = _mm256_and_si256(*upper.add(ahead * width + i), *line.add(i));
                _mm256_and_si256(both, *own.add(ahead * width + i))
            };
            if !is_busy {
                let mut any = _mm256_setzero_si256();
                for ahead in 0..batch {
                    any = (0..vectors)
                        .fold(any, |any, i| _mm256_or_si256(any, open([upper, own], ahead, i)));
                }
                if _mm256_testz_si256(any, any) != 0 {
                    (c, upper, own) = (c + batch, upper.add(batch * width), own.add(batch * width));
                    continue;
                }
            }
            let mut first_words = [0; GROUP];
            for index in 0..batch {
                if index % GROUP == 0 {
                    for (ahead, slot) in first_words.iter_mut().enumerate().take(batch - index) {
                        let word = first_word(vectors, |i| open([upper, own], ahead, i));
                        // Volatile only to stop the compiler from gathering these in a vector.
                        std::ptr::write_volatile(slot, word as u32);
                    }
                }
                for word in first_words[index % GROUP] as usize..4 * vectors {
                    let places = [upper, own, line].map(|line| line.cast::<u64>().add(word));
                    let words = places.map(|place| *place);
                    let open = words[0] & words[1] & words[2];
                    if open != 0 {
                        places
                            .into_iter()
                            .zip(words)
                            .for_each(|(place, word)| *place = word ^ _blsi_u64(open));
                        let d = 64 * word + open.trailing_zeros() as usize;
                        *room.add(added) = (c << 16 | d) as u32;
                        added += 1;
                        if d == c {
                            *cap = d;
                            super::close_from(
                                std::slice::from_raw_parts_mut(line.cast(), vectors * VECTOR),
                                d,
                            );
                        }
                        break;
                    }
                }
                (c, upper, own) = (c + 1, upper.add(width), own.add(width));
            }
            is_busy = added > before;
        }
    }
    *count += added;
}

/// The first 64-bit word with a bit set among the vectors that `open` gives, or else some index
/// past them.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
fn first_word(vectors: usize, open: impl Fn(usize) -> __m256i) -> usize {
    let (zero, mut first) = (_mm256_setzero_si256(), 0);
    loop {
        let open = |i: usize| if first + i < vectors { open(first + i) } else { zero };
        // Saturation keeps what is non-zero non-zero, so each word packs down to two bytes.
        // Packing works within 128-bit halves; the permutation restores the order.
        let halves = [_mm256_packs_epi32(open(0), open(1)), _mm256_packs_epi32(open(2), open(3))];
        let packed = _mm256_packs_epi16(halves[0], halves[1]);
        let packed = _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        let set = !_mm256_movemask_epi8(_mm256_cmpeq_epi16(packed, zero));
        if first + SCAN >= vectors || set != 0 {
            return 4 * first + set.trailing_zeros() as usize / 2;
        }
        first += SCAN;
    }
}

/// The least bit open in both lines, from byte `start` on; above `top` if none is up to there.
#[target_feature(enable = "avx2,bmi1")]
fn first_open(lines: [&[u8]; 2], start: usize, top: usize) -> usize {
    // Whole comparisons, which the room after each line allows.
    let bytes = (top / 8 + 1).saturating_sub(start).next_multiple_of(SCAN * VECTOR);
    let [upper, own]: [&[__m256i]; 2] = lines.map(|line| cast_slice(&line[start..start + bytes]));
    let open = |i: usize| _mm256_and_si256(upper[i], own[i]);
    match first_word(upper.len(), open) {
        word if word < 4 * upper.len() => {
            8 * start
                + 64 * word
                + cast::<_, [u64; 4]>(open(word / 4))[word % 4].trailing_zeros() as usize
        }
        _ => usize::MAX,
    }
}
