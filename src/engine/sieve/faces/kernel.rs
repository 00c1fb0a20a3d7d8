//! The inner loop: a few layers cross one face, without a branch.
//!
//! Line (b, c) needs what lines (b - 1, c) and (b, c - 1) closed, so the lanes are 16 slabs, each
//! one line behind the last. At each *beat* every lane takes the lowest bit that is open in the
//! words of rows 1, 2 and 3, unless its line already has a P-position:
//!
//! ```text
//!            lane 0   lane 1   ..  lane 15
//!   b        b0 + 15  b0 + 14      b0           row 3's word stays in its lane
//!   c        t - 15   t - 14       t            row 2's word moves one lane left at each beat t
//! ```
//!
//! One layer's beats wait on each other for about 14 cycles, so several layers go together.
//!
//! What does not pay: a read-only pass in front of this one when a vector has all 16 lanes, a summary
//! for each lane of a face, and lists of just the layers that have something open.

use super::{BITS, Face, SIDE, Words};
use crate::engine::vector::Vector;

/// What some consecutive layers bring to a face, one entry for each.
pub(super) struct Crossing<'a, const LAYERS: usize> {
    /// Row 2's words: those of the 16 lines before the band's first beat, and of the next 16.
    pub row2: [&'a mut [Words; LAYERS]; 2],
    pub row3: &'a mut [Words; LAYERS],
    /// For each line, 0 until it has a P-position; then its bit as a float, plus `first_d`.
    pub marks: &'a mut [Face; LAYERS],
    /// The d of a word's lowest bit.
    pub first_d: usize,
    /// The first beat, and the stack's first b.
    pub first_beat: usize,
    pub first_b: usize,
    /// What row 2's table hands on from line c = b to the next.
    pub heirloom: &'a mut [u32; LAYERS],
}

/// What P-positions with c = d have closed in the words above theirs, for each layer.
pub(super) struct Caps<const LAYERS: usize> {
    /// Not zero in the lanes where row 3 is closed.
    pub row3: [Words; LAYERS],
    pub heirloom: [bool; LAYERS],
}

impl<const LAYERS: usize> Caps<LAYERS> {
    /// Applies them to the words above, in which their layers start at `first`.
    #[inline(always)]
    pub fn close_above(&self, first: usize, row3: &mut [[Words; SIDE]], heirloom: &mut [Words]) {
        for (layer, capped) in (first..).zip(&self.row3).filter(|(_, lanes)| lanes.any() != 0) {
            let kept = capped.0.map(|capped| if capped == 0 { !0 } else { 0 });
            for word in row3.iter_mut() {
                word[layer].0.iter_mut().zip(kept).for_each(|(bits, kept)| *bits &= kept);
            }
            if self.heirloom[layer - first] {
                heirloom.iter_mut().for_each(|word| word.0[layer] = 0);
            }
        }
    }
}

/// Read from the right place, each lane's bit for d = c, or 0 if that is in another word.
const DIAGONAL: [u32; 3 * BITS] = {
    let mut bits = [0; 3 * BITS];
    let mut bit = 0;
    while bit < BITS {
        bits[BITS + bit] = 1 << bit;
        bit += 1;
    }
    bits
};

