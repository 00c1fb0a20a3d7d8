//! The engine for Chomp with many rows, and for any shape.
//!
//! With many rows only a few positions in a thousand are P, so it keeps just those. The upper rows
//! of a position are its *prefix*, and each prefix has a [`List`] of the lower rows that make it P.
//!
//! A bite in a prefix leads to an earlier one. So the lists of all those are struck out of a block
//! of bits, one for each choice of the lower rows; a bite that cuts into the lower rows too is
//! struck while the block is that small, and carried on as it grows. What is left is solved one row
//! at a time, as in the sieve. Prefixes with equally many cells do not depend on each other, and
//! are solved at once.

mod kernel;
mod list;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use kernel::{Geometry, Grow, Level, SLACK, Solve, Strike};
use list::{List, PAGE, Page};
use rayon::prelude::*;

use super::Kernel;
use super::ranks::Ranks;
use crate::model::{Board, NO_ROWS, Position, Result, tuples};
use crate::stream::{Layer, Layers, Monitor, Sink, Stream, lock};
use crate::tuning::prefixes::{BLOCK, SHARE};

/// The most rows that it solves. Each is a level of recursion.
pub(super) const MOST_ROWS: usize = 2000;

/// All P-positions of a board, as far as it has been solved.
pub(crate) struct Lists {
    board: Board,
    kernel: Kernel,
    /// The rows in a prefix.
    upper: usize,
    prefixes: Ranks,
    /// Of the lower rows alone.
    lower: Geometry,
    lists: Vec<OnceLock<List>>,
}

/// What one thread works in.
struct Scratch {
    block: Vec<u64>,
    levels: Vec<Level>,
    found: Vec<u32>,
}

/// The fewest upper rows that leave a small enough block.
fn upper_rows(bounds: &[u64], threads: usize) -> usize {
    let most = BLOCK.min((SHARE * tuples(bounds) / threads as f64).max(PAGE as f64));
    let rows: Vec<_> = (1..bounds.len()).collect();
    1 + rows.partition_point(|&upper| tuples(&bounds[upper..]) > most)
}

/// An estimate of the peak memory in bytes, given the number of P-positions.
pub(super) fn memory(board: &Board, threads: usize, positions: f64) -> f64 {
    let bounds = board.bounds();
    let upper = upper_rows(bounds, threads);
    let block = tuples(&bounds[upper..]);
    // Each block is smaller than the one above it by at least this much, or so.
    let next = tuples(bounds.get(upper + 1..).unwrap_or_default());
    let levels = next * (block / (block - next).max(1.0)).min(bounds.len() as f64);
    let found = 8.0 * positions * block / tuples(bounds);
    let scratch = (block + 2.0 * levels) / 8.0 + found;
    let cells: f64 = bounds.iter().map(|&bound| bound as f64).sum();
    2.1 * positions
        + 100.0 * tuples(&bounds[..upper])
        + 16.0 * cells
        + Geometry::memory(bounds.len())
        + threads as f64 * scratch
}

impl Lists {
    pub(super) fn new(board: &Board, kernel: Kernel) -> Self {
        let bounds = board.bounds();
        let upper = upper_rows(bounds, rayon::current_num_threads());
        let prefixes = Ranks::new(&bounds[..upper]);
        let lists = (0..prefixes.size(0, usize::MAX)).map(|_| OnceLock::new()).collect();
        let lower = Geometry::new(&bounds[upper..]);
        Self { board: board.clone(), kernel, upper, prefixes, lower, lists }
    }

    pub fn count(&self) -> u64 {
        self.lists.iter().filter_map(OnceLock::get).map(|list| list.len() as u64).sum()
    }

    /// Whether a position is a P-position of the board. Missing rows are zero.
    pub fn contains(&self, rows: &[u64]) -> bool {
        let rows = &rows[..rows.partition_point(|&length| length > 0)];
        if rows.len() > self.board.rows() || !self.board.holds(rows) {
            return false;
        }
        let (prefix, lower) = rows.split_at(self.upper.min(rows.len()));
        let list = self.lists[self.prefixes.rank(0, prefix)].get();
        list.is_some_and(|list| list.contains(self.lower.ranks.rank(0, lower)))
    }

