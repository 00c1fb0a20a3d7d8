use std::path::PathBuf;

use serde_json::json;

use super::Options;
use super::source::Source;
use crate::Result;
use crate::claims::{PARITY_PATTERN, claims, least_thresholds};
use crate::output::Output;
use crate::position::Commas;
use crate::solved::Solved;
use crate::text::grouped;

/// Test a game's published formulas and conjectures on a board
#[derive(clap::Args)]
pub(super) struct Claims {
    /// A board, or a table
    board: PathBuf,
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    /// List at most this many counterexamples to a claim [default: 10, or 10000 with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Also test the false statements that are known only at second hand
    #[arg(long)]
    all: bool,
}

impl Claims {
    pub fn run(self, options: &Options) -> Result<()> {
        let source = Source::open(&self.board, options)?;
        let (game, board) = (source.game(), source.board());
        let solved =
            Solved::gather(&source.layers(options, false, Solved::memory)?, board.packing())?;
        let keep = self.limit.unwrap_or(if self.json { 10_000 } else { 10 });
        let outcome = |is_p: bool| if is_p { "P" } else { "N" };

        let (mut out, mut objects) = (Output::stdout(), Vec::new());
        for claim in claims(game, board, self.all) {
            let found = claim.test(board, game.first_layer(), &solved, keep);
            let thresholds = if claim.name == PARITY_PATTERN {
                least_thresholds(board, &solved)
            } else {
                Vec::new()
            };
            let least = thresholds.iter().map(|&(_, least)| least).max();
            if self.json {
                let examples = found
                    .counterexamples
                    .iter()
                    .map(|(rows, is_p)| json!({"position": rows, "outcome": outcome(*is_p)}));
                let mut object = json!({
                    "name": claim.name,
                    "source": claim.source,
                    "standing": claim.standing.to_string(),
                    "holds": found.counterexample_count == 0,
                    "checked": found.checked,
                    "counterexample_count": found.counterexample_count,
                    "counterexamples": examples.collect::<Vec<_>>(),
                });
                if let Some(least) = least {
                    object["least_threshold"] = least.into();
                    object["least_threshold_by_piles"] = thresholds
                        .iter()
                        .map(|(piles, least)| (piles.to_string(), *least))
                        .collect();
                }
                objects.push(object);
                continue;
            }
            let verdict = match (found.checked, found.counterexample_count) {
                (0, _) => "is about no position of this board".into(),
                (all, 0) => format!("holds on all {} positions", grouped(all)),
                (all, wrong) => {
                    format!("fails on {} of {} positions", grouped(wrong), grouped(all))
                }
            };
            out.line(format_args!(
                "{}: {verdict}\n  standing: {}; source: {}",
                claim.name, claim.standing, claim.source
            ))?;
            for (rows, is_p) in &found.counterexamples {
                out.line(format_args!("  {} is {}", Commas(rows), outcome(*is_p)))?;
            }
            if let Some(least) = least {
                let each: Vec<_> =
                    thresholds.iter().map(|(piles, least)| format!("{piles}: {least}")).collect();
                out.line(format_args!("  least threshold on this board: exact when every pile exceeds {least} (by number of piles, {})", each.join(", ")))?;
            }
        }
        if self.json {
            out.line(json!(objects))?;
        }
        out.finish()
    }
}
