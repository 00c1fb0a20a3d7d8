//! Row 1's table for 16 values of b, in the order that the kernel reads it.
//!
//! Most faces are closed, or still have the one word that they inherited in every line. Those
//! keep just that word.

use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{BITS, Face, SIDE, Words, bands, words};
use crate::engine::sieve::{Packet, Shape, Tile};
use crate::model::Position;
use crate::stream::lock;
use crate::tuning::sieve::TIDY_EVERY;

pub(in super::super) struct Stack {
    pub(super) first_b: usize,
    /// By band and then by word. Closed faces at the end of a band are left out.
    pub(super) bands: Vec<Vec<Slot>>,
}

#[derive(Default)]
pub(super) struct Slot {
    /// Whatever is open in any line is open here.
    pub open: u32,
    /// None if every line is `open`.
    pub face: Option<Box<Face>>,
}

/// Memory to use again. Allocators are slow with aligned blocks, and with vectors that grow.
#[derive(Default)]
pub(in super::super) struct Spares {
    #[expect(clippy::vec_box, reason = "it is the boxes that are used again")]
    faces: Mutex<Vec<Box<Face>>>,
    /// Each for the layers of one tile.
    pub(super) found: Mutex<Vec<Vec<Vec<u16>>>>,
}

impl Spares {
    #[cold]
    fn uniform(&self, word: u32) -> Box<Face> {
        self.boxed(&[Words([word; SIDE]); SIDE])
    }

    fn boxed(&self, face: &Face) -> Box<Face> {
        let Some(mut spare) = lock(&self.faces).pop() else { return Box::new(*face) };
        *spare = *face;
        spare
    }
}

impl Slot {
    /// Changes the face, which is stored afterwards only if its lines differ.
    #[inline(always)]
    pub fn change(&mut self, spares: &Spares, change: impl FnOnce(&mut Face)) {
        let mut uniform = None;
        let face = match &mut self.face {
            Some(face) => face,
            None => uniform.insert([Words([self.open; SIDE]); SIDE]),
        };
        change(face);
        let lines = cast_slice::<_, u32>(face);
        self.open = lines.iter().fold(0, |any, line| any | line);
        let is_uniform = lines.iter().fold(!0, |all, line| all & line) == self.open;
        match &uniform {
            None if is_uniform => lock(&spares.faces).extend(self.face.take()),
            Some(face) if !is_uniform => self.face = Some(spares.boxed(face)),
            _ => (),
        }
    }
}

/// The bits of a word up to d = `top`.
fn up_to(top: usize, word: usize) -> u32 {
    top.checked_sub(BITS * word).map_or(0, |last| !0 >> (BITS - 1).saturating_sub(last))
}

impl Stack {
    pub fn new(first_b: usize) -> Self {
        Self { first_b, bands: Vec::new() }
    }

    pub fn is_exhausted(&self) -> bool {
        self.bands.iter().all(Vec::is_empty)
    }

    /// The lane of slab b, and the beat of its line c.
    #[inline]
    fn place(&self, b: usize, c: usize) -> (usize, usize) {
        (self.first_b + SIDE - 1 - b, c + b - self.first_b)
    }

    #[inline(always)]
    fn close(&mut self, spares: &Spares, [b, c, d]: [usize; 3]) {
        let (lane, beat) = self.place(b, c);
        let slot = self.bands.get_mut(beat / SIDE).and_then(|band| band.get_mut(d / BITS));
        let Some(slot) = slot.filter(|slot| slot.open >> (d % BITS) & 1 != 0) else { return };
        let uniform = || spares.uniform(slot.open);
        slot.face.get_or_insert_with(uniform)[beat % SIDE].0[lane] &= !(1 << (d % BITS));
    }

    /// Closes a P-position with a = b in the slabs after its own.
    pub(super) fn hand_on(&mut self, shape: &Shape, [b, c, d]: [usize; 3]) {
        for later in b + 1..self.first_b + SIDE {
            for c in c..=if c == b { later } else { c } {
                self.close(&shape.spares, [later, c, d]);
            }
        }
    }

    pub fn replay(&mut self, shape: &Shape, tile: &Tile, layers: &[&[Position]]) {
        let rows = |position: &Position| {
            [32, 16, 0].map(|shift| usize::from((position.0 >> shift) as u16))
        };
        for (a, positions) in tile.layers.clone().zip(layers) {
            for position in *positions {
                self.close(&shape.spares, rows(position));
            }
            for rows in positions.iter().rev().map(rows).take_while(|&[b, ..]| b == a) {
                self.hand_on(shape, rows);
            }
        }
        // Finding the faces that have closed means reading them all.
        if (tile.layers.end + self.first_b).is_multiple_of(TIDY_EVERY) {
            for band in 0..self.bands.len() {
                let stored = self.bands[band].iter_mut().filter(|slot| slot.face.is_some());
                stored.for_each(|slot| slot.change(&shape.spares, |_| ()));
                self.trim(band);
            }
        }
    }

