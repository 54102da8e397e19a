//! The command line: flags, and one file per command.
//!
//! Results go to standard output, and notes and errors to standard error. The exit status is 0 when done, 1 for bad
//! input or a failed run, and 2 for bad usage.

mod devices;
mod paths;
mod render;
mod scene_args;
mod view;
mod vulkan;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::render::paths::PathInfo;

/// Draws a heightmap as lit, textured terrain, on raw Vulkan. With no command, it opens a window.
#[derive(Parser)]
#[command(name = "oreum", version, args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(after_help = crate::viewer::KEYS)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Draw one picture, with no display
    Render(Box<render::Args>),
    /// List the Vulkan devices, and why any is unusable
    Devices(devices::Args),
    /// List the draw paths, and whether the device supports each
    Paths(paths::Args),
}

/// Runs the command that the process was started with, offering these draw paths.
pub fn main(paths: &[PathInfo]) -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        None => view::run(&cli.view, paths),
        Some(Command::Render(args)) => render::run(&args, paths),
        Some(Command::Devices(args)) => devices::run(&args),
        Some(Command::Paths(args)) => paths::run(&args, paths),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

/// A mistake in the flags that clap cannot see for itself.
fn bad_usage(message: impl std::fmt::Display) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ValueValidation, format!("{message}\n")).with_cmd(&Cli::command()).into()
}

/// Prints a command's result. A reader that has seen enough, as `head` has, is no failure.
fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}
