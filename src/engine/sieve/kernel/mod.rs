//! The inner loops. Here c and d stand for the last two rows, whatever the board.
//!
//! For each line c of a plane in turn, a kernel finds the least d that is open in three lines:
//! those of two planes, and the step's own line, which is the table of row c. It closes that bit
//! in all three. If d = c, a bite in row c reaches that position from every larger d as well, so
//! d becomes the *cap* of the later lines.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

pub(super) use portable::sweep_narrow;

use super::{Bits, Layout};

/// The most steps that a kernel interleaves.
pub(super) const LANES: usize = 8;

/// How many bytes past the end of a line a kernel may read.
pub(super) const OVERREAD: usize = 160;

/// The sieve's inner loop. The result is the same with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// The fastest that this processor has, found at run time: AVX2, or else the portable one.
    #[default]
    Auto,
    /// Plain 64-bit words, on any processor.
    Portable,
}

impl Kernel {
    pub(super) fn choose(self) -> Chosen {
        #[cfg(target_arch = "x86_64")]
        if let (Self::Auto, Some(avx2)) = (self, avx2::Avx2::detect()) {
            return Chosen::Avx2(avx2);
        }
        Chosen::Portable
    }
}

#[derive(Clone, Copy)]
pub(super) enum Chosen {
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    Portable,
}

impl Chosen {
    /// Takes each run through its lines from `from` on; line c starts at byte `starts[c]`.
    /// There are at most [`LANES`] runs, in descending order of their ends.
    #[inline]
    pub fn sweep(self, runs: &mut [Run<'_>], starts: &[usize], from: usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) if runs.len() > 1 => avx2.sweep(runs, starts, from),
            // A step on its own has nothing to overlap its waiting with, and is better off guessing.
            _ => runs.iter_mut().for_each(|run| portable::sweep(run, starts, from)),
        }
    }

    /// Closes and returns the least bit up to `top` that is open in both lines. None is open
    /// before byte `start`.
    #[inline]
    pub fn take_first(self, lines: [&mut [u8]; 2], start: usize, top: usize) -> Option<usize> {
        let [upper, own] = lines;
        let first = match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.first_open([upper, own], start, top),
            Self::Portable => portable::first_open([upper, own], start, top),
        };
        (first <= top).then(|| {
            portable::close([upper, own], first);
            first
        })
    }
}

/// A stretch of one step: its lines up to `end`.
pub(super) struct Run<'a> {
    pub planes: [&'a mut [u8]; 2],
    pub end: usize,
    pub progress: &'a mut Progress,
}

/// What a step carries from line to line.
pub(super) struct Progress {
    line: Bits,
    /// The 32-bit words of `line` that have been opened; the rest are all closed.
    opened: usize,
    cap: usize,
    /// Its P-positions as `c << 16 | d`, in the first `count` places.
    found: Vec<u32>,
    count: usize,
}

impl Progress {
    /// Room for a step through a plane at `depth`.
    pub fn new(layout: &Layout, depth: usize, limit: usize) -> Self {
        let line = Bits::closed(layout.size(depth + 1, limit));
        Self { line, opened: 0, cap: 0, found: vec![0; layout.top(depth, limit) + 1], count: 0 }
    }

    /// Starts a step in which no d exceeds `cap`.
    pub fn restart(&mut self, cap: usize) {
        self.line[..4 * self.opened].fill(0);
        (self.opened, self.cap, self.count) = (0, cap, 0);
    }

    /// Opens the step's own line up to the end of the word that has bit c. What a kernel reads
    /// past the end of a line is thus closed, and needs no other check.
    #[inline]
    fn reach(&mut self, c: usize) {
        while self.opened <= c.min(self.cap) / 32 {
            let open = u32::MAX >> (32 * self.opened + 31).saturating_sub(self.cap);
            self.line[4 * self.opened..][..4].copy_from_slice(&open.to_le_bytes());
            self.opened += 1;
        }
    }

    pub fn found(&self) -> &[u32] {
        &self.found[..self.count]
    }
}

/// Closes a bit and all those after it.
fn close_from(line: &mut [u8], bit: usize) {
    line[bit / 8] &= (1 << (bit % 8)) - 1;
    line[bit / 8 + 1..].fill(0);
}
