//! The command line: a file for each command, which parses, calls the library and prints.

mod analyze;
mod census;
mod claims;
mod count;
mod export;
mod info;
mod oeis;
mod openings;
mod options;
mod periods;
mod process;
mod progress;
mod query;
mod solve;
mod values;
mod verify;

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, stdout};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use options::Common;
use progress::tell;

use crate::{Error, Options, Output, Result};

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
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Count(count::Count),
    Layers(census::Census),
    Info(info::Info),
    Export(export::Export),
    Values(values::Values),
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
    let Cli { command, common } = Cli::parse();
    process::prepare();
    match run(command, &common) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell(format_args!("error: {}", explain(&error)));
            ExitCode::from(if error.is_wrong_call() { 2 } else { 1 })
        }
    }
}

/// Says whether all was well; a command that says not has already said why.
fn run(command: Command, common: &Common) -> Result<bool> {
    let threads = common.threads.map_or(0, usize::from);
    if let Err(error) = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global() {
        tell(format_args!(
            "error: cannot start the threads: {error}; ask for fewer with --threads"
        ));
        return Ok(false);
    }
    let session = &Session { options: common.options(), quiet: common.quiet };
    match command {
        Command::Solve(command) => command.run(session)?,
        Command::Count(command) => command.run(session)?,
        Command::Layers(command) => command.run(session)?,
        Command::Info(command) => command.run(session)?,
        Command::Export(command) => command.run(session)?,
        Command::Values(command) => command.run(session)?,
        Command::Oeis(command) => return command.run(session),
        Command::Query(command) => return command.run(session),
        Command::Verify(command) => return command.run(session),
        Command::Openings(command) => command.run(session)?,
        Command::Periods(command) => command.run(session)?,
        Command::Analyze(command) => command.run(session)?,
        Command::Claims(command) => command.run(session)?,
    }
    Ok(true)
}

/// What a command runs in.
struct Session {
    options: Options,
    quiet: bool,
}

impl Session {
    /// Runs an operation with its progress shown.
    fn work<T>(&self, operation: impl FnOnce(&Options) -> T) -> T {
        self.showing(true, || operation(&self.options))
    }

    /// The same for one that prints as it goes, which a bar on the same terminal would garble.
    fn stream(&self, operation: impl FnOnce(&Options, &mut Output) -> Result<()>) -> Result<()> {
        let mut out = Output::stdout();
        self.showing(!stdout().is_terminal(), || operation(&self.options, &mut out))?;
        out.finish()
    }

    fn showing<T>(&self, may_draw: bool, work: impl FnOnce() -> T) -> T {
        if self.quiet { work() } else { progress::showing(&self.options.watch, may_draw, work) }
    }

    /// A verdict against a file stands even if nobody reads it.
    fn print_verdict(&self, verdict: impl Display, is_right: bool) -> Result<bool> {
        match self.print(verdict) {
            Err(_) if !is_right => Ok(false),
            printed => printed.map(|()| is_right),
        }
    }

    fn print(&self, text: impl Display) -> Result<()> {
        let mut out = Output::stdout();
        out.line(text)?;
        out.finish()
    }
}

fn note(text: impl Display) {
    tell(format_args!("note: {text}"));
}

/// An error's message, with the way out that the command line offers.
fn explain(error: &Error) -> String {
    let is_full = |kind| {
        matches!(kind, ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
    };
    let way_out = match error {
        Error::Io { path, source, .. } if is_full(source.kind()) => match path.extension() {
            Some(extension) if extension == "partial" => {
                "; make room, and go on from the finished layers with `solve --resume`"
            }
            _ => "; make room and run again",
        },
        Error::Io { action, .. } if action.contains("temporary") => "; TMPDIR names another folder",
        Error::NotATable(_) => "; `chomptab solve` writes one",
        Error::Partial(_) => {
            "; `chomptab info` says how far it reaches, `solve --resume` finishes it and \
             `solve --force` starts again"
        }
        Error::Exists(_) => "; choose another name, or pass --force to replace it",
        Error::NoRoom { threads: Some(_), .. } => {
            " (--threads asks for fewer; --ignore-limits tries anyway)"
        }
        Error::NoRoom { .. } => " (--ignore-limits tries anyway)",
        Error::NoThreads { .. } => "; ask for fewer with --threads",
        Error::OtherGame { .. } => "; correct --game and --misere, or leave them out",
        Error::OtherBoard { .. } => "; leave out --board",
        Error::NotResumable { .. } => {
            "; choose another name, or replace it with --force and no --resume"
        }
        Error::BFile(_) => "; `chomptab oeis ID --check FILE` checks one",
        _ => "",
    };
    format!("{error}{way_out}")
}
