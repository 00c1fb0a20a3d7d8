//! Finds, stores and looks up the losing positions (P-positions) of Chomp and related games.
//!
//! A [`Solver`] puts a [`Ruleset`] on a [`Board`]. Its P-positions come as [`Layers`], one for
//! each length of the first row, and so do those of a [`Table`] on disk.
//!
//! ```
//! use chomptab::{Board, Layers, Ruleset, Solver, Table};
//!
//! let solver = Solver::new(Ruleset::Chomp, Board::rectangle(4, 40)?)?;
//! assert_eq!(solver.count()?, 2_770);
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("chomp-4x40.ctab");
//! let table = Table::create(path, &solver)?;
//! assert!(table.contains(&[5, 5, 2, 2])?);
//!
//! // The longest fourth row of each layer: mapped in parallel, merged in order.
//! let mut longest = Vec::new();
//! table.fold(
//!     |layer| Ok(layer.positions.iter().map(|&p| layer.packing.row(p, 3)).max()),
//!     |d| Ok(longest.push(d)),
//! )?;
//! assert_eq!(longest[..3], [Some(0), Some(1), Some(1)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To solve a game of your own, implement [`Game`] and hand it to [`Retrograde`]. For numbers
//! beyond any table, see [`closed_form`].
//!
//! Work runs on the current rayon pool, and no result depends on its size. Only the command line
//! checks beforehand that a board fits in memory.

mod analysis;
mod board;
mod claims;
mod cli;
pub mod closed_form;
mod engine;
mod error;
mod export;
#[cfg(fuzzing)]
pub mod fuzzing;
mod game;
mod import;
mod layers;
mod limits;
mod oeis;
mod output;
mod position;
mod query;
mod report;
mod solved;
mod staged;
mod table;
mod text;
mod verify;

pub use board::Board;
#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{Engine, Kernel, Retrograde, Solver};
pub use error::{Error, Result};
pub use game::{Game, Ruleset, Version, Wanted};
pub use layers::{Layer, Layers};
pub use position::{Packing, Position};
pub use table::{Digest, Table};
