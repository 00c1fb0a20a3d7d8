//! Scratch bitmaps for some consecutive cell counts, with a bit set for each position known not
//! to be P.

use rayon::prelude::*;

use super::rank::{Level, Ranks};
use super::shard::{Key, Keys, Piece};
use crate::position::Rows;
use crate::{Game, Wanted};

/// The positions of one cell count.
pub(super) struct Sheet {
    pub level: Level,
    pub struck: Vec<u64>,
}

impl Sheet {
    /// A sheet on which all is struck but the positions from `first_layer` on.
    pub fn new(ranks: &Ranks, cells: u64, first_layer: u64) -> Self {
        let level = ranks.level(cells);
        let [skipped, size] = [first_layer, u64::MAX].map(|a| ranks.shorter_than(&level, a));
        let mut struck = vec![0; size.div_ceil(64)];
        struck[..skipped / 64].fill(!0);
        for rank in (skipped / 64 * 64..skipped).chain(size..64 * struck.len()) {
            struck[rank / 64] |= 1 << (rank % 64);
        }
        Self { level, struck }
    }
}

pub(super) struct Striker<'a, G> {
    pub game: &'a G,
    pub keys: Keys,
    pub ranks: &'a Ranks,
    pub first_layer: u64,
}

impl<G: Game> Striker<'_, G> {
    /// Strikes the predecessors of the P-positions in `pieces`, which come with their cell counts.
    /// Each thread takes a stripe of the sheets.
    pub fn strike<K: Key>(&self, pieces: &[(u64, &Piece<K>)], sheets: &mut [Sheet]) {
        let stripe = sheets.len().div_ceil(rayon::current_num_threads()).max(1);
        // With the row count a constant, the compiler unrolls every loop over rows.
        sheets.par_chunks_mut(stripe).for_each(|sheets| match self.ranks.rows {
            2 => strike::<2, G, K>(self, self.ranks, pieces, sheets),
            4 => strike::<4, G, K>(self, self.ranks, pieces, sheets),
            _ => strike::<0, G, K>(self, self.ranks, pieces, sheets),
        });
    }
}

/// `ROWS` is the number of rows, or 0 to take it from the board.
#[inline(never)]
fn strike<const ROWS: usize, G: Game, K: Key>(
    striker: &Striker<'_, G>,
    ranks: &Ranks,
    pieces: &[(u64, &Piece<K>)],
    sheets: &mut [Sheet],
) {
    let rows = if ROWS == 0 { ranks.rows } else { ROWS };
    let (first, mut room) = (sheets[0].level.cells, Rows::default());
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
