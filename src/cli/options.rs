//! The options that every command shares.

use std::path::Path;

use clap::{Args, ValueEnum};

use crate::error::invalid;
use crate::limits::Room;
use crate::{Board, Engine, Error, Kernel, Result, Ruleset, Solver};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub(super) struct Options {
    /// chomp (the default), wythoff:K, slow-nim:A (such as slow-nim:3,4) or oooooob:a|b|c
    #[arg(long, global = true)]
    pub game: Option<Ruleset>,

    /// Threads to work on [default: one for each core]
    #[arg(long, global = true, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// How to solve [default: sieve for Chomp, else retrograde]
    #[arg(long, global = true)]
    engine: Option<EngineName>,

    /// The sieve's inner loop
    #[arg(long, global = true, default_value = "auto")]
    kernel: KernelName,

    /// Run even if the estimates say that memory or disk will not suffice
    #[arg(long, global = true)]
    ignore_limits: bool,

    /// Show no progress
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Sieve,
    Retrograde,
}

#[derive(Clone, Copy, ValueEnum)]
enum KernelName {
    Auto,
    Portable,
}

impl Options {
    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.build_global().map_err(|error| {
            Error::TooLarge(format!(
                "cannot start the threads: {error}; ask for fewer with --threads"
            ))
        })
    }

    pub fn game(&self) -> Ruleset {
        self.game.clone().unwrap_or_default()
    }

    /// Refuses a `--game` other than the one that `holder` is about.
    pub fn expect_game(&self, game: &Ruleset, holder: impl std::fmt::Display) -> Result<()> {
        match &self.game {
            Some(asked) if asked != game => {
                invalid!("{holder} is about {game}, not {asked}; leave out --game")
            }
            _ => Ok(()),
        }
    }

    /// A solver as the options ask, not yet checked against the limits.
    pub fn solver(&self, board: Board) -> Result<Solver> {
        let kernel = match self.kernel {
            KernelName::Auto => Kernel::Auto,
            KernelName::Portable => Kernel::Portable,
        };
        let engine = match (self.engine, self.game()) {
            (Some(EngineName::Sieve), _) | (None, Ruleset::Chomp) => Engine::Sieve(kernel),
            _ => Engine::Retrograde,
        };
        Solver::new(self.game(), board)?.with_engine(engine)
    }

    pub fn memory(&self) -> Room {
        if self.ignore_limits { Room::UNLIMITED } else { Room::memory() }
    }

    pub fn disk(&self, file: &Path, reused: u64) -> Room {
        if self.ignore_limits { Room::UNLIMITED } else { Room::disk(file, reused) }
    }

    /// Refuses a solve that would not fit in memory beside the `extra` bytes of its consumer.
    pub fn check_memory(&self, solver: &Solver, extra: impl Fn(&Solver) -> f64) -> Result<()> {
        self.memory().check(solver.board(), |board| {
            let solver = solver.on(board.clone());
            solver.memory() + extra(&solver)
        })
    }
}
