//! Any number of points, pooled in a bounded number of cells.

/// The most cells along a side.
const CELLS: usize = 1024;

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// The marks, and the sum of their values.
    pub marks: u64,
    pub sum: f64,
    /// The positions that may be shaded, and those that are.
    pub positions: u64,
    pub shaded: u64,
}

/// A grid whose cells double in width or height whenever a point would fall outside.
pub(crate) struct Grid {
    /// The least x and y that a point can have.
    pub(super) origin: [u64; 2],
    /// A cell is 2 to these powers wide and high.
    pub(super) shifts: [u32; 2],
    cells: Vec<Cell>,
}

impl Grid {
    pub fn new(origin: [u64; 2]) -> Self {
        Self { origin, shifts: [0; 2], cells: vec![Cell::default(); CELLS * CELLS] }
    }

    pub fn mark(&mut self, point: [u64; 2], value: u64) {
        let cell = self.cell(point);
        cell.marks += 1;
        cell.sum += value as f64;
    }

    /// Adds some positions, of which so many are shaded.
    pub fn shade(&mut self, point: [u64; 2], shaded: u64, positions: u64) {
        let cell = self.cell(point);
        cell.shaded += shaded;
        cell.positions += positions;
    }

    pub fn is_empty(&self) -> bool {
        self.cells().next().is_none()
    }

    fn cell(&mut self, point: [u64; 2]) -> &mut Cell {
        let [x, y] = [0, 1].map(|axis| {
            while (point[axis] - self.origin[axis]) >> self.shifts[axis] >= CELLS as u64 {
                self.coarsen(axis);
            }
            ((point[axis] - self.origin[axis]) >> self.shifts[axis]) as usize
        });
        &mut self.cells[y * CELLS + x]
    }

    pub(super) fn coarsen(&mut self, axis: usize) {
        self.shifts[axis] += 1;
        for index in 0..self.cells.len() {
            let mut place = [index % CELLS, index / CELLS];
            place[axis] /= 2;
            let old = std::mem::take(&mut self.cells[index]);
            let new = &mut self.cells[place[1] * CELLS + place[0]];
            new.marks += old.marks;
            new.sum += old.sum;
            new.positions += old.positions;
            new.shaded += old.shaded;
        }
    }

    /// The cells with something to show, row by row, each with its column and row.
    pub(super) fn cells(&self) -> impl Iterator<Item = ([usize; 2], &Cell)> {
        let filled = self.cells.iter().enumerate().filter(|(_, cell)| cell.marks + cell.shaded > 0);
        filled.map(|(index, cell)| ([index % CELLS, index / CELLS], cell))
    }
}
