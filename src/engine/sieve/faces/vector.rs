//! The small vector type that the kernel is written over, for each instruction set.
//!
//! The types are private, and a [`Task`] is given one only once the processor is known to have its
//! instructions.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::cast;

use crate::engine::Kernel;

/// Some 32-bit words, one in each lane.
pub(super) trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// A divisor of 16.
    const LANES: usize;

    fn splat(word: u32) -> Self;

    /// From the start of `words`.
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

    /// Starts to bring a cache line from memory. Plain reads overlap too, if they come together.
    #[inline(always)]
    fn prefetch(words: &[u32]) {
        std::hint::black_box(words[0]);
    }
}

/// Work whose `run` is `#[inline(always)]`, and so is compiled afresh for each [`Vector`].
pub(super) trait Task {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

/// Runs a task with the widest vectors that `kernel` and the processor allow.
pub(super) fn run<T: Task>(kernel: Kernel, task: T) -> T::Output {
    #[cfg(target_arch = "x86_64")]
    return x86::run(kernel, task);
    #[cfg(not(target_arch = "x86_64"))]
    portable::run(kernel, task)
}

#[cfg(not(target_arch = "x86_64"))]
mod portable {
    use wide::{i32x4, u32x4};

    use super::*;

    pub fn run<T: Task>(_: Kernel, task: T) -> T::Output {
        task.run::<u32x4>()
    }

    /// NEON on ARM, and plain words where there are no vectors.
    impl Vector for u32x4 {
        const LANES: usize = 4;

        #[inline(always)]
        fn splat(word: u32) -> Self {
            Self::from([word; 4])
        }

        #[inline(always)]
        fn load(words: &[u32]) -> Self {
            Self::from(*words.first_chunk().expect("a word for each lane"))
        }

        #[inline(always)]
        fn store(self, words: &mut [u32]) {
            words[..4].copy_from_slice(&self.to_array());
        }

        #[inline(always)]
        fn negate(self) -> Self {
            Self::ZERO - self
        }

        #[inline(always)]
        fn is_zero(self) -> Self {
            self.simd_eq(Self::ZERO)
        }

        #[inline(always)]
        fn as_float(self) -> Self {
            cast(cast::<_, i32x4>(self).round_float())
        }

        #[inline(always)]
        fn shift_in(self, word: u32) -> Self {
            let [_, x, y, z] = self.to_array();
            Self::from([x, y, z, word])
        }

