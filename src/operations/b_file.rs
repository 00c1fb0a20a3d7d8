//! Checking someone's b-file against its sequence.

use std::fmt;
use std::path::Path;

use super::oeis::generate;
use super::{Extent, Options};
use crate::exchange::read::{Item, Known, read_path, read_stream};
use crate::model::{Error, Result, Ruleset, grouped};
use crate::study::oeis::Sequence;
use crate::system::is_standard_stream;

/// How a b-file compares with its sequence. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BFileCheck {
    /// The terms in the file.
    pub terms: u64,
    /// The first that is wrong, if any is.
    pub first_wrong: Option<WrongTerm>,
}

/// A term of a b-file that is not that of its sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrongTerm {
    /// Its index.
    pub index: u64,
    /// What the file says.
    pub found: u64,
    /// What it is; `None` if the index is below the sequence's offset.
    pub expected: Option<u64>,
}

/// Compares a b-file with a sequence, solving as far as the file goes. `-` is standard input.
///
/// # Errors
/// If the file is not an index and a term on each line, or the job would not fit.
pub fn check_b_file(
    sequence: &Sequence,
    path: impl AsRef<Path>,
    options: &Options,
) -> Result<BFileCheck> {
    let mut listed = read_b_file(path.as_ref())?;
    listed.sort_by_key(|&(index, _)| index);
    let terms = listed.len() as u64;
    let first = listed[0];
    let last = listed[listed.len() - 1];
    if first.0 < sequence.offset() {
        let wrong = WrongTerm { index: first.0, found: first.1, expected: None };
        return Ok(BFileCheck { terms, first_wrong: Some(wrong) });
    }
    let extent = Extent::Terms((last.0 - sequence.offset()).saturating_add(1));
    let mut listed = listed.into_iter().peekable();
    let mut indices = sequence.offset()..;
    let mut first_wrong = None;
    let compared = generate(sequence, &extent, options, &mut |terms| {
        for (&term, index) in terms.iter().zip(&mut indices) {
            while let Some((_, found)) = listed.next_if(|listed| listed.0 == index) {
                let wrong = WrongTerm { index, found, expected: Some(term) };
                first_wrong = first_wrong.or((found != term).then_some(wrong));
            }
        }
        first_wrong.map_or(Ok(()), |_| Err(Error::Cancelled))
    });
    if first_wrong.is_none() {
        compared?;
    }
    Ok(BFileCheck { terms, first_wrong })
}

fn read_b_file(path: &Path) -> Result<Vec<(u64, u64)>> {
    // As a pair of piles, an index and a term may stand in either order of size.
    let known = Known { name: path, game: &Ruleset::Wythoff(0), is_whole: false, rows: None };
    let mut listed = Vec::new();
    let mut take = |item: Item<'_>| match item {
        Item::Position(_, &mut [index, term], _) => {
            listed.push((index, term));
            Ok(())
        }
        Item::Position(place, ..) => {
            Err(known.unreadable(format!("{place}: a b-file has an index and a term")))
        }
        Item::Bad(place, cause) => Err(known.unreadable(format!("{place}: {cause}"))),
        Item::About(_) | Item::Note(_) => Ok(()),
    };
    if is_standard_stream(path) {
        read_stream(std::io::stdin(), known, &mut take)?;
    } else {
        read_path(known, &mut take)?;
    }
    if listed.is_empty() { Err(known.unreadable("no terms were found")) } else { Ok(listed) }
}

impl fmt::Display for BFileCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first_wrong {
            None => write!(f, "right: all {} terms agree", grouped(self.terms)),
            Some(WrongTerm { index, found, expected: Some(term) }) => {
                write!(f, "wrong: term {index} is {term}, and the file says {found}")
            }
            Some(WrongTerm { index, .. }) => {
                write!(f, "wrong: the sequence starts after index {index}")
            }
        }
    }
}
