use std::fs;
use std::path::PathBuf;

use super::Options;
use super::source::Source;
use crate::analysis::paper::{self, TOPICS};
use crate::output::Output;
use crate::report::{PAGE, file_names};
use crate::{Error, Result, Table};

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
    pub fn run(self, options: &Options) -> Result<()> {
        let source = Source::open_with(&self.source, options, Table::open_any)?;
        let (mut board, mut notes) = (source.board().clone(), Vec::new());
        if let Source::Table(table) = &source {
            notes.push(format!("Read from the table {}.", self.source.display()));
            if !table.is_complete() {
                let last = table.next_layer().checked_sub(1).filter(|&last| last > 0);
                let last = last.ok_or_else(|| Error::Partial(self.source.clone()))?;
                notes.push(format!("The table is partial: the layers of {board} after a = {last} are left out, since they are not yet solved."));
                board = board.clipped(last);
            }
        }
        let layers = source.layers(options, false, paper::memory)?;

        let names = file_names(&TOPICS);
        if let Some(taken) = names
            .iter()
            .rev()
            .map(|name| self.output.join(name))
            .find(|path| !self.force && path.exists())
        {
            return Err(Error::Exists(taken));
        }
        fs::create_dir_all(&self.output).map_err(Error::io("create the folder", &self.output))?;
        // Locking the page first keeps a second run out, and finds an unwritable folder early.
        let mut page = Output::create(&self.output.join(PAGE), self.force)?;

        let mut report = paper::analyze(&layers, source.game(), &board)?;
        report.notes = notes;
        let files = report.files();
        // Nothing is replaced until everything is written.
        let mut written = Vec::new();
        for (name, text) in &files {
            let out = if name == PAGE {
                &mut page
            } else {
                written.push_mut(Output::create(&self.output.join(name), self.force)?)
            };
            out.bytes(text.as_bytes()).and_then(|()| out.flush())?;
        }
        written.into_iter().chain([page]).try_for_each(Output::finish)?;
        // An earlier report's figure would pass for one of this board, but the file may be the user's.
        for name in names.iter().filter(|&name| files.iter().all(|(written, _)| written != name)) {
            let path = self.output.join(name);
            if path.exists() {
                super::tell(format_args!("note: {} is not part of this report", path.display()));
            }
        }

        let mut out = Output::stdout();
        report.notes.iter().try_for_each(|note| out.line(note))?;
        for (topic, verdict, summary) in report.verdicts() {
            out.line(format_args!("{}: {verdict}\n  {summary}", topic.title))?;
        }
        out.line(format_args!("report: {}", self.output.join(PAGE).display()))?;
        out.finish()
    }
}
