//! Every kernel that this processor has, against a sweep that goes bit by bit. A board reaches
//! only the fastest, and is far too large for a test before its lines are the longest kind.

use std::io::Write;

use super::*;

impl Chosen {
    fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            Self::Portable => "portable",
        }
    }
}

fn is_open(line: &[u8], d: usize) -> bool {
    line[d / 8] >> (d % 8) & 1 == 1
}

fn sweep_by_bits(
    [upper, own]: &mut [Bits; 2],
    starts: &[usize],
    lines: Range<usize>,
    mut cap: usize,
) -> Vec<u32> {
    let (mut taken, mut found) = (vec![false; cap + 1], Vec::new());
    for c in lines {
        let (upper, own) = (&mut upper[starts[c]..], &mut own[starts[c]..]);
        let mut open = (0..=c.min(cap)).filter(|&d| is_open(upper, d) && is_open(own, d));
        let Some(d) = open.find(|&d| !taken[d]) else { continue };
        portable::close([upper, own], d);
        taken[d] = true;
        found.push((c << 16 | d) as u32);
        if d == c {
            cap = d;
        }
    }
    found
}

/// Busy and empty stretches of lines. In line `capping`, only d = c is open.
fn planes(seed: u64, layout: &Layout, lines: Range<usize>, capping: usize) -> [Bits; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut planes = [layout.size(0, lines.end - 1); 2].map(Bits::closed);
    let mut is_busy = true;
    for c in lines {
        is_busy ^= random.u8(..40) == 0;
        let shared: Vec<_> = match (c == capping, is_busy) {
            (true, _) => vec![c],
            (_, true) => (0..random.u8(..5)).map(|_| random.usize(..c.max(1))).collect(),
            _ => Vec::new(),
        };
        for plane in &mut planes {
            for &d in shared.iter().chain(&[random.usize(..c.max(1))]) {
                plane[layout.starts(0)[c] + d / 8] |= 1 << (d % 8);
            }
        }
    }
    planes
}

#[test]
fn every_kernel_agrees_with_a_sweep_by_bits() {
    const LAST: usize = 5000;
    // Past the harness, which hides the output of a test that passes.
    let names: Vec<_> = Chosen::available().map(Chosen::name).collect();
    for kernel in ["AVX-512", "AVX2"].iter().filter(|kernel| !names.contains(kernel)) {
        _ = writeln!(std::io::stderr(), "skipped: the {kernel} kernel, which this processor lacks");
    }
    let layout = Layout::new(&[LAST, LAST]);
    let (starts, mut random) = (layout.starts(0), fastrand::Rng::with_seed(1));
    for first in (0..4400).step_by(55) {
        let (lines, seed) = (first..first + 600, random.u64(..));
        let cap = if random.bool() { LAST } else { random.usize(..lines.end) };
        let capping = first + random.usize(..1200);
        let mut expected = planes(seed, &layout, lines.clone(), capping);
        let found = sweep_by_bits(&mut expected, starts, lines.clone(), cap);
        assert!(!found.is_empty());

        for (name, kernel) in names.iter().zip(Chosen::available()) {
            let [mut upper, mut own] = planes(seed, &layout, lines.clone(), capping);
            let progress = &mut Progress::new(&layout, 0, LAST);
            progress.restart(cap);
            let cut = random.usize(lines.clone());
            for lines in [lines.start..cut, cut..lines.end] {
                kernel.sweep(Run { planes: [&mut upper, &mut own], starts, lines, progress });
            }
            assert_eq!(progress.found(), found, "kernel {name} from line {first}");
            assert!(*upper == *expected[0] && *own == *expected[1], "kernel {name}, line {first}");
        }
    }
}
