//! The small vector type that the inner loops are written over, and the choice of instructions.
//!
//! The types for optional instructions are private, and a [`Task`] is given one only once the
//! processor is known to have them.

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The inner loop of Chomp's engines. The result is the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// The widest vectors that the processor has, as found at run time.
    #[default]
    Auto,
    /// Only the instructions that every processor of its kind has: SSE2 on x86-64, NEON on ARM.
    Portable,
    /// As `Auto`, but nothing wider than AVX2.
    Avx2,
}

impl Kernel {
    /// Runs a task with the widest vectors that this choice and the processor allow.
    pub(super) fn call<T: Task>(self, task: T) -> T::Output {
        #[cfg(target_arch = "x86_64")]
        if self != Self::Portable {
            return x86::call(self, task);
        }
        wide::u32x4::call(task)
    }
}

/// Work whose `run` is `#[inline(always)]`, and so is compiled afresh for each [`Vector`].
pub(super) trait Task {
    type Output;

    /// Whether the task gains from vectors wider than AVX2's.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    const TAKES_AVX512: bool = false;

    fn run<V: Vector>(self) -> Self::Output;
}

/// Some 32-bit words, one in each lane.
pub(super) trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// A divisor of 16.
    const LANES: usize;

    /// Runs a task in a function of its own that is compiled for these vectors.
    fn call<T: Task>(task: T) -> T::Output;

    fn splat(word: u32) -> Self;

    /// Reads a vector from the start of `words`.
    fn load(words: &[u32]) -> Self;

    fn store(self, words: &mut [u32]);

    fn negate(self) -> Self;

    /// All ones in each lane that is zero, and zero in the others.
    fn is_zero(self) -> Self;

    /// The bits of each signed word as a float. Its exponent says which single bit was set.
    fn as_float(self) -> Self;

    /// Drops the first lane, and puts `word` in the last.
    fn shift_in(self, word: u32) -> Self;

    fn first(self) -> u32;

    /// The bits that are set in all three, in the lanes where `mask` is zero.
    #[inline(always)]
    fn all_unless([x, y, z]: [Self; 3], mask: Self) -> Self {
        x & y & mask.is_zero() & z
    }

    /// Flips the bits that are set in both `x` and `y`.
    #[inline(always)]
    fn flip_common(self, x: Self, y: Self) -> Self {
        self ^ (x & y)
    }

    /// A bit for each of four places, set if the OR of the sets' words there differs from `word`.
    #[inline(always)]
    fn differs<const SETS: usize>(sets: [&[u64; 4]; SETS], word: u64) -> u32 {
        let joined = |place: usize| sets.iter().fold(0, |joined, set| joined | set[place]);
        (0..4).fold(0, |bits, place| bits | u32::from(joined(place) != word) << place)
    }

    /// Starts to bring a cache line from memory. Plain reads overlap too, if they come together.
    #[inline(always)]
    fn prefetch(words: &[u32]) {
        std::hint::black_box(words[0]);
    }
}
