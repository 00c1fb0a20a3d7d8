use std::path::PathBuf;

use super::{Session, note};
use crate::{Result, Source};

/// Recompute the paper's conjectures, with controls and figures
#[derive(clap::Args)]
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
        let source = Source::open_partial(&self.source, &session.options)?;
        let analysis =
            session.work(|options| crate::analyze(&source, &self.output, self.force, options))?;
        analysis.notes().iter().for_each(note);
        session.print(analysis)
    }
}
