//! The AVX-512 kernel, for the same lines as the AVX2 one, and in the same batches.
//!
//! Masks pick the first open word of a line without leaving the registers, so the step's own line
//! stays in them and is not waited for. Lines too long for that go to the AVX2 kernel.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::{bytes_of, bytes_of_mut, pod_read_unaligned};

use super::avx2::{self, Avx2};
use super::{Progress, Run};
use crate::tuning::sieve::BATCH;

/// The bytes in a vector. A line may end half way through one.
const VECTOR: usize = super::WIDEST;

/// Proof that the processor has the instructions used here.
#[derive(Clone, Copy)]
pub(in super::super) struct Avx512(pub(super) Avx2);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq");
        Avx2::detect().filter(|_| found).map(Self)
    }

    pub(super) fn sweep(self, run: Run<'_>) {
        // SAFETY: `self` proves that the processor has the features.
        unsafe { sweep(run) }
    }
}

#[target_feature(enable = "avx512bw,avx512dq,bmi1")]
fn sweep(run: Run<'_>) {
    run.each_stretch(8 * avx2::VECTOR, |planes, first, width, progress| {
        match first.min(progress.cap) / (8 * VECTOR) + 1 {
            1 => sweep_lines::<1>(planes, first, width, progress),
            2 => sweep_lines::<2>(planes, first, width, progress),
            3 => sweep_lines::<3>(planes, first, width, progress),
            4 => sweep_lines::<4>(planes, first, width, progress),
            5 => sweep_lines::<5>(planes, first, width, progress),
            6 => sweep_lines::<6>(planes, first, width, progress),
            7 => sweep_lines::<7>(planes, first, width, progress),
            8 => sweep_lines::<8>(planes, first, width, progress),
            _ => avx2::sweep_stretch(planes, first, width, progress),
        }
    });
}

/// Lines of `width` bytes each, from line `c` on. Only the first `VECTORS` of each have open bits.
#[inline]
#[target_feature(enable = "avx512bw,avx512dq,bmi1")]
fn sweep_lines<const VECTORS: usize>(
    [upper, own]: [&mut [u8]; 2],
    mut c: usize,
    width: usize,
    progress: &mut Progress,
) {
    let mut is_busy = progress.is_busy(c);
    let Progress { line: saved, cap, found, count } = progress;
    let saved = &mut saved[..VECTORS * VECTOR];
    let mut line: [__m512i; VECTORS] =
        from_fn(|i| pod_read_unaligned(&saved[i * VECTOR..][..VECTOR]));
    let end = c + upper.len() / width;
    assert!(VECTORS * VECTOR <= width + VECTOR / 2 && upper.len() == own.len());
    let last_words = if VECTORS * VECTOR <= width { 0xff } else { 0x0f };

    let zero = _mm512_setzero_si512();
    let (room, mut added) = (found[*count..][..end - c].as_mut_ptr(), 0);
    let (mut upper, mut own) = (upper.as_mut_ptr(), own.as_mut_ptr());
    // SAFETY: `upper` and `own` stay at line c, and only lines before `end` are touched. The mask
    // keeps each load within its line, and only a word that was loaded can be open and so written.
    // A line adds at most one entry to `room`.
    unsafe {
        let open_in_both = |[upper, own]: [*mut u8; 2], ahead: usize, i: usize| {
            let words = if i + 1 == VECTORS { last_words } else { 0xff };
            let at = ahead * width + i * VECTOR;
            let upper = _mm512_maskz_loadu_epi64(words, upper.add(at).cast());
            _mm512_and_si512(upper, _mm512_maskz_loadu_epi64(words, own.add(at).cast()))
        };
        while c < end {
            let (batch, before) = (BATCH.min(end - c), added);
            if !is_busy {
                let mut any = [zero; VECTORS];
                for ahead in 0..batch {
                    for (i, any) in any.iter_mut().enumerate() {
                        *any = _mm512_or_si512(*any, open_in_both([upper, own], ahead, i));
                    }
                }
                if open_words(any, line) == 0 {
                    (c, upper, own) = (c + batch, upper.add(batch * width), own.add(batch * width));
                    continue;
                }
            }
            for _ in 0..batch {
                let both = from_fn(|i| open_in_both([upper, own], 0, i));
                if let Some((word, bit)) = take_first(both, &mut line) {
                    for plane in [upper, own] {
                        let place = plane.cast::<u64>().add(word);
                        place.write_unaligned(place.read_unaligned() ^ bit);
                    }
                    let d = 64 * word + bit.trailing_zeros() as usize;
                    *room.add(added) = (c << 16 | d) as u32;
                    added += 1;
                    if d == c {
                        // On a copy, since taking the address of `line` would keep it in memory.
                        let mut capped = line;
                        super::close_from(bytes_of_mut(&mut capped), d);
                        (*cap, line) = (d, capped);
                    }
                }
                (c, upper, own) = (c + 1, upper.add(width), own.add(width));
            }
            is_busy = added > before;
        }
    }
    saved.copy_from_slice(bytes_of(&line));
    *count += added;
}

/// A bit for each 64-bit word in which the two lines share an open bit.
#[inline]
#[target_feature(enable = "avx512bw,avx512dq,bmi1")]
fn open_words<const VECTORS: usize>(x: [__m512i; VECTORS], y: [__m512i; VECTORS]) -> u64 {
    (0..VECTORS)
        .fold(0, |words, i| words | u64::from(_mm512_test_epi64_mask(x[i], y[i])) << (8 * i))
}

/// Closes in `line` the first bit that is open in `other` too. Gives the index of its word, and
/// that word with no other bit set.
#[inline]
#[target_feature(enable = "avx512bw,avx512dq,bmi1")]
fn take_first<const VECTORS: usize>(
    other: [__m512i; VECTORS],
    line: &mut [__m512i; VECTORS],
) -> Option<(usize, u64)> {
    let words = open_words(other, *line);
    if words == 0 {
        return None;
    }
    let zero = _mm512_setzero_si512();
    let mut taken = zero;
    for i in 0..VECTORS {
        let first_word = (_blsi_u64(words) >> (8 * i)) as u8;
        let open = _mm512_and_si512(other[i], line[i]);
        let lowest_bits = _mm512_and_si512(open, _mm512_sub_epi64(zero, open));
        line[i] = _mm512_mask_xor_epi64(line[i], first_word, line[i], lowest_bits);
        taken = _mm512_mask_mov_epi64(taken, first_word, lowest_bits);
    }
    let word = words.trailing_zeros();
    let index = _mm512_zextsi128_si512(_mm_cvtsi32_si128(word as i32));
    let bit = _mm_cvtsi128_si64(_mm512_castsi512_si128(_mm512_permutexvar_epi64(index, taken)));
    Some((word as usize, bit as u64))
}
