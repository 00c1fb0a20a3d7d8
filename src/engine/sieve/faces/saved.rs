//! A stack to and from its bytes in a checkpoint, as `docs/format.md` specifies them.

use bytemuck::{cast_slice, cast_slice_mut};

use super::stack::{Cell, Stack};
use super::{SIDE, Words, bands, words};
use crate::engine::sieve::Shape;

impl Stack {
    pub fn save(&self, _: &Shape) -> Vec<u8> {
        let mut saved = Vec::new();
        let mut put =
            |words: &[u32]| saved.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        put(&[self.bands.len() as u32]);
        for band in &self.bands {
            put(&[band.len() as u32]);
            for cell in band {
                let beats = cell.beats();
                let is_uniform = beats == [Words([cell.open(); SIDE]); SIDE];
                put(&[cell.open(), u32::from(!is_uniform)]);
                put(if is_uniform { &[] } else { cast_slice(&beats) });
            }
        }
        saved
    }

    pub fn load(shape: &Shape, first_b: usize, saved: &[u8]) -> Option<Self> {
        let mut saved = saved.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let mut stack = Self::new(first_b);
        let count = saved.next().filter(|&count| count as usize <= bands(shape, first_b))?;
        for band in 0..count as usize {
            let count = saved.next().filter(|&count| count as usize <= words(shape, band))?;
            let mut cells = Vec::with_capacity(count as usize);
            for word in 0..count as usize {
                let mut beats = [Words([saved.next()?; SIDE]); SIDE];
                if saved.next()? != 0 {
                    for line in cast_slice_mut(&mut beats) {
                        *line = saved.next()?;
                    }
                }
                cells.push(Cell::of(beats, [band, word], &shape.spares));
            }
            stack.bands.push(cells);
        }
        stack.bands.resize_with(bands(shape, first_b), Vec::new);
        saved.next().is_none().then_some(stack)
    }
}
