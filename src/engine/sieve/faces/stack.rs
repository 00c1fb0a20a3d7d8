//! Row 1's table for 16 slabs, cell by cell.
//!
//! Until a P-position falls in a cell, its slabs are all alike: they have only what they inherited
//! from the positions with a = b. Such a cell is just an [`Outline`], which many stacks share. It
//! becomes a [`Face`], with a word for each slab and line, only when it has to.

use std::sync::{Arc, Mutex};

use ahash::AHashMap;
use bytemuck::{Pod, Zeroable, cast_slice};

use super::harvest::Harvest;
use super::{BITS, SIDE, Square, Words};
use crate::engine::sieve::{Shape, Tile};
use crate::engine::vector::{Portable, Vector};
use crate::model::Position;
use crate::stream::lock;
use crate::tuning::sieve::TIDY_EVERY;

pub(in super::super) struct Stack {
    pub(super) first_b: usize,
    /// The cells, by band and then by word. Closed cells at the end of a band are left out.
    pub(super) bands: Vec<Vec<Cell>>,
}

/// A cell of row 1's table. `open` has every bit that is open in any of its lines.
#[derive(Clone, Default)]
pub(super) enum Cell {
    #[default]
    Closed,
    Inherited {
        open: u32,
        outline: Arc<Outline>,
    },
    Face {
        open: u32,
        face: Box<Face>,
    },
}

/// What is open in any slab, for each line of a cell. Its lanes run behind one another, so a cell
/// has 31 lines: those of its band, and all but the first of the band before.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outline(pub [Words; 2]);

/// A cell in full: 16 slabs by 16 lines by 32 bits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Face {
    pub outline: Outline,
    /// The cell's words by beat, with a slab in each lane.
    pub beats: Square,
}

impl Outline {
    #[inline(always)]
    pub fn of<V: Vector>(beats: &Square) -> Self {
        let mut before = Words::CLOSED;
        let mut after = V::splat(0);
        for (line, beat) in before.0.iter_mut().zip(beats) {
            *line = after.words().0[0];
            after = after.shift_in(0) | V::load(beat);
        }
        Self([before, after.words()])
    }

    /// The beats of a cell whose slabs are all alike.
    #[inline(always)]
    pub fn beats(&self) -> Square {
        let mut beats = [Words::CLOSED; SIDE];
        for (beat, lines) in beats.iter_mut().zip(cast_slice(&self.0)[1..].windows(SIDE)) {
            beat.0.copy_from_slice(lines);
        }
        beats
    }

    /// What is open both here and in the same lines of row 2.
    #[inline(always)]
    pub fn meets<V: Vector>(&self, [before, after]: [&Words; 2]) -> V {
        V::load(&self.0[0]) & V::load(before) | V::load(&self.0[1]) & V::load(after)
    }

    #[inline(always)]
    pub fn open(&self) -> u32 {
        self.0[0].any() | self.0[1].any()
    }
}

/// Memory that the stacks of one process share, or use again.
#[derive(Default)]
pub(in super::super) struct Spares {
    #[expect(clippy::vec_box, reason = "allocators are slow with aligned blocks")]
    faces: Mutex<Vec<Box<Face>>>,
    pub(super) harvests: Mutex<Vec<Box<[Harvest; SIDE]>>>,
    /// The latest outline of each band and word, which the next stack mostly inherits unchanged.
    pub(super) outlines: Mutex<AHashMap<[u32; 2], Arc<Outline>>>,
}

impl Cell {
    #[inline(always)]
    pub fn open(&self) -> u32 {
        match self {
            Self::Closed => 0,
            Self::Inherited { open, .. } | Self::Face { open, .. } => *open,
        }
    }

    #[inline(always)]
    pub fn outline(&self) -> &Outline {
        match self {
            Self::Closed => &Outline([Words::CLOSED; 2]),
            Self::Inherited { outline, .. } => outline,
            Self::Face { face, .. } => &face.outline,
        }
    }

    #[inline(always)]
    pub fn face(&self) -> Option<&Face> {
        if let Self::Face { face, .. } = self { Some(face) } else { None }
    }

    /// The cell's words, whichever way it is kept.
    pub fn beats(&self) -> Square {
        self.face().map_or_else(|| self.outline().beats(), |face| face.beats)
    }

