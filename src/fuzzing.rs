//! What the targets in `fuzz/` call. Any input may give an error; none may panic.

use std::io::Write;
use std::path::Path;

use crate::export::Filter;
use crate::import::{self, Expected, Input};
use crate::limits::Room;
use crate::text::{Lines, parse_board, parse_number, parse_position};
use crate::{Layers, Ruleset, Table};

/// Reads a table in every way. Checksums always pass in this build, to let the fuzzer behind them.
pub fn table(bytes: &[u8]) {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(bytes).expect("room for it");
    let Ok(table) = Table::from_file(Path::new("fuzz"), file) else { return };
    _ = table.contains(table.board().bounds());
    _ = table.fold(
        |layer| {
            assert!(layer.positions.is_sorted_by(|x, y| x < y));
            for &position in layer.positions {
                let rows: Vec<_> = layer.packing.unpack(position).collect();
                assert!(rows[0] == layer.a && table.board().pack(&rows) == Some(position));
            }
            Ok(())
        },
        Ok,
    );
}

/// Reads a list of positions as `verify` does.
pub fn list(bytes: &[u8]) {
    let expected =
        Expected { name: Path::new("fuzz"), game: None, rows: None, memory: Room::UNLIMITED };
    if let Ok(Input::List(list)) = import::read(Box::new(bytes), None, &expected, 0) {
        let mut all = Vec::new();
        let replayed = list.positions.replay(|piece| Ok(all.extend_from_slice(piece)));
        assert!(replayed.is_ok() && all.is_sorted() && all.len() as u64 == list.positions.len());
    }
}

/// Reads each line as everything that a user can type. A line that is a game applies to the rest.
pub fn typed(bytes: &[u8]) {
    let (mut lines, mut game) = (Lines::new(bytes), Ruleset::Chomp);
    while let Ok(Some(Ok(line))) = lines.next() {
        let text = String::from_utf8_lossy(line);
        game = text.parse().unwrap_or(game);
        _ = (
            parse_number(&text),
            parse_position(&text, &game),
            Filter::parse(&[text.to_string()], 4),
        );
        if let Ok(board) = parse_board(&text, &game) {
            assert_eq!(parse_board(&board.to_string(), &game).ok(), Some(board));
        }
    }
}
