use std::path::PathBuf;

use super::Options;
use super::source::Source;
use crate::analysis::census;
use crate::output::Output;
use crate::{Layers, Result};

/// Print a census as CSV: a line for each length of the first row
#[derive(clap::Args)]
pub(super) struct Census {
    /// A board or a table
    source: PathBuf,
}

impl Census {
    pub fn run(self, options: &Options) -> Result<()> {
        let source = Source::open(&self.source, options)?;
        let layers = source.layers(options, true, |_| 0.0)?;
        let (game, board, mut out) = (source.game(), source.board(), Output::stdout());
        out.line(census::header(game, board))?;
        layers.fold(
            |layer| Ok(census::line(game, board, layer)),
            |line| out.line(line).and_then(|()| out.flush()),
        )?;
        out.finish()
    }
}
