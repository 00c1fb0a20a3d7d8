//! The inner loops. Here c and d stand for the last two rows, whatever the board.
//!
//! For each line c of a plane in turn, a kernel finds the least d that is open in three lines:
//! those of two planes, and the step's own line, which is the table of row c. It closes that bit
//! in all three. If d = c, a bite in row c reaches that position from every larger d as well, so
//! d becomes the *cap* of the later lines.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
#[cfg(test)]
mod tests;

pub(super) use portable::sweep_narrow;

use std::ops::Range;

use super::{Bits, Layout};

/// The bytes that a kernel may read past the last line of a table.
pub(super) const OVERREAD: usize = 128;

/// The bytes in the widest vector of any kernel.
const WIDEST: usize = 64;

/// The inner loop of Chomp's engines. The result is the same with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// AVX-512 or AVX2 for long lines, as found at run time; else the portable one.
    #[default]
    Auto,
    /// Plain 64-bit words, on any processor.
    Portable,
}

impl Kernel {
    pub(super) fn choose(self) -> Chosen {
        Chosen::available().find(|_| self == Self::Auto).unwrap_or(Chosen::Portable)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Chosen {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    Portable,
}

impl Chosen {
    /// The kernels that this processor can run, fastest first.
    fn available() -> impl Iterator<Item = Self> {
        let kernels = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            Some(Self::Portable),
        ];
        kernels.into_iter().flatten()
    }

    #[inline]
    pub fn sweep(self, run: Run<'_>) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) if run.starts[1] == avx2::VECTOR => avx512.sweep(run),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) if run.starts[1] == avx2::VECTOR => avx2.sweep(run),
            _ => portable::sweep(run),
        }
    }

    /// Closes and returns the least bit up to `top` that is open in both lines. None is open
    /// before byte `start`.
    #[inline]
    pub fn take_first(self, lines: [&mut [u8]; 2], start: usize, top: usize) -> Option<usize> {
        let [upper, own] = lines;
        let first = match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512::Avx512(avx2)) | Self::Avx2(avx2) => {
                avx2.first_open([upper, own], start, top)
            }
            Self::Portable => portable::first_open([upper, own], start, top),
        };
        (first <= top).then(|| {
            portable::close([upper, own], first);
            first
        })
    }
}

/// A stretch of one step: some lines of two planes. Line c starts at byte `starts[c]`.
pub(super) struct Run<'a> {
    pub planes: [&'a mut [u8]; 2],
    pub starts: &'a [usize],
    pub lines: Range<usize>,
    pub progress: &'a mut Progress,
}

impl Run<'_> {
    /// Cuts the run at each multiple of `lines`, between which the lines are equally wide. Gives
    /// `sweep` the bytes of each stretch in both planes, its first c, and the bytes in a line.
    #[inline(always)]
    fn each_stretch(
        self,
        lines: usize,
        mut sweep: impl FnMut([&mut [u8]; 2], usize, usize, &mut Progress),
    ) {
        let Self { planes: [upper, own], starts, lines: Range { start: mut first, end }, progress } =
            self;
        while first < end {
            let next = end.min((first + 1).next_multiple_of(lines));
            let bytes = starts[first]..starts[next];
            sweep(
                [&mut upper[bytes.clone()], &mut own[bytes]],
                first,
                starts[first + 1] - starts[first],
                progress,
            );
            first = next;
        }
    }
}

/// What a step carries from line to line.
pub(super) struct Progress {
    /// The table of row c. Whatever lies above `cap` in its last vector is closed.
    line: Bits,
    cap: usize,
    /// Its P-positions as `c << 16 | d`, in the first `count` places.
    found: Vec<u32>,
    count: usize,
}

impl Progress {
    /// Room for a step through a plane at `depth`.
    pub fn new(layout: &Layout, depth: usize, limit: usize) -> Self {
        let line = Bits::closed(layout.size(depth + 1, limit));
        Self { line, cap: 0, found: vec![0; layout.top(depth, limit) + 1], count: 0 }
    }

    /// Starts a step in which no d exceeds `cap`.
    pub fn restart(&mut self, cap: usize) {
        self.line[..cap / 8 + 2].fill(!0);
        close_from(&mut self.line[..cap / 8 + 1 + WIDEST], cap + 1);
        (self.cap, self.count) = (cap, 0);
    }

    /// Whether one of the last few lines before `c` held a P-position.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    fn is_busy(&self, c: usize) -> bool {
        self.found().last().is_some_and(|&cd| (cd >> 16) as usize + 8 >= c)
    }

    pub fn found(&self) -> &[u32] {
        &self.found[..self.count]
    }
}

/// Closes a bit and all those after it.
#[cold]
fn close_from(line: &mut [u8], bit: usize) {
    line[bit / 8] &= (1 << (bit % 8)) - 1;
    line[bit / 8 + 1..].fill(0);
}
