//! `oreum cache`: the tiles of large terrains and the copies of converted files, which are kept on disk between runs.

use std::fmt::Write;
use std::num::NonZeroU32;
use std::time::SystemTime;

use anyhow::Result;
use indicatif::{HumanBytes, HumanDuration};
use serde_json::json;

use super::{print, print_json};
use crate::cache::{Cache, CacheEntry};
use crate::options::values;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Remove all tiles, converted files and compiled pipelines. They are made again when next needed
    #[arg(long)]
    clear: bool,

    /// From now on keep at most this much, dropping the least recently used [at first: 20480]
    #[arg(long, value_name = "MIB", value_parser = values::mebibytes, allow_hyphen_values = true)]
    limit: Option<NonZeroU32>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let cache = Cache::of_user()?;
    args.limit.into_iter().try_for_each(|limit| cache.set_limit(limit.get()))?;
    if args.clear {
        cache.clear()?;
    }
    let entries = cache.entries();
    let (bytes, limit) = (entries.iter().map(|entry| entry.bytes).sum(), cache.limit());
    if args.json {
        let describe = |CacheEntry { source, bytes, used, is_whole, .. }: &CacheEntry| {
            let used = used.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
            json!({"source": source, "bytes": bytes, "used": used, "whole": is_whole})
        };
        let entries: Vec<_> = entries.iter().map(describe).collect();
        return print_json(
            &json!({"folder": cache.folder().to_string_lossy(), "bytes": bytes, "limit": limit, "entries": entries}),
        );
    }
    let mut text = format!("{} of {} in {}\n", HumanBytes(bytes), HumanBytes(limit), cache.folder().display());
    for entry in entries {
        let age = HumanDuration(entry.used.elapsed().unwrap_or_default());
        let state = if entry.is_whole { format!("used {age} ago") } else { "unfinished".into() };
        writeln!(text, "{:>11}  {state:<20}  {}", HumanBytes(entry.bytes).to_string(), entry.source)?;
    }
    print(&text)
}
