//! A report as text, CSV and HTML.

mod charts;
mod csv;
mod html;
mod text;

use bytesize::ByteSize;

use super::report::{Case, Entry, Kind, Report};
use super::statistics::Time;
pub(super) use text::columns;

/// Three significant digits, or all the whole ones.
pub(super) fn milliseconds(value: f64) -> String {
    let decimals = if value > 0.0 { (2.0 - value.log10().floor()).clamp(0.0, 6.0) } else { 0.0 };
    format!("{value:.0$}", decimals as usize)
}

impl Report {
    /// A case's entries, fastest first.
    fn ranked<'a>(&'a self, case: &'a Case) -> Vec<&'a Entry> {
        let mut entries: Vec<_> = self.entries(case).collect();
        let time = |entry: &Entry| entry.frame_ms.map_or(f64::INFINITY, |time| time.median);
        entries.sort_by(|a, b| time(a).total_cmp(&time(b)));
        entries.sort_by_key(|entry| entry.rank.unwrap_or(usize::MAX));
        entries
    }

    /// The cells of a case's table, heading first.
    fn table(&self, case: &Case) -> Vec<Vec<String>> {
        let heading: &[&str] = match self.kind {
            Kind::Paths => &[
                "path",
                "rank",
                "frame ms",
                "95%",
                "p95",
                "p99",
                "GPU ms",
                "CPU ms",
                "triangles",
                "draws",
                "upload",
                "memory",
                "off px",
            ],
            Kind::Uploads => &["method", "rank", "ms each", "95%", "p95", "p99", "MiB/s"],
        };
        let row = |entry: &Entry| {
            let Some(time) = entry.frame_ms else {
                return vec![entry.path.clone(), "-".into(), entry.status.to_string()];
            };
            let median = |time: Option<Time>| time.map(|time| milliseconds(time.median));
            let number = |count: Option<u64>| count.map(|count| count.to_string());
            let interval = time.ci95.map(|ends| ends.map(milliseconds).join("-"));
            let mut cells =
                vec![Some(entry.path.clone()), entry.rank.map(|rank| rank.to_string()), median(Some(time)), interval];
            cells.extend([time.p95, time.p99].map(|ms| Some(milliseconds(ms))));
            match self.kind {
                Kind::Paths => cells.extend([
                    median(entry.gpu_ms),
                    median(entry.cpu_ms),
                    number(entry.triangles),
                    number(entry.draws),
                    entry.uploaded_bytes.map(|count| ByteSize(count).to_string()),
                    entry.memory_bytes.map(|count| ByteSize(count).to_string()),
                    entry.proof.as_ref().map(|proof| format!("{:.2}", proof.deviation_px)),
                ]),
                Kind::Uploads => cells
                    .push(entry.uploaded_bytes.map(|count| format!("{:.0}", count as f64 / 1048.576 / time.median))),
            }
            cells.into_iter().map(|cell| cell.unwrap_or("-".into())).collect()
        };
        std::iter::once(heading.iter().map(|&name| name.into()).collect())
            .chain(self.ranked(case).into_iter().map(row))
            .collect()
    }

    fn case_title(&self, case: &Case) -> String {
        let name = case.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let count = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
        let frames = if self.kind == Kind::Paths {
            count(case.frames, "frame", "frames")
        } else {
            count(case.frames, "batch", "batches")
        };
        format!("{name}{} x {frames}", count(case.rounds, "round", "rounds"))
    }

    fn setting(&self, key: &str) -> String {
        self.settings.get(key).map(|value| value.as_str().map_or(value.to_string(), str::to_owned)).unwrap_or_default()
    }
}
