use std::path::PathBuf;

use super::Session;
use super::options::Checkpoints;
use crate::Result;

/// Solve a board into a table file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptab solve 500
  chomptab solve 2x1000 --game wythoff:2 -o wythoff.ctab")]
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
    #[command(flatten)]
    pub checkpoints: Checkpoints,
}

impl Solve {
    pub fn run(self, session: &Session) -> Result<()> {
        let board = session.options.game().parse_board(&self.board)?;
        let how = crate::Solve { path: self.output, overwrite: self.force, resume: self.resume };
        session.print(session.work(|options| crate::solve(&board, &how, options))?)
    }
}
