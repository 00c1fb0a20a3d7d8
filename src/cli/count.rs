use std::path::PathBuf;

use super::Options;
use super::source::Source;
use crate::output::Output;
use crate::{Layers, Result};

/// Print the number of P-positions, storing nothing
#[derive(clap::Args)]
pub(super) struct Count {
    /// A board or a table
    source: PathBuf,
}

impl Count {
    pub fn run(self, options: &Options) -> Result<()> {
        let count =
            Source::open(&self.source, options)?.layers(options, false, |_| 0.0)?.count()?;
        Output::print(count)
    }
}
