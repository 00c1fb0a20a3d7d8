//! The games as their rules state them, and backward induction. It uses nothing of the crate.

use std::collections::{BTreeMap, BTreeSet};

pub type Position = Vec<u64>;

/// Every position that one move reaches.
pub fn moves(game: &str, from: &[u64]) -> BTreeSet<Position> {
    let game = game.trim_start_matches("misere ");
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
    all.retain(|rows| !game.ends_with("chomp") || rows[0] > 0);
    all
}

pub fn solve(game: &str, bounds: &[u64]) -> BTreeSet<Position> {
    let mut losing = BTreeSet::new();
    for position in all_positions(game, bounds) {
        let moves = moves(game, &position);
        let wins_by_no_move = moves.is_empty() && game.starts_with("misere");
        if !wins_by_no_move && !moves.iter().any(|to| losing.contains(to)) {
            losing.insert(position);
        }
    }
    losing
}

/// The Grundy value and the remoteness of every position.
pub fn values(game: &str, bounds: &[u64]) -> BTreeMap<Position, [u64; 2]> {
    let mut values = BTreeMap::<Position, [u64; 2]>::new();
    for position in all_positions(game, bounds) {
        let options: Vec<_> = moves(game, &position).iter().map(|to| values[to]).collect();
        let least_missing = (0..).find(|&value| options.iter().all(|option| option[0] != value));
        let grundy = if options.is_empty() {
            game.starts_with("misere").into()
        } else {
            least_missing.unwrap()
        };
        let quickest_win =
            options.iter().filter(|option| option[0] == 0).map(|option| option[1]).min();
        let slowest_loss = options.iter().map(|option| option[1]).max();
        values
            .insert(position, [grundy, quickest_win.or(slowest_loss).map_or(0, |moves| moves + 1)]);
    }
    values
}

/// One of the built-in games, and a number of rows that it can be played on.
pub fn random_game(random: &mut fastrand::Rng, trial: usize) -> (String, usize) {
    let rows = random.usize(1..=8);
    let mut sizes: Vec<_> =
        (1..=rows).filter(|_| random.bool()).map(|size| size.to_string()).collect();
    sizes.push(random.usize(1..=rows).to_string());
    match trial % 6 {
        0 => ("chomp".into(), rows),
        1 => (format!("wythoff:{}", random.u64(..40)), 2),
        2 => (format!("slow-nim:{}", sizes.join(",")), rows),
        version => (format!("oooooob:{}", ["a", "b", "c"][version - 3]), rows),
    }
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
