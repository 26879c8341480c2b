//! The command line.

mod forecast;
mod health;
mod pretrain;
mod serve;

use std::process::ExitCode;

use clap::Parser;

use crate::error::Kind;

/// Time-series forecasting with back-propagation networks. With no command, it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::ServeArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Serve the API and the web page
    Serve(Box<serve::ServeArgs>),
    /// Forecast a file, with no server
    Forecast(Box<forecast::ForecastArgs>),
    /// Train the prior anew, on synthetic series
    Pretrain(pretrain::PretrainArgs),
    /// Succeed if the server on this machine is ready, for a container's health check
    Health(health::HealthArgs),
}

/// Runs the `lagcast` command.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let mut success = ExitCode::SUCCESS;
    let result = match cli.command.unwrap_or(Command::Serve(cli.serve.into())) {
        Command::Serve(args) => serve::run(*args),
        Command::Forecast(args) => forecast::run(*args).map(|code| success = code),
        Command::Pretrain(args) => pretrain::run(&args),
        Command::Health(args) => health::run(&args),
    };
    let Err(error) = result else { return success };
    eprintln!("lagcast: {error}");
    // As clap does: 2 when what was given is at fault.
    let is_callers = matches!(error.kind, Kind::Malformed | Kind::Invalid | Kind::TooLarge | Kind::NotFound);
    ExitCode::from(if is_callers { 2 } else { 1 })
}
