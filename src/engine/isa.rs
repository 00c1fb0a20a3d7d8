//! Plain loops, compiled once for any processor and once for wider vectors.

use super::Kernel;

/// An instruction set that this processor has.
pub(super) trait Isa: Copy + Sync {
    /// Runs a task in a function that is compiled for it.
    fn call(self, task: impl Task);

    /// A bit for each of four words, set if the word is not zero.
    #[inline(always)]
    fn nonzero(self, words: [u64; 4]) -> u32 {
        (0..4).fold(0, |bits, i| bits | u32::from(words[i] != 0) << i)
    }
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

        #[inline(always)]
        fn nonzero(self, words: [u64; 4]) -> u32 {
            // SAFETY: `self` proves that the processor has the features.
            let zeros = unsafe {
                let zeros = _mm256_cmpeq_epi64(bytemuck::cast(words), _mm256_setzero_si256());
                _mm256_movemask_pd(_mm256_castsi256_pd(zeros))
            };
            zeros as u32 ^ 0xf
        }
    }
}

impl Kernel {
    /// Runs a task with the widest vectors that this choice and the processor allow.
    pub(super) fn call(self, task: impl Task) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = avx2::Avx2::detect().filter(|_| self == Self::Auto) {
            return avx2.call(task);
        }
        Portable.call(task);
    }
}
