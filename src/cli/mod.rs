//! The command line: a file for each command.

mod analyze;
mod claims;
mod count;
mod export;
mod info;
mod layers;
mod oeis;
mod openings;
mod options;
mod periods;
mod progress;
mod query;
mod solve;
mod source;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use options::Options;

use crate::{Error, Result, limits};

/// Finds, stores and verifies the losing positions (P-positions) of Chomp and related games.
///
/// A BOARD is 500 (four rows), 5x200, or a slice such as 3000,3000,60,60. A SOURCE is a board,
/// solved on the fly, or a table file.
#[derive(Parser)]
#[command(name = "chomptab", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Count(count::Count),
    Layers(layers::Census),
    Info(info::Info),
    Export(export::Export),
    Oeis(oeis::Oeis),
    Query(query::Query),
    Verify(verify::Verify),
    Openings(openings::Openings),
    Periods(periods::Periods),
    Analyze(analyze::Analyze),
    Claims(claims::Claims),
}

/// Runs the `chomptab` command on this process's arguments.
pub fn run_command_line() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    limits::survive_file_size_limit();
    match run(command, &options) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell(format_args!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Invalid(_)) { 2 } else { 1 })
        }
    }
}

/// Says whether all was well; a command that says not has already said why.
fn run(command: Command, options: &Options) -> Result<bool> {
    options.start_threads()?;
    match command {
        Command::Solve(command) => command.run(options)?,
        Command::Count(command) => command.run(options)?,
        Command::Layers(command) => command.run(options)?,
        Command::Info(command) => command.run(options)?,
        Command::Export(command) => command.run(options)?,
        Command::Oeis(command) => command.run(options)?,
        Command::Query(command) => return command.run(options),
        Command::Verify(command) => return command.run(options),
        Command::Openings(command) => command.run(options)?,
        Command::Periods(command) => command.run(options)?,
        Command::Analyze(command) => command.run(options)?,
        Command::Claims(command) => command.run(options)?,
    }
    Ok(true)
}

/// A line on standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn tell(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}
