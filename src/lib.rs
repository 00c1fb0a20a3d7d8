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
//! Each command of the `chomptab` program is a function here: [`solve`], [`count`], [`census`],
//! [`info`], [`export`], [`query`], [`verify`], [`openings`], [`periods`], [`values`], [`oeis`],
//! [`claims`], [`plan`], `plot` and `analyze`. Unlike a bare [`Solver`], these refuse a job that would
//! not fit, and take [`Options`] with a [`Watch`] for progress and cancelling. `examples/tour.rs` uses several.
//!
//! Work runs on as many threads as the current rayon pool has, and no result depends on that.
//!
//! # Cargo features
//! All but the last are on by default.
//! - `cli`: the `chomptab` command.
//! - `json`: the `to_json` methods.
//! - `lists`: reading people's lists, for [`verify`], `verify_reader`, `query_list` and `check_b_file`.
//! - `long-runs`: checkpoints.
//! - `parquet`: Parquet, out and in.
//! - `report`: `analyze` and `plot`.
//! - `mpi`: `Cluster::over_mpi`, which needs an MPI library.

// The parts, each of which imports only those above it; see `docs/architecture.md`.
mod tuning;

mod model;

mod stream;
mod system;

mod engine;

mod table;

mod check;
mod exchange;
#[cfg(feature = "report")]
mod report;

mod study;

mod operations;

#[cfg(feature = "cli")]
mod cli;
#[cfg(fuzzing)]
pub mod fuzzing;

pub use check::Fault;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{run_command, run_command_line};
pub use engine::values::Measure;
pub use engine::{Engine, Kernel, Retrograde, Solver};
#[cfg(feature = "lists")]
pub use exchange::read::Place;
pub use model::{
    Bite, Board, Error, Game, Outcome, Packing, Position, Resource, Result, Ruleset, Version,
    Wanted, closed_form, parse_number,
};
pub use operations::*;
#[cfg(feature = "report")]
pub use report::Picture;
pub use stream::{Cluster, Digest, Layer, Layers, OwnedLayer, Progress, Pull, Watch, Watched};
pub use study::claims::{Counterexample, Finding};
pub use study::oeis::Sequence;
pub use system::Output;
pub use table::Table;
