use std::path::{Path, PathBuf};

use super::Options;
use super::source::Source;
use crate::error::invalid;
use crate::export::{Filter, write_csv, write_parquet};
use crate::output::Output;
use crate::{Board, Result, Ruleset, Solver};

/// Write the P-positions out as CSV or Parquet
#[derive(clap::Args)]
pub(super) struct Export {
    /// A board or a table
    source: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: csv, or parquet for a FILE that ends in .parquet]
    #[arg(long)]
    format: Option<Format>,
    /// Keep only some positions, as in a=10..20,d=0; ranges are inclusive
    #[arg(long = "where", value_name = "RANGES")]
    conditions: Vec<String>,
    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A column for each row: a,b,c,d
    Csv,
    /// The paper's file: a,b,c,d,n with n = a
    PaperCsv,
    /// Signed 32-bit columns, compressed
    Parquet,
}

impl Format {
    /// About the bytes that a position takes.
    fn width(self, board: &Board) -> f64 {
        let digits = |&bound: &u64| f64::from(bound.max(1).ilog10() + 2);
        let line: f64 = board.bounds().iter().map(digits).sum();
        match self {
            Self::Csv => line,
            Self::PaperCsv => line + digits(&board.length()),
            Self::Parquet => 2.0,
        }
    }
}

impl Export {
    pub fn run(self, options: &Options) -> Result<()> {
        let source = Source::open(&self.source, options)?;
        let (game, board) = (source.game().clone(), source.board().clone());
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        let by_name = if path.extension().is_some_and(|end| end == "parquet") {
            Format::Parquet
        } else {
            Format::Csv
        };
        let format = self.format.unwrap_or(by_name);
        if format == Format::PaperCsv && (game != Ruleset::Chomp || board.rows() != 4) {
            invalid!("paper-csv is for four-row Chomp, not {game} on {board}; use --format csv");
        }
        if matches!(source, Source::Table(_))
            && same_file::is_same_file(&self.source, path).unwrap_or(false)
        {
            invalid!("{} is the table being exported; choose another name", path.display());
        }
        let filter = Filter::parse(&self.conditions, board.rows())?;
        let source = source.narrowed(filter.narrow(&board));
        let waiting = |solver: &Solver| solver.layers_in_flight(format.width(&board).max(8.0));
        let layers = source.layers(options, self.output.is_none(), waiting)?.only(filter.layers());

        let mut out = Output::create(path, self.force)?;
        // How much a filter lets through is unknown, and no reason to refuse.
        if out.is_file() && filter.is_everything() {
            let solver = Solver::new(game.clone(), board.clone())?;
            options.disk(path, 0).check(&board, |board| {
                format.width(board) * solver.on(board.clone()).positions()
            })?;
        }
        match format {
            Format::Parquet => write_parquet(&layers, &game, &board, &filter, &mut out)?,
            _ => write_csv(&layers, &board, &filter, format == Format::PaperCsv, &mut out)?,
        }
        out.finish()
    }
}
