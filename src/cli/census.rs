use std::path::PathBuf;

use super::Session;
use super::options::Checkpoints;
use crate::{Result, Source};

/// Print a census as CSV: a line for each length of the first row
#[derive(clap::Args)]
pub(super) struct Census {
    /// A board or a table
    source: PathBuf,
    #[command(flatten)]
    pub checkpoints: Checkpoints,
}

impl Census {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.source, &session.options)?;
        session.stream(|options, out| crate::census(&source, options, out))
    }
}
