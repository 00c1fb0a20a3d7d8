//! The retrograde engine: any game, solved in order of total cell count.
//!
//! Positions with equally many cells cannot reach one another, so each count is decided from the
//! counts below it. Only P-positions are kept, in hash sets sharded by cell count. From each of
//! them the engine strikes out its predecessors in a scratch bitmap; what is left is P. Reading
//! the shards costs as much as striking, so one reading serves several counts.

mod rank;
mod shard;

use rank::{Level, Ranks};
use rayon::prelude::*;
use shard::{Key, Keys, Shard};

use crate::board::tuples;
use crate::layers::{Layers, Sink, Stream, stream_independent};
use crate::position::Rows;
use crate::{Board, Game, Position, Result, Wanted};

/// The cell counts that a thread strikes in one reading of the shards.
const STRIPE: usize = 8;

/// The retrograde engine, for a [`Game`] of your own. Its results come through [`Layers`].
///
/// It holds every P-position of the board in memory, at about 6 bytes each (11 where all rows
/// but the last need more than 32 bits). See `examples/new_game.rs`.
#[derive(Clone, Debug)]
pub struct Retrograde<G> {
    game: G,
    board: Board,
}

impl<G: Game> Retrograde<G> {
    /// An engine for `game` on `board`. Nothing is solved until its layers are asked for.
    pub fn new(game: G, board: Board) -> Self {
        Self { game, board }
    }

    /// Delivers the layers from `first` on. `known` holds the earlier ones, if there are any.
    /// `progress` hears the share of the work done, and how many more P-positions are known.
    pub(super) fn solve(
        &self,
        known: Option<&dyn Stream>,
        first: u64,
        progress: &dyn Fn(f64, u64),
        sink: &dyn Sink,
    ) -> Result<()> {
        match has_narrow_keys(&self.board) {
            true => Search::<G, u32>::new(self, first).run(known, progress, sink),
            false => Search::<G, u64>::new(self, first).run(known, progress, sink),
        }
    }
}

impl<G: Game> Stream for Retrograde<G> {
    fn first_layer(&self) -> u64 {
        u64::from(!self.game.has_empty_position())
    }

    fn stream(&self, sink: &dyn Sink) -> Result<()> {
        self.solve(None, self.first_layer(), &|_, _| (), sink)
    }
}

fn keys(board: &Board) -> Keys {
    Keys { bits: board.length().ilog2() + 1 }
}

fn has_narrow_keys(board: &Board) -> bool {
    keys(board).bits * (board.rows() as u32 - 1) <= u32::BITS
}

/// How many cell counts have a bitmap at once.
fn window(threads: usize) -> usize {
    (STRIPE * threads.min(2)).max(threads)
}

/// An estimate of the peak memory in bytes, given the number of P-positions.
pub(super) fn memory(board: &Board, threads: usize, positions: f64) -> f64 {
    let counts = board.bounds().iter().sum::<u64>() as f64 + 1.0;
    let shards = positions * if has_narrow_keys(board) { 6.0 } else { 11.0 };
    let largest_level = 4.0 * tuples(board.bounds()) / counts;
    shards
        + 16.0 * counts
        + 160.0 * counts.min(positions)
        + window(threads) as f64 * largest_level / 8.0
}

/// The positions of one cell count, with a bit set for each one known not to be P.
struct Sheet<'a> {
    level: Level,
    struck: &'a mut [u64],
}

struct Search<'a, G, K> {
    game: &'a G,
    board: &'a Board,
    first_layer: u64,
    keys: Keys,
    ranks: Ranks<'a>,
    /// By cell count.
    shards: Vec<Shard<K>>,
}

impl<'a, G: Game, K: Key> Search<'a, G, K> {
    fn new(Retrograde { game, board }: &'a Retrograde<G>, first_layer: u64) -> Self {
        let ranks = Ranks::new(board.bounds());
        Self { game, board, first_layer, keys: keys(board), ranks, shards: Vec::new() }
    }

