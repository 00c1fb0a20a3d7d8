//! Testing a game's published formulas and conjectures.

use super::{Options, Source};
use crate::model::{Board, Result};
use crate::stream::Solved;
use crate::study::claims::Finding;

/// What [`claims`] is to test. Start from [`Claims::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claims {
    /// The most counterexamples to keep for each claim: 10 by default.
    pub limit: usize,
    /// Whether to test also the false statements that are known only at second hand.
    pub second_hand: bool,
}

impl Default for Claims {
    fn default() -> Self {
        Self { limit: 10, second_hand: false }
    }
}

/// Tests each claim about the source's game on every position of the board that it is about.
///
/// # Errors
/// If the job would not fit, or the source fails.
pub fn claims(source: &Source, what: &Claims, options: &Options) -> Result<Vec<Finding>> {
    let game = source.game();
    let mut findings = Vec::new();
    let mut latest: Option<(Board, Solved)> = None;
    for claim in crate::study::claims::claims(game, &source.board, what.second_hand) {
        let part = claim.part.as_ref().unwrap_or(&source.board);
        latest.take_if(|(board, _)| board != part);
        let (_, solved) = match &mut latest {
            Some(latest) => latest,
            none => {
                let layers = source.layers_of(part, 0, options, |job| {
                    Solved::memory(job.positions, job.board().length())
                })?;
                none.insert((part.clone(), Solved::gather(&layers, part)?))
            }
        };
        let monitor = options.watch.begin();
        findings.push(claim.test(part, game.first_layer(), solved, what.limit, monitor)?);
    }
    Ok(findings)
}
