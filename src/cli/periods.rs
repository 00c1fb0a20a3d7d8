use std::path::PathBuf;

use super::Options;
use super::source::Source;
use crate::Result;
use crate::analysis::periods::{Behaviour, Differences};
use crate::error::invalid;
use crate::output::Output;
use crate::position::{Commas, row_names};

/// For each choice of lower rows, say how a - b behaves as b grows, as CSV
///
/// `finite` is proved by its witness. `periodic` is observed: the pattern holds from start_b to
/// checked_to_b, over at least 32 terms, 4 whole repeats and a quarter of all the terms known.
/// Anything else is `unsettled`.
#[derive(clap::Args)]
pub(super) struct Periods {
    /// A board or a table of Chomp, such as 3000,3000,60,60
    source: PathBuf,
}

fn spaced(numbers: &[impl ToString]) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

impl Periods {
    pub fn run(self, options: &Options) -> Result<()> {
        let source = Source::open(&self.source, options)?;
        source.expect_chomp("periods")?;
        let board = source.board();
        if board.rows() < 2 {
            invalid!("`periods` follows a - b, so it needs a board of at least two rows");
        }
        let differences =
            Differences::gather(&source.layers(options, false, Differences::memory)?, board)?;
        let (mut out, comma) = (Output::stdout(), if board.rows() > 2 { "," } else { "" });
        out.line(format_args!(
            "{}{comma}status,period,start_b,checked_to_b,pattern,witness",
            row_names(2..board.rows())
        ))?;
        differences.each(|lower, behaviour| {
            let fields = match behaviour {
                Behaviour::Finite { witness } => format!("finite,,,,,{}", spaced(&witness)),
                Behaviour::Periodic { start_b, last_b, pattern } => {
                    format!("periodic,{},{start_b},{last_b},{},", pattern.len(), spaced(pattern))
                }
                Behaviour::Unsettled { last_b } => {
                    format!("unsettled,,,{},,", spaced(last_b.as_slice()))
                }
            };
            out.line(format_args!("{}{comma}{fields}", Commas(lower)))
        })?;
        out.finish()
    }
}