    fn run(
        mut self,
        known: Option<&dyn Stream>,
        progress: &dyn Fn(f64, u64),
        sink: &dyn Sink,
    ) -> Result<()> {
        let known = known.map_or(Ok(Vec::new()), |known| self.sort_by_cells(known))?;
        self.fill_shards(known, progress);
        let layers = self.first_layer..=self.board.length();
        stream_independent(sink, self.board.packing(), layers, || {
            |a, positions: &mut _| {
                self.read_layer(a, positions);
                Ok(())
            }
        });
        Ok(())
    }

    fn sort_by_cells(&self, known: &dyn Stream) -> Result<Vec<Vec<K>>> {
        let (mut by_cells, mut room) = (Vec::new(), Rows::default());
        known.fold(
            |layer| Ok(layer.positions.to_vec()),
            |positions| {
                for position in positions {
                    let rows = self.board.packing().unpack_into(position, &mut room);
                    let cells = rows.iter().sum::<u64>() as usize;
                    by_cells.resize_with(by_cells.len().max(cells + 1), Vec::new);
                    by_cells[cells].push(self.keys.pack(rows));
                }
                Ok(())
            },
        )?;
        Ok(by_cells)
    }

    fn fill_shards(&mut self, known: Vec<Vec<K>>, progress: &dyn Fn(f64, u64)) {
        let (most, threads) =
            (self.board.bounds().iter().sum::<u64>(), rayon::current_num_threads());
        let size = |level: &Level| self.ranks.shorter_than(level, u64::MAX);
        let largest = (0..=most).map(|cells| size(&self.ranks.level(cells))).max();
        let words = largest.unwrap_or(1).div_ceil(64);
        let mut scratch = vec![0; words * window(threads)];
        let (mut known, mut decided, all) = (known.into_iter(), 0, tuples(self.board.bounds()));

        for start in (0..=most).step_by(window(threads)) {
            let sheets = (start..=most).zip(scratch.chunks_mut(words));
            let mut sheets: Vec<_> = sheets.map(|(cells, room)| self.sheet(cells, room)).collect();
            let oldest = self.game.longest_move().map_or(0, |cells| start.saturating_sub(cells));
            self.strike_all(oldest..start, &mut sheets);
            for next in 1..=sheets.len() {
                let (sheet, mut keys) = (&sheets[next - 1], known.next().unwrap_or_default());
                let cells = sheet.level.cells;
                decided += self.ranks.shorter_than(&sheet.level, u64::MAX);
                self.harvest(sheet, &mut keys);
                self.shards.push(Shard::new(&keys, |key| self.unpack(key, cells)[0]));
                progress(decided as f64 / all, keys.len() as u64);
                if !keys.is_empty() {
                    self.strike_all(cells..cells + 1, &mut sheets[next..]);
                }
            }
        }
    }

