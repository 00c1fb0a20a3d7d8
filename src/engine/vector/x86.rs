//! AVX2 and AVX-512.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::cast;

use super::{Kernel, Task, Vector};

pub(super) fn call<T: Task>(kernel: Kernel, task: T) -> T::Output {
    use std::is_x86_feature_detected as has;

    if !(has!("avx2") && has!("bmi1") && has!("bmi2")) {
        wide::u32x4::call(task)
    } else if T::TAKES_AVX512 && kernel == Kernel::Auto && has!("avx512vl") && has!("avx512dq") {
        Avx512::call(task)
    } else {
        Avx2::call(task)
    }
}

/// Defines methods whose bodies are intrinsics.
macro_rules! intrinsics {
    () => {};
    (fn $name:ident $arguments:tt $body:block $($rest:tt)*) => {
        intrinsics!(fn $name $arguments -> Self { Self($body) } $($rest)*);
    };
    (fn $name:ident $(<const $n:ident>)? ($($arguments:tt)*) -> $output:ty $body:block $($rest:tt)*) => {
        #[inline(always)]
        fn $name $(<const $n: usize>)? ($($arguments)*) -> $output {
            // SAFETY: only `call` names these types, where the processor has their features.
            unsafe { $body }
        }
        intrinsics!($($rest)*);
    };
}

macro_rules! vector {
    ($name:ident($register:ty), $lanes:literal, $features:literal, $and:ident, $or:ident, $xor:ident, $($rest:tt)*) => {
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
            fn call<T: Task>(task: T) -> T::Output {
                #[target_feature(enable = $features)]
                #[inline(never)]
                fn run<T: Task>(task: T) -> T::Output {
                    task.run::<$name>()
                }
                // SAFETY: only `call` names these types, where the processor has their features.
                unsafe { run(task) }
            }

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
    Avx2(__m256i), 8, "avx2,bmi1,bmi2", _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256,
    fn splat(word: u32) { _mm256_set1_epi32(word as i32) }
    fn negate(self) { _mm256_sub_epi32(_mm256_setzero_si256(), self.0) }
    fn is_zero(self) { _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()) }
    fn as_float(self) { _mm256_castps_si256(_mm256_cvtepi32_ps(self.0)) }
    fn shift_in(self, word: u32) {
        let rotate = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 0);
        _mm256_blend_epi32::<0x80>(_mm256_permutevar8x32_epi32(self.0, rotate), Self::splat(word).0)
    }
    fn differs<const SETS>(sets: [&[u64; 4]; SETS], word: u64) -> u32 {
        let joined = sets.iter().fold(Self::splat(0), |joined, &&set| joined | Self(cast(set)));
        let equal = _mm256_cmpeq_epi64(joined.0, _mm256_set1_epi64x(word as i64));
        _mm256_movemask_pd(_mm256_castsi256_pd(equal)) as u32 ^ 0xf
    }
}

vector! {
    Avx512(__m512i), 16, "avx512f,avx512vl,avx512dq,bmi1,bmi2",
    _mm512_and_epi32, _mm512_or_epi32, _mm512_xor_epi32,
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
