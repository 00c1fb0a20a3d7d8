//! Plain loops, compiled once for any processor and once for wider vectors.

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

/// An instruction set that this processor has.
pub(super) trait Isa: Copy + Sync {
    /// Runs a task in a function that is compiled for it.
    fn call(self, task: impl Task);

    /// Four words.
    type Vector: Copy;

    fn load(self, words: &[u64; 4]) -> Self::Vector;

    fn or(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;

    /// A bit for each word, set if it differs from `word`.
    fn differs(self, vector: Self::Vector, word: u64) -> u32;
}

/// Work whose `run` is `#[inline(always)]`, and so is compiled afresh for each [`Isa`].
pub(super) trait Task {
    fn run(self, isa: impl Isa);
}

#[derive(Clone, Copy)]
struct Portable;

impl Isa for Portable {
    #[inline(never)]
    fn call(self, task: impl Task) {
        task.run(self);
    }

    type Vector = [u64; 4];

    #[inline(always)]
    fn load(self, words: &[u64; 4]) -> [u64; 4] {
        *words
    }

    #[inline(always)]
    fn or(self, x: [u64; 4], y: [u64; 4]) -> [u64; 4] {
        [x[0] | y[0], x[1] | y[1], x[2] | y[2], x[3] | y[3]]
    }

    #[inline(always)]
    fn differs(self, vector: [u64; 4], word: u64) -> u32 {
        (0..4).fold(0, |bits, i| bits | u32::from(vector[i] != word) << i)
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Isa, Task};

    /// Proof that the processor has the instructions.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            let has_bmi = is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2");
            (has_bmi && is_x86_feature_detected!("avx2")).then_some(Self(()))
        }
    }

    impl Isa for Avx2 {
        #[inline(always)]
        fn call(self, task: impl Task) {
            #[target_feature(enable = "avx2,bmi1,bmi2")]
            #[inline(never)]
            fn run(isa: Avx2, task: impl Task) {
                task.run(isa);
            }
            // SAFETY: `self` proves that the processor has the features.
            unsafe { run(self, task) }
        }

        type Vector = __m256i;

        #[inline(always)]
        fn load(self, words: &[u64; 4]) -> __m256i {
            bytemuck::cast(*words)
        }

        #[inline(always)]
        fn or(self, x: __m256i, y: __m256i) -> __m256i {
            // SAFETY: `self` proves that the processor has the features.
            unsafe { _mm256_or_si256(x, y) }
        }

        #[inline(always)]
        fn differs(self, vector: __m256i, word: u64) -> u32 {
            // SAFETY: `self` proves that the processor has the features.
            let equal = unsafe {
                let equal = _mm256_cmpeq_epi64(vector, _mm256_set1_epi64x(word as i64));
                _mm256_movemask_pd(_mm256_castsi256_pd(equal))
            };
            equal as u32 ^ 0xf
        }
    }
}

impl Kernel {
    /// Runs a task with the widest vectors that this choice and the processor allow.
    pub(super) fn call(self, task: impl Task) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = avx2::Avx2::detect().filter(|_| self != Self::Portable) {
            return avx2.call(task);
        }
        Portable.call(task);
    }
}
