//! `oreum completions` and `oreum man`: what a shell and `man` need, made from the flags themselves.

pub mod examples;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, Command, CommandFactory};
use clap_complete::env::{EnvCompleter, Fish, Zsh};
use clap_complete::{CompleteEnv, Shell};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::{Cli, print};
use crate::output::Output;
use crate::render::paths::PathInfo;
use crate::viewer::KEYS;

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(clap::Args)]
pub(super) struct ManArgs {
    /// Write oreum.1 and a page for each command into this folder, instead of printing oreum.1
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

/// Set by the scripts that ask the program itself.
const ASKING: &str = "OREUM_COMPLETE";

pub(super) fn completions(args: &CompletionsArgs, paths: &[PathInfo]) -> Result<()> {
    let mut script = Vec::new();
    // clap's fixed scripts for these two cannot tell a command from a heightmap, so theirs ask the program.
    match args.shell {
        Shell::Fish => Fish.write_registration(ASKING, "oreum", "oreum", "oreum", &mut script)?,
        Shell::Zsh => {
            Zsh.write_registration(ASKING, "oreum", "oreum", "oreum", &mut script)?;
            // From `fpath`, it is run by the first Tab, which must be answered too.
            script.extend(b"[[ $funcstack[1] != _oreum ]] || $_comps[oreum]\n");
        }
        shell => clap_complete::generate(shell, &mut for_completion(paths), "oreum", &mut script),
    }
    print(str::from_utf8(&script)?)
}

/// If a shell has started the program to complete a word, this answers and exits.
pub(super) fn answer_a_shell(paths: &[PathInfo]) {
    CompleteEnv::with_factory(|| for_completion(paths)).var(ASKING).complete();
}

fn for_completion(paths: &[PathInfo]) -> Command {
    let adjust = |arg: Arg| match arg.get_long() {
        // The list of paths is known only now, so clap does not have it.
        Some("path" | "paths") => arg.value_parser(PossibleValuesParser::new(paths.iter().map(|path| path.name))),
        // A shell would offer its value as the next word, where it is taken for a file.
        Some(_) if arg.is_require_equals_set() => arg
            .require_equals(false)
            .num_args(0)
            .value_name(None)
            .action(ArgAction::Set)
            .value_parser(clap::value_parser!(String)),
        _ => arg,
    };
    Cli::command().mut_args(adjust).mut_subcommands(|command: Command| command.mut_args(adjust))
}

pub(super) fn man(args: &ManArgs) -> Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let Some(folder) = &args.output else { return print(&page(&program)?) };
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    program.get_subcommands().chain([&program]).try_for_each(|command| {
        let (output, text) = (Output::new(&folder.join(Man::new(command.clone()).get_filename()))?, page(command)?);
        output.write_bytes(text.as_bytes())?.commit()
    })
}

/// The ending of `--help` would be set as running text, so it gets sections of its own.
fn page(command: &Command) -> Result<String> {
    let (mut flags, mut ending) = (Vec::new(), Roff::new());
    Man::new(command.clone()).render(&mut flags)?;
    ending.control("SH", ["EXAMPLES"]);
    for (purpose, line) in examples::of(command.get_name()) {
        ending.control("TP", []).text([roman(*purpose)]).text([bold(*line)]);
    }
    if command.has_subcommands() {
        ending.control("SH", ["IN THE WINDOW"]);
        for (keys, meaning) in KEYS {
            ending.control("TP", ["24"]).text([bold(keys)]).text([roman(meaning)]);
        }
    }
    Ok(String::from_utf8(flags)? + &ending.render())
}
