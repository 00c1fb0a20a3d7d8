use std::path::PathBuf;

use super::source::Source;
use super::{Options, tell};
use crate::analysis::openings::{openings, widest};
use crate::output::Output;
use crate::{Layers, Result};

/// Print every winning first move of each rectangle on the board, as CSV
#[derive(clap::Args)]
pub(super) struct Openings {
    /// A board or a table of Chomp
    source: PathBuf,
}

impl Openings {
    pub fn run(self, options: &Options) -> Result<()> {
        let source = Source::open(&self.source, options)?;
        source.expect_chomp("openings")?;
        let (board, widest) = (source.board().clone(), widest(source.board()));
        if !board.is_full() {
            tell(format_args!(
                "note: the slice {board} holds the rectangles up to n = {widest} only"
            ));
        }
        let source = source.narrowed(board.clipped(widest));
        let layers = source.layers(options, true, |_| 0.0)?.only(0..=widest);
        let mut out = Output::stdout();
        out.line("n,row,column")?;
        layers.fold(
            |layer| Ok((layer.a, openings(layer))),
            |(n, bites)| {
                for bite in bites.iter().filter(|_| n <= widest) {
                    out.line(format_args!("{n},{},{}", bite.row, bite.column))?;
                }
                out.flush()
            },
        )?;
        out.finish()
    }
}
