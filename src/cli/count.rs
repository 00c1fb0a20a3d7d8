use std::path::PathBuf;

use super::Session;
use super::options::Checkpoints;
use crate::{Result, Source};

/// Print the number of P-positions, storing nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptab count 4x500
  chomptab count 12x12
  chomptab count 300 --where a=b,d=0")]
pub(super) struct Count {
    /// A board or a table
    source: PathBuf,
    /// Count only some, as in a=10..20,d=0, a=b or a-b=1..3
    #[arg(long = "where", value_name = "CONDITIONS")]
    conditions: Vec<String>,
    #[command(flatten)]
    pub checkpoints: Checkpoints,
}

impl Count {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.source, &session.options)?;
        session
            .print(session.work(|options| crate::count_where(&source, &self.conditions, options))?)
    }
}
