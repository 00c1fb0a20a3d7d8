//! The inner loops: striking lists into a block, growing it, and solving it.
//!
//! A block has a bit for each of its choices, without padding, set while it is *open*. The loops
//! are plain ones over words, which the compiler turns into whatever vectors an [`Isa`] allows.

use std::sync::OnceLock;

use super::list::{List, Page};
use crate::engine::isa::{Isa, Task};
use crate::engine::ranks::Ranks;
use crate::stream::Monitor;
use crate::tuning::prefixes::LEAF;

const LEAF_WORDS: usize = LEAF / 64;

/// The words after a block that the loops may touch.
pub(super) const SLACK: usize = LEAF_WORDS + 2;

/// The choices of a small block that have no move to a given one, and are not that one.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Survivors([u64; LEAF_WORDS]);

/// What all threads share.
pub(super) struct Geometry {
    pub ranks: Ranks,
    /// By row and then by rank, for that row's largest block of at most [`LEAF`] bits.
    survivors: Vec<OnceLock<Vec<Survivors>>>,
}

impl Geometry {
    pub fn new(bounds: &[u64]) -> Self {
        Self { ranks: Ranks::new(bounds), survivors: vec![OnceLock::new(); bounds.len()] }
    }

    /// An estimate of the masks' bytes.
    pub fn memory(rows: usize) -> f64 {
        (rows.min(64) * LEAF * LEAF / 8) as f64
    }

    #[cold]
    fn make_survivors(&self, row: usize) -> Vec<Survivors> {
        let size = self.ranks.starts(row).iter().rfind(|&&size| size <= LEAF);
        let mut masks = vec![Survivors([!0; LEAF_WORDS]); size.copied().unwrap_or(0)];
        let mut lengths = vec![0; self.ranks.rows() - row];
        for from in 0..masks.len() {
            self.ranks.unrank(row, from, &mut lengths);
            close(&mut masks[from].0, from);
            for kept in 0..lengths[0] as usize {
                self.ranks.bites_to(row, &lengths, from, kept, |to| close(&mut masks[to].0, from));
            }
        }
        masks
    }
}

#[inline(always)]
pub(super) fn close(bits: &mut [u64], bit: usize) {
    bits[bit / 64] &= (!1u64).rotate_left(bit as u32);
}

/// Closes in some pages, from page `first` on, what is in any of the lists.
pub(super) struct Strike<'a> {
    pub pages: &'a mut [Page],
    pub first: usize,
    pub lists: &'a [&'a List],
}

impl Task for Strike<'_> {
    #[inline(always)]
    fn run(self, _: impl Isa) {
        for (index, page) in (self.first..).zip(self.pages) {
            for list in self.lists {
                for &offset in list.in_page(index) {
                    close(page, offset.into());
                }
            }
        }
    }
}

/// Raises the limit of a row's block by one.
pub(super) struct Grow<'a> {
    pub ranks: &'a Ranks,
    pub bits: &'a mut [u64],
    pub row: usize,
    pub limit: usize,
}

impl Task for Grow<'_> {
    #[inline(always)]
    fn run(self, _: impl Isa) {
        let Self { ranks, bits, row, limit } = self;
        for (source, to) in ranks.growth(row, limit) {
            let (word, shift) = (to / 64, to % 64);
            let head = word_at(bits, source.start) << shift;
            bits[word] = bits[word] & ((1 << shift) - 1) | head;
            if source.len() > 64 - shift {
                // The rest is whole words, and its source ends before them.
                let from = source.start + 64 - shift;
                let (old, new) = bits.split_at_mut(word + 1);
                let words = (source.end - from).div_ceil(64);
                let (last, new) = new[..words].split_last_mut().expect("at least a word");
                for (new, old) in new.iter_mut().zip(shifted(old, from, words - 1)) {
                    *new = old;
                }
                let end = from / 64 + words - 1;
                *last = funnel(old[end], old[(end + 1).min(word)], from % 64);
            }
        }
    }
}

#[inline(always)]
fn funnel(low: u64, high: u64, shift: usize) -> u64 {
    low >> shift | high << 1 << (63 - shift)
}

#[inline(always)]
fn word_at(bits: &[u64], bit: usize) -> u64 {
    funnel(bits[bit / 64], bits[bit / 64 + 1], bit % 64)
}

/// So many words, from any bit on.
#[inline(always)]
fn shifted(bits: &[u64], bit: usize, words: usize) -> impl Iterator<Item = u64> {
    let bits = &bits[bit / 64..][..words + 1];
    bits.iter().zip(&bits[1..]).map(move |(&low, &high)| funnel(low, high, bit % 64))
}