    /// A sheet on which only the positions to be solved are not yet struck.
    fn sheet<'s>(&self, cells: u64, room: &'s mut [u64]) -> Sheet<'s> {
        let level = self.ranks.level(cells);
        let [skipped, size] =
            [self.first_layer, u64::MAX].map(|a| self.ranks.shorter_than(&level, a));
        let struck = &mut room[..size.div_ceil(64)];
        struck[..skipped / 64].fill(!0);
        struck[skipped / 64..].fill(0);
        for rank in (skipped / 64 * 64..skipped).chain(size..64 * struck.len()) {
            struck[rank / 64] |= 1 << (rank % 64);
        }
        Sheet { level, struck }
    }

    /// Strikes the predecessors of the P-positions in the shards `from`.
    fn strike_all(&self, from: std::ops::Range<u64>, sheets: &mut [Sheet<'_>]) {
        if !G::HAS_PREDECESSORS {
            return;
        }
        let stripe = sheets.len().div_ceil(rayon::current_num_threads()).max(1);
        sheets.par_chunks_mut(stripe).for_each(|sheets| {
            for cells in from.clone() {
                // With the row count a constant, the compiler unrolls every loop over rows.
                match self.board.rows() {
                    2 => self.strike::<2>(cells, sheets),
                    4 => self.strike::<4>(cells, sheets),
                    _ => self.strike::<0>(cells, sheets),
                }
            }
        });
    }

    /// `ROWS` is the number of rows, or 0 to take it from the board.
    #[inline(never)]
    fn strike<const ROWS: usize>(&self, cells: u64, sheets: &mut [Sheet<'_>]) {
        let rows = if ROWS == 0 { self.board.rows() } else { ROWS };
        let (bounds, first) = (&self.board.bounds()[..rows], sheets[0].level.cells);
        let gain = first - cells..=first - cells + sheets.len() as u64 - 1;
        let wanted = Wanted { gain, bounds, first_layer: self.first_layer };
        let mut room = Rows::default();
        for piece in &self.shards[cells as usize].0 {
            for &key in &piece.keys {
                self.keys.unpack(key, cells, &mut room[..rows]);
                self.game.predecessors(
                    &room[..rows],
                    &wanted,
                    #[inline(always)]
                    |from| {
                        let from = &from[..rows];
                        if let Some(sheet) =
                            sheets.get_mut(from.iter().sum::<u64>().wrapping_sub(first) as usize)
                            && from.iter().zip(bounds).all(|(length, bound)| length <= bound)
                        {
                            let rank = self.ranks.rank(&sheet.level, from);
                            sheet.struck[rank / 64] |= 1 << (rank % 64);
                        }
                    },
                );
            }
        }
    }

    /// Appends the P-positions of a sheet to `keys`, in ascending order.
    fn harvest(&self, sheet: &Sheet<'_>, keys: &mut Vec<K>) {
        let words = if G::HAS_PREDECESSORS { 1024 } else { 4 };
        let pieces = sheet.struck.par_chunks(words).enumerate();
        keys.par_extend(pieces.flat_map_iter(|(piece, struck)| {
            let (mut found, mut room) = (Vec::<K>::new(), Rows::default());
            let rows = &mut room[..self.board.rows()];
            for (word, struck) in (piece * words..).zip(struck) {
                let mut left = !struck;
                while left != 0 {
                    self.ranks.unrank(
                        &sheet.level,
                        64 * word + left.trailing_zeros() as usize,
                        rows,
                    );
                    if G::HAS_PREDECESSORS || !self.has_winning_move(rows) {
                        found.push(self.keys.pack(rows));
                    }
                    left &= left - 1;
                }
            }
            found
        }));
    }

    fn has_winning_move(&self, from: &[u64]) -> bool {
        let mut wins = false;
        self.game.moves(from, |to| {
            if !wins {
                let shard = self.shards.get(to.iter().sum::<u64>() as usize);
                assert!(
                    self.board.holds(to),
                    "the move from {from:?} to {to:?} is not sorted or adds cells"
                );
                wins = shard.expect("a move removes a cell").contains(self.keys.pack(to));
            }
        });
        wins
    }

    fn read_layer(&self, a: u64, positions: &mut Vec<Position>) {
        let (packing, most) =
            (self.board.packing(), self.board.bounds().iter().map(|&x| x.min(a)).sum());
        for (cells, shard) in (a..=most).zip(&self.shards[a as usize..]) {
            for piece in shard.0.iter().filter(|piece| piece.layers.contains(&a)) {
                let unpacked = piece.keys.iter().map(|&key| self.unpack(key, cells));
                let ours = unpacked.filter(|rows| rows[0] == a);
                positions.extend(ours.map(|rows| packing.pack(&rows[..packing.rows()])));
            }
        }
        positions.sort_unstable();
    }

    #[inline]
    fn unpack(&self, key: K, cells: u64) -> Rows {
        let mut rows = Rows::default();
        self.keys.unpack(key, cells, &mut rows[..self.board.rows()]);
        rows
    }
}
