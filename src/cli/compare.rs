//! `oreum compare`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{print, print_json};
use crate::bench::{Comparison, Report};
use crate::options::values;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The earlier run, from `oreum bench --json`
    #[arg(value_name = "A.json")]
    earlier: PathBuf,

    /// The later run
    #[arg(value_name = "B.json")]
    later: PathBuf,

    /// Exit 1 if a path is slower by more than this, has become wrong, or no longer runs
    #[arg(long, value_name = "PERCENT", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| values::not_negative(text.trim_end_matches('%')))]
    fail_above: Option<f64>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let comparison = Comparison::new(&Report::read(&args.earlier)?, &Report::read(&args.later)?)?;
    if args.json { print_json(&comparison) } else { print(&comparison.to_text()) }?;
    if let Some(percent) = args.fail_above {
        let worse = comparison.regressions(percent);
        ensure!(worse.is_empty(), "over {percent}% slower, wrong or no longer running: {}", worse.join(", "));
    }
    Ok(())
}
