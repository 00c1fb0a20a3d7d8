//! With the lower rows fixed, how a - b behaves as b grows.
//!
//! Byrnes proved that it is eventually periodic, or that the P-positions run out. They run out
//! exactly when one has a = b, for a bite in row 1 then reaches it from every larger b. Until
//! then each b has exactly one a.

use std::fmt;

use ahash::AHashMap;
use serde_json::json;

use super::record::Record;
use crate::engine::Estimate;
use crate::model::{Board, Position, Result, row_name, tuples};
use crate::stream::{Layers, Monitor, Stream};

/// A period is reported when the terms that keep to it are at least this many, make at least
/// this many whole repeats, and are at least this share of all the terms known.
const LEAST_TERMS: usize = 32;
const LEAST_REPEATS: usize = 4;
const LEAST_SHARE: f64 = 0.25;

/// Stands in for a - b where a is past the board.
const HIDDEN: u32 = u32::MAX;

/// The P-positions of Chomp that share their rows after the second. It displays as a line of CSV.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Family {
    /// The lengths of those rows.
    pub lower_rows: Vec<u64>,
    /// How a - b behaves as b grows.
    pub behaviour: Behaviour,
}

/// How a - b behaves in a [`Family`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Behaviour {
    /// The P-positions run out, which is proved.
    #[non_exhaustive]
    Finite {
        /// A P-position with a = b, which a bite in row 1 reaches from every later position.
        witness: Vec<u64>,
    },
    /// A pattern is observed to repeat.
    #[non_exhaustive]
    Periodic {
        /// The least b from which it does.
        start_b: u64,
        /// The greatest b that was checked.
        last_b: u64,
        /// The values of a - b in one least period.
        pattern: Vec<u32>,
    },
    /// The board shows neither.
    #[non_exhaustive]
    Unsettled {
        /// The greatest b that was checked, if any was.
        last_b: Option<u64>,
    },
}

impl Family {
    fn record(&self) -> Record {
        let none = [0; 0];
        let values = match &self.behaviour {
            Behaviour::Finite { witness } => json!(["finite", null, null, null, none, witness]),
            Behaviour::Periodic { start_b, last_b, pattern } => {
                json!(["periodic", pattern.len(), start_b, last_b, pattern, none])
            }
            Behaviour::Unsettled { last_b } => json!(["unsettled", null, null, last_b, none, none]),
        };
        let names = ["status", "period", "start_b", "checked_to_b", "pattern", "witness"];
        let fields = names.iter().enumerate().map(|(i, &name)| (name.into(), values[i].clone()));
        let rows = (2..).zip(&self.lower_rows).map(|(row, length)| (row_name(row), json!(length)));
        Record(rows.chain(fields).collect())
    }

    pub(crate) fn header(&self) -> String {
        self.record().header()
    }

    /// As one JSON object, with a key for each column of the CSV.
    pub fn to_json(&self) -> String {
        self.record().json()
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.record().csv())
    }
}

pub(crate) struct Differences {
    board: Board,
    /// For each choice of lower rows, a - b from b = c on.
    series: AHashMap<u64, Vec<u32>>,
    /// For each choice of lower rows, the x for which (x, x, those rows) is P.
    ties: AHashMap<u64, u64>,
    /// Each x with a P-position (x, x, x, ..), ascending. Those also serve every longer third row.
    triples: Vec<u64>,
}

impl Differences {
    pub fn memory(job: &Estimate) -> f64 {
        let lower_rows = tuples(job.board().bounds().get(2..).unwrap_or_default());
        8.0 * job.positions + 100.0 * lower_rows + job.layers_in_flight(8.0)
    }

    pub fn gather(layers: &dyn Stream, board: &Board) -> Result<Self> {
        let packing = board.packing();
        let mut this = Self {
            board: board.clone(),
            series: AHashMap::new(),
            ties: AHashMap::new(),
            triples: Vec::new(),
        };
        let mut note = |position: Position| {
            let a = packing.row(position, 0);
            let b = packing.row(position, 1);
            let c = if packing.rows() > 2 { packing.row(position, 2) } else { 0 };
            let lower = packing.without_upper_rows(position, 2);
            let index = (b - c) as usize;
            let series = this.series.entry(lower).or_default();
            series.resize(series.len().max(index + 1), HIDDEN);
            series[index] = (a - b) as u32;
            if a == b {
                this.ties.insert(lower, a);
            }
            if a == c && this.triples.last() != Some(&a) {
                this.triples.push(a);
            }
        };
        layers.fold(
            |layer| Ok(layer.positions.to_vec()),
            |positions| {
                positions.into_iter().for_each(&mut note);
                Ok(())
            },
        )?;
        Ok(this)
    }

