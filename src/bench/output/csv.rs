//! Tidy CSV: a row for each frame.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;

use crate::bench::report::{Kind, Report};

impl Report {
    /// Writes every timed frame. The control's frames are left out, so that each path has the same number.
    pub fn write_csv(&self, to: impl Write) -> Result<()> {
        let passes: BTreeSet<_> = self.results.iter().flat_map(|entry| entry.gpu_passes_ms.keys()).collect();
        let mut csv = csv::Writer::from_writer(to);
        let heading = "device,input,case,path,round,frame,frame_ms,uploaded_bytes,triangles,draws,cpu_ms,select_ms,record_ms,submit_ms,gpu_ms";
        csv.write_record(
            heading.split(',').map(String::from).chain(passes.iter().map(|pass| format!("gpu_{pass}_ms"))),
        )?;
        for entry in &self.results {
            let names =
                [&self.device, &self.setting("input"), entry.case.as_deref().unwrap_or(""), &entry.path].map(as_text);
            for (round, samples) in entry.samples.iter().enumerate() {
                for (frame, sample) in samples.iter().enumerate() {
                    let always = [
                        round.to_string(),
                        frame.to_string(),
                        sample.frame_ms.to_string(),
                        sample.uploaded_bytes.to_string(),
                    ];
                    let counts = [sample.triangles, sample.draws.into()].map(|count| Some(count.to_string()));
                    let cpu = std::iter::once(sample.cpu_ms() as f32).chain(sample.cpu_parts_ms()).map(Some);
                    let gpu = std::iter::once(sample.gpu_ms().map(|ms| ms as f32))
                        .chain(passes.iter().map(|pass| sample.gpu_passes_ms.get(*pass).copied()));
                    let drawn = counts.into_iter().chain(cpu.chain(gpu).map(|ms| ms.map(|ms| ms.to_string())));
                    let drawn = drawn.map(|cell| cell.filter(|_| self.kind == Kind::Paths).unwrap_or_default());
                    csv.write_record(names.iter().cloned().chain(always).chain(drawn))?;
                }
            }
        }
        Ok(csv.flush()?)
    }
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}
