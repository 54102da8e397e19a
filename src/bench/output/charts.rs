//! Charts, as SVG.

use maud::{Markup, html};

use super::milliseconds;

const WIDTH: f64 = 560.0;
const LABEL_WIDTH: f64 = 110.0;
const VALUE_WIDTH: f64 = 60.0;
const ROW_HEIGHT: f64 = 24.0;
const COLORS: [&str; 12] = [
    "#3b78c4", "#e08a2e", "#3f9e63", "#c9504a", "#8a66bd", "#8c6a52", "#d377b5", "#7f8790", "#a6a82f", "#2aa9b8",
    "#27406e", "#e0b82e",
];

pub(super) struct Bar<'a> {
    pub label: &'a str,
    /// In milliseconds, by the index of their name.
    pub parts: Vec<f64>,
    pub interval: Option<[f64; 2]>,
    /// Each round's own value.
    pub dots: Vec<f64>,
}

/// Stacked bars on one axis from 0.
pub(super) fn bars(title: &str, part_names: &[&str], bars: &[Bar]) -> Markup {
    let total = |bar: &Bar| bar.parts.iter().sum::<f64>();
    let most = bars.iter().flat_map(|bar| bar.dots.iter().copied().chain([total(bar)])).fold(1e-9, f64::max);
    let length = |ms: f64| (WIDTH - LABEL_WIDTH - VALUE_WIDTH) * (ms / most).min(1.0);
    let x = |ms: f64| round(LABEL_WIDTH + length(ms));
    html! {
        figure {
            figcaption { (title) @if part_names.len() > 1 { (legend(part_names)) } }
            svg viewBox=(format!("0 0 {WIDTH} {}", ROW_HEIGHT * bars.len() as f64)) role="img" aria-label=(title) {
                @for (row, bar) in bars.iter().enumerate() {
                    g transform=(format!("translate(0 {})", ROW_HEIGHT * (row as f64 + 0.5))) {
                        text x=(LABEL_WIDTH - 8.0) text-anchor="end" { (bar.label) }
                        @for (index, &ms) in bar.parts.iter().enumerate() {
                            rect x=(x(bar.parts[..index].iter().sum())) y="-8" width=(round(length(ms))) height="16" fill=(color(index)) {}
                        }
                        @for &ms in &bar.dots { circle cx=(x(ms)) cy="5" r="1.5" class="dot" {} }
                        @if let Some([low, high]) = bar.interval {
                            path d=(format!("M{0} -6v8M{0} -2H{1}M{1} -6v8", x(low), x(high))) class="interval" {}
                        }
                        text x=(WIDTH) text-anchor="end" { (milliseconds(total(bar))) }
                    }
                }
            }
        }
    }
}

/// A line for each series across the steps of a sweep, on a logarithmic axis.
pub(super) fn lines(title: &str, steps: &[&str], series: &[(&str, Vec<Option<f64>>)]) -> Markup {
    const HEIGHT: f64 = 300.0;
    let logs = || series.iter().flat_map(|(_, values)| values.iter().flatten()).map(|ms| ms.log10());
    let (low, high) = (logs().fold(f64::INFINITY, f64::min) - 0.1, logs().fold(f64::NEG_INFINITY, f64::max) + 0.1);
    let y = |ms: f64| round((HEIGHT - 30.0) * (high - ms.log10()) / (high - low));
    let x = |step: usize| round(70.0 + (2.0 * WIDTH - 80.0) * (step as f64 + 0.5) / steps.len() as f64);
    let leading: &[f64] = if high - low > 2.5 { &[1.0] } else { &[1.0, 2.0, 3.0, 5.0, 7.0] };
    let ticks = (-6..7).flat_map(|power| leading.iter().map(move |first| first * 10_f64.powi(power)));
    html! {
        figure class="wide" {
            figcaption { (title) (legend(&series.iter().map(|(name, _)| *name).collect::<Vec<_>>())) }
            svg viewBox=(format!("0 0 {} {HEIGHT}", 2.0 * WIDTH)) role="img" aria-label=(title) {
                @for ms in ticks.filter(|ms| (low..high).contains(&ms.log10())) {
                    path d=(format!("M70 {}H{}", y(ms), 2.0 * WIDTH)) class="grid" {}
                    text x="62" y=(y(ms)) text-anchor="end" { (ms as f32) }
                }
                @for (index, step) in steps.iter().enumerate() { text x=(x(index)) y=(HEIGHT - 12.0) text-anchor="middle" { (step) } }
                @for (index, (_, values)) in series.iter().enumerate() {
                    @let points = || values.iter().enumerate().filter_map(|(step, ms)| Some((x(step), y((*ms)?))));
                    polyline points=(points().map(|(x, y)| format!("{x},{y} ")).collect::<String>()) fill="none" stroke=(color(index)) stroke-width="2" {}
                    @for (x, y) in points() { circle cx=(x) cy=(y) r="3.5" fill=(color(index)) {} }
                }
            }
        }
    }
}

fn legend(names: &[&str]) -> Markup {
    html! { @for (index, name) in names.iter().enumerate() { " " span class="key" { i style=(format!("background:{}", color(index))) {} (name) } } }
}

fn color(index: usize) -> &'static str {
    COLORS[index % COLORS.len()]
}

fn round(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}
