//! The kernel for any processor: a 64-bit word at a time.

use super::{Progress, Run};

pub(super) fn sweep(run: &mut Run<'_>, starts: &[usize], from: usize) {
    run.progress.reach(run.end - 1);
    let (Progress { line, cap, found, count, .. }, [upper, own]) =
        (&mut *run.progress, &mut run.planes);
    let line = &mut line[..];
    for (c, &start) in (from..run.end).zip(&starts[from..]) {
        let (upper, own, top) = (&mut upper[start..], &mut own[start..], c.min(*cap));
        let d = first_open([upper, own, line], 0, top);
        if d <= top {
            close([upper, own, line], d);
            found[*count] = (c << 16 | d) as u32;
            *count += 1;
            if d == c {
                *cap = d;
                super::close_from(line, d);
            }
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
