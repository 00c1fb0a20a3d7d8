//! Positions out, for other programs.

mod csv;
mod filter;
mod parquet;

pub(crate) use csv::{push_number, write_csv};
pub(crate) use filter::Filter;
pub(crate) use parquet::{BOARD_KEY, GAME_KEY, WHERE_KEY, write_parquet};
