//! The games as their rules state them, and backward induction. It uses nothing of the crate.

use std::collections::BTreeSet;

pub type Position = Vec<u64>;

/// Every position that one move reaches.
pub fn moves(game: &str, from: &[u64]) -> BTreeSet<Position> {
    let (name, parameter) = game.split_once(':').unwrap_or((game, ""));
    let filled = from.iter().filter(|&&length| length > 0).count();
    let one_from_each = |allowed: &dyn Fn(usize) -> bool| {
        let sets = (1..1u64 << filled).filter(|set| allowed(set.count_ones() as usize));
        sets.map(|set| (0..from.len()).map(|pile| from[pile] - (set >> pile & 1)).collect())
            .collect()
    };
    let unsorted: Vec<Position> = match (name, parameter) {
        ("chomp", _) => {
            let squares =
                (0..filled).flat_map(|row| (0..from[row]).map(move |column| (row, column)));
            let bite = |(row, column): (usize, u64)| {
                (0..from.len())
                    .map(|i| if i < row { from[i] } else { from[i].min(column) })
                    .collect()
            };
            squares.filter(|&square| square != (0, 0)).map(bite).collect()
        }
        ("wythoff", k) if from[0] + from[1] <= k.parse().unwrap() => Vec::new(),
        ("wythoff", _) => {
            let takes = (1..=from[0]).flat_map(|t| [(t, 0), (0, t), (t, t)]);
            takes
                .filter_map(|(x, y)| Some(vec![from[0].checked_sub(x)?, from[1].checked_sub(y)?]))
                .collect()
        }
        ("slow-nim", set) => {
            one_from_each(&|piles| set.split(',').any(|size| size.parse() == Ok(piles)))
        }
        ("oooooob", "a") => one_from_each(&|_| true),
        ("oooooob", "b") => one_from_each(&|piles| piles == 1 || piles == filled),
        ("oooooob", "c") => one_from_each(&|piles| piles <= 2),
        _ => panic!("no such game: {game}"),
    };
    let sorted = |mut to: Position| {
        to.sort_by(|x, y| y.cmp(x));
        to
    };
    unsorted.into_iter().map(sorted).collect()
}

/// Every position of the board, ascending.
pub fn all_positions(game: &str, bounds: &[u64]) -> Vec<Position> {
    let mut all = vec![Vec::new()];
    for &bound in bounds {
        let longer = |rows: &Position| {
            (0..=bound.min(*rows.last().unwrap_or(&bound)))
                .map(|x| [&rows[..], &[x]].concat())
                .collect::<Vec<_>>()
        };
        all = all.iter().flat_map(longer).collect();
    }
    all.retain(|rows| game != "chomp" || rows[0] > 0);
    all
}

pub fn solve(game: &str, bounds: &[u64]) -> BTreeSet<Position> {
    let mut losing = BTreeSet::new();
    for position in all_positions(game, bounds) {
        if !moves(game, &position).iter().any(|to| losing.contains(to)) {
            losing.insert(position);
        }
    }
    losing
}

/// A board of so many rows with at most a few thousand positions; a slice more often than not.
pub fn random_board(random: &mut fastrand::Rng, rows: usize) -> Vec<u64> {
    let longest = [60, 60, 34, 19, 13, 10, 8, 7, 6, 6][rows.min(10) - 1];
    let mut bounds = vec![random.u64(1..=longest)];
    while bounds.len() < rows {
        let above = bounds[bounds.len() - 1];
        bounds.push(if random.u8(..3) == 0 { random.u64(above / 3..=above) } else { above });
    }
    bounds
}
