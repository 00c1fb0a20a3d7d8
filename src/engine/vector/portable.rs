//! SSE2 on x86-64, NEON on ARM, and plain words where there are no vectors. It is the same code on
//! each, so any machine tests it.

use bytemuck::cast;
use wide::{i32x4, u32x4};

use super::{Task, Vector};

impl Vector for u32x4 {
    const LANES: usize = 4;

    #[inline(never)]
    fn call<T: Task>(task: T) -> T::Output {
        task.run::<Self>()
    }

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
