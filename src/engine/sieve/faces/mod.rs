//! The tiles of a board with four rows.
//!
//! A tile's 16 layers and 16 slabs go through c a *band* of 16 beats at a time, and through each
//! band a word of d at a time. One band and one word of row 1's table are a *face*: 16 slabs x 16
//! lines x 32 bits. A face is passed over unless rows 1, 2 and 3 have some d open in common, and
//! else the [kernel] solves all its lines.
//!
//! Row 2's tables go from tile to tile as a packet for each 16 lines, so the next tile can follow
//! two bands behind. A packet that nothing has touched is empty, and stands for all open.

mod found;
mod kernel;
mod stack;

use std::ops::Range;

pub(super) use found::unpack;
use kernel::Crossing;
use stack::Slot;
pub(super) use stack::{Spares, Stack};

use super::{Found, Link, Packet, Shape, Tile, Words};
use crate::engine::vector::{Task, Vector};
use crate::model::Result;
use crate::stream::lock;
use crate::tuning::sieve::TOGETHER;

/// The layers and slabs of a tile, and the beats of a band.
pub(super) const SIDE: usize = 16;
const BITS: usize = u32::BITS as usize;

/// By beat, and then by lane.
type Face = [Words; SIDE];

/// The bands of the stack that starts at `first_b`.
fn bands(shape: &Shape, first_b: usize) -> usize {
    (first_b + SIDE - 1).min(shape.bounds[2]).div_ceil(SIDE) + 1
}

/// The words of a band's lines.
fn words(shape: &Shape, band: usize) -> usize {
    (SIDE * band + SIDE - 1).min(shape.bounds[3]) / BITS + 1
}

/// The share of a stack's faces that are stored. Observed at 0.52 to 0.6 on full boards.
const STORED: f64 = 0.58;

/// The bytes of a stack, and of row 2's tables for a batch as they leave it.
pub(super) fn sizes(shape: &Shape, first_b: usize) -> [f64; 2] {
    let faces: usize = (0..bands(shape, first_b)).map(|band| words(shape, band)).sum();
    let face = size_of::<Face>();
    let whole = faces * (face + align_of::<Face>() + size_of::<Slot>());
    [STORED * whole as f64, (faces * face) as f64]
}

impl Stack {
    pub fn solve(&mut self, shape: &Shape, tile: &Tile, link: &Link) -> Result<Found> {
        shape.kernel.call(Sweep::new(self, shape, tile, link))
    }
}

/// A tile under way.
struct Sweep<'a> {
    stack: &'a mut Stack,
    shape: &'a Shape,
    tile: &'a Tile,
    link: &'a Link,
    /// Row 2's tables for the band's lines, by word and then by layer, as are the next two.
    row2: [Packet; 2],
    row3: Vec<[Words; SIDE]>,
    /// What row 2's table inherits for each new c.
    heirloom: Packet,
    /// For each layer, the band's P-positions.
    marks: Box<[Face; SIDE]>,
    /// The band's faces that may hold some, with the lanes that are open for each run of layers.
    busy: Vec<(usize, [Words; SIDE / TOGETHER])>,
    /// By layer.
    found: Vec<Vec<u16>>,
}

impl Task for Sweep<'_> {
    type Output = Result<Found>;
    const TAKES_AVX512: bool = true;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Result<Found> {
        let Self { shape, tile, .. } = self;
        let first_b = self.stack.first_b;
        let packets = first_b.checked_sub(SIDE).map_or(0, |before| bands(shape, before) + 1);
        self.row2[1] = self.receive(0, packets)?;
        for band in 0..self.stack.bands.len() {
            self.row2[0] = std::mem::take(&mut self.row2[1]);
            self.row2[1] = self.receive(band + 1, packets)?;
            if SIDE * band == first_b {
                self.inherit(band);
            }
            if tile.is_diagonal() {
                // A P-position with a = b closes lines that the next layer is first to reach.
                for layer in tile.layers.clone().map(|a| a % SIDE) {
                    self.cross::<V, 1>(band, layer..layer + 1);
                }
            } else {
                self.cross::<V, TOGETHER>(band, 0..SIDE);
            }
            self.stack.trim(band);
            self.link.send(std::mem::take(&mut self.row2[0]));
        }
        let [_, last] = self.row2;
        self.link.send(last);
        self.link.send(self.heirloom);
        let layers = tile.layers.clone();
        let found = layers.map(|a| found::finish(&mut self.found[a % SIDE])).collect();
        lock(&shape.spares.found).push(self.found);
        Ok(found)
    }
}