impl<const LAYERS: usize> Crossing<'_, LAYERS> {
    /// Whether some line here has c = b, or some bit d = c.
    #[inline(always)]
    pub fn is_on_edge(&self) -> bool {
        self.first_beat >= self.first_b || self.first_beat < self.first_d + BITS + SIDE - 1
    }

    /// Solves the lanes that are not zero in `open`. `EDGE` must be set if it is on an edge.
    #[inline(always)]
    pub fn cross<V: Vector, const EDGE: bool>(
        &mut self,
        face: &mut Face,
        open: &Words,
    ) -> Caps<LAYERS> {
        let mut caps = Caps { row3: [Words::CLOSED; LAYERS], heirloom: [false; LAYERS] };
        for part in (0..SIDE / V::LANES).rev() {
            let lane = part * V::LANES;
            let may_be_open = || open.0[lane..lane + V::LANES].iter().fold(0, |x, y| x | y) != 0;
            if V::LANES == SIDE || may_be_open() && self.finds_any::<V>(face, lane) {
                self.lanes::<V, EDGE>(face, lane, &mut caps);
            }
        }
        caps
    }

    /// Whether one vector of lanes has a P-position. Looking costs a quarter of what solving does.
    #[inline(always)]
    fn finds_any<V: Vector>(&self, face: &Face, lane: usize) -> bool {
        for layer in 0..LAYERS {
            let row2 = [self.row2[0][layer], self.row2[1][layer]];
            let row2 = &bytemuck::cast_slice::<_, u32>(&row2)[lane + 1..][..SIDE + V::LANES - 1];
            let mut open = V::splat(0);
            for (beat, (row1, marks)) in face.iter().zip(&self.marks[layer]).enumerate() {
                let is_free = V::load(&marks.0[lane..]).is_zero();
                open = open | V::load(&row1.0[lane..]) & V::load(&row2[beat..]) & is_free;
            }
            let mut words = Words::CLOSED;
            (open & V::load(&self.row3[layer].0[lane..])).store(&mut words.0);
            if words.any() != 0 {
                return true;
            }
        }
        false
    }

    /// Takes one vector of lanes, from `lane` on, through all the beats.
    #[inline(always)]
    fn lanes<V: Vector, const EDGE: bool>(
        &mut self,
        face: &mut Face,
        lane: usize,
        caps: &mut Caps<LAYERS>,
    ) {
        let first_d = V::splat(self.first_d as u32);
        let mut row2 = [first_d; LAYERS];
        let mut row3 = [first_d; LAYERS];
        for layer in 0..LAYERS {
            row2[layer] = V::load(&self.row2[0][layer].0[lane..]);
            row3[layer] = V::load(&self.row3[layer].0[lane..]);
        }
        for (beat, words) in face.iter_mut().enumerate() {
            let leaving = lane + beat;
            let entering = leaving + V::LANES;
            let mut row1 = V::load(&words.0[lane..]);
            for layer in 0..LAYERS {
                self.row2[leaving / SIDE][layer].0[leaving % SIDE] = row2[layer].first();
                let next = self.row2[entering / SIDE][layer].0[entering % SIDE];
                let shifted = row2[layer].shift_in(next);

                let marks = &mut self.marks[layer][beat].0[lane..];
                let marked = V::load(marks);
                let open = V::all_unless([shifted, row3[layer], row1], marked);
                let negated = open.negate();
                row1 = row1.flip_common(open, negated);
                row2[layer] = shifted.flip_common(open, negated);
                row3[layer] = row3[layer].flip_common(open, negated);
                let taken = open & negated;
                (marked | (taken.as_float() | first_d) & !open.is_zero()).store(marks);
                if EDGE {
                    let rows = [&mut row2[layer], &mut row3[layer]];
                    self.hand_on(rows, taken, [layer, beat, lane], caps);
                }
            }
            row1.store(&mut words.0[lane..]);
        }
        for layer in 0..LAYERS {
            row2[layer].store(&mut self.row2[1][layer].0[lane..]);
            row3[layer].store(&mut self.row3[layer].0[lane..]);
        }
    }

    /// Closes what bites in two rows or more reach: after c = d, every larger d in row 3; and
    /// after b = c, the same in row 2 for every larger c.
    #[inline(always)]
    fn hand_on<V: Vector>(
        &mut self,
        [row2, row3]: [&mut V; 2],
        taken: V,
        [layer, beat, lane]: [usize; 3],
        caps: &mut Caps<LAYERS>,
    ) {
        let t = self.first_beat + beat;
        let place = (t + lane + BITS + 1 - SIDE).saturating_sub(self.first_d).min(2 * BITS);
        let capped = (taken & V::load(&DIAGONAL[place..])).negate();
        *row3 = *row3 & !capped;
        let all_capped = &mut caps.row3[layer].0[lane..];
        (V::load(all_capped) | capped).store(all_capped);

        // The lane where c = b, counted from `lane`, is half of this.
        let twice = (self.first_b + 2 * (SIDE - 1 - lane)).wrapping_sub(t);
        if !twice.is_multiple_of(2) || twice >= 2 * V::LANES {
            return;
        }
        let mut words = [0; SIDE];
        (taken | capped).store(&mut words);
        let closed = words[twice / 2];
        if closed == 0 {
            return;
        }
        self.heirloom[layer] &= !closed;
        capped.store(&mut words);
        caps.heirloom[layer] |= words[twice / 2] != 0;
        // Some of the stack's later lines are in this vector, and the rest have yet to enter it.
        row2.store(&mut words);
        words[twice / 2..].iter_mut().for_each(|word| *word &= !closed);
        *row2 = V::load(&words);
        let lines = &mut self.row2[usize::from(self.first_beat == self.first_b)][layer].0;
        lines[SIDE - lane - twice / 2..].iter_mut().for_each(|word| *word &= !closed);
    }
}
