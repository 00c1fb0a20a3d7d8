//! Scratch bitmaps for some consecutive cell counts, with a bit set for each position known not
//! to be P.

use rayon::prelude::*;

use super::rank::{Level, Ranks};
use super::shard::{Key, Keys, Piece};
use crate::model::{Game, NO_ROWS, Result, Wanted};
use crate::stream::Monitor;

/// The positions of one cell count.
pub(super) struct Sheet<'a> {
    pub level: Level,
    pub struck: &'a mut [u64],
}

impl<'a> Sheet<'a> {
    /// A sheet for each level, on which all is struck but the positions from `first_layer` on.
    /// They share `scratch`, which gives memory back once the levels start to shrink.
    pub fn cut(
        scratch: &'a mut Vec<u64>,
        ranks: &Ranks,
        levels: Vec<Level>,
        first_layer: u64,
    ) -> Vec<Self> {
        let words = |level: &Level| ranks.shorter_than(level, u64::MAX).div_ceil(64);
        let before = scratch.len();
        let needed = levels.iter().map(words).sum();
        scratch.clear();
        scratch.resize(needed, 0);
        if needed < before {
            scratch.shrink_to_fit();
        }
        let mut rest = &mut scratch[..];
        let sheet = |level: Level| {
            let struck = rest.split_off_mut(..words(&level)).expect("room for every level");
            let [skipped, size] = [first_layer, u64::MAX].map(|a| ranks.shorter_than(&level, a));
            struck[..skipped / 64].fill(!0);
            for rank in (skipped / 64 * 64..skipped).chain(size..64 * struck.len()) {
                struck[rank / 64] |= 1 << (rank % 64);
            }
            Self { level, struck }
        };
        levels.into_iter().map(sheet).collect()
    }
}

pub(super) struct Striker<'a, G> {
    pub game: &'a G,
    pub keys: Keys,
    pub ranks: &'a Ranks,
    pub first_layer: u64,
    pub monitor: &'a dyn Monitor,
}

impl<G: Game> Striker<'_, G> {
    /// Strikes the predecessors of the P-positions in `pieces`, which come with their cell counts.
    /// Each thread takes a stripe of the sheets.
    pub fn strike<K: Key>(
        &self,
        pieces: &[(u64, &Piece<K>)],
        sheets: &mut [Sheet<'_>],
    ) -> Result<()> {
        if !G::HAS_PREDECESSORS {
            return Ok(());
        }
        // With the row count a constant, the compiler unrolls every loop over rows.
        let strike = match self.ranks.rows {
            2 => strike::<2, G, K>,
            4 => strike::<4, G, K>,
            _ => strike::<0, G, K>,
        };
        let stripe = sheets.len().div_ceil(rayon::current_num_threads()).max(1);
        sheets.par_chunks_mut(stripe).try_for_each(|sheets| {
            for pieces in pieces.chunks(64) {
                self.monitor.check()?;
                strike(self, self.ranks, pieces, sheets);
            }
            Ok(())
        })
    }
}

/// `ROWS` is the number of rows, or 0 to take it from the board.
#[inline(never)]
fn strike<const ROWS: usize, G: Game, K: Key>(
    striker: &Striker<'_, G>,
    ranks: &Ranks,
    pieces: &[(u64, &Piece<K>)],
    sheets: &mut [Sheet<'_>],
) {
    let rows = if ROWS == 0 { ranks.rows } else { ROWS };
    let first = sheets[0].level.cells;
    let mut room = NO_ROWS;
    for &(cells, piece) in pieces.iter().filter(|(_, piece)| piece.reach >= first) {
        let gain = first - cells..=first - cells + sheets.len() as u64 - 1;
        let wanted =
            Wanted { gain, bounds: &ranks.bounds[..rows], first_layer: striker.first_layer };
        for &key in &piece.keys {
            striker.keys.unpack(key, cells, &mut room[..rows]);
            striker.game.predecessors(
                &room[..rows],
                &wanted,
                #[inline(always)]
                |from| {
                    let from = &from[..if ROWS == 0 { ranks.rows } else { ROWS }];
                    let sheet = from.iter().sum::<u64>().wrapping_sub(first) as usize;
                    if let Some(sheet) = sheets.get_mut(sheet)
                        && (G::KEEPS_TO_BOUNDS
                            || from
                                .iter()
                                .zip(&ranks.bounds)
                                .all(|(length, bound)| length <= bound))
                    {
                        let rank = ranks.rank(&sheet.level, from);
                        sheet.struck[rank / 64] |= 1 << (rank % 64);
                    }
                },
            );
        }
    }
}
