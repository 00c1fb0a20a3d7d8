//! What people type, save and read.

mod lines;
mod number;
mod tuple;

pub(crate) use lines::{Lines, uncommented};
pub(crate) use number::{bytes, grouped, parse_number};
pub(crate) use tuple::{is_tuple, parse_board, parse_position};

/// Users' text for a message: quoted, escaped and kept short.
pub(crate) fn quote(text: &str) -> String {
    let shown: String = text.chars().take(40).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}
