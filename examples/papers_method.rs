//! The method of Garg's paper, written plainly for `scripts/compare.py` to time: for each position
//! of 4 x n Chomp, probe a hash set of P-positions for every move until one is found.
//!
//! `cargo run --release --example papers_method -- 100`

use ahash::AHashSet;

fn pack(rows: [u64; 4]) -> u64 {
    rows.iter().fold(0, |packed, length| packed << 16 | length)
}

fn main() {
    let Some(n) = std::env::args().nth(1).and_then(|n| n.parse::<u16>().ok()) else {
        eprintln!("usage: papers_method N, with N at most 65535");
        std::process::exit(2);
    };
    let mut losing = AHashSet::new();
    for a in 1..=u64::from(n) {
        for (b, c) in (0..=a).flat_map(|b| (0..=b).map(move |c| (b, c))) {
            for from in (0..=c).map(|d| [a, b, c, d]) {
                let bite = |row, kept: u64| {
                    std::array::from_fn(|i| if i < row { from[i] } else { from[i].min(kept) })
                };
                let wins_in =
                    |row: usize| (0..from[row]).any(|kept| losing.contains(&pack(bite(row, kept))));
                if !(0..4).any(wins_in) {
                    losing.insert(pack(from));
                }
            }
        }
    }
    println!("{}", losing.len());
}
