use std::path::PathBuf;

use super::{Session, note};
use crate::{Options, Result, Source};

/// Recompute the paper's conjectures, with controls and figures
#[derive(clap::Args)]
#[command(after_help = "\
The paper is Arnav Garg's on 4 x n Chomp, arXiv:2604.25952.

Examples:
  chomptab analyze 500 -o report
  chomptab analyze 3x1000 -o three-rows")]
pub(super) struct Analyze {
    /// A board or a table
    source: PathBuf,
    /// The folder for report.html, results.json and the figures
    #[arg(short, long, value_name = "DIR", default_value = "report")]
    output: PathBuf,
    /// Replace an earlier report in DIR
    #[arg(long)]
    force: bool,
}

impl Analyze {
    pub fn run(self, session: &Session) -> Result<()> {
        let any_table = Options { partial: true, ..session.options.clone() };
        let source = Source::open(&self.source, &any_table)?;
        let analysis =
            session.work(|options| crate::analyze(&source, &self.output, self.force, options))?;
        analysis.notes().iter().for_each(note);
        session.print(analysis)
    }
}
