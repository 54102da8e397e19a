//! Summaries and intervals. Frames in one round meet the machine in one state, so only whole rounds count as independent.
//!
//! From six rounds on, intervals come from ranks: they assume no distribution, and one stall cannot move them.

use serde::{Deserialize, Serialize};

/// Differences smaller than this are called ties however well they are measured: placement in memory alone causes such.
pub const LEAST_DIFFERENCE: f64 = 0.02;

/// The 97.5th percentile of Student's t, for 1 to 4 degrees of freedom.
const STUDENT: [f64; 4] = [12.706, 4.303, 3.182, 2.776];

/// A time in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Time {
    /// The median of the rounds' medians.
    pub median: f64,
    /// The 95th percentile of all frames.
    pub p95: f64,
    /// The 99th percentile of all frames.
    pub p99: f64,
    /// The 95% interval of `median`. One round gives none.
    pub ci95: Option<[f64; 2]>,
}

/// One time divided by another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratio {
    /// The best estimate.
    pub ratio: f64,
    /// Its 95% interval.
    pub ci95: Option<[f64; 2]>,
    /// What the interval shows.
    pub call: Call,
}

/// What a [`Ratio`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Call {
    /// The whole interval lies more than [`LEAST_DIFFERENCE`] below 1.
    Faster,
    /// The two times cannot be told apart.
    Tie,
    /// The whole interval lies more than [`LEAST_DIFFERENCE`] above 1.
    Slower,
}

impl Time {
    /// From each round's frames. `None` if there are none.
    pub fn of(rounds: &[Vec<f64>]) -> Option<Self> {
        let frames = sorted(rounds.concat());
        if frames.is_empty() {
            return None;
        }
        let medians = sorted(rounds.iter().filter(|round| !round.is_empty()).map(|round| median(round)).collect());
        let (middle, count) = (median(&medians), medians.len() as f64);
        // The number of rounds below the true median is binomial.
        let ci95 = rank_interval(&medians, count / 2.0, count / 4.0)
            .or_else(|| student_interval(&logarithms(&medians), middle.max(TINY).ln()).map(|ends| ends.map(f64::exp)));
        Some(Self { median: middle, p95: quantile(&frames, 0.95), p99: quantile(&frames, 0.99), ci95 })
    }
}

impl Ratio {
    /// From two paths' times in the same rounds, so that whatever slowed a whole round cancels.
    pub fn paired(times: &[f64], baselines: &[f64]) -> Self {
        let logs: Vec<_> =
            logarithms(times).iter().zip(logarithms(baselines)).map(|(time, baseline)| time - baseline).collect();
        // Hodges and Lehmann's estimate, with the interval of Wilcoxon's signed-rank test.
        let means = sorted(
            (0..logs.len())
                .flat_map(|i| logs[i..].iter().map(|other| logs[i].midpoint(*other)).collect::<Vec<_>>())
                .collect(),
        );
        let (middle, count) = (median(&means), logs.len() as f64);
        let pairs = count * (count + 1.0);
        let ends = rank_interval(&means, pairs / 4.0, pairs * (2.0 * count + 1.0) / 24.0)
            .or_else(|| student_interval(&logs, middle));
        Self::new(middle.exp(), ends.map(|ends| ends.map(f64::exp)))
    }

    /// From two separate runs, whose uncertainties add as the sides of a right triangle do.
    pub fn independent(time: &Time, baseline: &Time) -> Self {
        let ratio = time.median / baseline.median;
        let reach = |time: &Time| time.ci95.map(|ends| ends.map(|end| (end / time.median).ln()));
        let ends = reach(time).zip(reach(baseline)).map(|([down, up], [baseline_down, baseline_up])| {
            [ratio / down.hypot(baseline_up).exp(), ratio * up.hypot(baseline_down).exp()]
        });
        Self::new(ratio, ends)
    }

    /// Whether its interval is so wide that a tie says little.
    pub fn is_vague(&self) -> bool {
        self.ci95.is_none_or(|[low, high]| high > 1.6 * low)
    }

    fn new(ratio: f64, ci95: Option<[f64; 2]>) -> Self {
        let call = match ci95 {
            Some([low, _]) if low > 1.0 + LEAST_DIFFERENCE => Call::Slower,
            Some([_, high]) if high < 1.0 / (1.0 + LEAST_DIFFERENCE) => Call::Faster,
            _ => Call::Tie,
        };
        Self { ratio, ci95, call }
    }
}

impl std::fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let digits = if self.ratio < 10.0 { 2 } else { 1 };
        write!(formatter, "{:.digits$}x", self.ratio)?;
        self.ci95.map_or(Ok(()), |[low, high]| write!(formatter, " ({low:.digits$} to {high:.digits$})"))
    }
}

/// The middle of some values, of which there is at least one.
pub fn median(values: &[f64]) -> f64 {
    quantile(&sorted(values.to_vec()), 0.5)
}

/// A nanosecond, which stands in for a time of 0 in a logarithm.
const TINY: f64 = 1e-6;

fn logarithms(times: &[f64]) -> Vec<f64> {
    times.iter().map(|time| time.max(TINY).ln()).collect()
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let place = (sorted.len() - 1) as f64 * fraction;
    let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// Drops as many values from each end as a rank statistic with this mean and variance allows. `None` if there are too few.
fn rank_interval(sorted: &[f64], mean: f64, variance: f64) -> Option<[f64; 2]> {
    let dropped = mean - 1.96 * variance.sqrt() - 0.5;
    (dropped >= 0.0).then(|| [sorted[dropped as usize], sorted[sorted.len() - 1 - dropped as usize]])
}

/// For two to five values.
fn student_interval(values: &[f64], middle: f64) -> Option<[f64; 2]> {
    let (t, count) = (STUDENT.get(values.len().checked_sub(2)?)?, values.len() as f64);
    let mean = values.iter().sum::<f64>() / count;
    let reach = t * (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt();
    Some([middle.min(mean) - reach, middle.max(mean) + reach])
}
