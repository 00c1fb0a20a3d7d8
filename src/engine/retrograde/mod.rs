//! The retrograde engine: any game, solved in order of total cell count.
//!
//! Positions with equally many cells cannot reach one another, so each count is decided from the
//! counts below it. Only P-positions are kept, in hash sets sharded by cell count. From each of
//! them the engine strikes out its predecessors in a scratch bitmap; what is left is P. Reading
//! the shards costs as much as striking, so one reading serves several counts.

pub(super) mod rank;
mod shard;
mod window;

use rank::Ranks;
use rayon::prelude::*;
use shard::{Key, Keys, Piece, Shard};
use window::{Sheet, Striker};

use crate::model::{Board, Game, NO_ROWS, Position, Result, tuples};
use crate::stream::{Layers, Monitor, Sink, Stream, stream_independent};
use crate::tuning::retrograde::{READERS, STRIPE, WINDOW};

/// The retrograde engine, for a [`Game`] of your own. Its results come through [`Layers`].
///
/// It holds every P-position of the board in memory, at about 6 bytes each (11 where all rows
/// but the last need more than 32 bits). See `examples/new_game.rs`.
#[derive(Clone, Debug)]
pub struct Retrograde<G> {
    is_misere: bool,
    game: G,
    board: Board,
}

impl<G: Game> Retrograde<G> {
    /// An engine for `game` on `board`. Nothing is solved until its layers are asked for.
    pub fn new(game: G, board: Board) -> Self {
        Self { is_misere: game.is_misere(), game, board }
    }

    pub(super) fn with_misere(self, is_misere: bool) -> Self {
        Self { is_misere, ..self }
    }

    /// Delivers the layers from `first` on. `known` holds the earlier ones, if there are any.
    pub(super) fn solve(
        &self,
        known: Option<&dyn Stream>,
        first: u64,
        sink: &dyn Sink,
    ) -> Result<()> {
        match has_narrow_keys(&self.board) {
            true => Search::<G, u32>::new(self, first).run(known, sink),
            false => Search::<G, u64>::new(self, first).run(known, sink),
        }
    }
}

impl<G: Game> Stream for Retrograde<G> {
    fn first_layer(&self) -> u64 {
        u64::from(!self.game.has_empty_position())
    }

    fn stream(&self, sink: &dyn Sink) -> Result<()> {
        self.solve(None, self.first_layer(), sink)
    }
}

fn keys(board: &Board) -> Keys {
    let bits = board.length().ilog2() + 1;
    let fits = bits * (board.rows() as u32 - 1) <= u64::BITS;
    Keys { bits: if fits { bits } else { 0 }, packing: board.packing() }
}

fn has_narrow_keys(board: &Board) -> bool {
    (board.length().ilog2() + 1) * (board.rows() as u32 - 1) <= u32::BITS
}

/// How many cell counts have a bitmap at once.
fn window(threads: usize) -> usize {
    (STRIPE * threads).min(WINDOW).max(threads)
}

/// An estimate of the peak memory in bytes, given the P-positions in all and in the largest layer.
pub(super) fn memory(board: &Board, threads: usize, positions: f64, layer: f64) -> f64 {
    let bounds = board.bounds();
    let counts = bounds.iter().sum::<u64>() as f64 + 1.0;
    let shards = positions * if has_narrow_keys(board) { 6.6 } else { 11.5 };
    let largest_level = 4.0 * tuples(bounds) / counts;
    // A vector that doubles as it grows holds up to twice what it needs.
    let harvest = 3.0 * 8.0 * 4.0 * positions / counts;
    let read_out = 9.0 * positions.min(threads.min(READERS) as f64 * layer);
    shards
        + 16.0 * counts
        + 300.0 * counts.min(positions)
        + Ranks::memory(bounds)
        + (window(threads) as f64 * largest_level / 8.0 + harvest).max(read_out)
}

struct Search<'a, G, K> {
    game: &'a G,
    is_misere: bool,
    board: &'a Board,
    first_layer: u64,
    keys: Keys,
    /// By cell count.
    shards: Vec<Shard<K>>,
}

impl<'a, G: Game, K: Key> Search<'a, G, K> {
    fn new(Retrograde { game, board, is_misere }: &'a Retrograde<G>, first_layer: u64) -> Self {
        Self {
            game,
            is_misere: *is_misere,
            board,
            first_layer,
            keys: keys(board),
            shards: Vec::new(),
        }
    }

    fn run(mut self, known: Option<&dyn Stream>, sink: &dyn Sink) -> Result<()> {
        let known = known.map_or(Ok(Vec::new()), |known| self.sort_by_cells(known))?;
        self.fill_shards(known, sink)?;
        let layers = self.first_layer..=self.board.length();
        stream_independent(sink, self.board.packing(), layers, READERS, || {
            |a, positions: &mut _| {
                self.read_layer(a, positions);
                Ok(())
            }
        })
    }

