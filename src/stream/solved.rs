//! A whole board's P-positions in memory, for many look-ups.

use crate::layers::{Layers, Stream};
use crate::{Packing, Position, Result, Solver};

pub(crate) struct Solved {
    packing: Packing,
    /// By a.
    layers: Vec<Vec<Position>>,
}

impl Solved {
    pub fn memory(solver: &Solver) -> f64 {
        8.0 * solver.positions() + 64.0 * solver.board().length() as f64
    }

    pub fn gather(source: &dyn Stream, packing: Packing) -> Result<Self> {
        let mut layers = vec![Vec::new(); source.first_layer() as usize];
        source.fold(
            |layer| Ok(layer.positions.to_vec()),
            |positions| {
                layers.push(positions);
                Ok(())
            },
        )?;
        Ok(Self { packing, layers })
    }

    /// Whether a position of the board is P.
    pub fn contains(&self, rows: &[u64]) -> bool {
        self.layers[rows[0] as usize].binary_search(&self.packing.pack(rows)).is_ok()
    }
}
