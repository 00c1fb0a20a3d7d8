//! Boards and positions, as people type them.

use super::{parse_number, quote};
use crate::error::{Result, invalid};
use crate::position::{Commas, MAX_ROWS};
use crate::{Board, Ruleset};

/// Reads `10,7,5,2`, `(10, 7, 5, 2)`, `[10 7 5 2]` or `4x9`. A lone number is `bare_rows` rows.
fn parse_tuple(text: &str, bare_rows: usize) -> Result<Vec<u64>> {
    let mut inner = text.trim();
    for (open, close) in [('"', '"'), ('\'', '\''), ('(', ')'), ('[', ']'), ('{', '}')] {
        let peeled = inner.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inner = peeled.map_or(inner, str::trim);
    }
    let too_many = |rows: u64| invalid!("the limit is 1 to {MAX_ROWS} rows or piles, not {rows}");
    if let Some((rows, length)) = inner.split_once(['x', 'X', '×'])
        && let Ok(rows) = parse_number(rows)
    {
        return match (1..=MAX_ROWS as u64).contains(&rows) {
            true => Ok(vec![parse_number(length)?; rows as usize]),
            false => too_many(rows),
        };
    }
    let mut lengths = Vec::new();
    for field in inner.trim_end_matches([',', ';']).split([',', ';']) {
        if field.trim().is_empty() {
            invalid!("a number is missing in {}", quote(text));
        }
        for number in field.split_whitespace() {
            // `1,000` would otherwise pass for two rows.
            if number == "000" && !lengths.is_empty() {
                invalid!("{} is ambiguous; write thousands without a separator", quote(text));
            }
            lengths.push(parse_number(number.trim_matches('"'))?);
        }
    }
    match lengths[..] {
        [length] => Ok(vec![length; bare_rows]),
        _ if lengths.len() > MAX_ROWS => too_many(lengths.len() as u64),
        _ => Ok(lengths),
    }
}

/// Whether `text` is written like a board or a position, valid or not.
pub(crate) fn is_tuple(text: &str) -> bool {
    parse_tuple(text, 1).is_ok()
}

/// Reads a board of `game`. A bare number means four rows of Chomp, or Wythoff's two piles.
pub(crate) fn parse_board(text: &str, game: &Ruleset) -> Result<Board> {
    let bare_rows = match game {
        Ruleset::Chomp => 4,
        Ruleset::Wythoff(_) => 2,
        _ => 0,
    };
    let bounds = parse_tuple(text, bare_rows)?;
    if bounds.is_empty() {
        invalid!("a board of {game} needs its number of piles, as in 5x{}", text.trim());
    }
    let board = Board::new(&bounds)?;
    game.check_rows(board.rows())?;
    Ok(board)
}

/// Reads a position of `game`, of any size. Piles come in any order; the rows of Chomp do not.
pub(crate) fn parse_position(text: &str, game: &Ruleset) -> Result<Vec<u64>> {
    let mut rows = parse_tuple(text, 1)?;
    match game {
        Ruleset::Chomp if !rows.iter().rev().is_sorted() => {
            invalid!("the rows of {} rise; in Chomp the longest comes first", Commas(&rows))
        }
        Ruleset::Chomp if rows[0] == 0 => {
            invalid!("the empty position is not part of Chomp: the poisoned square always stays")
        }
        _ => rows.sort_unstable_by(|x, y| y.cmp(x)),
    }
    if let Ruleset::SlowNim(set) = game {
        rows.resize(set.iter().fold(rows.len(), |stacks, &size| stacks.max(size)), 0);
    }
    game.check_rows(rows.len())?;
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_positions_as_typed() {
        let read = |text| parse_position(text, &Ruleset::Chomp);
        for text in ["10,7,5,2", "(10, 7, 5, 2)", "[10 7 5 2]", "10\t7\t5\t2\r", "10;7;5;2;"] {
            assert_eq!(read(text).unwrap(), [10, 7, 5, 2], "{text}");
        }
        assert_eq!(read("4 × 9").unwrap(), [9; 4]);
        assert_eq!(read("7").unwrap(), [7]);
        for bad in ["", "()", "3,4", "0,0", "5,,2", "(5,2", "17x2", "0x5", "1,000", "5^7"] {
            assert!(read(bad).is_err(), "{bad}");
        }
        assert_eq!(parse_position("3 5", &Ruleset::Wythoff(0)).unwrap(), [5, 3]);
    }
}
