use std::path::PathBuf;

use super::Session;
use crate::{Result, Source};

/// Estimate the positions, memory, table size and time of a job, without solving it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptab plan 6000
  chomptab plan 20000 --ranks 16 --json")]
pub(super) struct Plan {
    /// A board, or a table that names one
    board: PathBuf,
    /// The MPI ranks, each on a machine like this one and with --threads threads
    #[arg(long, value_name = "R", default_value = "1", value_parser = clap::value_parser!(u16).range(1..))]
    ranks: u16,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Plan {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.board, &session.options)?;
        let plan = crate::plan(&source, self.ranks.into(), &session.options)?;
        session.print(if self.json { plan.to_json() } else { plan.to_string() })
    }
}
