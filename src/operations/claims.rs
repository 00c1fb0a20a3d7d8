//! Testing a game's published formulas and conjectures.

use super::{Options, Source};
use crate::engine::Estimate;
use crate::engine::values::{Keep, Values};
use crate::model::{Board, Result};
use crate::stream::Solved;
use crate::study::claims::{Finding, Subject};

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
    let source = &source.for_short_run(options)?;
    let game = source.game();
    game.check_packing(&source.board)?;
    let mut findings = Vec::new();
    // Most claims share their board and subjects with the one before.
    let mut known: Option<(Board, Vec<Subject>, Truths)> = None;
    for claim in crate::study::claims::claims(game, &source.board, what.second_hand) {
        let part = claim.part.as_ref().unwrap_or(&source.board);
        known.take_if(|(board, subjects, _)| board != part || *subjects != claim.subjects);
        let (_, _, truths) = match &mut known {
            Some(known) => known,
            none => none.insert((
                part.clone(),
                claim.subjects.clone(),
                solve(source, part, &claim.subjects, options)?,
            )),
        };
        let truths: Vec<_> = truths.iter().map(|truth| &**truth).collect();
        findings.push(claim.test(
            part,
            game.first_layer(),
            &truths,
            what.limit,
            options.watch.begin(),
        )?);
    }
    Ok(findings)
}

type Truths = Vec<Box<dyn Values>>;

/// The truth about each subject, or with none about the source's own outcomes.
fn solve(source: &Source, part: &Board, subjects: &[Subject], options: &Options) -> Result<Truths> {
    let outcomes = |source: &Source| -> Result<Box<dyn Values>> {
        let memory = |job: &Estimate| Solved::memory(job.positions, job.board().length());
        Ok(Box::new(Solved::gather(&source.layers_of(part, 0, options, memory)?, part)?))
    };
    if subjects.is_empty() {
        return Ok(vec![outcomes(source)?]);
    }
    let truth = |Subject { game, measure }: &Subject| match *measure {
        Some(measure) => {
            options.valuer(game, part, measure, Keep::All, 0.0)?.solve(options.watch.begin())
        }
        None => outcomes(&Source::new(game.clone(), part.clone())),
    };
    subjects.iter().map(truth).collect()
}
