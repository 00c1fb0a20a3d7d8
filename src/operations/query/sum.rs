//! Positions played side by side, a move being in any one of them.

use std::fmt;

use serde_json::json;

use super::measures::grundy_values;
use super::{Evaluation, Move, Query, query};
use crate::model::closed_form::chomp::Thin;
use crate::model::{Board, Commas, Game, Outcome, Result, Ruleset, invalid, transposed};
use crate::operations::Options;

/// What is known of a sum. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sum {
    /// Each position alone, with its Grundy value.
    pub components: Vec<Evaluation>,
    /// Who wins the sum.
    pub outcome: Outcome,
    /// The exclusive or of the components' values.
    pub grundy: u64,
    /// Every winning move, after the component that it is in, counted from 1.
    pub winning_moves: Vec<(usize, Move)>,
}

/// Evaluates the sum of some positions of one game.
///
/// # Errors
/// Under misere play, where values do not add; and if any position has no value.
pub fn query_sum(
    positions: &[impl AsRef<[u64]>],
    how: &Query<'_>,
    options: &Options,
) -> Result<Sum> {
    let game = how.game(options)?;
    if game.is_misere() {
        invalid!(
            "a sum under misere play is refused: Grundy values do not add there, so its outcome \
             does not follow from those of its parts"
        );
    }
    let how = Query { grundy: true, remoteness: false, ..*how };
    let components = query(positions, &how, options)?.into_iter().collect::<Result<Vec<_>>>()?;
    let value = |component: &Evaluation| component.grundy.expect("a value, as asked");
    let grundy = components.iter().fold(0, |sum, component| sum ^ value(component));
    let mut winning_moves = Vec::new();
    for (number, component) in (1..).zip(&components).filter(|_| grundy != 0) {
        let wins = moves_to(&game, &component.position, value(component) ^ grundy, options)?;
        let wins = Evaluation::new(&game, &component.position, wins).winning_moves;
        winning_moves.extend(wins.into_iter().map(|winning| (number, winning)));
    }
    Ok(Sum { components, outcome: Outcome::of(grundy == 0), grundy, winning_moves })
}

/// The moves to a given Grundy value, which may be higher than the position's own.
fn moves_to(game: &Ruleset, from: &[u64], value: u64, options: &Options) -> Result<Vec<Vec<u64>>> {
    if let Some(thin) = (*game == Ruleset::Chomp).then(|| Thin::of(from)).flatten() {
        return Ok(thin.moves_to(value.into()).into_iter().map(Thin::rows).collect());
    }
    if game.is_terminal(from) {
        return Ok(Vec::new());
    }
    let solver = options.solver(game, Board::of_any_shape(from)?)?;
    let turned = solver.transposed();
    let solver = turned.as_ref().unwrap_or(&solver);
    let mut moves = Vec::new();
    game.moves(solver.board().bounds(), |to| moves.push(to.to_vec()));
    moves.sort_unstable();
    moves.dedup();
    let values = grundy_values(solver, &Vec::from_iter(moves.iter().map(Vec::as_slice)), options)?;
    let wins = moves.into_iter().zip(values).filter(|&(_, found)| u64::from(found) == value);
    Ok(wins.map(|(to, _)| if turned.is_some() { transposed(&to) } else { to }).collect())
}

impl Sum {
    /// As one JSON object.
    pub fn to_json(&self) -> String {
        let to_object = |(component, winning): &(usize, Move)| {
            let mut object = json!({"component": component, "to": winning.to});
            if let Some(bite) = winning.bite {
                object["row"] = bite.row.into();
                object["column"] = bite.column.into();
            }
            object
        };
        let part = |part: &Evaluation| json!({"position": part.position, "grundy": part.grundy});
        let object = json!({
            "outcome": self.outcome.to_string(),
            "grundy": self.grundy,
            "winning_moves": self.winning_moves.iter().map(to_object).collect::<Vec<_>>(),
            "components": self.components.iter().map(part).collect::<Vec<_>>(),
        });
        object.to_string()
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> =
            self.components.iter().map(|part| Commas(&part.position).to_string()).collect();
        write!(f, "{} {}", parts.join(" + "), self.outcome)?;
        for (index, (component, winning)) in self.winning_moves.iter().enumerate() {
            write!(f, "{} in component {component}, {winning}", if index == 0 { "" } else { ";" })?;
        }
        write!(f, " [grundy {}]", self.grundy)
    }
}
