//! Adds a game by writing its moves, and tests a theorem about it.
//!
//! `cargo run --release --example new_game`

use chomptab::{Board, Game, Layers, Retrograde};

/// Nim: take any number of tokens from one pile.
struct Nim;

impl Game for Nim {
    fn moves(&self, from: &[u64], mut visit: impl FnMut(&[u64])) {
        for pile in 0..from.len() {
            for left in 0..from[pile] {
                let mut to = from.to_vec();
                to[pile] = left;
                to.sort_unstable_by(|x, y| y.cmp(x));
                visit(&to);
            }
        }
    }
}

fn main() -> chomptab::Result<()> {
    let solved = Retrograde::new(Nim, Board::rectangle(4, 31)?);
    let (mut all, mut balanced) = (0, 0);
    solved.fold(
        |layer| {
            let nim_sum =
                |&position| layer.packing.unpack(position).fold(0, |sum, pile| sum ^ pile);
            Ok((layer.positions.len(), layer.positions.iter().filter(|p| nim_sum(p) == 0).count()))
        },
        |(count, zero_sums)| {
            (all, balanced) = (all + count, balanced + zero_sums);
            Ok(())
        },
    )?;
    println!("{all} P-positions, of which {balanced} have nim-sum zero");
    assert_eq!(all, balanced, "Bouton's theorem");
    Ok(())
}