    /// Delivers the layers from `first` on. `known` holds the earlier ones, if there are any.
    pub(super) fn stream(
        &self,
        known: Option<&dyn Stream>,
        first: u64,
        sink: &dyn Sink,
    ) -> Result<()> {
        if let Some(known) = known {
            let adopt = |layer: Layer<'_>| {
                self.adopt(layer);
                Ok(())
            };
            known.fold(adopt, Ok)?;
        }
        let packing = self.board.packing();
        self.solve(first, sink, |a| {
            sink.deliver(Layer { a, packing, positions: &self.layer(a) }, 1)
        })
    }

    /// Solves the layers from `first` on, telling `finished` of each as it ends.
    pub(super) fn solve(
        &self,
        first: u64,
        monitor: &dyn Monitor,
        mut finished: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let mut prefix = vec![0; self.upper];
        let start = self.prefixes.size(0, first as usize - 1);
        let describe = |rank| {
            self.prefixes.unrank(0, rank, &mut prefix);
            let size = self.lower.ranks.size(0, prefix[self.upper - 1] as usize);
            (prefix.iter().sum::<u64>(), size, rank)
        };
        // By cells, and then the largest blocks first, so that the threads end together.
        let mut order: Vec<_> = (start..self.lists.len()).map(describe).collect();
        order.sort_unstable_by_key(|&(cells, size, _)| (cells, std::cmp::Reverse(size)));
        let all: f64 = order.iter().map(|&(_, size, _)| size as f64).sum();

        let scratches: Vec<_> =
            (0..rayon::current_num_threads()).map(|_| Mutex::new(None)).collect();
        let solved = AtomicUsize::new(0);
        let mut unfinished = first;
        for level in order.chunk_by(|x, y| x.0 == y.0) {
            let next = AtomicUsize::new(0);
            scratches.par_iter().with_max_len(1).try_for_each(|scratch| {
                while let Some(&(_, size, rank)) = level.get(next.fetch_add(1, Relaxed)) {
                    let mut scratch = lock(scratch);
                    let scratch = scratch.get_or_insert_with(|| self.scratch());
                    self.solve_prefix(rank, scratch, monitor);
                    monitor.check()?;
                    self.lists[rank].get_or_init(|| List::new(&scratch.found));
                    let done = solved.fetch_add(size, Relaxed) + size;
                    monitor.advance(done as f64 / all, scratch.found.len() as u64);
                }
                Result::<()>::Ok(())
            })?;
            // The last prefix of a layer has the most cells.
            while unfinished <= self.board.length()
                && self.lists[self.prefixes.size(0, unfinished as usize) - 1].get().is_some()
            {
                finished(unfinished)?;
                unfinished += 1;
            }
        }
        Ok(())
    }

    fn scratch(&self) -> Scratch {
        let ranks = &self.lower.ranks;
        let words = (ranks.size(0, usize::MAX) / 64 + SLACK).next_multiple_of(PAGE / 64);
        let levels = (0..ranks.rows()).map(|row| Level::new(ranks, row)).collect();
        Scratch { block: vec![0; words], levels, found: Vec::new() }
    }

    fn solve_prefix(&self, rank: usize, scratch: &mut Scratch, monitor: &dyn Monitor) {
        let Scratch { block, levels, found } = scratch;
        let ranks = &self.lower.ranks;
        let mut prefix = vec![0; self.upper];
        self.prefixes.unrank(0, rank, &mut prefix);
        let limit = ranks.top(0, prefix[self.upper - 1] as usize);

        block[0] = 1;
        let mut lists = Vec::new();
        for kept in 0..prefix[0] as usize {
            // Biting the poisoned square leads to the empty prefix, which has no list.
            self.prefixes.bites_to(0, &prefix, rank, kept, |to| {
                lists.extend(self.lists[to].get().filter(|list| list.len() > 0));
            });
            if kept < limit {
                self.strike(block, ranks.size(0, kept), &lists, monitor);
                lists.clear();
                self.kernel.call(Grow { ranks, bits: block, row: 0, limit: kept });
            }
        }
        let size = ranks.size(0, limit);
        self.strike(block, size, &lists, monitor);
        block[size / 64] &= (1 << (size % 64)) - 1;

        found.clear();
        let geometry = &self.lower;
        self.kernel.call(Solve {
            geometry,
            monitor,
            row: 0,
            limit,
            open: block,
            levels,
            found,
            base: 0,
        });
    }

    /// In pieces, which any idle thread may take.
    fn strike(&self, block: &mut [u64], size: usize, lists: &[&List], monitor: &dyn Monitor) {
        const PIECE: usize = 64;
        let pages: &mut [Page] = &mut block.as_chunks_mut().0[..size.div_ceil(PAGE)];
        if pages.len() <= PIECE {
            return self.kernel.call(Strike { pages, first: 0, lists });
        }
        let pieces = pages.par_chunks_mut(PIECE).enumerate().filter(|_| monitor.check().is_ok());
        pieces.for_each(|(piece, pages)| {
            self.kernel.call(Strike { pages, first: piece * PIECE, lists })
        });
    }

    fn prefixes_of(&self, a: u64) -> std::ops::Range<usize> {
        self.prefixes.size(0, a as usize - 1)..self.prefixes.size(0, a as usize)
    }

    /// Takes in a layer that was solved before.
    fn adopt(&self, layer: Layer<'_>) {
        let mut room = NO_ROWS;
        let mut positions = layer.positions.iter().peekable();
        for rank in self.prefixes_of(layer.a.min(self.board.length() + 1)) {
            let mut ranks = Vec::new();
            while let Some(&&position) = positions.peek() {
                let (prefix, lower) =
                    layer.packing.unpack_into(position, &mut room).split_at(self.upper);
                if self.prefixes.rank(0, prefix) != rank {
                    break;
                }
                ranks.push(self.lower.ranks.rank(0, lower) as u32);
                positions.next();
            }
            self.lists[rank].get_or_init(|| List::new(&ranks));
        }
    }

    fn layer(&self, a: u64) -> Vec<Position> {
        let packing = self.board.packing();
        let lists = self.prefixes_of(a).filter_map(|rank| Some((rank, self.lists[rank].get()?)));
        let mut positions = vec![Position(0); lists.clone().map(|(_, list)| list.len()).sum()];
        let mut rest = &mut positions[..];
        let parts =
            lists.map(|(rank, list)| (rank, list, rest.split_off_mut(..list.len()).expect("room")));
        parts.collect::<Vec<_>>().into_par_iter().with_max_len(1).for_each(
            |(rank, list, slots)| {
                let mut room = NO_ROWS;
                let rows = &mut room[..packing.rows()];
                self.prefixes.unrank(0, rank, &mut rows[..self.upper]);
                for (slot, rank) in slots.iter_mut().zip(list.iter()) {
                    self.lower.ranks.unrank(0, rank, &mut rows[self.upper..]);
                    *slot = packing.pack(rows);
                }
            },
        );
        positions
    }
}
