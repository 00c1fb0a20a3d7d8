use std::path::PathBuf;

use super::Session;
use crate::{Result, Source};

/// Write the P-positions out as CSV or Parquet
#[derive(clap::Args)]
#[command(after_help = "\
Columns: a, b, c, d are the lengths of the rows, longest first. The paper is arXiv:2604.25952.

Examples:
  chomptab export 100 --format paper-csv -o chomp.csv
  chomptab export 100 --where a=90..,d=0")]
pub(super) struct Export {
    /// A board or a table
    source: PathBuf,
    /// The file to write, compressed if it ends in .gz or .zst [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: csv, or parquet for a FILE that ends in .parquet]
    #[arg(long)]
    format: Option<Format>,
    /// Keep only some positions, as in a=10..20,d=0 or a=b or a-b=1..3; ranges are inclusive
    #[arg(long = "where", value_name = "CONDITIONS")]
    conditions: Vec<String>,
    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A column for each row: a,b,c,d
    Csv,
    /// The paper's file: a,b,c,d,n with n = a
    PaperCsv,
    /// Signed 32-bit columns, compressed
    Parquet,
}

impl Export {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.source, &session.options)?;
        let format = self.format.map(|format| match format {
            Format::Csv => crate::Format::Csv,
            Format::PaperCsv => crate::Format::PaperCsv,
            Format::Parquet => crate::Format::Parquet,
        });
        let what = crate::Export { format, conditions: self.conditions, overwrite: self.force };
        match &self.output {
            Some(path) => session.work(|options| crate::export_file(&source, &what, options, path)),
            None => session.stream(|options, out| crate::export(&source, &what, options, out)),
        }
    }
}