/// For one row of a block: what bites in it leave open below it, and the same merged with what the
/// rows above leave open.
pub(super) struct Level {
    table: Vec<u64>,
    merged: Vec<u64>,
}

impl Level {
    pub fn new(ranks: &Ranks, row: usize) -> Self {
        let words = ranks.size(row + 1, usize::MAX) / 64 + SLACK;
        Self { table: vec![0; words], merged: vec![0; words] }
    }
}

/// Finds the P-positions of a block, given which of its choices the rows above leave open.
pub(super) struct Solve<'a> {
    pub geometry: &'a Geometry,
    pub monitor: &'a dyn Monitor,
    pub row: usize,
    pub limit: usize,
    /// Its last word is closed past the end of the block.
    pub open: &'a mut [u64],
    /// For `row` and those below it.
    pub levels: &'a mut [Level],
    /// The ranks go here, each plus `base`.
    pub found: &'a mut Vec<u32>,
    pub base: usize,
}

/// The bits of a block that takes some milliseconds.
const WORTH_A_CHECK: usize = 1 << 24;

impl Task for Solve<'_> {
    #[inline(always)]
    fn run(self, isa: impl Isa) {
        let Self { geometry, monitor, row, limit, open, levels, found, base } = self;
        let ranks = &geometry.ranks;
        let size = ranks.size(row, limit);
        if size <= LEAF {
            return solve_leaf(isa, geometry, row, size, open, found, base);
        }
        if size > WORTH_A_CHECK && monitor.check().is_err() {
            return;
        }
        let (Level { table, merged }, deeper) =
            levels.split_first_mut().expect("a level for each row");
        let top = ranks.top(row, limit);
        let mut has_started = false;
        for (length, ends) in ranks.starts(row)[..top + 2].windows(2).enumerate() {
            let (start, size) = (ends[0], ends[1] - ends[0]);
            let words = size.div_ceil(64);
            if !has_started {
                table[..words].fill(!0);
            }
            // What lies past the end of the table is never used.
            table[words - 1] &= !0 >> (size.wrapping_neg() % 64);
            let mut any = 0;
            let above = shifted(open, start, words).zip(&table[..words]);
            for (merged, (above, own)) in merged[..words].iter_mut().zip(above) {
                *merged = above & own;
                any |= *merged;
            }
            if any != 0 {
                has_started = true;
                let before = found.len();
                let base = base + start;
                if size <= LEAF {
                    solve_leaf(isa, geometry, row + 1, size, merged, found, base);
                } else {
                    let (row, limit) = (row + 1, length);
                    isa.call(Solve {
                        geometry,
                        monitor,
                        row,
                        limit,
                        open: merged,
                        levels: deeper,
                        found,
                        base,
                    });
                }
                found[before..].iter().for_each(|&rank| close(table, rank as usize - base));
            }
            if has_started && length < top {
                Grow { ranks, bits: table, row: row + 1, limit: length }.run(isa);
            }
        }
    }
}

/// The first open choice is P. Its mask closes all that have a move to it, and so on.
#[inline(always)]
fn solve_leaf(
    isa: impl Isa,
    geometry: &Geometry,
    row: usize,
    size: usize,
    open: &mut [u64],
    found: &mut Vec<u32>,
    base: usize,
) {
    if size == 1 {
        return found.extend((open[0] != 0).then_some(base as u32));
    }
    let masks = geometry.survivors[row].get_or_init(|| geometry.make_survivors(row));
    let open: &mut [u64; LEAF_WORDS] = open.first_chunk_mut().expect("room for a leaf");
    let in_block = !0 >> (64 - size.div_ceil(64));
    let mut vectors: [[u64; 4]; LEAF_WORDS / 4] = bytemuck::cast(*open);
    loop {
        let nonzero = |words, i: usize| words | u64::from(isa.nonzero(vectors[i])) << (4 * i);
        let words = (0..vectors.len()).fold(0, nonzero) & in_block;
        if words == 0 {
            return;
        }
        let word = words.trailing_zeros() as usize % LEAF_WORDS;
        let rank = 64 * word + open[word].trailing_zeros() as usize;
        found.push((base + rank) as u32);
        for (open, mask) in vectors.as_flattened_mut().iter_mut().zip(&masks[rank].0) {
            *open &= mask;
        }
        *open = bytemuck::cast(vectors);
    }
}
