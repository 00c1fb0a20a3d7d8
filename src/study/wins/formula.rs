//! Winning moves from a closed form, for positions too large to solve.

use crate::model::closed_form::wythoff::partner;
use crate::model::closed_form::{
    Answer, Standing, oooooob_is_p, slow_nim_is_p, wythoff_is_p, wythoff_pair,
};
use crate::model::{Commas, Error, Game, Result, Ruleset, Wythoff, grouped};

/// The most moves into Wythoff's terminal set that are listed.
const MOST_MOVES: u64 = 1_000_000;

/// The P-positions that one move reaches, ascending, if a formula that stands covers them all.
pub(crate) fn by_formula(game: &Ruleset, from: &[u64]) -> Result<Option<Answer<Vec<Vec<u64>>>>> {
    let mut answer = match game {
        Ruleset::Chomp => two_rows(from),
        Ruleset::Wythoff(k) => Some(wythoff(*k, from[0], from[1])?),
        Ruleset::SlowNim(set) => each_move(game, from, |stacks| slow_nim_is_p(set, stacks)),
        Ruleset::Oooooob(version) => each_move(game, from, |piles| oooooob_is_p(*version, piles)),
    };
    if let Some(Answer { value: wins, .. }) = &mut answer {
        wins.sort_unstable();
        wins.dedup();
    }
    Ok(answer)
}

/// A move never adds piles, so a formula that covers a position covers its moves.
fn each_move(
    game: &Ruleset,
    from: &[u64],
    is_p: impl Fn(&[u64]) -> Option<Answer<bool>>,
) -> Option<Answer<Vec<Vec<u64>>>> {
    let (standing, mut wins) = (is_p(from)?.standing, Vec::new());
    game.moves(from, |to| wins.extend(is_p(to).filter(|answer| answer.value).map(|_| to.to_vec())));
    Some(standing.says(wins))
}

/// With two rows, the P-positions of Chomp are those with a = b + 1.
fn two_rows(from: &[u64]) -> Option<Answer<Vec<Vec<u64>>>> {
    let (a, b) = (from[0], from.get(1).copied().unwrap_or(0));
    let mut to = from.to_vec();
    if a == b {
        to[1] -= 1
    } else {
        to[0] = b + 1
    }
    let wins = Vec::from_iter((to != from).then_some(to));
    from.get(2).is_none_or(|&c| c == 0).then(|| Standing::Theorem.says(wins))
}

fn wythoff(k: u64, x: u64, y: u64) -> Result<Answer<Vec<Vec<u64>>>> {
    let (standing, mut wins) = (wythoff_is_p(k, x, y).standing, Vec::new());
    if (Wythoff { terminal: k }).is_over(x, y) {
        return Ok(standing.says(wins));
    }
    if k.saturating_sub(y).max(k.saturating_sub(x - y) / 2) > MOST_MOVES {
        return Err(Error::TooLarge(format!(
            "{} is N, but has more than the limit of {} winning moves to list",
            Commas(&[x, y]),
            grouped(MOST_MOVES)
        )));
    }
    for (kept, other) in [(x, y), (y, x)] {
        let terminal = k.checked_sub(kept).into_iter().flat_map(|most| 0..=most);
        let lower = terminal.chain(partner(k, kept)).filter(|&left| left < other);
        wins.extend(lower.map(|left| vec![kept.max(left), kept.min(left)]));
    }
    let terminal = k.checked_sub(x - y).into_iter().flat_map(|most| 0..=most / 2);
    let lower =
        terminal.chain(wythoff_pair(k, x - y).map(|pair| pair.value.0)).filter(|&left| left < y);
    wins.extend(lower.map(|left| vec![left + (x - y), left]));
    Ok(standing.says(wins))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Solver;
    use crate::stream::Solved;

    #[test]
    fn formulas_give_the_moves_that_solving_does() {
        let cases = [
            ("chomp", "2x30"),
            ("chomp", "1x5"),
            ("wythoff:0", "60"),
            ("wythoff:1", "60"),
            ("wythoff:7", "60"),
            ("slow-nim:3", "4x8"),
            ("slow-nim:1,4", "4x8"),
            ("slow-nim:2,3,4,5", "5x6"),
            ("oooooob:a", "5x5"),
            ("oooooob:b", "2x12"),
            ("oooooob:c", "5x7"),
        ];
        for (game, board) in cases {
            let game: Ruleset = game.parse().unwrap();
            let board = game.parse_board(board).unwrap();
            let packing = board.packing();
            let solved =
                Solved::gather(&Solver::new(game.clone(), board.clone()).unwrap(), &board).unwrap();
            for a in game.first_layer()..=board.length() {
                board.each_in_layer(a, |from| {
                    let wins = by_formula(&game, from).unwrap().unwrap().value;
                    let expected =
                        crate::study::wins::moves(&game, packing, packing.pack(from), |to| {
                            solved.contains(to)
                        });
                    assert!(
                        wins.iter().map(|to| packing.pack(to)).eq(expected),
                        "{game} {from:?}: {wins:?}"
                    );
                });
            }
        }
    }
}