    /// Gives `take` each family in order, until it fails.
    pub fn each(
        &self,
        monitor: &dyn Monitor,
        take: &mut dyn FnMut(Family) -> Result<()>,
    ) -> Result<()> {
        let all = tuples(&self.board.bounds()[2..]);
        let mut taken = 0.0;
        let packing = self.board.packing();
        let key = |lower: &[u64]| {
            let c = lower.first().copied().unwrap_or(0);
            packing.without_upper_rows(packing.pack(&[&[c, c], lower].concat()), 2)
        };
        // One first row stands in for rows a and b.
        let lower_rows = Board::new(&[&[self.board.length()], &self.board.bounds()[2..]].concat())?;
        lower_rows.try_each_in_layer(self.board.length(), |rows| {
            let lower = &rows[1..];
            let c = lower.first().copied().unwrap_or(0);
            let cut = |x: u64| lower.iter().map(move |&length| length.min(x));
            let is_witness =
                |&x: &u64| self.ties.get(&key(&cut(x).collect::<Vec<_>>())) == Some(&x);
            let own = self.ties.get(&key(lower)).copied();
            let behaviour = match own
                .or_else(|| self.triples.iter().copied().take_while(|&x| x < c).find(is_witness))
            {
                Some(x) => {
                    Behaviour::Finite { witness: [x, x].into_iter().chain(cut(x)).collect() }
                }
                None => observe(c, self.series.get(&key(lower)).map_or(&[], Vec::as_slice)),
            };
            taken += 1.0;
            monitor.advance(taken / all, 1);
            monitor.check()?;
            take(Family { lower_rows: lower.into(), behaviour })
        })
    }
}

/// Looks for a period in `series`, which is a - b from b = `first_b` on.
fn observe(first_b: u64, series: &[u32]) -> Behaviour {
    // Near the bound on a, a large difference is hidden while a later, smaller one is not.
    let known = &series[..series.iter().position(|&term| term == HIDDEN).unwrap_or(series.len())];
    let last_b = (first_b + known.len() as u64).checked_sub(1).filter(|_| !known.is_empty());
    match (longest_periodic_tail(known), last_b) {
        (Some((period, terms)), Some(last_b))
            if terms >= LEAST_TERMS && terms as f64 >= LEAST_SHARE * known.len() as f64 =>
        {
            let start = known.len() - terms;
            Behaviour::Periodic {
                start_b: first_b + start as u64,
                last_b,
                pattern: known[start..][..period].into(),
            }
        }
        _ => Behaviour::Unsettled { last_b },
    }
}

/// The least period and the length of the longest tail that repeats often enough. This is the
/// Knuth-Morris-Pratt failure function, from the end backwards.
fn longest_periodic_tail(series: &[u32]) -> Option<(usize, usize)> {
    let from_end = |index: usize| series[series.len() - 1 - index];
    let mut borders = vec![0; series.len()];
    let mut best = None;
    for index in 1..series.len() {
        let mut border = borders[index - 1];
        while border > 0 && from_end(border) != from_end(index) {
            border = borders[border - 1];
        }
        borders[index] = border + usize::from(from_end(border) == from_end(index));
        let terms = index + 1;
        let period = index + 1 - borders[index];
        if terms >= LEAST_REPEATS * period {
            best = Some((period, terms));
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_after_a_hidden_one_are_not_evidence() {
        let series = [vec![9, 9], [5, 7].repeat(20), vec![5, HIDDEN, 5]].concat();
        assert_eq!(
            observe(10, &series),
            Behaviour::Periodic { start_b: 12, last_b: 52, pattern: vec![5, 7] }
        );
        assert_eq!(observe(10, &[HIDDEN, 1]), Behaviour::Unsettled { last_b: None });
    }

    #[test]
    fn a_short_tail_is_not_a_period() {
        let series: Vec<u32> = (0..500).chain([7; 100]).collect();
        assert_eq!(observe(0, &series), Behaviour::Unsettled { last_b: Some(599) });
    }
}