    pub fn of_face(face: Face, spares: &Spares) -> Self {
        let mut boxed = lock(&spares.faces).pop().unwrap_or_else(bytemuck::zeroed_box);
        *boxed = face;
        Self::Face { open: face.outline.open(), face: boxed }
    }

    /// The cell's words, to close some. That makes it a face.
    #[inline(always)]
    pub fn beats_mut(&mut self, spares: &Spares) -> &mut Square {
        if self.face().is_none() {
            self.become_face(spares);
        }
        let Self::Face { face, .. } = self else { unreachable!("a face") };
        &mut face.beats
    }

    #[cold]
    fn become_face(&mut self, spares: &Spares) {
        *self = Self::of_face(Face { outline: *self.outline(), beats: self.beats() }, spares);
    }

    /// Brings a face's outline up to date, and frees the face if it has closed.
    #[inline(always)]
    pub fn redraw<V: Vector>(&mut self, spares: &Spares) {
        let Self::Face { open, face } = self else { return };
        face.outline = Outline::of::<V>(&face.beats);
        *open = face.outline.meets::<V>([&Words::OPEN; 2]).union();
        if *open == 0 {
            self.replace(Self::Closed, spares);
        }
    }

    #[cold]
    pub fn replace(&mut self, other: Self, spares: &Spares) {
        if let Self::Face { face, .. } = std::mem::replace(self, other) {
            lock(&spares.faces).push(face);
        }
    }
}

impl Stack {
    pub fn new(first_b: usize) -> Self {
        Self { first_b, bands: Vec::new() }
    }

    pub fn is_exhausted(&self) -> bool {
        self.bands.iter().all(Vec::is_empty)
    }

    /// The lane of slab b, and the beat of its line c, counted through all the bands.
    #[inline]
    pub(super) fn place(&self, b: usize, c: usize) -> (usize, usize) {
        (self.first_b + SIDE - 1 - b, c + b - self.first_b)
    }

    #[inline(always)]
    fn close(&mut self, spares: &Spares, [b, c, d]: [usize; 3]) {
        let (lane, beat) = self.place(b, c);
        let cell = self.bands.get_mut(beat / SIDE).and_then(|band| band.get_mut(d / BITS));
        if let Some(cell) = cell.filter(|cell| cell.open() >> (d % BITS) & 1 != 0) {
            cell.beats_mut(spares)[beat % SIDE].0[lane] &= !(1 << (d % BITS));
        }
    }

    /// Closes a P-position with a = b in the slabs after its own.
    pub(super) fn bequeath(&mut self, spares: &Spares, [b, c, d]: [usize; 3]) {
        for later in b + 1..self.first_b + SIDE {
            for c in c..=if c == b { later } else { c } {
                self.close(spares, [later, c, d]);
            }
        }
    }

    /// Closes the P-positions that each layer of a tile is known to have.
    pub fn replay(&mut self, shape: &Shape, tile: &Tile, layers: &[&[Position]]) {
        let rows = |position: &Position| {
            [32, 16, 0].map(|shift| usize::from((position.0 >> shift) as u16))
        };
        for (a, positions) in tile.layers.clone().zip(layers) {
            for position in *positions {
                self.close(&shape.spares, rows(position));
            }
            for rows in positions.iter().rev().map(rows).take_while(|&[b, ..]| b == a) {
                self.bequeath(&shape.spares, rows);
            }
        }
        // Finding the faces that have closed means reading them all.
        if (tile.layers.end + self.first_b).is_multiple_of(TIDY_EVERY) {
            for band in 0..self.bands.len() {
                self.bands[band].iter_mut().for_each(|cell| cell.redraw::<Portable>(&shape.spares));
                self.trim(band);
            }
        }
    }

    /// Leaves out the closed cells at the end of a band.
    #[inline(always)]
    pub(super) fn trim(&mut self, band: usize) {
        let cells = &mut self.bands[band];
        while cells.pop_if(|cell| matches!(cell, Cell::Closed)).is_some() {}
        if cells.len() < cells.capacity() / 2 + usize::from(cells.is_empty()) {
            cells.shrink_to_fit();
        }
    }
}
