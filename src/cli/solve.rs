use std::path::PathBuf;
use std::time::Instant;

use super::Options;
use super::progress::Progress;
use crate::limits::peak_memory;
use crate::output::Output;
use crate::table::{Leave, partial_path};
use crate::text::{bytes, grouped, parse_board};
use crate::{Result, Solver, Table};

/// Solve a board into a table file
#[derive(clap::Args)]
pub(super) struct Solve {
    /// 500 (four rows), 5x200, or a slice such as 3000,3000,60,60
    board: String,
    /// The table to write [default: GAME-BOARD.ctab, such as chomp-4x500.ctab]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the table, or a partial one, if it exists
    #[arg(long)]
    force: bool,
    /// Finish an interrupted table, or extend a finished one by more layers
    #[arg(long)]
    resume: bool,
}

/// The bytes that a layer adds to a file besides its positions, and to the writer's memory.
const LAYER_OVERHEAD: f64 = 120.0;

fn table_size(solver: &Solver) -> f64 {
    1.3 * solver.positions() + LAYER_OVERHEAD * solver.board().length() as f64
}

impl Solve {
    pub fn run(self, options: &Options) -> Result<()> {
        let started = Instant::now();
        let solver = options.solver(parse_board(&self.board, &options.game())?)?;
        let (game, board) = (solver.game(), solver.board());
        let path =
            self.output.unwrap_or_else(|| format!("{game}-{board}.ctab").replace(':', "-").into());
        let size_of = |path: &PathBuf| path.metadata().map_or(0, |found| found.len());

        options.check_memory(&solver, |solver| {
            LAYER_OVERHEAD * solver.board().length() as f64
                + solver.layers_in_flight(if self.resume { 3.0 } else { 1.3 })
        })?;
        let disk = options.disk(&path, size_of(&partial_path(&path)));
        disk.check(board, |board| table_size(&solver.on(board.clone())))?;

        let progress = Progress::new(options, false);
        let leave = Leave { overwrite: self.force, resume: self.resume };
        let table = Table::solve(&path, &progress.follow(&solver), leave);
        progress.clear();
        let (positions, size) = (table?.positions(), size_of(&path) as f64);
        Output::print(format_args!(
            "table:       {} ({game} on {board})\npositions:   {}\ntime:        {:.2} s\n\
             peak memory: {}\nsize:        {} ({:.2} bits a position)",
            path.display(),
            grouped(positions),
            started.elapsed().as_secs_f64(),
            peak_memory().map_or("unknown".into(), bytes),
            bytes(size),
            8.0 * size / positions.max(1) as f64
        ))
    }
}
