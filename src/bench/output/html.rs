//! One page that needs no other file, and runs no script. `maud` escapes all text.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, ImageFormat};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts::{self, Bar};
use crate::bench::report::{Case, Entry, Kind, Report, Sample, round_medians};
use crate::bench::statistics::Time;

impl Report {
    /// The verdicts, tables, charts and pictures.
    pub fn to_html(&self) -> Result<String> {
        let what = if self.kind == Kind::Paths { "Draw paths" } else { "Uploads" };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (what) " on " (self.device) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (what) " on " (self.device) }
                    p class="quiet" { (self.driver) " · Oreum " (self.oreum) " · " code { (self.command_line.join(" ")) } }
                    @for warning in &self.warnings { p class="warning" { (warning) } }
                    @if self.cases.len() > 1 { (self.sweep_chart()) }
                    @for case in &self.cases { (self.section(case)?) }
                    h2 { "Settings" }
                    dl { @for key in self.settings.keys() { dt { (key) } dd { (self.setting(key)) } } }
                }
            }
        };
        Ok(page.into_string())
    }

    fn sweep_chart(&self) -> Markup {
        let steps: Vec<_> = self.cases.iter().map(|case| case.name.as_deref().unwrap_or("")).collect();
        let time = |case, path: &str| Some(self.entries(case).find(|entry| entry.path == path)?.frame_ms?.median);
        let series = self
            .entries(&self.cases[0])
            .map(|entry| (&*entry.path, self.cases.iter().map(|case| time(case, &entry.path)).collect::<Vec<_>>()));
        charts::lines(
            "Median ms",
            &steps,
            &series.filter(|(_, times)| times.iter().any(Option::is_some)).collect::<Vec<_>>(),
        )
    }

    fn section(&self, case: &Case) -> Result<Markup> {
        let (entries, rows) = (self.ranked(case), self.table(case));
        let frame_bars = entries.iter().filter_map(|entry| {
            let time = entry.frame_ms?;
            Some(Bar {
                label: &entry.path,
                parts: vec![time.median],
                interval: time.ci95,
                dots: round_medians(&entry.samples),
            })
        });
        let passes = Vec::from_iter(
            entries.iter().flat_map(|entry| entry.gpu_passes_ms.keys().map(String::as_str)).collect::<BTreeSet<_>>(),
        );
        Ok(html! {
            h2 { (self.case_title(case)) }
            ul { @for sentence in &case.verdict { li { (sentence) } } }
            div class="scroll" {
                table {
                    tr { @for name in &rows[0] { th { (name) } } }
                    @for (row, entry) in rows[1..].iter().zip(&entries) { tr class=(entry.status) { @for cell in row { td { (cell) } } } }
                }
            }
            div class="charts" {
                (charts::bars("Median ms, its 95% interval, and a dot for each round", &[], &frame_bars.collect::<Vec<_>>()))
                @if self.kind == Kind::Paths { (stacked("CPU ms", &Sample::CPU_PARTS, &entries, |entry| &entry.cpu_parts_ms)) }
                @if !passes.is_empty() { (stacked("GPU ms", &passes, &entries, |entry| &entry.gpu_passes_ms)) }
            }
            @if self.kind == Kind::Paths {
                details open[self.cases.len() == 1] {
                    summary { "Pictures, and their differences at eight times the contrast" }
                    div class="pictures" { @for entry in &entries { (pictures(entry)?) } }
                }
            }
        })
    }
}

fn stacked(title: &str, names: &[&str], entries: &[&Entry], parts_of: fn(&Entry) -> &BTreeMap<String, Time>) -> Markup {
    let bars = entries.iter().filter(|entry| entry.frame_ms.is_some()).map(|entry| {
        let parts = names.iter().map(|&name| parts_of(entry).get(name).map_or(0.0, |time| time.median)).collect();
        Bar { label: &entry.path, parts, interval: None, dots: Vec::new() }
    });
    charts::bars(title, names, &bars.collect::<Vec<_>>())
}

fn pictures(entry: &Entry) -> Result<Markup> {
    let (Some(pictures), Some(proof)) = (&entry.pictures, &entry.proof) else { return Ok(html! {}) };
    Ok(html! {
        figure class=(entry.status) {
            figcaption {
                b { (entry.path) } " against " (pictures.against) ": "
                @if proof.reference.as_deref() == Some(pictures.against) { (proof.differing_pixels) " pixels differ; " }
                (format!("{:.2} px from the heightmap, of {:.2} allowed", proof.deviation_px, proof.allowed_px))
            }
            img src=(data_url(pictures.color.clone().into(), ImageFormat::Jpeg)?) alt=(format!("The picture of {}", entry.path));
            img src=(data_url(pictures.difference.clone().into(), ImageFormat::Png)?) alt=(format!("Its difference from {}", pictures.against));
        }
    })
}

fn data_url(picture: DynamicImage, format: ImageFormat) -> Result<String> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format)?;
    Ok(format!("data:{};base64,{}", format.to_mime_type(), BASE64_STANDARD.encode(bytes.get_ref())))
}
