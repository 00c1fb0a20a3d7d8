//! The built-in games, by name.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::{Game, Version, Wanted};
use crate::model::{Commas, Error, MAX_ROWS, Result, invalid, parse_number, quote};

/// One of the built-in games. It parses from, and displays as, `chomp`, `wythoff:K`,
/// `slow-nim:3,4` or `oooooob:a|b|c`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ruleset {
    /// Chomp, in which the poisoned square is never bitten.
    #[default]
    Chomp,
    /// Wythoff's game with terminal set x + y <= k.
    Wythoff(u64),
    /// Slow A-Nim with this set A.
    SlowNim(BTreeSet<usize>),
    /// Generalized OOOOOOB.
    Oooooob(Version),
}

/// Evaluates `$body` with `$game` bound to the rules of a [`Ruleset`].
macro_rules! with_rules {
    ($ruleset:expr, $game:ident => $body:expr) => {{
        use $crate::model::{Chomp, Oooooob, Ruleset, SlowNim, Wythoff};
        match $ruleset {
            Ruleset::Chomp => with_rules!(@ Chomp, $game, $body),
            Ruleset::Wythoff(k) => with_rules!(@ Wythoff { terminal: *k }, $game, $body),
            Ruleset::SlowNim(set) => with_rules!(@ SlowNim::new(set.iter().copied()), $game, $body),
            Ruleset::Oooooob(version) => with_rules!(@ Oooooob(*version), $game, $body),
        }
    }};
    (@ $rules:expr, $game:ident, $body:expr) => {{
        let $game = $rules;
        $body
    }};
}
pub(crate) use with_rules;

impl Game for Ruleset {
    const HAS_PREDECESSORS: bool = true;

    fn moves(&self, from: &[u64], visit: impl FnMut(&[u64])) {
        with_rules!(self, game => game.moves(from, visit));
    }

    fn predecessors(&self, to: &[u64], wanted: &Wanted<'_>, visit: impl FnMut(&[u64])) {
        with_rules!(self, game => game.predecessors(to, wanted, visit));
    }

    fn reach(&self, to: &[u64], bounds: &[u64]) -> u64 {
        with_rules!(self, game => game.reach(to, bounds))
    }

    fn has_empty_position(&self) -> bool {
        with_rules!(self, game => game.has_empty_position())
    }
}

impl Ruleset {
    /// The a of the game's first layer.
    pub(crate) fn first_layer(&self) -> u64 {
        u64::from(!self.has_empty_position())
    }

    /// Refuses any other game than this one, which is that of `holder`.
    pub(crate) fn expect(&self, asked: Option<&Self>, holder: &str) -> Result<()> {
        match asked {
            Some(asked) if asked != self => Err(Error::OtherGame {
                holder: holder.into(),
                holds: self.clone(),
                asked: asked.clone(),
            }),
            _ => Ok(()),
        }
    }

    /// Refuses a number of rows that the game cannot be played on.
    pub(crate) fn check_rows(&self, rows: usize) -> Result<()> {
        match self {
            Self::Wythoff(_) if rows != 2 => invalid!("Wythoff's game has 2 piles, not {rows}"),
            Self::SlowNim(set) if set.is_empty() || set.iter().any(|a| !(1..=rows).contains(a)) => {
                invalid!("{self} on {rows} stacks: the set A must lie within 1 to {rows}")
            }
            _ => Ok(()),
        }
    }
}

impl FromStr for Ruleset {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let (name, parameter) = lower.split_once(':').unwrap_or((&lower, ""));
        Ok(match (name, parameter.trim()) {
            ("chomp", "") => Self::Chomp,
            ("wythoff", "") => Self::Wythoff(0),
            ("wythoff", k) => Self::Wythoff(parse_number(k)?),
            ("slow-nim", set) if !set.is_empty() => {
                let size = |text: &str| match parse_number(text)? {
                    size if (1..=MAX_ROWS as u64).contains(&size) => Ok(size as usize),
                    size => invalid!("a move takes from 1 to {MAX_ROWS} stacks, not {size}"),
                };
                let sizes = set.trim_matches(['{', '}']).split(',');
                Self::SlowNim(sizes.map(size).collect::<Result<_>>()?)
            }
            ("oooooob", "a") => Self::Oooooob(Version::A),
            ("oooooob", "b") => Self::Oooooob(Version::B),
            ("oooooob", "c") => Self::Oooooob(Version::C),
            _ => invalid!(
                "{} is not a game; choose chomp, wythoff:K, slow-nim:A (such as slow-nim:3,4), \
                 oooooob:a, oooooob:b or oooooob:c",
                quote(text)
            ),
        })
    }
}

impl fmt::Display for Ruleset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chomp => write!(f, "chomp"),
            Self::Wythoff(k) => write!(f, "wythoff:{k}"),
            Self::SlowNim(set) => {
                let sizes: Vec<_> = set.iter().map(|&size| size as u64).collect();
                write!(f, "slow-nim:{}", Commas(&sizes))
            }
            Self::Oooooob(Version::A) => write!(f, "oooooob:a"),
            Self::Oooooob(Version::B) => write!(f, "oooooob:b"),
            Self::Oooooob(Version::C) => write!(f, "oooooob:c"),
        }
    }
}
