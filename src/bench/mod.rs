//! The benchmark: it proves that the paths draw the same thing, times them in shuffled rounds, and says which
//! differences are real. `docs/benchmark.md` gives the method.

mod compare;
mod motion;
mod output;
mod paths;
pub(crate) mod proof;
mod report;
mod rounds;
mod settings;
pub mod statistics;
mod sweep;
mod uploads;
mod verdict;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use compare::{Change, Comparison};
pub use motion::Motion;
pub use paths::compare_paths;
pub use proof::Proof;
pub use report::{Case, Control, Entry, Kind, Report, Sample, Status};
pub use sweep::Sweep;
pub use uploads::compare_uploads;

use crate::options::values;

/// How to run a benchmark.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Benchmark")]
pub struct BenchOptions {
    /// The paths to compare [default: all]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    pub paths: Vec<String>,

    /// Times that every path gets its turn; an interval needs 2 [default: as many as fit about a minute]
    #[arg(long, value_name = "N", value_parser = values::count_up_to(1000))]
    pub rounds: Option<NonZeroU32>,

    /// Frames for each path in each round [default: as many as fit]
    #[arg(long, value_name = "N", value_parser = values::count_up_to(100_000))]
    pub frames: Option<NonZeroU32>,

    /// How the camera moves: a fixed step a frame, as at 60 frames a second
    #[arg(long = "camera", value_name = "MOTION", default_value = "still")]
    pub motion: Motion,

    /// Repeat for each value of patch-size, pixel-error, size or shading, as in patch-size=4,16,64
    #[arg(long, value_name = "NAME[=A,B,...]", value_parser = Sweep::parse)]
    pub sweep: Option<Sweep>,

    /// Set it to stop early, with the rounds that have finished.
    #[arg(skip)]
    pub stop: Arc<AtomicBool>,
}
