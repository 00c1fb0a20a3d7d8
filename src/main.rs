//! The `chomptab` command.

fn main() -> std::process::ExitCode {
    chomptab::run_command_line()
}
