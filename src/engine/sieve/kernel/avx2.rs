//! The AVX2 kernel: up to 1,024 bits at a time, several steps interleaved.
//!
//! Along c, stretches where nearly every line holds a P-position alternate with long stretches
//! where none does. So the lines go in *batches*. A step whose last batch was empty first checks
//! the next one as a whole, which is several times cheaper. The other steps go through the batch
//! in lockstep, without branching on whether or where a line has its P-position.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::Range;

use super::{LANES, OVERREAD, Progress, Run};

/// Lines in a batch. Longer ones cost less to set up, but fewer of them are empty.
const BATCH: usize = 16;

/// Lines of a step that are scanned before any of them is settled. In a larger group, an earlier
/// line more often takes the bit that a later one saw, and the later one is scanned again.
const GROUP: usize = 2;

/// The bytes that one scan covers.
const STRIDE: usize = 128;
const _: () = assert!(STRIDE + size_of::<u32>() <= OVERREAD);

/// Proof that the processor has the instructions used here.
#[derive(Clone, Copy)]
pub(in super::super) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1")).then_some(Self(()))
    }

    pub(super) fn sweep(self, runs: &mut [Run<'_>], starts: &[usize], from: usize) {
        assert!(runs.len() <= LANES && runs.is_sorted_by(|x, y| x.end >= y.end));
        for Run { planes: [upper, own], end, progress } in runs.iter().filter(|run| from < run.end)
        {
            assert!(
                starts[end - 1] + progress.cap.min(end - 1) / 8 + OVERREAD
                    <= upper.len().min(own.len())
            );
            assert!(progress.cap / 8 + OVERREAD <= progress.line.len());
            assert!(progress.count + (end - from) <= progress.found.len());
        }
        // SAFETY: `self` proves the features. `starts` ascends, so what the assertions say of
        // each run's last line holds for the others.
        unsafe { sweep(runs, starts, from) }
    }

    #[inline]
    pub(super) fn first_open(self, [upper, own]: [&[u8]; 2], start: usize, top: usize) -> usize {
        assert!(start.max(top / 8) + OVERREAD <= upper.len().min(own.len()));
        // SAFETY: `self` proves the features, and the assertion covers every byte read.
        unsafe {
            let lines = [upper.as_ptr(), own.as_ptr()];
            let at = first_word::<2, ANY>(lines, start, top);
            8 * at + (word(lines[0], at) & word(lines[1], at)).trailing_zeros() as usize
        }
    }
}

/// In place of a number of vectors: as many as it takes.
const ANY: usize = 5;

/// Calls a function with the number of vectors that reach bit `top` as a constant.
macro_rules! up_to {
    ($top:expr, $function:ident $arguments:tt) => {
        match $top / 256 {
            0 => $function::<1> $arguments,
            1 => $function::<2> $arguments,
            2 => $function::<3> $arguments,
            3 => $function::<4> $arguments,
            _ => $function::<ANY> $arguments,
        }
    };
}

/// A run, as the inner loop wants it.
#[derive(Clone, Copy, Default)]
struct Lane {
    upper: *mut u8,
    own: *mut u8,
    line: *mut u8,
    found: *mut u32,
    cap: usize,
    end: usize,
    /// For each line of the group, the byte offset of the word to settle.
    at: [usize; GROUP],
    run: usize,
}