impl<'a> Sweep<'a> {
    fn new(stack: &'a mut Stack, shape: &'a Shape, tile: &'a Tile, link: &'a Link) -> Self {
        let first_a = tile.layers.start / SIDE * SIDE;
        let open = |layer: usize| {
            let a = first_a + layer;
            Words(std::array::from_fn(|lane| {
                let b = stack.first_b + SIDE - 1 - lane;
                if tile.layers.contains(&a) && b <= a && !shape.skips(a, b) { !0 } else { 0 }
            }))
        };
        Self {
            row2: Default::default(),
            row3: vec![std::array::from_fn(open); words(shape, stack.bands.len())],
            heirloom: Packet::new(),
            marks: Box::new([[Words::CLOSED; SIDE]; SIDE]),
            busy: Vec::new(),
            found: lock(&shape.spares.found).pop().unwrap_or_else(|| vec![Vec::new(); SIDE]),
            stack,
            shape,
            tile,
            link,
        }
    }

    /// Row 2's packet of this number, of which the tile before sends so many, and then the heirloom.
    fn receive(&mut self, number: usize, sent: usize) -> Result<Packet> {
        let packet = if number < sent { self.link.receive()? } else { Packet::new() };
        if number + 1 == sent.max(1) {
            self.heirloom = self.link.receive()?;
            // After a cap, the words above are closed, also those that no line has reached.
            let above = self.heirloom.last().copied().unwrap_or(Words::OPEN);
            self.heirloom.resize(self.row3.len() + 1, above);
        }
        Ok(packet)
    }

    /// Starts row 2's lines from the stack's first b on.
    fn inherit(&mut self, band: usize) {
        let heirloom = self.heirloom[..words(self.shape, band + 1)].iter();
        self.row2[1] =
            heirloom.flat_map(|layers| layers.0.map(|word| Words([word; SIDE]))).collect();
    }

    /// Takes some layers through a band, `RUN` of them at once.
    #[inline(always)]
    fn cross<V: Vector, const RUN: usize>(&mut self, band: usize, layers: Range<usize>) {
        if self.stack.bands[band].is_empty() {
            return;
        }
        for (packet, band) in self.row2.iter_mut().zip(band..) {
            packet.resize(SIDE * words(self.shape, band), Words::OPEN);
        }
        let [before, after] = self.row2.each_mut().map(|packet| packet.as_chunks_mut::<SIDE>().0);
        let slots = &mut self.stack.bands[band];
        let runs = layers.len() / RUN;

        self.busy.clear();
        for (word, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.open != 0) {
            let mut open = [Words::CLOSED; SIDE / TOGETHER];
            for (index, layer) in layers.clone().enumerate() {
                let row2 = before[word][layer].any() | after[word][layer].any();
                let row3 = self.row3[word][layer].0;
                for (open, row3) in open[index / RUN].0.iter_mut().zip(row3) {
                    *open |= slot.open & row2 & row3;
                }
            }
            if open.iter().any(|lanes| lanes.any() != 0) {
                self.busy.push((word, open));
            }
        }

        let mut is_marked = [false; SIDE / TOGETHER];
        for (index, &(word, ref open)) in self.busy.iter().enumerate() {
            let next = self.busy.get(index + 1).and_then(|&(next, _)| slots[next].face.as_ref());
            next.into_iter().flat_map(|face| &**face).for_each(|words| V::prefetch(&words.0));
            let (row3, row3_above) =
                self.row3[word..].split_first_mut().expect("room for the word");
            let (heirloom, heirloom_above) = match self.heirloom.get_mut(word..) {
                Some([heirloom, above @ ..]) => (heirloom, above),
                _ => (&mut { Words::CLOSED }, &mut [][..]),
            };
            slots[word].change(
                &self.shape.spares,
                #[inline(always)]
                |face| {
                    for (run, open) in open[..runs].iter().enumerate() {
                        if open.any() == 0 {
                            continue;
                        }
                        is_marked[run] = true;
                        let first = layers.start + RUN * run;
                        let mut crossing = Crossing::<RUN> {
                            row2: [from(&mut before[word], first), from(&mut after[word], first)],
                            row3: from(row3, first),
                            marks: from(&mut self.marks, first),
                            heirloom: from(&mut heirloom.0, first),
                            first_d: BITS * word,
                            first_beat: SIDE * band,
                            first_b: self.stack.first_b,
                        };
                        if crossing.is_on_edge() {
                            let caps = crossing.cross::<V, true>(face, open);
                            caps.close_above(first, row3_above, heirloom_above);
                        } else {
                            crossing.cross::<V, false>(face, open);
                        }
                    }
                },
            );
        }

        for (_, layer) in layers.enumerate().filter(|(index, _)| is_marked[index / RUN]) {
            self.harvest::<V>(band, layer);
        }
    }

    #[inline(always)]
    fn harvest<V: Vector>(&mut self, band: usize, layer: usize) {
        let a = self.tile.layers.start / SIDE * SIDE + layer;
        let lines = found::take(&mut self.marks[layer]);
        found::append::<V>(&lines, band, &mut self.found[layer]);
        if self.tile.is_diagonal() {
            for [c, d] in found::in_slab(&lines, band, layer) {
                self.stack.hand_on(self.shape, [a, c, d]);
            }
        }
    }
}

#[inline(always)]
fn from<T, const RUN: usize>(layers: &mut [T; SIDE], first: usize) -> &mut [T; RUN] {
    layers[first..].first_chunk_mut().expect("a run within the tile")
}
