//! A whole board's P-positions in memory, for many look-ups.

use crate::model::{Board, NO_ROWS, Packing, Position, Result};
use crate::stream::{Layer, Layers, Stream};

pub(crate) struct Solved {
    packing: Packing,
    /// The positions of each layer.
    layers: Vec<Vec<Position>>,
}

impl Solved {
    /// The bytes for so many P-positions in so many layers.
    pub fn memory(positions: f64, layers: u64) -> f64 {
        8.0 * positions + 64.0 * layers as f64
    }

    /// Keeps the positions that lie on `board`.
    pub fn gather(source: &dyn Stream, board: &Board) -> Result<Self> {
        let packing = board.packing();
        let on_board = |layer: Layer<'_>| {
            let mut room = NO_ROWS;
            let pack = |&position| board.pack(layer.packing.unpack_into(position, &mut room));
            let mut positions: Vec<_> = layer.positions.iter().filter_map(pack).collect();
            positions.shrink_to_fit();
            Ok(positions)
        };
        let mut layers = vec![Vec::new(); source.first_layer() as usize];
        source.fold(on_board, |positions| {
            layers.push(positions);
            Ok(())
        })?;
        Ok(Self { packing, layers })
    }

    /// Whether a position of the board is P.
    pub fn contains(&self, rows: &[u64]) -> bool {
        self.layers[rows[0] as usize].binary_search(&self.packing.pack(rows)).is_ok()
    }
}
