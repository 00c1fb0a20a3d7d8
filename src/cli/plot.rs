use std::path::PathBuf;

use super::Session;
use crate::{Result, Source};

/// Draw P-positions over two free rows, with a third in colour, as PNG or SVG
#[derive(clap::Args)]
#[command(after_help = "\
Rows are named a, b, c, d, ..., longest first.

Examples:
  chomptab plot 300 --where a=300 -o layer.png
  chomptab plot 3x300 --where c=100 --instant-winners --differences -o sheet.svg")]
pub(super) struct Plot {
    /// A board or a table
    source: PathBuf,
    /// Fix or narrow some rows, as in a=1000 or d=100,a=..500, leaving two or three free
    #[arg(long = "where", value_name = "RANGES")]
    conditions: Vec<String>,
    /// Shade Chomp's positions that have a winning bite in a fixed row
    #[arg(long)]
    instant_winners: bool,
    /// Show every position, coloured by its Grundy value; leave two rows free
    #[arg(long, conflicts_with = "instant_winners")]
    grundy: bool,
    /// Use each row less the next, as Friedman and Landsberg do
    #[arg(long)]
    differences: bool,
    /// The picture, whose name ends in .png or .svg
    #[arg(short, long, value_name = "FILE", default_value = "plot.png")]
    output: PathBuf,
    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,
}

impl Plot {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.source, &session.options)?;
        let Self { conditions, instant_winners, grundy, differences, force: overwrite, .. } = self;
        let what = crate::Plot { conditions, instant_winners, grundy, differences, overwrite };
        session.work(|options| crate::plot_file(&source, &what, options, &self.output)).map(drop)
    }
}
