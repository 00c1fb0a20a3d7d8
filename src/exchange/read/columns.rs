//! Which columns of a file hold the rows of a position.

use crate::position::{MAX_ROWS, row_name};
use crate::text::quote;

/// What pandas, R and people call a column of row numbers.
const INDEX_NAMES: [&str; 8] =
    ["", "index", "idx", "id", "no", "row", "level_0", "__index_level_0__"];

fn tidy(name: &str) -> String {
    name.trim_matches(|mark: char| mark.is_whitespace() || "\"'".contains(mark)).to_lowercase()
}

/// The columns named a, b, c, ..., in that order, if any is named a. The others are passed over.
pub(super) fn by_name(names: &[String]) -> Result<Option<Vec<usize>>, String> {
    let names: Vec<_> = names.iter().map(|name| tidy(name)).collect();
    let named = |row| {
        (0..names.len())
            .filter(|&column| names[column] == row_name(row).to_string())
            .collect::<Vec<_>>()
    };
    let mut columns = Vec::new();
    for row in 0..MAX_ROWS {
        match named(row)[..] {
            [column] => columns.push(column),
            [] if !named(row + 1).is_empty() && row_name(row + 1) != 'n' => {
                return Err(format!(
                    "there is a column {} but none named {}; add it",
                    row_name(row + 1),
                    row_name(row)
                ));
            }
            [] => break,
            _ => return Err(format!("two columns are named {}; remove one", row_name(row))),
        }
    }
    Ok((!columns.is_empty()).then_some(columns))
}

/// Whether a column that is not named after a row is, by its name, no row at all.
pub(super) fn is_no_row(name: &str) -> bool {
    let name = tidy(name);
    name == "n" || name.starts_with("unnamed") || INDEX_NAMES.contains(&name.as_str())
}

/// A note on the named columns that are not among `used`.
pub(super) fn passed_over(names: &[String], used: &[usize]) -> Option<String> {
    let others = names
        .iter()
        .enumerate()
        .filter(|(column, name)| !used.contains(column) && !is_no_row(name));
    let others: Vec<_> = others.map(|(_, name)| quote(name)).collect();
    (!others.is_empty()).then(|| format!("passed over the columns {}", others.join(", ")))
}
