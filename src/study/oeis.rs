//! The OEIS sequences that come from Chomp's P-positions.

use crate::model::{Result, invalid, quote};
use crate::stream::{Layer, Layers, Stream};

/// An entry of the On-Line Encyclopedia of Integer Sequences that can be regenerated. It displays
/// as a line that says what it is.
#[derive(Debug)]
pub struct Sequence {
    id: &'static str,
    pub(crate) rows: usize,
    offset: u64,
    meaning: &'static str,
    terms: Terms,
}

#[derive(Debug)]
enum Terms {
    /// The last row of every P-position.
    LastRows,
    /// How many P-positions have a <= n.
    Counts,
    /// From the P-positions with so many rows of length p and the rest of length r, in order of p.
    P {
        full_rows: usize,
    },
    R {
        full_rows: usize,
    },
    /// The p of (p, r, r), in order of r.
    PByR,
}

static SEQUENCES: [Sequence; 10] = {
    const fn entry(
        id: &'static str,
        rows: usize,
        offset: u64,
        terms: Terms,
        meaning: &'static str,
    ) -> Sequence {
        Sequence { id, rows, offset, meaning, terms }
    }
    use Terms::*;
    [
        entry("A029899", 3, 0, Counts, "the number of P-positions with a <= n"),
        entry("A029900", 3, 0, PByR, "the p for which (p,n,n) is P"),
        entry("A029901", 3, 0, P { full_rows: 2 }, "p of the P-positions (p,p,r)"),
        entry("A029902", 3, 0, R { full_rows: 2 }, "r of the P-positions (p,p,r), in order of p"),
        entry("A152001", 5, 1, P { full_rows: 1 }, "p of the P-positions (p,r,r,r,r)"),
        entry("A152002", 5, 1, P { full_rows: 2 }, "p of the P-positions (p,p,r,r,r)"),
        entry(
            "A152003",
            5,
            1,
            R { full_rows: 3 },
            "r of the P-positions (p,p,p,r,r), in order of p",
        ),
        entry("A152004", 4, 1, P { full_rows: 2 }, "p of the P-positions (p,p,r,r)"),
        entry("A389258", 4, 1, R { full_rows: 2 }, "r of the P-positions (p,p,r,r), in order of p"),
        entry("A395126", 4, 1, LastRows, "d of the P-positions (a,b,c,d), in lexicographic order"),
    ]
};

impl Sequence {
    /// All that are known.
    pub fn all() -> &'static [Self] {
        &SEQUENCES
    }

    /// Its number, such as `A395126`.
    pub fn id(&self) -> &str {
        self.id
    }

    /// The index of its first term.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The sequence with this number.
    ///
    /// # Errors
    /// If it is not among [`Sequence::all`].
    pub fn find(id: &str) -> Result<&'static Self> {
        let number = id.trim().trim_start_matches(['A', 'a']).parse::<u32>().ok();
        match SEQUENCES.iter().find(|sequence| sequence.id[1..].parse().ok() == number) {
            Some(sequence) => Ok(sequence),
            None => {
                let known: Vec<_> = SEQUENCES.iter().map(Self::id).collect();
                invalid!(
                    "{} is not a sequence known here; those are {}",
                    quote(id),
                    known.join(", ")
                )
            }
        }
    }

    /// About the length of the board that has `terms` terms, from rates observed on the solved
    /// boards. It errs high, and may exceed what a row can hold.
    pub(crate) fn length_for(&self, terms: u64) -> u64 {
        let terms = terms as f64;
        let length = match (&self.terms, self.rows) {
            (Terms::Counts, _) => terms - 12.0,
            (Terms::LastRows, _) => (terms / 0.034).cbrt(),
            (Terms::PByR, _) => 1.72 * terms,
            (_, 3) => 2.43 * terms,
            (_, 4) => 3.0 * terms,
            (Terms::P { full_rows: 1 }, _) => 3.1 * terms,
            _ => 5.0 * terms,
        };
        (length + 12.0) as u64
    }

    /// The terms that one layer gives, each with its r.
    fn in_layer(&self, layer: Layer<'_>) -> Vec<(u64, u64)> {
        let with = |full_rows: usize| {
            let is_p = move |&r: &u64| {
                let rows: Vec<_> =
                    (0..self.rows).map(|row| if row < full_rows { layer.a } else { r }).collect();
                layer.contains(&rows)
            };
            (0..layer.a).filter(is_p)
        };
        match self.terms {
            Terms::Counts => vec![(layer.positions.len() as u64, 0)],
            Terms::LastRows => layer
                .positions
                .iter()
                .map(|&position| (layer.packing.row(position, self.rows - 1), 0))
                .collect(),
            Terms::P { full_rows } => with(full_rows).map(|r| (layer.a, r)).collect(),
            Terms::R { full_rows } => with(full_rows).map(|r| (r, r)).collect(),
            Terms::PByR => with(1).map(|r| (layer.a, r)).collect(),
        }
    }

    /// Gives `take` the terms that `layers` settle, a few at a time, until it fails.
    pub(crate) fn terms_of(&self, layers: &dyn Stream, take: &mut TakeTerms<'_>) -> Result<()> {
        if matches!(self.terms, Terms::Counts) {
            // Chomp has no layer 0, but the count of its positions is a term.
            take(&[0])?;
        }
        let mut total = 0;
        // A larger r can come in an earlier layer, and waits for its turn.
        let mut early = std::collections::BTreeMap::new();
        let mut next_r = 0;
        let merge = |found: Vec<(u64, u64)>| {
            let mut terms = Vec::new();
            for (value, r) in found {
                total += value;
                match self.terms {
                    Terms::Counts => terms.push(total),
                    Terms::PByR => _ = early.insert(r, value),
                    _ => terms.push(value),
                }
            }
            while let Some(term) = early.remove(&next_r) {
                terms.push(term);
                next_r += 1;
            }
            take(&terms)
        };
        layers.fold(|layer| Ok(self.in_layer(layer)), merge)
    }
}

pub(crate) type TakeTerms<'a> = dyn FnMut(&[u64]) -> Result<()> + Send + 'a;

impl std::fmt::Display for Sequence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}  {} rows, offset {}: {}", self.id, self.rows, self.offset, self.meaning)
    }
}
