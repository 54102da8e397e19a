//! The command line: flags, and one file per command.
//!
//! Results go to standard output, and notes and errors to standard error. The exit status is 0 when done, 1 for bad
//! input or a failed run, and 2 for bad usage.

mod args;
mod bench;
mod cache;
mod check;
mod compare;
mod devices;
mod export;
mod generate;
mod info;
mod manual;
mod paths;
mod pick;
mod render;
mod shaders;
mod view;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::output::{clean_up_on_interrupt, note};
use crate::render::paths::PathInfo;
use crate::terrain::Damaged;
use manual::examples;

/// Draws a heightmap as lit, textured terrain, on raw Vulkan. With no command, it opens a window.
#[derive(Parser)]
#[command(name = "oreum", version, args_conflicts_with_subcommands = true, args_override_self = true)]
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
    /// Prove that the draw paths give one picture, and find the fastest
    Bench(Box<bench::Args>),
    /// Compare two saved benchmark runs
    Compare(compare::Args),
    /// Make an eroded terrain, or materials, from a seed
    Generate(generate::Args),
    /// Write heights, splat maps or a mesh for another program
    Export(Box<export::Args>),
    /// Say what lies under pixels of a picture
    Pick(Box<pick::Args>),
    /// Say how a heightmap is read: its size, cells and heights in metres
    Info(Box<info::Args>),
    /// List or clear the tiles that are kept of large terrains
    Cache(cache::Args),
    /// List the Vulkan devices, and why any is unusable
    Devices(devices::Args),
    /// Find out whether Oreum draws correctly on this device, in about a minute
    Check(check::Args),
    /// Compile a scene's pipelines, and print the driver's statistics: registers, spills, instructions
    Shaders(Box<shaders::Args>),
    /// List the draw paths, and whether the device supports each
    Paths(paths::Args),
    /// Print a script that completes commands and flags in a shell
    Completions(manual::CompletionsArgs),
    /// Print the man page, or write all the pages
    Man(manual::ManArgs),
}

/// Runs the command that the process was started with, offering these draw paths.
pub fn main(paths: &[PathInfo]) -> ExitCode {
    manual::answer_a_shell(paths);
    let parsed = command().try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches));
    let cli = parsed.unwrap_or_else(|error| misplaced_command().unwrap_or(error).exit());
    // The window and the benchmark have signal handlers of their own.
    if !matches!(cli.command, None | Some(Command::Bench(_))) {
        clean_up_on_interrupt();
    }
    let result = match cli.command {
        None if cli.view.names_no_file()
            && let Some(error) = misplaced_command() =>
        {
            Err(error.into())
        }
        None => view::run(&cli.view, paths),
        Some(Command::Render(args)) => mending_the_cache(|| render::run(&args, paths)),
        Some(Command::Export(mut args)) => export::run(&mut args, paths),
        Some(Command::Pick(mut args)) => mending_the_cache(|| pick::run(&mut args, paths)),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Bench(args)) => bench::run(&args, paths),
        Some(Command::Cache(args)) => cache::run(&args),
        Some(Command::Compare(args)) => compare::run(&args),
        Some(Command::Generate(args)) => generate::run(&args),
        Some(Command::Devices(args)) => devices::run(&args),
        Some(Command::Check(args)) => check::run(&args, paths),
        Some(Command::Shaders(args)) => mending_the_cache(|| shaders::run(&args, paths)),
        Some(Command::Paths(args)) => paths::run(&args, paths),
        Some(Command::Completions(args)) => manual::completions(&args, paths),
        Some(Command::Man(args)) => manual::man(&args),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

/// All commands and flags, with their examples.
fn command() -> clap::Command {
    let with_examples = |command: clap::Command| {
        let examples = examples::help(command.get_name());
        command.after_help(examples)
    };
    let ending = format!("{}\n\n{}", examples::help("oreum"), examples::key_help());
    Cli::command().mut_subcommands(with_examples).after_help(ending)
}

/// Damaged tiles are dropped when they are found, so another go builds them anew. There may be damage in two files.
fn mending_the_cache<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 0..2 {
        match work() {
            Err(error) if error.root_cause().is::<Damaged>() => {
                note("the terrain's cached tiles are damaged, and are built anew")
            }
            result => return result,
        }
    }
    work()
}

/// A mistake in the flags that clap cannot see for itself.
fn bad_usage(message: impl Display) -> anyhow::Error {
    usage_error(message).into()
}

fn usage_error(message: impl Display) -> clap::Error {
    clap::Error::raw(ErrorKind::ValueValidation, format!("{message}\n")).with_cmd(&Cli::command())
}

/// Better advice than clap's for a command that is left out, or that comes after a flag or a file.
fn misplaced_command() -> Option<clap::Error> {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    match words.iter().position(|word| word == "help" || Cli::command().find_subcommand(word).is_some()) {
        Some(0) => None,
        Some(index) => Some(usage_error(format!("the command comes first: oreum {} ...", words[index].display()))),
        None => (words.iter().any(|word| word == "-o" || word == "--output"))
            .then(|| usage_error("to write a picture, use: oreum render [INPUT] -o OUT.png")),
    }
}

/// Prints a command's result. A reader that has seen enough, as `head` has, is no failure.
fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}
