//! The OEIS sequences that come from Chomp's P-positions.

use crate::error::invalid;
use crate::export::push_number;
use crate::layers::{Layers, Stream, or_stopped};
use crate::output::Output;
use crate::text::quote;
use crate::{Error, Layer, Result};

pub(crate) struct Sequence {
    pub id: &'static str,
    pub rows: usize,
    pub offset: u64,
    pub meaning: &'static str,
    terms: Terms,
}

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

pub(crate) const SEQUENCES: [Sequence; 10] = {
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
    pub fn find(id: &str) -> Result<&'static Self> {
        let number = id.trim().trim_start_matches(['A', 'a']).parse::<u32>().ok();
        match SEQUENCES.iter().find(|sequence| sequence.id[1..].parse().ok() == number) {
            Some(sequence) => Ok(sequence),
            None => {
                invalid!("{} is not a sequence known here; `chomptab oeis` lists them", quote(id))
            }
        }
    }

    /// About the length of the board that has `terms` terms, from rates observed on the solved
    /// boards. It errs high, and may exceed what a row can hold.
    pub fn length_for(&self, terms: u64) -> u64 {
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
                layer.positions.binary_search(&layer.packing.pack(&rows)).is_ok()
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

    /// Writes the terms that `layers` settle as b-file lines, leaving out the first `skip` and
    /// stopping at `limit`. Returns how many it has reached.
    pub fn write(
        &self,
        layers: &dyn Stream,
        skip: u64,
        limit: u64,
        out: &mut Output,
    ) -> Result<u64> {
        let (mut written, mut total, mut text) = (0, 0, Vec::new());
        let mut early = std::collections::BTreeMap::new();
        let mut merge = |terms: Vec<(u64, u64)>| {
            text.clear();
            for (value, r) in terms {
                total += value;
                let mut due = match self.terms {
                    Terms::Counts => Some(total),
                    // A larger r can come in an earlier layer, and waits for its turn.
                    Terms::PByR => early.insert(r, value).or_else(|| early.remove(&written)),
                    _ => Some(value),
                };
                while let Some(term) = due.filter(|_| written < limit) {
                    if written >= skip {
                        push_number(&mut text, self.offset + written);
                        text.push(b' ');
                        push_number(&mut text, term);
                        text.push(b'\n');
                    }
                    written += 1;
                    due = early.remove(&written);
                }
            }
            out.bytes(&text)?;
            if written < limit { Ok(()) } else { Err(Error::Stopped) }
        };
        // Chomp has no layer 0, but the count of its positions is a term.
        let start = if matches!(self.terms, Terms::Counts) { merge(vec![(0, 0)]) } else { Ok(()) };
        or_stopped(start.and_then(|()| layers.fold(|layer| Ok(self.in_layer(layer)), merge)))?;
        Ok(written)
    }
}
