//! Ranks the paths, and says in words what the times show.

use super::output::milliseconds;
use super::report::{Case, Entry, Status, round_medians};
use super::statistics::{Call, Ratio};
use crate::render::paths::SurfaceKind;

/// The fastest path shares its rank with all that are not surely slower; and so on, among those that are left.
pub(super) fn rank(entries: &mut [Entry]) {
    let mut timed: Vec<_> = entries
        .iter_mut()
        .filter_map(|entry| Some((entry.frame_ms?.median, round_medians(&entry.samples), entry)))
        .collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(fastest) = timed.first().map(|(_, times, _)| times.clone()) else { return };
    timed.iter_mut().for_each(|(_, times, entry)| entry.versus_fastest = Some(Ratio::paired(times, &fastest)));
    if fastest.len() < 2 {
        return;
    }
    let count = timed.len();
    while let Some(leader) = timed.first().map(|(_, times, _)| times.clone()) {
        let rank = 1 + count - timed.len();
        let tied = timed.extract_if(.., |(_, times, _)| Ratio::paired(times, &leader).call != Call::Slower);
        tied.for_each(|(.., entry)| entry.rank = Some(rank));
    }
}

pub(super) fn in_words(case: &Case, entries: &[Entry]) -> Vec<String> {
    let mut timed: Vec<_> =
        entries.iter().filter_map(|entry| Some((entry, entry.frame_ms?.median, entry.versus_fastest?))).collect();
    timed.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut words = Vec::new();
    if let [(fastest, time, _), others @ ..] = &timed[..] {
        let (name, time) = (&fastest.path, milliseconds(*time));
        let (slower, tied): (Vec<_>, Vec<_>) = others.iter().partition(|(_, _, ratio)| ratio.call == Call::Slower);
        let is_vague = case.rounds > 1 && tied.iter().any(|(.., ratio): &&(&Entry, f64, Ratio)| ratio.is_vague());
        let [slower, tied] = [slower, tied]
            .map(|paths| paths.iter().map(|(entry, _, ratio)| format!("{} {ratio}", entry.path)).collect::<Vec<_>>());
        words.push(match (others.is_empty(), tied.is_empty()) {
            (true, _) => format!("{name} takes {time} ms."),
            _ if case.rounds < 2 => {
                format!("{name} had the lowest time, {time} ms, but one round cannot tell paths apart.")
            }
            (_, true) => format!("{name} is the fastest, at {time} ms."),
            (_, false) => format!("It is a tie: {name}, at {time} ms, cannot be told apart from {}.", list(&tied)),
        });
        if !slower.is_empty() {
            words.push(format!("Slower: {}.", list(&slower)));
        }
        if is_vague {
            words.push("Those intervals are wide enough to hide large differences; give more --rounds.".into());
        }
        words.extend(bottleneck(fastest));
        let lod: Vec<_> = timed.iter().filter(|(entry, ..)| entry.surface == Some(SurfaceKind::Lod)).collect();
        if case.name.is_none()
            && case.rounds > 1
            && !is_vague
            && lod.len() > 2
            && lod.iter().all(|(.., ratio)| ratio.call == Call::Tie)
        {
            words.push(
                "With few patches and dear pixels the path hardly matters; flat shading and --sweep patch-size tell them apart."
                    .into(),
            );
        }
    }
    if let Some(control) = case.control.as_ref().filter(|_| case.rounds > 1) {
        let meaning = match control.noise.call {
            Call::Tie => "a tie, as it should be. Differences within that range are noise",
            _ => "which is no tie. Something disturbed this run, so do not trust differences of that size",
        };
        words.push(format!("Control: {} against itself is {}, {meaning}.", control.path, control.noise));
    }
    for entry in entries {
        let what = if entry.status == Status::Mismatch { "is wrong, and not ranked" } else { "is unsupported" };
        words.extend(entry.reason.as_ref().map(|reason| format!("{} {what}: {reason}.", entry.path)));
    }
    words
}

fn bottleneck(entry: &Entry) -> Option<String> {
    let (cpu, gpu) = (entry.cpu_ms?.median, entry.gpu_ms?.median);
    let (side, parts) = if cpu > gpu { ("CPU", &entry.cpu_parts_ms) } else { ("GPU", &entry.gpu_passes_ms) };
    let (part, _) = parts.iter().max_by(|a, b| a.1.median.total_cmp(&b.1.median))?;
    let (cpu, gpu) = (milliseconds(cpu), milliseconds(gpu));
    Some(format!(
        "{} is bound by the {side}, mostly in \"{part}\": the GPU takes {gpu} ms and the CPU {cpu} ms.",
        entry.path
    ))
}

fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
