//! The kernel for any processor: a 64-bit word at a time.

use super::{Progress, Run};

type Word = [u8; 8];

pub(super) fn sweep(run: Run<'_>) {
    run.each_stretch(64, |planes, first, width, progress| {
        let [upper, own] = planes.map(|plane| plane.as_chunks_mut().0.chunks_exact_mut(width / 8));
        let lines = (first..).zip(upper.zip(own));
        match first.min(progress.cap) / 64 + 1 {
            1 => sweep_lines::<1>(lines, 1, progress),
            2 => sweep_lines::<2>(lines, 2, progress),
            3 => sweep_lines::<3>(lines, 3, progress),
            4 => sweep_lines::<4>(lines, 4, progress),
            words => sweep_lines::<0>(lines, words, progress),
        }
    });
}

/// `WORDS` is `words` if the lines are short, and else 0. Most lines hold no P-position, and a
/// short one is quickest to reject whole.
#[inline(always)]
fn sweep_lines<'a, const WORDS: usize>(
    lines: impl Iterator<Item = (usize, (&'a mut [Word], &'a mut [Word]))>,
    words: usize,
    Progress { line, cap, found, count, .. }: &mut Progress,
) {
    let line = &mut line.as_chunks_mut().0[..words];
    for (c, (upper, own)) in lines {
        let (upper, own) = (&mut upper[..words], &mut own[..words]);
        let open = |i: usize| {
            u64::from_le_bytes(upper[i]) & u64::from_le_bytes(own[i]) & u64::from_le_bytes(line[i])
        };
        let index = match WORDS {
            0 => (0..words).find(|&i| open(i) != 0),
            _ if (0..WORDS).fold(0, |any, i| any | open(i)) == 0 => None,
            _ => Some(
                (0..WORDS).fold(0, |mask, i| mask | u32::from(open(i) != 0) << i).trailing_zeros()
                    as usize,
            ),
        };
        let Some(index) = index else { continue };
        let bit = open(index).trailing_zeros() as usize;
        // Whole words: reading one back after a store to a single byte of it is slow.
        for word in [&mut upper[index], &mut own[index], &mut line[index]] {
            *word = (u64::from_le_bytes(*word) ^ 1 << bit).to_le_bytes();
        }
        let d = 64 * index + bit;
        found[*count] = (c << 16 | d) as u32;
        *count += 1;
        if d == c {
            *cap = d;
            super::close_from(line.as_flattened_mut(), d);
        }
    }
}

/// A whole step whose lines fit one word, so that its own line stays in a register. Vectors gain
/// nothing here, so both kernels use it.
#[inline]
pub(in super::super) fn sweep_narrow(
    [upper, own]: [&mut [u8]; 2],
    starts: &[usize],
    cap: usize,
    mut found: impl FnMut(usize, usize),
) {
    let mut line = !0 >> (63 - cap);
    let mut up_to_c = 0;
    for (c, &start) in starts.iter().enumerate() {
        up_to_c = up_to_c << 1 | 1;
        let open = word(upper, start) & word(own, start) & line & up_to_c;
        if open != 0 {
            let d = open.trailing_zeros() as usize;
            close([upper, own], 8 * start + d);
            line &= if d == c { (1 << d) - 1 } else { !(1 << d) };
            found(c, d);
        }
    }
}

/// The least bit open in all the lines, from byte `start` on; above `top` if none is up to there.
#[inline]
pub(super) fn first_open<const N: usize>(lines: [&[u8]; N], start: usize, top: usize) -> usize {
    let count = top / 64 + 1;
    let lines = lines.map(|line| &line.as_chunks::<8>().0[..count]);
    for index in start / 8..count {
        let open = lines.iter().fold(!0, |open, line| open & u64::from_le_bytes(line[index]));
        if open != 0 {
            return 64 * index + open.trailing_zeros() as usize;
        }
    }
    usize::MAX
}

#[inline]
pub(super) fn close<const N: usize>(lines: [&mut [u8]; N], bit: usize) {
    for line in lines {
        line[bit / 8] &= !(1 << (bit % 8));
    }
}

#[inline]
fn word(bytes: &[u8], start: usize) -> u64 {
    u64::from_le_bytes(bytes[start..start + 8].try_into().expect("eight bytes"))
}