    fn sort_by_cells(&self, known: &dyn Stream) -> Result<Vec<Vec<K>>> {
        let mut by_cells = Vec::new();
        let mut room = NO_ROWS;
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

    fn fill_shards(&mut self, known: Vec<Vec<K>>, monitor: &dyn Monitor) -> Result<()> {
        let most: u64 = self.board.bounds().iter().sum();
        let ranks = Ranks::new(self.board.bounds());
        let window = window(rayon::current_num_threads());
        let striker = Striker {
            game: self.game,
            keys: self.keys,
            ranks: &ranks,
            first_layer: self.first_layer,
            monitor,
        };
        // Reserved at once: growing it would leave holes among the shards.
        let largest = ranks.shorter_than(&ranks.level(most / 2), u64::MAX);
        let mut scratch = Vec::with_capacity(window * largest.div_ceil(64));
        let mut known = known.into_iter();
        let all = tuples(self.board.bounds());
        let mut decided = 0;
        // The shards before this one precede nothing that is still to come.
        let mut oldest = 0;
        for start in (0..=most).step_by(window) {
            let levels = (start..=most).take(window).map(|cells| ranks.level(cells));
            let sheets = Sheet::cut(&mut scratch, &ranks, levels.collect(), self.first_layer);
            let is_spent = |shard: &&Shard<K>| shard.0.iter().all(|piece| piece.reach < start);
            oldest += self.shards[oldest..].iter().take_while(is_spent).count();
            striker.strike(&self.pieces(oldest), &sheets, &mut scratch)?;
            for next in 1..=sheets.len() {
                let sheet = &sheets[next - 1];
                let cells = sheet.level.cells;
                let mut keys = known.next().unwrap_or_default();
                self.harvest(&ranks, sheet, &scratch, &mut keys, monitor)?;
                decided += ranks.shorter_than(&sheet.level, u64::MAX);
                monitor.advance(decided as f64 / all, keys.len() as u64);
                self.shards.push(self.shard(&keys, cells));
                if !keys.is_empty() {
                    striker.strike(&self.pieces(cells as usize), &sheets[next..], &mut scratch)?;
                }
            }
        }
        Ok(())
    }

    fn shard(&self, keys: &[K], cells: u64) -> Shard<K> {
        let mut room = NO_ROWS;
        let rows = &mut room[..self.board.rows()];
        Shard::new(keys, |key| {
            self.keys.unpack(key, cells, rows);
            (rows[0], cells.saturating_add(self.game.reach(rows, self.board.bounds())))
        })
    }

    /// The pieces of the shards from `oldest` on, with their cell counts. In order of a, they
    /// strike near each other, which keeps the bitmaps in cache.
    fn pieces(&self, oldest: usize) -> Vec<(u64, &Piece<K>)> {
        let shards = (oldest as u64..).zip(&self.shards[oldest..]);
        let mut pieces: Vec<_> = shards
            .flat_map(|(cells, shard)| shard.0.iter().map(move |piece| (cells, piece)))
            .collect();
        if self.board.rows() > 2 {
            pieces.sort_by_key(|(_, piece)| piece.layers.start() / 4);
        }
        pieces
    }

    /// Appends the P-positions of a sheet to `keys`, in ascending order.
    fn harvest(
        &self,
        ranks: &Ranks,
        sheet: &Sheet,
        scratch: &[u64],
        keys: &mut Vec<K>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let words = if G::HAS_PREDECESSORS { 1024 } else { 4 };
        let pieces = scratch[sheet.words.clone()]
            .par_chunks(words)
            .enumerate()
            .filter(|_| monitor.check().is_ok());
        keys.par_extend(pieces.flat_map_iter(|(piece, struck)| {
            let mut found = Vec::<K>::new();
            let mut room = NO_ROWS;
            let rows = &mut room[..self.board.rows()];
            for (word, struck) in (piece * words..).zip(struck) {
                let mut left = !struck;
                while left != 0 {
                    ranks.unrank(&sheet.level, 64 * word + left.trailing_zeros() as usize, rows);
                    if self.is_p(rows) {
                        found.push(self.keys.pack(rows));
                    }
                    left &= left - 1;
                }
            }
            found
        }));
        monitor.check()
    }

    /// Of a position that has not been struck.
    fn is_p(&self, rows: &[u64]) -> bool {
        let mut may_lose = !self.is_misere;
        if self.is_misere {
            self.game.moves(rows, |_| may_lose = true);
        }
        may_lose && (G::HAS_PREDECESSORS || !self.has_winning_move(rows))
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
        let packing = self.board.packing();
        let mut room = NO_ROWS;
        let rows = &mut room[..packing.rows()];
        let most = self.board.bounds().iter().map(|&x| x.min(a)).sum();
        for (cells, shard) in (a..=most).zip(&self.shards[a as usize..]) {
            let pieces = shard.0.iter().filter(|piece| piece.layers.contains(&a));
            for &key in pieces.flat_map(|piece| &piece.keys) {
                self.keys.unpack(key, cells, rows);
                if rows[0] == a {
                    // A layer can be half of all there is, too much to double.
                    if positions.len() == positions.capacity() {
                        positions.reserve_exact(positions.len() / 8 + 16);
                    }
                    positions.push(packing.pack(rows));
                }
            }
        }
        positions.sort_unstable();
    }
}