/// # Safety
/// As [`Avx2::sweep`] asserts: every line of a run, from `from` to its end, is followed by
/// [`OVERREAD`] bytes, and has a place in `found`.
#[target_feature(enable = "avx2,bmi1")]
unsafe fn sweep(runs: &mut [Run<'_>], starts: &[usize], from: usize) {
    let mut lanes = [Lane::default(); LANES];
    for batch in from / BATCH..runs.first().map_or(0, |run| run.end).div_ceil(BATCH) {
        let first = from.max(batch * BATCH);
        let (mut busy, mut top) = (0, 0);
        for (index, run) in runs.iter_mut().enumerate().take_while(|(_, run)| first < run.end) {
            run.progress.reach(first);
            let Progress { line, cap, found, count, .. } = &mut *run.progress;
            let end = run.end.min((batch + 1) * BATCH);
            let [upper, own] = run.planes.each_mut().map(|plane| plane.as_mut_ptr());
            let (line, run_top) = (line.as_mut_ptr(), (end - 1).min(*cap));
            let was_busy = *count > 0 && (found[*count - 1] >> 16) as usize + BATCH / 2 >= first;
            // SAFETY: these lines are among those that the caller vouches for.
            if was_busy
                || unsafe {
                    up_to!(run_top, any_open([upper, own, line], &starts[first..end], run_top))
                }
            {
                let found = found[*count..].as_mut_ptr();
                lanes[busy] =
                    Lane { upper, own, line, found, cap: *cap, end, at: [0; GROUP], run: index };
                (busy, top) = (busy + 1, top.max(run_top));
            }
        }
        if busy == 0 {
            continue;
        }
        let lines = first..lanes[0].end;
        // SAFETY: as above, and the runs share no memory.
        unsafe { up_to!(top, lockstep(&mut lanes[..busy], starts, lines)) };
        for lane in &lanes[..busy] {
            let progress = &mut *runs[lane.run].progress;
            progress.cap = lane.cap;
            progress.count =
                (lane.found.addr() - progress.found.as_ptr().addr()) / size_of::<u32>();
        }
    }
}

/// Whether any of the lines at `starts` may have an open bit up to `top`.
///
/// # Safety
/// Each line is readable for `top / 8 + STRIDE` bytes.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
unsafe fn any_open<const VECTORS: usize>(
    [upper, own, line]: [*mut u8; 3],
    starts: &[usize],
    top: usize,
) -> bool {
    let vectors = if VECTORS == ANY { top / 256 + 1 } else { VECTORS };
    let mut any = _mm256_setzero_si256();
    for &start in starts {
        for at in (0..vectors).map(|vector| 32 * vector) {
            // SAFETY: `at` is at most `top / 8`.
            let open = unsafe {
                open([upper.add(start), own.add(start), line].map(<*mut u8>::cast_const), at)
            };
            any = _mm256_or_si256(any, open);
        }
    }
    _mm256_testz_si256(any, any) == 0
}

/// Scans a group of lines in every lane, then settles them in every lane. Keeping the two apart
/// keeps the loads of one lane from waiting to learn where another stores.
///
/// # Safety
/// As for [`sweep`]. No lane has an open bit past `VECTORS` vectors.
#[inline(never)]
#[target_feature(enable = "avx2,bmi1")]
unsafe fn lockstep<const VECTORS: usize>(
    lanes: &mut [Lane],
    starts: &[usize],
    lines: Range<usize>,
) {
    for first in lines.step_by(GROUP) {
        let group = starts[first..].first_chunk::<GROUP>();
        for lane in lanes.iter_mut().filter(|lane| first + GROUP <= lane.end) {
            let (Lane { upper, own, line, cap, .. }, Some(group)) = (*lane, group) else {
                continue;
            };
            let top = cap.min(first + GROUP - 1);
            for (at, &start) in lane.at.iter_mut().zip(group) {
                // SAFETY: this line is one of the lane's. The write is volatile only to stop
                // the compiler from gathering the group into a vector, which is slower.
                unsafe {
                    let lines = [upper.add(start), own.add(start), line];
                    let found = first_word::<3, VECTORS>(lines.map(<*mut u8>::cast_const), 0, top);
                    std::ptr::write_volatile(at, found);
                }
            }
        }
        for lane in lanes.iter_mut() {
            let mut cursor = *lane;
            // SAFETY: these lines are the lane's, and each `at` is from a scan of its line.
            unsafe {
                match group.filter(|_| first + GROUP <= lane.end) {
                    Some(group) => {
                        for i in 0..GROUP {
                            cursor.settle::<VECTORS>(first + i, group[i], lane.at[i])
                        }
                    }
                    None => {
                        (first..lane.end).for_each(|c| cursor.settle::<VECTORS>(c, starts[c], 0))
                    }
                }
            }
            (lane.found, lane.cap) = (cursor.found, cursor.cap);
        }
    }
}

impl Lane {
    /// Closes and notes the P-position of line c, if it has one. No word before `at` is open.
    ///
    /// # Safety
    /// As for [`lockstep`]; `at` is 0 or what [`first_word`] gave for this line.
    #[inline(always)]
    unsafe fn settle<const VECTORS: usize>(&mut self, c: usize, start: usize, mut at: usize) {
        // SAFETY: `at` is at most `min(c, cap) / 8 + STRIDE`, so within the overread.
        unsafe {
            let lines = [self.upper.add(start), self.own.add(start), self.line];
            let mut words = lines.map(|line| word(line, at));
            let mut open = words[0] & words[1] & words[2];
            let beyond = if VECTORS == ANY { c.min(self.cap) / 8 + 1 } else { STRIDE };
            if (open | u32::from(at >= beyond)) == 0 {
                // An earlier line of the group has taken what the scan saw.
                std::hint::cold_path();
                at = first_word::<3, VECTORS>(lines.map(<*mut u8>::cast_const), 0, c.min(self.cap));
                words = lines.map(|line| word(line, at));
                open = words[0] & words[1] & words[2];
            }
            for (line, word) in lines.into_iter().zip(words) {
                line.add(at).cast::<u32>().write_unaligned(word ^ _blsi_u32(open));
            }
            let d = 8 * at + open.trailing_zeros() as usize;
            self.found.write(((c << 16) + d) as u32);
            self.found = self.found.add(usize::from(open != 0));
            if (d == c) & (open != 0) {
                std::hint::cold_path();
                super::close_from(std::slice::from_raw_parts_mut(self.line, self.cap / 8 + 1), d);
                self.cap = d;
            }
        }
    }
}

/// The byte offset of the first 32-bit word from `start` on with a bit open in all the lines.
/// If none is open up to bit `top`, the offset of some word whose open bits are all above `top`.
///
/// # Safety
/// Each line is readable for `max(start, top / 8) + STRIDE` bytes.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
unsafe fn first_word<const N: usize, const VECTORS: usize>(
    lines: [*const u8; N],
    start: usize,
    top: usize,
) -> usize {
    let mut at = start;
    loop {
        let open = |vector: usize| match vector < VECTORS {
            // SAFETY: `at` is at most `max(start, top / 8)`.
            true => unsafe { open(lines, at + 32 * vector) },
            false => _mm256_setzero_si256(),
        };
        // Saturation keeps what is non-zero non-zero, so each word packs down to one byte.
        // Packing works within 128-bit halves; the permutation restores the order.
        let words = if VECTORS == 1 {
            let closed = _mm256_cmpeq_epi32(open(0), _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(closed)) ^ 0xff
        } else {
            let halves =
                [_mm256_packs_epi32(open(0), open(1)), _mm256_packs_epi32(open(2), open(3))];
            let bytes = _mm256_packs_epi16(halves[0], halves[1]);
            let bytes =
                _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            !_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()))
        };
        if VECTORS != ANY || at + STRIDE > top / 8 || words != 0 {
            return at + 4 * words.trailing_zeros() as usize;
        }
        at += STRIDE;
    }
}

/// The bits open in all the lines, 32 bytes from `at`.
///
/// # Safety
/// Those bytes are readable.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn open<const N: usize>(lines: [*const u8; N], at: usize) -> __m256i {
    let mut open = _mm256_set1_epi8(!0);
    for line in lines {
        // SAFETY: as the caller vouches.
        open = _mm256_and_si256(open, unsafe { _mm256_loadu_si256(line.add(at).cast()) });
    }
    open
}

/// # Safety
/// Four bytes are readable at `at`.
#[inline]
unsafe fn word(line: *const u8, at: usize) -> u32 {
    // SAFETY: as the caller vouches.
    unsafe { line.add(at).cast::<u32>().read_unaligned() }
}
