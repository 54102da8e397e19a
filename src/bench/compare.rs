//! Compares two saved runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::output::{columns, milliseconds};
use super::report::{Entry, Report, Status, VERSION};
use super::statistics::{Call, Ratio};

/// A later run against an earlier one.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The two values of each setting, device or driver that differs.
    pub differences: BTreeMap<String, [Value; 2]>,
    /// Each path that either run has.
    pub changes: Vec<Change>,
}

/// One path in both runs.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// Its name, after that of its case if it has one.
    pub name: String,
    /// The path's status in each run; `None` if that run left it out.
    pub status: [Option<Status>; 2],
    /// The median in each run.
    pub frame_ms: [Option<f64>; 2],
    /// The later over the earlier.
    pub ratio: Option<Ratio>,
}

impl Report {
    /// Reads what `oreum bench --json` wrote.
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let read = || {
            let text = crate::formats::read_text_up_to(path, 1 << 30)?;
            let not_one = "it is not a result of `oreum bench --json`";
            let Versioned { version } = serde_json::from_str(&text).context(not_one)?;
            ensure!(version == VERSION, "it has version {version}, and this Oreum reads results of version {VERSION}");
            let report: Self = serde_json::from_str(&text).context(not_one)?;
            let times = report.results.iter().filter_map(|entry| entry.frame_ms);
            let is_sound =
                times.flat_map(|time| time.ci95.into_iter().flatten().chain([time.median])).all(|ms| ms > 0.0);
            ensure!(is_sound, "{not_one}: it has a frame time that is not above 0");
            Ok(report)
        };
        read().with_context(|| format!("cannot compare {}", path.display()))
    }

    fn conditions(&self) -> BTreeMap<String, Value> {
        let frames: Vec<_> = self.cases.iter().map(|case| [case.rounds, case.frames]).collect();
        // They decide which views a moving camera is timed in.
        let views = self
            .settings
            .get("camera")
            .filter(|camera| *camera != "still")
            .map(|_| ("rounds and frames", json!(frames)));
        let own = [
            ("device", json!(self.device)),
            ("driver", json!(self.driver)),
            ("oreum", json!(self.oreum)),
            ("interrupted", json!(self.interrupted)),
        ];
        own.into_iter().chain(views).map(|(key, value)| (key.to_owned(), value)).chain(self.settings.clone()).collect()
    }
}

impl Comparison {
    /// Fails if no path was run in both.
    pub fn new(earlier: &Report, later: &Report) -> Result<Self> {
        let conditions = [earlier, later].map(Report::conditions);
        let keys: BTreeSet<_> = conditions.iter().flat_map(BTreeMap::keys).collect();
        let values = keys
            .into_iter()
            .map(|key| (key.clone(), conditions.each_ref().map(|of| of.get(key).cloned().unwrap_or_default())));

        let name_of =
            |entry: &Entry| entry.case.as_ref().map_or(entry.path.clone(), |case| format!("{case}: {}", entry.path));
        let mut changes = Vec::<Change>::new();
        for name in earlier.results.iter().chain(&later.results).map(name_of) {
            if changes.iter().all(|change| change.name != name) {
                let entries = [earlier, later].map(|report| report.results.iter().find(|entry| name_of(entry) == name));
                let times = entries.map(|entry| entry.filter(|entry| entry.status == Status::Ok)?.frame_ms);
                changes.push(Change {
                    name,
                    status: entries.map(|entry| entry.map(|entry| entry.status)),
                    frame_ms: times.map(|time| time.map(|time| time.median)),
                    ratio: times[0].zip(times[1]).map(|(earlier, later)| Ratio::independent(&later, &earlier)),
                });
            }
        }
        let is_shared = |change: &Change| change.status[0] == Some(Status::Ok) && change.status[1].is_some();
        ensure!(
            changes.iter().any(is_shared),
            "the two runs have no timed path in common; give both the same --paths and --sweep"
        );
        Ok(Self { differences: values.filter(|(_, [a, b])| a != b).collect(), changes })
    }

    /// The paths that have become more than `percent` slower, beyond doubt that they are slower at all; that have become
    /// wrong; or that no longer run.
    pub fn regressions(&self, percent: f64) -> Vec<&str> {
        let is_worse = |change: &&Change| match change.ratio {
            Some(Ratio { ratio, ci95, .. }) => ratio > 1.0 + percent / 100.0 && ci95.is_none_or(|[low, _]| low > 1.0),
            None => matches!(change.status, [_, Some(Status::Mismatch)] | [Some(Status::Ok), _]),
        };
        self.changes.iter().filter(is_worse).map(|change| change.name.as_str()).collect()
    }

    /// As a table for a terminal.
    pub fn to_text(&self) -> String {
        let mut rows = vec![["path", "A ms", "B ms", "B / A (95%)", "B is"].map(String::from).to_vec()];
        for Change { name, status, frame_ms, ratio } in &self.changes {
            let time = |run: usize| {
                frame_ms[run]
                    .map(milliseconds)
                    .or(status[run].map(|status| status.to_string()))
                    .unwrap_or("not run".into())
            };
            let call = ratio.map_or("", |ratio| match ratio.call {
                _ if ratio.ci95.is_none() => "not known from one round",
                Call::Faster => "faster",
                Call::Tie if ratio.is_vague() => "not known; add rounds",
                Call::Tie => "a tie",
                Call::Slower => "slower",
            });
            rows.push(vec![
                name.clone(),
                time(0),
                time(1),
                ratio.map(|ratio| ratio.to_string()).unwrap_or_default(),
                call.into(),
            ]);
        }
        let mut text = columns(&rows);
        text += if self.differences.is_empty() {
            "\nThe device, driver and settings are the same.\n"
        } else {
            "\nThese differ:\n"
        };
        for (key, [a, b]) in &self.differences {
            let _ = writeln!(text, "  {key}: {a} in A, {b} in B");
        }
        text
    }
}
