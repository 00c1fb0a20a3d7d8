use std::path::PathBuf;

use super::{Session, tell};
use crate::{Opening, Result, Source};

/// Print every winning first move of each rectangle on the board, as CSV
#[derive(clap::Args)]
pub(super) struct Openings {
    /// A board or a table of Chomp
    source: PathBuf,
}

impl Openings {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.source, &session.options)?;
        if let [longest, .., widest] = source.bounds()
            && widest < longest
        {
            tell(format_args!("note: this slice holds the rectangles up to n = {widest} only"));
        }
        session.stream(|options, out| {
            // Nothing is printed for a job that is refused.
            let mut header = Some("n,row,column");
            crate::openings(&source, options, |Opening { columns, bite, .. }| {
                header.take().map_or(Ok(()), |header| out.line(header))?;
                out.line(format_args!("{columns},{},{}", bite.row, bite.column))?;
                out.flush()
            })?;
            header.map_or(Ok(()), |header| out.line(header))
        })
    }
}