        #[inline(always)]
        fn first(self) -> u32 {
            self.to_array()[0]
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::*;

    use super::*;

    pub fn run<T: Task>(kernel: Kernel, task: T) -> T::Output {
        #[target_feature(enable = "avx512f,avx512vl,avx512dq")]
        fn avx512<T: Task>(task: T) -> T::Output {
            task.run::<Avx512>()
        }
        #[target_feature(enable = "avx2")]
        fn avx2<T: Task>(task: T) -> T::Output {
            task.run::<Avx2>()
        }
        let has_avx512 =
            is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512dq");
        if kernel == Kernel::Auto && has_avx512 {
            // SAFETY: the features have just been detected, and imply `avx512f`.
            unsafe { avx512(task) }
        } else if kernel != Kernel::Portable && is_x86_feature_detected!("avx2") {
            // SAFETY: the feature has just been detected.
            unsafe { avx2(task) }
        } else {
            task.run::<Sse2>()
        }
    }

    /// Defines methods whose bodies are intrinsics.
    macro_rules! intrinsics {
        ($(fn $name:ident $arguments:tt $body:block)*) => {$(
            #[inline(always)]
            fn $name $arguments -> Self {
                // SAFETY: only `run` names these types, where the processor has their features.
                Self(unsafe { $body })
            }
        )*};
    }

    macro_rules! vector {
        ($name:ident($register:ty), $lanes:literal, $and:ident, $or:ident, $xor:ident, $($rest:tt)*) => {
            #[derive(Clone, Copy)]
            struct $name($register);

            impl BitAnd for $name {
                type Output = Self;
                intrinsics!(fn bitand(self, other: Self) { $and(self.0, other.0) });
            }

            impl BitOr for $name {
                type Output = Self;
                intrinsics!(fn bitor(self, other: Self) { $or(self.0, other.0) });
            }

            impl BitXor for $name {
                type Output = Self;
                intrinsics!(fn bitxor(self, other: Self) { $xor(self.0, other.0) });
            }

            impl Not for $name {
                type Output = Self;
                intrinsics!(fn not(self) { $xor(self.0, Self::splat(!0).0) });
            }

            impl Vector for $name {
                const LANES: usize = $lanes;

                #[inline(always)]
                fn load(words: &[u32]) -> Self {
                    Self(cast(*words.first_chunk::<$lanes>().expect("a word for each lane")))
                }

                #[inline(always)]
                fn store(self, words: &mut [u32]) {
                    words[..$lanes].copy_from_slice(&cast::<_, [u32; $lanes]>(self.0));
                }

                #[inline(always)]
                fn first(self) -> u32 {
                    cast::<_, [u32; $lanes]>(self.0)[0]
                }

                #[inline(always)]
                fn prefetch(words: &[u32]) {
                    // SAFETY: every x86-64 processor has this instruction, which reads nothing.
                    unsafe { _mm_prefetch::<_MM_HINT_T0>(words.as_ptr().cast()) }
                }

                intrinsics!($($rest)*);
            }
        };
    }

    vector! {
        Sse2(__m128i), 4, _mm_and_si128, _mm_or_si128, _mm_xor_si128,
        fn splat(word: u32) { _mm_set1_epi32(word as i32) }
        fn negate(self) { _mm_sub_epi32(_mm_setzero_si128(), self.0) }
        fn is_zero(self) { _mm_cmpeq_epi32(self.0, _mm_setzero_si128()) }
        fn as_float(self) { _mm_castps_si128(_mm_cvtepi32_ps(self.0)) }
        fn shift_in(self, word: u32) {
            _mm_or_si128(_mm_srli_si128::<4>(self.0), _mm_slli_si128::<12>(Self::splat(word).0))
        }
    }

    vector! {
        Avx2(__m256i), 8, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256,
        fn splat(word: u32) { _mm256_set1_epi32(word as i32) }
        fn negate(self) { _mm256_sub_epi32(_mm256_setzero_si256(), self.0) }
        fn is_zero(self) { _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()) }
        fn as_float(self) { _mm256_castps_si256(_mm256_cvtepi32_ps(self.0)) }
        fn shift_in(self, word: u32) {
            let rotate = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 0);
            _mm256_blend_epi32::<0x80>(_mm256_permutevar8x32_epi32(self.0, rotate), Self::splat(word).0)
        }
    }

    vector! {
        Avx512(__m512i), 16, _mm512_and_epi32, _mm512_or_epi32, _mm512_xor_epi32,
        fn splat(word: u32) { _mm512_set1_epi32(word as i32) }
        fn negate(self) { _mm512_sub_epi32(_mm512_setzero_si512(), self.0) }
        fn is_zero(self) { _mm512_movm_epi32(_mm512_testn_epi32_mask(self.0, self.0)) }
        fn as_float(self) { _mm512_castps_si512(_mm512_cvtepi32_ps(self.0)) }
        fn shift_in(self, word: u32) { _mm512_alignr_epi32::<1>(Self::splat(word).0, self.0) }
        fn all_unless(all: [Self; 3], mask: Self) {
            let lanes = _mm512_testn_epi32_mask(mask.0, mask.0);
            _mm512_maskz_ternarylogic_epi32::<0x80>(lanes, all[0].0, all[1].0, all[2].0)
        }
        fn flip_common(self, x: Self, y: Self) { _mm512_ternarylogic_epi32::<0x78>(self.0, x.0, y.0) }
    }
}
