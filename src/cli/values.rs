use std::path::PathBuf;

use super::Session;
use crate::{RectangleValue, Result, Source};

/// Write the Grundy value of every position, as CSV or Parquet
#[derive(clap::Args)]
#[command(after_help = "\
Columns: a, b, c, d are the lengths of the rows; grundy is the least number that is the value of no
move, and 0 for a P-position. With --rectangles, rows and columns are a rectangle's size.

Examples:
  chomptab values 3x10 --remoteness
  chomptab values 8x8 --rectangles")]
pub(super) struct Values {
    /// A board, or a table that names one
    board: PathBuf,
    /// Add the remoteness: the moves left when the winner hurries and the loser delays
    #[arg(long)]
    remoteness: bool,
    /// Only Chomp's rectangles, as rows,columns,grundy
    #[arg(long, conflicts_with_all = ["remoteness", "conditions", "format"])]
    rectangles: bool,
    /// Keep only some positions, as in a=10..20,d=0 or grundy=1..3; ranges are inclusive
    #[arg(long = "where", value_name = "CONDITIONS")]
    conditions: Vec<String>,
    /// The file to write, compressed if it ends in .gz or .zst [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: csv, or parquet for a FILE that ends in .parquet]
    #[arg(long)]
    format: Option<Format>,
    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Parquet,
}

impl Values {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.board, &session.options)?;
        if self.rectangles {
            let mut out =
                source.output(self.output.unwrap_or("-".into()), self.force, &session.options)?;
            let values = session.work(|options| crate::rectangle_values(&source, options))?;
            out.line("rows,columns,grundy")?;
            for RectangleValue { rows, columns, grundy } in values {
                out.line(format_args!("{rows},{columns},{grundy}"))?;
            }
            return out.finish();
        }
        let format = self.format.map(|format| match format {
            Format::Csv => crate::Format::Csv,
            Format::Parquet => crate::Format::Parquet,
        });
        let Self { remoteness, conditions, force: overwrite, .. } = self;
        let what = crate::Values { remoteness, conditions, format, overwrite };
        match &self.output {
            Some(path) => session.work(|options| crate::values_file(&source, &what, options, path)),
            None => session.stream(|options, out| crate::values(&source, &what, options, out)),
        }
    }
}