    pub(super) fn trim(&mut self, band: usize) {
        let band = &mut self.bands[band];
        band.truncate(band.iter().rposition(|slot| slot.open != 0).map_or(0, |last| last + 1));
        if band.is_empty() {
            band.shrink_to_fit();
        }
    }

    /// Slab b alone, line after line, each of one width and open past d = c.
    pub fn seed(&self, shape: &Shape, b: usize) -> Packet {
        let width = words(shape, b / SIDE + 1);
        let top = b.min(shape.bounds[2]);
        let mut seed = vec![Words::CLOSED; ((top + 1) * width).div_ceil(SIDE)];
        for (c, line) in (0..=top).zip(cast_slice_mut::<_, u32>(&mut seed).chunks_mut(width)) {
            let (lane, beat) = self.place(b, c);
            for (word, bits) in line.iter_mut().enumerate() {
                let slot = self.bands[beat / SIDE].get(word);
                let read = |slot: &Slot| match &slot.face {
                    Some(face) => face[beat % SIDE].0[lane],
                    None => slot.open,
                };
                *bits = slot.map_or(0, read) | !up_to(c, word);
            }
        }
        seed
    }

    /// Makes the slabs after b from its [seed](Stack::seed), as layer a = b left it. Before the
    /// first layer there is none, and all is open.
    pub fn sow(&mut self, shape: &Shape, b: usize, seed: &Packet) {
        let [_, last_b, last_c, last_d] = shape.bounds[..] else { unreachable!("four rows") };
        let width = words(shape, b / SIDE + 1);
        let seed = cast_slice::<_, u32>(seed);
        let first_b = self.first_b;
        let new_lanes = if seed.is_empty() { SIDE } else { first_b + SIDE - 1 - b };
        self.bands.resize_with(bands(shape, first_b), Vec::new);
        for band in 0..self.bands.len() {
            self.bands[band].resize_with(words(shape, band), Slot::default);
            for (word, slot) in self.bands[band].iter_mut().enumerate() {
                let lines: [u32; 2 * SIDE] = std::array::from_fn(|line| {
                    let c = (SIDE * band + line).checked_sub(SIDE - 1).filter(|&c| c <= last_c);
                    let inherited = |c: usize| {
                        seed.get(c.min(b) * width + word).filter(|_| word < width).unwrap_or(&!0)
                    };
                    c.map_or(0, |c| inherited(c) & up_to(c.min(last_d), word))
                });
                slot.change(&shape.spares, |face| {
                    for (beat, words) in face.iter_mut().enumerate() {
                        // Lane 0 has the largest b. In the last bands, some lanes are past c = b.
                        let on_board = (first_b + SIDE - 1).saturating_sub(last_b);
                        let past = (first_b + 2 * SIDE).saturating_sub(SIDE * band + beat) / 2;
                        for (lane, bits) in words.0.iter_mut().enumerate() {
                            let line = lines[beat + lane];
                            let new = if (on_board..past).contains(&lane) { line } else { 0 };
                            *bits = if lane < new_lanes { new } else { *bits };
                        }
                    }
                });
            }
            self.trim(band);
        }
    }

    /// As `docs/format.md` specifies it.
    pub fn save(&self, _: &Shape) -> Vec<u8> {
        let mut saved = Vec::new();
        let mut put =
            |words: &[u32]| saved.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        put(&[self.bands.len() as u32]);
        for band in &self.bands {
            put(&[band.len() as u32]);
            for slot in band {
                put(&[slot.open, slot.face.is_some().into()]);
                slot.face.iter().for_each(|face| put(cast_slice(&face[..])));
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
            let mut slots = Vec::with_capacity(count as usize);
            for _ in 0..count {
                let open = saved.next()?;
                let mut face = (saved.next()? != 0).then(|| Box::new([Words::CLOSED; SIDE]));
                for line in face.iter_mut().flat_map(|face| cast_slice_mut(&mut face[..])) {
                    *line = saved.next()?;
                }
                slots.push(Slot { open, face });
            }
            stack.bands.push(slots);
        }
        stack.bands.resize_with(bands(shape, first_b), Vec::new);
        saved.next().is_none().then_some(stack)
    }
}
