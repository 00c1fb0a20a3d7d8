//! The built-in games, by name.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::{Game, Version, Wanted};
use crate::model::{Commas, Error, MAX_ROWS, Result, invalid, parse_number, quote};

/// One of the built-in games. It parses from, and displays as, `chomp`, `wythoff:K`,
/// `slow-nim:3,4` or `oooooob:a|b|c`, after `misere ` under misere play.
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
    /// One of the others under misere play: the player who cannot move wins. Make one with
    /// [`Ruleset::misere`].
    #[non_exhaustive]
    Misere(Box<Ruleset>),
}

/// Evaluates `$body` with `$game` bound to the rules of a [`Ruleset`].
macro_rules! with_rules {
    ($ruleset:expr, $game:ident => $body:expr) => {{
        use $crate::model::{Chomp, Oooooob, Ruleset, SlowNim, Wythoff};
        match Ruleset::rules($ruleset) {
            Ruleset::Chomp => with_rules!(@ Chomp, $game, $body),
            Ruleset::Wythoff(k) => with_rules!(@ Wythoff { terminal: *k }, $game, $body),
            Ruleset::SlowNim(set) => with_rules!(@ SlowNim::new(set.iter().copied()), $game, $body),
            Ruleset::Oooooob(version) => with_rules!(@ Oooooob(*version), $game, $body),
            Ruleset::Misere(_) => unreachable!("the rules alone"),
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

    fn is_misere(&self) -> bool {
        matches!(self, Self::Misere(_))
    }
}

impl Ruleset {
    /// The same moves under misere play.
    pub fn misere(&self) -> Self {
        Self::Misere(Box::new(self.rules().clone()))
    }

    /// The same moves under normal play.
    pub fn rules(&self) -> &Self {
        match self {
            Self::Misere(rules) => rules,
            rules => rules,
        }
    }

    /// Whether the moves are Chomp's. To ask for normal play too, compare with [`Ruleset::Chomp`].
    pub(crate) fn is_chomp(&self) -> bool {
        *self.rules() == Self::Chomp
    }

    /// Whether a position has no move.
    pub(crate) fn is_terminal(&self, rows: &[u64]) -> bool {
        let filled = rows.iter().filter(|&&length| length > 0).count();
        match self.rules() {
            Self::Chomp => rows[0] == 1 && filled == 1,
            Self::Wythoff(k) => super::Wythoff { terminal: *k }.is_over(rows[0], rows[1]),
            Self::SlowNim(set) => set.first().is_none_or(|&least| filled < least),
            _ => filled == 0,
        }
    }

    /// The a of the game's first layer.
    pub(crate) fn first_layer(&self) -> u64 {
        u64::from(!self.has_empty_position())
    }

    /// Refuses any other game than this one, which is that of `holder`.
    pub(crate) fn expect(&self, asked: &Self, holder: &str) -> Result<()> {
        if asked == self {
            return Ok(());
        }
        Err(Error::OtherGame { holder: holder.into(), holds: self.clone(), asked: asked.clone() })
    }

    /// Refuses a number of rows that the game cannot be played on.
    pub(crate) fn check_rows(&self, rows: usize) -> Result<()> {
        match self.rules() {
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
        if let Some(rules) = lower.strip_prefix("misere ").filter(|rules| !rules.contains("misere"))
        {
            return Ok(rules.parse::<Self>()?.misere());
        }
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
            Self::Misere(rules) => write!(f, "misere {rules}"),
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
